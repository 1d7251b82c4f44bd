//! What an extended net does, in the terms of the search crate. A state is a marking, and then the
//! values of the variables.

mod original;
mod variant;

use std::sync::Arc;

use mutrig_pn::firing::Rules;
use mutrig_sdk::views::extended::ExtendedNet;
use mutrig_sdk::{Action, Behaviour, Position, Result, Role, Signature};
use mutrig_vdm::{Ledger, Listing, Program};

use crate::code;
use crate::read::Dictionary;
use original::Original;

/// What all scenarios share.
pub struct Compiled {
    pub view: ExtendedNet,
    pub program: Program,
    pub position: Position,
    dictionary: Option<Dictionary>,
    rules: Rules,
    ledger: Ledger,
    /// The net's actions and places come first, and then the code's outputs and variables.
    signature: Signature,
    /// Whether any guard or action reads a place.
    reads_places: bool,
}

impl Compiled {
    pub fn new(
        view: ExtendedNet,
        dictionary: Option<Dictionary>,
        position: Position,
    ) -> Result<Self> {
        let (program, rules) = (code::compile(&view)?, Rules::of(&view.net));
        let (ledger, signature) = (Ledger::new(&program), signature(&view, &rules, &program));
        let blind = Listing { supplied: Vec::new(), ..code::listing(&view) };
        let reads_places = Program::compile(&blind).is_err();
        Ok(Self { view, program, position, dictionary, rules, ledger, signature, reads_places })
    }
}

pub fn behaviour(compiled: Arc<Compiled>) -> Box<dyn Behaviour> {
    let signature = compiled.signature.clone();
    mutrig_search::behaviour(signature, move |scenario| Original::new(compiled.clone(), scenario))
}

fn signature(view: &ExtendedNet, rules: &Rules, program: &Program) -> Signature {
    let mut signature = mutrig_pn::signature(&view.net, rules);
    for (index, transition) in view.net.transitions.iter().enumerate().rev() {
        let action = &mut signature.actions[transition.action as usize];
        let rule = program.rule(index);
        action.parameters = rule.parameters.iter().map(|it| it.name.clone()).collect();
        action.inert &= rule.outline().statements.iter().all(|it| it.text() == "skip");
    }
    signature.actions.extend(program.outputs().iter().map(|output| Action {
        name: output.name.clone(),
        parameters: output.parameters.clone(),
        role: Role::Output,
        inert: false,
    }));
    signature.observables.extend(program.variables().iter().map(|it| it.name.clone()));
    Signature { words: program.words(), ..signature }
}
