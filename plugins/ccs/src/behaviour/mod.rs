//! What processes do, in the terms of the daemon and the search crate.
//!
//! A model meets three kinds of surroundings. `check` gives it none. Tests take the ends that it
//! leaves open (`system`), with `samples` for values. A live program is its `partner`.

mod design;
mod partner;
mod samples;
mod signature;
mod system;

use std::sync::Arc;

use mutrig_sdk::{
    Behaviour, CheckReport, CheckRequest, CoverageRequest, GenerateReport, GenerateRequest, Host,
    ImitateRequest, Oracle, Partner, PartnerRequest, Result, Role, Scenario, Signature, Walk,
    WalkRequest,
};

pub use design::Design;
use system::Variant;

pub struct Processes {
    design: Arc<Design>,
    alone: Box<dyn Behaviour>,
    tested: Box<dyn Behaviour>,
}

impl Processes {
    pub fn of(design: &Arc<Design>) -> Self {
        let [alone, tested] = [false, true].map(|tested| {
            let design = design.clone();
            mutrig_search::behaviour(design.signature.clone(), move |scenario| {
                Variant::original(design.clone(), scenario, tested)
            })
        });
        Self { design: design.clone(), alone, tested }
    }
}

impl Behaviour for Processes {
    fn signature(&self) -> Result<Signature> {
        self.tested.signature()
    }

    /// With every action an input, each step is one of its own, in any order.
    fn check(&self, request: &CheckRequest, host: &dyn Host) -> Result<CheckReport> {
        let roles = vec![Role::Input; request.scenario.roles.len()];
        let scenario =
            Scenario { roles, faults: request.scenario.faults.clone(), ..Scenario::default() };
        let mut report = self.alone.check(&CheckRequest { scenario, ..request.clone() }, host)?;
        report.notes.extend(self.design.unpartnered().map(|end| {
            let name = self.design.program.action_name(end.action);
            format!(
                "`{name}` never happens, since no process {} it",
                if end.sends { "receives" } else { "sends" }
            )
        }));
        Ok(report)
    }

    fn generate(&self, request: &GenerateRequest, host: &dyn Host) -> Result<GenerateReport> {
        self.tested.generate(request, host)
    }

    fn coverage(
        &self,
        request: &CoverageRequest,
        host: &dyn Host,
    ) -> Result<Option<GenerateReport>> {
        self.tested.coverage(request, host)
    }

    fn walk(&self, request: &WalkRequest, host: &dyn Host) -> Result<Option<Walk>> {
        self.tested.walk(request, host)
    }

    fn imitate(&self, request: &ImitateRequest, host: &dyn Host) -> Result<Vec<Vec<u32>>> {
        self.tested.imitate(request, host)
    }

    fn oracle(&self, scenario: &Scenario) -> Result<Box<dyn Oracle>> {
        self.tested.oracle(scenario)
    }

    fn partner(&self, request: &PartnerRequest) -> Result<Option<Box<dyn Partner>>> {
        partner::partner(&self.design, request)
    }
}
