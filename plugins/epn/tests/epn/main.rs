//! Extended nets, from their files to their tests.

mod behaviour;
mod colony;
mod files;
mod genetic;
mod limits;
mod prom;

use mutrig_sdk::testing::Collector;
use mutrig_sdk::{
    Behaviour, CheckReport, CheckRequest, Event, File, GenerateReport, GenerateRequest, Model,
    Mutation, Result, Scenario, Test,
};

fn file(name: &str, text: impl Into<Vec<u8>>) -> File {
    File { name: name.into(), bytes: text.into() }
}

/// A model, driven as it is without a campaign.
struct Subject {
    model: Box<dyn Model>,
    behaviour: Box<dyn Behaviour>,
    scenario: Scenario,
}

impl Subject {
    fn load(file: &File) -> Result<Self> {
        let plugin =
            if file.name.ends_with(".net") { mutrig_pn::plugin } else { mutrig_epn::plugin };
        let model = plugin().formalisms[0].load(file)?;
        let behaviour = model.behaviour()?.unwrap();
        let scenario = mutrig_kit::scenario(&behaviour.signature()?);
        Ok(Self { model, behaviour, scenario })
    }

    fn of(toml: &str) -> Self {
        Self::load(&file("model.epn.toml", toml)).unwrap()
    }

    fn fault(mut self, when: &str) -> Self {
        self.scenario.faults = vec![mutrig_kit::fault(when)];
        self
    }

    /// Those of the operators of nets, and then of code.
    fn mutants(&self) -> Vec<Mutation> {
        let view = self.model.view().unwrap();
        let operators = [mutrig_pn::plugin(), mutrig_epn::plugin()].map(|it| it.operators);
        let operators = operators.iter().flatten();
        let mut all = Vec::from_iter(operators.flat_map(|it| it.mutate_encoded(&view)).flatten());
        let kept = self.model.sift(&Vec::from_iter(all.iter().map(|it| it.edits.clone()))).unwrap();
        let mut indices = 0..;
        all.retain(|_| kept.contains(&indices.next().unwrap()));
        all
    }

    fn check(&self, request: CheckRequest) -> CheckReport {
        let request = CheckRequest { scenario: self.scenario.clone(), ..request };
        self.behaviour.check(&request, &Collector::default()).unwrap()
    }

    fn generate(&self, request: GenerateRequest) -> (GenerateReport, Vec<Test>) {
        let request = GenerateRequest { scenario: self.scenario.clone(), k: 1, ..request };
        let host = Collector::default();
        (self.behaviour.generate(&request, &host).unwrap(), host.into_tests())
    }

    /// Such as `insert(10) take`.
    fn spell(&self, events: &[Event]) -> String {
        let actions = self.behaviour.signature().unwrap().actions;
        let event = |Event { action, args }: &Event| {
            let args = mutrig_kit::spell(args, ", ");
            format!("{}({args})", actions[*action as usize].name).replace("()", "")
        };
        Vec::from_iter(events.iter().map(event)).join(" ")
    }

    /// The way to the first violation.
    fn way(&self) -> Option<String> {
        self.check(CheckRequest::default()).violations.first().map(|it| self.spell(&it.steps))
    }

    /// States and edges.
    fn size(&self) -> (u64, u64) {
        let report = self.check(CheckRequest { full: true, ..CheckRequest::default() });
        assert!(report.complete);
        (report.states, report.edges)
    }
}
