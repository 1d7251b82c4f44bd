//! Verifies one candidate in full.

use hashbrown::HashMap;
use mutrig_sdk::{Limit, RepairRequest, Result};
use mutrig_search::Job;

use super::edit::{Candidate, Edit};
use super::outline::Outline;
use super::propose::{Counterexample, Means};
use super::rewrite::Rewritten;
use super::survey::{Stall, Survey, survey};
use crate::check::{Cause, Options, Property, Report, Violation, check};
use crate::machine::Failure;
use crate::spec::Spec;
use crate::syntax::{Binary, Expr, ExprKind, Program, StatementKind, Unary};
use crate::verify::Questions;

/// What a model must satisfy.
pub struct Demands<'a> {
    pub request: &'a RepairRequest,
    /// Those of the model's own properties that count.
    pub own: Vec<Property<'static>>,
    pub job: &'a Job<'a>,
}

impl Demands<'_> {
    pub fn questions(&self, program: &Program) -> mutrig_input::Result<Questions> {
        Questions::new(program, &self.request.faults, self.request.ltl.as_ref())
    }

    pub fn check(&self, questions: &Questions) -> Result<Report> {
        let given = if questions.are_given() { questions.properties() } else { Vec::new() };
        self.check_only(&questions.spec, &[&self.own[..], &given].concat())
    }

    pub fn check_only(&self, spec: &Spec, properties: &[Property]) -> Result<Report> {
        let options = Options {
            fair: self.request.fair,
            most_states: self.job.states_or(u64::MAX),
            ..Options::default()
        };
        check(spec, properties, &options, self.job)
    }
}

/// The faulty model, which candidates are compared with.
pub struct Trial<'a> {
    pub demands: &'a Demands<'a>,
    pub outline: &'a Outline<'a>,
    pub questions: &'a Questions,
    pub violation: &'a Violation,
    pub survey: &'a Survey,
}

pub enum Verdict {
    Repair(Program),
    /// It still fails, and one of these edits is needed as well.
    Needs(Vec<Edit>),
    Rejected(Flaw),
    Unverified(Limit),
}

/// What no further edit can make good.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Flaw {
    Malformed,
    Deadlock,
    Livelock,
    Unreachable,
}

impl Trial<'_> {
    /// Also gives the number of states that it took.
    pub fn judge(&self, candidate: &Candidate, means: Means) -> Result<(Verdict, u64)> {
        let (outline, original) = (self.outline, self.outline.program);
        let built = Rewritten::new(outline, &candidate.edits).and_then(|text| {
            let program = original.edited(&text.text).ok()?;
            Some((
                self.demands.questions(&program).ok()?,
                text.origins(original, &program),
                program,
            ))
        });
        let Some((questions, origins, program)) = &built else {
            return Ok((Verdict::Rejected(Flaw::Malformed), 0));
        };
        let failing = |violation| Counterexample { outline, questions, violation, origins };
        if candidate.edits.is_empty() {
            let means = if self.survey.hopeless { Means::Processes } else { means };
            return Ok((Verdict::Needs(failing(self.violation).edits(means)), 0));
        }
        let report = self.demands.check(questions)?;
        let verdict = match (report.violations.first().map(failing), report.limit) {
            (Some(it), _) if it.violation.cause.failure() == Some(Failure::Livelock) => {
                Verdict::Rejected(Flaw::Livelock)
            }
            (Some(it), _)
                if it.violation.cause == Cause::Deadlock && it.awaited().contains(&None) =>
            {
                Verdict::Rejected(Flaw::Deadlock)
            }
            (Some(it), _) => Verdict::Needs(it.edits(means)),
            (None, Some(limit)) => Verdict::Unverified(limit),
            (None, None) if self.avoids_an_assertion(&questions.spec, &report, origins) => {
                Verdict::Rejected(Flaw::Unreachable)
            }
            (None, None) => match survey(
                &questions.spec,
                self.demands.job.states_or(u64::MAX),
                self.demands.job,
            )? {
                Survey { limit: Some(limit), .. } => Verdict::Unverified(limit),
                Survey { stalls, .. } if self.adds_a_stall(&questions.spec, &stalls, origins) => {
                    Verdict::Rejected(Flaw::Livelock)
                }
                _ => Verdict::Repair(program.clone()),
            },
        };
        Ok((verdict, report.states))
    }

    fn avoids_an_assertion(
        &self,
        spec: &Spec,
        report: &Report,
        origins: &HashMap<u32, u32>,
    ) -> bool {
        let ran = (0..).zip(&report.reached).filter(|(_, ran)| **ran);
        let ran = Vec::from_iter(
            ran.filter_map(|(statement, _)| origins.get(&spec.statement(statement).id?)),
        );
        let mut failing =
            self.survey.failing.iter().filter_map(|&it| self.questions.spec.statement(it).id);
        failing.any(|id| !ran.contains(&&id) && !self.marks_an_error(id))
    }

    /// Whether the assertion says only that it must not be reached, as `assert(false)` does, and
    /// the one in `!ok -> assert(ok)`.
    fn marks_an_error(&self, id: u32) -> bool {
        let place = self.outline.place(id);
        let StatementKind::Assert(asserted) = &place.statement().kind else { return false };
        let guard = place.siblings[..place.index].last().map(|previous| &previous.kind);
        matches!(*asserted.kind, ExprKind::Number(0))
            || matches!(guard, Some(StatementKind::Condition(guard)) if negates(guard, asserted) || negates(asserted, guard))
    }

    fn adds_a_stall(&self, spec: &Spec, stalls: &[Stall], origins: &HashMap<u32, u32>) -> bool {
        let former = &self.survey.stalls;
        let waited = |id| {
            let is_there = |stall: &Stall| matches!(*stall, Stall::Waits(at) if self.questions.spec.statement(at).id == Some(id));
            former.iter().any(is_there)
        };
        stalls.iter().any(|stall| match *stall {
            Stall::Endless => self.survey.can_end && !former.contains(stall),
            // A process that watches for an error is right to wait for ever.
            Stall::Waits(at) => {
                (spec.statement(at).id.and_then(|id| origins.get(&id))).is_none_or(|&id| {
                    !waited(id) && !self.outline.is_observer(self.outline.place(id).process)
                })
            }
        })
    }
}

fn negates(one: &Expr, other: &Expr) -> bool {
    use Binary::{AtLeast, AtMost, Equal, Greater, Less, Unequal};
    let same = |a: &Expr, b: &Expr| a.to_string() == b.to_string();
    match (&*one.kind, &*other.kind) {
        (ExprKind::Unary(Unary::Not, operand), _) => same(operand, other),
        (
            ExprKind::Binary { op, left, right, .. },
            ExprKind::Binary { op: opposite, left: a, right: b, .. },
        ) => {
            matches!((op, opposite), (Equal, Unequal) | (Less, AtLeast) | (Greater, AtMost))
                && same(left, a)
                && same(right, b)
        }
        _ => false,
    }
}
