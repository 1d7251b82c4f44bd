//! Arcs, and the reference nodes that they may end at.

use std::collections::HashMap;

use mutrig_input::Result;
use mutrig_sdk::views::net::{Arc, ArcKind, PlaceId, TransitionId};

use super::refusals::UNTIMED_INTERVAL;
use super::{Element, Reader};

#[derive(Clone, Copy)]
enum Node {
    Place(PlaceId),
    Transition(TransitionId),
    /// Its arcs give way to those of its page.
    Subprocess,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Type {
    Normal,
    /// A pair of opposite arcs, drawn as one.
    BothWays,
    Special(ArcKind),
}

type Resolved<'a> = HashMap<&'a str, Node>;

impl<'a> Reader<'a> {
    pub(super) fn connect(&mut self) -> Result<()> {
        let references = self.resolve_references()?;
        std::mem::take(&mut self.arcs).into_iter().try_for_each(|arc| self.arc(arc, &references))
    }

    fn resolve_references(&self) -> Result<Resolved<'a>> {
        let mut resolved = Resolved::new();
        let mut open = HashMap::new();
        for &reference in &self.references {
            let id = self.required(reference, "id")?;
            let is_node = self.draft.place(id).or(self.draft.transition(id)).is_some();
            if open.insert(id, reference).is_some() || is_node {
                return Err(self
                    .draft
                    .error(reference.span(), format!("the id `{id}` is used twice")));
            }
        }
        for &first in &self.references {
            let (mut id, mut chain) = (self.required(first, "id")?, Vec::new());
            while let Some(reference) = open.remove(id) {
                chain.push(id);
                id = self.required(reference, "ref")?;
            }
            if chain.contains(&id) {
                return Err(self.draft.error(first.span(), "these references form a cycle"));
            }
            let node = self.node(id, first, &resolved)?;
            if first.is("referencePlace") != matches!(node, Node::Place(_)) {
                let message = format!("this <{}> refers to the other kind of node", first.tag());
                return Err(self.draft.error(first.span(), message));
            }
            resolved.extend(chain.into_iter().map(|id| (id, node)));
        }
        Ok(resolved)
    }

    fn node(&self, id: &str, user: Element, references: &Resolved) -> Result<Node> {
        match (self.draft.place(id), self.draft.transition(id)) {
            (Some(place), None) => Ok(Node::Place(place)),
            (None, Some(transition)) => Ok(Node::Transition(transition)),
            (Some(_), Some(_)) => {
                let message = format!("both a place and a transition have the id `{id}`");
                Err(self.draft.error(user.span(), message))
            }
            _ if self.subprocesses.contains(id) => Ok(Node::Subprocess),
            _ => references
                .get(id)
                .copied()
                .ok_or_else(|| self.draft.unknown("place or transition", id, user.span())),
        }
    }

    fn arc(&mut self, arc: Element<'a>, references: &Resolved) -> Result<()> {
        self.refuse_in_arc(arc)?;
        let span = arc.span();
        let arc_type = self.arc_type(arc)?;
        let end = |attribute| self.node(&self.id(arc, attribute)?, arc, references);
        let (transition, place, flow) = match (end("source")?, end("target")?) {
            (Node::Place(place), Node::Transition(it)) => (it, place, ArcKind::Input),
            (Node::Transition(it), Node::Place(place)) => (it, place, ArcKind::Output),
            (Node::Subprocess, Node::Place(_)) | (Node::Place(_), Node::Subprocess) => {
                return Ok(());
            }
            _ => return Err(self.draft.error(span, "an arc must join a place and a transition")),
        };
        let kinds: &[ArcKind] = match arc_type {
            Type::Special(ArcKind::Inhibitor) if flow == ArcKind::Output && !self.yasper => {
                return Err(self.draft.error(span, "an inhibitor arc must start at a place"));
            }
            Type::Special(kind) => &[kind],
            Type::Normal => &[flow],
            Type::BothWays => &[ArcKind::Input, ArcKind::Output],
        };
        let weight = if kinds == [ArcKind::Reset] { 1 } else { self.weight(arc)? };
        kinds
            .iter()
            .try_for_each(|&kind| self.draft.add_arc(transition, Arc { place, kind, weight, span }))
    }

    fn arc_type(&self, arc: Element) -> Result<Type> {
        let of_tools = arc.tool_data().filter(|it| it.is("type") || it.is("arctype"));
        let names = (arc.values("type").chain(arc.values("arctype")))
            .chain(of_tools.map(|it| (it.value(), it.span())));
        let by_tag = arc.is("inhibitorArc") || arc.all("toolspecific").chain([arc]).any(inhibits);
        let mut found = if by_tag { Type::Special(ArcKind::Inhibitor) } else { Type::Normal };
        for (name, at) in names {
            let named = match name.to_lowercase().as_str() {
                // TAPAAL calls every arc from a place `timed`; its interval tells.
                "normal" | "regular" | "ordinary" | "timed" => continue,
                "inhibitor" | "inhibit" | "tapninhibitor" => Type::Special(ArcKind::Inhibitor),
                "read" | "test" => Type::Special(ArcKind::Read),
                "reset" => Type::Special(ArcKind::Reset),
                "biflow" => Type::BothWays,
                _ => return Err(self.draft.unsupported(at, &format!("arcs of type `{name}`"))),
            };
            if found != Type::Normal && found != named {
                return Err(self.draft.error(at, "this arc has two different types"));
            }
            found = named;
        }
        Ok(found)
    }

    fn weight(&mut self, arc: Element) -> Result<u32> {
        let inscription = self.only_value(arc, "inscription")?;
        let inscription = inscription.filter(|(text, _)| text.replace(' ', "") != UNTIMED_INTERVAL);
        self.only_value(arc, "weight")?.or(inscription).map_or(Ok(1), |it| self.tokens(it))
    }
}

/// `<inhibitor/>`, or a flag of that name.
fn inhibits(element: Element) -> bool {
    element.flag("inhibitor") || element.child("inhibitor").is_some_and(|it| it.value().is_empty())
}
