//! Finds small graphs on which mutants differ from their original, as the database confirms.

use std::collections::{BTreeMap, BTreeSet};

use mutrig_neo4j::Failure;
use mutrig_proto::Status;
use mutrig_sdk::{Proposal, ProposeRequest};

use crate::context::Context;
use crate::error::Result;
use crate::queries::pool::Pool;
use crate::queries::score::Scored;
use crate::queries::trial::{Baseline, Judgement, Query, kill};

/// For each mutant.
const PROPOSALS: u32 = 8;
/// For each case.
const SHRINK_ATTEMPTS: usize = 12;
/// The most other cases that one is tried beside.
const MERGE_ATTEMPTS: usize = 3;
/// Of a graph that kills by an order. Twelve shuffled rows of two kinds are sorted once in 924 times.
const COPIES: usize = 6;

/// A case, and the mutants that it is there to kill.
#[derive(Clone)]
pub struct Found {
    /// Their graphs lie side by side, and their parameters are the same.
    pub parts: Vec<Proposal>,
    pub kills: Vec<usize>,
}

/// The search for one query's mutants.
pub struct Search<'a, 'b> {
    pub query: Query<'a>,
    pub texts: Vec<String>,
    pub pool: &'a mut Pool<'b>,
}

impl Search<'_, '_> {
    pub fn run(mut self, mutants: &mut [&mut Scored], context: &Context) -> Result<Vec<Found>> {
        let (mut open, mut found) = (BTreeSet::from_iter(0..mutants.len()), Vec::new());
        let mut ahead = BTreeMap::new();
        for index in 0..mutants.len() {
            if !open.contains(&index) {
                continue;
            }
            if !ahead.contains_key(&index) {
                let next = open.range(index..).map(|&it| (it, &*mutants[it]));
                ahead = self.propose(next, context)?;
            }
            for proposal in ahead.remove(&index).into_iter().flatten() {
                let parts = vec![proposal];
                match self.judge(&parts, &[index])?.pop() {
                    Some(Err(Failure::Malformed(cause))) => {
                        // No case had run it, or it would be known.
                        mutants[index].settle(Status::Invalid, cause);
                        open.remove(&index);
                    }
                    Some(judgement) if kill(&judgement).is_some() => {
                        let kills = self.kills(&parts, &Vec::from_iter(open.iter().copied()))?;
                        open.retain(|it| !kills.contains(it));
                        found.extend((!kills.is_empty()).then_some(Found { parts, kills }));
                    }
                    _ => continue,
                }
                break;
            }
        }
        let needed = self.without_redundant(found)?;
        let finish = |case| self.shrink(case).and_then(|small| self.steady(small));
        let finished = needed.into_iter().map(finish).collect::<Result<_>>()?;
        self.merge(finished)
    }

    /// For as many of the mutants as can be searched side by side. One case often kills the rest.
    fn propose<'m>(
        &mut self,
        mutants: impl Iterator<Item = (usize, &'m Scored)>,
        context: &Context,
    ) -> Result<BTreeMap<usize, Vec<Proposal>>> {
        context.proceed()?;
        let (queries, limits) = (self.query.queries, context.limits());
        let mutants = Vec::from_iter(mutants.take(limits.threads));
        let proposals = self.pool.map(&mutants, false, |_, (index, mutant)| {
            let (edits, seed) = (mutant.edits.clone(), limits.seed);
            Ok((*index, queries.propose(&ProposeRequest { edits, seed, count: PROPOSALS })?))
        })?;
        Ok(BTreeMap::from_iter(proposals))
    }

    /// A later case may kill all that an earlier one is there for.
    fn without_redundant(&mut self, mut cases: Vec<Found>) -> Result<Vec<Found>> {
        let mut needed: Vec<Found> = Vec::new();
        while let Some(case) = cases.pop() {
            let (mut left, mut taken) = (case.kills.clone(), Vec::new());
            for later in &needed {
                let kills = self.kills(&later.parts, &left)?;
                left.retain(|it| !kills.contains(it));
                taken.push(kills);
            }
            needed.iter_mut().zip(taken).for_each(|(later, kills)| later.kills.extend(kills));
            needed.extend((!left.is_empty()).then_some(Found { kills: left, ..case }));
        }
        needed.reverse();
        Ok(needed)
    }

