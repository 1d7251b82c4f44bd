//! Tests with their ids, from a plugin, a file or the command line.

pub mod file;
pub mod notation;

use mutrig_input::{Result, Snippet};
use mutrig_proto as proto;
use mutrig_sdk::{Choice, Event, Role, Value};

use crate::campaign::Interface;
use crate::mutants::Ids;

pub struct Test {
    pub id: String,
    pub inputs: Vec<Event>,
    pub choices: Vec<Choice>,
    /// The fault or property that makes it a negative test.
    pub fault: Option<String>,
    pub mutants: Vec<String>,
}

impl Test {
    /// A test with no goal of its own, and an id that derives from its inputs.
    pub fn new(inputs: Vec<Event>, interface: &Interface, ids: &mut Ids) -> Self {
        Self::negative(inputs, None, interface, ids)
    }

    pub fn negative(
        inputs: Vec<Event>,
        fault: Option<String>,
        interface: &Interface,
        ids: &mut Ids,
    ) -> Self {
        let fault_name = fault.as_deref().unwrap_or_default();
        let content = format!("{}\n{fault_name}", notation::write(&interface.steps(&inputs)));
        Self {
            id: ids.of(content.as_bytes()),
            inputs,
            choices: Vec::new(),
            fault,
            mutants: Vec::new(),
        }
    }

    pub fn named(&self, interface: &Interface) -> proto::Test {
        let choice = |choice: &Choice| proto::Choice {
            step: choice.step,
            observation: Some(interface.observation(&choice.observation)),
        };
        proto::Test {
            id: self.id.clone(),
            steps: interface.steps(&self.inputs),
            mutants: self.mutants.clone(),
            fault: self.fault.clone(),
            choices: self.choices.iter().map(choice).collect(),
        }
    }
}

/// Checks a step that a user wrote. `locate` is only called to report an error.
fn event(
    interface: &Interface,
    role: Role,
    name: &str,
    args: Vec<Value>,
    locate: impl Fn() -> Snippet,
) -> Result<Event> {
    let labelled = || interface.wiring.labels.iter().find(|(_, label)| label.is(name, &args));
    let (action, args) = match interface.find_action(name, role) {
        Some(action) => (action, args),
        None => {
            (labelled().map_or_else(|| interface.action(&locate()), |it| Ok(*it.0))?, Vec::new())
        }
    };
    if interface.scenario.roles[action as usize] != role {
        let role = if role == Role::Input { "input" } else { "output" };
        let error = locate().error(format!("`{name}` is no {role} in this campaign"));
        return Err(error.help("a test lists inputs only; generate a suite from the campaign file"));
    }
    let parameters = interface.signature.actions[action as usize].parameters.len();
    if args.len() != parameters {
        return Err(
            locate().error(format!("`{name}` takes {parameters} arguments, not {}", args.len()))
        );
    }
    Ok(Event { action, args })
}
