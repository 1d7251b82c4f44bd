//! The operators that pair everything with everything take a sample of a large net.

use mutrig_sdk::Sample;
use mutrig_sdk::views::net::Net;

/// Each transition can gain an input or an output, and each arc can move.
pub fn places_for_arcs(net: &Net) -> Sample {
    Sample::new(net.transitions.iter().map(|it| it.arcs.len().max(2)).sum(), net.places.len())
}

pub fn places_for_tokens(net: &Net) -> Sample {
    Sample::new(net.places.iter().filter(|it| it.tokens > 0).count(), net.places.len())
}

pub fn pairs_of_actions(net: &Net) -> Sample {
    Sample::new(net.actions.len() / 2, net.actions.len())
}

/// Present if the net is too large for all its mutants to be made.
pub fn sampling_note(net: &Net) -> Option<String> {
    Sample::note(&[places_for_arcs(net), places_for_tokens(net), pairs_of_actions(net)])
}
