use mutrig_sdk::{
    Behaviour, CheckReport, CheckRequest, Criterion, Error, Role, Scenario, Unspecified, Violation,
};

use super::system::{OFF, System};
use super::{Collector, for_cases, limits};
use crate::{corpus, load, reference};

fn check(behaviour: &dyn Behaviour, request: &CheckRequest) -> CheckReport {
    behaviour.check(request, &Collector::default()).unwrap()
}

/// Whether the steps can be fired, and can end in such a marking.
fn leads_to(model: &System, violation: &Violation, fault: usize) -> bool {
    let ends = reference::replay(&model.net, violation.steps.iter().map(|it| it.action));
    ends.iter().any(|end| model.at_fault(end, fault))
}

fn with_deadlock(scenario: &Scenario) -> Scenario {
    let when = mutrig_sdk::Snippet::new("fault", "deadlock");
    Scenario {
        faults: vec![mutrig_sdk::Fault { name: String::new(), when, watched: false }],
        ..scenario.clone()
    }
}

#[test]
fn the_contest_nets_have_their_published_counts() {
    for (file, row) in corpus::files("nets") {
        let states = row["states"].parse::<u64>().ok();
        if states > Some(7_000_000) {
            continue;
        }
        let ((model, net), name) = (load(&file), &file.name);
        let scenario = Scenario {
            roles: vec![Role::Input; net.actions.len()],
            observed: Vec::new(),
            unspecified: Unspecified::Ignored,
            faults: Vec::new(),
            setup: Vec::new(),
        };
        let request = CheckRequest {
            scenario,
            full: true,
            limits: limits(2, None),
            ..CheckRequest::default()
        };
        let report = check(&*model.behaviour().unwrap().unwrap(), &request);

        assert_eq!(report.complete, states.is_some(), "{name}");
        assert_eq!(report.unbounded.is_empty(), states.is_some(), "{name}");
        assert_eq!(report.violations.len(), usize::from(row["deadlock"] == "TRUE"), "{name}");
        let model = System::new(net, with_deadlock(&request.scenario));
        assert!(
            report.violations.iter().all(|it| it.kind == "deadlock" && leads_to(&model, it, 0))
        );
        if let Some(states) = states {
            assert_eq!((report.states, report.edges), (states, row["edges"].parse().unwrap()));
            let length = report.violations.first().map(|it| it.steps.len());
            assert_eq!(length, row["shortest_deadlock"].parse().ok(), "{name}");
        }
    }
}

#[test]
fn counts_and_shortest_violations_agree_with_the_reference() {
    for_cases(60, 5, |case, seen| {
        // Mutants make wilder nets than the models, and reach their faults.
        for (mutant, turn) in case.mutants.iter().take(6).zip(0..) {
            let (model, net) = load(&mutrig_pn::write(&mutant.system.net, mutrig_pn::Format::Pnml));
            let roles = vec![Role::Input; net.actions.len()];
            let mut scenario = Scenario { roles, ..case.model.scenario.clone() };
            scenario.faults.truncate(turn % 3);
            let asked = if scenario.faults.is_empty() {
                with_deadlock(&scenario)
            } else {
                scenario.clone()
            };
            let (found, system) = (reference::markings(&net, 300), System::new(net, asked));
            let request = CheckRequest {
                scenario,
                full: turn < 4,
                search: super::exact(),
                limits: limits(1 + turn % 2, Some(3_000)),
                ..CheckRequest::default()
            };
            let report = check(&*model.behaviour().unwrap().unwrap(), &request);
            let context = case.describe(Some(mutant));

            for fault in 0..system.scenario.faults.len() {
                let violation =
                    report.violations.iter().find(|it| it.fault.unwrap_or(0) as usize == fault);
                assert!(violation.is_none_or(|it| leads_to(&system, it, fault)), "{context}");
                let nearest = found.nearest(|it| system.at_fault(it, fault));
                if found.complete || nearest.is_some() {
                    assert_eq!(violation.map(|it| it.steps.len()), nearest, "{context}");
                    seen.note("violation", nearest > Some(1));
                    seen.note("no violation", nearest.is_none());
                }
            }
            if found.complete {
                assert!(report.complete && report.unbounded.is_empty(), "{context}");
                let edges =
                    found.distances.keys().map(|it| reference::firings(&system.net, it).len());
                let counts = [found.distances.len(), edges.sum()].map(|it| it as u64);
                assert!(!request.full || [report.states, report.edges] == counts, "{context}");
            }
            for &place in &report.unbounded {
                let most = |limit| {
                    let markings = reference::markings(&system.net, limit).distances.into_keys();
                    markings.map(|it| it[place as usize]).max()
                };
                assert!(most(3_000) > most(30), "{context}");
            }
            seen.note("counted", found.complete && request.full);
            seen.note("unbounded", !report.unbounded.is_empty());
            seen.note("incomplete", !report.complete);
        }
    });
}

#[test]
fn a_wrong_model_gets_no_suite() {
    for_cases(600, 3, |case, seen| {
        let (model, states, context) = (&case.model, case.model.states(), case.describe(None));
        if !states.complete || case.is_sound() {
            return;
        }
        let nearest = |fault| states.nearest(|it| *it != OFF && model.at_fault(it, fault));
        let (report, tests) = match case.generate(&[Criterion::Faults], 1, 1) {
            Ok(generated) => generated,
            Err(error) => {
                assert!(model.can_hang() && matches!(error, Error::BadInput(_)), "{context}");
                return seen.note("never settles", true);
            }
        };
        assert!(tests.is_empty() && !report.violations.is_empty(), "{context}");
        let mut reports = vec![report.violations];
        if model.scenario.roles.contains(&Role::Output) && !model.can_hang() {
            let scenario = model.scenario.clone();
            let request = CheckRequest {
                scenario,
                full: true,
                limits: limits(1, None),
                ..CheckRequest::default()
            };
            let report = check(&*case.behaviour, &request);
            assert_eq!(report.states as usize, states.distances.len() - 1, "{context}");
            reports.push(report.violations);
        }
        for (violations, fault) in reports.iter().flat_map(|it| case.faults().map(move |f| (it, f)))
        {
            let violation = violations.iter().find(|it| it.fault == Some(fault as u32));
            assert!(violation.is_none_or(|it| leads_to(model, it, fault)), "{context}");
            let is_input =
                |it: &&mutrig_sdk::Event| model.scenario.roles[it.action as usize] == Role::Input;
            let inputs = violation.map(|it| it.steps.iter().filter(is_input).count());
            assert_eq!(inputs, nearest(fault).map(|steps| steps - 1), "{context}");
        }
        seen.note("reaches a fault", true);
        seen.note("checked step by step", reports.len() == 2);
    });
}
