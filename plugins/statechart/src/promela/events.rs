//! Which transitions fire together, and when.

use mutrig_input::Result;
use mutrig_sdk::views::chart::{Dialect, Kind, StateId, Trigger};
use mutrig_vdm::promela::{Branch, all, announcement, any, choice_or};

use super::Writer;
use crate::behaviour::{Arrow, Test};
use crate::hierarchy::Hierarchy;
use crate::listing::Part;

impl<'a> Writer<'a> {
    /// A branch for each event, with each of its arguments and each way to answer it.
    pub fn steps(&mut self) -> Result<Vec<Branch>> {
        let mut steps = Vec::new();
        for (id, event) in self.chart.events.iter().enumerate() {
            let (arrows, mut tuples) = (self.candidates(Trigger::Event(id)), Vec::new());
            for arrow in &arrows {
                let rule = if let Test::Rule(rule) = arrow.guard {
                    rule
                } else {
                    Part::Event(id).rule(self.chart)
                };
                tuples.extend(self.process.arguments(rule)?);
            }
            tuples.sort();
            tuples.dedup();
            for arguments in tuples {
                let announced = announcement("", &event.name, &arguments);
                self.arguments = arguments;
                for (guard, statements) in self.selections(Trigger::Event(id), &arrows)? {
                    steps.push((guard, [vec![announced.clone()], statements].concat()));
                }
            }
        }
        Ok(steps)
    }

    /// The transitions that wait for the trigger in a state, and not at a point.
    pub fn candidates(&self, trigger: Trigger) -> Vec<&'a Arrow> {
        let waits = |&state: &StateId| {
            self.chart.states[state].kind.is_proper() || trigger != Trigger::Eventless
        };
        let mut states = Vec::from_iter((0..self.chart.states.len()).filter(waits));
        // The regions fire in their order.
        states.sort_by_cached_key(|&state| {
            let path = Vec::from_iter(self.chart.regions_around(state));
            Vec::from_iter(path.into_iter().rev())
        });
        states.into_iter().flat_map(|state| self.arrows(state, trigger)).collect()
    }

    pub fn arrows(&self, state: StateId, trigger: Trigger) -> Vec<&'a Arrow> {
        self.machine.nodes[state].arrows.iter().filter(|it| it.trigger == trigger).collect()
    }

    /// A branch for each set of the transitions to which no other could be added.
    pub fn selections(&mut self, trigger: Trigger, arrows: &[&'a Arrow]) -> Result<Vec<Branch>> {
        let chart = self.chart;
        let is_inside = |inner: &Arrow, outer: &Arrow| chart.is_inside(inner.source, outer.source);
        let enabled = arrows
            .iter()
            .map(|it| Ok(all([self.is_in(it.source), self.enabled(it)?])))
            .collect::<Result<Vec<_>>>()?;
        let eligible = Vec::from_iter(arrows.iter().zip(&enabled).map(|(outer, own)| {
            let inner = arrows.iter().zip(&enabled).filter(|(inner, _)| is_inside(inner, outer));
            all([own.clone()].into_iter().chain(inner.map(|(_, it)| format!("!({it})"))))
        }));
        let together = |one: &Arrow, other: &Arrow| chart.are_orthogonal(one.source, other.source);

        let is_subtle = |a: &Arrow, b: &Arrow| {
            together(a, b)
                || self.machine.is_in_parallel(a.source)
                    && is_inside(a, b)
                    && !a.conflicts(b, chart)
        };
        if chart.dialect == Dialect::Scxml
            && arrows.iter().any(|a| arrows.iter().any(|b| is_subtle(a, b)))
        {
            let name = trigger
                .event()
                .map_or("no event".into(), |it| format!("`{}`", chart.events[it].name));
            return Err(self.machine.position.error(format!(
                "several transitions of a `<parallel>` on {name} cannot be exported to Promela"
            )));
        }

        let fits = |set: &[usize], new: usize| {
            set.iter().all(|&it| {
                together(arrows[it], arrows[new]) && !arrows[it].conflicts(arrows[new], chart)
            })
        };
        let mut sets = Vec::from_iter((0..arrows.len()).rev().map(|it| vec![it]));
        let mut branches = Vec::new();
        while let Some(set) = sets.pop() {
            let others = Vec::from_iter((0..arrows.len()).filter(|&it| fits(&set, it)));
            let absent = others.iter().map(|&it| format!("!({})", eligible[it]));
            let guard = all(set.iter().map(|&it| eligible[it].clone()).chain(absent));
            let mut statements = self.fire(arrows[set[0]])?;
            for &later in &set[1..] {
                let branch = (self.is_in(arrows[later].source), self.fire(arrows[later])?);
                statements.push(choice_or(vec![branch], Vec::new()));
            }
            self.process.spend(guard.len())?;
            branches.push((guard, statements));
            sets.extend(
                others
                    .iter()
                    .filter(|&it| it > &set[set.len() - 1])
                    .map(|&it| [&set[..], &[it]].concat()),
            );
        }
        Ok(branches)
    }

    /// Whether it may fire if its source is active, as far as the transitions of that state decide.
    pub fn enabled(&mut self, arrow: &Arrow) -> Result<String> {
        let mut conditions = vec![self.holds(arrow)?];
        for other in self.arrows(arrow.source, arrow.trigger) {
            let is_earlier = self.chart.dialect == Dialect::Scxml && other.id < arrow.id;
            if other.guard != Test::Else && (arrow.guard == Test::Else || is_earlier) {
                conditions.push(format!("!({})", self.holds(other)?));
            }
        }
        Ok(all(conditions))
    }

    fn holds(&mut self, arrow: &Arrow) -> Result<String> {
        let waits = arrow.trigger == Trigger::Eventless && self.machine.waits_for_regions(arrow);
        let mut conditions = Vec::from_iter(waits.then(|| self.finished(arrow.source)));
        if let Test::Rule(rule) = arrow.guard {
            conditions.push(self.process.guard(rule, &self.arguments)?);
        }
        Ok(all(conditions))
    }

    fn finished(&self, state: StateId) -> String {
        let regions = &self.machine.nodes[state].regions;
        let is_parallel = self.chart.dialect == Dialect::Scxml && regions.len() > 1;
        let end = |it: StateId| match self.chart.states[it].kind {
            Kind::Final => Some(self.is_in(it)),
            _ => (is_parallel && !self.machine.nodes[it].regions.is_empty())
                .then(|| all([self.is_in(it), self.finished(it)])),
        };
        let idle = |region: usize| format!("{} == 0", self.regions[region].0);
        all(regions
            .iter()
            .map(|&region| any(self.chart.states_of(region).filter_map(end).chain([idle(region)]))))
    }
}
