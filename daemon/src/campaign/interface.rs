use hashbrown::HashMap;
use mutrig_input::{Diagnostic, Result, Snippet};
use mutrig_proto as proto;
use mutrig_sdk::{Event, Executed, Observation, Role, Scenario, Signature, Value, Violation};
use mutrig_target::Bindings;

use super::Campaign;
use super::wiring::{Readings, Wiring};

/// A model as one campaign drives and watches it. Plugins use indices, and people names.
pub struct Interface {
    pub signature: Signature,
    pub scenario: Scenario,
    pub wiring: Wiring,
    actions: HashMap<String, u32>,
}

impl Interface {
    pub fn new(signature: Signature, campaign: &Campaign) -> Result<Self> {
        let actions = signature.actions.iter().map(|action| action.name.clone()).zip(0..).collect();
        let scenario = Scenario {
            roles: signature.actions.iter().map(|action| action.role).collect(),
            observed: (0..signature.observables.len() as u32)
                .filter(|it| !signature.hidden.contains(it))
                .collect(),
            unspecified: campaign.unspecified,
            faults: campaign.faults.clone(),
            setup: Vec::new(),
        };
        let mut interface = Self { signature, scenario, wiring: Wiring::default(), actions };
        if let Some(bindings) = &campaign.bindings {
            interface.bind(bindings)?;
        }
        for name in &campaign.silent {
            let action = interface.action(name)?;
            if interface.wiring.bound_at.contains_key(&action) {
                return Err(name.error(format!("`{}` is both silent and bound", name.text)));
            }
            interface.scenario.roles[action as usize] = Role::Silent;
        }
        Ok(interface)
    }

    fn bind(&mut self, bindings: &Bindings) -> Result<()> {
        self.bind_actions(bindings)?;
        (self.wiring.readings, self.scenario.observed) =
            Readings::new(&bindings.observed, &self.signature.observables)?;
        if self.scenario.observed.is_empty() && bindings.outputs.is_empty() {
            let error = bindings.at.error("the campaign observes nothing, so no test could fail");
            return Err(error.help("add `[bind.observe]`, or bind an output with `at`"));
        }
        Ok(())
    }

    /// A target needs a binding for every action that is not silent.
    pub fn require_bound(&self, bindings: &Bindings) -> Result<()> {
        let unbound: Vec<_> = (0..)
            .zip(&self.scenario.roles)
            .filter(|(action, role)| {
                **role != Role::Silent && !self.wiring.bound_at.contains_key(action)
            })
            .map(|(action, _)| format!("`{}`", self.action_name(action)))
            .collect();
        if unbound.is_empty() {
            return Ok(());
        }
        let error = bindings.at.error(format!("`[bind.actions]` lacks {}", unbound.join(", ")));
        Err(error.help("bind each action, or list it under `[model] silent`"))
    }

    pub fn action(&self, name: &Snippet) -> Result<u32> {
        self.find_action(&name.text).ok_or_else(|| self.no_action(name))
    }

    pub fn find_action(&self, name: &str) -> Option<u32> {
        self.actions.get(name).copied()
    }

    pub(super) fn no_action(&self, name: &Snippet) -> Diagnostic {
        let error = name.error(format!("the model has no action `{}`", name.text));
        error.suggest(&name.text, self.actions.keys().map(String::as_str))
    }

    pub fn action_name(&self, action: u32) -> &str {
        &self.signature.actions[action as usize].name
    }

    /// The name of each value in an observation.
    pub fn observed_names(&self) -> impl Iterator<Item = &str> {
        self.scenario
            .observed
            .iter()
            .map(|&index| self.signature.observables[index as usize].as_str())
    }

    /// The faults that count at every instant.
    pub fn watched(&self) -> impl Iterator<Item = u32> {
        (0..).zip(&self.scenario.faults).filter(|(_, it)| it.watched).map(|(fault, _)| fault)
    }

    pub fn fault_name(&self, fault: u32) -> String {
        self.scenario.faults[fault as usize].name.clone()
    }

    pub fn steps(&self, events: &[Event]) -> Vec<proto::Step> {
        let step = |event: &Event| match self.wiring.labels.get(&event.action) {
            Some(label) => proto::Step {
                action: label.family.clone(),
                args: label.args.iter().map(|(_, it)| value(it)).collect(),
            },
            None => proto::Step {
                action: self.action_name(event.action).into(),
                args: event.args.iter().map(value).collect(),
            },
        };
        events.iter().map(step).collect()
    }

    pub fn observation(&self, observation: &Observation) -> proto::Observation {
        let values =
            self.observed_names().map(String::from).zip(observation.values.iter().map(value));
        proto::Observation { outputs: self.steps(&observation.outputs), values: values.collect() }
    }

    pub fn violations(&self, violations: Vec<Violation>) -> Vec<proto::Violation> {
        violations.into_iter().map(|violation| self.violation(violation)).collect()
    }

    pub fn violation(&self, violation: Violation) -> proto::Violation {
        let Violation { kind, fault, message, at, cycle, shortest, state, chart, .. } = violation;
        let mut steps = self.steps(&violation.steps);
        let mut statements = Vec::new();
        for Executed { process, text, at, effect } in violation.statements {
            steps.push(proto::Step { action: text.clone(), args: Vec::new() });
            let (file, line) = (at.file.to_string(), at.line);
            statements.push(proto::Statement { process, text, file, line, effect });
        }
        let (fault, at) = (fault.map(|it| self.fault_name(it)), at.map(|at| at.to_string()));
        proto::Violation {
            kind,
            fault,
            steps,
            state,
            message,
            at,
            cycle,
            shortest,
            statements,
            chart,
        }
    }
}

fn value(value: &Value) -> proto::Value {
    let kind = match value {
        Value::Bool(value) => proto::value::Kind::Boolean(*value),
        Value::Int(value) => proto::value::Kind::Integer(*value),
        Value::Text(text) => proto::value::Kind::Text(text.clone()),
    };
    proto::Value { kind: Some(kind) }
}
