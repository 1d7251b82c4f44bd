//! What a filter shows not to be null.

use super::Checker;
use crate::view::{Binary, Expr, ExprKind, Test};

/// The parts of a condition that cannot be null when it is true.
pub fn needed<'a>(condition: &'a Expr) -> Vec<&'a Expr> {
    let of_conjunct = |conjunct: &'a Expr| match &conjunct.kind {
        ExprKind::Is { subject, negated: true, test: Test::Null, .. } => strict_parts(subject),
        // `null IN []` is false, but it is never true.
        ExprKind::Binary { left, operator: Binary::In, .. } => strict_parts(left),
        _ => strict_parts(conjunct),
    };
    condition.conjuncts().into_iter().flat_map(of_conjunct).collect()
}

/// The expression, and its parts whose null makes it null.
pub fn strict_parts(expr: &Expr) -> Vec<&Expr> {
    const STRICT: &str = "abs ceil date datetime floor length round size tofloat tointeger tolower tostring toupper type";
    let operands = match &expr.kind {
        ExprKind::Parenthesised(one)
        | ExprKind::Property(one, _)
        | ExprKind::HasLabels(one, _)
        | ExprKind::Not(one)
        | ExprKind::Negate(one) => vec![&**one],
        ExprKind::Binary { left, operator, right, .. } => {
            let lenient = Binary::LOGICAL.contains(operator) || *operator == Binary::In;
            if lenient || expr.chained().is_some() { Vec::new() } else { vec![&**left, &**right] }
        }
        ExprKind::Call { name, arguments, .. } if STRICT.split(' ').any(|it| it == name.text) => {
            arguments.iter().take(1).collect()
        }
        _ => Vec::new(),
    };
    [expr].into_iter().chain(operands.into_iter().flat_map(strict_parts)).collect()
}

impl Checker<'_> {
    /// Remembers what every row that passed the condition has.
    pub fn assume(&mut self, condition: &Expr) {
        for part in needed(condition) {
            match &part.kind {
                ExprKind::Variable(name) => self.assume_present(Some(name), None),
                ExprKind::Property(of, key) => self.assume_present(of.variable(), Some(&key.text)),
                _ => {}
            }
        }
    }

    pub fn assume_present(&mut self, variable: Option<&str>, key: Option<&String>) {
        if let Some(variable) = variable.and_then(|name| self.scope.get_mut(name)) {
            variable.nullable = false;
            variable.present.extend(key.cloned());
        }
    }
}
