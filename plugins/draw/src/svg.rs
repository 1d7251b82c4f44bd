use mutrig_sdk::{File, Position, Result};

use crate::geometry::{Area, LINE_HEIGHT, Point, text_size};
use crate::layout::Layout;
use crate::{Drawing, Head, Node, Parts, Shape, shortened};

/// The most nodes and edges together. Nobody could read more.
const MAX_PARTS: usize = 1500;

const DEFINITIONS: &str = r#"<style>
.drawing text { font: 12px monospace; text-anchor: middle; white-space: pre; fill: black; stroke: none }
.drawing .tokens text { fill: white }
</style>
<defs>
<marker id="Arrow" viewBox="0 0 10 10" refX="10" refY="5" markerWidth="10" markerHeight="10" markerUnits="userSpaceOnUse" orient="auto"><path d="M0 1L10 5L0 9z"/></marker>
<marker id="DoubleArrow" viewBox="0 0 18 10" refX="18" refY="5" markerWidth="18" markerHeight="10" markerUnits="userSpaceOnUse" orient="auto"><path d="M0 1L9 5L0 9zM8 1L18 5L8 9z"/></marker>
<marker id="Dot" viewBox="0 0 10 10" refX="9" refY="5" markerWidth="10" markerHeight="10" markerUnits="userSpaceOnUse" orient="auto"><circle cx="5" cy="5" r="4"/></marker>
<marker id="Ring" viewBox="0 0 10 10" refX="9" refY="5" markerWidth="10" markerHeight="10" markerUnits="userSpaceOnUse" orient="auto"><circle cx="5" cy="5" r="4" fill="white" stroke="black"/></marker>
</defs>"#;

