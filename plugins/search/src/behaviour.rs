//! All that the daemon asks of a formalism, answered from its [`Model`].

use mutrig_sdk::{
    Behaviour, CheckReport, CheckRequest, CoverageRequest, GenerateReport, GenerateRequest, Host,
    ImitateRequest, Oracle, Result, Scenario, Signature,
};

use crate::{Job, Model};

/// `model` makes the model as a scenario drives it, and reports the faults that it cannot read.
pub fn behaviour<M: Model + Send + 'static>(
    signature: Signature,
    model: impl Fn(&Scenario) -> Result<M> + Send + Sync + 'static,
) -> Box<dyn Behaviour> {
    Box::new(Searched { signature, model })
}

struct Searched<F> {
    signature: Signature,
    model: F,
}

impl<M, F> Behaviour for Searched<F>
where
    M: Model + Send + 'static,
    F: Fn(&Scenario) -> Result<M> + Send + Sync,
{
    fn signature(&self) -> Result<Signature> {
        Ok(self.signature.clone())
    }

    fn check(&self, request: &CheckRequest, host: &dyn Host) -> Result<CheckReport> {
        (self.model)(&request.scenario)?.check(request, &Job::new(request.limits, host))
    }

    fn generate(&self, request: &GenerateRequest, host: &dyn Host) -> Result<GenerateReport> {
        (self.model)(&request.scenario)?.generate(request, &Job::new(request.limits, host))
    }

    fn coverage(
        &self,
        request: &CoverageRequest,
        host: &dyn Host,
    ) -> Result<Option<GenerateReport>> {
        let job = Job::new(request.goals.limits, host);
        crate::coverage(&(self.model)(&request.goals.scenario)?, request, &job).map(Some)
    }

    fn imitate(&self, request: &ImitateRequest, host: &dyn Host) -> Result<Vec<Vec<u32>>> {
        crate::imitate(&(self.model)(&request.scenario)?, request, &Job::new(request.limits, host))
    }

    fn oracle(&self, scenario: &Scenario) -> Result<Box<dyn Oracle>> {
        Ok(crate::oracle((self.model)(scenario)?))
    }
}
