use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};

use itertools::Itertools;
use mutrig_sdk::{Access, Answer, Likeness, Span};

use super::case::Case;
use super::plant::plant;
use super::shrink::cuts;
use super::tweak::tweak;
use super::values::Values;
use crate::access::access;
use crate::forecast::{Machine, Outcome, Stop};
use crate::rule::Rule;
use crate::typing::Typed;
use crate::view::Query;

/// The most cases to try, and the most steps that their forecasts may take.
const TRIES: u32 = 4000;
const STEPS: u64 = 2_000_000;
/// After this share of the search, cases may have null parameters and values of unusual types.
const TAME_SHARE: f64 = 0.4;
/// How many more cases to try once there is one that kills.
const ENCORE: u32 = 40;

/// What a case is forecast to do to the mutant, from the worst to the best.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Promise {
    /// The original fails on it.
    Unusable,
    Nothing,
    Error,
    /// The mutant leaves its answer open, and the database may happen to give the right one.
    DifferenceInSomeOrder,
    Difference,
}

pub struct Search<'a> {
    text: &'a str,
    /// The original and the mutant.
    queries: [&'a Query; 2],
    probes: Vec<Typed>,
    writes: bool,
    values: Values<'a>,
    /// The events of each query's forecasts so far, and the cases that first had them.
    seen: HashSet<(usize, (Span, u8))>,
    kept: Vec<Case>,
    killers: Vec<(Promise, Case)>,
    steps: u64,
    /// Some forecast was a guess, so only the database can tell which cases kill.
    guessed: bool,
}

impl<'a> Search<'a> {
    pub fn new([original, mutant]: [&'a Typed; 2], values: Values<'a>) -> Option<Self> {
        let queries = [original.statement.query()?, mutant.statement.query()?];
        let probes = Rule::new(&original.text, queries[0], &BTreeMap::new()).probes.into_iter();
        let probes = probes.filter_map(|text| Typed::read(text, &original.statement.schema).ok());
        Some(Self {
            text: &original.text,
            queries,
            probes: probes.collect(),
            writes: access(&original.statement) != Access::Reads,
            values,
            seen: HashSet::new(),
            kept: Vec::new(),
            killers: Vec::new(),
            steps: 0,
            guessed: false,
        })
    }

    pub fn has_killer(&self) -> bool {
        !self.killers.is_empty()
    }

    pub fn run(&mut self) {
        let (mut tried, mut end) = (0, TRIES);
        while tried < end && self.steps < STEPS {
            tried += 1;
            let spent = (f64::from(tried) / f64::from(TRIES)).max(self.steps as f64 / STEPS as f64);
            self.values.wild = spent > TAME_SHARE;
            let case = self.next_case();
            self.offer(case);
            match self.killers.last() {
                Some((Promise::Difference, _)) => end = end.min(tried + ENCORE),
                Some(_) => end = end.min(tried + 10 * ENCORE),
                None => {}
            }
        }
    }

    pub fn offer(&mut self, case: Case) {
        let known = self.seen.len();
        let promise = self.promise(&case);
        if promise > Promise::Nothing {
            self.killers.push((promise, case.clone()));
        }
        if promise > Promise::Nothing || promise == Promise::Nothing && self.seen.len() > known {
            self.kept.push(case);
        }
    }

    pub fn best(mut self, count: usize) -> Vec<Case> {
        let mut killers = std::mem::take(&mut self.killers);
        killers.sort_by_key(|(promise, case)| (Reverse(*promise), case.size()));
        let mut small = Vec::new();
        for (promise, case) in killers.iter().take(count.div_ceil(4)) {
            let case = self.shrunk(case.clone(), *promise);
            let mirrored = (*promise == Promise::DifferenceInSomeOrder).then(|| case.mirrored());
            small.extend([case].into_iter().chain(mirrored));
        }
        // Should the forecast be wrong, a case with more in it has the better chance.
        let rich = killers.into_iter().map(|(_, case)| case).rev();
        let blind = self.kept.into_iter().rev().filter(|_| self.guessed);
        small.into_iter().chain(rich.interleave(blind)).dedup().take(count).collect()
    }

    fn next_case(&mut self) -> Case {
        let (rng, kept) = (&mut self.values.rng, &self.kept);
        let (mut case, plantings, tweaks) = if !kept.is_empty() && rng.f32() < 0.7 {
            // The later a case was kept, the further it got.
            let parent = rng.usize(..kept.len()).max(rng.usize(..kept.len()));
            (kept[parent].clone(), rng.u32(0..=2) / 2, rng.u32(1..=3))
        } else {
            let (plantings, tweaks) = (rng.u32(1..=3), rng.u32(0..=1));
            (self.values.empty_case(), plantings, tweaks)
        };
        for _ in 0..plantings {
            plant(&mut case, self.queries[self.values.rng.usize(..2)], &mut self.values);
        }
        (0..tweaks).for_each(|_| tweak(&mut case, &mut self.values));
        case
    }

    fn forecast(&mut self, side: usize, case: &Case) -> Outcome<Answer> {
        let mut machine = Machine::new(case.graph.clone(), &case.parameters);
        let answer = machine.answer(self.queries[side], self.writes);
        let (trace, known) = (machine.trace, self.seen.len());
        self.steps += u64::from(trace.steps) + case.size() as u64;
        self.guessed |= trace.guessed;
        self.seen
            .extend(trace.events.into_iter().filter(|_| answer.is_ok()).map(|event| (side, event)));
        if self.seen.len() > known {
            self.values.learn(trace.operands);
        }
        answer
    }

    fn promise(&mut self, case: &Case) -> Promise {
        let Ok(original) = self.forecast(0, case) else { return Promise::Unusable };
        let mutant = match self.forecast(1, case) {
            Err(Stop::Failure) => return Promise::Error,
            Err(_) => return Promise::Unusable,
            Ok(mutant) if mutant == original => return Promise::Nothing,
            Ok(mutant) => mutant,
        };
        let rule = self.rule(case);
        let differs =
            |mutant: &Answer| matches!(rule.compare(&original, mutant), Likeness::Different(_));
        match differs(&mutant) {
            false => Promise::Nothing,
            true if self.forecast(1, &case.mirrored()).is_ok_and(|it| differs(&it)) => {
                Promise::Difference
            }
            true => Promise::DifferenceInSomeOrder,
        }
    }

    fn rule(&mut self, case: &Case) -> Rule {
        let mut answers = Vec::new();
        for (text, probe) in
            self.probes.iter().filter_map(|it| Some((&*it.text, it.statement.query()?)))
        {
            let mut machine = Machine::new(case.graph.clone(), &case.parameters);
            answers.extend(machine.answer(probe, false).map(|answer| (text, answer.rows)));
            self.steps += u64::from(machine.trace.steps);
        }
        Rule::new(
            self.text,
            self.queries[0],
            &answers.iter().map(|(text, rows)| (*text, rows)).collect(),
        )
    }

    fn shrunk(&mut self, mut case: Case, promise: Promise) -> Case {
        let (end, mut next) = (self.steps + STEPS / 4, 0);
        let (mut ways, mut failures) = (cuts(&case), 0);
        while failures < ways.len() && self.steps < end {
            let smaller = ways[next % ways.len()].apply(&case);
            if self.promise(&smaller) >= promise {
                (ways, failures, case) = (cuts(&smaller), 0, smaller);
            } else {
                (next, failures) = ((next + 1) % ways.len(), failures + 1);
            }
        }
        case
    }
}
