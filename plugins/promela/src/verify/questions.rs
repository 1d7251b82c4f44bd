//! What is asked of a model: the faults and the formula that were given, or else its own properties.

use mutrig_input::{Result, Snippet};
use mutrig_sdk as sdk;

use super::faults;
use crate::check::{Fault, Property};
use crate::compile;
use crate::spec::Spec;
use crate::syntax::{Name, Program, Unit};

pub struct Questions {
    pub spec: Spec,
    pub faults: Vec<Fault>,
    formula: Option<Property<'static>>,
}

impl Questions {
    /// `ltl` is a formula, or the name of one of the model's formulas and never claims.
    pub fn new(program: &Program, faults: &[sdk::Fault], ltl: Option<&Snippet>) -> Result<Self> {
        let spec = compile(program)?;
        let named = ltl.and_then(|ltl| named(&spec, ltl.text.trim()));
        let read = Vec::from_iter(faults.iter().map(|fault| faults::read(&spec, &fault.when)));
        // What is written in Promela is compiled as a further formula of the model.
        let unread = faults
            .iter()
            .zip(&read)
            .filter_map(|(fault, read)| Some((&fault.when, Some(read.as_ref().err()?))));
        let snippets = Vec::from_iter(
            ltl.filter(|_| named.is_none()).map(|ltl| (ltl, None)).into_iter().chain(unread),
        );
        let mut added = spec.formulas.len() as u32..;
        let spec = if snippets.is_empty() { spec } else { extended(program, &snippets)? };
        let formula = ltl.and_then(|_| named.or_else(|| added.next().map(Property::Formula)));
        let read = read.into_iter().map(|read| {
            read.or_else(|error| {
                added
                    .next()
                    .and_then(|it| faults::of_formula(&spec.formulas[it as usize]))
                    .ok_or(error)
            })
        });
        Ok(Self { faults: read.collect::<Result<_>>()?, formula, spec })
    }

    pub fn are_given(&self) -> bool {
        self.formula.is_some() || !self.faults.is_empty()
    }

    pub fn properties(&self) -> Vec<Property<'_>> {
        if !self.are_given() {
            return Property::own(&self.spec);
        }
        let faults = (!self.faults.is_empty()).then_some(Property::Faults(&self.faults));
        faults.into_iter().chain(self.formula).collect()
    }
}

fn named(spec: &Spec, name: &str) -> Option<Property<'static>> {
    Property::own(spec).into_iter().find(|property| match *property {
        Property::Formula(formula) => spec.formulas[formula as usize].name == name,
        Property::Claim(claim) => spec.proctypes[claim as usize].name == name,
        _ => false,
    })
}

/// Each text comes with the error to give if it is not Promela either.
fn extended(
    program: &Program,
    texts: &[(&Snippet, Option<&mutrig_input::Diagnostic>)],
) -> Result<Spec> {
    let mut program = program.clone();
    for (index, &(text, error)) in texts.iter().enumerate() {
        let formula = program.formula(text).map_err(|own| error.cloned().unwrap_or(own))?;
        let name = if error.is_some() {
            format!("fault {index}")
        } else {
            format!("({})", text.text.trim())
        };
        program.units.push(Unit::Ltl { name: Name { text: name, span: formula.span }, formula });
    }
    compile(&program)
}
