use itertools::Itertools;

use super::conditions::binary;
use super::site::{Site, after};
use crate::view::{Binary, Expr, ExprKind, Part, Precedence, Test};

pub fn flip_test(site: &mut Site) {
    if let Part::Expr(Expr { kind: ExprKind::Is { at, negated, test: Test::Null, .. }, .. }) =
        site.part
    {
        site.replace(*at, if *negated { "IS NULL" } else { "IS NOT NULL" });
    }
}

/// Only a case in which the column is null tells these mutants from the original.
pub fn mask(site: &mut Site) {
    let is_column = site.ancestors().count() == 2
        && site.clause().and_then(|clause| clause.projection()).is_some_and(|projection| {
            projection.returns
                && projection.items.iter().any(|it| it.value.span == site.part.span())
        });
    if is_column && site.part.expr().is_some_and(|expr| expr.nullable) {
        site.put(format!("coalesce({}, '<null>')", site.text(site.part.span())), Precedence::Atom);
    }
}

/// For a comparison, its text and each operand that the data can make null.
fn nullable_operands(site: &Site) -> Vec<(String, String)> {
    let tests = [&Binary::COMPARISONS[..], &Binary::TEXTUAL, &[Binary::In]].concat();
    let Some(((left, operator, right), expr)) = binary(site, &tests).zip(site.part.expr()) else {
        return Vec::new();
    };
    let from_data = |operand: &&Expr| {
        let mut parts = Part::Expr(operand).descendants().filter_map(Part::expr);
        operand.nullable && expr.chained().is_none() && parts.any(|part| part.variable().is_some())
    };
    let operands = [left, right].into_iter().take(if operator == Binary::In { 1 } else { 2 });
    let texts = |operand| (site.text(expr.span).into(), site.operand(operand, Precedence::Sum));
    operands.filter(from_data).map(texts).collect()
}

pub fn admit(site: &mut Site) {
    for (condition, operand) in nullable_operands(site) {
        site.put(format!("{condition} OR {operand} IS NULL"), Precedence::Or);
    }
}

pub fn vary_condition(site: &mut Site) {
    for (condition, operand) in nullable_operands(site) {
        site.put(format!("NOT {condition} OR {operand} IS NULL"), Precedence::Or);
        site.put(format!("{operand} IS NULL"), Precedence::Test);
        site.put(format!("{operand} IS NOT NULL"), Precedence::Test);
    }
}

pub fn change_coalesce(site: &mut Site) {
    let Some(("coalesce", arguments)) = site.part.expr().and_then(Expr::call) else { return };
    match arguments {
        [] | [_] => {}
        [_, _] => arguments.iter().for_each(|argument| site.put_expr(argument)),
        _ => site.remove_each(arguments.iter().map(|argument| argument.span)),
    }
    arguments.iter().tuple_windows().for_each(|(one, other)| site.swap(one.span, other.span));
}

pub fn change_type_test(site: &mut Site) {
    let Part::Expr(Expr { kind: ExprKind::Is { at, negated, test, .. }, .. }) = site.part else {
        return;
    };
    let Test::Type { name, not_null } = test else { return };
    let operator = mutrig_sdk::Span { end: name.span.start, ..*at };
    site.replace(operator, if *negated { "IS :: " } else { "IS NOT :: " });
    match not_null {
        // The types of a union must all admit null, or none.
        _ if name.text.contains('|') => {}
        Some(not_null) => site.remove(*not_null),
        None => site.edit([after(name.span, " NOT NULL")]),
    }
}
