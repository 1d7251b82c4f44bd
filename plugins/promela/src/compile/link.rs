//! Turns the graph into automata: jumps vanish, and each location lists what can run there.

use std::mem::take;

use hashbrown::HashSet;
use mutrig_input::Result;

use super::Compiler;
use super::graph::{Atomic, Kind, Label, Node};
use crate::spec::{Action, Expr, Location, Marks, Offer, Then};
use crate::syntax::{Name, Role};

impl<'a> Compiler<'a> {
    pub(super) fn link(&mut self) -> Result<()> {
        let locate = |node: &mut Node| Location {
            statement: take(&mut node.statement),
            ..Location::default()
        };
        self.spec.locations = self.graph.nodes.iter_mut().map(locate).collect();
        for (index, proctype) in self.spec.proctypes.iter().enumerate() {
            for at in proctype.locations.clone() {
                let location = &mut self.spec.locations[at as usize];
                (location.proctype, location.frame) = (index as u32, proctype.frame.size);
            }
            self.spec.locations[proctype.locations.end as usize - 1].marks.end = true;
        }
        self.resolve_labels()?;
        for at in 1..self.graph.nodes.len() as u32 {
            let (target, then) = self.onward(at)?;
            let statement = &mut self.spec.locations[at as usize].statement;
            (statement.target, statement.then) = (target, then);
        }
        let written: Vec<Marks> = self.spec.locations.iter().map(|it| it.marks).collect();
        for index in 0..self.spec.proctypes.len() {
            let start = self.land(self.spec.proctypes[index].start, false)?;
            self.spec.proctypes[index].start = start;
            self.connect(start, &written)?;
        }
        for &Label { name, node, .. } in &self.graph.labels {
            let mut first = Gathered::default();
            self.gather(node, None, &written, &mut first);
            let statements = first.offers.iter().map(|offer| offer.statement).collect();
            let proctype = self.spec.location(node).proctype as usize;
            self.spec.proctypes[proctype].labels.push((name.text.clone(), statements));
        }
        self.check_claims()
    }

