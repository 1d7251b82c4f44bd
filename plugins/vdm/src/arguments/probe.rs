//! Runs the rules on a point, and notes how each comparison on the way came out.

use std::collections::{BTreeMap, HashMap};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::rc::Rc;

use super::Question;
use super::space::Point;
use super::stages::{Stage, stages};
use crate::run::{Machine, Observer};
use crate::syntax::{Node, Span};
use crate::{Data, Outcome, Store};

const MAX_GAPS: usize = 200;

/// A stage, and the address and the range of some code.
type Place = (usize, usize, usize, usize);
/// A comparison: the number of its place, since addresses differ from run to run, and how often
/// it was made before.
pub type Site = (usize, u32);

/// What running the rules on a point showed.
#[derive(Default)]
pub struct Sample {
    pub point: Point,
    /// The arguments are of their types.
    pub valid: bool,
    /// How far the nearest guard is from holding.
    pub distance: u64,
    pub gaps: BTreeMap<Site, Gap>,
    /// Each dividend, with its modulus.
    pub remainders: BTreeMap<Site, (i64, i64)>,
    /// One for each stage.
    pub courses: Vec<Course>,
}

#[derive(Clone, Copy)]
pub struct Gap {
    pub stage: usize,
    pub by: i128,
    /// The modulus, if it seems to compare a remainder.
    pub period: Option<u64>,
}

/// Hashes of what one stage did.
#[derive(Clone, Copy, Default)]
pub struct Course {
    /// Which statements ran, and whether it fired or failed.
    pub outcome: u64,
    /// The values of its conditions.
    pub path: u64,
}

pub struct Probe<'a> {
    pub question: Question<'a>,
    stages: Vec<Stage>,
    sites: HashMap<Place, usize>,
    samples: HashMap<Point, Rc<Sample>>,
    pub work: u64,
}

impl<'a> Probe<'a> {
    pub fn new(question: Question<'a>) -> Self {
        let stages = stages(question.program, question.rules);
        Self { question, stages, sites: HashMap::new(), samples: HashMap::new(), work: 0 }
    }

    /// Whether an argument may end up in a variable.
    pub fn stores(&self) -> bool {
        self.stages.iter().any(|stage| !stage.tainted.is_empty())
    }

    pub fn runs(&self) -> usize {
        self.samples.len()
    }

    pub fn sample(&mut self, point: Point) -> Rc<Sample> {
        if let Some(known) = self.samples.get(&point) {
            return known.clone();
        }
        let sample = Rc::new(Sample {
            point: point.clone(),
            ..self.run(&self.question.space.tuple(&point))
        });
        self.samples.insert(point, sample.clone());
        sample
    }

    fn run(&mut self, args: &[Data]) -> Sample {
        let Question { program, rules, store, supply, space } = self.question;
        let distances = rules.iter().map(|&rule| self.question.distance(rule, args));
        let (valid, distance) = (space.admits(args), distances.min().unwrap_or(0));
        let sample = Sample { valid, distance, ..Sample::default() };
        let mut recorder =
            Recorder { sites: &mut self.sites, sample, hashers: Default::default(), period: None };
        let mut stores: Vec<Option<Store>> = Vec::new();
        for &Stage { rule, after, .. } in &self.stages {
            let next = match after.map(|it| (&stores[it], self.stages[it].rule)) {
                None => recorder.fire(self.question, rule, store, args).unwrap_or(None),
                Some((None, _)) => None,
                // Another of the event's rules may go on from a choice point.
                Some((Some(store), earlier)) if rule != earlier && rules.contains(&rule) => {
                    recorder.force(self.question, rule, store, args)
                }
                Some((Some(store), _)) => {
                    let plain =
                        program.rule(rule).parameters.iter().map(|it| it.ty.default_value());
                    recorder.force(self.question, rule, store, &Vec::from_iter(plain))
                }
            };
            recorder.end_stage();
            stores.push(next);
        }
        let storing = stores.iter().zip(&self.stages).filter(|it| !it.1.tainted.is_empty());
        for (store, goal) in
            storing.flat_map(|it| program.goals.iter().map(move |goal| (it.0, goal)))
        {
            if let Some(store) = store {
                let mut machine =
                    Machine::new(&program.module, store.values(), &[], supply, &mut recorder);
                machine.truth(&goal.root).ok().hash(&mut recorder.hashers[0]);
            }
            recorder.end_stage();
        }
        self.work += recorder.sample.courses.len() as u64;
        recorder.sample
    }
}

