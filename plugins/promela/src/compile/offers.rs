//! Lists at each location the statements that can run there.

use hashbrown::HashSet;
use mutrig_input::Result;

use super::Compiler;
use super::graph::{Atomic, Kind};
use crate::spec::{Action, Marks, Offer, Statement, Then};

/// A statement that can run first in some compound.
#[derive(Clone, Copy)]
struct First {
    statement: u32,
    /// The node that stands for it outside: its `d_step`, or else itself.
    face: u32,
    /// Those of the labels on the way to it. No process is ever at the label of an option's first
    /// statement, so SPIN moves what it says to where that statement leads.
    marks: Marks,
}

/// In all of these, `written` is the marks that each node has from its own labels.
impl Compiler<'_> {
    /// Gives offers to the locations that a process can get to, and finds their loops.
    pub(super) fn connect(&mut self, start: u32, written: &[Marks]) -> Result<()> {
        self.furnish(start, written)?;
        let mut path = vec![(start, 0)];
        let mut open: HashSet<u32> = [start].into();
        while let Some((at, tried)) = path.pop() {
            let Some(offer) = self.spec.location(at).offers.get(tried) else {
                open.remove(&at);
                continue;
            };
            path.push((at, tried + 1));
            let &Statement { target, then, .. } = self.spec.statement(offer.statement);
            let location = &mut self.spec.locations[target as usize];
            location.sensitive |= then != Then::Anyone;
            location.loops |= open.contains(&target);
            if target != 0 && location.offers.is_empty() {
                self.furnish(target, written)?;
                open.insert(target);
                path.push((target, 0));
            }
        }
        Ok(())
    }

    pub(super) fn first_statements(&self, at: u32, written: &[Marks]) -> Vec<u32> {
        self.firsts(at, written).iter().map(|first| first.statement).collect()
    }

    fn furnish(&mut self, at: u32, written: &[Marks]) -> Result<()> {
        let levels = self.levels(at, written)?;
        let (mut offers, mut sensitive, mut receives) = (Vec::new(), levels.len() > 1, false);
        for level in levels {
            let end = (offers.len() + level.len()) as u32;
            for rivals in level.chunk_by(|one, other| one.face == other.face) {
                let resume = (offers.len() + rivals.len()) as u32;
                for &First { statement, face, marks } in rivals {
                    offers.push(Offer { statement, resume, end });
                    let action = &self.spec.statement(statement).action;
                    sensitive |= rivals.len() > 1 || matches!(action, Action::Else);
                    receives |= matches!(action, Action::Receive { .. });
                    let target = self.spec.statement(face).target;
                    self.spec.locations[target as usize].marks |= marks;
                }
            }
        }
        let location = &mut self.spec.locations[at as usize];
        location.sensitive |= sensitive;
        (location.offers, location.receives) = (offers.into(), receives);
        Ok(())
    }

    /// The first statements of the outermost escape, of the next, and at last of the node itself.
    ///
    /// SPIN works these out node by node. An escape that it has already done brings its own escapes
    /// along, and they lose their priority over it. That only adds runs, and is done here too.
    fn levels(&self, at: u32, written: &[Marks]) -> Result<Vec<Vec<First>>> {
        let rank = |at: u32| self.node(at).rank.unwrap_or(at);
        let mut levels = vec![self.firsts(at, written)];
        for first in levels[0].clone() {
            let node = self.node(first.face);
            for &escape in node.escapes.iter().filter(|_| !matches!(node.kind, Kind::Join)) {
                let escape = self.past_joins(self.land(escape, node.atomic == Atomic::Inside)?);
                let mut level = match rank(escape) < rank(at) {
                    true => self.levels(escape, written)?.concat(),
                    false => self.firsts(escape, written),
                };
                level.retain(|new| {
                    levels.iter().flatten().all(|old| old.statement != new.statement)
                });
                levels.extend(Some(level).filter(|level| !level.is_empty()));
            }
        }
        levels.reverse();
        Ok(levels)
    }

    fn firsts(&self, at: u32, written: &[Marks]) -> Vec<First> {
        let inner = |&part: &u32| {
            let part = self.past_joins(part);
            let mut firsts = self.firsts(part, written);
            firsts.iter_mut().for_each(|first| first.marks |= written[part as usize]);
            firsts
        };
        match &self.node(at).kind {
            Kind::Choice(options) => options.iter().flat_map(inner).collect(),
            Kind::Block(part) | Kind::Unless(part) => inner(part),
            Kind::DStep(part) => {
                inner(part).into_iter().map(|it| First { face: at, ..it }).collect()
            }
            _ => vec![First { statement: at, face: at, marks: Marks::default() }],
        }
    }

    fn past_joins(&self, mut at: u32) -> u32 {
        while let (Kind::Join | Kind::Unless(_), Some(next)) =
            (&self.node(at).kind, self.successor(self.node(at)))
        {
            at = next;
        }
        at
    }
}
