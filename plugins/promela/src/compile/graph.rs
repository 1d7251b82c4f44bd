//! A graph of the statements as they are nested and follow each other.
//!
//! Nodes are made in the order in which SPIN numbers its states: a compound after its parts.

use std::ops::Range;

use mutrig_input::Result;

use super::Compiler;
use super::action::{Counting, implied};
use crate::spec::{Action, Expr, Statement};
use crate::syntax::{
    self, Binary, BlockKind, Branch, ExprKind, Name, Process, Role, Span, StatementKind,
};

pub(super) struct Graph<'a> {
    pub nodes: Vec<Node<'a>>,
    pub labels: Vec<Label<'a>>,
    /// The block around each block. A process's body is its own.
    pub scopes: Vec<usize>,
    scope: usize,
    /// How many of the locals in scope were declared outside the innermost block.
    pub locals_outside: usize,
    /// The `break`s of each loop that is still open.
    breaks: Vec<Vec<u32>>,
    /// Whether the process has had a statement.
    begun: bool,
    in_d_step: bool,
    in_claim: bool,
}

#[derive(Default)]
pub(super) struct Node<'a> {
    pub kind: Kind<'a>,
    pub statement: Statement,
    /// None at the end of a `d_step`, whose own node knows.
    pub next: Option<u32>,
    pub atomic: Atomic,
    pub d_step: Option<u32>,
    /// Where each `unless` around it escapes to, the innermost first.
    pub escapes: Vec<u32>,
}

#[derive(Default)]
pub(super) enum Kind<'a> {
    #[default]
    Simple,
    /// A `goto` in this scope, until all labels are known.
    Goto(&'a Name, usize),
    Jump(u32),
    /// Where options meet again.
    Join,
    /// Where `break` leads.
    Exit,
    Choice(Vec<u32>),
    Block(u32),
    DStep(u32),
    Unless(u32),
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Atomic {
    #[default]
    Outside,
    Inside,
    Last,
}

pub(super) struct Label<'a> {
    pub name: &'a Name,
    pub scope: usize,
    pub node: u32,
}

/// Nodes with one way in and one way on.
#[derive(Clone, Copy)]
struct Piece {
    first: u32,
    last: u32,
    /// The node that a label before the piece names.
    named: u32,
}

impl Default for Graph<'_> {
    fn default() -> Self {
        let (labels, scopes, breaks) = Default::default();
        let (scope, locals_outside, begun, in_d_step, in_claim) = Default::default();
        Self {
            nodes: vec![Node::default()],
            labels,
            scopes,
            scope,
            locals_outside,
            breaks,
            begun,
            in_d_step,
            in_claim,
        }
    }
}

impl<'a> Graph<'a> {
    fn count(&self) -> u32 {
        self.nodes.len() as u32
    }

    fn add(&mut self, kind: Kind<'a>, statement: Statement) -> Piece {
        let node = self.count();
        self.nodes.push(Node { kind, statement, ..Node::default() });
        Piece { first: node, last: node, named: node }
    }

    /// Says that the nodes from `start` on come from the statement, unless from a part of it.
    fn attribute(&mut self, start: usize, statement: &syntax::Statement) {
        for node in &mut self.nodes[start..] {
            node.statement.id.get_or_insert(statement.id);
        }
    }

    fn simple(&mut self, statement: Statement) -> Piece {
        self.add(Kind::Simple, statement)
    }

    fn structural(&mut self, kind: Kind<'a>, span: Span) -> Piece {
        self.add(kind, Statement { span, ..Statement::default() })
    }

    fn jump(&mut self, kind: Kind<'a>, span: Span) -> Piece {
        self.add(
            kind,
            Statement {
                action: Action::Condition(Expr::Constant(1)),
                span,
                ..Statement::default()
            },
        )
    }

    fn then(&mut self, before: Piece, after: Piece) -> Piece {
        self.nodes[before.last as usize].next = Some(after.first);
        Piece { last: after.last, ..before }
    }

    fn chain(&mut self, pieces: Vec<Piece>) -> Option<Piece> {
        pieces.into_iter().reduce(|before, after| self.then(before, after))
    }

