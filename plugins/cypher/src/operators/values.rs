use itertools::Itertools;
use mutrig_sdk::{Datum, Span};

use super::conditions::{binary, swap_operator};
use super::site::Site;
use crate::text::literal;
use crate::view::{Binary, Expr, ExprKind, Name, Part, Precedence, Type};

/// Puts each other member of the function's family in its place.
pub fn swap_within(site: &mut Site, name: &Name, families: &[&[&str]]) {
    let is_it = |member: &&str| member.eq_ignore_ascii_case(&name.text);
    let family = families.iter().filter(|family| family.iter().any(is_it)).flat_map(|it| *it);
    family.filter(|member| !is_it(member)).for_each(|member| site.replace(name.span, *member));
}

fn put_neighbours(site: &mut Site, expr: &Expr) {
    for (by, sign) in [(1, "+"), (-1, "-")] {
        match expr.literal() {
            Some(Datum::Int(value)) => put_number(site, Datum::Int(value.saturating_add(by))),
            Some(Datum::Float(value)) => put_number(site, Datum::Float(value + by as f64)),
            _ => site
                .put(format!("{} {sign} 1", site.operand(expr, Precedence::Sum)), Precedence::Sum),
        }
    }
}

fn put_number(site: &mut Site, number: Datum) {
    site.put(literal(&number), Precedence::Sign);
}

fn is_subscript(site: &Site) -> bool {
    site.parent_expr().is_some_and(|parent| {
        matches!(parent.kind, ExprKind::Index(..) | ExprKind::Slice { .. })
            && parent.span.start != site.part.span().start
    })
}

pub fn nudge_number(site: &mut Site) {
    let Some(expr) = site.part.expr().filter(|expr| expr.ty.is_number()) else { return };
    let limits = site.clause().and_then(|clause| clause.projection()).is_some_and(|projection| {
        projection.skip.iter().chain(&projection.limit).any(|bound| bound.count.span == expr.span)
    });
    // To nudge one side of a comparison is to nudge the other.
    let compared = site.parent_expr().and_then(Expr::binary).is_some_and(|(left, operator, _)| {
        operator.compares() && left.span != expr.span && left.literal().is_none()
    });
    match &expr.kind {
        ExprKind::Literal(_) if is_subscript(site) => return,
        ExprKind::Literal(Datum::Int(value)) => {
            put_number(site, Datum::Int(value.saturating_neg()))
        }
        ExprKind::Literal(Datum::Float(value)) if value.is_finite() => {
            put_number(site, Datum::Float(0.0 - value))
        }
        ExprKind::Literal(_) => return,
        ExprKind::Negate(operand) => return site.put_expr(operand),
        _ if expr.literal().is_some() => return,
        _ if compared => {
            site.put(format!("-{}", site.operand(expr, Precedence::Atom)), Precedence::Sign)
        }
        _ if limits => {}
        _ => return,
    }
    put_neighbours(site, expr);
}

pub fn shift_index(site: &mut Site) {
    let Part::Expr(expr) = site.part else { return };
    if is_subscript(site) && expr.ty.is_number() {
        put_neighbours(site, expr);
    }
    match &expr.kind {
        ExprKind::Slice { from: Some(from), to: Some(to), .. } => {
            site.remove(from.span);
            site.remove(to.span);
        }
        // Neo4j refuses a slice without either bound.
        ExprKind::Slice { list, .. } => site.put_expr(list),
        ExprKind::Call { name, .. } => swap_within(site, name, &[&["head", "last"]]),
        _ => {}
    }
}

