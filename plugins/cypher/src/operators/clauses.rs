use mutrig_sdk::{Span, Splice};

use super::patterns::toggle_optional_keyword;
use super::site::{Site, before, between};
use crate::view::{
    Clause, ClauseKind, ExprKind, Imports, Part, Precedence, Projection, SubqueryForm,
};

pub fn change_union(site: &mut Site) {
    let Part::Query(query) = site.part else { return };
    if query.unions.is_empty() {
        return;
    }
    let other = if query.distinct { "UNION ALL" } else { "UNION" };
    site.edit(query.unions.iter().map(|union| Splice::new(*union, other)));
    let span =
        |branch: &Vec<Clause>| Span { end: branch[branch.len() - 1].span.end, ..branch[0].span };
    site.remove_each(query.branches.iter().map(span));
}

pub fn drop_where(site: &mut Site) {
    if let (Part::Filter(filter), Some(Part::Clause(_) | Part::Expr(_))) =
        (site.part, site.parent())
    {
        site.remove(filter.span);
    }
}

pub fn move_where(site: &mut Site) {
    let Part::Clause(clause) = site.part else { return };
    let next = site.neighbours().1.first();
    let with = next.and_then(Clause::projection).filter(|it| !it.returns && !it.aggregates());
    match &clause.kind {
        ClauseKind::Match { optional, filter, .. } => {
            if let Some(filter) = filter.as_ref().filter(|_| *optional) {
                site.edit([before(filter.span, "WITH * ")]);
            }
            let Some((next, with)) = next.zip(with) else { return };
            if let Some(later) = with.filter.as_ref().filter(|_| *optional) {
                let earlier = site.tightening(clause, filter.as_ref(), &later.condition);
                site.edit([earlier, site.removal(later.span)]);
            }
            if let Some(earlier) = filter.as_ref().filter(|_| with.cuts()) {
                let later = site.tightening(next, with.filter.as_ref(), &earlier.condition);
                site.edit([site.removal(earlier.span), later]);
            }
        }
        ClauseKind::Project(projection) if projection.cuts() => {
            let Projection { order, skip, limit, filter: Some(filter), .. } = &**projection else {
                return;
            };
            let bounds = skip.iter().chain(limit).map(|bound| bound.span);
            let ordering = order.iter().copied().chain(bounds).next().unwrap_or(filter.span);
            let early = before(ordering, format!("{} WITH * ", site.text(filter.span)));
            if ordering.start > clause.span.start {
                site.edit([early, site.removal(filter.span)]);
            }
        }
        _ => {}
    }
}

pub fn drop_import(site: &mut Site) {
    let Part::Clause(clause) = site.part else { return };
    let ClauseKind::Subquery { imports, query, .. } = &clause.kind else { return };
    match imports {
        Imports::Listed(names) => site.remove_each(names.iter().map(|name| name.span)),
        Imports::All => site.replace(between(clause.keywords, query.span), " () { "),
        Imports::ByWith => {
            for first in query.branches.iter().filter(|branch| branch.len() > 1).map(|it| &it[0]) {
                match first.projection().map(|with| &with.items[..]) {
                    Some(items @ [_, _, ..]) => {
                        site.remove_each(items.iter().map(|item| item.span))
                    }
                    Some(_) => site.remove(first.span),
                    None => {}
                }
            }
        }
    }
}

pub fn change_subquery_test(site: &mut Site) {
    let Part::Expr(expr) = site.part else { return };
    let ExprKind::Subquery { form: SubqueryForm::Exists, keyword, .. } = expr.kind else { return };
    let braces = site.text(Span { start: keyword.end, ..expr.span });
    if !site.parent_expr().is_some_and(|parent| matches!(parent.kind, ExprKind::Not(_))) {
        site.put(format!("NOT {}", site.text(expr.span)), Precedence::Not);
    }
    site.put(format!("COUNT{braces} = 1"), Precedence::Comparison);
}

pub fn toggle_optional_call(site: &mut Site) {
    if let Part::Clause(clause) = site.part
        && let ClauseKind::Subquery { optional, query, .. } = &clause.kind
        && query.returned().is_some()
    {
        toggle_optional_keyword(site, clause.keywords, *optional);
    }
}
