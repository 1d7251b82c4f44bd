//! Runs the rules on a point, and notes how each comparison on the way came out.

use std::collections::{BTreeMap, HashMap};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::rc::Rc;

use super::Question;
use super::space::Point;
use crate::run::{Machine, Observer};
use crate::syntax::{Node, Op, Span};
use crate::{Data, Store};

const MAX_STAGES: usize = 32;
const MAX_GAPS: usize = 200;

/// A comparison: its stage, its place in the code, and how often it was made before in the run.
/// Its number in [`Probe::sites`] stands for it, since addresses differ from run to run.
type Place = (usize, usize, usize, usize);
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

/// One of the event's rules, or a rule that may later read what an earlier stage stored.
struct Stage {
    rule: usize,
    after: Option<usize>,
    /// The variables that may then depend on the arguments.
    tainted: Vec<u32>,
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
        let program = question.program;
        let stage = |rule: usize, after, before: &[u32]| {
            let flows = |node: &Node| match node.op {
                Op::Variable(variable) => before.contains(&variable),
                _ => matches!(node.op, Op::Local(_)),
            };
            let tainted = |node: &Node| match (&node.op, &node.parts.first()?.root().op) {
                (Op::Assign, &Op::Variable(it)) => node.nodes().any(flows).then_some(it),
                _ => None,
            };
            let nodes = program.rule(rule).action.iter().flat_map(Node::nodes);
            Stage { rule, after, tainted: nodes.filter_map(tainted).collect() }
        };
        let mut stages: Vec<_> = question.rules.iter().map(|&it| stage(it, None, &[])).collect();
        for earlier in 0..MAX_STAGES {
            let Some(Stage { tainted, after, .. }) = stages.get(earlier) else { break };
            // Each of the event's rules is followed up, and after that each rule is visited once.
            let new = |rule: &usize| {
                after.is_none() || !stages.iter().any(|it| it.after.is_some() && it.rule == *rule)
            };
            let reads = |rule: &usize| {
                let mut accesses = program.rule(*rule).outline().accesses.iter();
                accesses.any(|it| !it.defines && tainted.contains(&it.variable))
            };
            let readers =
                (0..program.rules.len()).filter(|_| !tainted.is_empty()).filter(reads).filter(new);
            let room = MAX_STAGES.saturating_sub(stages.len());
            let later: Vec<_> =
                readers.take(room).map(|it| stage(it, Some(earlier), tainted)).collect();
            stages.extend(later);
        }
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
        let sample = Sample { valid: space.admits(args), distance: u64::MAX, ..Sample::default() };
        let mut recorder =
            Recorder { sites: &mut self.sites, sample, hashers: Default::default(), period: None };
        let mut stores: Vec<Option<Store>> = Vec::new();
        for &Stage { rule, after, .. } in &self.stages {
            let fired = match after.map(|it| (&stores[it], self.stages[it].rule)) {
                None => {
                    let mut quiet = ();
                    let mut machine =
                        Machine::new(&program.module, store.values(), args, supply, &mut quiet);
                    let distance = program
                        .rule(rule)
                        .guard
                        .as_ref()
                        .map_or(0, |it| machine.distance(it, true));
                    recorder.sample.distance = recorder.sample.distance.min(distance);
                    program
                        .observed(rule, store, args, supply, &mut recorder)
                        .map(|it| it.map(|it| it.0))
                }
                Some((None, _)) => Ok(None),
                Some((Some(store), earlier)) => {
                    // Another of the event's rules may go on from a choice point.
                    let own = rules.contains(&rule) && rule != earlier;
                    let plain =
                        program.rule(rule).parameters.iter().map(|it| it.ty.default_value());
                    let args = &if own { args.to_vec() } else { plain.collect() };
                    let fired = program.observed(rule, store, args, supply, &mut recorder);
                    // What its guard waits for may well come about later.
                    let forced = || {
                        let mut store = store.clone();
                        program
                            .run(rule, &mut store, args, supply, &mut Vec::new())
                            .ok()
                            .map(|()| store)
                    };
                    recorder.hashers[0].write_u8(matches!(fired, Ok(Some(_))).into());
                    fired.map(|it| it.map(|it| it.0).or_else(forced))
                }
            };
            recorder.end_stage(fired.as_ref().ok().map(Option::is_some));
            stores.push(fired.ok().flatten());
        }
        for goal in program.goals.iter() {
            for (store, _) in stores.iter().zip(&self.stages).filter(|it| !it.1.tainted.is_empty())
            {
                let judge = |store: &Store| {
                    Machine::new(&program.module, store.values(), &[], supply, &mut recorder)
                        .truth(&goal.root)
                        .ok()
                };
                let holds = store.as_ref().and_then(judge);
                recorder.end_stage(holds);
            }
        }
        self.work += recorder.sample.courses.len() as u64;
        recorder.sample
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
    fn end_stage(&mut self, result: Option<bool>) {
        result.hash(&mut self.hashers[0]);
        let [outcome, path] = std::mem::take(&mut self.hashers).map(|it| it.finish());
        self.sample.courses.push(Course { outcome, path });
    }

    fn site(&mut self, span: &Span) -> usize {
        let source = std::sync::Arc::as_ptr(&span.source) as usize;
        let (place, next) = (
            (self.sample.courses.len(), source, span.range.start, span.range.end),
            self.sites.len(),
        );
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
