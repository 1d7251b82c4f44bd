//! Adds the statements of a process to the graph.

use std::ops::Range;

use mutrig_input::Result;

use super::Compiler;
use super::action::{Counting, implied};
use super::graph::{Kind, Label, Piece};
use crate::spec::{Action, Statement};
use crate::syntax::{
    self, Binary, BlockKind, Branch, ExprKind, Name, Process, Role, Span, StatementKind,
};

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
            let namesakes = self.graph.named.entry(&name.text).or_default();
            if namesakes.iter().any(|&it| self.graph.labels[it].scope == scope) {
                return Err(self.twice(name));
            }
            namesakes.push(self.graph.labels.len());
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
        if wrapper.is_none() && !is_braces(body) {
            graph.nodes[main.named as usize].rank = Some(unless.first);
        }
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
            StatementKind::Block(_, inner) if is_braces(statement) => {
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

fn is_braces(statement: &syntax::Statement) -> bool {
    matches!(statement.kind, StatementKind::Block(BlockKind::Plain | BlockKind::Inline(_), _))
}