    /// An `if`, or with `breaks` a `do`.
    fn choice(&mut self, mut options: Vec<Piece>, breaks: Option<Vec<u32>>, span: Span) -> Piece {
        let is_else = |node: &Node| matches!(node.statement.action, Action::Else);
        options.sort_by_key(|option| is_else(&self.nodes[option.first as usize]));
        // A `d_step` takes its first option that can run, so there `else` needs no test.
        if let Some(last) = options.last().map(|it| &mut self.nodes[it.first as usize])
            && self.in_d_step
            && is_else(last)
        {
            last.statement.action = Action::Condition(Expr::Constant(1));
        }
        let choice =
            self.structural(Kind::Choice(options.iter().map(|it| it.first).collect()), span);
        let join = self.structural(Kind::Join, span);
        for option in options {
            self.then(option, join);
        }
        let Some(breaks) = breaks else { return Piece { last: join.last, ..choice } };
        let exit = self.structural(Kind::Exit, span);
        for node in breaks {
            self.nodes[node as usize].kind = Kind::Jump(exit.first);
        }
        self.then(join, choice);
        Piece { first: join.first, last: exit.last, named: choice.named }
    }

    /// Wraps the nodes from `start` on, which make up `inner`.
    fn block(&mut self, kind: &BlockKind, start: u32, inner: Piece, span: Span) -> Piece {
        let own = self.count();
        let nodes = &mut self.nodes[start as usize..];
        match kind {
            BlockKind::DStep if !self.in_d_step => {
                nodes.iter_mut().for_each(|node| node.d_step = Some(own));
                return self.structural(Kind::DStep(inner.first), span);
            }
            BlockKind::Atomic => {
                nodes.iter_mut().for_each(|node| node.atomic = Atomic::Inside);
                self.nodes[inner.last as usize].atomic = Atomic::Last;
            }
            _ => {}
        }
        Piece { last: inner.last, ..self.structural(Kind::Block(inner.first), span) }
    }
}

impl<'a> Compiler<'a> {
    /// The nodes of a process, and its first.
    pub(super) fn body(&mut self, process: &'a Process) -> Result<(Range<u32>, u32)> {
        let (start, graph) = (self.graph.count(), &mut self.graph);
        (graph.scope, graph.begun, graph.in_claim) =
            (graph.scopes.len(), false, process.role == Role::Never);
        graph.scopes.push(graph.scope);
        let mut pieces = self.pieces(&process.body, false)?;
        let brace = Span { start: process.span.end.saturating_sub(1), ..process.span };
        pieces.push(self.graph.simple(implied(Action::Die, brace, "terminates")));
        let first = pieces[0].first;
        self.graph.chain(pieces);
        Ok((start..self.graph.count(), first))
    }

    /// In an option, SPIN drops a `skip` that stands between another and a later statement.
    fn pieces(&mut self, statements: &'a [syntax::Statement], option: bool) -> Result<Vec<Piece>> {
        let mut pieces = Vec::new();
        let mut after_idle = false;
        for (index, statement) in statements.iter().enumerate() {
            let plain = statement.labels.is_empty();
            let skip = matches!(&statement.kind, StatementKind::Condition(it) if matches!(*it.kind, ExprKind::Number(1)));
            let piece = self.statement(statement)?;
            if !(option
                && !self.graph.in_claim
                && plain
                && skip
                && after_idle
                && index + 1 < statements.len())
            {
                pieces.extend(piece);
            }
            after_idle = plain
                && (skip
                    || matches!(
                        statement.kind,
                        StatementKind::Printf { .. } | StatementKind::Printm(_)
                    ));
        }
        Ok(pieces)
    }

    fn sequence(
        &mut self,
        statements: &'a [syntax::Statement],
        option: bool,
        span: Span,
    ) -> Result<Piece> {
        self.graph.begun = true;
        let pieces = self.pieces(statements, option)?;
        self.graph
            .chain(pieces)
            .ok_or_else(|| self.error(span, "this needs at least one statement"))
    }

