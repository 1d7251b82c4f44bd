//! Arguments, outputs, run-time errors and criteria, on seeded machines against a plain reference.

mod criteria;
mod machine;
mod mutants;
mod random;
mod reference;
mod steps;
mod subject;

use fastrand::Rng;
use mutrig_sdk::{
    CoverageRequest, Criterion, Event, GenerateReport, GenerateRequest, Limits, Message, Result,
    Test,
};
use mutrig_search::Job;

use crate::{Collector, LIMITS};
use machine::Machine;
use subject::Subject;

/// Tries the property on the machines that cannot crash. Most of them must be of use to it.
fn for_sound(seeds: u64, samples: bool, mut property: impl FnMut(&Subject, &mut Rng) -> bool) {
    let used = |&seed: &u64| {
        let mut rng = Rng::with_seed(seed);
        let subject = random::subject(&mut rng, samples);
        println!("seed {seed}");
        !reference::states(&subject).contains_key(&None) && property(&subject, &mut rng)
    };
    assert!((0..seeds).filter(used).count() as u64 > seeds / 3);
}

fn is_deterministic(subject: &Subject) -> bool {
    let (states, inputs) = (reference::states(subject), subject.inputs());
    let has_one_run =
        |state, input| reference::runs(&subject.machine, state, Some(input)).len() == 1;
    states.keys().flatten().all(|&state| inputs.iter().all(|input| has_one_run(state, input)))
}

fn random_test(subject: &Subject, rng: &mut Rng) -> Vec<Event> {
    (0..rng.u8(..12)).filter_map(|_| rng.choice(subject.inputs())).collect()
}

fn request(criteria: &[Criterion], mutants: &[Machine]) -> GenerateRequest {
    let mutants = mutants.iter().map(Message::encode).collect();
    GenerateRequest {
        criteria: criteria.to_vec(),
        mutants,
        limits: LIMITS,
        ..GenerateRequest::default()
    }
}

fn generate(subject: &Subject, request: &GenerateRequest) -> (GenerateReport, Vec<Test>) {
    let host = Collector::default();
    let report = mutrig_search::generate(subject, request, &Job::new(request.limits, &host));
    (report.unwrap(), host.tests.into_inner().unwrap())
}

fn measure(
    subject: &Subject,
    goals: GenerateRequest,
    tests: &[Vec<Event>],
) -> Result<GenerateReport> {
    let request = CoverageRequest { goals, tests: tests.to_vec() };
    mutrig_search::coverage(subject, &request, &Job::new(Limits::default(), &Collector::default()))
}

fn inputs(tests: Vec<Test>) -> Vec<Vec<Event>> {
    tests.into_iter().map(|test| test.inputs).collect()
}
