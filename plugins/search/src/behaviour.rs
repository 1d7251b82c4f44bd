//! All that the daemon asks of a formalism, answered from its [`Model`].

use mutrig_sdk::{
    Behaviour, CheckReport, CheckRequest, CoverageRequest, Event, GenerateReport, GenerateRequest,
    Host, ImitateRequest, Method, Oracle, Position, Result, Role, Scenario, Signature, Violation,
    Walk, WalkRequest,
};

use crate::{Job, Model, colony, ltl};

/// The name of a silent action with which a system begins. It is no step of a violation.
pub const START: &str = "(start)";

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

impl<F> Searched<F> {
    /// A formula can speak of outputs, so its counterexample keeps them.
    fn hide_outputs<M: Model>(&self, violations: &mut [Violation]) {
        let is_step = |it: &Event| self.signature.actions[it.action as usize].role != Role::Output;
        for violation in
            violations.iter_mut().filter(|it| !M::OUTPUTS_ARE_STEPS && it.kind != "ltl")
        {
            violation.steps.retain(is_step);
        }
    }

    fn hide_start(&self, violations: &mut [Violation]) {
        let is_start = |it: &Event| self.signature.actions[it.action as usize].name == START;
        for violation in violations.iter_mut().filter(|it| it.steps.first().is_some_and(is_start)) {
            violation.steps.remove(0);
            violation.cycle = violation.cycle.map(|step| step.saturating_sub(1));
        }
    }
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
        let job = Job::new(request.limits, host);
        if request.non_progress {
            let error =
                Position::whole("--non-progress").error("this model has no progress labels");
            return Err(error.help("state what must recur with --ltl '[]<> …'").into());
        }
        if request.search.method == Method::Colony && (request.full || request.ltl.is_some()) {
            let message = "an ant colony can neither count all states nor check a formula";
            return Err(Position::whole("--search aco").error(message).into());
        }
        let mut report = match &request.ltl {
            Some(formula) => ltl::check(&self.model, &self.signature, formula, request, &job),
            None => colony::check(|| (self.model)(&request.scenario), request, &job),
        }?;
        self.hide_start(&mut report.violations);
        self.hide_outputs::<M>(&mut report.violations);
        Ok(report)
    }

    fn generate(&self, request: &GenerateRequest, host: &dyn Host) -> Result<GenerateReport> {
        let job = Job::new(request.limits, host);
        let model = (self.model)(&request.scenario)?;
        let note = model.sampling_note().filter(|_| !request.mutants.is_empty());
        let mut report = model.generate(request, &job)?;
        report.notes.extend(note);
        self.hide_start(&mut report.violations);
        self.hide_outputs::<M>(&mut report.violations);
        Ok(report)
    }

    fn coverage(
        &self,
        request: &CoverageRequest,
        host: &dyn Host,
    ) -> Result<Option<GenerateReport>> {
        let job = Job::new(request.goals.limits, host);
        crate::coverage(&(self.model)(&request.goals.scenario)?, request, &job).map(Some)
    }

    fn walk(&self, request: &WalkRequest, host: &dyn Host) -> Result<Option<Walk>> {
        let job = Job::new(request.limits, host);
        crate::generate::walk(&(self.model)(&request.scenario)?, request, &job).map(Some)
    }

    fn imitate(&self, request: &ImitateRequest, host: &dyn Host) -> Result<Vec<Vec<u32>>> {
        crate::imitate(&(self.model)(&request.scenario)?, request, &Job::new(request.limits, host))
    }

    fn oracle(&self, scenario: &Scenario) -> Result<Box<dyn Oracle>> {
        Ok(crate::oracle((self.model)(scenario)?))
    }
}
