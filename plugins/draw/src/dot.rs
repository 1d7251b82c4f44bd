use mutrig_sdk::File;

use crate::{Drawing, Head, Shape, shortened};

impl Drawing {
    /// The drawing in Graphviz's language.
    pub fn dot(&self) -> File {
        let mut lines = vec![format!("digraph {} {{", quoted(shortened(&self.name)))];
        lines.extend(self.cyclic.then(|| "  rankdir=LR;".into()));
        self.contents(None, "  ", &mut lines);
        for edge in &self.edges {
            let head = match edge.head {
                Head::Arrow => "normal",
                Head::DoubleArrow => "normalnormal",
                Head::Dot => "dot",
                Head::Ring => "odot",
            };
            let ([from, to], label) = (edge.ends, quoted(shortened(&edge.label)));
            let style = if edge.dashed { ", style=dashed" } else { "" };
            lines.push(format!("  n{from} -> n{to} [arrowhead={head}, label={label}{style}];"));
        }
        File { name: ".dot".into(), bytes: (lines.join("\n") + "\n}\n").into_bytes() }
    }

    fn contents(&self, frame: Option<usize>, indent: &str, lines: &mut Vec<String>) {
        for (index, node) in self.nodes.iter().enumerate().filter(|it| it.1.frame == frame) {
            let shape = match node.shape {
                Shape::Box => "box, style=filled",
                Shape::Rounded => "box, style=\"rounded,filled\"",
                Shape::Ellipse => "ellipse, style=filled",
                Shape::Note => "note, style=filled",
                Shape::Diamond => "diamond, width=0.3, height=0.3",
                Shape::Dot => "point, width=0.2",
                Shape::Bullseye => "point, width=0.2, peripheries=2",
            };
            let fill = match node.shape {
                Shape::Dot | Shape::Bullseye => "black",
                _ if node.shaded => "lightgray",
                _ => "white",
            };
            let tokens = match node.tokens {
                0 => String::new(),
                few @ 1..=3 => format!("\n{}", "●".repeat(few as usize)),
                many => format!("\n{many} ●"),
            };
            let label = quoted(&(node.text().to_owned() + &tokens));
            lines.push(format!(
                "{indent}n{index} [shape={shape}, fillcolor={fill}, label={label}];"
            ));
        }
        for (index, inner) in self.frames.iter().enumerate().filter(|it| it.1.frame == frame) {
            let style = if inner.title.is_none() { "dashed" } else { "rounded" };
            lines.push(format!("{indent}subgraph cluster{index} {{ style={style};"));
            self.contents(Some(index), &format!("{indent}  "), lines);
            lines.push(format!("{indent}}}"));
        }
    }
}

/// A string for Graphviz, which reads both backslash escapes and HTML entities in a label.
pub fn quoted(text: &str) -> String {
    let text = text.replace('\\', r"\\").replace('"', "\\\"").replace('&', "&amp;");
    format!("\"{}\"", text.replace('\n', r"\n").replace('\0', " "))
}
