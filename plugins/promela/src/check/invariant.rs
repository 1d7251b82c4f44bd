//! Puts questions about a formula's single states to the search for bad states, which is quicker.

use mutrig_sdk::Result;
use mutrig_search::Job;
use mutrig_search::ltl::Formula::{Always, Atom, Eventually, Not};

use super::{Cause, Condition, Fault, Options, Property, Report};
use crate::machine::Machine;
use crate::spec::Spec;

/// Checks a formula of the form `[] p` or `!<> p`. `None` for any other.
pub fn check(spec: &Spec, index: u32, options: &Options, job: &Job) -> Option<Result<Report>> {
    let formula = &spec.formulas[index as usize];
    let is_bad = match &formula.temporal {
        Always(inner) if **inner == Atom(0) => false,
        Not(inner) if **inner == Eventually(Box::new(Atom(0))) => true,
        _ => return None,
    };
    let atom = formula.atoms[0].clone();
    let holds = move |machine: &Machine| Ok((machine.observe(&atom)? != 0) == is_bad);
    Some(seek(spec, index, Box::new(holds), options, job))
}

/// Finds the way to a state in which the formula cannot be evaluated.
pub fn undefined(spec: &Spec, index: u32, options: &Options, job: &Job) -> Result<Report> {
    let atoms = spec.formulas[index as usize].atoms.clone();
    let holds = move |machine: &Machine| {
        atoms.iter().try_fold(false, |_, atom| machine.observe(atom).map(|_| false))
    };
    seek(spec, index, Box::new(holds), options, job)
}

fn seek(
    spec: &Spec,
    index: u32,
    holds: Box<Condition>,
    options: &Options,
    job: &Job,
) -> Result<Report> {
    let formula = &spec.formulas[index as usize];
    let faults = [Fault::When { holds, reads: formula.atoms.clone() }];
    let mut report = super::check_one(spec, Property::Faults(&faults), options, job)?;
    for violation in &mut report.violations {
        violation.cause = match violation.cause {
            Cause::Fault(_) => Cause::Formula(index),
            Cause::Undefined(failure, _) => Cause::Undefined(failure, Some(formula.span)),
            other => other,
        };
    }
    Ok(report)
}
