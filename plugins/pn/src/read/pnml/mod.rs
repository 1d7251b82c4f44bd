//! PNML and its dialects. This file walks the pages; the others read what stands on them.

mod arcs;
mod nodes;
mod refusals;
mod tapaal;
mod xml;

use std::collections::{HashMap, HashSet};

use mutrig_input::{Result, Source};
use mutrig_sdk::Span;
use mutrig_sdk::views::net::Net;
use roxmltree::Document;
use tapaal::{Project, active_nets};
pub use xml::Element;

use super::draft::Draft;

const MAX_PAGE_DEPTH: usize = 200;

/// What to do about the guards of a data net.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Guards {
    Refused,
    /// The caller reads them.
    Left,
}

pub fn read(source: &Source, document: &Document, guards: Guards) -> Result<Net> {
    let root = Element(document.root_element());
    let draft = Draft::new(source);
    if !root.is("pnml") {
        let message = format!("this is not PNML: expected <pnml>, but found <{}>", root.tag());
        return Err(draft.error(root.span(), message).help("export the net as PNML"));
    }
    let mut reader = Reader {
        draft,
        guards,
        yasper: root
            .all("net")
            .filter_map(|it| it.attribute("type"))
            .any(|it| it.contains("epnml")),
        logs_events: document.descendants().any(|it| Element(it).is("logevent")),
        tapaal: Project::of(root),
        colour: None,
        arcs: Vec::new(),
        references: Vec::new(),
        subprocesses: HashSet::new(),
        yielding: Vec::new(),
    };
    reader.refuse_in_file(root)?;
    let name = |net: Element| net.first_value("name").or(net.attribute("id").map(str::to_owned));
    reader.draft.net.name = active_nets(root).find_map(name).unwrap_or_default();
    active_nets(root).try_for_each(|net| reader.page(net, 0, false))?;
    reader.connect()?;
    for (lower, higher) in std::mem::take(&mut reader.yielding) {
        let higher =
            reader.draft.known_transition(reader.required(higher, "ref")?, higher.span())?;
        reader.draft.add_priority(higher, lower);
    }
    reader.draft.finish()
}

struct Reader<'a> {
    draft: Draft<'a>,
    guards: Guards,
    /// In Yasper's nets, a transition with no name is silent, and inhibitor arcs run either way.
    yasper: bool,
    /// In ProM 5's nets, a transition with no log event is silent.
    logs_events: bool,
    tapaal: Project<'a>,
    /// The one token class of PIPE that the net uses.
    colour: Option<String>,
    /// These wait until all nodes are known.
    arcs: Vec<Element<'a>>,
    references: Vec<Element<'a>>,
    yielding: Vec<(u32, Element<'a>)>,
    /// The ids of WoPeD's transitions that a page replaces.
    subprocesses: HashSet<&'a str>,
}

impl<'a> Reader<'a> {
    fn page(&mut self, page: Element<'a>, depth: usize, in_subprocess: bool) -> Result<()> {
        if depth > MAX_PAGE_DEPTH {
            let message = format!("pages are nested more than {MAX_PAGE_DEPTH} deep");
            return Err(self.draft.error(page.span(), message));
        }
        let subnets: HashMap<_, _> =
            page.all("page").filter_map(|it| it.attribute("id").zip(it.child("net"))).collect();
        for element in page.children() {
            match element.tag().to_ascii_lowercase().as_str() {
                "place" => self.place(element, in_subprocess)?,
                "transition" => {
                    let id = self.required(element, "id")?;
                    // A subprocess that is still empty stays a transition.
                    if subnets.get(id).is_some_and(|net| net.child("transition").is_some()) {
                        self.subprocesses.insert(id);
                    } else {
                        self.transition(element)?;
                    }
                }
                "arc" | "inputarc" | "outputarc" | "inhibitorarc" => self.arcs.push(element),
                "referenceplace" | "referencetransition" => self.references.push(element),
                _ => self.refuse_on_page(element)?,
            }
        }
        page.all("page").try_for_each(|it| self.page(it, depth + 1, in_subprocess))?;
        page.all("net").try_for_each(|it| self.page(it, depth + 1, true))
    }

    fn required(&self, element: Element<'a>, attribute: &str) -> Result<&'a str> {
        element.attribute(attribute).ok_or_else(|| {
            self.draft
                .error(element.span(), format!("this <{}> has no `{attribute}`", element.tag()))
        })
    }

    /// The id of the node that an attribute names.
    fn id(&self, element: Element<'a>, attribute: &str) -> Result<String> {
        let id = self.required(element, attribute)?;
        Ok(self.tapaal.name(element, id).unwrap_or_else(|| id.into()))
    }

    /// The value of a label that changes the meaning, so that two of them must agree.
    fn only_value(&self, element: Element, name: &'static str) -> Result<Option<(String, Span)>> {
        let known = ["text", "value", "graphics", "toolspecific"];
        for label in element.all(name).filter(|label| label.value().is_empty()) {
            if let Some(other) = label.children().find(|it| !known.iter().any(|tag| it.is(tag))) {
                let what = format!("<{}> elements in <{name}>", other.tag());
                return Err(self.draft.unsupported(other.span(), &what));
            }
        }
        let mut values = element.values(name);
        let Some(first) = values.next() else { return Ok(None) };
        match values.find(|other| other.0 != first.0) {
            Some((_, at)) => {
                Err(self.draft.error(at, format!("two values are given for `{name}`")))
            }
            None => Ok(Some(first)),
        }
    }

    /// A number of tokens, which PIPE writes as a list of classes and counts: `Default,1`.
    fn tokens(&mut self, (text, at): (String, Span)) -> Result<u32> {
        let parts: Vec<&str> = text.split(',').map(str::trim).collect();
        let (classes, odd) = parts.as_chunks::<2>();
        if !odd.is_empty() || classes.iter().any(|[class, _]| class.parse::<f64>().is_ok()) {
            return self.count(&text, at);
        }
        let mut tokens = 0;
        for [class, count] in classes {
            let count = self.count(count, at)?;
            if count > 0 && (self.colour.get_or_insert(class.to_string()) != class || tokens > 0) {
                return Err(self.draft.unsupported(at, "coloured tokens"));
            }
            tokens += count;
        }
        Ok(tokens)
    }

    fn count(&self, text: &str, at: Span) -> Result<u32> {
        let text = self.tapaal.resolve(text);
        // XML Schema's integers may have a sign.
        let text = text.strip_prefix('+').unwrap_or(text);
        self.draft.count(text.strip_suffix(".0").unwrap_or(text), 1, at)
    }
}