impl Drawing {
    /// The picture itself. `model` is what to blame if it would be too large.
    pub fn svg(&self, model: &Position) -> Result<File> {
        let parts = self.nodes.len() + self.edges.len();
        if parts > MAX_PARTS {
            let message =
                format!("the drawing has {parts} nodes and arrows, and SVG takes {MAX_PARTS}");
            return Err(model.error(message).help("export to dot, and draw that with sfdp").into());
        }
        let layout = Layout::of(self);
        let [width, height] = layout.size;
        let size = format!(r#"width="{width:.0}" height="{height:.0}""#);
        let mut lines = vec![
            format!(
                r#"<svg xmlns="http://www.w3.org/2000/svg" class="drawing" {size} viewBox="0 0 {width:.0} {height:.0}">"#
            ),
            format!("<title>{}</title>\n{DEFINITIONS}", escaped(&self.name)),
            format!(r#"<rect class="paper" {size} fill="white"/>"#),
            r#"<g fill="none" stroke="black">"#.into(),
        ];
        for (frame, &area) in self.frames.iter().zip(&layout.boxes[self.nodes.len()..]) {
            lines.push(rectangle(area, 10, dashes(frame.title.is_none())));
        }
        for (edge, (points, _)) in self.edges.iter().zip(&layout.edges) {
            lines.push(group("edge", &edge.parts, None, &curve(points, edge.head, edge.dashed)));
        }
        for (node, &area) in self.nodes.iter().zip(&layout.boxes) {
            let class = format!("node {:?}", node.shape).to_lowercase();
            let class = if node.shaded { class + " shaded" } else { class };
            let content = [shape(node, area), text(node.text(), area.centre), tokens(node, area)];
            lines.push(group(&class, &node.parts, Some(area), &content.concat()));
        }
        for (edge, &(_, area)) in self.edges.iter().zip(&layout.edges) {
            if !edge.label.is_empty() {
                let paper = rectangle(area, 3, r#" fill="white" fill-opacity="0.9" stroke="none""#);
                let content = paper + &text(shortened(&edge.label), area.centre);
                lines.push(group("label", &edge.parts, Some(area), &content));
            }
        }
        Ok(File {
            name: ".svg".into(),
            bytes: (lines.join("\n") + "\n</g>\n</svg>\n").into_bytes(),
        })
    }
}

/// Its attributes tell a report's page what it stands for, and where its corner is.
fn group(class: &str, parts: &Parts, area: Option<Area>, content: &str) -> String {
    let transitions = Vec::from_iter(parts.transitions.iter().map(u32::to_string)).join(" ");
    let data = [
        ("transitions", Some(transitions).filter(|it| !it.is_empty())),
        ("state", parts.state.map(|it| it.to_string())),
        ("tokens", parts.tokens.map(|it| it.to_string())),
        ("corner", area.map(|it| it.corner(-1.0)).map(|[x, y]| format!("{x:.0} {y:.0}"))),
    ];
    let data = data.into_iter().filter_map(|(key, it)| Some(format!(r#" data-{key}="{}""#, it?)));
    format!(r#"<g class="{class}"{}>{content}</g>"#, String::from_iter(data))
}

/// Their number, on the node's upper border. With none it is hidden, until a report has some to show.
fn tokens(node: &Node, area: Area) -> String {
    if node.tokens == 0 && node.parts.tokens.is_none() {
        return String::new();
    }
    let ([x, y], count) = ([area.centre[0], area.corner(-1.0)[1]], node.tokens);
    let width = text_size(&count.to_string())[0] + 11.0;
    let disc = rectangle(Area { centre: [x, y], size: [width, 18.0] }, 9, r#" fill="black""#);
    let hidden = if count == 0 { r#" visibility="hidden""# } else { "" };
    let number = format!(r#"<text x="{x:.1}" y="{:.1}">{count}</text>"#, y + 4.0);
    format!(r#"<g class="tokens"{hidden}>{disc}{number}</g>"#)
}

fn dashes(dashed: bool) -> &'static str {
    if dashed { r#" stroke-dasharray="5 4""# } else { "" }
}

fn rectangle(area: Area, radius: u32, style: &str) -> String {
    let ([x, y], [width, height]) = (area.corner(-1.0), area.size);
    format!(
        r#"<rect x="{x:.1}" y="{y:.1}" width="{width:.1}" height="{height:.1}" rx="{radius}"{style}/>"#
    )
}

fn shape(node: &Node, area: Area) -> String {
    let fill = if node.shaded { r#" fill="lightgray""# } else { r#" fill="white""# };
    let ([x, y], [rx, ry]) = (area.centre, area.size.map(|it| it / 2.0));
    let ellipse = |inset: f64, fill: &str| {
        let [rx, ry] = [rx - inset, ry - inset];
        format!(r#"<ellipse cx="{x:.1}" cy="{y:.1}" rx="{rx:.1}" ry="{ry:.1}"{fill}/>"#)
    };
    match node.shape {
        Shape::Box => rectangle(area, 0, fill),
        Shape::Rounded => rectangle(area, 8, fill),
        Shape::Note => rectangle(area, 0, r#" fill="lightyellow""#),
        Shape::Ellipse => ellipse(0.0, fill),
        Shape::Diamond => {
            format!(r#"<path d="M{x:.1} {:.1}l{rx} {ry}l-{rx} {ry}l-{rx} -{ry}z"{fill}/>"#, y - ry)
        }
        Shape::Dot => ellipse(0.0, r#" fill="black""#),
        Shape::Bullseye => ellipse(0.0, fill) + &ellipse(4.0, r#" fill="black""#),
    }
}

/// A line through the points, with its corners rounded off.
fn curve(points: &[Point], head: Head, dashed: bool) -> String {
    let at = |[x, y]: Point| format!("{x:.1} {y:.1}");
    let between = |one: Point, other: Point| at([0, 1].map(|axis| one[axis].midpoint(other[axis])));
    let (Some(&first), Some(&last)) = (points.first(), points.last()) else { return String::new() };
    let bend = |it: &[Point]| {
        format!("L{}Q{} {}", between(it[0], it[1]), at(it[1]), between(it[1], it[2]))
    };
    let way =
        format!("M{}{}L{}", at(first), String::from_iter(points.windows(3).map(bend)), at(last));
    format!(r#"<path d="{way}" marker-end="url(#{head:?})"{}/>"#, dashes(dashed))
}

fn text(text: &str, [x, middle]: Point) -> String {
    let first = middle + 4.0 - (text.lines().count() as f64 - 1.0) * LINE_HEIGHT / 2.0;
    let line = |(line, index): (&str, u32)| {
        let y = first + f64::from(index) * LINE_HEIGHT;
        format!(r#"<text x="{x:.1}" y="{y:.1}">{}</text>"#, escaped(line))
    };
    text.lines().zip(0..).map(line).collect()
}

/// Text for XML, which cannot hold control characters at all.
pub fn escaped(text: &str) -> String {
    let text = text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    let forbidden = |it: char| it < ' ' && it != '\n' || matches!(it, '\u{fffe}' | '\u{ffff}');
    text.replace('"', "&quot;").replace(forbidden, " ")
}
