mod actions;
mod arguments;
mod formulas;
mod hostile;
mod mutants;
mod random;
mod support;
mod traces;

use mutrig_input::{Result, Snippet};
use mutrig_vdm::{Formula, Scope};

const NAMES: [&str; 7] = ["a", "b", "c", "door open", "idle.0", "Tür", "set"];

fn parse(text: &str) -> Result<Formula> {
    let scope: Scope = NAMES.into_iter().zip(0..).collect();
    Formula::parse(&Snippet::new("fault", text), &scope)
}
