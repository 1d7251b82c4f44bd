//! Chains goals into few and short tests, since steps on a board are expensive.
//!
//! A test begins with the way to the farthest open goal. It counts whatever it meets on that way,
//! and then keeps going to the nearest open goal.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use hashbrown::HashMap;
use mutrig_sdk::Result;

use super::atlas::Route;
use super::suite::{Item, Suite};
use super::tracker::Tracker;
use crate::collections::{Numbered, Tree, slot};
use crate::steps::{Branch, OFF, Step};
use crate::{Model, Mutant};

/// The most inputs in a test, unless its first goal needs more.
const MOST_INPUTS: usize = 50;
/// What a reset is taken to cost, in steps.
const RESET_STEPS: usize = 3;
/// One look for the nearest goal visits so many beliefs, and spends so much work on so many mutants.
const LOOK_BELIEFS: u32 = 2_000;
const LOOK_WORK: u64 = 30_000;
const LOOK_MUTANTS: usize = 256;
/// After this much work, each remaining goal gets a test of its own.
const TOTAL_WORK: u64 = 200_000_000;

/// A route, and what it is the known way to.
struct Goal {
    route: Route,
    mutants: Vec<u32>,
    items: Vec<Item>,
    sends_mute: bool,
}

/// Adds tests until every mutant with a witness is killed and every item covered.
pub fn add_tests<'m, M: Model, S: Mutant>(
    suite: &mut Suite<'_, 'm, M>,
    mutants: &'m [Option<S>],
    witnesses: impl Iterator<Item = Option<Route>>,
) -> Result<()> {
    let goals = goals(suite, witnesses);
    // A mute input can make a test inconclusive, so the goals that need one keep to themselves.
    let (quiet, others) = goals.split_at(goals.partition_point(|goal| !goal.sends_mute));
    chain(suite, mutants, quiet, &suite.effects.mute)?;
    chain(suite, mutants, others, &[])
}

fn chain<'m, M: Model, S: Mutant>(
    suite: &mut Suite<'_, 'm, M>,
    mutants: &'m [Option<S>],
    goals: &[Goal],
    avoided: &[u32],
) -> Result<()> {
    let living: Vec<u32> = goals.iter().flat_map(|goal| &goal.mutants).copied().collect();
    let mut anchored: HashMap<u32, Vec<&Goal>> = HashMap::new();
    for goal in goals.iter().filter(|it| it.route.steps.iter().all(|step| step.choice.is_none())) {
        anchored.entry(goal.route.anchor).or_default().push(goal);
    }
    let tracker = Tracker::new(suite.atlas.model(), mutants, &living);
    let mut writer = Writer { suite, tracker, living, anchored, avoided, test: Draft::default() };

    for (done, goal) in goals.iter().enumerate() {
        let suite = &mut *writer.suite;
        let mutants: Vec<u32> =
            goal.mutants.iter().copied().filter(|&m| !suite.killed[m as usize]).collect();
        if mutants.is_empty() && !goal.items.iter().any(|&item| suite.is_open(item)) {
            continue;
        }
        suite.job.progress("goals put into tests", done as u64, Some(goals.len() as u64));
        let mut test = Draft { steps: suite.atlas.steps(&goal.route), mutants, ..Draft::default() };
        if writer.tracker.work < TOTAL_WORK && suite.job.in_time()? {
            test = writer.write(test.steps)?;
        }
        test.mutants.sort_unstable();
        test.mutants.iter().for_each(|&mutant| writer.suite.killed[mutant as usize] = true);
        writer.suite.add(&test.steps, test.mutants, None)?;
    }
    Ok(())
}

/// The open goals, in the order in which they begin tests.
fn goals<M: Model>(suite: &Suite<M>, witnesses: impl Iterator<Item = Option<Route>>) -> Vec<Goal> {
    let mut routes = Numbered::default();
    let mut ends: Vec<(Vec<u32>, Vec<Item>)> = Vec::new();
    for (route, mutant) in witnesses.zip(0..).filter(|&(_, mutant)| !suite.killed[mutant as usize])
    {
        if let Some(route) = route {
            slot(&mut ends, routes.insert_full(route).0 as u32).0.push(mutant);
        }
    }
    for (item, route) in suite.items.iter().filter(|(item, _)| suite.is_open(*item)) {
        slot(&mut ends, routes.insert_full(route.clone()).0 as u32).1.push(*item);
    }

    let mut goals = Vec::new();
    for (route, (mutants, items)) in routes.into_iter().zip(ends) {
        let way = suite.atlas.way_back(route.anchor).map(|branch| (branch.input, !branch.certain));
        let steps = way.chain(route.steps.iter().map(|step| (step.input, step.choice.is_some())));
        let (mut sends_mute, mut chooses, mut length) = (false, false, 0);
        for (input, choice) in steps {
            sends_mute |= suite.effects.mute.binary_search(&input).is_ok();
            chooses |= choice;
            length += 1;
        }
        // Tests that a target's choice can cut short come late, when they carry few other goals.
        goals.push((
            (sends_mute, chooses, Reverse(length)),
            Goal { route, mutants, items, sends_mute },
        ));
    }
    goals.sort_by_key(|(rank, _)| *rank);
    goals.into_iter().map(|(_, goal)| goal).collect()
}

#[derive(Default)]
struct Draft {
    steps: Vec<Step>,
    mutants: Vec<u32>,
    /// The number of steps up to the last that met a goal.
    useful: usize,
}

