//! What a net does, in the terms of the search crate.
//!
//! - `rule` and `marking`: how one transition fires.
//! - `original` and `variant`: the net and its mutants, as a scenario drives them.
//! - `census`: where each mutant first leaves the net.
//! - `packed`: the same firing on bit fields, for `check`.
//! - `fault`, `pursuit` and `ceilings`: how a mutant reaches a fault, or why it cannot.

mod ceilings;
mod census;
mod fault;
mod marking;
mod original;
mod packed;
mod pursuit;
mod rule;
mod variant;

use std::sync::Arc;

use mutrig_sdk::views::net::Net;
use mutrig_sdk::{
    Action, Behaviour, CheckReport, CheckRequest, GenerateReport, GenerateRequest, Host,
    ImitateRequest, Oracle, Position, Result, Role, Scenario, Signature,
};
use mutrig_search::Job;

use original::Original;
use rule::Rules;

/// The most states of `check` where outputs make it go step by step, unless the job says otherwise.
const STEPWISE_STATES: u64 = 5_000_000;
/// The most markings that `generate` searches for a fault of the net itself.
const VERIFIED_STATES: u64 = 5_000_000;
/// The same where tests do not see all markings, and that search only helps to prove mutants harmless.
const UNSETTLED_STATES: u64 = 50_000;

pub struct NetBehaviour(Arc<Compiled>);

/// What all scenarios share.
struct Compiled {
    net: Net,
    rules: Rules,
    signature: Signature,
    position: Position,
}

impl NetBehaviour {
    pub fn new(net: Net, position: Position) -> Self {
        let rules = Rules::of(&net);
        let signature = signature(&net, &rules);
        Self(Arc::new(Compiled { net, rules, signature, position }))
    }

    fn original(&self, scenario: &Scenario) -> Result<Original> {
        Original::new(self.0.clone(), scenario)
    }
}

fn signature(net: &Net, rules: &Rules) -> Signature {
    let actions = net.actions.iter().map(|action| Action {
        name: action.name.clone(),
        parameters: Vec::new(),
        role: if action.silent { Role::Silent } else { Role::Input },
        inert: true,
    });
    let mut actions: Vec<Action> = actions.collect();
    for rule in rules.all.iter().filter(|rule| rule.changes().next().is_some()) {
        actions[rule.action as usize].inert = false;
    }
    let observables = net.places.iter().map(|it| it.name.clone()).collect();
    Signature { actions, observables, ..Signature::default() }
}

impl Behaviour for NetBehaviour {
    fn signature(&self) -> Result<Signature> {
        Ok(self.0.signature.clone())
    }

    fn check(&self, request: &CheckRequest, host: &dyn Host) -> Result<CheckReport> {
        let (original, job) = (self.original(&request.scenario)?, Job::new(request.limits, host));
        if request.scenario.roles.contains(&Role::Output) {
            mutrig_search::check(&original, request.full, job.states_or(STEPWISE_STATES), &job)
        } else {
            packed::check(&original, request.full, job.states_or(u64::MAX), &job)
        }
    }

    fn generate(&self, request: &GenerateRequest, host: &dyn Host) -> Result<GenerateReport> {
        let mut original = self.original(&request.scenario)?;
        let job = Job::new(request.limits, host);
        if !request.scenario.faults.is_empty() {
            let Scenario { roles, setup, .. } = &request.scenario;
            let plain = setup.is_empty() && roles.iter().all(|&role| role == Role::Input);
            let states = if plain { VERIFIED_STATES } else { UNSETTLED_STATES };
            let report = packed::check(&original, false, job.states_or(states), &job)?;
            if plain && !report.violations.is_empty() {
                return Ok(mutrig_search::faulty_model(request, report.violations));
            }
            original.study(&report, &job)?;
        }
        mutrig_search::generate(&original, request, &job)
    }

    fn imitate(&self, request: &ImitateRequest, host: &dyn Host) -> Result<Vec<Vec<u32>>> {
        let original = self.original(&request.scenario)?;
        mutrig_search::imitate(&original, request, &Job::new(request.limits, host))
    }

    fn oracle(&self, scenario: &Scenario) -> Result<Box<dyn Oracle>> {
        Ok(mutrig_search::oracle(self.original(scenario)?))
    }
}
