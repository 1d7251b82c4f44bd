//! The operators, and the files that their mutants are written to.

use std::collections::{BTreeMap, HashSet};

use fastrand::Rng;
use mutrig_sdk::{Event, ImitateRequest, Limits, Observation, Role, Trace};

use crate::diagram::{Collector, Diagram, PAPER, uml};
use crate::formats::{MEALY, SCXML, graphwalker, yed};
use crate::uml::{CHOICE, MERMAID, NESTED, REGIONS, TWO};

#[test]
fn each_operator_finds_its_places() {
    let diagram = uml("[*] --> A | A --> B : x / p | B --> C : y / q | B --> A : x");
    let mut counts = BTreeMap::<_, u32>::new();
    diagram.mutants().into_iter().for_each(|it| *counts.entry(it.0).or_default() += 1);
    let expected = [
        ("extra-transition", 4),
        ("missing-transition", 3),
        ("wrong-event", 2),
        ("wrong-initial-state", 2),
        ("wrong-output", 4),
        ("wrong-source", 4),
        ("wrong-target", 6),
    ];
    assert_eq!(counts, expected.map(|(name, count)| (name.to_owned(), count)).into());
}

#[test]
fn an_output_is_mistaken_for_one_with_as_many_arguments() {
    let diagram = uml("[*] --> A | A --> A : x(p: 0..1) / if p = 0 then low(p) else high(p); beep");
    let wrong = diagram.mutants().into_iter().filter(|it| it.0 == "wrong-output");
    let expected =
        ["`A --> A : x` gives high instead of low", "`A --> A : x` gives low instead of high"];
    assert_eq!(Vec::from_iter(wrong.map(|it| it.1.description)), expected);
    assert_files_behave_like_mutants(&diagram, 1);
}

#[test]
fn descriptions_are_unique_and_outlast_other_edits() {
    let descriptions =
        |text: &str| Vec::from_iter(uml(text).mutants().into_iter().map(|it| it.1.description));
    let (before, after) =
        (descriptions(PAPER), descriptions(&PAPER.replace("[*]", "' new\nX --> X : z\n[*]")));
    assert_eq!(HashSet::<_>::from_iter(&before).len(), before.len());
    assert!(before.iter().all(|it| after.contains(it)));
    assert!(before.iter().any(|it| it.contains("`v mod 2 = 0` becomes")), "{before:#?}");
}

/// A random walk of `walker`, in the terms of `original`. It ends where the walker fails.
fn walk(walker: &Diagram, original: &Diagram, rng: &mut Rng) -> Option<Trace> {
    let translate = |event: &Event| {
        let own = &walker.signature.actions[event.action as usize];
        let same = |it: &mutrig_sdk::Action| {
            it.name == own.name && (it.role == Role::Input) == (own.role == Role::Input)
        };
        let action = original.signature.actions.iter().position(same).expect("no new action");
        Event { action: action as u32, args: event.args.clone() }
    };
    let mut oracle = walker.behaviour.oracle(&walker.scenario).unwrap();
    let (mut trace, mut reactions) = (Trace::default(), oracle.boot().ok()?);
    while let Some(reaction) = rng.choice(&reactions).cloned() {
        let outputs = reaction.observation.outputs.iter().map(translate).collect();
        trace.observations.push(Observation { outputs, ..reaction.observation });
        let mut inputs = oracle.inputs(reaction.state).unwrap_or_default();
        // In SCXML, a signal that is no longer raised reads back as an input.
        inputs.retain(|it| original.inputs().contains(&walker.inputs()[it.action as usize]));
        let Some(input) = rng.choice(&inputs).filter(|_| trace.inputs.len() < 12) else { break };
        reactions = oracle.react(reaction.state, input).unwrap_or_default();
        trace.inputs.extend(reactions.first().map(|_| translate(input)));
    }
    Some(trace)
}

/// What the file of a mutant does, the mutant itself can do.
pub fn assert_files_behave_like_mutants(original: &Diagram, every: usize) {
    let (rng, mut deviant) = (&mut Rng::with_seed(1), 0);
    for (_, mutant) in original.mutants().into_iter().step_by(every) {
        let file = original.model.mutant_file(&mutant.edits).unwrap();
        let about = format!("{}\n{}", mutant.description, String::from_utf8_lossy(&file.bytes));
        let mut loaded = Diagram::load(&file).unwrap_or_else(|error| panic!("{error}: {about}"));
        let observed = original
            .scenario
            .observed
            .iter()
            .map(|&it| &original.signature.observables[it as usize]);
        let observed =
            observed.map(|name| loaded.signature.observables.iter().position(|it| it == name));
        loaded.scenario.observed =
            observed.map(|it| it.unwrap_or_else(|| panic!("{about}")) as u32).collect();
        let request = ImitateRequest {
            scenario: original.scenario.clone(),
            mutants: vec![mutant.edits, mutrig_sdk::Message::encode(&[(); 0])],
            traces: (0..3).filter_map(|_| walk(&loaded, original, rng)).collect(),
            limits: Limits::default(),
        };
        let imitators = original.behaviour.imitate(&request, &Collector::default()).unwrap();
        assert!(imitators.iter().all(|it| it.contains(&0)), "{about}\n{:?}", request.traces);
        deviant += usize::from(imitators.iter().any(|it| !it.contains(&1)));
    }
    assert!(deviant > 0);
}

#[test]
fn mutants_of_diagrams_load_again() {
    for text in [PAPER, NESTED, CHOICE, TWO, REGIONS] {
        assert_files_behave_like_mutants(&uml(text), 1);
    }
}

#[test]
fn mutants_in_other_formats_load_again() {
    let (json, yed) = (graphwalker(), yed());
    for (ending, text) in [
        ("mmd", MERMAID),
        ("dot", MEALY),
        ("json", &json),
        ("graphml", &yed),
        ("scxml", &SCXML.replace("go.fast", "rush")),
    ] {
        assert_files_behave_like_mutants(&Diagram::new(ending, text), 1);
    }
}

#[test]
fn a_sample_of_the_mutants_is_called_one() {
    for (states, sampled) in [(10, false), (1001, true)] {
        let edges = (0..states).map(|it| format!("s{it} -> s{} [label=\"a/b\"]\n", it.min(1)));
        let text = format!("digraph {{ {} }}", String::from_iter(edges));
        let diagram = crate::diagram::Diagram::new("dot", &text);
        let mut operators = mutrig_statechart::plugin().operators.into_iter();
        let operator = operators.find(|it| it.info().name == "wrong-initial-state").unwrap();
        let mutant = operator.mutate_encoded(&diagram.model.view().unwrap()).unwrap().remove(0);
        assert_eq!(mutant.description.ends_with("(one of a sample)"), sampled);

        let request = mutrig_sdk::GenerateRequest {
            scenario: diagram.scenario.clone(),
            criteria: vec![mutrig_sdk::Criterion::Mutants],
            k: 1,
            mutants: vec![mutant.edits],
            ..Default::default()
        };
        let host = crate::diagram::Collector::default();
        let notes = diagram.behaviour.generate(&request, &host).unwrap().notes;
        assert_eq!(notes.iter().any(|it| it.contains("a sample of 1 in 2")), sampled);
    }
}
