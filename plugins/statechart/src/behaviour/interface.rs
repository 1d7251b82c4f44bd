//! The inputs, outputs and signals.

use std::collections::HashMap;

use mutrig_input::{Result, Source};
use mutrig_sdk::views::chart::{Chart, EventId, Statement, Transition};
use mutrig_sdk::{Action, Role};
use mutrig_vdm::Program;

use super::arrow::Emission;
use crate::listing::Part;

#[derive(Default)]
pub struct Interface {
    /// The inputs, and then the others.
    pub actions: Vec<Action>,
    /// The event of each input.
    pub events: Vec<EventId>,
    /// The input of each event that is one.
    pub inputs: Vec<Option<u32>>,
    /// What each of the program's outputs stands for.
    pub calls: Vec<Emission>,
    /// Each with its number of arguments.
    emissions: HashMap<String, (Emission, usize)>,
}

impl Interface {
    pub fn new(chart: &Chart, program: &Program, source: &Source) -> Result<Self> {
        let mut interface = Self { inputs: vec![None; chart.events.len()], ..Self::default() };
        let mut uses = vec![Vec::new(); chart.events.len()];
        for transition in &chart.transitions {
            transition.trigger.event().into_iter().for_each(|event| uses[event].push(transition));
        }
        for (id, event) in chart.events.iter().enumerate() {
            let parameters = &program.rule(Part::Event(id).rule(chart)).parameters;
            let parameters = Vec::from_iter(parameters.iter().map(|it| it.name.clone()));
            if event.signal {
                interface
                    .emissions
                    .insert(event.name.clone(), (Emission::Signal(id), parameters.len()));
            } else if !uses[id].is_empty() {
                let inert = uses[id].iter().all(|it| is_inert(chart, it));
                interface.inputs[id] = Some(interface.events.len() as u32);
                interface.events.push(id);
                interface.actions.push(Action {
                    name: event.name.clone(),
                    parameters,
                    role: Role::Input,
                    inert,
                });
            }
        }
        for output in program.outputs() {
            let emission = interface.declare(&output.name, &output.parameters, source)?;
            interface.calls.push(emission);
        }
        for name in
            chart.sites().flat_map(|site| chart.statements(site)).filter_map(Statement::emitted)
        {
            interface.declare(name, &[], source)?;
        }
        Ok(interface)
    }

    fn declare(&mut self, name: &str, parameters: &[String], source: &Source) -> Result<Emission> {
        let &mut (emission, count) = self.emissions.entry(name.into()).or_insert_with(|| {
            let (name, role) = (name.into(), Role::Output);
            self.actions.push(Action { name, parameters: parameters.into(), role, inert: false });
            (Emission::Output(self.actions.len() as u32 - 1), parameters.len())
        });
        if count != parameters.len() {
            let message =
                format!("`{name}` takes {count} arguments, but is also given {}", parameters.len());
            return Err(source.error(source.text().find(name).unwrap_or(0), message));
        }
        Ok(emission)
    }

    /// Adds the silent action that takes the machine to its first state.
    pub fn add_boot(&mut self) -> u32 {
        let name = mutrig_search::START.into();
        self.actions.push(Action {
            name,
            parameters: Vec::new(),
            role: Role::Silent,
            inert: false,
        });
        self.actions.len() as u32 - 1
    }

    /// What a call of the name with that many arguments does.
    pub fn emission(&self, name: &str, arguments: usize) -> Option<Emission> {
        self.emissions.get(name).filter(|it| it.1 == arguments).map(|it| it.0)
    }
}

fn is_inert(chart: &Chart, it: &Transition) -> bool {
    let state = &chart.states[it.source];
    let quiet = || {
        state.entry.is_empty()
            && state.exit.is_empty()
            && chart.regions_of(Some(it.source)).next().is_none()
    };
    it.effect.is_empty() && it.target.is_none_or(|target| target == it.source && quiet())
}
