//! Where each statement of the faulty model stands, and what it shares with other processes.

use hashbrown::HashSet;

use crate::syntax::{
    BlockKind, Expr, ExprKind, Process, Program, Statement, StatementKind, Unit, descendants,
};

pub struct Outline<'a> {
    pub program: &'a Program,
    /// By the ids of their statements.
    places: Vec<Option<Place<'a>>>,
    globals: HashSet<&'a str>,
    /// The labels that remote references name.
    watched: HashSet<&'a str>,
    instances: &'a [usize],
}

#[derive(Clone, Copy)]
pub struct Place<'a> {
    pub process: &'a Process,
    pub parent: Option<&'a Statement>,
    pub siblings: &'a [Statement],
    pub index: usize,
}

impl<'a> Place<'a> {
    pub fn statement(&self) -> &'a Statement {
        &self.siblings[self.index]
    }
}

impl<'a> Outline<'a> {
    pub fn new(program: &'a Program, instances: &'a [usize]) -> Self {
        let mut places = Vec::new();
        for process in program.processes() {
            let bodies =
                |it: &'a Statement| it.bodies().into_iter().map(move |body| (Some(it), body));
            let inner = descendants(&process.body).flat_map(bodies);
            for (parent, siblings) in inner.chain([(None, &*process.body)]) {
                for (index, statement) in siblings.iter().enumerate() {
                    places.resize(places.len().max(statement.id as usize + 1), None);
                    places[statement.id as usize] =
                        Some(Place { process, parent, siblings, index });
                }
            }
        }
        let globals = program.units.iter().flat_map(|unit| match unit {
            Unit::Variables(variables) => &variables[..],
            _ => &[],
        });
        let formulas = program.units.iter().filter_map(|unit| match unit {
            Unit::Ltl { formula, .. } => Some(formula),
            _ => None,
        });
        let code = places.iter().flatten().flat_map(|place| place.statement().expressions());
        let watched =
            formulas.chain(code).flat_map(Expr::descendants).filter_map(|it| match &*it.kind {
                ExprKind::RemoteLabel { label, .. } => Some(label.text.as_str()),
                _ => None,
            });
        let watched = watched.collect();
        Self {
            program,
            places,
            watched,
            instances,
            globals: globals.map(|it| it.name.text.as_str()).collect(),
        }
    }

    pub fn place(&self, id: u32) -> Place<'a> {
        self.places[id as usize].expect("every id is that of a statement")
    }

    /// The place of a statement, and then that of each statement around it.
    pub fn outwards(&self, id: u32) -> impl Iterator<Item = Place<'a>> {
        std::iter::successors(Some(self.place(id)), |place| Some(self.place(place.parent?.id)))
    }

    /// Of the statements that the calls of an inline make of one text, the first.
    pub fn first_like(&self, statement: &Statement) -> u32 {
        let depth =
            |id| self.outwards(id).take_while(|it| it.statement().span == statement.span).count();
        let mut all = self.places.iter().flatten().map(Place::statement);
        let like = all.find(|it| it.span == statement.span && depth(it.id) == depth(statement.id));
        like.unwrap_or(statement).id
    }

    /// How many processes of the proctype the faulty model has at once.
    pub fn instances(&self, process: &Process) -> usize {
        let index = self.program.processes().position(|other| other.name.text == process.name.text);
        index.map_or(0, |index| self.instances[index])
    }

    /// Whether all that the process does is to check the others.
    pub fn is_observer(&self, process: &'a Process) -> bool {
        self.shared(&process.body).writes.is_empty() && descendants(&process.body).any(is_assertion)
    }

    pub fn is_in_atomic(&self, id: u32) -> bool {
        self.outwards(id).skip(1).any(|place| is_atomic(place.statement()))
    }

    /// Whether a block around the statements would hide a label from a property that watches it.
    pub fn hides_label(&self, statements: &[Statement]) -> bool {
        let mut labels = descendants(statements).skip(1).flat_map(|statement| &statement.labels);
        labels.any(|label| {
            label.text.starts_with("accept") || self.watched.contains(label.text.as_str())
        })
    }

    /// What the statements, and those inside them, do to globals and channels.
    pub fn shared(&self, statements: &'a [Statement]) -> Access<'a> {
        let mut access = Access::of(statements);
        let passed = descendants(statements).any(|statement| {
            let talks = matches!(
                statement.kind,
                StatementKind::Send { .. } | StatementKind::Receive { .. }
            );
            talks && !self.globals.contains(statement.targets()[0].root())
        });
        access.reads.retain(|name| self.globals.contains(name));
        access.writes.retain(|name| self.globals.contains(name));
        access.writes.extend(passed.then_some(PASSED_CHANNEL));
        access
    }
}

/// Stands for every channel that has a local name, since any two of those may be one.
const PASSED_CHANNEL: &str = "chan";

/// The names of what some statements use. A channel is written by a receive too.
#[derive(Default)]
pub struct Access<'a> {
    pub reads: HashSet<&'a str>,
    pub writes: HashSet<&'a str>,
}

impl<'a> Access<'a> {
    pub fn of(statements: &'a [Statement]) -> Self {
        let mut access = Self::default();
        for statement in descendants(statements) {
            access.writes.extend(statement.targets().into_iter().map(|target| target.root()));
            let parts = statement.expressions().into_iter().flat_map(Expr::descendants);
            access.reads.extend(parts.filter_map(|part| match &*part.kind {
                ExprKind::Reference(reference) | ExprKind::Probe(_, reference) => {
                    Some(reference.root())
                }
                ExprKind::Poll(receive) => Some(receive.channel.root()),
                _ => None,
            }));
        }
        access
    }

    pub fn is_empty(&self) -> bool {
        self.reads.is_empty() && self.writes.is_empty()
    }

    pub fn uses(&self, name: &str) -> bool {
        self.reads.contains(name) || self.writes.contains(name)
    }

    /// Whether it may matter which of the two runs first.
    pub fn conflicts(&self, other: &Self) -> bool {
        self.writes.iter().any(|name| other.uses(name)) || !self.reads.is_disjoint(&other.writes)
    }
}

pub fn is_atomic(statement: &Statement) -> bool {
    matches!(statement.kind, StatementKind::Block(BlockKind::Atomic | BlockKind::DStep, _))
}

pub fn is_assertion(statement: &Statement) -> bool {
    matches!(statement.kind, StatementKind::Assert(_))
}
