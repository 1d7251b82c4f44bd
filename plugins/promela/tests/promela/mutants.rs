use mutrig_input::Source;
use mutrig_promela::mutation::{OPERATORS, judge, mutant, view};
use mutrig_promela::syntax::Program;
use mutrig_sdk::{Criterion, GenerateReport, GenerateRequest, Message, Operator, Status, Test};
use mutrig_search::Job;

use crate::spin::Pan;
use crate::{Quiet, limits};

/// Every operator applies to it.
const MODEL: &str = "#define ROOM 2
#define SMALL(n) (n <= ROOM)
mtype = { put, stop }
chan c = [ROOM] of { mtype }
byte count, spare
inline bump() { atomic { count < ROOM && !spare -> count = count + 1; spare = 0 } }
active proctype producer() { c!put; c!stop }
active proctype consumer() {
    do
    :: c?put -> bump()
    :: c?stop -> break
    od
    SMALL(spare); assert(SMALL(count) && count == 1)
}";

struct Mutant {
    operator: &'static str,
    description: String,
    edits: Message,
}

fn mutants(text: &str) -> (Program, Vec<Mutant>) {
    let program = Program::parse(Source::new("m.pml", text)).unwrap();
    let (view, mut all) = (view(&program).unwrap(), Vec::new());
    for operator in const { &OPERATORS } {
        all.extend(operator.mutate(&view).unwrap().into_iter().map(|it| Mutant {
            operator: operator.name(),
            description: it.description,
            edits: Message::encode(&it.edits),
        }));
    }
    (program, all)
}

fn judged(program: &Program, all: &[Mutant], threads: usize) -> (GenerateReport, Vec<Test>) {
    let mutants = all.iter().map(|it| it.edits.clone()).collect();
    let request = GenerateRequest {
        criteria: vec![Criterion::Mutants],
        mutants,
        ..GenerateRequest::default()
    };
    judge(program, &request, &Job::new(limits(threads), &Quiet)).unwrap()
}

#[test]
fn spin_agrees_on_a_mutant_of_each_operator() {
    let (program, all) = mutants(MODEL);
    let (report, _) = judged(&program, &all, 1);
    assert!(report.statuses.iter().all(|it| matches!(it, Status::Killed | Status::Harmless)));
    for operator in &OPERATORS {
        let index = all.iter().position(|it| it.operator == operator.name()).unwrap();
        let text = mutant(&program, &all[index].edits).unwrap().files.source(0).text().to_owned();
        let answer = Pan::new(&text, &[]).and_then(|pan| pan.ask(&[])).expect(&text);
        assert_eq!(answer.violated, report.statuses[index] == Status::Killed, "{text}");
    }
}

#[test]
fn each_caught_mutant_has_its_property_and_a_test() {
    let (program, all) = mutants(MODEL);
    let (report, tests) = judged(&program, &all, 1);
    let reason = |description| {
        &report.reasons[all.iter().position(|it| it.description == description).expect(description)]
            .1
    };
    assert_eq!(reason("in producer, `c!stop` is dropped"), "caught by deadlock");
    assert_eq!(
        reason("in consumer, `bump()` is dropped"),
        "caught by assert(SMALL(count) && count == 1)"
    );
    assert_eq!(reason("in bump, `spare = 0` is dropped"), "no property catches it");
    for (index, status) in (0..).zip(&report.statuses) {
        let listed = tests.iter().filter(|test| test.mutants.contains(&index)).count();
        assert_eq!(listed, usize::from(*status == Status::Killed));
    }
    assert_eq!(judged(&program, &all, 3), (report, tests));
}

#[test]
fn properties_are_never_mutated() {
    let (program, all) = mutants(&format!("{MODEL}\nltl bounded {{ [] (count < 2) }}"));
    for Mutant { edits, .. } in &all {
        let text = mutant(&program, edits).unwrap().files.source(0).text().to_owned();
        let kept = ["(n <= ROOM)", "assert(SMALL(count) && count == 1)", "[] (count < 2)"];
        assert!(kept.iter().all(|it| text.contains(it)), "{text}");
    }
}

#[test]
fn descriptions_are_distinct_and_do_not_move_with_the_text() {
    let descriptions =
        |text: &str| Vec::from_iter(mutants(text).1.into_iter().map(|it| it.description));
    assert_eq!(
        descriptions(MODEL),
        descriptions(&format!("/* new */\r\n{}", MODEL.replace('\n', "\r\n")))
    );
    let twice = descriptions("byte x; init { x = 0; skip; x = 0 }");
    assert!(twice.contains(&"in init, `x = 0` is dropped (2)".into()), "{twice:?}");
}

#[test]
fn a_model_that_fails_by_itself_has_no_mutants_judged() {
    let (program, all) = mutants("byte x; init { x = 1; assert(x == 2) }");
    let (report, tests) = judged(&program, &all, 1);
    assert_eq!((report.violations.len(), report.statuses.len(), tests.len()), (1, 0, 0));
}

#[test]
fn a_model_that_needs_fairness_has_its_mutants_judged_under_it() {
    let (program, all) = mutants(
        "bit done, busy; active proctype P() { do :: busy = 1 - busy od }
         active proctype Q() { done = 1 } ltl ends { <> done }",
    );
    let (report, _) = judged(&program, &all, 1);
    assert!(report.violations.is_empty());
    assert!([Status::Killed, Status::Harmless].iter().all(|it| report.statuses.contains(it)));
    assert!(
        report.reasons.iter().any(|(_, it)| it == "no property catches it, under weak fairness")
    );
}
