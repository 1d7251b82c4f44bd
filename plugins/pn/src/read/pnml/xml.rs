//! XML as the PNML dialects use it. Namespaces and the case of tags do not matter.

use encoding_rs::{Encoding, UTF_8};
use mutrig_input::{Position, Result, Source};
use mutrig_sdk::{File, Span};
use roxmltree::{Document, Error, Node, ParsingOptions};

use crate::read::draft::span;

const MAX_XML_NODES: u32 = 50_000_000;

/// The encoding that the XML declaration names.
pub fn declared_encoding(file: &File) -> Result<&'static Encoding> {
    let head = String::from_utf8_lossy(&file.bytes[..file.bytes.len().min(200)]);
    let label = (|| {
        let (declaration, _) = head.strip_prefix("<?xml")?.split_once("?>")?;
        declaration.split_once("encoding")?.1.split(['"', '\'']).nth(1)
    })();
    let Some(label) = label else { return Ok(UTF_8) };
    // A declaration that could be read as ASCII is not in UTF-16, whatever it says.
    Encoding::for_label(label.as_bytes()).map(Encoding::output_encoding).ok_or_else(|| {
        let at = Position { line: 1, column: 1, ..Position::whole(&file.name) };
        at.error(format!("unknown encoding `{label}`")).help("save the file as UTF-8")
    })
}

pub fn parse(source: &Source) -> Result<Document<'_>> {
    let text = source.text();
    if let Some(at) = text.find("<!DOCTYPE").and_then(|_| text.find("<!ENTITY")) {
        let error = source.error(at, "declarations of XML entities are not supported");
        return Err(error.help("write their text out"));
    }
    let options =
        ParsingOptions { allow_dtd: true, nodes_limit: MAX_XML_NODES, ..ParsingOptions::default() };
    Document::parse_with_options(text, options).map_err(|cause| {
        let at = match cause {
            Error::UnexpectedEndOfStream | Error::UnclosedRootNode => source.position(text.len()),
            _ => Position { line: cause.pos().row, column: cause.pos().col, ..source.position(0) },
        };
        let cause = cause.to_string().replace(&format!(" at {}", cause.pos()), "");
        at.error(format!("the file is not well-formed XML: {cause}"))
    })
}

#[derive(Clone, Copy)]
pub struct Element<'a>(pub Node<'a, 'a>);

impl<'a> Element<'a> {
    pub fn tag(self) -> &'a str {
        self.0.tag_name().name()
    }

    pub fn is(self, tag: &str) -> bool {
        self.tag().eq_ignore_ascii_case(tag)
    }

    pub fn span(self) -> Span {
        span(self.0.range())
    }

    pub fn attribute(self, name: &str) -> Option<&'a str> {
        self.0.attributes().find(|it| it.name().eq_ignore_ascii_case(name)).map(|it| it.value())
    }

    pub fn parent(self) -> Option<Self> {
        self.0.parent_element().map(Self)
    }

    pub fn children(self) -> impl Iterator<Item = Self> {
        self.0.children().filter(Node::is_element).map(Self)
    }

    pub fn all(self, tag: &'static str) -> impl Iterator<Item = Self> {
        self.children().filter(move |child| child.is(tag))
    }

    pub fn child(self, tag: &'static str) -> Option<Self> {
        self.all(tag).next()
    }

    /// What tools have added to the element.
    pub fn tool_data(self) -> impl Iterator<Item = Self> {
        self.all("toolspecific").flat_map(Self::children)
    }

    /// The value of a label, wherever the dialect puts it.
    pub fn value(self) -> String {
        let holder = self.child("text").or(self.child("value")).unwrap_or(self);
        let texts = holder.0.children().filter(Node::is_text).filter_map(|node| node.text());
        self.attribute("value")
            .map_or_else(|| texts.collect::<String>(), str::to_owned)
            .trim()
            .into()
    }

    /// Every value given under a name, as an attribute or as a child, that is not blank.
    pub fn values(self, name: &'static str) -> impl Iterator<Item = (String, Span)> {
        let attribute = self.attribute(name).map(|value| (value.trim().into(), self.span()));
        let children = self.all(name).map(|child| (child.value(), child.span()));
        children.chain(attribute).filter(|(value, _)| !value.is_empty())
    }

    pub fn first_value(self, name: &'static str) -> Option<String> {
        self.values(name).next().map(|(value, _)| value)
    }

    pub fn flag(self, name: &'static str) -> bool {
        self.first_value(name).is_some_and(|value| value.eq_ignore_ascii_case("true"))
    }
}
