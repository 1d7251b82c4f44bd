//! One query and its mutants on one case's data.

use std::time::{Duration, Instant};

use mutrig_neo4j::{Attempt, Failure, Session, Trial};
use mutrig_sdk::{Access, Answer, Comparison, Datum, Fields, Likeness, Queries, Statement};

use super::pool::Pool;
use crate::error::{Error, Result};

/// Unless the campaign gives a time-out, an original may take this long.
const ORIGINAL_TIME: Duration = Duration::from_secs(120);
/// A mutant may then take this long, and a few times as long as its original.
const MUTANT_TIME: Duration = Duration::from_secs(5);
const SLOWDOWN: u32 = 5;
/// The most mutants that share one transaction's setup.
const MAX_BATCH: usize = 24;

#[derive(Clone, Copy)]
pub struct Query<'a> {
    pub queries: &'a dyn Queries,
    pub index: u32,
    pub statement: &'a Statement,
    pub timeout: Option<Duration>,
}

/// How a mutant's answer compares with the original's.
pub type Judgement = Attempt<Likeness>;

/// The original has run on the data, and mutants can be compared with it.
pub struct Baseline<'a> {
    query: Query<'a>,
    trial: Trial<'a>,
    original: Answer,
    probes: Vec<Option<Vec<Vec<Datum>>>>,
}

impl<'a> Baseline<'a> {
    /// Gives the failure if the setup or the original fails.
    pub fn take(
        session: &mut Session,
        query: Query<'a>,
        setup: &'a [String],
        parameters: &'a Fields,
    ) -> Result<Attempt<Self>> {
        let timeout = query.timeout.unwrap_or(ORIGINAL_TIME);
        let writes = query.statement.command.access != Access::Reads;
        let (mut trial, start) = (Trial { setup, parameters, writes, timeout }, Instant::now());
        let mut answers = match session.run(&trial, &texts(&query, &[]))? {
            Ok(answers) => answers,
            Err((_, failure)) => return Ok(Err(failure)),
        };
        trial.timeout = query.timeout.unwrap_or(MUTANT_TIME + SLOWDOWN * start.elapsed());
        Ok(answers.remove(0).map(|original| Self { query, trial, original, probes: rows(answers) }))
    }

    /// Spreads the mutants over the pool's connections.
    pub fn judge_all(&self, mutants: &[&str], pool: &mut Pool) -> Result<Vec<Judgement>> {
        let size = mutants.len().div_ceil(2 * pool.width()).clamp(1, MAX_BATCH);
        let batches = Vec::from_iter(mutants.chunks(size));
        let takes_locks = self.trial.writes || !self.trial.setup.is_empty();
        Ok(pool.map(&batches, takes_locks, |session, batch| self.judge(session, batch))?.concat())
    }

    fn judge(&self, session: &mut Session, mutants: &[&str]) -> Result<Vec<Judgement>> {
        let answers = self.run(session, mutants)?;
        let failures = Vec::from_iter(answers.iter().map(|answer| answer.as_ref().err().cloned()));
        let mut compared = self.compare(answers.into_iter().flatten().collect())?.into_iter();
        let judge = |(failure, mutant): (Option<Failure>, &&str)| match failure
            .map_or_else(|| Ok(compared.next()), Err)
        {
            Ok(Some(Likeness::Different(_))) if self.query.statement.recheck => {
                self.recheck(session, mutant)
            }
            Ok(likeness) => Ok(Ok(likeness.ok_or_else(miscounted)?)),
            Err(failure) => Ok(Err(failure)),
        };
        failures.into_iter().zip(mutants).map(judge).collect()
    }

    /// Whether the original could have given these rows.
    pub fn allows(&self, rows: Vec<Vec<Datum>>) -> Result<Likeness> {
        let expected = Answer { rows, graph: self.original.graph.clone() };
        self.compare(vec![expected])?.pop().ok_or_else(miscounted)
    }

    /// Why differences on this data mean nothing, if the original now differs from itself.
    pub fn unsteady(&self, session: &mut Session) -> Result<Option<String>> {
        Ok(match self.judge(session, &[&self.query.statement.command.text])?.remove(0) {
            Ok(Likeness::Same | Likeness::Open(_)) => None,
            Ok(Likeness::Different(how)) => Some(how),
            Err(failure) => Some(failure.text().into()),
        })
    }

    /// Whether one of the mutants gives the original's rows in another order.
    pub fn is_reordered_by(&self, session: &mut Session, mutants: &[&str]) -> Result<bool> {
        let texts = [&[self.query.statement.command.text.as_str()], mutants].concat();
        let mut answers = rows(self.run(session, &texts)?).into_iter();
        let Some(original) = answers.next().flatten() else { return Ok(false) };
        let count = |rows: &[Vec<Datum>], row| rows.iter().filter(|&it| it == row).count();
        Ok(answers.flatten().any(|rows| {
            rows != original
                && rows.len() == original.len()
                && original.iter().all(|row| count(&rows, row) == count(&original, row))
        }))
    }

    /// A clock may have moved, and ids differ between transactions. So the mutant runs between two
    /// runs of the original, and has to differ from both.
    fn recheck(&self, session: &mut Session, mutant: &str) -> Result<Judgement> {
        let mut answers =
            self.run(session, &texts(&self.query, &[mutant, &self.query.statement.command.text]))?;
        let probes = rows(answers.split_off(3));
        let [before, mutant, after] = match answers.into_iter().collect::<Attempt<Vec<_>>>() {
            Ok(answers) => <[Answer; 3]>::try_from(answers).expect("three were run"),
            Err(failure) => return Ok(Err(Failure::Undecided(failure.text().into()))),
        };
        let against = |original, other: &Answer| {
            Self { original, probes: probes.clone(), ..*self }
                .compare(vec![other.clone()])?
                .pop()
                .ok_or_else(miscounted)
        };
        Ok(Ok(match (against(before, &mutant)?, against(after, &mutant)?) {
            (Likeness::Different(_), likeness) | (likeness, _) => likeness,
        }))
    }

    fn run(&self, session: &mut Session, texts: &[&str]) -> Result<Vec<Attempt<Answer>>> {
        session.run(&self.trial, texts)?.map_err(|(_, failure)| {
            Error::Rig(format!("a setup that ran before now fails: {}", failure.text()))
        })
    }

    fn compare(&self, others: Vec<Answer>) -> Result<Vec<Likeness>> {
        let (original, probes) = (self.original.clone(), self.probes.clone());
        Ok(self.query.queries.compare(&Comparison {
            statement: self.query.index,
            original,
            probes,
            others,
        })?)
    }
}

/// The original, the others, and last its probes, since a failure ends the transaction.
fn texts<'a>(query: &Query<'a>, others: &[&'a str]) -> Vec<&'a str> {
    let Statement { command, probes, .. } = query.statement;
    let probes = probes.iter().map(|probe| probe.text.as_str());
    [command.text.as_str()].into_iter().chain(others.iter().copied()).chain(probes).collect()
}

fn rows(answers: Vec<Attempt<Answer>>) -> Vec<Option<Vec<Vec<Datum>>>> {
    answers.into_iter().map(|answer| answer.ok().map(|it| it.rows)).collect()
}

fn miscounted() -> Error {
    mutrig_sdk::Error::Protocol("a comparison is missing".into()).into()
}

/// How the mutant showed itself, if it did.
pub fn kill(judgement: &Judgement) -> Option<&str> {
    match judgement {
        Ok(Likeness::Different(how)) | Err(Failure::Raised(how)) => Some(how),
        _ => None,
    }
}
