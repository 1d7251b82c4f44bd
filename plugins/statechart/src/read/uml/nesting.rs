//! Which states there are, and which region each is in.

use std::collections::HashMap;

use mutrig_input::Result;
use mutrig_sdk::Span;
use mutrig_sdk::views::chart::{Kind, RegionId, StateId};

use super::line::Line;
use crate::Format;
use crate::read::draft::{Draft, MAX_DEPTH, span_in};
use crate::read::size;

/// What remains of the lines once their states are known.
#[derive(Default)]
pub struct Texts<'a> {
    pub arrows: Vec<([StateId; 2], &'a str, Span)>,
    pub descriptions: Vec<(StateId, &'a str)>,
    pub variables: Vec<&'a str>,
    pub signals: Option<Vec<&'a str>>,
}

/// How firmly a mention puts a state in the region where it stands. The first of the firmest wins.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Claim {
    None,
    Mention,
    Start,
    Declaration,
}

struct Nesting<'a, 'b> {
    draft: &'b mut Draft<'a>,
    text: &'a str,
    format: Format,
    /// The regions that are open, from the outside in.
    open: Vec<RegionId>,
    /// The states of the present diagram, and its points that have no name.
    names: HashMap<&'a str, (StateId, Claim)>,
    points: HashMap<(RegionId, u8), StateId>,
    first_regions: HashMap<StateId, RegionId>,
}

pub fn read<'a>(
    lines: Vec<Line<'a>>,
    text: &'a str,
    format: Format,
    draft: &mut Draft<'a>,
) -> Result<Texts<'a>> {
    let (names, points, first_regions) = Default::default();
    let mut nesting = Nesting { draft, text, format, open: vec![], names, points, first_regions };
    let mut texts = Texts::default();
    for line in lines {
        match line {
            Line::Diagram(name) => {
                nesting.end_diagram()?;
                nesting.open.push(nesting.draft.region(name, None));
            }
            Line::State { name, stereotype, opens } => nesting.declare(name, stereotype, opens)?,
            Line::Arrow { from, to, label } => {
                let claim = if from == "[*]" { Claim::Start } else { Claim::Mention };
                let source = nesting.end(from, Kind::Initial, Claim::Mention)?;
                let ends = [source, nesting.end(to, Kind::Final, claim)?];
                let spans = [from, to, label].map(|part| span_in(text, part));
                let start = spans[0].start.min(spans[1].start);
                let end = spans.iter().map(|it| it.end).max().unwrap_or(start);
                texts.arrows.push((ends, label, Span { start, end }));
            }
            Line::Description { name, text } => {
                texts.descriptions.push((nesting.named(name, Claim::Mention), text));
            }
            Line::Divider => {
                let region = nesting.region();
                let parent = nesting.draft.chart.regions[region].parent;
                nesting.open.pop();
                nesting.open.push(nesting.draft.region("", parent));
            }
            Line::Close(brace) if nesting.open.len() < 2 => {
                return Err(nesting.draft.error(span_in(text, brace), "no state is open here"));
            }
            Line::Close(_) => drop(nesting.open.pop()),
            Line::Variables(text) => texts.variables.push(text),
            Line::Signals(text) => texts.signals.get_or_insert_default().push(text),
        }
    }
    nesting.end_diagram()?;
    draft.check_depth()?;
    size::check(&draft.chart, draft.source)?;
    Ok(texts)
}

impl<'a> Nesting<'a, '_> {
    fn region(&mut self) -> RegionId {
        if self.open.is_empty() {
            self.open.push(self.draft.region("", None));
        }
        self.open[self.open.len() - 1]
    }

    fn end_diagram(&mut self) -> Result<()> {
        self.names.clear();
        match self.open.pop().and_then(|region| self.draft.chart.regions[region].parent) {
            None => Ok(()),
            Some(state) => {
                let state = &self.draft.chart.states[state];
                Err(self.draft.error(state.span, format!("`{}` has no closing `}}`", state.name)))
            }
        }
    }

    fn declare(&mut self, name: &'a str, stereotype: &'a str, opens: bool) -> Result<()> {
        let state = self.named(name, Claim::Declaration);
        let at = span_in(self.text, stereotype);
        let kind = &mut self.draft.chart.states[state].kind;
        *kind = match stereotype.to_lowercase().as_str() {
            "choice" | "junction" | "entrypoint" | "exitpoint" => Kind::Choice,
            "start" => Kind::Initial,
            "end" => Kind::Final,
            "history" => Kind::History,
            "history*" => Kind::DeepHistory,
            "fork" | "join" => return self.refuse_bar(at, &format!("`<<{stereotype}>>`")),
            "inputpin" | "outputpin" | "expansioninput" | "expansionoutput" | "sdlreceive" => {
                return Err(self.draft.error(at, format!("`<<{stereotype}>>` is not supported")));
            }
            _ => *kind,
        };
        if opens {
            if self.open.len() > MAX_DEPTH {
                return Err(self.draft.too_deep(span_in(self.text, name)));
            }
            let region = self.inside(state);
            self.open.push(region);
        }
        Ok(())
    }

    fn refuse_bar<T>(&self, at: Span, what: &str) -> Result<T> {
        let error = self.draft.error(at, format!("{what} is not supported"));
        Err(error.help("in place of fork and join, draw a state with regions parted by `--`"))
    }

    fn inside(&mut self, state: StateId) -> RegionId {
        *self.first_regions.entry(state).or_insert_with(|| self.draft.region("", Some(state)))
    }

    /// One end of an arrow. `star` is what `[*]` means there.
    fn end(&mut self, name: &'a str, star: Kind, claim: Claim) -> Result<StateId> {
        let at = span_in(self.text, name);
        if name.starts_with("==") {
            return self.refuse_bar(at, "a synchronisation bar");
        }
        let Some((owner, mark)) = name.split_once('[').filter(|_| name.ends_with(']')) else {
            return Ok(self.named(name, claim));
        };
        let region = match owner {
            "" => self.region(),
            _ => {
                let owner = self.named(owner, Claim::Mention);
                self.inside(owner)
            }
        };
        let (kind, name) = match mark.to_uppercase().as_str() {
            "H]" => (Kind::History, ""),
            "H*]" => (Kind::DeepHistory, ""),
            _ => (star, if star == Kind::Final { "final" } else { "" }),
        };
        let point = self.points.entry((region, kind as u8));
        Ok(*point.or_insert_with(|| self.draft.state(name, kind, region, at)))
    }

    fn named(&mut self, name: &'a str, mut claim: Claim) -> StateId {
        let (mut name, mut region) = (name.trim_matches('"'), self.region());
        if let Some((path, last)) = name.rsplit_once('.')
            && let Some(&(owner, _)) = self.names.get(path.rsplit('.').next().unwrap_or(path))
        {
            (name, region, claim) = (last, self.inside(owner), Claim::Declaration);
        }
        // Mermaid draws a state in the composite state that mentions it.
        if self.format == Format::Mermaid && self.open.len() == 1 && claim != Claim::Start {
            claim = Claim::None;
        }
        let at = span_in(self.text, name);
        let new = || (self.draft.state(name, Kind::Plain, region, at), claim);
        let (state, firmest) = self.names.entry(name).or_insert_with(new);
        let chart = &mut self.draft.chart;
        let encloses = self.open.iter().any(|&open| chart.regions[open].parent == Some(*state));
        if claim > *firmest && !encloses {
            (*firmest, chart.states[*state].region) = (claim, region);
        }
        *state
    }
}
