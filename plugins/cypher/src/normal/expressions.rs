use itertools::Itertools;
use mutrig_sdk::Datum;

use super::Normal;
use crate::text::literal;
use crate::view::{Arm, Binary, Entry, Expr, ExprKind, SubqueryForm};

/// For a call of an aggregate, whether a repeated row leaves it as it is.
pub fn ignores_duplicates(aggregate: &Expr) -> bool {
    matches!(&aggregate.kind, ExprKind::Call { name, distinct, .. }
        if distinct.is_some() || ["min", "max"].contains(&&*name.text))
}

impl Normal {
    pub fn expr(&self, expr: &Expr) -> String {
        self.condition(expr, false)
    }

    pub fn exprs<'a>(&self, all: impl IntoIterator<Item = &'a Expr>) -> String {
        all.into_iter().map(|expr| self.expr(expr)).join(",")
    }

    /// An expression to which no rule for conditions applies.
    pub fn value(&self, expr: &Expr) -> String {
        // What holds for a name out here may not hold where that name is declared anew.
        let inner = Self::default();
        match &expr.kind {
            ExprKind::Literal(value) => literal(value),
            ExprKind::Parameter(name) => format!("${name:?}"),
            ExprKind::Variable(name) => format!("`{name}`"),
            ExprKind::Subject => "SUBJECT".into(),
            ExprKind::Parenthesised(_) | ExprKind::Not(_) | ExprKind::Is { .. } => self.expr(expr),
            ExprKind::List(all) => format!("[{}]", self.exprs(all)),
            ExprKind::Map { subject, all, entries } => {
                let entry = |it: &Entry| format!("{:?}:{}", it.key.text, self.exprs(&it.value));
                format!(
                    "{}{{{all} {}}}",
                    self.exprs(subject.as_deref()),
                    entries.iter().map(entry).join(",")
                )
            }
            ExprKind::Property(subject, key) => format!("{}.{:?}", self.expr(subject), key.text),
            ExprKind::Index(list, index) => format!("{}[{}]", self.expr(list), self.expr(index)),
            ExprKind::Slice { list, from, to } => {
                let from = from.as_deref().filter(|from| from.literal() != Some(&Datum::Int(0)));
                format!("{}[{}..{}]", self.expr(list), self.exprs(from), self.exprs(to.as_deref()))
            }
            ExprKind::HasLabels(subject, labels) => {
                format!("{}:{}", self.expr(subject), self.labels(labels))
            }
            ExprKind::Negate(operand) => format!("(-{})", self.expr(operand)),
            ExprKind::Binary { left, operator, right, .. } => {
                let chain = if expr.chained().is_some() { "CHAIN" } else { "" };
                format!("{chain}{}", self.binary(left, *operator, right))
            }
            ExprKind::Call { name, distinct, arguments } => {
                self.call(&name.text, distinct.is_some(), arguments)
            }
            ExprKind::Case { subject, arms, otherwise } => {
                let arm = |arm: &Arm| {
                    format!("WHEN {} THEN {}", inner.exprs(&arm.conditions), self.expr(&arm.result))
                };
                let otherwise = otherwise.as_ref().map_or("null".into(), |it| self.expr(it));
                format!(
                    "CASE({} {} {otherwise})",
                    self.exprs(subject.as_deref()),
                    arms.iter().map(arm).join(" ")
                )
            }
            ExprKind::Loop(each) => {
                let quantifier = each.quantifier.as_ref().map(|name| &name.text);
                // To a quantifier, a condition that is null is not one that is false.
                let filter = match (quantifier, &each.filter) {
                    (Some(_), Some(filter)) => inner.expr(&filter.condition),
                    (_, filter) => inner.filter(filter),
                };
                let inputs =
                    self.exprs(each.accumulator.iter().map(|(_, it)| it).chain([&each.list]));
                format!("EACH({quantifier:?} {inputs} {filter} {})", inner.exprs(&each.result))
            }
            ExprKind::Pattern { path, filter, result } => {
                format!(
                    "[{} {}|{}]",
                    inner.path(path),
                    inner.filter(filter),
                    inner.exprs(result.as_deref())
                )
            }
            ExprKind::Subquery { form, query, .. } => {
                format!("{form:?}{{{}}}", self.query(query, *form == SubqueryForm::Exists))
            }
        }
    }

    /// A list of which only the length matters, as in `CASE WHEN p THEN [1] ELSE [] END`.
    pub fn length(&self, list: Option<&Expr>) -> String {
        let Some(list) = list else { return "#0".into() };
        match &list.kind {
            ExprKind::List(all) if all.iter().all(|it| it.literal().is_some()) => {
                format!("#{}", all.len())
            }
            ExprKind::Case { subject: None, arms, otherwise } => {
                let arm = |it: &Arm| (self.exprs(&it.conditions), self.length(Some(&it.result)));
                let arms = arms.iter().map(arm).collect_vec();
                format!("CASE({arms:?} {})", self.length(otherwise.as_deref()))
            }
            _ => self.expr(list),
        }
    }

    fn binary(&self, left: &Expr, operator: Binary, right: &Expr) -> String {
        match (operator, &right.bare().kind) {
            // A zero added to a string or a list changes it, so sums are folded only for counts.
            (Binary::Add, ExprKind::Literal(Datum::Int(0))) if left.least.is_some() => {
                self.expr(left)
            }
            (Binary::Subtract, ExprKind::Literal(Datum::Int(0)))
            | (Binary::Multiply | Binary::Divide, ExprKind::Literal(Datum::Int(1))) => {
                self.expr(left)
            }
            (Binary::In, ExprKind::List(all)) => {
                format!(
                    "({} IN [{}])",
                    self.expr(left),
                    all.iter().map(|it| self.expr(it)).sorted().dedup().join(",")
                )
            }
            _ => format!("({} {} {})", self.expr(left), operator.symbol(), self.expr(right)),
        }
    }

    fn call(&self, name: &str, distinct: bool, arguments: &[Expr]) -> String {
        let differs_in_each_row = self.ungrouped.as_ref().is_some_and(|key| {
            key.iter().all(|name| arguments.first().and_then(Expr::variable) == Some(name))
        });
        let distinct = distinct && !differs_in_each_row && name != "min" && name != "max";
        match (name, arguments) {
            ("count", [counted]) if !distinct && !counted.nullable => "count(false )".into(),
            ("abs", [count]) if count.least.is_some() => self.expr(count),
            ("coalesce", _) => {
                let reached = arguments.iter().take_while_inclusive(|argument| argument.nullable);
                match &reached.map(|argument| self.expr(argument)).unique().collect_vec()[..] {
                    [only] => only.clone(),
                    all => format!("coalesce({})", all.join(",")),
                }
            }
            _ => format!("{name}({distinct} {})", self.exprs(arguments)),
        }
    }
}
