//! The syntax of Graphviz's language.

use std::collections::HashMap;
use std::rc::Rc;

use mutrig_input::{Diagnostic, Result, Source};
use mutrig_sdk::Span;

use super::dot::unescape;
use super::draft::{MAX_DEPTH, span};
use super::size::Size;

#[derive(Default)]
pub struct Graph {
    pub nodes: Vec<Node>,
    pub edges: Vec<Edge>,
}

pub struct Node {
    pub id: String,
    pub span: Span,
    attributes: Attributes,
}

pub struct Edge {
    pub ends: [usize; 2],
    pub span: Span,
    attributes: Attributes,
}

#[derive(Clone, Default)]
pub struct Text {
    pub text: String,
    pub html: bool,
}

/// Those that have a meaning here. Many nodes or edges can share one.
#[derive(Clone, Default)]
struct Attributes([Option<Rc<Text>>; KEYS.len()]);

const KEYS: [&str; 4] = ["label", "xlabel", "shape", "style"];

impl Attributes {
    fn get(&self, key: &str) -> Option<&Text> {
        self.0[KEYS.iter().position(|it| *it == key)?].as_deref()
    }

    fn overridden(&self, by: &Self) -> Self {
        Self(std::array::from_fn(|index| by.0[index].as_ref().or(self.0[index].as_ref()).cloned()))
    }

    fn bytes(&self) -> usize {
        self.0.iter().flatten().map(|it| it.text.len()).sum()
    }
}

impl Node {
    pub fn get(&self, key: &str) -> Option<&str> {
        self.attributes.get(key).map(|it| it.text.as_str())
    }
}

impl Edge {
    pub fn label(&self) -> &Text {
        static NONE: Text = Text { text: String::new(), html: false };
        self.attributes.get("label").or(self.attributes.get("xlabel")).unwrap_or(&NONE)
    }
}

impl Graph {
    pub fn parse(source: &Source) -> Result<Self> {
        let (graph, ids, size) = Default::default();
        let mut parser = Parser { source, offset: 0, last_end: 0, graph, ids, size };
        parser.skip(0);
        parser.keyword("strict");
        if !parser.keyword("digraph") {
            return Err(parser.expected("`digraph`"));
        }
        parser.block(Default::default(), 0)?;
        if parser.rest().is_empty() { Ok(parser.graph) } else { Err(parser.expected("the end")) }
    }
}

/// It always stands at the start of a token, or at the end.
struct Parser<'a> {
    source: &'a Source,
    offset: usize,
    last_end: usize,
    graph: Graph,
    ids: HashMap<String, usize>,
    size: Size,
}

/// The attributes that nodes and edges have unless they say otherwise.
type Defaults = [Attributes; 2];

