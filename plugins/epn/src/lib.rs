//! Extended Petri nets for mutrig: nets whose transitions have arguments, guards and actions.
//!
//! The net, its firing rule and its operators are those of `mutrig-pn`, and the code and its
//! operators those of `mutrig-vdm`.

mod behaviour;
mod code;
mod drawing;
mod edit;
mod model;
mod read;
mod write;

use mutrig_sdk::Plugin;

/// The `epn` formalism, and the operators on its code.
pub fn plugin() -> Plugin {
    let operators = mutrig_vdm::operators(code::listing, code::edits);
    Plugin::default().formalism(model::ExtendedNets).operators(operators)
}
