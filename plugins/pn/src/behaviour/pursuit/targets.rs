//! Faults as linear inequalities, which may take in more markings but never fewer.

use mutrig_sdk::views::net::PlaceId;
use mutrig_vdm::{Formula, Interval, Sum};

use crate::behaviour::variant::Variant;

const MOST_TARGETS: usize = 64;
/// An inequality with a larger number in it is left out, so that no sum can overflow.
const LARGEST: i128 = 1 << 20;

/// The weighted sum of the places' counts is at least `least`.
#[derive(Clone, Debug)]
pub struct Inequality {
    pub weights: Vec<(PlaceId, i64)>,
    pub least: i64,
}

/// The markings that meet all these inequalities.
pub type Target = Vec<Inequality>;

impl Inequality {
    pub fn at_least(place: PlaceId, least: i64) -> Self {
        Self { weights: vec![(place, 1)], least }
    }

    pub fn at_most(place: PlaceId, most: i64) -> Self {
        Self { weights: vec![(place, -1)], least: -most }
    }

    /// `sign * sum >= sign * bound`.
    fn of(sum: &Sum, sign: i128, bound: Option<i128>) -> Option<Self> {
        let signed = |n: i128| (-LARGEST..=LARGEST).contains(&n).then(|| (sign * n) as i64);
        let weights = sum.linear.iter().map(|&(place, factor)| Some((place, signed(factor)?)));
        Some(Self { weights: weights.collect::<Option<_>>()?, least: signed(bound?)? })
    }
}

/// Each marking where the formula holds is in one of the targets.
pub fn targets(formula: &Formula) -> Vec<Target> {
    let found = match formula {
        Formula::All(parts) => parts.iter().map(targets).fold(vec![Vec::new()], intersection),
        Formula::Any(parts) => parts.iter().flat_map(targets).collect(),
        Formula::Within(sum, intervals) if sum.others.is_empty() => {
            let ends = |it: &Interval| [(1, it.low), (-1, it.high)];
            let bound = |(sign, bound)| Inequality::of(sum, sign, bound);
            intervals.iter().map(|it| ends(it).into_iter().filter_map(bound).collect()).collect()
        }
        _ => vec![Vec::new()],
    };
    if found.len() > MOST_TARGETS { vec![Vec::new()] } else { found }
}

fn intersection(some: Vec<Target>, others: Vec<Target>) -> Vec<Target> {
    if some.len() * others.len() > MOST_TARGETS {
        return some;
    }
    some.iter().flat_map(|one| others.iter().map(|other| [&one[..], other].concat())).collect()
}

/// In a deadlock, each transition that has just one condition fails it.
pub fn deadlock(net: &Variant) -> Target {
    let fails = net.rules().filter_map(|rule| {
        let mut guards = rule.guards();
        let link = guards.next().filter(|_| guards.next().is_none())?;
        match (link.least, link.is_capped()) {
            (0, _) => Some(Inequality::at_least(link.place, link.most + 1)),
            (least, false) => Some(Inequality::at_most(link.place, least - 1)),
            (_, true) => None,
        }
    });
    fails.collect()
}
