//! Chooses the lines to follow, and the points to keep.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::rc::Rc;

use super::line::Line;
use super::probe::{Probe, Sample, Site};
use super::space::{Point, plainness};

/// Why a point is kept, the most important first. One point is kept for each reason.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Reason {
    Plain(i64),
    /// It has a stage do something new: its index, and the outcome.
    Outcome(usize, u64),
    /// An axis of quotes or booleans, a value, and the outcome.
    Choice(usize, i64, u64),
    /// The gap has one sign here, and another at the neighbour that it lies below or above.
    Boundary {
        stage: usize,
        site: Site,
        signs: [i128; 2],
        below: bool,
        outcome: u64,
    },
    /// The conditions of a stage have new values.
    Path(usize, u64),
}

/// Whether crossing a boundary changes the outcome.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Effect {
    Here,
    OnThisLine,
    None,
}

#[derive(Default)]
struct Survey {
    kept: BTreeMap<Reason, (Effect, Rc<Sample>)>,
    /// The points that are still to be followed up.
    seeds: Vec<Rc<Sample>>,
    /// Each line's direction, with a point that stands for the line.
    followed: HashSet<(Point, Point)>,
}

/// A few plain points, and those on and beside each boundary. The most important come first.
pub fn samples(probe: &mut Probe) -> Vec<Point> {
    let (program, space) = (probe.question.program, probe.question.space);
    // A value above all constants leaves room for those that are later to lie below it.
    let large = program.largest_constant().max(1).saturating_mul(10);
    let mut survey = Survey::default();
    for distance in [0, 1, 2].into_iter().chain(probe.stores().then_some(large)) {
        let sample = probe.sample(space.plain(distance));
        survey.keep(Reason::Plain(distance), Effect::Here, &sample);
        survey.seeds.extend((distance < large).then_some(sample));
    }
    for _ in 0..8 * space.axes.len() {
        let nearest = survey.seeds.iter().enumerate().min_by_key(|it| it.1.distance);
        let Some((nearest, _)) = nearest else { break };
        let seed = survey.seeds.remove(nearest);
        for direction in directions(probe, &seed) {
            survey.follow(probe, &seed.point, &direction, i128::from(large).max(1 << 33));
        }
    }
    survey.finish()
}

impl Survey {
    fn follow(&mut self, probe: &mut Probe, origin: &Point, direction: &Point, far: i128) {
        let axis = direction.iter().position(|step| *step != 0).unwrap_or(0);
        let turns = origin[axis].div_euclid(direction[axis]);
        let foot =
            origin.iter().zip(direction).map(|(at, by)| at.wrapping_sub(turns.wrapping_mul(*by)));
        if !self.followed.insert((direction.clone(), foot.collect())) {
            return;
        }
        let ordered = probe.question.space.axes[axis].ordered;
        let line = Line::new(probe, origin, direction);
        if ordered {
            return self.keep_boundaries(&line.neighbours(far));
        }
        for sample in line.all() {
            let outcome = sample.courses[0].outcome;
            self.keep(Reason::Choice(axis, sample.point[axis], outcome), Effect::Here, &sample);
        }
    }

    fn keep_boundaries(&mut self, neighbours: &[[Rc<Sample>; 2]]) {
        let sides = neighbours.iter().flat_map(|[a, b]| [(a, b), (b, a)]);
        let crossings = sides.flat_map(|(here, there)| {
            here.gaps.iter().filter_map(move |(&site, gap)| {
                let stage = gap.stage;
                let signs = [gap.by, there.gaps.get(&site)?.by].map(i128::signum);
                let outcome = here.courses[stage].outcome;
                let matters = outcome != there.courses[stage].outcome;
                (signs[0] != signs[1]).then_some((
                    here,
                    site,
                    matters,
                    Reason::Boundary {
                        stage,
                        site,
                        signs,
                        below: here.point < there.point,
                        outcome,
                    },
                ))
            })
        });
        let crossings: Vec<_> = crossings.collect();
        let effective: BTreeSet<_> = crossings.iter().filter(|it| it.2).map(|it| it.1).collect();
        for (sample, site, matters, reason) in crossings {
            let elsewhere =
                if effective.contains(&site) { Effect::OnThisLine } else { Effect::None };
            self.keep(reason, if matters { Effect::Here } else { elsewhere }, sample);
        }
    }