impl<'a> Parser<'a> {
    fn rest(&self) -> &'a str {
        &self.source.text()[self.offset..]
    }

    fn skip(&mut self, length: usize) {
        self.offset += length;
        self.last_end = self.offset;
        let blank = pattern!(r"(?s)^(?:\s|//[^\n]*|#[^\n]*|/\*.*?\*/)*").find(self.rest());
        self.offset += blank.map_or(0, |it| it.len());
    }

    fn accept(&mut self, symbol: &str) -> bool {
        self.rest().starts_with(symbol).then(|| self.skip(symbol.len())).is_some()
    }

    fn word(&self) -> &'a str {
        let rest = self.rest();
        let sign = usize::from(rest.starts_with('-') && !rest[1..].starts_with(['-', '>']));
        let end = rest[sign..]
            .find(|it: char| it.is_ascii() && !it.is_alphanumeric() && !"_.".contains(it));
        &rest[..end.map_or(rest.len(), |end| end + sign)]
    }

    fn keyword(&mut self, keyword: &str) -> bool {
        self.word().eq_ignore_ascii_case(keyword).then(|| self.skip(keyword.len())).is_some()
    }

    fn expected(&self, what: &str) -> Diagnostic {
        let found = match self.rest().split_whitespace().next() {
            Some(text) => format!("`{}`", text[..text.floor_char_boundary(40)].escape_debug()),
            None => "the end of the file".into(),
        };
        self.source.error(self.offset, format!("expected {what}, but found {found}"))
    }

    fn text(&mut self) -> Result<Text> {
        let (rest, mut text) = (self.rest(), String::new());
        if rest.starts_with('<') {
            let mut depth = 0;
            let closes = |character| {
                depth += i32::from(character == '<') - i32::from(character == '>');
                depth == 0
            };
            let end = rest.find(closes).ok_or_else(|| self.expected("a label with its `>`"))?;
            self.skip(end + 1);
            return Ok(Text { text: rest[1..end].into(), html: true });
        }
        while let Some(quoted) = pattern!(r#"(?s)^"(?:[^"\\]|\\.)*""#).find(self.rest()) {
            let inside = &quoted.as_str()[1..quoted.len() - 1];
            text +=
                &pattern!(r"(?s)\\(\r\n|.)").replace_all(
                    inside,
                    |it: &regex::Captures| match &it[1] {
                        "n" | "l" | "r" => "\n".into(),
                        "\n" | "\r\n" => String::new(),
                        other => other.to_owned(),
                    },
                );
            self.skip(quoted.len());
            if !self.accept("+") {
                return Ok(Text { text: unescape(&text), html: false });
            }
        }
        match self.word() {
            "" => Err(self.expected("a name")),
            word => {
                self.skip(word.len());
                Ok(Text { text: word.into(), html: false })
            }
        }
    }

    fn attributes(&mut self) -> Result<Attributes> {
        let mut attributes = Attributes::default();
        while self.accept("[") {
            while !self.accept("]") {
                let key = self.text()?.text;
                let value = if self.accept("=") { self.text()? } else { Text::default() };
                if let Some(index) = KEYS.iter().position(|it| *it == key) {
                    attributes.0[index] = Some(value.into());
                }
                let _ = self.accept(",") || self.accept(";");
            }
        }
        Ok(attributes)
    }

    /// A name that may be missing, and statements in braces. Returns the nodes that they mention.
    fn block(&mut self, mut defaults: Defaults, depth: usize) -> Result<Vec<usize>> {
        if depth > MAX_DEPTH {
            let message = format!("subgraphs are nested more than {MAX_DEPTH} deep");
            return Err(self.source.error(self.offset, message));
        }
        if !self.accept("{") && (self.text().is_err() || !self.accept("{")) {
            return Err(self.expected("`{`"));
        }
        let mut nodes = Vec::new();
        while !self.accept("}") {
            if let Some(kind) = ["node", "edge", "graph"].iter().position(|it| self.keyword(it)) {
                let attributes = self.attributes()?;
                defaults.get_mut(kind).into_iter().for_each(|it| *it = it.overridden(&attributes));
            } else if !self.accept(";") {
                nodes.extend(self.statement(&defaults, depth)?);
            }
        }
        Ok(nodes)
    }

    fn statement(&mut self, defaults: &Defaults, depth: usize) -> Result<Vec<usize>> {
        let start = self.offset;
        let mut chain = vec![self.nodes(defaults, depth)?];
        while self.accept("->") {
            chain.push(self.nodes(defaults, depth)?);
        }
        let own = self.attributes()?;
        let (attributes, span) = (defaults[1].overridden(&own), span(start..self.last_end));
        if let [nodes] = &chain[..] {
            self.size.add_text(nodes.len() * own.bytes(), self.source, span)?;
            for &node in nodes {
                let attributes = &mut self.graph.nodes[node].attributes;
                *attributes = attributes.overridden(&own);
            }
        }
        // An edge that is not drawn only steers the layout.
        if !attributes.get("style").is_some_and(|style| style.text.starts_with("invis")) {
            for pair in chain.windows(2) {
                self.size.add(
                    pair[0].len() * pair[1].len(),
                    attributes.bytes(),
                    self.source,
                    span,
                )?;
                let ends =
                    pair[0].iter().flat_map(|&from| pair[1].iter().map(move |&to| [from, to]));
                let edge = |ends| Edge { ends, span, attributes: attributes.clone() };
                self.graph.edges.extend(ends.map(edge));
            }
        }
        Ok(chain.concat())
    }

    /// One end of an edge. An attribute of the graph looks alike, and has no nodes.
    fn nodes(&mut self, defaults: &Defaults, depth: usize) -> Result<Vec<usize>> {
        if self.keyword("subgraph") || self.rest().starts_with('{') {
            return self.block(defaults.clone(), depth + 1);
        }
        let mut nodes = Vec::new();
        while nodes.is_empty() || self.accept(",") {
            let start = self.offset;
            let (id, span) = (self.text()?.text, span(start..self.last_end));
            if self.accept("=") {
                return self.text().map(|_| nodes);
            }
            while self.accept(":") {
                self.text()?;
            }
            self.size.add_text(defaults[0].bytes(), self.source, span)?;
            nodes.push(*self.ids.entry(id.clone()).or_insert_with(|| {
                self.graph.nodes.push(Node { id, span, attributes: defaults[0].clone() });
                self.graph.nodes.len() - 1
            }));
        }
        Ok(nodes)
    }
}
