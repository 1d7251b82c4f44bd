//! Where everything goes. Each frame is laid out by itself, and is then one box in the next.

use crate::arrange::{self, Arrow};
use crate::geometry::{Area, Point, size, text_size};
use crate::{Drawing, Edge, Shape, shortened};

/// Around what is in a frame, or in the picture.
const MARGIN: f64 = 18.0;
/// With more, rows grow too wide to read, and slow to find.
const MAX_ARROWS_IN_ROWS: usize = 120;

pub struct Layout<'a> {
    drawing: &'a Drawing,
    pub size: Point,
    /// The nodes, and then the frames.
    pub boxes: Vec<Area>,
    /// Each edge's way, and its label.
    pub edges: Vec<(Vec<Point>, Area)>,
}

/// Where an edge is laid out: in which frame, and between which of its boxes.
#[derive(Clone, Copy)]
struct Route {
    frame: Option<usize>,
    ends: [usize; 2],
}

impl<'a> Layout<'a> {
    pub fn of(drawing: &'a Drawing) -> Self {
        let nodes = drawing.nodes.iter().map(|node| Area { size: size(node), ..Area::default() });
        let boxes = nodes.chain(drawing.frames.iter().map(|_| Area::default())).collect();
        let edges = vec![Default::default(); drawing.edges.len()];
        let mut layout = Self { drawing, size: [0.0; 2], boxes, edges };
        let routes = Vec::from_iter(drawing.edges.iter().map(|edge| layout.route(edge)));
        let (first, frames) = (drawing.nodes.len(), 0..drawing.frames.len());
        for frame in frames.clone().rev() {
            layout.boxes[first + frame].size = layout.arrange(Some(frame), &routes);
        }
        layout.size = layout.arrange(None, &routes);
        for frame in frames {
            layout.shift(Some(frame), &routes, layout.boxes[first + frame].corner(-1.0));
        }
        (0..routes.len()).for_each(|edge| layout.attach(edge, routes[edge]));
        layout
    }

    fn frame_of(&self, id: usize) -> Option<usize> {
        let Drawing { nodes, frames, .. } = self.drawing;
        nodes.get(id).map_or_else(|| frames[id - nodes.len()].frame, |node| node.frame)
    }

    /// The box, and the frames around it.
    fn outwards(&self, id: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(id), |&it| Some(self.drawing.nodes.len() + self.frame_of(it)?))
    }

    fn route(&self, Edge { ends: [from, to], .. }: &Edge) -> Route {
        let pairs =
            self.outwards(*from).flat_map(|one| self.outwards(*to).map(move |it| [one, it]));
        let mut siblings = pairs.filter(|&[one, other]| self.frame_of(one) == self.frame_of(other));
        let ends = siblings.next().expect("the outermost boxes are siblings");
        Route { frame: self.frame_of(ends[0]), ends }
    }

    fn contents(&self, frame: Option<usize>, routes: &[Route]) -> [Vec<usize>; 2] {
        let boxes = (0..self.boxes.len()).filter(|&it| self.frame_of(it) == frame);
        [boxes.collect(), (0..routes.len()).filter(|&it| routes[it].frame == frame).collect()]
    }

    /// Places what is in the frame, from its own corner, and returns its size.
    fn arrange(&mut self, frame: Option<usize>, routes: &[Route]) -> Point {
        let [boxes, edges] = self.contents(frame, routes);
        let sizes = Vec::from_iter(boxes.iter().map(|&id| self.boxes[id].size));
        let arrows = Vec::from_iter(edges.iter().map(|&id| Arrow {
            ends: routes[id].ends.map(|end| boxes.partition_point(|&it| it < end)),
            label: text_size(shortened(&self.drawing.edges[id].label)),
        }));
        let in_rows = !self.drawing.cyclic && arrows.len() <= MAX_ARROWS_IN_ROWS;
        let arranged = if in_rows { arrange::in_rows } else { arrange::freely }(&sizes, &arrows);

        let mut corners = Vec::new();
        for (&id, centre) in boxes.iter().zip(arranged.centres) {
            self.boxes[id].centre = centre;
            corners.extend([-1.0, 1.0].map(|sign| self.boxes[id].corner(sign)));
        }
        for ((&id, arrow), (mut way, centre)) in edges.iter().zip(arrows).zip(arranged.arrows) {
            let mut label = Area { centre, size: arrow.label };
            if arrow.ends[0] == arrow.ends[1] {
                way = self.boxes[routes[id].ends[0]].loop_towards(&mut label, in_rows);
            }
            corners.extend(way.iter().copied().chain([-1.0, 1.0].map(|sign| label.corner(sign))));
            self.edges[id] = (way, label);
        }
        let extreme = |pick: fn(f64, f64) -> f64| {
            [0, 1].map(|axis| corners.iter().map(|it| it[axis]).reduce(pick).unwrap_or(0.0))
        };
        let (least, most) = (extreme(f64::min), extreme(f64::max));
        self.shift(frame, routes, least.map(|it| MARGIN - it));
        [0, 1].map(|axis| most[axis] - least[axis] + 2.0 * MARGIN)
    }

    fn shift(&mut self, frame: Option<usize>, routes: &[Route], by: Point) {
        let shift = |point: &mut Point| *point = [point[0] + by[0], point[1] + by[1]];
        let [boxes, edges] = self.contents(frame, routes);
        boxes.into_iter().for_each(|id| shift(&mut self.boxes[id].centre));
        for id in edges {
            let (way, label) = &mut self.edges[id];
            way.iter_mut().chain([&mut label.centre]).for_each(shift);
        }
    }

    /// Makes the edge end on the borders of its nodes, or of the frames that they are the titles of.
    fn attach(&mut self, edge: usize, route: Route) {
        for (node, outer) in self.drawing.edges[edge].ends.into_iter().zip(route.ends) {
            let titled = self
                .frame_of(node)
                .filter(|&it| node != outer && self.drawing.frames[it].title == Some(node));
            let (area, shape) = match titled {
                Some(frame) => (self.boxes[self.drawing.nodes.len() + frame], Shape::Box),
                None => (self.boxes[node], self.drawing.nodes[node].shape),
            };
            let way = &mut self.edges[edge].0;
            if let [end, next, ..] = &mut way[..] {
                *end = area.border(shape, *next);
            }
            way.reverse();
        }
    }
}
