//! Where everything goes.

use dagre::graph::{Graph, GraphOptions};
use dagre::layout::types::LabelPos;
use dagre::{EdgeLabel, LayoutOptions, NodeLabel, RankDir};

use crate::{Drawing, Node, Shape, shortened};

/// Of text in a monospaced font of 12 pixels.
const CHARACTER_WIDTH: f64 = 7.3;
pub const LINE_HEIGHT: f64 = 15.0;

pub type Point = [f64; 2];

#[derive(Clone, Copy, Default)]
pub struct Area {
    pub centre: Point,
    pub size: Point,
}

pub struct Layout {
    pub frames: Vec<Area>,
    pub nodes: Vec<Area>,
    /// Each edge's way, and its label.
    pub edges: Vec<(Vec<Point>, Area)>,
}

impl Layout {
    pub fn of(drawing: &Drawing) -> Self {
        let compound = !drawing.frames.is_empty();
        let options = GraphOptions { directed: true, multigraph: true, compound };
        let mut graph = Graph::<NodeLabel, EdgeLabel>::with_options(options);
        let frames =
            drawing.frames.iter().enumerate().map(|(id, it)| (frame(id), [0.0; 2], it.frame));
        let nodes = drawing.nodes.iter().enumerate().map(|(id, it)| (node(id), size(it), it.frame));
        for (id, [width, height], around) in frames.chain(nodes) {
            graph.set_node(&id, Some(NodeLabel { width, height, ..NodeLabel::default() }));
            if let Some(around) = around {
                graph.set_parent(&id, Some(&frame(around)));
            }
        }
        for (id, edge) in drawing.edges.iter().enumerate() {
            let ([width, height], labelpos) = (text_size(shortened(&edge.label)), LabelPos::Center);
            let label = EdgeLabel { width, height, labelpos, ..EdgeLabel::default() };
            let [from, to] = edge.ends.map(node);
            graph.set_edge(from, to, Some(label), Some(&id.to_string()));
        }
        let rankdir = if drawing.sideways { RankDir::LR } else { RankDir::TB };
        let options = LayoutOptions { rankdir, nodesep: 30.0, ranksep: 36.0, ..Default::default() };
        dagre::layout(&mut graph, Some(options));

        let area = |id: String| {
            graph
                .node(&id)
                .map_or(Area::default(), |it| Area::at(it.x, it.y, [it.width, it.height]))
        };
        let way = |(id, edge): (usize, &crate::Edge)| {
            let [from, to] = edge.ends.map(node);
            let laid = graph.edge(&from, &to, Some(&id.to_string())).cloned().unwrap_or_default();
            let label = Area::at(laid.x, laid.y, text_size(shortened(&edge.label)));
            let mut points = Vec::from_iter(laid.points.iter().map(|it| [it.x, it.y]));
            let ends = edge.ends.map(|end| (area(node(end)), drawing.nodes[end].shape));
            if from == to {
                points = ends[0].0.loop_towards(label, drawing.sideways);
            }
            if let [first, second, ..] = &mut points[..] {
                *first = ends[0].0.border(ends[0].1, *second);
            }
            if let [.., before, last] = &mut points[..] {
                *last = ends[1].0.border(ends[1].1, *before);
            }
            (points, label)
        };
        Self {
            frames: (0..drawing.frames.len()).map(frame).map(area).collect(),
            nodes: (0..drawing.nodes.len()).map(node).map(area).collect(),
            edges: drawing.edges.iter().enumerate().map(way).collect(),
        }
    }

    /// The least and the greatest corner.
    pub fn bounds(&self) -> [Point; 2] {
        let labels = self.edges.iter().map(|it| &it.1);
        let areas = self.frames.iter().chain(&self.nodes).chain(labels);
        let corners = areas.flat_map(|area| [area.corner(-1.0), area.corner(1.0)]);
        let points = corners.chain(self.edges.iter().flat_map(|it| it.0.iter().copied()));
        points.fold([[0.0; 2]; 2], |[least, most], [x, y]| {
            [[least[0].min(x), least[1].min(y)], [most[0].max(x), most[1].max(y)]]
        })
    }
}

impl Area {
    fn at(x: Option<f64>, y: Option<f64>, size: Point) -> Self {
        Self { centre: [x, y].map(Option::unwrap_or_default), size }
    }

    pub fn corner(self, sign: f64) -> Point {
        [0, 1].map(|axis| self.centre[axis] + sign * self.size[axis] / 2.0)
    }

    /// Where the line from the centre to the point leaves the shape.
    fn border(self, shape: Shape, point: Point) -> Point {
        let offset = [0, 1].map(|axis| point[axis] - self.centre[axis]);
        let [x, y] = [0, 1].map(|axis| 2.0 * offset[axis].abs() / self.size[axis]);
        let distance = match shape {
            Shape::Box | Shape::Rounded | Shape::Note => x.max(y),
            Shape::Diamond => x + y,
            Shape::Ellipse | Shape::Dot | Shape::Bullseye => x.hypot(y),
        };
        [0, 1].map(|axis| self.centre[axis] + offset[axis] / distance.max(f64::EPSILON))
    }

    /// The way of an edge from the node to itself, which turns just before its label.
    fn loop_towards(self, label: Self, sideways: bool) -> Vec<Point> {
        let (out, along) = if sideways { (1, 0) } else { (0, 1) };
        let turn = label.corner(-1.0)[out].max(self.corner(1.0)[out] + 24.0);
        let bend = |side: f64| {
            let mut point = [turn; 2];
            point[along] = self.centre[along] + side * self.size[along] * 0.6;
            point
        };
        vec![self.centre, bend(-1.0), bend(1.0), self.centre]
    }
}

fn node(index: usize) -> String {
    format!("n{index}")
}

fn frame(index: usize) -> String {
    format!("f{index}")
}

fn text_size(text: &str) -> Point {
    // The scripts of East Asia take two columns for a character.
    let columns = |line: &str| line.chars().map(|it| 1 + usize::from(it >= '\u{2e80}')).sum();
    let widest: usize = text.lines().map(columns).max().unwrap_or(0);
    [widest as f64 * CHARACTER_WIDTH, text.lines().count() as f64 * LINE_HEIGHT]
}

fn size(node: &Node) -> Point {
    let [width, height] = text_size(node.text());
    match node.shape {
        Shape::Box | Shape::Rounded | Shape::Note => [width + 20.0, height + 16.0],
        Shape::Ellipse => [width * 1.25 + 20.0, height * 1.4 + 12.0],
        Shape::Diamond => [24.0; 2],
        Shape::Dot | Shape::Bullseye => [18.0; 2],
    }
}
