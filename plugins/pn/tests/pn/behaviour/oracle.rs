use std::collections::{BTreeSet, HashMap};

use fastrand::Rng;
use mutrig_sdk::{Event, ImitateRequest, Observation, Reaction, Trace};

use super::system::{BOOT, OFF, System};
use super::tester::Belief;
use super::{Collector, for_cases, limits};

/// How many states each observation leaves possible.
fn outcomes<S: Ord>(all: impl Iterator<Item = (Observation, S)>) -> HashMap<Observation, usize> {
    let mut states = HashMap::<_, BTreeSet<S>>::new();
    for (observation, state) in all {
        states.entry(observation).or_default().insert(state);
    }
    states.into_iter().map(|(observation, states)| (observation, states.len())).collect()
}

#[test]
fn the_oracle_allows_what_the_reference_does() {
    for_cases(400, 5, |case, seen| {
        let (model, context) = (&case.model, case.describe(None));
        if model.can_hang() {
            return;
        }
        let mut rng = Rng::with_seed(case.seed);
        let mut oracle = case.behaviour.oracle(&model.scenario).unwrap();
        let (mut belief, mut ids, mut input) = (Belief::from([OFF]), BTreeSet::new(), BOOT);
        for _ in 0..12 {
            let answers =
                belief.iter().map(|state| model.react(state, input).filter(|it| !it.hangs));
            let Some(answers) = answers.collect::<Option<Vec<_>>>() else { return };
            let ends = Vec::from_iter(answers.into_iter().flat_map(|it| it.ends));
            let reactions: Vec<Reaction> = match input {
                BOOT => oracle.boot().unwrap(),
                _ => ids
                    .iter()
                    .flat_map(|&id| oracle.react(id, &Event::plain(input)).unwrap())
                    .collect(),
            };
            let expected = outcomes(ends.iter().map(|it| (it.observation.clone(), &it.state)));
            let found = outcomes(reactions.iter().map(|it| (it.observation.clone(), it.state)));
            assert_eq!(found, expected, "{context}");
            seen.note("not enabled", ends.is_empty());
            seen.note("choice", expected.len() > 1);
            seen.note("hidden choice", expected.values().any(|&states| states > 1));

            if let Some(end) = rng.choice(&ends) {
                let shown = &end.observation;
                belief = ends
                    .iter()
                    .filter(|it| it.observation == *shown)
                    .map(|it| it.state.clone())
                    .collect();
                ids = reactions
                    .iter()
                    .filter(|it| it.observation == *shown)
                    .map(|it| it.state)
                    .collect();
                for (fault, told) in
                    oracle.faults_shown(&shown.values).unwrap().into_iter().enumerate()
                {
                    assert_ne!(told, Some(!model.at_fault(&end.state, fault)), "{context}");
                    assert!(told.is_some() || shown.values.len() < end.state.len(), "{context}");
                    seen.note("fault shown", told == Some(true));
                }
                seen.note("several outputs", shown.outputs.len() > 1);
            }
            let alphabet = model.alphabet(belief.first().unwrap());
            if belief.iter().any(|state| model.ends(state).is_none()) || alphabet.is_empty() {
                return;
            }
            let enabled =
                |input: &u32| belief.iter().any(|it| model.enables(it, *input) == Some(true));
            let listed = ids.iter().flat_map(|&id| oracle.inputs(id).unwrap()).map(|it| it.action);
            let expected: BTreeSet<u32> = alphabet.iter().copied().filter(enabled).collect();
            assert_eq!(listed.collect::<BTreeSet<_>>(), expected, "{context}");
            input = rng.choice(alphabet).unwrap();
        }
    });
}

fn random_trace(target: &System, rng: &mut Rng) -> Trace {
    let (mut trace, mut state) = (Trace::default(), OFF);
    for _ in 0..rng.usize(1..8) {
        let Some(input) = rng.choice(target.alphabet(&state)) else { break };
        let Some(answers) = target.step(&state, input) else { break };
        trace.inputs.extend((input != BOOT).then(|| Event::plain(input)));
        let Some(end) = rng.choice(answers.ends).filter(|_| !answers.hangs) else { break };
        trace.observations.push(end.observation);
        state = end.state;
    }
    trace
}

fn can_show(target: &System, trace: &Trace) -> Option<bool> {
    let mut belief = Belief::from([OFF]);
    let inputs = [BOOT].into_iter().chain(trace.inputs.iter().map(|it| it.action));
    for (step, input) in inputs.enumerate() {
        let answers = belief.iter().map(|it| target.step(it, input)).collect::<Option<Vec<_>>>()?;
        let hangs = answers.iter().any(|it| it.hangs);
        let Some(shown) = trace.observations.get(step) else { return Some(hangs) };
        let ends = answers.into_iter().flat_map(|it| it.ends);
        belief = ends.filter(|it| it.observation == *shown).map(|it| it.state).collect();
        if hangs {
            return None;
        }
    }
    Some(!belief.is_empty())
}

#[test]
fn a_trace_is_put_down_to_the_mutants_that_can_show_it() {
    for_cases(120, 3, |case, seen| {
        if !case.is_sound() {
            return;
        }
        let rng = &mut Rng::with_seed(case.seed);
        let request = ImitateRequest {
            scenario: case.model.scenario.clone(),
            mutants: case.edits(),
            traces: case.mutants.iter().map(|it| random_trace(&it.system, rng)).collect(),
            limits: limits(2, Some(2_000)),
        };
        let named = case.behaviour.imitate(&request, &Collector::default()).unwrap();
        for (trace, named) in request.traces.iter().zip(named) {
            for (mutant, index) in case.mutants.iter().zip(0..) {
                let Some(expected) = can_show(&mutant.system, trace) else { continue };
                assert_eq!(
                    named.contains(&index),
                    expected,
                    "{trace:?} {}",
                    case.describe(Some(mutant))
                );
                seen.note("alike", expected);
                seen.note("unlike", !expected);
                seen.note("hung", expected && trace.observations.len() == trace.inputs.len());
            }
        }
    });
}
