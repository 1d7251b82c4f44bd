//! Two ways to place what is in one frame.

use dagre::graph::{Graph, GraphOptions};
use dagre::layout::types::LabelPos;
use dagre::{EdgeLabel, LayoutOptions, NodeLabel, RankDir};

use crate::geometry::Point;
use crate::spread::spread;

/// How far each of two arrows between the same boxes bends away from the other.
const BEND: f64 = 8.0;
/// A label up to this wide fits between two boxes.
const SHORT_LABEL: f64 = 32.0;

pub struct Arrow {
    /// Indices of boxes.
    pub ends: [usize; 2],
    /// The size of its label.
    pub label: Point,
}

pub struct Arrangement {
    pub centres: Vec<Point>,
    /// Each arrow's way, and the centre of its label. A loop's way is left open.
    pub arrows: Vec<(Vec<Point>, Point)>,
}

/// Most arrows point downwards.
pub fn in_rows(sizes: &[Point], arrows: &[Arrow]) -> Arrangement {
    let options = GraphOptions { directed: true, multigraph: true, compound: false };
    let mut graph = Graph::<NodeLabel, EdgeLabel>::with_options(options);
    for (id, &[width, height]) in sizes.iter().enumerate() {
        graph.set_node(id.to_string(), Some(NodeLabel { width, height, ..Default::default() }));
    }
    let keys = |id: usize| [arrows[id].ends[0], arrows[id].ends[1], id].map(|it| it.to_string());
    for (id, &Arrow { label: [width, height], .. }) in arrows.iter().enumerate() {
        let label = EdgeLabel { width, height, labelpos: LabelPos::Center, ..Default::default() };
        let [from, to, name] = keys(id);
        graph.set_edge(from, to, Some(label), Some(&name));
    }
    let options =
        LayoutOptions { rankdir: RankDir::TB, nodesep: 30.0, ranksep: 44.0, ..Default::default() };
    dagre::layout(&mut graph, Some(options));

    let centre = |id: usize| {
        let centre = graph.node(&id.to_string()).map_or([None; 2], |it| [it.x, it.y]);
        centre.map(Option::unwrap_or_default)
    };
    let arrow = |id: usize| {
        let [from, to, name] = keys(id);
        let laid = graph.edge(&from, &to, Some(&name)).cloned().unwrap_or_default();
        let way = laid.points.iter().map(|it| [it.x, it.y]).collect();
        (way, laid.x.zip(laid.y).map_or(centre(arrows[id].ends[0]), Into::into))
    };
    Arrangement {
        centres: (0..sizes.len()).map(centre).collect(),
        arrows: (0..arrows.len()).map(arrow).collect(),
    }
}

/// Arrows point anywhere. Each long label is a box on its arrow's way.
pub fn freely(sizes: &[Point], arrows: &[Arrow]) -> Arrangement {
    let (mut boxes, mut lines, mut labels) = (sizes.to_vec(), Vec::new(), Vec::new());
    for &Arrow { ends: [from, to], label } in arrows {
        let own = (from == to || label[0] > SHORT_LABEL).then_some(boxes.len());
        boxes.extend(own.map(|_| label));
        lines.extend(own.map_or(vec![[from, to]], |own| vec![[from, own], [own, to]]));
        labels.push(own);
    }
    let mut centres = spread(&boxes, &lines);
    let arrow = |(id, &Arrow { ends, .. }): (usize, &Arrow)| {
        let [from, to] = ends.map(|end| centres[end]);
        let middle = labels[id].map(|label| centres[label]).unwrap_or_else(|| {
            let is_twin = |it: &&Arrow| it.ends == ends || it.ends == [ends[1], ends[0]];
            let [before, all] = [&arrows[..id], arrows].map(|it| it.iter().filter(is_twin).count());
            let lane = (2 * before) as f64 - (all - 1) as f64;
            let [x, y] = [0, 1].map(|axis| to[axis] - from[axis]);
            let aside = lane * BEND / x.hypot(y) * if ends[0] < ends[1] { 1.0 } else { -1.0 };
            [from[0] + x / 2.0 - y * aside, from[1] + y / 2.0 + x * aside]
        });
        // A rounded corner falls short of its point by a quarter.
        let corner = [0, 1].map(|axis| (8.0 * middle[axis] - from[axis] - to[axis]) / 6.0);
        (vec![from, corner, to], middle)
    };
    let arrows = arrows.iter().enumerate().map(arrow).collect();
    centres.truncate(sizes.len());
    Arrangement { centres, arrows }
}
