//! What is known of each mutant, and the verdict that follows.

use mutrig_proto as proto;
use mutrig_proto::event::Kind;
use mutrig_proto::{Executed, Outcome, Status, TestResult, Verdict};
use mutrig_sdk::{Access, Command, Error, Message, Queries, Variant};

use crate::campaign::Scoring;
use crate::context::Context;
use crate::error::Result;
use crate::mutants::Mutant;

pub struct Scored {
    pub named: proto::Mutant,
    pub edits: Message,
    /// Absent once no further run can change its status.
    pub variant: Option<Variant>,
}

impl Scored {
    /// It has survived so far, unless it is unfit to run in place of its original.
    pub fn new<'a>(
        mutant: Mutant,
        queries: &dyn Queries,
        original: impl Fn(u32) -> &'a Command,
    ) -> Result<Self> {
        let mut scored = Self { named: mutant.named(), edits: mutant.edits, variant: None };
        scored.named.set_status(Status::Survived);
        match queries.variant(&scored.edits) {
            Err(Error::InvalidMutant(reason)) => scored.settle(Status::Invalid, reason),
            variant => {
                let variant = variant?;
                scored.named.at = Some(variant.at.to_string());
                match &variant.command.access {
                    access if *access <= original(variant.statement).access => {
                        scored.variant = Some(variant)
                    }
                    Access::Escapes(reason) => {
                        scored.settle(Status::Unknown, format!("not run: {reason}"))
                    }
                    _ => scored
                        .settle(Status::Unknown, "not run: it changes more than its original may"),
                }
            }
        }
        Ok(scored)
    }

    pub fn settle(&mut self, status: Status, reason: impl Into<String>) {
        self.named.set_status(status);
        (self.named.reason, self.variant) = (Some(reason.into()), None);
    }

    /// Notes what one run suggests. Only a kill on another case can overrule `invalid`.
    pub fn suspect(&mut self, status: Status, reason: impl Into<String>) {
        let weight = |status| {
            [Status::Survived, Status::Unknown, Status::Invalid].iter().position(|it| *it == status)
        };
        if weight(status) >= weight(self.named.status()) {
            self.named.set_status(status);
            self.named.reason = Some(reason.into());
        }
    }
}

/// Sends the statuses and the verdict. A run that is not `complete` has left mutants untried.
pub fn conclude(
    mutants: Vec<Scored>,
    results: Vec<TestResult>,
    steps: u64,
    complete: bool,
    scoring: &Scoring,
    context: &Context,
) -> Result<Outcome> {
    let named = Vec::from_iter(mutants.into_iter().map(|mut mutant| {
        if !complete && mutant.variant.is_some() {
            mutant.settle(Status::Unknown, "the run ended first");
        }
        mutant.named
    }));
    let has_failed = results.iter().any(|it| it.verdict() == Verdict::Fail);
    let any = |status| named.iter().any(|it| it.status() == status && !scoring.suppresses(it));
    let (has_survivor, has_unknown) = (any(Status::Survived), any(Status::Unknown));
    context.emit_chunks(results, |results| Kind::Results(proto::Results { results }));
    let is_below = !has_failed && scoring.emit(named.into_iter(), context)?.below;
    // A threshold says how many mutants may be left.
    let (is_finding, is_open) = match scoring.minimum {
        Some(_) => (is_below && complete, false),
        None => (has_survivor, has_unknown),
    };
    let (verdict, outcome) = if has_failed || is_finding {
        context.found_something();
        (Verdict::Fail, Outcome::Finding)
    } else if is_open || !complete {
        (Verdict::Inconclusive, Outcome::Incomplete)
    } else {
        (Verdict::Pass, Outcome::Clean)
    };
    context.emit(Kind::Executed(Executed { verdict: verdict.into(), complete, steps }));
    Ok(outcome)
}

pub fn result(id: &str, failure: Option<String>) -> TestResult {
    let verdict = if failure.is_some() { Verdict::Fail } else { Verdict::Pass };
    TestResult { id: id.into(), verdict: verdict.into(), reason: failure }
}