struct Writer<'w, 'a, 'm, M, S> {
    suite: &'w mut Suite<'a, 'm, M>,
    tracker: Tracker<'m, S>,
    /// The living mutants, and some dead ones.
    living: Vec<u32>,
    /// The goals that need no choice after their anchor, by that anchor.
    anchored: HashMap<u32, Vec<&'w Goal>>,
    /// The inputs that no test may send on its way to a further goal, sorted.
    avoided: &'w [u32],
    test: Draft,
}

impl<M: Model, S: Mutant> Writer<'_, '_, '_, M, S> {
    fn write(&mut self, first: Vec<Step>) -> Result<Draft> {
        self.tracker.begin_test();
        self.test.useful = 1;
        let mut belief = self.take(OFF, first)?;
        // After a choice, a further goal would depend on the target's making it.
        let certain = self.test.steps.iter().all(|step| step.choice.is_none());
        while let Some(from) = belief.filter(|_| certain) {
            let room = (MOST_INPUTS + 1).saturating_sub(self.test.steps.len());
            let Some(inputs) = self.nearest_goal(from, room) else { break };
            belief =
                self.take(from, inputs.into_iter().map(|input| Step { input, choice: None }))?;
        }
        self.test.steps.truncate(self.test.useful);
        Ok(std::mem::take(&mut self.test))
    }

    /// Appends steps, and returns the belief after them if they tell.
    fn take(
        &mut self,
        mut belief: u32,
        steps: impl IntoIterator<Item = Step>,
    ) -> Result<Option<u32>> {
        for step in steps {
            let beliefs = &mut self.suite.atlas.beliefs;
            let branches = beliefs.answers(belief, step.input)?;
            let taken = beliefs.follow(belief, &step)?;
            let killed = self.tracker.step(beliefs, belief, &branches, taken);
            let covers = taken.is_some_and(|branch| self.suite.cover(belief, branch));
            self.test.steps.push(step);
            if covers || !killed.is_empty() {
                self.test.useful = self.test.steps.len();
            }
            self.test.mutants.extend(killed);
            let Some(taken) = taken else { return Ok(None) };
            belief = taken.to;
        }
        Ok(Some(belief))
    }

    /// At most `room` inputs that are likely to meet a goal, at less cost than a new test.
    fn nearest_goal(&mut self, from: u32, room: usize) -> Option<Vec<u32>> {
        let sample = self.sample();
        let last_work = self.tracker.work + LOOK_WORK;
        let mut tree = Tree::<u32, u32>::new([from]);
        while let Some((index, belief)) = tree.visit() {
            let distance = tree.ancestors(index).count();
            if distance >= room || index >= LOOK_BELIEFS {
                break;
            }
            // Beyond a partial atlas there are no items, and the few mutants are not worth the search.
            if !self.suite.atlas.beliefs.is_expanded(belief) {
                continue;
            }
            let branches = self.suite.atlas.beliefs.branches(belief).iter().copied();
            let branches: Vec<Branch> =
                branches.filter(|&b| b.certain && self.may_send(b)).collect();
            let sample = if self.tracker.work < last_work { &sample[..] } else { &[] };
            self.tracker.work += 4 + branches.len() as u64;
            if let Some(last) = self.goal_at(belief, &branches, sample, room - distance)
                && distance <= self.suite.atlas.way_back(belief).count() + RESET_STEPS
            {
                return Some([tree.path(index).1, last].concat());
            }
            for branch in branches {
                tree.reach(branch.to, Some((index, branch.input)));
            }
        }
        None
    }

    /// Some of the mutants that are with the original.
    fn sample(&mut self) -> Vec<u32> {
        self.living.retain(|&mutant| self.tracker.is_living(mutant));
        self.tracker.work += self.living.len() as u64 / 16;
        let spread = self.living.iter().step_by(self.living.len().div_ceil(LOOK_MUTANTS).max(1));
        spread.copied().filter(|&mutant| self.tracker.is_with_original(mutant)).collect()
    }

    /// The inputs from the belief to the most goals at once, or else to a goal that it anchors.
    fn goal_at(
        &mut self,
        belief: u32,
        branches: &[Branch],
        sample: &[u32],
        room: usize,
    ) -> Option<Vec<u32>> {
        let beliefs = &self.suite.atlas.beliefs;
        let mut gains: BTreeMap<u32, usize> = BTreeMap::new();
        for &branch in branches {
            let items = self.suite.open_items(belief, branch).count();
            gains.extend((items > 0).then_some((branch.input, items)));
        }
        // Ignored inputs go first, since they leave the test where it is.
        gains.extend(self.suite.open_refusals(belief).map(|input| (input, usize::MAX / 2)));
        for &mutant in sample {
            for input in self.tracker.killing_inputs(beliefs, belief, mutant) {
                *gains.entry(input).or_default() += 1;
            }
        }
        gains.retain(|&input, _| self.may_send(beliefs.known_answers(belief, input)[0]));
        if let Some((input, _)) = gains.into_iter().min_by_key(|&(_, gain)| Reverse(gain)) {
            return Some(vec![input]);
        }

        let reachable = |goal: &&&Goal| {
            goal.route.steps.len() <= room
                && goal.mutants.iter().any(|&mutant| self.tracker.is_with_original(mutant))
        };
        let goal = self.anchored.get(&belief)?.iter().rfind(reachable)?;
        Some(goal.route.steps.iter().map(|step| step.input).collect())
    }

    fn may_send(&self, branch: Branch) -> bool {
        branch.sendable && self.avoided.binary_search(&branch.input).is_err()
    }
}
