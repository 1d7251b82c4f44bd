//! All that is found out about a model and its mutants before any test is written.

use mutrig_sdk::{Criterion, GenerateReport, GenerateRequest, Result, Status, Violation};

use super::ants;
use super::atlas::Atlas;
use super::combine::Combined;
use super::criteria::{Ledger, Weights};
use super::effects::Effects;
use super::judge::{self, Case, Judge};
use super::mealy::{self, Planned, Table};
use crate::effort::Effort;
use crate::steps::Beliefs;
use crate::{Job, Model, Question, check, colony, parallel};

pub struct Study<'m, M: Model> {
    pub atlas: Atlas<'m, M>,
    pub ledger: Ledger,
    pub effects: Effects,
    pub mutants: Vec<Option<M::Mutant<'m>>>,
    pub cases: Vec<Case>,
    /// These two are for a Mealy machine whose mutants are to be killed.
    pub table: Option<Table>,
    pub planned: Vec<Planned>,
    combined: Combined,
}

/// What the tests did to a mutant.
pub struct Fate {
    /// Unless its case decides.
    pub status: Option<Status>,
    /// It has the test that the criterion `faults` asks for.
    pub led_to_fault: bool,
}

impl<'m, M: Model> Study<'m, M> {
    /// Or else the model's own violations.
    pub fn of(
        model: &'m M,
        request: &GenerateRequest,
        job: &Job,
    ) -> Result<std::result::Result<Self, Vec<Violation>>> {
        let outline = model.outline();
        let weights = Weights::new(&request.weights, model.signature(), &outline)?;
        let mut beliefs = Beliefs::new(model);
        let of_mutants = |it: &Criterion| matches!(it, Criterion::Faults | Criterion::Mutants);
        if weights.are_given() || !request.criteria.iter().all(of_mutants) {
            beliefs.graph.trace();
        }
        let (effort, scouted) = Effort::scout(&mut beliefs.graph, &outline, job)?;
        let budget = effort.mapping(&beliefs.graph, job);
        let questions = Question::of_faults(model.scenario());
        let mut checked = check::search(&mut beliefs.graph, &questions, false, &budget, job)?;
        if checked.limit.is_some() && checked.violations.is_empty() && !questions.is_empty() {
            checked.violations = colony::glance(model, request.search, job)?;
        }
        if !checked.violations.is_empty() {
            return Ok(Err(checked.violations));
        }

        let mut atlas = Atlas::new(beliefs, scouted, effort, &budget, job)?;
        let effects = Effects::find(&atlas, job)?;
        atlas.avoid(&effects.mute);

        let mut edits: Vec<_> = request.mutants.iter().collect();
        let mut mutants = parallel::try_map(job.limits.threads, &mut edits, |it| model.mutant(it))?;
        let (mut table, mut planned) = (None, Vec::new());
        // Planned tests know no weights, which decide what a step budget buys.
        let weighed = weights.are_given() && request.steps.is_some();
        if request.criteria.contains(&Criterion::Mutants) && !weighed {
            table = Table::of(&atlas, &outline, &mutants, &effects.mute, job)?;
            planned = table.as_ref().map_or(Ok(planned), |table| mealy::plan(table, job))?;
        }
        let judge =
            Judge { atlas: &atlas, mute: &effects.mute, questions: &questions, request, job };
        let mut cases = judge.judge(&mutants, &planned)?;
        let combined = judge.combine(&mut mutants, &mut cases)?;
        let ledger = Ledger::new(&mut atlas, outline, &request.criteria, weights, job)?;
        Ok(Ok(Self { atlas, ledger, effects, mutants, cases, table, planned, combined }))
    }

    pub fn report(
        &self,
        request: &GenerateRequest,
        fates: impl Iterator<Item = Fate>,
    ) -> GenerateReport {
        let judge =
            |(case, fate): (&Case, Fate)| (fate.status.unwrap_or(case.status()), fate.led_to_fault);
        let (statuses, led): (Vec<Status>, Vec<bool>) =
            self.cases.iter().zip(fates).map(judge).unzip();
        let measure = |&criterion: &Criterion| match criterion {
            Criterion::Faults => judge::fault_coverage(&self.cases, &led),
            Criterion::Mutants => judge::mutant_coverage(&self.cases, &statuses),
            _ => self.ledger.coverage(&self.atlas, criterion),
        };
        let (coverage, limits): (Vec<_>, Vec<_>) = request.criteria.iter().map(measure).unzip();
        let mut notes =
            Vec::from_iter(self.atlas.beliefs.graph.sampled.then(|| check::SAMPLED.into()));
        notes.extend(ants::note(&self.cases).into_iter().chain(self.combined.notes.clone()));
        let (limit, combinations) = (judge::gravest(limits), self.combined.found.clone());
        GenerateReport {
            combinations,
            statuses,
            coverage,
            limit,
            notes,
            ..GenerateReport::default()
        }
    }
}
