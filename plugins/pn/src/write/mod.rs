//! The writers. But for VDM++, what they write reads back as the same net.

mod lola;
mod pnml;
mod promela;
mod tina;
mod vdmpp;

use mutrig_sdk::File;
use mutrig_sdk::views::net::{Arc, ArcKind, Net, Transition};

pub use promela::promela;
pub use vdmpp::vdmpp;

use crate::Format;
use crate::firing::Link;

/// Writes the net in that format or, if the format cannot express it, in PNML.
pub fn write(net: &Net, format: Format) -> File {
    match format {
        Format::Tina if tina::can_express(net) => file(".net", tina::lines(net)),
        Format::Lola if lola::can_express(net) => file(".lola", lola::lines(net)),
        _ => file(".pnml", pnml::lines(net)),
    }
}

fn file(ending: &str, lines: Vec<String>) -> File {
    File { name: ending.into(), bytes: (lines.join("\n") + "\n").into_bytes() }
}

fn action_name<'a>(net: &'a Net, transition: &Transition) -> &'a str {
    &net.actions[transition.action as usize].name
}

/// Whether the net has no capacity, no silent transition, and only arcs of these kinds.
fn is_plain(net: &Net, kinds: &[ArcKind]) -> bool {
    let plain = |it: &Transition| {
        !net.actions[it.action as usize].silent
            && it.arcs.iter().all(|arc| kinds.contains(&arc.kind))
    };
    net.places.iter().all(|place| place.capacity.is_none()) && net.transitions.iter().all(plain)
}

/// The arcs that come before a transition, and those that come after it.
fn sides(transition: &Transition) -> (Vec<&Arc>, Vec<&Arc>) {
    transition.arcs.iter().partition(|arc| arc.kind != ArcKind::Output)
}

/// What a link asks of its place, in the notation that VDM++ and Promela share.
fn needs(place: &str, link: &Link) -> impl Iterator<Item = String> + use<> {
    let least = (link.least > 0).then(|| format!("{place} >= {}", link.least));
    least.into_iter().chain(link.is_capped().then(|| format!("{place} <= {}", link.most)))
}

fn tokens_after(place: &str, link: &Link) -> String {
    match link.delta {
        delta if link.clears => delta.to_string(),
        delta if delta < 0 => format!("{place} - {}", -delta),
        delta => format!("{place} + {delta}"),
    }
}
