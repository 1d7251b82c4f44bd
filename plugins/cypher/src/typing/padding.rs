//! When the row of nulls with which `OPTIONAL MATCH` pads a miss comes to nothing.

use itertools::Itertools;
use mutrig_sdk::Datum;

use super::nulls::{needed, strict_parts};
use crate::view::{Binary, Clause, ClauseKind, Expr, Path, Projection};

/// Whether the first clause is an `OPTIONAL MATCH` whose row of nulls may matter to the others.
pub fn pads(clauses: &[Clause]) -> bool {
    let [Clause { kind: ClauseKind::Match { optional: true, paths, .. }, .. }, later @ ..] =
        clauses
    else {
        return false;
    };
    later.is_empty() || !ignores(later, names(paths, false))
}

fn names(paths: &[Path], bound: bool) -> Vec<&str> {
    paths.iter().flat_map(|path| path.names(bound)).collect()
}

fn any_is_null(parts: Vec<&Expr>, nulls: &[&str]) -> bool {
    parts.into_iter().filter_map(Expr::variable).any(|name| nulls.contains(&name))
}

/// Whether a row in which these variables are null has no effect on what the clauses do.
fn ignores<'a>(clauses: &'a [Clause], mut nulls: Vec<&'a str>) -> bool {
    let [clause, later @ ..] = clauses else { return true };
    let is_null = |expr| any_is_null(strict_parts(expr), &nulls);
    match &clause.kind {
        ClauseKind::Match { optional, paths, filter } => {
            let fails = names(paths, true).iter().any(|name| nulls.contains(name))
                || filter
                    .as_ref()
                    .is_some_and(|filter| any_is_null(needed(&filter.condition), &nulls));
            nulls.extend(names(paths, false).into_iter().filter(|_| fails));
            fails && !optional || !later.is_empty() && ignores(later, nulls)
        }
        ClauseKind::Unwind { list, .. } => {
            is_null(list) || !later.is_empty() && ignores(later, nulls)
        }
        ClauseKind::Update(all) => {
            all.iter().all(|it| is_null(&it.target)) && ignores(later, nulls)
        }
        ClauseKind::Delete { targets, .. } => targets.iter().all(is_null) && ignores(later, nulls),
        ClauseKind::Project(with)
            if !with.star && with.items.iter().all(|it| it.value.is_aggregate()) =>
        {
            with.items
                .iter()
                .all(|item| item.value.call().and_then(|it| it.1.first()).is_some_and(is_null))
        }
        ClauseKind::Project(with) if !with.returns && !with.cuts() => {
            let passed = |name: &&str| {
                with.starred().contains(name)
                    || with.items.iter().any(|it| it.passes_on() && it.name == *name)
            };
            let kept = nulls.iter().copied().filter(passed).collect_vec();
            let rejects =
                |it: &&Expr| any_is_null(needed(it), &kept) || wants_some(it, with, &nulls);
            let rejected =
                with.filter.iter().any(|filter| filter.condition.conjuncts().iter().any(rejects));
            // The nulls that are kept as keys hold the padded rows in groups of their own.
            !kept.is_empty() && (rejected || !later.is_empty() && ignores(later, kept))
        }
        _ => false,
    }
}

/// Whether a condition is like `count(x) > 0` or `size(collect(x)) >= 2`, where `x` is null.
fn wants_some(condition: &Expr, with: &Projection, nulls: &[&str]) -> bool {
    let Some((left, operator, right)) = condition.binary() else { return false };
    let column = if let Some(("size", [list])) = left.call() { list } else { left };
    let item = with.items.iter().find(|item| Some(item.name.as_str()) == column.variable());
    let is_nothing = item.and_then(|item| item.value.call()).is_some_and(|call| {
        matches!(call, ("count" | "sum" | "collect", [value]) if any_is_null(strict_parts(value), nulls))
    });
    is_nothing
        && matches!(
            (operator, right.literal()),
            (Binary::Greater, Some(Datum::Int(0..)))
                | (Binary::AtLeast | Binary::Equal, Some(Datum::Int(1..)))
        )
}
