//! The parts of a rule that coverage criteria count.

use crate::syntax::{Node, Op, Span};

/// All in the order of the text, the guard's first.
#[derive(Debug, Default)]
pub struct Outline {
    /// Assignments, outputs and `skip`s.
    pub statements: Vec<Span>,
    pub decisions: Vec<Decision>,
    pub accesses: Vec<Access>,
}

/// A guard, the condition of a branch or a loop, or any other expression with `and`, `or` and so on.
#[derive(Debug)]
pub struct Decision {
    pub span: Span,
    /// Its parts that have no such operator.
    pub conditions: Vec<Span>,
}

/// A definition or a use of a variable. Assigning to a part of one is both.
#[derive(Debug)]
pub struct Access {
    pub variable: u32,
    pub defines: bool,
    /// The variable's name.
    pub span: Span,
}

impl Outline {
    pub(crate) fn new(guard: Option<&Node>, action: Option<&Node>) -> Self {
        let mut outline = Self::default();
        guard.into_iter().for_each(|guard| outline.decision(guard));
        action.into_iter().for_each(|action| outline.statement(action));
        outline
    }

    fn statement(&mut self, node: &Node) {
        if let Op::Assign | Op::Emit(..) | Op::Skip = node.op {
            self.statements.push(node.span.clone());
        }
        let parts = &node.parts[..];
        // How many of the parts, at the front, are expressions.
        let expressions = match node.op {
            Op::Assign => return self.assignment(node),
            Op::Emit(..) => return self.expression(node),
            Op::If | Op::While => {
                self.decision(&parts[0]);
                return parts[1..].iter().for_each(|part| self.statement(part));
            }
            Op::Block | Op::Skip => 0,
            Op::Cases => 1,
            _ => parts.len() - 1,
        };
        parts[..expressions].iter().for_each(|part| self.expression(part));
        parts[expressions..].iter().for_each(|part| self.statement(part));
    }

    fn assignment(&mut self, node: &Node) {
        let target = &node.parts[0];
        self.access(target.root(), true);
        if !target.parts.is_empty() {
            self.expression(target);
        }
        self.expression(&node.parts[1]);
    }

    fn expression(&mut self, node: &Node) {
        if node.is_connective() {
            return self.decision(node);
        }
        self.access(node, false);
        for (index, part) in node.parts.iter().enumerate() {
            match (&node.op, index) {
                (Op::If, 0) => self.decision(part),
                _ => self.expression(part),
            }
        }
    }

    fn decision(&mut self, node: &Node) {
        let atoms = atoms(node);
        let conditions = atoms.iter().map(|atom| atom.span.clone()).collect();
        self.decisions.push(Decision { span: node.span.clone(), conditions });
        atoms.iter().for_each(|atom| self.expression(atom));
    }

    fn access(&mut self, node: &Node, defines: bool) {
        if let Op::Variable(variable) = node.op {
            self.accesses.push(Access { variable, defines, span: node.span.clone() });
        }
    }
}

fn atoms(node: &Node) -> Vec<&Node> {
    if node.is_connective() { node.parts.iter().flat_map(atoms).collect() } else { vec![node] }
}
