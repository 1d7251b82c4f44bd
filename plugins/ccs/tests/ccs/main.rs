//! The `ccs` plugin, through the traits that the daemon uses.

mod check;
mod language;
mod mutants;
mod partner;
mod reference;
mod spin;

use mutrig_sdk::testing::Collector;
use mutrig_sdk::{
    Behaviour, CheckReport, CheckRequest, Event, File, Limits, Model, Result, Scenario, Signature,
    Snippet, Value,
};

const ECHO: &str = include_str!("../../../../examples/echo/echo.ccs");
const ABP: &str = include_str!("../../../../examples/abp/abp.ccs");
const BUFFER: &str = include_str!("classics/buffer.ccs");
const MUTEX: &str = include_str!("classics/mutex.ccs");

const LIMITS: Limits =
    Limits { threads: 1, seed: 0, time: None, memory: 1 << 30, states: Some(20_000) };

fn load(text: impl Into<Vec<u8>>) -> Result<Box<dyn Model>> {
    mutrig_ccs::plugin().formalisms[0].load(&File { name: "m.ccs".into(), bytes: text.into() })
}

/// A model, and the scenario that it has without a campaign.
struct Subject {
    behaviour: Box<dyn Behaviour>,
    signature: Signature,
    scenario: Scenario,
}

impl Subject {
    fn of(text: &str) -> Self {
        let model = load(text).unwrap_or_else(|error| panic!("{error}\n{text}"));
        let behaviour = model.behaviour().unwrap().unwrap();
        let signature = behaviour.signature().unwrap();
        Self { scenario: mutrig_kit::scenario(&signature), behaviour, signature }
    }

    fn with_fault(mut self, when: &str) -> Self {
        self.scenario.faults.push(mutrig_kit::fault(when));
        self
    }

    fn ask(&self, request: CheckRequest) -> Result<CheckReport> {
        let request = CheckRequest { scenario: self.scenario.clone(), limits: LIMITS, ..request };
        self.behaviour.check(&request, &Collector::default())
    }

    fn check(&self) -> CheckReport {
        self.ask(CheckRequest::default()).unwrap()
    }

    fn counts(&self) -> (u64, u64) {
        let report = self.ask(CheckRequest { full: true, ..CheckRequest::default() }).unwrap();
        assert!(report.complete);
        (report.states, report.edges)
    }

    fn ltl(&self, formula: &str, fair: bool) -> Result<CheckReport> {
        self.ask(CheckRequest {
            ltl: Some(Snippet::new("--ltl", formula)),
            fair,
            ..CheckRequest::default()
        })
    }

    fn satisfies(&self, formula: &str, fair: bool) -> bool {
        let report = self.ltl(formula, fair).unwrap();
        assert!(report.complete, "{formula}");
        report.violations.is_empty()
    }

    fn action(&self, name: &str) -> u32 {
        self.signature.actions.iter().position(|action| action.name == name).unwrap() as u32
    }

    fn written(&self, events: &[Event]) -> String {
        let value = |value: &Value| match value {
            Value::Bool(truth) => format!("({truth})"),
            Value::Int(number) => format!("({number})"),
            Value::Text(text) => format!("({text})"),
        };
        let event = |event: &Event| {
            self.signature.actions[event.action as usize].name.clone()
                + &String::from_iter(event.args.iter().map(value))
        };
        Vec::from_iter(events.iter().map(event)).join(" ")
    }

    /// The kind of the one violation, and the steps to it.
    fn violation(&self, report: &CheckReport) -> String {
        let [violation] = &report.violations[..] else { panic!("{report:?}") };
        format!("{}: {}", violation.kind, self.written(&violation.steps))
    }
}
