//! Forecasts what a query does on a tiny graph, to steer the search for killing data.
//!
//! No status rests on a forecast, since the database confirms each proposal. So this is plain and
//! slow, and where it does not know a function it guesses and says so.

mod aggregates;
mod clauses;
mod expressions;
mod functions;
mod matching;
mod operators;
pub mod time;
mod writes;

use std::collections::{BTreeMap, HashSet};

use mutrig_sdk::{Answer, Datum, Fields, Graph, Node, Relationship, Span};
pub use writes::{is_storable, store};

use crate::view::Query;

pub type Row<'a> = BTreeMap<&'a str, Datum>;
pub type Outcome<T> = Result<T, Stop>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    /// An error that would kill a mutant, such as a division by zero.
    Failure,
    /// One that would only make it invalid.
    WrongType,
    OutOfFuel,
}

/// The steps that one run may take.
const FUEL: u32 = 40_000;
const MAX_OPERANDS: usize = 64;

/// What a run went through.
#[derive(Default)]
pub struct Trace {
    /// How each condition came out, and roughly how many rows each clause gave.
    pub events: HashSet<(Span, u8)>,
    /// Values that were compared with others.
    pub operands: Vec<Datum>,
    pub steps: u32,
    pub guessed: bool,
}

/// In a graph, each element's id is its index. In a value, an element is nothing but its id.
pub struct Machine<'a> {
    pub graph: Graph,
    pub parameters: &'a Fields,
    pub trace: Trace,
    deleted: Vec<Datum>,
    /// The values of the current group's aggregates, and of the innermost `CASE`'s subject.
    aggregated: Vec<(Span, Datum)>,
    subject: Datum,
}

pub fn node(id: i64) -> Datum {
    Datum::Node(Box::new(Node { id, ..Node::default() }))
}

pub fn relationship(id: i64) -> Datum {
    Datum::Relationship(Box::new(Relationship { id, ..Relationship::default() }))
}

impl<'a> Machine<'a> {
    pub fn new(graph: Graph, parameters: &'a Fields) -> Self {
        let (deleted, aggregated) = (Vec::new(), Vec::new());
        Self {
            graph,
            parameters,
            trace: Trace::default(),
            deleted,
            aggregated,
            subject: Datum::Null,
        }
    }

    pub fn answer(&mut self, query: &'a Query, with_graph: bool) -> Outcome<Answer> {
        let columns: Vec<_> =
            query.returned().into_iter().flat_map(|last| last.columns()).collect();
        let rows = self.query(query, &Row::new(), false)?;
        let cell = |row: &Row, column| row.get(column).map_or(Datum::Null, |it| self.filled(it));
        let rows = rows.iter().filter(|_| !columns.is_empty());
        let rows =
            rows.map(|row| columns.iter().map(|column| cell(row, *column)).collect()).collect();
        let mut graph = std::mem::take(&mut self.graph);
        graph.nodes.retain(|it| self.exists(&node(it.id)));
        graph.relationships.retain(|it| self.exists(&relationship(it.id)));
        let dangles =
            |it: &Relationship| !self.exists(&node(it.start)) || !self.exists(&node(it.end));
        if !self.deleted.is_empty() && graph.relationships.iter().any(dangles) {
            return Err(Stop::Failure);
        }
        Ok(Answer { rows, graph: with_graph.then_some(graph) })
    }

    fn exists(&self, element: &Datum) -> bool {
        !self.deleted.contains(element)
    }

    /// The value with the content of its nodes and relationships.
    fn filled(&self, value: &Datum) -> Datum {
        let all = |values: &[Datum]| values.iter().map(|it| self.filled(it)).collect();
        match value {
            Datum::Node(_) | Datum::Relationship(_) if !self.exists(value) => value.clone(),
            Datum::Node(it) => Datum::Node(self.graph.nodes[it.id as usize].clone().into()),
            Datum::Relationship(it) => {
                Datum::Relationship(self.graph.relationships[it.id as usize].clone().into())
            }
            Datum::List(values) => Datum::List(all(values)),
            Datum::Path(values) => Datum::Path(all(values)),
            Datum::Map(fields) => {
                Datum::Map(fields.iter().map(|(key, it)| (key.clone(), self.filled(it))).collect())
            }
            _ => value.clone(),
        }
    }

    pub fn properties(&mut self, element: &Datum) -> Option<&mut Fields> {
        match element {
            Datum::Node(it) => Some(&mut self.graph.nodes[it.id as usize].properties),
            Datum::Relationship(it) => {
                Some(&mut self.graph.relationships[it.id as usize].properties)
            }
            _ => None,
        }
    }

    /// The entries of a map, or the properties of an element.
    fn fields(&mut self, of: Datum) -> Outcome<Fields> {
        match of {
            Datum::Map(fields) => Ok(fields),
            _ => self.properties(&of).cloned().ok_or(Stop::WrongType),
        }
    }

    fn spend(&mut self, steps: usize) -> Outcome<()> {
        self.trace.steps = self.trace.steps.saturating_add(steps.try_into().unwrap_or(u32::MAX));
        if self.trace.steps > FUEL { Err(Stop::OutOfFuel) } else { Ok(()) }
    }

    fn note_count(&mut self, at: Span, count: usize) {
        self.trace.events.insert((at, count.min(3) as u8));
    }

    fn note_operand(&mut self, value: &Datum) {
        let operands = &mut self.trace.operands;
        match value {
            Datum::List(all) => all.iter().for_each(|element| self.note_operand(element)),
            Datum::Null
            | Datum::Map(_)
            | Datum::Node(_)
            | Datum::Relationship(_)
            | Datum::Path(_) => {}
            _ if operands.len() < MAX_OPERANDS && !operands.contains(value) => {
                operands.push(value.clone())
            }
            _ => {}
        }
    }

    fn guess(&mut self, value: Datum) -> Datum {
        self.trace.guessed = true;
        value
    }
}

/// The elements of a list, where null has none and any other value is its own only one.
pub fn elements(list: Datum) -> Vec<Datum> {
    match list {
        Datum::List(all) => all,
        Datum::Null => Vec::new(),
        one => vec![one],
    }
}