    /// Also keeps it for whatever is new about it, and then follows it up.
    fn keep(&mut self, reason: Reason, effect: Effect, sample: &Rc<Sample>) {
        let mut is_new = |reason, effect| {
            let rank = |effect, it: &Sample| (!it.valid, effect, plainness(&it.point));
            let old = self.kept.get(&reason);
            let new = old.is_none();
            if old.is_none_or(|old| rank(effect, sample) < rank(old.0, &old.1)) {
                self.kept.insert(reason, (effect, sample.clone()));
            }
            new
        };
        let mut new = is_new(reason, effect) && effect == Effect::Here;
        for (stage, course) in sample.courses.iter().enumerate() {
            new |= is_new(Reason::Outcome(stage, course.outcome), Effect::Here);
            new |= is_new(Reason::Path(stage, course.path), Effect::Here);
        }
        if new && !self.seeds.iter().any(|seed| Rc::ptr_eq(seed, sample)) {
            self.seeds.push(sample.clone());
        }
    }

    /// A boundary is tried where it has no effect only if it has none anywhere.
    fn finish(self) -> Vec<Point> {
        let site = |reason: &Reason| {
            if let Reason::Boundary { site, .. } = reason { Some(*site) } else { None }
        };
        let effective = self.kept.iter().filter(|it| it.1.0 != Effect::None);
        let effective: BTreeSet<_> = effective.map(|it| site(it.0)).collect();
        let mut seen = HashSet::new();
        let useful = self.kept.iter().filter(|(reason, (effect, sample))| {
            let idle = *effect == Effect::None && effective.contains(&site(reason));
            sample.valid && !idle && seen.insert(&sample.point)
        });
        useful.map(|(_, (_, sample))| sample.point.clone()).collect()
    }
}

/// Each axis, and each direction in two axes that stays on a boundary that the seed is at.
fn directions(probe: &mut Probe, seed: &Sample) -> Vec<Point> {
    let axes = &probe.question.space.axes;
    let along = |steps: &[(usize, i64)]| {
        let mut direction = vec![0; axes.len()];
        steps.iter().for_each(|&(axis, step)| direction[axis] = step);
        direction
    };
    let mut directions: Vec<_> = (0..axes.len()).map(|axis| along(&[(axis, 1)])).collect();
    let movable = (0..axes.len()).filter(|&it| axes[it].ordered && seed.point[it] < axes[it].high);
    let moved = |axis: usize| {
        let mut point = seed.point.clone();
        point[axis] += 1;
        (axis, probe.sample(point))
    };
    let moved: Vec<_> = movable.filter(|_| axes.len() > 1).map(moved).collect();
    for (site, gap) in seed.gaps.iter().filter(|(_, gap)| gap.by.abs() <= 1) {
        let slope = |(axis, next): &(usize, Rc<Sample>)| {
            let slope = i32::try_from(next.gaps.get(site)?.by - gap.by).ok()?;
            (slope != 0).then_some((*axis, i64::from(slope)))
        };
        for pair in moved.iter().filter_map(slope).collect::<Vec<_>>().windows(2) {
            let ((first, a), (second, b)) = (pair[0], pair[1]);
            let divisor = gcd(a, b) * b.signum();
            directions.push(along(&[(first, b / divisor), (second, -a / divisor)]));
        }
    }
    directions
}

fn gcd(a: i64, b: i64) -> i64 {
    if b == 0 { a.abs() } else { gcd(b, a % b) }
}
