//! Measures tests that the user already has.

use mutrig_sdk::{CoverageRequest, GenerateReport, Result, Status};

use super::criteria::Place;
use super::judge::Case;
use super::mealy::{Flock, Position, Table};
use super::study::{Fate, Study};
use super::tracker::Tracker;
use super::{faulty_model, given};
use crate::steps::Branch;
use crate::{Job, Model};

/// What the tests cover and kill. A mutant that they spare has survived, if any test can kill it.
pub fn coverage<M: Model>(
    model: &M,
    request: &CoverageRequest,
    job: &Job,
) -> Result<GenerateReport> {
    let mut study = match Study::of(model, &request.goals, job)? {
        Ok(study) => study,
        Err(violations) => return Ok(faulty_model(&request.goals, violations)),
    };
    let Study { atlas, ledger, mutants, cases, table, .. } = &mut study;
    let (beliefs, mut notes, mut runs) = (&mut atlas.beliefs, Vec::new(), Vec::new());
    for (inputs, number) in request.tests.iter().zip(1..) {
        let run = given::follow(beliefs, inputs, number)?;
        notes.extend(run.notes);
        runs.push(run.branches);
    }

    let valid = (0..mutants.len() as u32).filter(|&it| mutants[it as usize].is_some());
    let (tabled, others): (Vec<u32>, Vec<u32>) =
        valid.partition(|&mutant| table.as_ref().is_some_and(|table| table.is_exact(mutant)));
    let mut killed = table.as_ref().map_or(Vec::new(), |table| killed_in(table, tabled, &runs));
    killed.resize(cases.len(), false);
    let mut tracker = Tracker::new(model, mutants, &others);
    for (done, run) in runs.iter().enumerate() {
        job.progress("tests measured", done as u64, Some(runs.len() as u64));
        tracker.begin_test();
        let mut place = Place::OFF;
        for &taken in run {
            job.in_time()?;
            let branches = beliefs.answers(place.belief, taken.input)?;
            for mutant in tracker.step(beliefs, place.belief, &branches, Some(taken)) {
                killed[mutant as usize] = true;
            }
            place = ledger.cover(beliefs, place, taken).0;
        }
    }

    let fate = |(case, killed): (&Case, bool)| {
        let spared = case.is_killable().then_some(Status::Survived);
        Fate { status: if killed { Some(Status::Killed) } else { spared }, led_to_fault: killed }
    };
    let fates: Vec<Fate> = cases.iter().zip(killed).map(fate).collect();
    let mut report = study.report(&request.goals, fates.into_iter());
    report.notes.extend(given::summary(notes));
    Ok(report)
}

/// For every mutant, whether it is one of these and the runs kill it.
fn killed_in(table: &Table, mutants: Vec<u32>, runs: &[Vec<Branch>]) -> Vec<bool> {
    let mut flock = Flock::new(table, mutants.into_iter());
    for run in runs {
        let columns: Vec<u32> =
            run.iter().filter_map(|branch| table.column(branch.input)).collect();
        flock.send(&mut Position::default(), &columns);
    }
    flock.killed
}
