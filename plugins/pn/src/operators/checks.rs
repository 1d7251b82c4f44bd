//! Operators on the conditions that a transition tests without changing them.

use mutrig_sdk::views::net::ArcKind::{Inhibitor, Input, Output, Read, Reset};
use mutrig_sdk::views::net::{Arc, Net, Transition};

use super::Mutation;
use super::rewiring::{Change, off_by_one, rewirings, sampled_rewirings, tokens};

/// An inhibitor arc; or a read arc, a pair of opposite arcs of one weight, or both, on one place.
pub struct Check {
    pub arcs: Vec<Arc>,
    pub verb: &'static str,
    negated_verb: &'static str,
}

pub fn checks(transition: &Transition) -> Vec<Check> {
    let mut arcs = transition.arcs.clone();
    arcs.sort_by_key(|arc| (arc.place, arc.kind));
    let mut checks = Vec::new();
    for arcs in arcs.chunk_by(|a, b| a.place == b.place) {
        let find = |kind| arcs.iter().copied().find(|arc| arc.kind == kind);
        let mut needs = Vec::from_iter(find(Read));
        if let (Some(input), Some(output), None) = (find(Input), find(Output), find(Reset))
            && input.weight == output.weight
        {
            needs.extend([input, output]);
        }
        checks.push(Check { arcs: needs, verb: "needs", negated_verb: "does not need" });
        let arcs = Vec::from_iter(find(Inhibitor));
        checks.push(Check { arcs, verb: "is blocked by", negated_verb: "is not blocked by" });
    }
    checks.retain(|check| !check.arcs.is_empty());
    checks
}

impl Check {
    fn with_weight(&self, weight: u32) -> Vec<Change> {
        self.arcs.iter().map(|arc| (arc.place, arc.kind, weight)).collect()
    }
}

pub fn drop(net: &Net) -> Vec<Mutation> {
    rewirings(net, |site, mutants| {
        for check in checks(site.transition) {
            let Arc { place, span, .. } = check.arcs[0];
            let (verb, name) = (check.negated_verb, site.name(place));
            mutants.add(span, &check.with_weight(0), format_args!("{verb} {name}"));
        }
    })
}

pub fn add(net: &Net) -> Vec<Mutation> {
    sampled_rewirings(net, |site, mutants| {
        let span = site.transition.span;
        for (place, name) in site.places_without(&[Read]) {
            mutants.add(span, &[(place, Read, 1)], format_args!("also needs {name}"));
        }
        for (place, name) in site.places_without(&[Inhibitor]).filter(|_| net.allows_inhibitors) {
            mutants.add(span, &[(place, Inhibitor, 1)], format_args!("is also blocked by {name}"));
        }
    })
}

pub fn reweight(net: &Net) -> Vec<Mutation> {
    rewirings(net, |site, mutants| {
        for check in checks(site.transition) {
            let Arc { place, span, .. } = check.arcs[0];
            let weight = check.arcs.iter().fold(1, |most, arc| arc.weight.max(most));
            for wrong in off_by_one(weight) {
                let (verb, count, name) = (check.verb, tokens(wrong), site.name(place));
                let predicate = format_args!("{verb} {count} in {name} instead of {weight}");
                mutants.add(span, &check.with_weight(wrong), predicate);
            }
        }
    })
}
