//! The mutation score, the mutants that a campaign leaves out of it, and its threshold.

use hashbrown::HashSet;
use indexmap::IndexMap;
use mutrig_input::{Item, Position, Result, Snippet, Table};
use mutrig_proto::event::Kind;
use mutrig_proto::{Mutant, Score, Status};

use crate::context::Context;

#[derive(Debug, Default)]
pub struct Scoring {
    suppressions: IndexMap<(By, String), Suppression>,
    /// The job's threshold, which only `run` takes from the campaign.
    pub minimum: Option<Threshold>,
}

#[derive(Debug)]
struct Suppression {
    at: Position,
    reason: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum By {
    Id,
    Operator,
}

#[derive(Clone, Debug)]
pub struct Threshold {
    percent: f64,
    at: Position,
}

impl Threshold {
    pub(super) fn read(item: Item) -> Result<Self> {
        let (error, at) = (item.expected("a percentage from 0 to 100"), item.at.clone());
        let percent = item.number().ok().filter(|it| (0.0..=100.0).contains(it));
        percent.map(|percent| Self { percent, at }).ok_or(error)
    }

    pub fn option(percent: Option<f64>) -> Result<Option<Self>> {
        percent.map(|it| Self::read(Item::option("--min-score", &it.to_string()))).transpose()
    }
}

impl Scoring {
    /// Reads one `[[suppress]]`.
    pub(super) fn suppress(&mut self, mut table: Table) -> Result<()> {
        let (ids, operators) =
            (table.get_all("id", Item::text)?, table.get_all("operator", Item::text)?);
        let (reason, at) = (table.require("reason")?.text()?, table.at.clone());
        table.finish()?;
        if reason.text.trim().is_empty() {
            return Err(reason.error("a suppression needs a reason"));
        }
        let (by, names) = match (ids.is_empty(), operators.is_empty()) {
            (false, true) => (By::Id, ids),
            (true, false) => (By::Operator, operators),
            _ => return Err(at.error("a suppression needs `id` or `operator`, and not both")),
        };
        let suppression =
            |Snippet { text, at }| ((by, text), Suppression { at, reason: reason.text.clone() });
        self.suppressions.extend(names.into_iter().map(suppression));
        Ok(())
    }

    pub fn suppresses(&self, mutant: &Mutant) -> bool {
        self.matches(mutant).next().is_some()
    }

    fn matches(&self, mutant: &Mutant) -> impl Iterator<Item = usize> {
        let by_id = self.suppressions.get_index_of(&(By::Id, mutant.id.clone()));
        by_id
            .into_iter()
            .chain(self.suppressions.get_index_of(&(By::Operator, mutant.operator.clone())))
    }

    /// Sends the mutants, each with the reason if it is suppressed, and counts them.
    pub fn emit_mutants(
        &self,
        mutants: impl IntoIterator<Item = Mutant>,
        context: &Context,
    ) -> Score {
        let (mut score, mut used) = (Score::default(), HashSet::new());
        context.emit_mutants(mutants.into_iter().map(|mutant| {
            used.extend(self.matches(&mutant));
            let suppressed =
                self.matches(&mutant).next().map(|it| self.suppressions[it].reason.clone());
            match (mutant.status(), &suppressed) {
                (_, Some(_)) => score.suppressed += 1,
                (Status::Invalid | Status::Equivalent, _) => {}
                (status, None) => {
                    score.total += 1;
                    score.killed += u64::from(status == Status::Killed);
                }
            }
            Mutant { suppressed, ..mutant }
        }));
        let unused = self.suppressions.iter().enumerate().filter(|it| !used.contains(&it.0));
        let describe = |(_, ((_, name), it)): (_, (&(_, _), &Suppression))| {
            format!("{}: `{name}` suppresses no mutant", it.at)
        };
        Score { unmatched: unused.map(describe).collect(), ..score }
    }

    /// Sends mutants that have statuses, and then their score.
    pub fn emit(
        &self,
        mutants: impl ExactSizeIterator<Item = Mutant>,
        context: &Context,
    ) -> Result<Score> {
        if mutants.len() == 0 {
            let error = |Threshold { at, .. }: &Threshold| {
                at.error("there are no mutants to score").help(
                    "this needs the criterion `mutants` or `faults`, and a suite from the present model",
                )
            };
            return self.minimum.as_ref().map(error).map_or(Ok(Score::default()), Err);
        }
        let score = self.emit_mutants(mutants, context);
        let percent = (1000 * score.killed).checked_div(score.total).map(|it| it as f64 / 10.0);
        let minimum = self.minimum.as_ref().map(|it| it.percent);
        let exact = 100.0 * score.killed as f64 / score.total as f64;
        let below = minimum.is_some_and(|minimum| score.total == 0 || exact < minimum);
        let score = Score { percent, minimum, below, ..score };
        context.emit(Kind::Score(score.clone()));
        Ok(score)
    }
}
