//! How one input is delivered.

use mutrig_input::{Result, Snippet};
use mutrig_target::bindings;

use super::{Plan, Scoped, TriggerId};
use crate::expression::Assignments;
use crate::firmware::Scope;

pub struct Action {
    pub name: Snippet,
    /// Where it is delivered, if not wherever the last step ended.
    pub input: Option<TriggerId>,
    pub end: TriggerId,
    pub set: Scoped<Assignments>,
    pub clear: Scoped<Assignments>,
}

impl Action {
    pub fn new(binding: &bindings::Input, plan: &mut Plan) -> Result<Self> {
        let name = binding.action.clone();
        if let Some(send) = &binding.send {
            return Err(send.error("`send` needs a serial port").help("use `kind = \"serial\"`"));
        }
        let input = plan.add_location(&binding.input)?.or(plan.input);
        let end =
            plan.add_location(&binding.settled)?.or(plan.settled).or(input).ok_or_else(|| {
                let error = name.error(format!("nothing says where `{}` is delivered", name.text));
                error.help(
                    "add `input` to [bind]: where the firmware is about to take its next input",
                )
            })?;
        let compile = |trigger: Option<TriggerId>, texts| match trigger {
            Some(id) => plan.triggers[id].compile(&plan.firmware, |it| Assignments::new(texts, it)),
            None => Assignments::new(texts, Scope::global(&plan.firmware)).map(Scoped::anywhere),
        };
        let (set, clear) = (compile(input, &binding.set)?, compile(Some(end), &binding.clear)?);
        Ok(Self { name, input, end, set, clear })
    }
}
