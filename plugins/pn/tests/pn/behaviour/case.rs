//! A random net with a scenario and mutants.

use std::iter::repeat_with;

use fastrand::Rng;
use mutrig_pn::{Format, edit};
use mutrig_sdk::views::net::{ArcKind, Edit, Net};
use mutrig_sdk::{
    Behaviour, Criterion, Fault, GenerateReport, GenerateRequest, Message, Result, Role, Scenario,
    Snippet, Test, Unspecified,
};

use super::system::System;
use super::tester::Tester;
use super::{Collector, Seen, limits};
use crate::{load, random, reference};

const MUTANTS: usize = 24;

pub struct Case {
    pub seed: u64,
    pub behaviour: Box<dyn Behaviour>,
    pub model: System,
    pub mutants: Vec<Mutant>,
}

pub struct Mutant {
    pub edits: Vec<Edit>,
    pub system: System,
}

impl Case {
    pub fn random(seed: u64) -> Self {
        let rng = &mut Rng::with_seed(seed);
        let is_lively = |net: &Net| reference::markings(net, 3).distances.len() > 2;
        let drawn = match rng.bool() {
            true => random::controller(rng),
            false => repeat_with(|| random::net(rng, Format::Pnml)).find(is_lively).unwrap(),
        };
        let (model, net) = load(&mutrig_pn::write(&drawn, Format::Pnml));
        let scenario = scenario(rng, &net);
        let mutations = random::mutations(&net);
        let mutant = |_| {
            let order = rng.choice([1, 1, 1, 2]).unwrap();
            let edits = (0..order).flat_map(|_| rng.choice(&mutations).unwrap().edits.clone());
            let edits: Vec<Edit> = edits.collect();
            let system = System::new(edit::apply(&net, &edits).unwrap(), scenario.clone());
            Mutant { edits, system }
        };
        let mutants = (0..MUTANTS).map(mutant).collect();
        let behaviour = model.behaviour().unwrap().unwrap();
        Self { seed, behaviour, model: System::new(net, scenario), mutants }
    }

    /// The model is finite, always settles, and reaches no fault.
    pub fn is_sound(&self) -> bool {
        let (model, states) = (&self.model, self.model.states());
        let faulty = |fault| states.nearest(|it| model.at_fault(it, fault)).is_some();
        states.complete && !model.can_hang() && !self.faults().any(faulty)
    }

    pub fn faults(&self) -> std::ops::Range<usize> {
        0..self.model.scenario.faults.len()
    }

    pub fn is_free(&self) -> bool {
        self.model.scenario.unspecified == Unspecified::Free
    }

    pub fn tester<'a>(&'a self, target: &'a System) -> Tester<'a> {
        Tester { model: &self.model, target }
    }

    pub fn edits(&self) -> Vec<Message> {
        self.mutants.iter().map(|it| Message::encode(&it.edits)).collect()
    }

    pub fn generate(
        &self,
        criteria: &[Criterion],
        k: u32,
        threads: usize,
    ) -> Result<(GenerateReport, Vec<Test>)> {
        let request = GenerateRequest {
            scenario: self.model.scenario.clone(),
            criteria: criteria.to_vec(),
            k,
            mutants: self.edits(),
            search: super::exact(),
            limits: limits(threads, Some(2_000)),
            ..GenerateRequest::default()
        };
        let host = Collector::default();
        let report = self.behaviour.generate(&request, &host)?;
        Ok((report, host.into_tests()))
    }

    /// For the message of a failure.
    pub fn describe(&self, mutant: Option<&Mutant>) -> String {
        let Scenario { roles, observed, unspecified, faults, .. } = &self.model.scenario;
        let faults = Vec::from_iter(faults.iter().map(|it| &it.when.text));
        format!(
            "seed {}\n{}\n{roles:?}, observing {observed:?}, {unspecified:?}, {faults:?}\n{:?}",
            self.seed,
            crate::files::summary(&self.model.net).join("\n"),
            mutant.map(|it| &it.edits)
        )
    }

    pub fn note_features(&self, seen: &mut Seen) {
        let (System { net, scenario, .. }, sound) = (&self.model, self.is_sound());
        let arcs = || net.transitions.iter().flat_map(|it| &it.arcs);
        let features = [
            ("weight", arcs().any(|arc| arc.weight > 1)),
            ("inhibitor arc", arcs().any(|arc| arc.kind == ArcKind::Inhibitor)),
            ("read arc", arcs().any(|arc| arc.kind == ArcKind::Read)),
            ("reset arc", arcs().any(|arc| arc.kind == ArcKind::Reset)),
            ("capacity", net.places.iter().any(|it| it.capacity.is_some())),
            ("priority", net.transitions.iter().any(|it| !it.yields_to.is_empty())),
            ("silent action", scenario.roles.contains(&Role::Silent)),
            ("output", scenario.roles.contains(&Role::Output)),
            ("shared action", net.actions.len() < net.transitions.len()),
            ("partial observation", scenario.observed.len() < net.places.len()),
            ("free inputs", self.is_free()),
        ];
        features.into_iter().for_each(|(kind, present)| seen.note(kind, sound && present));
    }
}

fn scenario(rng: &mut Rng, net: &Net) -> Scenario {
    let (autonomous, partial) = (rng.bool(), rng.bool());
    let role = |silent| match rng.u8(..8) {
        0 | 1 if autonomous => Role::Output,
        2 if autonomous => Role::Silent,
        _ if silent => Role::Silent,
        _ => Role::Input,
    };
    let roles = net.actions.iter().map(|it| it.silent).map(role).collect();
    let mut observed: Vec<u32> = (0..net.places.len() as u32).collect();
    rng.shuffle(&mut observed);
    observed.truncate(if partial { rng.usize(1..observed.len()) } else { observed.len() });
    let unspecified = if rng.u8(..5) == 0 { Unspecified::Free } else { Unspecified::Ignored };
    let mut scenario =
        Scenario { roles, observed, unspecified, faults: Vec::new(), setup: Vec::new() };

    // Mostly, keep only the faults that the model avoids.
    let (wanted, careless) = (rng.usize(1..=2), rng.u8(..10) == 0);
    scenario.faults = (0..6).map(|_| fault(rng, net)).collect();
    let model = System::new(net.clone(), scenario.clone());
    let states = model.states();
    let avoided = |fault| careless || states.nearest(|it| model.at_fault(it, fault)).is_none();
    let faults = scenario.faults.iter().enumerate().filter(|it| avoided(it.0));
    Scenario { faults: faults.map(|it| it.1.clone()).take(wanted).collect(), ..scenario }
}

pub fn fault(rng: &mut Rng, net: &Net) -> Fault {
    let [a, b] = [(); 2].map(|()| &rng.choice(&net.places).unwrap().name);
    let n = rng.u32(1..=4);
    let text = match rng.u8(..7) {
        0 => "deadlock".into(),
        1 => format!("{a} >= {n}"),
        2 => format!("{a} >= 1 and {b} >= 1"),
        3 => format!("{a} + {b} = {}", n + 1),
        4 => format!("{a} = 0 and {b} = 0"),
        5 => format!("{a} - {b} > {n}"),
        _ => format!("{a} mod 4 = 3 or {b} > 9"),
    };
    Fault { name: text.clone(), when: Snippet::new("fault", text), watched: false }
}
