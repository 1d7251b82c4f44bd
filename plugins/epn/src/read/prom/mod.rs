//! ProM's data nets. What a transition writes becomes its arguments.

mod dictionary;
mod expression;

use std::collections::{BTreeSet, HashMap};

pub use dictionary::Dictionary;
use mutrig_input::{Result, Snippet, Source};
use mutrig_pn::pnml::Element;
use mutrig_sdk::Span;
use mutrig_sdk::views::extended::{ExtendedNet, Inscription};
use mutrig_sdk::views::net::Net;

pub fn variables(root: Element) -> impl Iterator<Item = Element> {
    root.descendants("variables").flat_map(|variables| variables.all("variable"))
}

pub fn read(source: &Source, root: Element, mut net: Net) -> Result<(ExtendedNet, Dictionary)> {
    let snippet =
        |(text, at): (String, Span)| Snippet { text, at: source.position(at.start as usize) };
    let by_start: HashMap<u32, Element> =
        root.descendants("transition").map(|it| (it.span().start, it)).collect();
    let elements = Vec::from_iter(net.transitions.iter().map(|it| by_start[&it.span.start]));
    let guards = Vec::from_iter(elements.iter().map(|it| Vec::from_iter(it.guards().map(snippet))));
    let declared = variables(root).map(|it| (it, source.position(it.span().start as usize)));
    let dictionary = Dictionary::new(declared.collect(), guards.iter().flatten())?;

    let mut inscriptions = Vec::new();
    let mut arguments = vec![BTreeSet::new(); net.actions.len()];
    for ((transition, element), guards) in net.transitions.iter().zip(elements).zip(guards) {
        let names = element.values("writeVariable").map(snippet);
        let mut written = names.map(|name| dictionary.index(&name)).collect::<Result<_>>()?;
        let guard = dictionary.guard(&guards, &mut written)?;
        let assignments = written.iter().map(|&it| dictionary.assignment(it));
        let code = |text| snippet((text, transition.span));
        let action = code(assignments.collect::<Vec<_>>().join("; "));
        inscriptions.push(Inscription { guard: code(guard), action, ..Inscription::default() });
        arguments[transition.action as usize].extend(written);
    }
    for (transition, inscription) in net.transitions.iter().zip(&mut inscriptions) {
        let parameters = arguments[transition.action as usize].iter();
        let parameters = Vec::from_iter(parameters.map(|&it| dictionary.parameter(it)));
        inscription.parameters = snippet((parameters.join(", "), transition.span));
    }
    // The values have to come from somewhere, and a target cannot be told to choose them.
    for (action, arguments) in net.actions.iter_mut().zip(arguments) {
        action.silent &= arguments.is_empty();
    }
    let declarations = dictionary.declarations.clone();
    Ok((ExtendedNet { net, declarations, inscriptions }, dictionary))
}
