//! A net as a VDM++ class. A place is a variable, and an action is an operation that fires the
//! first of its transitions that is enabled, and says whether there was one.

use mutrig_sdk::File;
use mutrig_sdk::views::net::Net;
use mutrig_vdm::Program;
use mutrig_vdm::vdmpp::{Class, Parameters, branches, conjunction};

use super::{needs, tokens_after};
use crate::firing::Rule;

/// The program's rules, if it has any, are those of the transitions. Its supplied names go through
/// the places once or twice.
pub fn vdmpp(net: &Net, program: &Program) -> File {
    let mut class = Class::new(program);
    let places = Vec::from_iter(net.places.iter().map(|place| class.member(&place.name)));
    let operations = Vec::from_iter(net.actions.iter().map(|action| class.member(&action.name)));
    for (identifier, place) in places.iter().zip(&net.places) {
        class.add_variable(identifier, "nat", &place.tokens.to_string());
    }
    class.supplied = [&places[..], &places[..]].concat();

    let rules = Vec::from_iter(net.transitions.iter().map(|it| Rule::of(net, it)));
    let ready = |class: &mut Class, transition: usize, parameters: &Parameters| {
        let tokens =
            rules[transition].links.iter().flat_map(|it| needs(&places[it.place as usize], it));
        conjunction(tokens.chain(class.guard(transition, parameters)))
    };
    let mut transitions = vec![Vec::new(); operations.len()];
    rules
        .iter()
        .enumerate()
        .for_each(|(index, rule)| transitions[rule.action as usize].push(index));
    for (operation, transitions) in operations.iter().zip(transitions) {
        let parameters = transitions.first().map(|&it| class.parameters(it)).unwrap_or_default();
        let choice = |transition: usize| {
            let mut condition = ready(&mut class, transition, &parameters);
            for &superior in &net.transitions[transition].yields_to {
                condition +=
                    &format!(" and not ({})", ready(&mut class, superior as usize, &parameters));
            }
            let mut statements = class.action(transition, &parameters);
            for link in rules[transition].changes() {
                let place = &places[link.place as usize];
                statements.push(format!("{place} := {}", tokens_after(place, link)));
            }
            statements.push("return true".into());
            (condition, statements)
        };
        let body =
            branches(transitions.into_iter().map(choice).collect(), vec!["return false".into()]);
        class.add_operation("public", operation, &parameters, "bool", &body);
    }
    class.finish(if net.name.is_empty() { "Net" } else { &net.name }, Vec::new())
}
