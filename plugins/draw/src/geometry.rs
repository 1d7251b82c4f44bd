//! Sizes and borders.

use crate::{Node, Shape};

/// Of text in a monospaced font of 12 pixels.
const CHARACTER_WIDTH: f64 = 7.3;
pub const LINE_HEIGHT: f64 = 15.0;

pub type Point = [f64; 2];

#[derive(Clone, Copy, Default)]
pub struct Area {
    pub centre: Point,
    pub size: Point,
}

impl Area {
    pub fn corner(self, sign: f64) -> Point {
        [0, 1].map(|axis| self.centre[axis] + sign * self.size[axis] / 2.0)
    }

    /// Where the line from the centre to the point leaves the shape.
    pub fn border(self, shape: Shape, point: Point) -> Point {
        let offset = [0, 1].map(|axis| point[axis] - self.centre[axis]);
        let [x, y] = [0, 1].map(|axis| 2.0 * offset[axis].abs() / self.size[axis]);
        let distance = match shape {
            Shape::Box | Shape::Rounded | Shape::Note => x.max(y),
            Shape::Diamond => x + y,
            Shape::Ellipse | Shape::Dot | Shape::Bullseye => x.hypot(y),
        };
        [0, 1].map(|axis| self.centre[axis] + offset[axis] / distance.max(f64::EPSILON))
    }

    /// The way of an edge from the node to itself. In rows, it turns just before its label, which
    /// is on the right. Elsewhere it turns at the label.
    pub fn loop_towards(self, label: &mut Self, in_rows: bool) -> Vec<Point> {
        let mut turn = label.centre;
        if in_rows {
            turn = [label.corner(-1.0)[0].max(self.corner(1.0)[0] + 24.0), self.centre[1]];
            label.centre[0] = turn[0] + label.size[0] / 2.0;
        }
        let [x, y] = [0, 1].map(|axis| turn[axis] - self.centre[axis]);
        let bend = |side: f64| [turn[0] - y * side / x.hypot(y), turn[1] + x * side / x.hypot(y)];
        vec![self.centre, bend(-16.0), bend(16.0), self.centre]
    }
}

pub fn text_size(text: &str) -> Point {
    // The scripts of East Asia take two columns for a character.
    let columns = |line: &str| line.chars().map(|it| 1 + usize::from(it >= '\u{2e80}')).sum();
    let widest: usize = text.lines().map(columns).max().unwrap_or(0);
    [widest as f64 * CHARACTER_WIDTH, text.lines().count() as f64 * LINE_HEIGHT]
}

pub fn size(node: &Node) -> Point {
    let [width, height] = text_size(node.text());
    match node.shape {
        Shape::Box | Shape::Rounded | Shape::Note => [width + 20.0, height + 16.0],
        Shape::Ellipse => [width * 1.15 + 22.0, height * 1.4 + 16.0],
        Shape::Diamond => [24.0; 2],
        Shape::Dot | Shape::Bullseye => [18.0; 2],
    }
}
