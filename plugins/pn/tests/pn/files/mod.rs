mod pnml;
mod text;
mod writers;

use mutrig_sdk::views::net::{Arc, Net};

/// All that a net means, in one line for each node.
pub fn summary(net: &Net) -> Vec<String> {
    let places = net.places.iter().map(|place| {
        let capacity = place.capacity.map(|it| format!("/{it}")).unwrap_or_default();
        format!("{}={}{capacity}", place.name, place.tokens)
    });
    let transitions = net.transitions.iter().map(|transition| {
        let action = &net.actions[transition.action as usize];
        let mut arcs = transition.arcs.clone();
        arcs.sort_by_key(|arc| (arc.kind, arc.place));
        let arc = |it: &Arc| {
            format!(" {:?} {}*{}", it.kind, net.places[it.place as usize].name, it.weight)
        };
        let mut line = format!("{}{}:", action.name, if action.silent { " (silent)" } else { "" });
        line.extend(arcs.iter().map(arc));
        line.extend(transition.yields_to.iter().map(|higher| format!(" <{higher}")));
        line
    });
    places.chain(transitions).collect()
}

fn read(name: &str, text: &str) -> Net {
    mutrig_pn::read(&crate::file(name, text)).unwrap()
}

#[track_caller]
fn assert_refused(name: &str, text: &str, expected: &str) {
    let error = mutrig_pn::read(&crate::file(name, text)).unwrap_err().to_string();
    assert!(error.starts_with(&format!("{name}:")) && error.contains(expected), "{error}");
}
