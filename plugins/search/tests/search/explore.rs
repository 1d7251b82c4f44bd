use std::collections::{HashMap, VecDeque};
use std::time::Duration;

use fastrand::Rng;
use mutrig_sdk::{Error, Limit, Limits, Result};
use mutrig_search::explore::{Exploration, Outcome, Space, explore};
use mutrig_search::{Job, Question};

use crate::{Collector, LIMITS};

/// A random graph whose nodes are written into the last of some words.
struct Web {
    seed: u64,
    nodes: u64,
    words: usize,
}

const QUESTIONS: [Question; 2] = [Question::Deadlock, Question::Fault(0)];
const LARGE: Web = Web { seed: 7, nodes: 60_000, words: 1 };

impl Web {
    fn next(&self, node: u64) -> Vec<u64> {
        let mut rng = Rng::with_seed(self.seed << 32 | node);
        let count = if rng.u32(..200) == 0 { 0 } else { rng.usize(1..5) };
        (0..count).map(|_| rng.u64(..self.nodes)).collect()
    }

    fn answers(&self, node: u64, question: Question) -> bool {
        if question == Question::Deadlock { self.next(node).is_empty() } else { node % 501 == 500 }
    }

    fn depths(&self) -> HashMap<u64, usize> {
        let (mut depths, mut queue) = (HashMap::from([(0, 0)]), VecDeque::from([(0, 0)]));
        while let Some((node, depth)) = queue.pop_front() {
            for next in self.next(node) {
                depths.entry(next).or_insert_with(|| {
                    queue.push_back((next, depth + 1));
                    depth + 1
                });
            }
        }
        depths
    }

    fn explore(&self, full: bool, limits: Limits, host: &Collector) -> Result<Exploration> {
        let job = Job::new(limits, host);
        match explore(self, &QUESTIONS, full, &job, |_| job.states_or(u64::MAX))? {
            Outcome::Explored(exploration) => Ok(exploration),
            Outcome::Overflow { .. } => panic!("every node fits"),
        }
    }
}

impl Space for Web {
    fn words(&self) -> usize {
        self.words
    }

    fn initial(&self) -> Vec<u64> {
        vec![0; self.words]
    }

    fn successors(&self, state: &[u64], out: &mut Vec<u64>) -> bool {
        for next in self.next(state[self.words - 1]) {
            out.extend(state[..self.words - 1].iter().chain([&next]));
        }
        true
    }

    fn at_fault(&self, state: &[u64], fault: u32) -> bool {
        self.answers(state[self.words - 1], Question::Fault(fault))
    }

    fn action(&self, from: &[u64], to: &[u64]) -> Option<u32> {
        let mut nexts = self.next(from[self.words - 1]).into_iter();
        nexts.position(|next| next == to[self.words - 1]).map(|index| index as u32)
    }
}

#[test]
fn counts_and_shortest_ways_are_right_on_any_number_of_threads() {
    let small =
        (0..40).map(|seed| Web { seed, nodes: 1 + seed * seed, words: 1 + seed as usize % 3 });
    for web in small.chain([LARGE]) {
        let run = |full, threads| {
            web.explore(full, Limits { threads, ..LIMITS }, &Collector::default()).unwrap()
        };
        let (depths, whole, early) = (web.depths(), run(true, 1), run(false, 1));
        assert_eq!(whole.states as usize, depths.len());
        assert_eq!(
            whole.edges as usize,
            depths.keys().map(|&it| web.next(it).len()).sum::<usize>()
        );
        for (way, question) in whole.ways.iter().zip(QUESTIONS) {
            let answers = depths.iter().filter(|it| web.answers(*it.0, question));
            assert_eq!(way.as_ref().map(|it| it.actions.len()), answers.map(|it| *it.1).min());
            let Some(way) = way else { continue };
            let end = way.actions.iter().fold(0, |node, &action| web.next(node)[action as usize]);
            assert!(web.answers(end, question) && way.end.last() == Some(&end));
        }
        assert_eq!(early.ways, whole.ways);
        assert_eq!((whole, early), (run(true, 3), run(false, 3)));
    }
}

#[test]
fn a_search_names_the_limit_that_ended_it() {
    let limit = |limits| LARGE.explore(true, limits, &Collector::default()).unwrap().limit;
    assert_eq!(limit(LIMITS), None);
    assert_eq!(limit(Limits { states: Some(1000), ..LIMITS }), Some(Limit::States));
    assert_eq!(limit(Limits { memory: 50_000, ..LIMITS }), Some(Limit::Memory));
    assert_eq!(limit(Limits { time: Some(Duration::ZERO), ..LIMITS }), Some(Limit::Time));
    let host = Collector { cancelled: true, ..Collector::default() };
    assert_eq!(LARGE.explore(true, LIMITS, &host), Err(Error::Cancelled));
}
