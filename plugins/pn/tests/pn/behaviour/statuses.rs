use mutrig_sdk::{Coverage, Criterion, Status, Test};

use super::case::{Case, Mutant};
use super::system::OFF;
use super::tester::Pair;
use super::{Seen, for_cases};

const CRITERIA: [&[Criterion]; 3] =
    [&[Criterion::Mutants], &[Criterion::Mutants, Criterion::Faults], &[Criterion::Faults]];

/// Whether it can reach a fault on inputs that may be sent. `unseen`: and show no difference.
fn reaches_a_fault(case: &Case, mutant: &Mutant, unseen: bool) -> Option<bool> {
    let at_fault = |state: &_| case.faults().any(|fault| mutant.system.at_fault(state, fault));
    if !unseen && !case.is_free() {
        return mutant.system.states().contains(at_fault);
    }
    let open = |pair: &Pair| !pair.exposed || !unseen && pair.target != OFF;
    case.tester(&mutant.system).explore(open).contains(|it| open(it) && at_fault(&it.target))
}

/// `tests` are those that list the mutant, and `sought` says whether killing it was asked for.
fn judge(
    case: &Case,
    mutant: &Mutant,
    status: Status,
    tests: &[&Test],
    sought: bool,
    seen: &mut Seen,
) {
    let context = || format!("{status:?} {tests:?} {}", case.describe(Some(mutant)));
    let tester = case.tester(&mutant.system);
    let exposures = Vec::from_iter(tests.iter().map(|test| tester.exposes(test)));
    for (test, exposes) in tests.iter().zip(&exposures) {
        assert!(test.fault.is_some() || *exposes != Some(false), "{}", context());
    }
    let (killable, finite) = (tester.can_expose(), mutant.system.states().complete);
    let holds = match status {
        Status::Killed => exposures.iter().any(|&it| it != Some(false)),
        Status::Survived => reaches_a_fault(case, mutant, true) != Some(false),
        Status::Equivalent => killable != Some(true),
        Status::Harmless => reaches_a_fault(case, mutant, false) != Some(true),
        Status::Unknown => !finite || !sought && case.faults().is_empty(),
        Status::Invalid => false,
    };
    assert!(holds, "{}", context());

    // Where several apply, the first counts.
    let must_die = exposures.contains(&Some(true)) || sought && killable == Some(true);
    assert!(!must_die || status == Status::Killed, "{}", context());
    if status > Status::Survived && finite {
        assert_ne!(reaches_a_fault(case, mutant, true), Some(true), "{}", context());
    }
    assert!(status <= Status::Equivalent || !sought || killable != Some(false), "{}", context());

    seen.note("killed", exposures.contains(&Some(true)));
    seen.note("killed, unbounded", status == Status::Killed && !finite);
    seen.note("killed, can hang", status == Status::Killed && mutant.system.can_hang());
    seen.note("survived", status == Status::Survived);
    seen.note("equivalent", status == Status::Equivalent);
    seen.note("equivalent, unbounded", status == Status::Equivalent && !finite);
    seen.note("harmless", status == Status::Harmless);
    seen.note("harmless, unbounded", status == Status::Harmless && !finite);
}

#[test]
fn every_status_is_true_and_every_killable_mutant_is_killed() {
    for_cases(150, 8, |case, seen| {
        if !case.is_sound() {
            return;
        }
        let criteria = CRITERIA[case.seed as usize % 3];
        let sought = criteria[0] == Criterion::Mutants;
        let (report, tests) = case.generate(criteria, 1, 1).unwrap();
        assert_eq!(report.statuses.len(), case.mutants.len());
        for ((mutant, &status), index) in case.mutants.iter().zip(&report.statuses).zip(0..) {
            let own = Vec::from_iter(tests.iter().filter(|it| it.mutants.contains(&index)));
            judge(case, mutant, status, &own, sought, seen);
        }
        let count = |status| report.statuses.iter().filter(|it| **it == status).count() as u64;
        let total = case.mutants.len() as u64 - count(Status::Equivalent);
        assert!(
            !sought
                || report.coverage[0]
                    == Coverage { covered: count(Status::Killed), total, ..Coverage::default() }
        );
    });
}

#[test]
fn the_suite_is_the_same_on_any_number_of_threads() {
    let all = [Criterion::Faults, Criterion::Mutants, Criterion::States, Criterion::Transitions];
    for_cases(40, 2, |case, seen| {
        let one = case.generate(&all, 2, 1);
        assert_eq!(one, case.generate(&all, 2, 2), "{}", case.describe(None));
        let Ok((report, tests)) = one else { return };
        seen.note("several tests", tests.len() > 1);
        seen.note("limit met", report.limit.is_some());
    });
}
