//! Splits a formula into its temporal operators and its expressions about one state.

use mutrig_input::Result;
use mutrig_search::ltl::{Connective, Formula as Temporal};

use super::Compiler;
use crate::spec::{Expr, Formula};
use crate::syntax::{self, Binary, ExprKind, Name, Unary};

impl<'a> Compiler<'a> {
    pub(super) fn formula(&mut self, name: &Name, formula: &'a syntax::Expr) -> Result<()> {
        if self.spec.formulas.iter().any(|other| other.name == name.text) {
            return Err(self.twice(name));
        }
        let mut atoms = Vec::new();
        let temporal = self.temporal(formula, &mut atoms)?;
        self.spec.formulas.push(Formula {
            name: name.text.clone(),
            span: formula.span,
            temporal,
            atoms,
        });
        Ok(())
    }

    fn temporal(&mut self, formula: &'a syntax::Expr, atoms: &mut Vec<Expr>) -> Result<Temporal> {
        let mut part = |part| self.temporal(part, atoms).map(Box::new);
        match &*formula.kind {
            _ if !is_temporal(formula) => {}
            ExprKind::Unary(Unary::Not, inner) => return part(inner).map(Temporal::Not),
            ExprKind::Unary(Unary::Always, inner) => return part(inner).map(Temporal::Always),
            ExprKind::Unary(Unary::Eventually, inner) => {
                return part(inner).map(Temporal::Eventually);
            }
            ExprKind::Unary(Unary::Next, inner) => return part(inner).map(Temporal::Next),
            ExprKind::Binary { op, left, right, .. } => {
                if let Some(connective) = connective(*op) {
                    return Ok(Temporal::Binary(connective, part(left)?, part(right)?));
                }
            }
            _ => {}
        }
        let atom = self.expr(formula)?;
        let index = atoms.iter().position(|other| *other == atom).unwrap_or_else(|| {
            atoms.push(atom);
            atoms.len() - 1
        });
        Ok(Temporal::Atom(index as u32))
    }
}

fn connective(op: Binary) -> Option<Connective> {
    Some(match op {
        Binary::And => Connective::And,
        Binary::Or => Connective::Or,
        Binary::Implies => Connective::Implies,
        Binary::Equivalent => Connective::Equivalent,
        Binary::Until => Connective::Until,
        Binary::WeakUntil => Connective::WeakUntil,
        Binary::Release => Connective::Release,
        _ => return None,
    })
}

fn is_temporal(formula: &syntax::Expr) -> bool {
    match &*formula.kind {
        ExprKind::Unary(Unary::Always | Unary::Eventually | Unary::Next, _) => true,
        ExprKind::Binary { op: Binary::Until | Binary::WeakUntil | Binary::Release, .. } => true,
        ExprKind::Unary(_, inner) => is_temporal(inner),
        ExprKind::Binary { left, right, .. } => is_temporal(left) || is_temporal(right),
        _ => false,
    }
}
