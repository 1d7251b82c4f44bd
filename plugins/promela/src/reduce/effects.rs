//! Who reads and writes what, in the whole model.

use super::Watched;
use crate::spec::{Action, Expr, HEADER, Initial, Place, Spec};
use crate::syntax::Binary;

pub struct Effects {
    /// For each global cell.
    read: Vec<bool>,
    written: Vec<bool>,
    /// For each proctype, whether remote references look into its frame.
    pub inspected: Vec<bool>,
    /// The locations that remote references look at.
    pub labels: Vec<u32>,
    pub accept_labels: bool,
    pub progress_labels: bool,
    /// Something depends on who moved last or could move, so that no move is private.
    pub introspects: bool,
    /// Something depends on a rendezvous finding no receiver.
    pub awaits_receivers: bool,
}

impl Effects {
    pub fn of(spec: &Spec, watched: &Watched) -> Self {
        let cells = spec.globals.size as usize;
        let mut effects = Self {
            read: vec![false; cells],
            written: vec![false; cells],
            inspected: vec![false; spec.proctypes.len()],
            labels: Vec::new(),
            accept_labels: watched.accept_labels,
            progress_labels: false,
            introspects: spec.uses_priorities || spec.uses_last,
            awaits_receivers: false,
        };
        effects.read[..HEADER as usize].fill(true);
        effects.written[..HEADER as usize].fill(true);
        // Messages are read without being named.
        for channel in &spec.globals.channels {
            effects.read[channel.offset as usize..][..channel.size() as usize].fill(true);
        }
        for &expr in &watched.exprs {
            expr.walk(&mut |part| effects.introspects |= matches!(part, Expr::Timeout));
            effects.note(spec, expr);
        }
        let mut rendezvous = spec.globals.channels.iter().any(|channel| channel.capacity == 0);
        for proctype in spec.runnable() {
            rendezvous |= proctype.frame.channels.iter().any(|channel| channel.capacity == 0);
            proctype.provided.iter().for_each(|condition| effects.note(spec, condition));
            for (_, initial) in &proctype.frame.initials {
                if let Initial::Value(value) = initial {
                    effects.note(spec, value);
                }
            }
            for at in proctype.locations.clone() {
                let action = &spec.statement(at).action;
                inputs(action).into_iter().for_each(|expr| effects.note(spec, expr));
                for place in action.stores().into_iter().filter(|place| !place.local) {
                    fill(&mut effects.written, place);
                }
                let sends =
                    spec.offered(at).any(|(_, it)| matches!(it.action, Action::Send { .. }));
                effects.awaits_receivers |= sends && spec.location(at).sensitive;
            }
            // Whether it has a choice depends on what the others are ready for.
            effects.introspects |= proctype.role == crate::syntax::Role::Deterministic;
        }
        effects.awaits_receivers &= rendezvous;
        effects
    }

    fn note(&mut self, spec: &Spec, expr: &Expr) {
        expr.walk(&mut |part| match part {
            &Expr::Global(cell) => self.read[cell as usize] = true,
            Expr::Element(place) if !place.local => fill(&mut self.read, place),
            Expr::Enabled(_) | Expr::PcValue(_) => self.introspects = true,
            Expr::NonProgress => self.progress_labels = true,
            &Expr::At(_, label) => self.labels.push(spec.remote_labels[label as usize]),
            Expr::RemoteVariable(remote, _) => self.inspected[remote.proctype as usize] = true,
            _ => {}
        });
    }

    pub fn unread(&self) -> Vec<bool> {
        self.read.iter().map(|read| !read).collect()
    }

    /// Whether no other process can change the statement's operands, or see what it stores.
    pub fn is_private(&self, spec: &Spec, statement: u32) -> bool {
        let action = &spec.statement(statement).action;
        let inspected = self.inspected[spec.location(statement).proctype as usize];
        let seen = |place: &&Place| if place.local { inspected } else { any(&self.read, place) };
        let mut private = !action.stores().iter().any(seen);
        for expr in inputs(action) {
            expr.walk(&mut |part| {
                private &= match part {
                    &Expr::Global(cell) => !self.written[cell as usize],
                    Expr::Element(place) => place.local || !any(&self.written, place),
                    Expr::Constant(_)
                    | Expr::Local(_)
                    | Expr::Pid
                    | Expr::Binary(..)
                    | Expr::Conditional(_) => true,
                    _ => false,
                }
            });
        }
        private
    }
}

/// The operands whose values matter. A variable that is only printed or counted up is not one.
pub fn inputs(action: &Action) -> Vec<&Expr> {
    match action {
        Action::Print { values, .. } => {
            let values = values.iter().map(|(value, _)| value);
            values.filter(|value| !matches!(value, Expr::Global(_) | Expr::Local(_))).collect()
        }
        Action::Assign(place, Expr::Binary(Binary::Add | Binary::Subtract, operands))
            if !place.local
                && place.indices.is_empty()
                && operands[0] == Expr::Global(place.offset) =>
        {
            vec![&operands[1]]
        }
        _ => action.operands(),
    }
}

fn fill(cells: &mut [bool], place: &Place) {
    let reach = place.reach();
    cells[reach.start as usize..reach.end as usize].fill(true);
}

fn any(cells: &[bool], place: &Place) -> bool {
    place.reach().any(|cell| cells[cell as usize])
}
