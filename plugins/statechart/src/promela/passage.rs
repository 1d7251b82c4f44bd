//! The statements that leave and enter states.

use mutrig_input::Result;
use mutrig_sdk::views::chart::{Kind, RegionId, StateId, Trigger};
use mutrig_vdm::promela::{announcement, choice_or};

use super::Writer;
use crate::behaviour::{Action, Arrow, Emission, Way};
use crate::hierarchy::Hierarchy;

const MAX_POINTS: usize = 64;

type Statements = Result<Vec<String>>;

impl Writer<'_> {
    /// The exits, the effect and the entries.
    pub fn fire(&mut self, arrow: &Arrow) -> Statements {
        let Some(target) = arrow.target else { return self.perform(&arrow.effect) };
        let phases = [
            self.leave(arrow.domain, arrow.source)?,
            self.perform(&arrow.effect)?,
            self.enter(arrow.domain, Way::To(target))?,
        ];
        self.process.spend(phases.iter().flatten().map(String::len).sum())?;
        Ok(phases.concat())
    }

    fn perform(&mut self, action: &Action) -> Statements {
        let output = |emission: &Emission| match *emission {
            Emission::Output(it) => {
                Some(announcement("-> ", &self.machine.interface.actions[it as usize].name, &[]))
            }
            Emission::Signal(_) => None,
        };
        match action {
            Action::Rule(rule) => self.process.action(*rule, &self.arguments),
            Action::Emit(emissions) => Ok(emissions.iter().filter_map(output).collect()),
        }
    }

    /// The states around `source` are known to be active.
    fn leave(&mut self, region: RegionId, source: StateId) -> Statements {
        let chart = self.chart;
        if let Some(state) = chart.holder_in(region, source) {
            return self.depart(state, source);
        }
        let branches =
            chart.states_of(region).map(|it| Ok((self.is_in(it), self.depart(it, source)?)));
        Ok(vec![choice_or(branches.collect::<Result<_>>()?, Vec::new())])
    }

    fn depart(&mut self, state: StateId, source: StateId) -> Statements {
        let (node, mut statements) = (&self.machine.nodes[state], Vec::new());
        for &region in node.regions.iter().rev() {
            statements.extend(self.leave(region, source)?);
        }
        statements.extend(self.perform(&node.exit)?);
        let (variable, last) = &self.regions[self.chart.states[state].region];
        let last = last.iter().filter(|_| self.chart.states[state].kind == Kind::Plain);
        statements.extend(
            last.map(|last| format!("{last} = {variable}")).chain([format!("{variable} = 0")]),
        );
        Ok(statements)
    }

    pub fn enter(&mut self, region: RegionId, way: Way) -> Statements {
        let chart = self.chart;
        let wanted = match way {
            Way::To(target) => chart.holder_in(region, target),
            Way::Back => {
                let default = self.enter(region, Way::Default)?;
                return self.resume(region, Way::Back, default);
            }
            Way::Default => None,
        };
        let Some(state) = wanted.or(self.machine.regions[region].initial) else {
            return Ok(Vec::new());
        };
        match chart.states[state].kind {
            Kind::Plain | Kind::Final => self.arrive(state, way),
            Kind::Initial => Ok([self.arrive(state, way)?, self.pass(state)?].concat()),
            Kind::Choice => self.pass(state),
            history => {
                let is_bare = self.machine.nodes[state].arrows.is_empty();
                let default =
                    if is_bare { self.enter(region, Way::Default)? } else { self.pass(state)? };
                self.resume(
                    region,
                    if history == Kind::DeepHistory { Way::Back } else { Way::Default },
                    default,
                )
            }
        }
    }

    /// Goes on from a point that is no state.
    fn pass(&mut self, point: StateId) -> Statements {
        if self.points.contains(&point) || self.points.len() == MAX_POINTS {
            let name = &self.chart.states[point].name;
            return Err(self.machine.position.error(format!(
                "the loop or long chain of choices at `{name}` cannot be exported to Promela"
            )));
        }
        self.points.push(point);
        let arrows = self.arrows(point, Trigger::Eventless);
        let waits = arrows.len() < self.machine.nodes[point].arrows.len();
        let branches = arrows.iter().map(|it| Ok((self.enabled(it)?, self.fire(it)?)));
        let mut branches = branches.collect::<Result<Vec<_>>>()?;
        self.points.pop();
        Ok(match &mut branches[..] {
            [(guard, statements)] if guard == "true" => std::mem::take(statements),
            _ => {
                vec![choice_or(branches, Vec::from_iter((!waits).then(|| "assert(false)".into())))]
            }
        })
    }

    /// Enters the state that the region was left in, if there is one.
    fn resume(&mut self, region: RegionId, way: Way, default: Vec<String>) -> Statements {
        let (chart, Some(last)) = (self.chart, self.regions[region].1.clone()) else {
            return Ok(default);
        };
        let plain = chart.states_of(region).filter(|&it| chart.states[it].kind == Kind::Plain);
        let branches =
            plain.map(|it| Ok((format!("{last} == {}", self.states[it]), self.arrive(it, way)?)));
        Ok(vec![choice_or(branches.collect::<Result<_>>()?, default)])
    }

    fn arrive(&mut self, state: StateId, way: Way) -> Statements {
        let node = &self.machine.nodes[state];
        let (variable, last) = &self.regions[self.chart.states[state].region];
        let mut statements = vec![format!("{variable} = {}", self.states[state])];
        statements.extend(last.iter().map(|last| format!("{last} = 0")));
        statements.extend(self.perform(&node.entry)?);
        for (index, &region) in node.regions.iter().enumerate() {
            let entry = self.enter(region, way)?;
            // A choice in a region before this one may have led out of the state.
            let is_waiting = format!("{} && {} == 0", self.is_in(state), self.regions[region].0);
            statements.extend(if index == 0 {
                entry
            } else {
                vec![choice_or(vec![(is_waiting, entry)], Vec::new())]
            });
        }
        Ok(statements)
    }
}
