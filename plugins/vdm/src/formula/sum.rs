//! Compiled integer expressions.

use std::collections::BTreeSet;

use crate::{Formula, Interval};

/// The largest magnitude of a variable in exact evaluation. An expression that could overflow
/// with such values is refused when it is parsed.
pub const MAX_VALUE: i64 = 1 << 40;

/// A constant plus multiples of variables and of other terms.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Sum {
    pub constant: i128,
    /// Each variable and its factor, which is not 0, in ascending order of variables.
    pub linear: Vec<(u32, i128)>,
    /// Empty if the sum is linear.
    pub others: Vec<(Term, i128)>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Term {
    Product(Sum, Sum),
    /// The divisor is not 0.
    Division(Division, Sum, i128),
    Abs(Sum),
    If(Formula, Sum, Sum),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Division {
    /// Rounds towards zero.
    Div,
    /// Has the sign of the divisor.
    Mod,
    /// Has the sign of the dividend.
    Rem,
}

impl Sum {
    /// # Panics
    /// If a variable's magnitude is above [`MAX_VALUE`].
    #[inline]
    pub fn value(&self, values: &impl Fn(u32) -> i64) -> i128 {
        let mut total = self.constant;
        for &(variable, factor) in &self.linear {
            let value = values(variable);
            assert!((-MAX_VALUE..=MAX_VALUE).contains(&value), "a variable is out of range");
            total += factor * i128::from(value);
        }
        for (term, factor) in &self.others {
            total += factor * term.value(values);
        }
        total
    }

    /// Includes every value that the sum takes while the variables stay in their intervals.
    pub fn bounds(&self, values: &impl Fn(u32) -> Interval) -> Interval {
        let linear = self.linear.iter().map(|&(variable, factor)| values(variable).scaled(factor));
        let others = self.others.iter().map(|(term, factor)| term.bounds(values).scaled(*factor));
        linear.chain(others).fold(Interval::exactly(self.constant), Interval::plus)
    }

    pub(crate) fn as_constant(&self) -> Option<i128> {
        (self.linear.is_empty() && self.others.is_empty()).then_some(self.constant)
    }

    pub(crate) fn collect_variables(&self, found: &mut BTreeSet<u32>) {
        found.extend(self.linear.iter().map(|&(variable, _)| variable));
        for (term, _) in &self.others {
            match term {
                Term::Division(_, sum, _) | Term::Abs(sum) => sum.collect_variables(found),
                Term::Product(a, b) | Term::If(_, a, b) => {
                    a.collect_variables(found);
                    b.collect_variables(found);
                }
            }
            if let Term::If(condition, ..) = term {
                condition.collect_variables(found);
            }
        }
    }

    /// The caller has made sure that nothing overflows.
    pub(crate) fn weighted(parts: impl IntoIterator<Item = (Self, i128)>) -> Self {
        let mut total = Self::default();
        for (sum, by) in parts.into_iter().filter(|&(_, by)| by != 0) {
            total.constant += sum.constant * by;
            total.linear.extend(sum.linear.into_iter().map(|(it, factor)| (it, factor * by)));
            total.others.extend(sum.others.into_iter().map(|(it, factor)| (it, factor * by)));
        }
        total.linear.sort_by_key(|&(variable, _)| variable);
        let same_variable = total.linear.chunk_by(|a, b| a.0 == b.0);
        let merged = same_variable.map(|all| (all[0].0, all.iter().map(|it| it.1).sum()));
        total.linear = merged.filter(|&(_, factor)| factor != 0).collect();
        total
    }
}

impl From<i128> for Sum {
    fn from(constant: i128) -> Self {
        Self { constant, ..Self::default() }
    }
}

impl From<Term> for Sum {
    /// Works out a term that has no variables.
    fn from(term: Term) -> Self {
        let constant = |sum: &Sum| sum.as_constant().is_some();
        match term {
            Term::Product(a, b) if constant(&a) => Self::weighted([(b, a.constant)]),
            Term::Product(a, b) if constant(&b) => Self::weighted([(a, b.constant)]),
            Term::Division(_, ref sum, _) | Term::Abs(ref sum) if constant(sum) => {
                term.value(&|_| 0).into()
            }
            _ => Self { others: vec![(term, 1)], ..Self::default() },
        }
    }
}

impl Term {
    fn value(&self, values: &impl Fn(u32) -> i64) -> i128 {
        match self {
            Self::Product(a, b) => a.value(values) * b.value(values),
            Self::Division(division, sum, divisor) => division.apply(sum.value(values), *divisor),
            Self::Abs(sum) => sum.value(values).abs(),
            Self::If(condition, a, b) => if condition.holds(values) { a } else { b }.value(values),
        }
    }

    fn bounds(&self, values: &impl Fn(u32) -> Interval) -> Interval {
        match self {
            Self::Product(a, b) => a.bounds(values).times(b.bounds(values)),
            Self::Division(division, sum, divisor) => division.bounds(sum.bounds(values), *divisor),
            Self::Abs(sum) => sum.bounds(values).abs(),
            Self::If(condition, a, b) => match condition.judge(values) {
                Some(holds) => if holds { a } else { b }.bounds(values),
                None => a.bounds(values).hull(b.bounds(values)),
            },
        }
    }
}

impl Division {
    pub(crate) fn apply(self, dividend: i128, divisor: i128) -> i128 {
        let remainder = dividend.wrapping_rem(divisor);
        match self {
            Self::Div => dividend / divisor,
            Self::Mod if remainder != 0 && (remainder < 0) != (divisor < 0) => remainder + divisor,
            Self::Mod | Self::Rem => remainder,
        }
    }

    fn bounds(self, dividend: Interval, divisor: i128) -> Interval {
        let largest = divisor.abs() - 1;
        match (self, dividend.single()) {
            (Self::Div, _) => dividend.map(divisor > 0, |bound| bound.checked_div(divisor)),
            (_, Some(dividend)) => Interval::exactly(self.apply(dividend, divisor)),
            (Self::Mod, _) => Interval::new(0, largest).scaled(divisor.signum()),
            (Self::Rem, _) if dividend.low >= Some(0) => Interval::new(0, largest),
            (Self::Rem, _) => Interval::new(-largest, largest),
        }
    }
}
