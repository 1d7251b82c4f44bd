//! Conditions on integers, in a linear form that serves proofs.

mod binders;
mod compile;
mod interval;
mod scope;
mod sum;

use std::collections::BTreeSet;
use std::ops::Not;

use mutrig_input::{Result, Snippet};

pub use interval::Interval;
pub(crate) use interval::{complement, union};
pub use scope::Scope;
pub use sum::{Division, MAX_VALUE, Sum, Term};

use crate::syntax;

/// A condition on integer variables. It has no negation: `not` is pushed into the comparisons.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Formula {
    /// True if it is empty.
    All(Vec<Formula>),
    /// False if it is empty.
    Any(Vec<Formula>),
    /// The sum, whose constant is 0, lies in one of the intervals, which ascend and have gaps
    /// between them. Every comparison takes this form: `a > b + 1` is `a - b` within `2..`.
    Within(Sum, Vec<Interval>),
    /// Both hold, or neither.
    Same(Box<[Formula; 2]>),
    /// The second if the first holds, and else the third.
    If(Box<[Formula; 3]>),
}

impl Formula {
    pub fn parse(snippet: &Snippet, scope: &Scope) -> Result<Self> {
        compile::compile(&syntax::expression(snippet)?, scope)
    }

    /// # Panics
    /// If a variable's magnitude is above [`crate::MAX_VALUE`]. [`Self::judge`] takes any values.
    pub fn holds(&self, values: &impl Fn(u32) -> i64) -> bool {
        match self {
            Self::All(parts) => parts.iter().all(|part| part.holds(values)),
            Self::Any(parts) => parts.iter().any(|part| part.holds(values)),
            Self::Within(sum, intervals) => {
                let value = sum.value(values);
                intervals.iter().any(|interval| interval.contains(value))
            }
            Self::Same(pair) => pair[0].holds(values) == pair[1].holds(values),
            Self::If(parts) => parts[if parts[0].holds(values) { 1 } else { 2 }].holds(values),
        }
    }

    /// How far it is from holding, to steer a search by. It is 0 just if it holds.
    ///
    /// # Panics
    /// As [`Self::holds`] does.
    pub fn distance(&self, values: &impl Fn(u32) -> i64) -> u64 {
        match self {
            Self::All(parts) => {
                parts.iter().fold(0, |sum, it| sum.saturating_add(it.distance(values)))
            }
            Self::Any(parts) => parts.iter().map(|it| it.distance(values)).min().unwrap_or(1),
            Self::Within(sum, intervals) => {
                let value = sum.value(values);
                let nearest = |it: &Interval| {
                    value.max(it.low.unwrap_or(value)).min(it.high.unwrap_or(i128::MAX))
                };
                let gap = intervals.iter().map(|it| nearest(it).abs_diff(value)).min();
                gap.unwrap_or(1).try_into().unwrap_or(u64::MAX)
            }
            _ => (!self.holds(values)).into(),
        }
    }

    /// The answer for all values in the variables' intervals, or `None` if it may vary.
    pub fn judge(&self, values: &impl Fn(u32) -> Interval) -> Option<bool> {
        match self {
            Self::All(parts) => judge_parts(parts, false, values),
            Self::Any(parts) => judge_parts(parts, true, values),
            Self::Within(sum, intervals) => {
                let bounds = sum.bounds(values);
                match intervals.iter().find(|interval| interval.meets(bounds)) {
                    Some(interval) => interval.includes(bounds).then_some(true),
                    None => Some(false),
                }
            }
            Self::Same(pair) => Some(pair[0].judge(values)? == pair[1].judge(values)?),
            Self::If(parts) => match parts[0].judge(values) {
                Some(holds) => parts[if holds { 1 } else { 2 }].judge(values),
                None => parts[1].judge(values).filter(|&it| Some(it) == parts[2].judge(values)),
            },
        }
    }

    /// The variables that it reads, in ascending order.
    pub fn variables(&self) -> Vec<u32> {
        let mut found = BTreeSet::new();
        self.collect_variables(&mut found);
        found.into_iter().collect()
    }

    pub(crate) fn collect_variables(&self, found: &mut BTreeSet<u32>) {
        let parts: &[Self] = match self {
            Self::All(parts) | Self::Any(parts) => parts,
            Self::Same(parts) => &parts[..],
            Self::If(parts) => &parts[..],
            Self::Within(sum, _) => return sum.collect_variables(found),
        };
        parts.iter().for_each(|part| part.collect_variables(found));
    }

    pub(crate) fn within(mut sum: Sum, intervals: Vec<Interval>) -> Self {
        let shift = Interval::exactly(-std::mem::take(&mut sum.constant));
        Self::Within(sum, interval::union(intervals.iter().map(|it| it.plus(shift)).collect()))
    }
}

/// One part that gives the `decisive` answer settles the whole.
fn judge_parts(
    parts: &[Formula],
    decisive: bool,
    values: &impl Fn(u32) -> Interval,
) -> Option<bool> {
    let mut answer = Some(!decisive);
    for part in parts {
        match part.judge(values) {
            Some(holds) if holds == decisive => return Some(decisive),
            Some(_) => {}
            None => answer = None,
        }
    }
    answer
}

impl Not for Formula {
    type Output = Self;

    fn not(self) -> Self {
        match self {
            Self::All(parts) => Self::Any(parts.into_iter().map(Self::not).collect()),
            Self::Any(parts) => Self::All(parts.into_iter().map(Self::not).collect()),
            Self::Within(sum, intervals) => Self::Within(sum, interval::complement(&intervals)),
            Self::Same(pair) => {
                let [a, b] = *pair;
                Self::Same([a, !b].into())
            }
            Self::If(parts) => {
                let [condition, a, b] = *parts;
                Self::If([condition, !a, !b].into())
            }
        }
    }
}
