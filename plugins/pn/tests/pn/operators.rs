use std::collections::{BTreeSet, HashSet};

use fastrand::Rng;
use mutrig_pn::{Format, OPERATORS, edit};
use mutrig_sdk::Operator;
use mutrig_sdk::views::net::{ArcKind, Edit, Net};

use crate::reference::Marking;
use crate::{file, load, random, reference};

const LIFT: &str = "pl closed (1)\ntr go closed idle -> closed\ntr {open up} idle?-2 -> ";

#[test]
fn each_operator_describes_its_mutants() {
    let (_, net) = load(&file("lift.net", LIFT));
    let expected = [
        (5, "go also puts a token in idle"),
        (3, "go takes no token from closed"),
        (3, "go puts tokens in closed instead of taking them"),
        (2, "go puts in idle instead of closed"),
        (3, "go takes 2 tokens from closed instead of 1"),
        (2, "go does not need closed"),
        (3, "\"open up\" also needs closed"),
        (3, "go needs 2 tokens in closed instead of 1"),
        (2, "closed starts with one token more"),
        (1, "closed starts with one token fewer"),
        (1, "a token starts in idle instead of closed"),
        (2, "go never fires"),
        (1, "\"open up\" and go are swapped"),
    ];
    for (operator, (count, first)) in OPERATORS.iter().zip(expected) {
        let mutations = operator.mutate(&net).unwrap();
        assert_eq!((mutations.len(), mutations[0].description.as_str()), (count, first));
    }
}

#[test]
fn a_large_net_gets_a_sample_that_names_every_transition_and_place() {
    let text = String::from_iter((0..3000).map(|it| format!("tr t{it} p{it} -> p{}\n", it + 1)));
    let (_, net) = load(&file("chain.net", &text));
    let retarget = OPERATORS.iter().find(|it| it.name() == "retarget-arc").unwrap();
    let mutants = retarget.mutate(&net).unwrap();
    assert!((900_000..=1_000_000).contains(&mutants.len()), "{}", mutants.len());
    assert!(mutants.iter().all(|it| it.description.ends_with("(one of a sample)")));
    let moved = mutants.iter().map(|it| match it.edits[1] {
        Edit::SetArc { transition, place, .. } => (transition, place),
        _ => unreachable!(),
    });
    let (transitions, places): (HashSet<_>, HashSet<_>) = moved.unzip();
    assert_eq!((transitions.len(), places.len()), (3000, 3001));
    assert!(mutrig_pn::sampling_note(&net).unwrap().contains("1 in 19"));
}

#[test]
fn dropping_a_pair_of_arcs_removes_both() {
    let (_, net) = load(&file("lift.net", LIFT));
    let mutations = random::mutations(&net);
    let forgotten =
        mutations.iter().find(|it| it.description == "go does not need closed").unwrap();
    let mutant = edit::apply(&net, &forgotten.edits).unwrap();
    assert!(mutant.transitions[0].arcs.iter().all(|arc| arc.place != 0));
    assert_eq!(&LIFT[forgotten.span.start as usize..forgotten.span.end as usize], "closed");
}

/// A transition's action, and what becomes of each marking.
type Firings = (u32, Vec<Option<Marking>>);

/// What the net does in every marking of up to four tokens a place.
fn effect(net: &Net) -> (Marking, Vec<Firings>) {
    let markings = net.places.iter().fold(vec![Vec::new()], |markings, place| {
        let counts = 0..=place.capacity.unwrap_or(4);
        counts.flat_map(|n| markings.iter().map(move |it| [&it[..], &[n]].concat())).collect()
    });
    let firings = net.transitions.iter().map(|transition| {
        let fire = |marking| reference::fire(net, transition, marking);
        (transition.action, markings.iter().map(fire).collect::<Vec<_>>())
    });
    (reference::initial(net), firings.collect::<Vec<_>>())
}

#[test]
fn mutants_are_valid_distinct_and_no_copy_of_the_model() {
    let (mut all, mut repeated) = (0, 0);
    for seed in 0..200 {
        let format = if seed % 4 == 0 { Format::Lola } else { Format::Pnml };
        let (_, net) = load(&random::file(&mut Rng::with_seed(seed), format));
        let original = effect(&net);
        // No change to the arcs of a transition that can never fire need make a difference.
        if net.places.len() > 3 || original.1.iter().any(|it| it.1.iter().all(Option::is_none)) {
            continue;
        }
        let (mut descriptions, mut effects) = (HashSet::new(), HashSet::new());
        for mutation in random::mutations(&net) {
            let mutant = edit::apply(&net, &mutation.edits).unwrap();
            let mut arcs = mutant.transitions.iter().flat_map(|it| &it.arcs);
            assert!(net.allows_inhibitors || arcs.all(|arc| arc.kind != ArcKind::Inhibitor));
            assert!(effect(&mutant) != original, "seed {seed}: {}", mutation.description);
            assert!(descriptions.insert(mutation.description), "seed {seed}");
            all += 1;
            repeated += u32::from(!effects.insert(effect(&mutant)));
        }
    }
    assert!(repeated * 20 < all, "{repeated} of {all} mutants repeat another");
}

#[test]
fn descriptions_outlive_reordering_and_additions() {
    let descriptions = |lines: &[&str]| -> BTreeSet<String> {
        let (_, net) = load(&file("x.net", &lines.join("\n")));
        random::mutations(&net).into_iter().map(|it| it.description).collect()
    };
    for seed in 0..100 {
        let mut rng = Rng::with_seed(seed);
        let text = String::from_utf8(random::file(&mut rng, Format::Tina).bytes).unwrap();
        let mut lines: Vec<&str> = text.lines().collect();
        let before = descriptions(&lines);
        rng.shuffle(&mut lines);
        assert_eq!(descriptions(&lines), before);
        lines.insert(0, "tr extra q -> r");
        assert!(descriptions(&lines).is_superset(&before));
    }
}

#[test]
fn edits_mean_the_original_indices_and_must_fit() {
    let (_, mut net) = load(&file("x.net", "pl p\ntr a\ntr b\ntr c\npr b < a c"));
    let arc = |kind, weight| Edit::SetArc { transition: 1, place: 0, kind, weight };
    let edits = [Edit::RemoveTransition { transition: 0 }, arc(ArcKind::Input, 2)];
    let b = &edit::apply(&net, &edits).unwrap().transitions[0];
    assert_eq!(
        (b.name.as_str(), b.weight(0, ArcKind::Input), &b.yields_to[..]),
        ("b", 2, &[1][..])
    );

    net.places[0].capacity = Some(1);
    let invalid = [
        arc(ArcKind::Reset, 2),
        arc(ArcKind::Output, u32::MAX),
        Edit::SetTokens { place: 0, tokens: 2 },
        Edit::SetAction { transition: 0, action: 3 },
        Edit::RemoveTransition { transition: 3 },
    ];
    for edit in invalid {
        assert!(edit::validate(&net, &[edit]).is_err(), "{edit:?}");
    }
}
