use itertools::Itertools;
use mutrig_sdk::Span;

use super::site::{Site, after, before, removal_from};
use crate::text::quoted;
use crate::view::{Clause, ExprKind, Part, Projection};

fn projection<'a>(site: &Site<'a>) -> Option<(&'a Clause, &'a Projection)> {
    site.part.clause().and_then(|clause| Some((clause, clause.projection()?)))
}

pub fn toggle_distinct(site: &mut Site) {
    let Some((clause, projection)) = projection(site) else { return };
    let imports = matches!(site.ancestors().nth(1), Some(Part::Clause(_)))
        && site.neighbours().0.is_empty()
        && !projection.returns;
    match projection.distinct {
        Some(distinct) => site.remove(distinct),
        None if imports || clause.keywords.start == clause.keywords.end => {}
        None => site.edit([after(clause.keywords, " DISTINCT")]),
    }
}

pub fn change_paging(site: &mut Site) {
    let Some((_, Projection { skip, limit, .. })) = projection(site) else { return };
    skip.iter().chain(limit).for_each(|bound| site.remove(bound.span));
    if let (Some(skip), Some(limit)) = (skip, limit) {
        site.swap(skip.count.span, limit.count.span);
    }
}

pub fn change_order(site: &mut Site) {
    let Some((_, Projection { order: Some(order), keys, .. })) = projection(site) else { return };
    for key in keys {
        let direction = Span { start: key.value.span.end, ..key.span };
        site.replace(direction, if key.descending { "" } else { " DESC" });
    }
    match keys.len() {
        1 => site.remove(*order),
        _ => site.remove_each(keys.iter().map(|key| key.span)),
    }
    keys.iter().tuple_windows().for_each(|(one, other)| site.swap(one.span, other.span));
}

pub fn swap_aggregate(site: &mut Site) {
    const FAMILIES: [&[&str]; 3] = [
        &["sum", "avg", "min", "max"],
        &["stDev", "stDevP"],
        &["percentileCont", "percentileDisc"],
    ];
    let Some(expr) = site.part.expr().filter(|expr| expr.is_aggregate()) else { return };
    let ExprKind::Call { name, distinct, arguments } = &expr.kind else { return };
    let call = Span { start: name.span.end, ..expr.span };
    let Some(argument) = arguments.first() else {
        let inputs =
            site.clause().and_then(Clause::projection).into_iter().flat_map(|it| &it.inputs);
        return inputs.for_each(|input| site.replace(call, format!("({})", quoted(input))));
    };
    super::values::swap_within(site, name, &FAMILIES);
    match distinct {
        Some(distinct) => site.remove(Span { end: argument.span.start, ..*distinct }),
        None => site.edit([before(argument.span, "DISTINCT ")]),
    }
    if name.text == "count" && distinct.is_none() {
        site.replace(call, "(*)");
    }
}

pub fn change_grouping(site: &mut Site) {
    let Some((_, with)) = projection(site).filter(|(_, it)| !it.returns && it.aggregates()) else {
        return;
    };
    let items = with.items.iter().map(|item| item.span).collect_vec();
    for index in with.items.iter().positions(|item| !item.value.aggregates()) {
        site.edit([removal_from(&items, index)]);
    }
    for input in with.unshadowed().filter(|_| !with.star) {
        site.edit([after(items[items.len() - 1], format!(", {}", quoted(input)))]);
    }
}

pub fn drop_variable(site: &mut Site) {
    let Some((_, with)) = projection(site).filter(|(_, it)| !it.returns && it.items.len() > 1)
    else {
        return;
    };
    let later = site.neighbours().1.iter().flat_map(|clause| Part::Clause(clause).descendants());
    let rebound = later
        .filter_map(Part::entity)
        .filter(|it| it.bound)
        .filter_map(|it| it.name())
        .collect_vec();
    let items = with.items.iter().map(|item| item.span).collect_vec();
    for index in
        with.items.iter().positions(|it| with.distinct.is_some() || rebound.contains(&&*it.name))
    {
        site.edit([removal_from(&items, index)]);
    }
}
