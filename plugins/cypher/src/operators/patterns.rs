use itertools::Itertools;
use mutrig_sdk::{Span, Splice};

use super::site::{Site, before, between};
use crate::view::{Clause, ClauseKind, Direction, Entity, Link, Part};

pub fn change_direction(site: &mut Site) {
    if let Part::Link(link) = site.part
        && !site.is_written()
    {
        let all = [Direction::Right, Direction::Left, Direction::Either];
        all.into_iter().filter(|it| *it != link.direction).for_each(|it| point(site, link, it));
    }
}

pub fn point(site: &mut Site, link: &Link, direction: Direction) {
    let inside = site.text(link.entity.span);
    let arrow = match direction {
        Direction::Right => format!("-{inside}->"),
        Direction::Left => format!("<-{inside}-"),
        Direction::Either => format!("-{inside}-"),
    };
    site.replace(link.span, arrow);
}

pub fn toggle_optional(site: &mut Site) {
    if let Part::Clause(Clause { keywords, kind: ClauseKind::Match { optional, .. }, .. }) =
        site.part
        && keywords.start < keywords.end
    {
        toggle_optional_keyword(site, *keywords, *optional);
    }
}

pub fn toggle_optional_keyword(site: &mut Site, keywords: Span, optional: bool) {
    match site.text(keywords).split_whitespace().last().filter(|_| optional) {
        Some(last) => site.replace(keywords, last),
        None => site.edit([before(keywords, "OPTIONAL ")]),
    }
}

pub fn drop_property_test(site: &mut Site) {
    if let Some(entity) = site.part.entity()
        && !site.is_written()
    {
        drop_properties(site, entity);
    }
}

pub fn drop_properties(site: &mut Site, entity: &Entity) {
    match entity.properties.as_deref() {
        Some(map) if map.entries().len() > 1 => {
            site.remove_each(map.entries().iter().map(|it| it.span))
        }
        Some(map) => site.remove(map.span),
        None => {}
    }
}

pub fn split_or_join(site: &mut Site) {
    let Part::Clause(clause) = site.part else { return };
    let ClauseKind::Match { optional, paths, filter } = &clause.kind else { return };
    let keywords = if *optional { "OPTIONAL MATCH" } else { "MATCH" };
    let bare = clause.keywords.start == clause.keywords.end;
    for (one, other) in paths.iter().tuple_windows() {
        let split = Splice::new(between(one.span, other.span), format!(" {keywords} "));
        site.edit([split].into_iter().chain(bare.then(|| before(clause.span, "MATCH "))));
    }
    if let Some(next) = site.neighbours().1.first()
        && let ClauseKind::Match { optional: next_optional, filter: next_filter, .. } = &next.kind
        && optional == next_optional
    {
        let gap = Span { start: paths[paths.len() - 1].span.end, end: next.keywords.end };
        let moved =
            filter.as_ref().map(|it| site.tightening(next, next_filter.as_ref(), &it.condition));
        site.edit([Splice::new(gap, ",")].into_iter().chain(moved));
    }
}

pub fn unbind_variable(site: &mut Site) {
    if let Part::Node(Entity { variable: Some(name), bound: true, .. }) = site.part
        && !site.is_written()
    {
        site.remove(name.span);
    }
}