    fn node(&self, node: u32) -> &Node<'a> {
        &self.graph.nodes[node as usize]
    }

    fn resolve_labels(&mut self) -> Result<()> {
        for at in 0..self.graph.nodes.len() {
            let Kind::Goto(name, scope) = self.graph.nodes[at].kind else { continue };
            let target = self.find_label(self.spec.locations[at].proctype, name, Some(scope))?;
            if self.node(target).d_step.is_some_and(|it| Some(it) != self.graph.nodes[at].d_step) {
                return Err(self.error(name.span, "this jumps into a `d_step`"));
            }
            self.graph.nodes[at].kind = Kind::Jump(target);
        }
        // A jump keeps an atomic sequence going just if it leads into one.
        for at in 0..self.graph.nodes.len() {
            if let Node {
                kind: Kind::Jump(target), atomic: Atomic::Inside | Atomic::Last, ..
            } = self.graph.nodes[at]
            {
                let leaves = self.node(target).atomic == Atomic::Outside;
                self.graph.nodes[at].atomic = if leaves { Atomic::Last } else { Atomic::Inside };
            }
        }
        for &Label { name, node, .. } in &self.graph.labels {
            self.spec.locations[node as usize].marks |= Marks::of(&name.text);
        }
        let remote = self
            .remote_labels
            .iter()
            .map(|&(proctype, name)| self.find_label(proctype, name, None));
        self.spec.remote_labels = remote.collect::<Result<_>>()?;
        Ok(())
    }

    /// The label in the nearest block around the scope, or else the last of that name.
    fn find_label(&self, proctype: u32, name: &Name, scope: Option<usize>) -> Result<u32> {
        let own =
            self.graph.labels.iter().filter(|it| self.spec.location(it.node).proctype == proctype);
        let named = || own.clone().filter(|label| label.name.text == name.text);
        let outward =
            |&scope: &usize| Some(self.graph.scopes[scope]).filter(|&outer| outer != scope);
        let nearest = std::iter::successors(scope, outward)
            .find_map(|scope| named().find(|it| it.scope == scope));
        nearest.or_else(|| named().next_back()).map(|label| label.node).ok_or_else(|| {
            let error = self.error(name.span, format!("there is no label `{}`", name.text));
            error.suggest(&name.text, own.clone().map(|label| label.name.text.as_str()))
        })
    }

    fn successor(&self, node: &Node) -> Option<u32> {
        match node.kind {
            Kind::Jump(target) => Some(target),
            Kind::Unless(first) => Some(first),
            _ => node.next,
        }
    }

    /// Whether passing the node is no step. A jump is one if its label means something.
    fn is_free(&self, at: u32) -> bool {
        match self.node(at).kind {
            Kind::Jump(_) => {
                self.spec.location(at).marks == Marks::default()
                    && !self.spec.remote_labels.contains(&at)
            }
            Kind::Join | Kind::Exit | Kind::Unless(_) => true,
            _ => false,
        }
    }

    /// Where a statement leads, and who moves then.
    fn onward(&self, at: u32) -> Result<(u32, Then)> {
        let mut node = self.node(at);
        let mut next = self.successor(node);
        if let Some(d_step) = node.d_step {
            let inside = |next: &u32| self.node(*next).d_step == Some(d_step);
            for _ in 0..self.graph.nodes.len() {
                let Some(free) = next.filter(inside).filter(|&it| self.is_free(it)) else { break };
                next = self.successor(self.node(free));
            }
            if let Some(next) = next.filter(inside) {
                return Ok((next, Then::Determined));
            }
            node = self.node(d_step);
            next = next.or(node.next);
        }
        let atomic = node.atomic == Atomic::Inside;
        let target = next.map(|next| self.land(next, atomic)).transpose()?;
        Ok((target.unwrap_or(0), if atomic { Then::Atomic } else { Then::Anyone }))
    }

    /// Follows what is free. An atomic sequence stops before what would leave it.
    fn land(&self, from: u32, atomic: bool) -> Result<u32> {
        let mut at = from;
        for _ in 0..self.graph.nodes.len() {
            let next = self.successor(self.node(at)).filter(|_| self.is_free(at));
            match next.filter(|&next| !atomic || self.node(next).atomic == Atomic::Inside) {
                Some(next) => at = next,
                None => return Ok(at),
            }
        }
        Err(self.error(self.spec.statement(at).span, "these jumps go round in a circle"))
    }

    /// Gives offers to the locations that a process can get to, and finds their loops.
    fn connect(&mut self, start: u32, written: &[Marks]) -> Result<()> {
        self.furnish(start, written)?;
        let mut path = vec![(start, 0)];
        let mut open: HashSet<u32> = [start].into();
        while let Some((at, tried)) = path.pop() {
            let Some((_, statement)) = self.spec.offered(at).nth(tried) else {
                open.remove(&at);
                continue;
            };
            path.push((at, tried + 1));
            let (target, then) = (statement.target, statement.then);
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

    fn furnish(&mut self, at: u32, written: &[Marks]) -> Result<()> {
        let mut own = Gathered::default();
        self.gather(at, None, written, &mut own);
        let mut all = Gathered::default();
        for &(escape, atomic) in own.escapes.iter().rev() {
            let start = all.offers.len();
            let first = self.past_joins(self.land(escape, atomic)?);
            self.gather(first, None, written, &mut all);
            let end = all.offers.len() as u32;
            all.offers[start..].iter_mut().for_each(|offer| offer.end = end);
        }
        self.gather(at, None, written, &mut all);
        for (target, marks) in all.inherited {
            self.spec.locations[target as usize].marks |= marks;
        }
        let actions =
            || all.offers.iter().map(|offer| &self.spec.statement(offer.statement).action);
        let receives = actions().any(|action| matches!(action, Action::Receive { .. }));
        let sensitive = !own.escapes.is_empty()
            || actions().any(|action| matches!(action, Action::Else))
            || all.offers.iter().zip(1..).any(|(offer, next)| offer.resume != next);
        let location = &mut self.spec.locations[at as usize];
        location.sensitive |= sensitive;
        (location.offers, location.receives) = (all.offers.into(), receives);
        Ok(())
    }

    fn past_joins(&self, mut at: u32) -> u32 {
        while let (Kind::Join | Kind::Unless(_), Some(next)) =
            (&self.node(at).kind, self.successor(self.node(at)))
        {
            at = next;
        }
        at
    }

    /// Finds the first statements of a node. No process is ever at the label of an option's first
    /// statement, so SPIN moves what it says, `passed` here, to where that statement leads.
    fn gather(&self, at: u32, passed: Option<Marks>, written: &[Marks], into: &mut Gathered) {
        let node = self.node(at);
        let mut marks = passed.unwrap_or_default();
        if passed.is_some() {
            marks |= written[at as usize];
        }
        if matches!(node.kind, Kind::Simple | Kind::Jump(_) | Kind::Exit | Kind::DStep(_)) {
            for &escape in &node.escapes {
                if into.escapes.iter().all(|&(known, _)| known != escape) {
                    into.escapes.push((escape, node.atomic == Atomic::Inside));
                }
            }
        }
        let start = into.offers.len();
        let mut enter =
            |first: &u32| self.gather(self.past_joins(*first), Some(marks), written, into);
        match &node.kind {
            Kind::Choice(options) => options.iter().for_each(enter),
            Kind::Block(first) | Kind::Unless(first) => enter(first),
            Kind::DStep(first) => {
                self.gather(self.past_joins(*first), Some(Marks::default()), written, into);
                let end = into.offers.len() as u32;
                into.offers[start..].iter_mut().for_each(|offer| offer.resume = end);
                into.inherited.push((self.spec.statement(at).target, marks));
            }
            _ => {
                into.offers.push(Offer { statement: at, resume: start as u32 + 1, end: u32::MAX });
                into.inherited.push((self.spec.statement(at).target, marks));
            }
        }
    }

    /// A claim only watches, and a trace assertion watches only channels.
    fn check_claims(&self) -> Result<()> {
        for location in &self.spec.locations[1..] {
            let statement = &location.statement;
            let complaint =
                match (self.spec.proctypes[location.proctype as usize].role, &statement.action) {
                    (_, Action::Pass | Action::Die) => continue,
                    (
                        Role::Never,
                        Action::Condition(_)
                        | Action::Else
                        | Action::Assert(_)
                        | Action::Print { .. },
                    ) => continue,
                    (Role::Never, _) => "a never claim cannot change the state",
                    (Role::Trace | Role::Notrace, Action::Send { .. } | Action::Receive { .. }) => {
                        continue;
                    }
                    (Role::Trace | Role::Notrace, Action::Condition(Expr::Constant(1))) => continue,
                    (Role::Trace | Role::Notrace, _) => {
                        "a trace assertion can only send and receive"
                    }
                    _ => continue,
                };
            return Err(self.error(statement.span, complaint));
        }
        Ok(())
    }
}

#[derive(Default)]
struct Gathered {
    offers: Vec<Offer>,
    /// Each with whether it is taken from within an atomic sequence. The innermost is first.
    escapes: Vec<(u32, bool)>,
    inherited: Vec<(u32, Marks)>,
}