    /// A sequence with its own variables and labels.
    fn scoped(&mut self, statements: &'a [syntax::Statement], span: Span) -> Result<Piece> {
        let outer = (self.graph.scope, self.graph.locals_outside);
        (self.graph.scope, self.graph.locals_outside) =
            (self.graph.scopes.len(), self.locals.len());
        self.graph.scopes.push(outer.0);
        let piece = self.sequence(statements, false, span)?;
        self.locals.truncate(self.graph.locals_outside);
        (self.graph.scope, self.graph.locals_outside) = outer;
        Ok(piece)
    }

    fn statement(&mut self, statement: &'a syntax::Statement) -> Result<Option<Piece>> {
        let start = self.graph.nodes.len();
        let piece = match &statement.kind {
            StatementKind::Declare(variables) => self.declarations(variables)?,
            // The reduction finds out by itself which process has a channel to itself.
            StatementKind::Exclusive { channels, .. } => {
                channels.iter().try_for_each(|channel| self.resolve(channel).map(drop))?;
                None
            }
            _ => Some(self.executable(statement)?),
        };
        self.graph.attribute(start, statement);
        match (piece, statement.labels.first()) {
            (Some(piece), _) => self.label(&statement.labels, piece)?,
            (None, Some(label)) => {
                return Err(self.error(label.span, "a declaration cannot have a label"));
            }
            (None, None) => {}
        }
        Ok(piece)
    }

    fn label(&mut self, names: &'a [Name], piece: Piece) -> Result<()> {
        let scope = self.graph.scope;
        for name in names {
            if self.graph.labels.iter().any(|it| it.scope == scope && it.name.text == name.text) {
                return Err(self.twice(name));
            }
            self.graph.labels.push(Label { name, scope, node: piece.named });
        }
        Ok(())
    }

    fn declarations(&mut self, variables: &'a [syntax::Variable]) -> Result<Option<Piece>> {
        let mut pieces = Vec::new();
        for variable in variables {
            if !self.graph.begun {
                self.declare(variable, true)?;
            } else if let Some(step) = self.late_declaration(variable)? {
                pieces.push(self.graph.simple(step));
            }
        }
        Ok(self.graph.chain(pieces))
    }

    fn executable(&mut self, statement: &'a syntax::Statement) -> Result<Piece> {
        self.graph.begun = true;
        let (span, start) = (statement.span, self.graph.count());
        if let Some(action) = self.action(&statement.kind)? {
            return Ok(self.graph.simple(Statement { action, span, ..Statement::default() }));
        }
        Ok(match &statement.kind {
            StatementKind::Goto(label) => {
                self.graph.jump(Kind::Goto(label, self.graph.scope), span)
            }
            StatementKind::Break => self.leave_loop(span)?,
            StatementKind::If(branches) => {
                let options = self.options(branches)?;
                self.graph.choice(options, None, span)
            }
            StatementKind::Do(branches) => self.repeat(span, |this| this.options(branches))?,
            StatementKind::Block(kind, body) => {
                let outer = self.graph.in_d_step;
                self.graph.in_d_step |= matches!(kind, BlockKind::DStep);
                let inner = self.scoped(body, span)?;
                self.graph.in_d_step = outer;
                self.graph.block(kind, start, inner, span)
            }
            StatementKind::Unless { body, escape } => self.unless(statement, body, escape)?,
            StatementKind::For { variable, range, body } => {
                let counting = self.for_loop(variable, range)?;
                self.counted(counting, Some(body), variable.span)?
            }
            StatementKind::Select { variable, from, to, listed: true } => {
                let assignments = self.selections(variable, [from, to], span)?;
                let options = assignments.into_iter().map(|it| self.graph.simple(it)).collect();
                self.graph.choice(options, None, span)
            }
            StatementKind::Select { variable, from, to, .. } => {
                let counting = self.count(variable, [from, to], Binary::Less)?;
                self.counted(counting, None, variable.span)?
            }
            _ => unreachable!("the rest are simple statements and declarations"),
        })
    }

