//! A formalism says what is in its picture, and this crate writes it for Graphviz or draws it.

mod arrange;
mod dot;
mod geometry;
mod layout;
mod spread;
mod svg;

pub use dot::quoted;
pub use svg::escaped;

/// Graphviz refuses very long strings, and nobody could read them in a drawing.
const MAX_LABEL_BYTES: usize = 1000;

#[derive(Clone, Debug, Default)]
pub struct Drawing {
    pub name: String,
    /// Its edges have no main direction, so it is not drawn in rows from the top down.
    pub cyclic: bool,
    /// Each comes after the frame that it is in.
    pub frames: Vec<Frame>,
    pub nodes: Vec<Node>,
    pub edges: Vec<Edge>,
}

/// A border around nodes and other frames. It is dashed unless it has a title.
#[derive(Clone, Debug, Default)]
pub struct Frame {
    pub frame: Option<usize>,
    /// The node in it that stands for the whole. Edges from outside stop at the border.
    pub title: Option<usize>,
}

#[derive(Clone, Debug, Default)]
pub struct Node {
    /// Plain text, in lines.
    pub label: String,
    pub shape: Shape,
    pub shaded: bool,
    pub tokens: u32,
    pub frame: Option<usize>,
    pub parts: Parts,
}

/// What a node or an edge stands for, so that a report can colour it. The numbers are those of
/// [`mutrig_sdk::Walk`].
#[derive(Clone, Debug, Default)]
pub struct Parts {
    pub transitions: Vec<u32>,
    pub state: Option<u32>,
    /// The observable that counts its tokens.
    pub tokens: Option<u32>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Shape {
    #[default]
    Box,
    Rounded,
    Ellipse,
    Note,
    /// This and those after it show no label.
    Diamond,
    Dot,
    Bullseye,
}

#[derive(Clone, Debug, Default)]
pub struct Edge {
    /// Indices of nodes.
    pub ends: [usize; 2],
    pub label: String,
    pub head: Head,
    pub dashed: bool,
    pub parts: Parts,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Head {
    #[default]
    Arrow,
    DoubleArrow,
    Dot,
    Ring,
}

impl Node {
    fn text(&self) -> &str {
        match self.shape {
            Shape::Diamond | Shape::Dot | Shape::Bullseye => "",
            _ => shortened(&self.label),
        }
    }
}

fn shortened(text: &str) -> &str {
    &text[..text.floor_char_boundary(MAX_LABEL_BYTES)]
}
