//! Searches for a small graph and parameters on which a mutant differs from its original.
//!
//! Cases are [planted](plant) after the patterns and filters of either query, and [tweaked](tweak).
//! A case whose forecast takes a condition or a clause somewhere new is kept to be tweaked further.

mod case;
mod plant;
mod shrink;
mod tweak;
mod values;

use std::collections::{BTreeMap, HashSet};

use case::Case;
use itertools::Itertools;
use mutrig_input::Source;
use mutrig_sdk::{Access, Answer, Likeness, Proposal, ProposeRequest, Span};
use values::Values;

use crate::forecast::{Machine, Outcome, Stop};
use crate::model::Mutant;
use crate::rule::Rule;
use crate::view::{Query, Script, Statement};
use crate::{access, syntax, typing};

/// The most cases to try for one mutant, and the most steps that their forecasts may take.
const TRIES: u32 = 4000;
const STEPS: u64 = 2_000_000;
/// After this share of the search, cases may have null parameters and values of unusual types.
const TAME_SHARE: f64 = 0.4;
/// How many more cases to try once there is one that kills.
const ENCORE: u32 = 60;

pub fn propose(
    script: &Script,
    original: &Statement,
    probes: &[String],
    mutant: &Mutant,
    request: &ProposeRequest,
) -> Vec<Proposal> {
    let Some(queries) = original.query().zip(mutant.statement.query()) else { return Vec::new() };
    let probes = probes.iter().filter_map(|text| Some((text.as_str(), parse(text)?))).collect();
    let mut search = Search {
        text: &script.text,
        queries: queries.into(),
        probes,
        writes: access::access(original) != Access::Reads,
        values: Values::new(script, [original, &mutant.statement], request.seed),
        seen: HashSet::new(),
        steps: 0,
        guessed: false,
    };
    search.run(request.count as usize).into_iter().map(Proposal::from).collect()
}

pub fn shrink(proposal: &Proposal) -> Vec<Proposal> {
    let case = Case { graph: proposal.graph.clone(), parameters: proposal.parameters.clone() };
    shrink::cuts(&case).iter().map(|cut| cut.apply(&case).into()).collect()
}

fn parse(probe: &str) -> Option<Statement> {
    let mut statement = syntax::statements(&Source::new("", probe)).ok()?.pop()?;
    typing::check(probe, &mut statement, &Default::default()).is_empty().then_some(statement)
}

/// What a case is forecast to do to the mutant, from the worst to the best.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Promise {
    /// The original fails on it.
    Unusable,
    Nothing,
    Error,
    Difference,
}

struct Search<'a> {
    text: &'a str,
    /// The original and the mutant.
    queries: [&'a Query; 2],
    probes: Vec<(&'a str, Statement)>,
    writes: bool,
    values: Values<'a>,
    seen: HashSet<(usize, (Span, u8))>,
    steps: u64,
    /// Some forecast was a guess, so only the database can tell which cases kill.
    guessed: bool,
}

impl Search<'_> {
    fn run(&mut self, count: usize) -> Vec<Case> {
        let (mut kept, mut killers) = (Vec::<Case>::new(), Vec::new());
        let (mut tried, mut end) = (0, TRIES);
        while tried < end && self.steps < STEPS && killers.len() < 4 * count {
            tried += 1;
            self.values.wild = (f64::from(tried) / f64::from(TRIES))
                .max(self.steps as f64 / STEPS as f64)
                > TAME_SHARE;
            let case = self.next_case(&kept);
            let known = self.seen.len();
            match self.promise(&case) {
                Promise::Unusable => {}
                Promise::Nothing => kept.extend((self.seen.len() > known).then_some(case)),
                promise => {
                    end = end
                        .min(tried + if promise == Promise::Error { 10 * ENCORE } else { ENCORE });
                    killers.push((promise, case));
                }
            }
        }
        killers.sort_by_key(|(promise, case)| (std::cmp::Reverse(*promise), case.size()));
        let small = killers
            .iter()
            .take(count.div_ceil(2))
            .map(|(promise, case)| self.shrunk(case.clone(), *promise));
        let small = small.sorted_by_key(Case::size).collect_vec();
        // Should the forecast be wrong, a case with more in it has the better chance.
        let rich = killers.into_iter().rev().map(|(_, case)| case);
        let blind = kept.into_iter().rev().filter(|_| self.guessed);
        small.into_iter().chain(rich.interleave(blind)).dedup().take(count).collect()
    }

    fn next_case(&mut self, kept: &[Case]) -> Case {
        let rng = &mut self.values.rng;
        // The later a case was kept, the further it got.
        let parent = (!kept.is_empty() && rng.f32() < 0.7)
            .then(|| rng.usize(..kept.len()).max(rng.usize(..kept.len())));
        let mut case = parent.map_or_else(|| self.values.empty_case(), |index| kept[index].clone());
        let (plantings, tweaks) = match parent {
            None => (self.values.rng.u32(1..=3), self.values.rng.u32(0..=1)),
            Some(_) => (self.values.rng.u32(0..=2) / 2, self.values.rng.u32(1..=3)),
        };
        for _ in 0..plantings {
            let query = self.queries[self.values.rng.usize(..2)];
            plant::plant(&mut case, query, &mut self.values);
        }
        (0..tweaks).for_each(|_| tweak::tweak(&mut case, &mut self.values));
        case
    }

    fn forecast(&mut self, side: usize, case: &Case) -> Outcome<Answer> {
        let mut machine = Machine::new(case.graph.clone(), &case.parameters);
        let answer = machine.answer(self.queries[side], self.writes);
        let trace = machine.trace;
        self.steps += u64::from(trace.steps) + case.size() as u64;
        self.guessed |= trace.guessed;
        if answer.is_ok() {
            let known = self.seen.len();
            self.seen.extend(trace.events.into_iter().map(|event| (side, event)));
            if self.seen.len() > known {
                self.values.learn(trace.operands);
            }
        }
        answer
    }

    fn promise(&mut self, case: &Case) -> Promise {
        let Ok(original) = self.forecast(0, case) else { return Promise::Unusable };
        match self.forecast(1, case) {
            Err(Stop::Failure) => Promise::Error,
            Err(_) => Promise::Unusable,
            Ok(mutant) if mutant == original => Promise::Nothing,
            Ok(mutant) => {
                let probe = |(text, statement): &'_ (&'_ str, Statement)| {
                    let mut machine = Machine::new(case.graph.clone(), &case.parameters);
                    let rows =
                        machine.answer(statement.query()?, false).ok().map(|answer| answer.rows);
                    self.steps += u64::from(machine.trace.steps);
                    Some((text.to_string(), rows?))
                };
                let answers = self.probes.iter().filter_map(probe).collect_vec();
                let answers: BTreeMap<_, _> =
                    answers.iter().map(|(text, rows)| (text.as_str(), rows)).collect();
                match Rule::new(self.text, self.queries[0], &answers).compare(&original, &mutant) {
                    Likeness::Different(_) => Promise::Difference,
                    _ => Promise::Nothing,
                }
            }
        }
    }

    fn shrunk(&mut self, mut case: Case, promise: Promise) -> Case {
        let (end, mut next) = (self.steps + STEPS / 2, 0);
        let (mut cuts, mut failures) = (shrink::cuts(&case), 0);
        while failures < cuts.len() && self.steps < end {
            let smaller = cuts[next % cuts.len()].apply(&case);
            if self.promise(&smaller) >= promise {
                (cuts, failures, case) = (shrink::cuts(&smaller), 0, smaller);
            } else {
                (next, failures) = ((next + 1) % cuts.len(), failures + 1);
            }
        }
        case
    }
}
