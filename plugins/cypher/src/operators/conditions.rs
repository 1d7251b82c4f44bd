use super::site::Site;
use crate::view::{Binary, Expr, ExprKind, Part, Precedence, Type};

/// The operands and the operator of the site, if that is one of these.
pub fn binary<'a>(site: &Site<'a>, among: &[Binary]) -> Option<(&'a Expr, Binary, &'a Expr)> {
    site.part.expr()?.binary().filter(|(_, operator, _)| among.contains(operator))
}

pub fn swap_operator(site: &mut Site, others: &[Binary]) {
    if let Some(ExprKind::Binary { operator, at, .. }) = site.part.expr().map(|expr| &expr.kind) {
        others.iter().filter(|it| *it != operator).for_each(|it| site.replace(*at, it.symbol()));
    }
}

fn put_constants(site: &mut Site) {
    site.put("true", Precedence::Atom);
    site.put("false", Precedence::Atom);
}

pub fn swap_comparison(site: &mut Site) {
    let Some((left, _, right)) = binary(site, &Binary::COMPARISONS) else { return };
    let left = site.part.expr().and_then(Expr::chained).unwrap_or(left);
    let ordered =
        |ty: &Type| !ty.is_known() || ty.is_number() || ty.is_instant() || *ty == Type::Text;
    let count = if ordered(&left.ty) && ordered(&right.ty) { 6 } else { 2 };
    swap_operator(site, &Binary::COMPARISONS[..count]);
    put_constants(site);
}

pub fn swap_connective(site: &mut Site) {
    let Some((left, _, right)) = binary(site, &Binary::LOGICAL) else { return };
    swap_operator(site, &Binary::LOGICAL);
    site.put_expr(left);
    site.put_expr(right);
    put_constants(site);
}

pub fn swap_string_test(site: &mut Site) {
    let all = [&Binary::TEXTUAL[..], &[Binary::Equal]].concat();
    let Some((left, operator, right)) = binary(site, &all) else { return };
    let textual = operator != Binary::Equal || left.ty == Type::Text && right.ty == Type::Text;
    if textual && !site.part.expr().is_some_and(Expr::tests_subject) {
        swap_operator(site, &all);
    }
}

pub fn toggle_not(site: &mut Site) {
    let Part::Expr(expr) = site.part else { return };
    let covered = site.parent_expr().is_some_and(|parent| {
        matches!(parent.kind, ExprKind::Not(_) | ExprKind::Parenthesised(_))
            || parent.call().is_some_and(|(name, _)| name == "exists")
    });
    match &expr.kind {
        ExprKind::Not(operand) => site.put_expr(operand),
        // These have operators of their own.
        ExprKind::Literal(_) | ExprKind::Is { .. } | ExprKind::Subquery { .. } => {}
        _ if expr.ty == Type::Bool && !covered => {
            site.put(format!("NOT {}", site.operand(expr, Precedence::Not)), Precedence::Not);
        }
        _ => {}
    }
}

pub fn drop_list_element(site: &mut Site) {
    if let Some((.., Expr { kind: ExprKind::List(elements), .. })) = binary(site, &[Binary::In]) {
        site.remove_each(elements.iter().map(|element| element.span));
    }
}

pub fn regroup(site: &mut Site) {
    let Some((left, outer, right)) = binary(site, &Binary::LOGICAL) else { return };
    let mixed =
        |(_, inner, _): &(&Expr, Binary, &Expr)| *inner != outer && Binary::LOGICAL.contains(inner);
    let [left_text, right_text] = [left, right].map(|it| site.operand(it, Precedence::Not));
    let joined = |one: &str, by: Binary, other: &str| format!("{one} {} {other}", by.symbol());
    if let Some((first, inner, second)) = left.bare().binary().filter(mixed) {
        let [first, second] = [first, second].map(|it| site.operand(it, Precedence::Not));
        let group = format!("({})", joined(&second, outer, &right_text));
        site.put(joined(&first, inner, &group), inner.precedence());
    }
    if let Some((first, inner, second)) = right.bare().binary().filter(mixed) {
        let [first, second] = [first, second].map(|it| site.operand(it, Precedence::Not));
        let group = format!("({})", joined(&left_text, outer, &first));
        site.put(joined(&group, inner, &second), inner.precedence());
    }
}

pub fn swap_quantifier(site: &mut Site) {
    if let Part::Expr(Expr { kind: ExprKind::Loop(each), .. }) = site.part
        && let Some(name) = &each.quantifier
    {
        super::values::swap_within(site, name, &[&["all", "any", "none", "single"]]);
    }
}