    fn options(&mut self, branches: &'a [Branch]) -> Result<Vec<Piece>> {
        let mut elses = branches.iter().filter(|it| matches!(it.body[0].kind, StatementKind::Else));
        if let Some(second) = elses.nth(1) {
            return Err(self.error(second.span, "there is already an `else`"));
        }
        branches.iter().map(|branch| self.sequence(&branch.body, true, branch.span)).collect()
    }

    fn repeat(
        &mut self,
        span: Span,
        options: impl FnOnce(&mut Self) -> Result<Vec<Piece>>,
    ) -> Result<Piece> {
        self.graph.breaks.push(Vec::new());
        let options = options(self)?;
        let breaks = self.graph.breaks.pop();
        Ok(self.graph.choice(options, breaks, span))
    }

    fn leave_loop(&mut self, span: Span) -> Result<Piece> {
        let piece = self.graph.jump(Kind::Simple, span);
        match self.graph.breaks.last_mut() {
            Some(breaks) => breaks.push(piece.first),
            None => return Err(self.error(span, "`break` is outside any loop")),
        }
        Ok(piece)
    }

    /// A `for`, or with no body a `select`, which may stop at any value.
    fn counted(
        &mut self,
        counting: Counting,
        body: Option<&'a [syntax::Statement]>,
        span: Span,
    ) -> Result<Piece> {
        let start = self.graph.simple(counting.start);
        let repeated = self.repeat(span, |this| {
            let mut round: Vec<_> =
                counting.enter.into_iter().map(|it| this.graph.simple(it)).collect();
            round.extend(body.map(|body| this.scoped(body, span)).transpose()?);
            round.push(this.graph.simple(counting.advance));
            let mut leave = Vec::from_iter(
                body.map(|_| this.graph.simple(implied(Action::Else, span, "the loop ends"))),
            );
            leave.push(this.leave_loop(span)?);
            Ok([leave, round].into_iter().filter_map(|pieces| this.graph.chain(pieces)).collect())
        })?;
        Ok(Piece { named: repeated.named, ..self.graph.then(start, repeated) })
    }

    fn unless(
        &mut self,
        whole: &'a syntax::Statement,
        body: &'a syntax::Statement,
        escape: &'a syntax::Statement,
    ) -> Result<Piece> {
        if self.graph.in_d_step {
            return Err(self.error(whole.span, "`unless` cannot stand in a `d_step`"));
        }
        // With a label, SPIN reads `atomic { a } unless b` as `atomic { a unless b }`.
        let labelled = !whole.labels.is_empty() || !body.labels.is_empty();
        let start = self.graph.count();
        let (main, wrapper) = match &body.kind {
            StatementKind::Block(kind, inner) if labelled && !matches!(kind, BlockKind::DStep) => {
                (self.scoped(inner, body.span)?, Some(kind))
            }
            _ => (self.unwrapped(body)?, None),
        };
        let end = self.graph.count();
        let way_out = self.unwrapped(escape)?;
        self.label(&escape.labels, way_out)?;
        let graph = &mut self.graph;
        for node in &mut graph.nodes[start as usize..end as usize] {
            node.escapes.extend(node.d_step.is_none().then_some(way_out.first));
        }
        let unless = graph.structural(Kind::Unless(main.first), whole.span);
        let join = graph.structural(Kind::Join, whole.span);
        graph.then(main, join);
        graph.then(way_out, join);
        let piece = Piece { first: unless.first, last: join.last, named: main.named };
        let piece = wrapper.map_or(piece, |kind| graph.block(kind, start, piece, whole.span));
        self.label(&body.labels, piece)?;
        Ok(piece)
    }

    /// Braces around a side of `unless` make no location of their own.
    fn unwrapped(&mut self, statement: &'a syntax::Statement) -> Result<Piece> {
        match &statement.kind {
            StatementKind::Block(BlockKind::Plain | BlockKind::Inline(_), inner) => {
                self.scoped(inner, statement.span)
            }
            StatementKind::Declare(_) | StatementKind::Exclusive { .. } => {
                Err(self.error(statement.span, "expected a statement, not a declaration"))
            }
            _ => {
                let (start, piece) = (self.graph.nodes.len(), self.executable(statement)?);
                self.graph.attribute(start, statement);
                Ok(piece)
            }
        }
    }
}
