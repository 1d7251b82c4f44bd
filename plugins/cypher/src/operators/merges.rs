use itertools::Itertools;
use mutrig_sdk::{Span, Splice};

use super::site::{Site, after, before, between, removal_from};
use crate::view::{
    Change, Clause, ClauseKind, Element, Entity, ExprKind, MergeAction, Part, Path, Update,
};

fn merge<'a>(site: &Site<'a>) -> Option<(&'a Clause, &'a Path, &'a [MergeAction])> {
    let clause = site.part.clause()?;
    if let ClauseKind::Merge { path, actions } = &clause.kind {
        Some((clause, path, actions))
    } else {
        None
    }
}

/// The `SET` that directly follows the site's clause.
fn next_set<'a>(site: &Site<'a>) -> Option<(&'a Clause, &'a [Update])> {
    let next = site
        .neighbours()
        .1
        .first()
        .filter(|it| site.text(it.keywords).eq_ignore_ascii_case("SET"))?;
    if let ClauseKind::Update(updates) = &next.kind { Some((next, updates)) } else { None }
}

/// The text of an action from its `SET` on.
fn set_of<'a>(site: &Site<'a>, action: &MergeAction) -> &'a str {
    site.text(Span { start: action.keywords.end, ..action.span })
}

pub fn swap_merge(site: &mut Site) {
    if let Part::Clause(Clause { keywords, kind: ClauseKind::Create(paths), .. }) = site.part {
        let maps = site.part.descendants().filter_map(|part| part.entity()?.properties.as_ref());
        if maps.into_iter().all(|map| matches!(map.kind, ExprKind::Map { .. })) {
            let commas =
                paths.iter().tuple_windows().map(|(one, other)| between(one.span, other.span));
            let merges = commas.map(|comma| Splice::new(comma, " MERGE "));
            site.edit([Splice::new(*keywords, "MERGE")].into_iter().chain(merges));
        }
    }
    let Some((clause, path, actions)) = merge(site) else { return };
    let (earlier, later) = site.neighbours();
    let sets = |on_create| -> String {
        actions.iter().filter(|it| it.on_create == on_create).map(|it| set_of(site, it)).collect()
    };
    let (on_create, mut on_match) = (sets(true), sets(false));
    let tail = Span { start: path.span.end, ..clause.span };
    site.edit([Splice::new(clause.keywords, "CREATE"), Splice::new(tail, on_create)]);
    if matches!(site.parent(), Some(Part::Query(_))) {
        if on_match.is_empty() && later.is_empty() {
            on_match = " FINISH".into();
        }
        let keywords =
            if earlier.last().is_some_and(Clause::writes) { "WITH * MATCH" } else { "MATCH" };
        site.edit([Splice::new(clause.keywords, keywords), Splice::new(tail, on_match)]);
    }
}

pub fn move_key(site: &mut Site) {
    let Some((clause, path, actions)) = merge(site) else { return };
    let lists = actions.iter().map(|action| (action.span, &action.updates[..]));
    let lists = lists.chain(next_set(site).map(|(set, updates)| (set.span, updates))).collect_vec();
    for entity in Part::Path(path).children().into_iter().filter_map(Part::entity) {
        let Some(name) = entity.variable.as_ref().filter(|_| !entity.bound) else { continue };
        let entries = entity.properties.as_ref().map_or(&[][..], |map| map.entries());
        let spans = entries.iter().map(|entry| entry.span).collect_vec();
        for (index, entry) in entries.iter().enumerate() {
            let value = entry.value.as_ref().map_or("null", |value| site.text(value.span));
            let set =
                format!(" SET {}.{} = {value}", site.text(name.span), site.text(entry.key.span));
            site.edit([removal_from(&spans, index), after(clause.span, set)]);
        }
        lists.iter().for_each(|(whole, updates)| move_into_key(site, entity, *whole, updates));
    }
}

fn move_into_key(site: &mut Site, entity: &Entity, whole: Span, updates: &[Update]) {
    let spans = updates.iter().map(|update| update.span).collect_vec();
    let entries = entity.properties.as_ref().map_or(&[][..], |map| map.entries());
    for (index, update) in updates.iter().enumerate() {
        let Change::Property { key, value: Some(value) } = &update.change else { continue };
        if update.target.variable() != entity.name()
            || entries.iter().any(|it| it.key.text == key.text)
        {
            continue;
        }
        let entry = format!("{}: {}", site.text(key.span), site.text(value.span));
        let added = match (entries.last(), &entity.properties) {
            (Some(last), _) => after(last.span, format!(", {entry}")),
            (None, Some(empty)) => Splice::new(empty.span, format!("{{{entry}}}")),
            (None, None) => {
                after(Span { end: entity.span.end - 1, ..entity.span }, format!(" {{{entry}}}"))
            }
        };
        site.edit([
            added,
            if spans.len() == 1 { site.removal(whole) } else { removal_from(&spans, index) },
        ]);
    }
}

pub fn swap_action(site: &mut Site) {
    let Some((clause, _, actions)) = merge(site) else { return };
    for action in actions {
        site.replace(action.keywords, if action.on_create { "ON MATCH" } else { "ON CREATE" });
        site.edit([site.removal(action.span), after(clause.span, set_of(site, action))]);
    }
    if let Some((set, _)) = next_set(site) {
        ["ON CREATE ", "ON MATCH "]
            .into_iter()
            .for_each(|when| site.edit([before(set.span, when)]));
    }
}

pub fn merge_whole_path(site: &mut Site) {
    let Some((clause, path, actions)) = merge(site) else { return };
    let [Element::Node(node @ Entity { variable: Some(_), .. })] = &path.elements[..] else {
        return;
    };
    for later in site.neighbours().1 {
        let ClauseKind::Merge { path, .. } = &later.kind else { continue };
        let mut nodes = Part::Path(path).children().into_iter().filter_map(Part::entity);
        if let Some(usage) = nodes.find(|usage| usage.name() == node.name()) {
            let actions: String =
                actions.iter().map(|it| format!(" {}", site.text(it.span))).collect();
            let whole = Splice::new(usage.span, site.text(node.span));
            return site.edit([site.removal(clause.span), whole, after(later.span, actions)]);
        }
    }
}
