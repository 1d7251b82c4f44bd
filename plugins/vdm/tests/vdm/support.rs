//! Programs from a few words.

use mutrig_input::{Result, Snippet};
use mutrig_vdm::{Data, Declarations, Listing, Program, RuleText, nothing_supplied};

/// Each rule is its parameters, guard and action.
pub fn listing(declarations: &str, rules: &[[&str; 3]]) -> Listing {
    let rule = |(index, [parameters, guard, action]): (usize, &[&str; 3])| RuleText {
        name: format!("t{index}"),
        parameters: Snippet::new("parameters", *parameters),
        guard: Snippet::new("guard", *guard),
        action: Snippet::new("action", *action),
    };
    let text = Snippet::new("note", declarations);
    Listing {
        declarations: vec![Declarations { variable: None, text }],
        supplied: Vec::new(),
        rules: rules.iter().enumerate().map(rule).collect(),
    }
}

pub fn compile(declarations: &str, rules: &[[&str; 3]]) -> Result<Program> {
    Program::compile(&listing(declarations, rules))
}

/// The variables after the action, or what went wrong.
pub fn after(declarations: &str, action: &str) -> String {
    let run = |program: Program| {
        let (store, _) = program.fire(0, &program.initial(), &[], &nothing_supplied)?.unwrap();
        let mut bytes = Vec::new();
        program.encode(&store, &mut bytes);
        assert_eq!(program.decode(&mut &bytes[..]), store);
        Ok(program.describe(&store))
    };
    compile(declarations, &[["", "", action]]).and_then(run).unwrap_or_else(|it| it.to_string())
}

pub fn ints(numbers: &[i64]) -> Vec<Data> {
    numbers.iter().copied().map(Data::Int).collect()
}
