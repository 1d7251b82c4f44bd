//! Operators on the arcs that move tokens.

use mutrig_sdk::views::net::ArcKind::{Inhibitor, Input, Output, Read, Reset};
use mutrig_sdk::views::net::{Arc, Net};

use super::Mutation;
use super::checks::checks;
use super::rewiring::{off_by_one, rewirings, sampled_rewirings, tokens};

pub fn add(net: &Net) -> Vec<Mutation> {
    sampled_rewirings(net, |site, mutants| {
        let span = site.transition.span;
        for (place, name) in site.places_without(&[Input]) {
            mutants.add(span, &[(place, Input, 1)], format_args!("also takes a token from {name}"));
        }
        for (place, name) in site.places_without(&[Output]) {
            mutants.add(span, &[(place, Output, 1)], format_args!("also puts a token in {name}"));
        }
    })
}

pub fn remove(net: &Net) -> Vec<Mutation> {
    rewirings(net, |site, mutants| {
        for &Arc { place, kind, span, .. } in &site.transition.arcs {
            let verb = match kind {
                Input => "takes no token from",
                Output => "puts no token in",
                Reset => "does not empty",
                Read | Inhibitor => continue,
            };
            mutants.add(span, &[(place, kind, 0)], format_args!("{verb} {}", site.name(place)));
        }
    })
}

pub fn reverse(net: &Net) -> Vec<Mutation> {
    rewirings(net, |site, mutants| {
        for &Arc { place, kind, weight, span } in &site.transition.arcs {
            let (opposite, verb, instead) = match kind {
                Input => (Output, "puts tokens in", "taking them"),
                Output => (Input, "takes tokens from", "putting them there"),
                Read | Inhibitor | Reset => continue,
            };
            let merged = weight + site.transition.weight(place, opposite);
            let changes = [(place, kind, 0), (place, opposite, merged)];
            let name = site.name(place);
            mutants.add(span, &changes, format_args!("{verb} {name} instead of {instead}"));
        }
    })
}

pub fn retarget(net: &Net) -> Vec<Mutation> {
    sampled_rewirings(net, |site, mutants| {
        let flows = site.transition.arcs.iter().filter_map(|&arc| match arc.kind {
            Input => Some(("takes from", vec![arc])),
            Output => Some(("puts in", vec![arc])),
            Reset => Some(("empties", vec![arc])),
            Read | Inhibitor => None,
        });
        let checks = checks(site.transition).into_iter().map(|check| (check.verb, check.arcs));
        for (verb, arcs) in flows.chain(checks) {
            let Arc { place: right, span, .. } = arcs[0];
            let kinds: Vec<_> = arcs.iter().map(|arc| arc.kind).collect();
            for (wrong, name) in site.places_without(&kinds) {
                let moved = |arc: &Arc| [(right, arc.kind, 0), (wrong, arc.kind, arc.weight)];
                let changes: Vec<_> = arcs.iter().flat_map(moved).collect();
                mutants.add(
                    span,
                    &changes,
                    format_args!("{verb} {name} instead of {}", site.name(right)),
                );
            }
        }
    })
}

pub fn reweight(net: &Net) -> Vec<Mutation> {
    rewirings(net, |site, mutants| {
        for &Arc { place, kind, weight, span } in &site.transition.arcs {
            let (verb, preposition) = match kind {
                Input => ("takes", "from"),
                Output => ("puts", "in"),
                Read | Inhibitor | Reset => continue,
            };
            for wrong in off_by_one(weight) {
                let (count, name) = (tokens(wrong), site.name(place));
                let predicate =
                    format_args!("{verb} {count} {preposition} {name} instead of {weight}");
                mutants.add(span, &[(place, kind, wrong)], predicate);
            }
        }
    })
}