    fn shrink(&mut self, mut case: Found) -> Result<Found> {
        let mut smaller = self.query.queries.shrink(&case.parts[0])?.into_iter();
        for _ in 0..SHRINK_ATTEMPTS {
            let Some(proposal) = smaller.next() else { break };
            let candidate = Found { parts: vec![proposal], kills: case.kills.clone() };
            if self.holds(&candidate)? {
                smaller = self.query.queries.shrink(&candidate.parts[0])?.into_iter();
                case = candidate;
            }
        }
        Ok(case)
    }

    /// Unsorted rows come in the order of ids, which Neo4j reuses, so two may be sorted by chance.
    fn steady(&mut self, case: Found) -> Result<Found> {
        let (session, setup) = (self.pool.one(), setup(&case.parts));
        let texts = Vec::from_iter(case.kills.iter().map(|&it| self.texts[it].as_str()));
        let baseline = Baseline::take(session, self.query, &setup, &case.parts[0].parameters)?;
        if !baseline.map_or(Ok(false), |it| it.is_reordered_by(session, &texts))? {
            return Ok(case);
        }
        let copies = Found { parts: vec![case.parts[0].clone(); COPIES], ..case.clone() };
        Ok(if self.holds(&copies)? { copies } else { case })
    }

    fn merge(&mut self, cases: Vec<Found>) -> Result<Vec<Found>> {
        let mut merged: Vec<Found> = Vec::new();
        'cases: for case in cases {
            let fits = |other: &&mut Found| other.parts[0].parameters == case.parts[0].parameters;
            for other in merged.iter_mut().rev().filter(fits).take(MERGE_ATTEMPTS) {
                let both = Found {
                    parts: [&other.parts[..], &case.parts].concat(),
                    kills: [&case.kills[..], &other.kills].concat(),
                };
                if self.holds(&both)? {
                    *other = both;
                    continue 'cases;
                }
            }
            merged.push(case);
        }
        Ok(merged)
    }

    /// Most candidates fail on the first mutant, which is therefore tried alone.
    fn holds(&mut self, case: &Found) -> Result<bool> {
        let (first, rest) = case.kills.split_at(1);
        Ok(self.kills(&case.parts, first)? == first && self.kills(&case.parts, rest)? == rest)
    }

    fn kills(&mut self, parts: &[Proposal], mutants: &[usize]) -> Result<Vec<usize>> {
        let judged = mutants.iter().zip(self.judge(parts, mutants)?);
        Ok(judged.filter(|(_, it)| kill(it).is_some()).map(|(&index, _)| index).collect())
    }

    /// There are no judgements if the original fails on this data, or differs from itself.
    fn judge(&mut self, parts: &[Proposal], mutants: &[usize]) -> Result<Vec<Judgement>> {
        if mutants.is_empty() {
            return Ok(Vec::new());
        }
        let setup = setup(parts);
        let Ok(baseline) =
            Baseline::take(self.pool.one(), self.query, &setup, &parts[0].parameters)?
        else {
            return Ok(Vec::new());
        };
        let texts = Vec::from_iter(mutants.iter().map(|&it| self.texts[it].as_str()));
        let judgements = baseline.judge_all(&texts, self.pool)?;
        let is_void = judgements.iter().any(|it| kill(it).is_some())
            && baseline.unsteady(self.pool.one())?.is_some();
        Ok(if is_void { Vec::new() } else { judgements })
    }
}

pub fn setup(parts: &[Proposal]) -> Vec<String> {
    parts.iter().map(|part| part.setup.clone()).filter(|text| !text.is_empty()).collect()
}
