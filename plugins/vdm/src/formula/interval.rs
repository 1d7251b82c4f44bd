use crate::syntax::Relation;

/// The integers from `low` to `high`, both included. `None` stands for no bound.
///
/// A bound that overflows becomes `None`, so results are never too narrow.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Interval {
    pub low: Option<i128>,
    pub high: Option<i128>,
}

impl Interval {
    pub const ALL: Self = Self { low: None, high: None };

    pub fn new(low: i128, high: i128) -> Self {
        Self { low: Some(low), high: Some(high) }
    }

    pub fn exactly(value: i128) -> Self {
        Self::new(value, value)
    }

    pub fn at_least(low: i128) -> Self {
        Self { low: Some(low), high: None }
    }

    pub fn at_most(high: i128) -> Self {
        Self { low: None, high: Some(high) }
    }

    #[inline]
    pub fn contains(self, value: i128) -> bool {
        self.low.is_none_or(|low| low <= value) && self.high.is_none_or(|high| value <= high)
    }

    /// Its only member, if it has just one.
    pub(crate) fn single(self) -> Option<i128> {
        self.low.filter(|_| self.low == self.high)
    }

    pub(crate) fn includes(self, other: Self) -> bool {
        self.hull(other) == self
    }

    pub(crate) fn meets(self, other: Self) -> bool {
        let below = |a: Self, b: Self| a.high.zip(b.low).is_some_and(|(high, low)| high < low);
        !below(self, other) && !below(other, self)
    }

    pub(crate) fn hull(self, other: Self) -> Self {
        Self {
            low: self.low.zip(other.low).map(|(a, b)| a.min(b)),
            high: self.high.zip(other.high).map(|(a, b)| a.max(b)),
        }
    }

    pub(crate) fn plus(self, other: Self) -> Self {
        let add = |a: Option<i128>, b: Option<i128>| a?.checked_add(b?);
        Self { low: add(self.low, other.low), high: add(self.high, other.high) }
    }

    pub(crate) fn scaled(self, factor: i128) -> Self {
        match factor {
            0 => Self::exactly(0),
            _ => self.map(factor > 0, |bound| bound.checked_mul(factor)),
        }
    }

    pub(crate) fn times(self, other: Self) -> Self {
        let between =
            |factors: Self, of: Self| Some(of.scaled(factors.low?).hull(of.scaled(factors.high?)));
        let natural = || match (self.low?, other.low?) {
            (a @ 0.., b @ 0..) => a.checked_mul(b).map(Self::at_least),
            _ => None,
        };
        between(self, other).or(between(other, self)).or_else(natural).unwrap_or(Self::ALL)
    }

    pub(crate) fn abs(self) -> Self {
        let negated = self.scaled(-1);
        match (self.low, negated.low) {
            (Some(0..), _) => self,
            (_, Some(0..)) => negated,
            _ => Self { low: Some(0), ..self.hull(negated) },
        }
    }

    /// Its image under a function that never falls or, unless `rising`, never rises.
    pub(crate) fn map(self, rising: bool, function: impl Fn(i128) -> Option<i128>) -> Self {
        let (low, high) = (self.low.and_then(&function), self.high.and_then(&function));
        if rising { Self { low, high } } else { Self { low: high, high: low } }
    }
}

/// The same integers, as ascending intervals with gaps between them.
pub fn union(mut intervals: Vec<Interval>) -> Vec<Interval> {
    intervals.retain(|it| it.low.zip(it.high).is_none_or(|(low, high)| low <= high));
    intervals.sort_by_key(|interval| interval.low);
    intervals.dedup_by(|next, last| {
        let touches = last.plus(Interval::new(0, 1)).meets(*next);
        if touches {
            *last = last.hull(*next);
        }
        touches
    });
    intervals
}

/// The integers that a [`union`] leaves out.
pub fn complement(intervals: &[Interval]) -> Vec<Interval> {
    let mut gaps = Vec::new();
    let mut low = None;
    for interval in intervals {
        gaps.extend(interval.low.map(|next| Interval { low, high: Some(next - 1) }));
        let Some(high) = interval.high else { return gaps };
        low = Some(high + 1);
    }
    gaps.push(Interval { low, high: None });
    gaps
}

impl Relation {
    /// Those of the left number less the right for which it holds, if it compares numbers.
    pub(crate) fn differences(self) -> Option<Vec<Interval>> {
        Some(match self {
            Self::Equal => vec![Interval::exactly(0)],
            Self::Unequal => complement(&[Interval::exactly(0)]),
            Self::Less => vec![Interval::at_most(-1)],
            Self::AtMost => vec![Interval::at_most(0)],
            Self::Greater => vec![Interval::at_least(1)],
            Self::AtLeast => vec![Interval::at_least(0)],
            _ => return None,
        })
    }
}
