//! A loaded diagram, and ways to question it.

use std::collections::BTreeSet;

use mutrig_kit::spell;
pub use mutrig_sdk::testing::Collector;
use mutrig_sdk::{
    Behaviour, CheckReport, CheckRequest, Criterion, Event, File, GenerateReport, GenerateRequest,
    Model, Mutation, Observation, Result, Role, Scenario, Signature, Test, Value,
};

pub const PAPER: &str = "@startuml
note as variables
  v : nat := 0
end note
[*] --> state_1
state_1 --> state_2 : event_a
state_1 --> state_3 : event_b(p: nat) / v := v + p
state_2 --> state_3 : event_a
state_2 --> state_1 : event_c / v := 0
state_3 --> state_1 : event_b(p: nat) [v mod 2 = 0] / if v = p then v := 0 else v := p
state_3 --> state_2 : event_c / v := v + 1
@enduml";

pub struct Diagram {
    pub model: Box<dyn Model>,
    pub behaviour: Box<dyn Behaviour>,
    pub signature: Signature,
    /// As with no campaign.
    pub scenario: Scenario,
}

pub fn file(ending: &str, text: &str) -> File {
    File { name: format!("m.{ending}"), bytes: text.into() }
}

/// PlantUML, with `|` between its lines.
pub fn uml(lines: &str) -> Diagram {
    Diagram::new("puml", &lines.replace(" | ", "\n"))
}

#[track_caller]
pub fn assert_refused(ending: &str, text: &str, message: &str) {
    let error = Diagram::load(&file(ending, &text.replace(" | ", "\n")))
        .err()
        .expect("a refusal")
        .to_string();
    assert!(error.contains(message), "{error}");
}

impl Diagram {
    #[track_caller]
    pub fn new(ending: &str, text: &str) -> Self {
        Self::load(&file(ending, text)).unwrap_or_else(|error| panic!("{error}\n{text}"))
    }

    pub fn load(file: &File) -> Result<Self> {
        let model = mutrig_statechart::plugin().formalisms[0].load(file)?;
        let behaviour = model.behaviour()?.unwrap();
        let signature = behaviour.signature()?;
        let scenario = mutrig_kit::scenario(&signature);
        Ok(Self { model, behaviour, signature, scenario })
    }

    pub fn with_fault(mut self, when: &str) -> Self {
        self.scenario.faults.push(mutrig_kit::fault(when));
        self
    }

    pub fn inputs(&self) -> Vec<&str> {
        let inputs = self.signature.actions.iter().filter(|it| it.role == Role::Input);
        inputs.map(|it| it.name.as_str()).collect()
    }

    /// From `name`, or `name(1 2)`.
    pub fn event(&self, text: &str) -> Event {
        let whole = self.inputs().contains(&text);
        let (name, args) = text.split_once('(').filter(|_| !whole).unwrap_or((text, ""));
        let action = self
            .inputs()
            .iter()
            .position(|&it| it == name)
            .unwrap_or_else(|| panic!("no `{name}`"));
        let args =
            args.trim_end_matches(')').split_whitespace().map(|it| Value::Int(it.parse().unwrap()));
        Event { action: action as u32, args: args.collect() }
    }

    pub fn spell(&self, event: &Event) -> String {
        let name = &self.signature.actions[event.action as usize].name;
        if event.args.is_empty() {
            name.clone()
        } else {
            format!("{name}({})", spell(&event.args, " "))
        }
    }

    /// Such as `beep show(2) > 2 Idle`: the outputs, and then the observed values.
    pub fn show(&self, observation: &Observation) -> String {
        let outputs = observation.outputs.iter().map(|it| self.spell(it) + " ");
        format!("{}> {}", String::from_iter(outputs), spell(&observation.values, " ")).trim().into()
    }

    /// What the boot and each input can show. `-` is an ignored input.
    pub fn play(&self, inputs: &str) -> Vec<String> {
        let mut oracle = self.behaviour.oracle(&self.scenario).unwrap();
        let (mut transcript, mut states) = (Vec::new(), BTreeSet::new());
        for input in [None].into_iter().chain(inputs.split_terminator(", ").map(Some)) {
            let reactions = match input {
                None => oracle.boot().unwrap(),
                Some(input) => states
                    .iter()
                    .flat_map(|&it| oracle.react(it, &self.event(input)).unwrap())
                    .collect(),
            };
            let shown = BTreeSet::from_iter(reactions.iter().map(|it| self.show(&it.observation)));
            if reactions.is_empty() {
                transcript.push("-".into());
            } else {
                transcript.push(Vec::from_iter(shown).join(" or "));
                states = reactions.iter().map(|it| it.state).collect();
            }
        }
        transcript
    }

    pub fn check(&self, full: bool) -> CheckReport {
        let request =
            CheckRequest { scenario: self.scenario.clone(), full, ..CheckRequest::default() };
        self.behaviour.check(&request, &Collector::default()).unwrap()
    }

    /// Each with its operator.
    pub fn mutants(&self) -> Vec<(String, Mutation)> {
        let (view, mut mutants) = (self.model.view().unwrap(), Vec::new());
        for operator in mutrig_statechart::plugin().operators {
            let made = operator.mutate_encoded(&view).unwrap();
            mutants.extend(made.into_iter().map(|it| (operator.info().name, it)));
        }
        mutants
    }

    pub fn generate(&self, criteria: &[Criterion]) -> (GenerateReport, Vec<Test>) {
        let mutants =
            if criteria.contains(&Criterion::Mutants) { self.mutants() } else { Vec::new() };
        let request = GenerateRequest {
            scenario: self.scenario.clone(),
            criteria: criteria.into(),
            k: 1,
            mutants: mutants.into_iter().map(|it| it.1.edits).collect(),
            ..GenerateRequest::default()
        };
        let host = Collector::default();
        (self.behaviour.generate(&request, &host).unwrap(), host.into_tests())
    }
}