impl Question<'_> {
    fn distance(self, rule: usize, args: &[Data]) -> u64 {
        let Self { program, store, supply, .. } = self;
        let distance = |guard| {
            Machine::new(&program.module, store.values(), args, supply, &mut ())
                .distance(guard, true)
        };
        // With one axis there is one line, so no point is a better start than another.
        program.rule(rule).guard.as_ref().filter(|_| self.space.axes.len() > 1).map_or(0, distance)
    }
}

struct Recorder<'a> {
    sites: &'a mut HashMap<Place, usize>,
    sample: Sample,
    /// Of the outcome and of the path.
    hashers: [DefaultHasher; 2],
    period: Option<u64>,
}

impl Recorder<'_> {
    fn fire(
        &mut self,
        question: Question,
        rule: usize,
        store: &Store,
        args: &[Data],
    ) -> Outcome<Option<Store>> {
        let fired = question.program.observed(rule, store, args, question.supply, self);
        fired.as_ref().ok().map(Option::is_some).hash(&mut self.hashers[0]);
        Ok(fired?.map(|(store, _)| store))
    }

    /// Runs the action whatever the guard says, since what it waits for may well come about.
    fn force(
        &mut self,
        question: Question,
        rule: usize,
        store: &Store,
        args: &[Data],
    ) -> Option<Store> {
        self.fire(question, rule, store, args).ok()?.or_else(|| {
            let mut store = store.clone();
            let ran =
                question.program.run(rule, &mut store, args, question.supply, &mut Vec::new());
            ran.ok().map(|()| store)
        })
    }

    fn end_stage(&mut self) {
        let [outcome, path] = std::mem::take(&mut self.hashers).map(|it| it.finish());
        self.sample.courses.push(Course { outcome, path });
    }

    fn site(&mut self, span: &Span) -> usize {
        let source = std::sync::Arc::as_ptr(&span.source) as usize;
        let place = (self.sample.courses.len(), source, span.range.start, span.range.end);
        let next = self.sites.len();
        *self.sites.entry(place).or_insert(next)
    }
}

/// Adds the value as the site's next occurrence.
fn record<T>(records: &mut BTreeMap<Site, T>, site: usize, value: T) {
    let before = records.range((site, 0)..(site + 1, 0)).next_back();
    let occurrence = before.map_or(0, |(site, _)| site.1 + 1);
    if records.len() < MAX_GAPS {
        records.insert((site, occurrence), value);
    }
}

impl Observer for Recorder<'_> {
    const EAGER: bool = true;

    fn ran(&mut self, statement: &Node) {
        statement.span.range.hash(&mut self.hashers[0]);
    }

    fn judged(&mut self, _: &Node, truth: bool) {
        truth.hash(&mut self.hashers[1]);
        self.period = None;
    }

    fn compared(&mut self, at: &Span, value: i64, bound: i64) {
        let (site, by) = (self.site(at), i128::from(value) - i128::from(bound));
        let gap = Gap { stage: self.sample.courses.len(), by, period: self.period };
        record(&mut self.sample.gaps, site, gap);
    }

    fn divided(&mut self, at: &Span, dividend: i64, modulus: i64) {
        let site = self.site(at);
        record(&mut self.sample.remainders, site, (dividend, modulus));
        self.period = Some(modulus.unsigned_abs());
    }
}
