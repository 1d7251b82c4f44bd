//! A graph of the statements as they are nested and follow each other.
//!
//! Nodes are made in the order in which SPIN numbers its states: a compound after its parts.

use hashbrown::HashMap;

use crate::spec::{Action, Expr, Statement};
use crate::syntax::{self, BlockKind, Name, Span};

#[derive(Default)]
pub(super) struct Graph<'a> {
    pub nodes: Vec<Node<'a>>,
    pub labels: Vec<Label<'a>>,
    /// The indices of the labels that have each name.
    pub named: HashMap<&'a str, Vec<usize>>,
    /// The block around each block. A process's body is its own.
    pub scopes: Vec<usize>,
    pub scope: usize,
    /// How many of the locals in scope were declared outside the innermost block.
    pub locals_outside: usize,
    /// The `break`s of each loop that is still open.
    pub breaks: Vec<Vec<u32>>,
    /// Whether the process has had a statement.
    pub begun: bool,
    pub in_d_step: bool,
    pub in_claim: bool,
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
    /// Where SPIN has it in the order of the nodes, if not at its own number.
    pub rank: Option<u32>,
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
pub(super) struct Piece {
    pub first: u32,
    pub last: u32,
    /// The node that a label before the piece names.
    pub named: u32,
}

impl<'a> Graph<'a> {
    /// The first node stands for no location.
    pub fn new() -> Self {
        Self { nodes: vec![Node::default()], ..Self::default() }
    }

    pub fn count(&self) -> u32 {
        self.nodes.len() as u32
    }

    pub fn add(&mut self, kind: Kind<'a>, statement: Statement) -> Piece {
        let node = self.count();
        self.nodes.push(Node { kind, statement, ..Node::default() });
        Piece { first: node, last: node, named: node }
    }

    /// Says that the nodes from `start` on come from the statement, unless from a part of it.
    pub fn attribute(&mut self, start: usize, statement: &syntax::Statement) {
        for node in &mut self.nodes[start..] {
            node.statement.id.get_or_insert(statement.id);
        }
    }

    pub fn simple(&mut self, statement: Statement) -> Piece {
        self.add(Kind::Simple, statement)
    }

    pub fn structural(&mut self, kind: Kind<'a>, span: Span) -> Piece {
        self.add(kind, Statement { span, ..Statement::default() })
    }

    pub fn jump(&mut self, kind: Kind<'a>, span: Span) -> Piece {
        self.add(
            kind,
            Statement {
                action: Action::Condition(Expr::Constant(1)),
                span,
                ..Statement::default()
            },
        )
    }

    pub fn then(&mut self, before: Piece, after: Piece) -> Piece {
        self.nodes[before.last as usize].next = Some(after.first);
        Piece { last: after.last, ..before }
    }

    pub fn chain(&mut self, pieces: Vec<Piece>) -> Option<Piece> {
        pieces.into_iter().reduce(|before, after| self.then(before, after))
    }

    /// An `if`, or with `breaks` a `do`.
    pub fn choice(
        &mut self,
        mut options: Vec<Piece>,
        breaks: Option<Vec<u32>>,
        span: Span,
    ) -> Piece {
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
    pub fn block(&mut self, kind: &BlockKind, start: u32, inner: Piece, span: Span) -> Piece {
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
