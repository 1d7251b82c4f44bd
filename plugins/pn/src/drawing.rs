use mutrig_draw::{Drawing, Edge, Head, Node, Parts, Shape};
use mutrig_sdk::views::net::{ArcKind, Net, Place};

/// The net's picture. Its nodes are the places and then the transitions, in order.
pub fn drawing(net: &Net) -> Drawing {
    let mut drawing = Drawing { name: net.name.clone(), cyclic: true, ..Drawing::default() };
    drawing.nodes.extend(net.places.iter().zip(0..).map(place));
    for (transition, index) in net.transitions.iter().zip(0..) {
        let parts = || Parts { transitions: vec![index], ..Parts::default() };
        let (action, node) = (&net.actions[transition.action as usize], drawing.nodes.len());
        let label = action.name.clone();
        drawing.nodes.push(Node {
            label,
            shaded: action.silent,
            parts: parts(),
            ..Node::default()
        });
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
            drawing.edges.push(Edge { ends, label, head, dashed: false, parts: parts() });
        }
        for &higher in &transition.yields_to {
            let ends = [net.places.len() + higher as usize, node];
            drawing.edges.push(Edge { ends, dashed: true, ..Edge::default() });
        }
    }
    drawing
}

fn place((place, index): (&Place, u32)) -> Node {
    let capacity = place.capacity.map(|capacity| format!("\nat most {capacity}"));
    Node {
        label: place.name.clone() + &capacity.unwrap_or_default(),
        shape: Shape::Ellipse,
        tokens: place.tokens,
        parts: Parts { tokens: Some(index), ..Parts::default() },
        ..Node::default()
    }
}