pub fn swap_rounding(site: &mut Site) {
    const FAMILY: [&str; 5] = ["abs", "ceil", "floor", "round", "sign"];
    let Some(expr) = site.part.expr().filter(|expr| expr.ty.is_number()) else { return };
    let is_rounding = |expr: &Expr| expr.call().is_some_and(|(name, _)| FAMILY.contains(&name));
    match &expr.kind {
        ExprKind::Call { name, arguments, .. } if is_rounding(expr) && !arguments.is_empty() => {
            let argument = site.text(arguments[0].span);
            for other in FAMILY.iter().filter(|other| **other != name.text || arguments.len() > 1) {
                site.put(format!("{other}({argument})"), Precedence::Atom);
            }
            site.put_expr(&arguments[0]);
        }
        _ if site.parent_expr().is_some_and(is_rounding) => {}
        _ => {
            let wrappers = match (expr.binary(), expr.call()) {
                (Some((_, Binary::Subtract, _)), _) => &FAMILY[..1],
                (Some((_, Binary::Divide | Binary::Multiply, _)), _) | (_, Some(("avg", _)))
                    if expr.ty != Type::Int =>
                {
                    &FAMILY[1..4]
                }
                _ => &[],
            };
            for wrapper in wrappers {
                site.put(format!("{wrapper}({})", site.text(expr.span)), Precedence::Atom);
            }
        }
    }
}

pub fn swap_arithmetic(site: &mut Site) {
    let all = [&Binary::ARITHMETIC[..], &[Binary::Concatenate]].concat();
    let Some(((left, _, right), expr)) = binary(site, &all).zip(site.part.expr()) else { return };
    if expr.ty.is_number() || expr.ty.is_instant() || expr.ty == Type::Duration {
        swap_operator(site, &Binary::ARITHMETIC);
    }
    [left, right].into_iter().filter(|it| it.ty.fits(&expr.ty)).for_each(|it| site.put_expr(it));
}

pub fn swap_function(site: &mut Site) {
    const FAMILIES: [&[&str]; 7] = [
        &["startNode", "endNode"],
        &["nodes", "relationships"],
        &["toLower", "toUpper"],
        &["left", "right"],
        &["trim", "ltrim", "rtrim"],
        &["toInteger", "toFloat"],
        &["duration.between", "duration.inDays"],
    ];
    const NORMALISERS: &str = "btrim lower ltrim normalize reverse rtrim tail tofloat tointeger tolower tostring toupper trim upper";
    let Part::Expr(Expr { kind: ExprKind::Call { name, arguments, .. }, .. }) = site.part else {
        return;
    };
    if name.text != "trim"
        || arguments.len() == 1 && !site.text(site.part.span()).to_uppercase().contains("FROM ")
    {
        swap_within(site, name, &FAMILIES);
    }
    if let [argument] = &arguments[..]
        && NORMALISERS.split(' ').any(|normaliser| normaliser == name.text)
    {
        site.put_expr(argument);
    }
}

pub fn change_case(site: &mut Site) {
    let Part::Expr(Expr { kind: ExprKind::Case { arms, otherwise, .. }, .. }) = site.part else {
        return;
    };
    if arms.len() > 1 {
        site.remove_each(arms.iter().map(|arm| arm.span));
    }
    if let Some(otherwise) = otherwise {
        site.remove(Span { start: arms[arms.len() - 1].span.end, ..otherwise.span });
    }
    let results = arms.iter().map(|arm| &arm.result).chain(otherwise.as_deref());
    results.tuple_windows().for_each(|(one, other)| site.swap(one.span, other.span));
}

pub fn change_map_projection(site: &mut Site) {
    let Part::Expr(expr) = site.part else { return };
    let ExprKind::Map { subject: Some(subject), all, entries } = &expr.kind else { return };
    let star = all.then_some(".*");
    let texts = entries.iter().map(|entry| site.text(entry.span)).chain(star).collect_vec();
    let without = |index| [&texts[..index], &texts[index + 1..]].concat();
    let widened = (!all).then(|| [&texts[..], &[".*"]].concat());
    for entries in (0..texts.len()).map(without).chain(widened) {
        site.replace(
            Span { start: subject.span.end, ..expr.span },
            format!(" {{{}}}", entries.join(", ")),
        );
    }
}
