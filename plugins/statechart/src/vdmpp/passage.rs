//! The statements that leave and enter states.

use mutrig_sdk::views::chart::{Kind, RegionId, StateId, Trigger};
use mutrig_vdm::vdmpp::{Parameters, block, branches, conjunction};

use super::Writer;
use crate::behaviour::{Action, Arrow, Emission, Way};
use crate::hierarchy::Hierarchy;

impl Writer<'_> {
    /// The operations of the regions and of the points.
    pub fn write_passages(&mut self) {
        for region in 0..self.regions.len() {
            if let Some(operation) = self.regions[region].leave.clone() {
                let body = self.leaving(region);
                self.class.add_operation(
                    "private",
                    &operation,
                    &Parameters::default(),
                    "()",
                    &body,
                );
            }
        }
        for (point, operation) in self.points.clone().into_iter().enumerate() {
            let Some((operation, parameters)) = operation else { continue };
            let mut choices = Vec::new();
            let mut otherwise = vec![if self.can_rest(point) { "skip" } else { "error" }.into()];
            for arrow in self.arrows(point, Trigger::Eventless) {
                let statements = self.phases(arrow, &parameters).concat();
                let Some(guard) = self.guard(arrow, &parameters) else {
                    otherwise = statements;
                    break;
                };
                choices.push((guard, statements));
            }
            self.class.add_operation(
                "private",
                &operation,
                &parameters,
                "()",
                &branches(choices, otherwise),
            );
        }
    }

    /// The exits, the effect and the entries.
    pub fn phases(&mut self, arrow: &Arrow, parameters: &Parameters) -> [Vec<String>; 3] {
        let effect = self.perform(&arrow.effect, parameters);
        let Some(target) = arrow.target else { return [Vec::new(), effect, Vec::new()] };
        // The entry overwrites the variable, so clearing it matters only to code that reads it.
        let needed = self.regions[arrow.domain].leave.is_some() || self.class.reads_supplied();
        let exits = Vec::from_iter(needed.then(|| self.leave(arrow.domain)));
        [exits, effect, self.enter(arrow.domain, Way::To(target), parameters)]
    }

    fn perform(&mut self, action: &Action, parameters: &Parameters) -> Vec<String> {
        let name = |emission: &Emission| match *emission {
            Emission::Output(action) => &self.machine.interface.actions[action as usize].name,
            Emission::Signal(event) => &self.chart.events[event].name,
        };
        match action {
            Action::Rule(rule) => self.class.action(*rule, parameters),
            Action::Emit(emissions) => {
                emissions.iter().map(|it| self.class.emit(name(it), "")).collect()
            }
        }
    }

    fn leave(&self, region: RegionId) -> String {
        let region = &self.regions[region];
        region
            .leave
            .as_ref()
            .map_or(format!("{} := {}", region.variable, self.none()), |it| format!("{it}()"))
    }

    fn leaving(&mut self, region: RegionId) -> String {
        let mut choices = Vec::new();
        for state in self.chart.states_of(region) {
            let node = &self.machine.nodes[state];
            let mut statements =
                Vec::from_iter(node.regions.iter().rev().map(|&it| self.leave(it)));
            statements.extend(self.perform(&node.exit, &Parameters::default()));
            let kept = if self.chart.states[state].kind == Kind::Plain {
                &self.quotes[state]
            } else {
                self.none()
            };
            statements
                .extend(self.regions[region].last.iter().map(|last| format!("{last} := {kept}")));
            choices.extend((!statements.is_empty()).then(|| (self.is_in(state), statements)));
        }
        block(vec![
            branches(choices, Vec::new()),
            format!("{} := {}", self.regions[region].variable, self.none()),
        ])
    }

    pub fn enter(&mut self, region: RegionId, way: Way, parameters: &Parameters) -> Vec<String> {
        let chart = self.chart;
        let wanted = match way {
            Way::To(target) => chart.holder_in(region, target),
            Way::Back => {
                let default = self.enter(region, Way::Default, parameters);
                return self.resume(region, true, default);
            }
            Way::Default => None,
        };
        let Some(state) = wanted.or(self.machine.regions[region].initial) else {
            return Vec::new();
        };
        let Some((operation, taken)) = &self.points[state] else {
            return self.arrive(state, way, parameters);
        };
        let onward = format!(
            "{operation}({})",
            if taken.count() == 0 { String::new() } else { parameters.names() }
        );
        match chart.states[state].kind {
            Kind::Initial => {
                vec![format!("{} := {}", self.regions[region].variable, self.quotes[state]), onward]
            }
            Kind::Choice => vec![onward],
            history => {
                let bare = self.machine.nodes[state].arrows.is_empty();
                let default =
                    if bare { self.enter(region, Way::Default, parameters) } else { vec![onward] };
                self.resume(region, history == Kind::DeepHistory, default)
            }
        }
    }

    /// Enters the state that the region was left in, if there is one.
    fn resume(&mut self, region: RegionId, deep: bool, default: Vec<String>) -> Vec<String> {
        let (chart, Some(last)) = (self.chart, self.regions[region].last.clone()) else {
            return default;
        };
        let choice = |state| {
            let way = if deep { Way::Back } else { Way::Default };
            (
                format!("{last} = {}", self.quotes[state]),
                self.arrive(state, way, &Parameters::default()),
            )
        };
        let plain = chart.states_of(region).filter(|&it| chart.states[it].kind == Kind::Plain);
        vec![branches(plain.map(choice).collect(), default)]
    }

    fn arrive(&mut self, state: StateId, way: Way, parameters: &Parameters) -> Vec<String> {
        let (chart, node) = (self.chart, &self.machine.nodes[state]);
        let mut statements = vec![format!(
            "{} := {}",
            self.regions[chart.states[state].region].variable, self.quotes[state]
        )];
        statements.extend(self.perform(&node.entry, &Parameters::default()));
        for (index, &region) in node.regions.iter().enumerate() {
            let entry = self.enter(region, way, parameters);
            // A choice in a region before this one may have led out of the state.
            let waiting = format!(
                "{} and {} = {}",
                self.is_in(state),
                self.regions[region].variable,
                self.none()
            );
            statements.extend(if index == 0 {
                entry
            } else {
                vec![branches(vec![(waiting, entry)], Vec::new())]
            });
        }
        let mut finished = Vec::new();
        for outer in
            chart.ancestors(state).skip(1).filter(|_| chart.states[state].kind == Kind::Final)
        {
            finished.extend(self.finished(outer));
            let Some(done) = chart.states[outer].done else { continue };
            let raise = vec![self.class.emit(&chart.events[done].name, "")];
            statements.push(branches(vec![(conjunction(finished.clone()), raise)], Vec::new()));
        }
        statements
    }
}
