//! Makes a suite. `docs/generation.md` describes the result.
//!
//! 1. `atlas` maps the original once, for all mutants.
//! 2. `effects` finds where each input is seen to take effect.
//! 3. `judge` asks about each mutant: its `ways` to each fault, and what would `kill` it. It spends
//!    its budget in `rounds`.
//! 4. `suite` sends the `negative` tests, and then `chain`s the remaining goals into tests,
//!    the `refusals` among them.

mod atlas;
mod chain;
mod effects;
mod judge;
mod kill;
mod negative;
mod pursue;
mod refusals;
mod rounds;
mod suite;
mod tracker;
mod ways;

use mutrig_sdk::{Coverage, Criterion, GenerateReport, GenerateRequest, Result, Status, Violation};

use crate::steps::Beliefs;
use crate::{Budget, Job, Model, Question, check, parallel};
use atlas::Atlas;
use effects::Effects;
use judge::{Case, Judge};
pub use pursue::{Finding, plain_way};
use suite::Suite;

/// The most states of the original that are mapped, unless the job says otherwise.
const ATLAS_STATES: u64 = 200_000;
const ATLAS_WORK: u64 = 200_000_000;

/// Sends the suite to the job's host, and returns the rest.
pub fn generate<M: Model>(
    model: &M,
    request: &GenerateRequest,
    job: &Job,
) -> Result<GenerateReport> {
    let asked = |criterion| request.criteria.contains(&criterion);
    let budget = match job.limits.states {
        Some(states) => Budget::whole(job, states, u64::MAX),
        None => Budget::whole(job, ATLAS_STATES, ATLAS_WORK),
    };
    let questions = Question::of_faults(model.scenario());
    let mut beliefs = Beliefs::new(model);
    let violations = check::search(&mut beliefs.graph, &questions, false, &budget, job)?.violations;
    if !violations.is_empty() {
        return Ok(faulty_model(request, violations));
    }

    let mut atlas = Atlas::new(beliefs, &budget, job)?;
    let effects = Effects::find(&atlas, job)?;
    atlas.avoid(&effects.mute);

    let mut edits: Vec<_> = request.mutants.iter().collect();
    let mutants = parallel::try_map(job.limits.threads, &mut edits, |edits| model.mutant(edits))?;
    let judge = Judge { atlas: &atlas, mute: &effects.mute, questions: &questions, request, job };
    let mut cases = judge.judge(&mutants)?;

    let mut suite = Suite::new(atlas, &effects, request, job);
    if asked(Criterion::Faults) {
        for test in negative::tests(model.scenario(), &cases) {
            test.exposed.into_iter().for_each(|mutant| suite.killed[mutant as usize] = true);
            suite.add(&test.steps, test.mutants, Some(test.fault))?;
        }
    }
    let witnesses = cases.iter_mut().map(|case| case.witness.take());
    chain::add_tests(&mut suite, &mutants, witnesses.filter(|_| asked(Criterion::Mutants)))?;
    suite.finish()?;

    let status = |(case, &killed): (&Case, _)| if killed { Status::Killed } else { case.status() };
    let statuses: Vec<Status> = cases.iter().zip(&suite.killed).map(status).collect();
    let mut limit = None;
    let mut coverage = Vec::new();
    for criterion in &request.criteria {
        let (measured, limited) = match criterion {
            Criterion::Faults => judge::fault_coverage(&cases),
            Criterion::Mutants => judge::mutant_coverage(&cases, &statuses),
            Criterion::States => suite.state_coverage(),
            Criterion::Transitions => suite.transition_coverage(),
            _ => return Err(model.position().error("this criterion is not offered yet").into()),
        };
        coverage.push(measured);
        limit = judge::gravest([limit, limited]);
    }
    Ok(GenerateReport { violations, statuses, coverage, limit, ..GenerateReport::default() })
}

/// The report on a model that itself reaches a fault.
pub fn faulty_model(request: &GenerateRequest, violations: Vec<Violation>) -> GenerateReport {
    let statuses = vec![Status::Unknown; request.mutants.len()];
    let coverage = vec![Coverage::default(); request.criteria.len()];
    GenerateReport { violations, statuses, coverage, ..GenerateReport::default() }
}
