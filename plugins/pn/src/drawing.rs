use mutrig_draw::{Drawing, Edge, Head, Node, Shape};
use mutrig_sdk::views::net::{ArcKind, Net, Place};

/// The net's picture. Its nodes are the places and then the transitions, in order.
pub fn drawing(net: &Net) -> Drawing {
    let mut drawing = Drawing { name: net.name.clone(), sideways: true, ..Drawing::default() };
    let place =
        |place| Node { label: place_label(place), shape: Shape::Ellipse, ..Node::default() };
    drawing.nodes.extend(net.places.iter().map(place));
    for transition in &net.transitions {
        let (action, node) = (&net.actions[transition.action as usize], drawing.nodes.len());
        let label = action.name.clone();
        drawing.nodes.push(Node { label, shaded: action.silent, ..Node::default() });
        for arc in &transition.arcs {
            let place = arc.place as usize;
            let ends = if arc.kind == ArcKind::Output { [node, place] } else { [place, node] };
            let head = match arc.kind {
                ArcKind::Input | ArcKind::Output => Head::Arrow,
                ArcKind::Read => Head::Dot,
                ArcKind::Inhibitor => Head::Ring,
                ArcKind::Reset => Head::DoubleArrow,
            };
            let label = if arc.weight > 1 { arc.weight.to_string() } else { String::new() };
            drawing.edges.push(Edge { ends, label, head, dashed: false });
        }
        for &higher in &transition.yields_to {
            let ends = [net.places.len() + higher as usize, node];
            drawing.edges.push(Edge { ends, dashed: true, ..Edge::default() });
        }
    }
    drawing
}

fn place_label(place: &Place) -> String {
    let tokens = match place.tokens {
        0 => None,
        few @ 1..=3 => Some("●".repeat(few as usize)),
        many => Some(format!("{many} ●")),
    };
    let capacity = place.capacity.map(|capacity| format!("at most {capacity}"));
    [Some(place.name.clone()), tokens, capacity]
        .into_iter()
        .flatten()
        .collect::<Vec<_>>()
        .join("\n")
}
