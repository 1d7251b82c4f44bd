//! Finds where, along one line through the space, comparisons change their outcome.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::probe::{Probe, Sample, Site};
use super::space::Point;

/// Up to this period, every remainder is tried.
const MAX_WINDOW: i128 = 64;
const MAX_RUNS: usize = 1500;

pub struct Line<'p, 'a> {
    probe: &'p mut Probe<'a>,
    origin: &'p [i64],
    direction: &'p [i64],
    /// The steps from the origin that stay within the axes.
    ends: (i128, i128),
    samples: BTreeMap<i128, Rc<Sample>>,
}

impl<'p, 'a> Line<'p, 'a> {
    pub fn new(probe: &'p mut Probe<'a>, origin: &'p Point, direction: &'p Point) -> Self {
        let mut ends = (i128::MIN, i128::MAX);
        for ((axis, &at), &step) in probe.question.space.axes.iter().zip(origin).zip(direction) {
            let [a, b] = [axis.low, axis.high]
                .map(|end| (i128::from(end) - i128::from(at)).checked_div(step.into()));
            if let Some((a, b)) = a.zip(b) {
                ends = (ends.0.max(a.min(b)), ends.1.min(a.max(b)));
            }
        }
        Self { probe, origin, direction, ends, samples: BTreeMap::new() }
    }

    /// Every point on it.
    pub fn all(mut self) -> Vec<Rc<Sample>> {
        (self.ends.0..=self.ends.1).for_each(|step| self.visit(step));
        self.samples.into_values().collect()
    }

    /// The pairs of neighbours that it came across, among which are those at the boundaries.
    pub fn neighbours(mut self, far: i128) -> Vec<[Rc<Sample>; 2]> {
        for step in [0, 1, 1000, 1 << 20, far].into_iter().flat_map(|it| [it, -it]) {
            self.visit(step);
        }
        // The end of a range is a boundary too, however far it is.
        let ends = [self.ends.0, self.ends.1].into_iter().filter(|end| end.abs() < 1 << 62);
        ends.for_each(|end| [end - 1, end, end + 1].into_iter().for_each(|step| self.visit(step)));
        self.refine();
        let anchors: Vec<_> = self.pairs().filter(|it| it.0 + 1 == it.1).map(|it| it.0).collect();
        let steps: Vec<_> = anchors.into_iter().flat_map(|it| self.around(it)).collect();
        steps.into_iter().for_each(|step| self.visit(step));
        self.refine();
        let pairs = self.pairs().filter(|(a, b)| a + 1 == *b);
        pairs.map(|(a, b)| [a, b].map(|it| self.samples[&it].clone())).collect()
    }

    fn visit(&mut self, step: i128) {
        if self.probe.runs() < MAX_RUNS {
            let step = step.clamp(self.ends.0, self.ends.1);
            let along = |(&at, &by)| (i128::from(at) + step * i128::from(by)) as i64;
            let point = self.origin.iter().zip(self.direction).map(along).collect();
            self.samples.insert(step, self.probe.sample(point));
        }
    }

    fn pairs(&self) -> impl Iterator<Item = (i128, i128)> {
        self.samples.keys().copied().zip(self.samples.keys().copied().skip(1))
    }

    /// Narrows every stretch over which a gap changes its sign. Interpolation is exact for a linear
    /// gap, and for any other it takes turns with halving.
    fn refine(&mut self) {
        let mut pending: Vec<_> = self.pairs().map(|(low, high)| (low, high, None, 0)).collect();
        pending.sort_by_key(|it| std::cmp::Reverse(it.0.abs()));
        while let Some((low, high, last, tries)) = pending.pop() {
            let Some((site, before, after)) = self.crossing(low, high) else { continue };
            let tries = if last == Some(site) { tries + 1 } else { 0 };
            let exact = before.checked_mul(high - low).map(|it| it / (before - after));
            let offset = exact.filter(|_| tries < 3 || tries % 3 == 0).unwrap_or((high - low) / 2);
            let middle = (low + offset).clamp(low + 1, high - 1);
            self.visit(middle);
            pending.extend([(middle, high, Some(site), tries), (low, middle, Some(site), tries)]);
        }
    }

    /// A remainder changes all the time, so it counts only within its period.
    fn crossing(&self, low: i128, high: i128) -> Option<(Site, i128, i128)> {
        let (a, b) = (self.samples.get(&low).filter(|_| high - low > 1)?, self.samples.get(&high)?);
        a.gaps.iter().find_map(|(site, before)| {
            let after = b.gaps.get(site)?.by;
            let near = before.period.is_none_or(|period| high - low < period.into());
            (near && before.by.signum() != after.signum()).then_some((*site, before.by, after))
        })
    }

    /// The steps that show each remainder on both sides of these neighbours, or that bracket it.
    fn around(&self, step: i128) -> Vec<i128> {
        let (here, next) = (&self.samples[&step], &self.samples[&(step + 1)]);
        let (mut window, mut steps) = (1, Vec::new());
        for (site, &(dividend, modulus)) in &here.remainders {
            let slope =
                next.remainders.get(site).map_or(0, |it| i128::from(it.0) - i128::from(dividend));
            let modulus = i128::from(modulus).abs();
            if slope == 0 || modulus == 0 {
                continue;
            }
            if let Some(common) = (1..=MAX_WINDOW).find(|it| it % window == 0 && it % modulus == 0)
            {
                window = common;
                continue;
            }
            let wrap = step - i128::from(dividend).rem_euclid(modulus) / slope;
            let wraps = (-1..=2).map(|turn| wrap + turn * modulus / slope);
            steps.extend(wraps.flat_map(|it| it - 1..=it + 1));
        }
        steps.extend((step + 1 - window..=step + window + 1).filter(|_| window > 1));
        steps
    }
}
