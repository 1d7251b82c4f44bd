//! Fault expressions. They are VDM-SL over the globals, as for any model, or else Promela.

use mutrig_input::{Result, Snippet};
use mutrig_search::ltl;
use mutrig_vdm::{Condition, Data, Name, Store, Type};

use crate::check::Fault;
use crate::machine::{Failure, Machine};
use crate::spec::{Expr, Formula, Scalar, Spec};

/// Reads a fault in VDM-SL. A name that is not plain, such as `"table[2]"`, is quoted.
pub fn read(spec: &Spec, text: &Snippet) -> Result<Fault> {
    if text.text.trim() == "deadlock" {
        return Ok(Fault::Deadlock);
    }
    let mut globals = spec.observables();
    globals.retain(|(_, name, _)| text.text.contains(name.as_str()));
    let typed = |name: &String, scalar| {
        (
            name.clone(),
            if scalar == Scalar::Bool {
                Type::Bool
            } else {
                Type::Int(i32::MIN.into(), i32::MAX.into())
            },
        )
    };
    let mut supplied = Vec::from_iter(globals.iter().map(|(_, name, scalar)| typed(name, *scalar)));
    let mut sources =
        Vec::from_iter(globals.iter().map(|&(cell, _, scalar)| (Expr::Global(cell), scalar)));
    for (name, value) in spec.mtypes.iter().flat_map(|set| set.iter().zip(1..)) {
        supplied.push(typed(name, Scalar::Number));
        sources.push((Expr::Constant(value), Scalar::Number));
    }
    let condition = Condition::over(text, supplied)?;
    let source = |name| match name {
        Name::Supplied(index) | Name::Variable(index) => sources[index as usize].0.clone(),
    };
    let reads = condition.reads().into_iter().map(source).collect();
    let holds = move |machine: &Machine| {
        let supply = |index: u32| {
            let (source, scalar) = &sources[index as usize];
            let value = machine.observe(source).unwrap_or(0);
            if *scalar == Scalar::Bool { Data::Bool(value != 0) } else { Data::Int(value.into()) }
        };
        condition.holds(&Store::default(), &supply).map_err(|_| Failure::Undefined)
    };
    Ok(Fault::When { holds: Box::new(holds), reads })
}

/// `None` if the formula speaks of more than one state.
pub fn of_formula(formula: &Formula) -> Option<Fault> {
    let atom = formula.atoms.first().filter(|_| formula.temporal == ltl::Formula::Atom(0))?.clone();
    let holds = move |machine: &Machine| Ok(machine.observe(&atom)? != 0);
    Some(Fault::When { holds: Box::new(holds), reads: formula.atoms.clone() })
}
