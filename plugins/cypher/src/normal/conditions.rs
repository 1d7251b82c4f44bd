//! Conditions, with negations pushed inwards and constants folded. All rules hold with nulls.

use itertools::Itertools;
use mutrig_sdk::Datum;

use super::Normal;
use crate::typing::needed;
use crate::view::Binary::{self, *};
use crate::view::{Expr, ExprKind, Filter, Test};

/// The `AND` or the `OR` of conditions in normal form.
pub fn junction(operator: Binary, mut operands: Vec<String>) -> String {
    let (neutral, decisive) = if operator == And { ("true", "false") } else { ("false", "true") };
    operands.retain(|operand| operand != neutral);
    operands = operands.into_iter().sorted().dedup().collect();
    match &operands[..] {
        _ if operands.iter().any(|operand| operand == decisive) => decisive.into(),
        [] => neutral.into(),
        [only] => only.clone(),
        _ => format!("({})", operands.join(operator.symbol())),
    }
}

fn negated(text: String, negate: bool) -> String {
    if negate { format!("NOT {text}") } else { text }
}

impl Normal {
    pub fn filter(&self, filter: &Option<Filter>) -> String {
        let conditions = filter.iter().map(|filter| &*filter.condition).collect_vec();
        junction(And, self.conjuncts(&conditions))
    }

    /// The parts of conditions that must all be true.
    pub fn conjuncts(&self, conditions: &[&Expr]) -> Vec<String> {
        let conjuncts = conditions.iter().flat_map(|condition| condition.conjuncts()).collect_vec();
        // Two tests for null must not each make the other needless.
        let strict = conjuncts.iter().filter(|it| !matches!(it.kind, ExprKind::Is { .. }));
        let present = strict
            .flat_map(|it| needed(it))
            .filter(|it| is_lookup(it))
            .map(|part| self.expr(part))
            .collect();
        let this = Self { present, ..self.clone() };
        conjuncts.iter().map(|conjunct| this.condition(conjunct, false)).collect()
    }

    pub fn condition(&self, expr: &Expr, negate: bool) -> String {
        let expr = expr.bare();
        match &expr.kind {
            ExprKind::Literal(Datum::Bool(value)) => (*value != negate).to_string(),
            ExprKind::Not(operand) => self.condition(operand, !negate),
            ExprKind::Binary { operator: operator @ (And | Or), .. } => {
                let dual = if (*operator == And) != negate { And } else { Or };
                junction(dual, self.operands(expr, *operator, negate))
            }
            ExprKind::Binary { left, operator, right, .. }
                if operator.compares() && expr.chained().is_none() =>
            {
                self.comparison(left, *operator, right, negate)
            }
            ExprKind::Binary { left, operator: Matches, right, .. } if is_plain_text(right) => {
                self.comparison(left, Equal, right, negate)
            }
            ExprKind::Is { subject, negated: not, test, .. } => {
                let (value, negate) = (self.expr(subject), negate != *not);
                let present = !subject.nullable || self.present.contains(&value);
                match test {
                    Test::Null if present => negate.to_string(),
                    Test::Null => negated(format!("({value} IS NULL)"), negate),
                    Test::Type { name, not_null } => negated(
                        format!("({value}::{} {})", name.text, present || not_null.is_some()),
                        negate,
                    ),
                    Test::Normalized(form) => negated(format!("({value} IS {form})"), negate),
                }
            }
            _ => negated(self.value(expr), negate),
        }
    }

    fn operands(&self, expr: &Expr, of: Binary, negate: bool) -> Vec<String> {
        match expr.bare().binary() {
            Some((left, operator, right)) if operator == of => {
                [self.operands(left, of, negate), self.operands(right, of, negate)].concat()
            }
            _ => vec![self.condition(expr, negate)],
        }
    }

    fn comparison(&self, left: &Expr, operator: Binary, right: &Expr, negate: bool) -> String {
        let (one, other) = (self.expr(left), self.expr(right));
        if let (Some(least), false, Some(&Datum::Int(bound))) =
            (left.least, left.nullable, right.literal())
        {
            let at_least = |bound: i64, negate: bool| match bound <= least {
                true => (!negate).to_string(),
                false => negated(format!("({one} >= {bound})"), negate),
            };
            match operator {
                AtLeast | Less => return at_least(bound, negate != (operator == Less)),
                Greater | AtMost => {
                    return at_least(bound.saturating_add(1), negate != (operator == AtMost));
                }
                _ if bound <= least => return at_least(bound + 1, negate != (operator == Equal)),
                _ => {}
            }
        }
        match operator {
            Less => negated(format!("({one} < {other})"), negate),
            Greater => negated(format!("({other} < {one})"), negate),
            AtLeast => negated(format!("({one} < {other})"), !negate),
            AtMost => negated(format!("({other} < {one})"), !negate),
            _ if one == other && left.ty.is_entity() && !left.nullable => {
                (negate != (operator == Equal)).to_string()
            }
            _ => negated(
                format!("({})", [one, other].iter().sorted().join(" = ")),
                negate != (operator == Unequal),
            ),
        }
    }
}

fn is_lookup(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Property(subject, _) => is_lookup(subject),
        ExprKind::Call { arguments, .. } => arguments.iter().all(is_lookup),
        kind => matches!(kind, ExprKind::Variable(_) | ExprKind::Parameter(_)),
    }
}

/// Whether it is a string that, as a regular expression, matches only itself.
fn is_plain_text(expr: &Expr) -> bool {
    matches!(expr.literal(), Some(Datum::Text(text)) if !text.contains(|it| r"\.+*?()|[]{}^$".contains(it)))
}
