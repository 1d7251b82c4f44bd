use super::labels::drop_labels;
use super::patterns::{drop_properties, point};
use super::site::Site;
use crate::view::{
    Change, Clause, ClauseKind, Direction, LabelsKind, Part, Precedence, Type, Update,
};

pub fn drop_write(site: &mut Site) {
    let Some(clause) = site.part.clause().filter(|clause| clause.writes()) else { return };
    match site.neighbours() {
        (earlier, later) if !later.is_empty() || earlier.last().is_some_and(Clause::writes) => {
            site.remove(clause.span);
        }
        // This is all of a FOREACH, which is dropped whole.
        _ if matches!(site.parent(), Some(Part::Clause(_))) => {}
        _ => site.replace(clause.span, "FINISH"),
    }
    let lists: Vec<Vec<_>> = match &clause.kind {
        ClauseKind::Merge { actions, .. } => {
            actions.iter().for_each(|action| site.remove(action.span));
            actions.iter().map(|action| action.updates.iter().map(|it| it.span).collect()).collect()
        }
        ClauseKind::Foreach { .. } => Vec::new(),
        _ => vec![site.part.children().into_iter().map(Part::span).collect()],
    };
    lists.into_iter().filter(|list| list.len() > 1).for_each(|list| site.remove_each(list));
}

pub fn swap_set_mode(site: &mut Site) {
    if let Part::Update(Update { change: Change::Properties { operator, replace, .. }, .. }) =
        site.part
    {
        site.replace(*operator, if *replace { "+=" } else { "=" });
    }
}

pub fn toggle_detach(site: &mut Site) {
    if let Part::Clause(Clause { keywords, kind: ClauseKind::Delete { detach, targets }, .. }) =
        site.part
        && !targets.iter().all(|target| matches!(target.ty, Type::Relationship(_)))
    {
        site.replace(*keywords, if *detach { "DELETE" } else { "DETACH DELETE" });
    }
}

pub fn reverse(site: &mut Site) {
    if let Part::Link(link) = site.part
        && site.is_written()
    {
        let ways = [Direction::Right, Direction::Left];
        ways.into_iter()
            .filter(|way| *way != link.direction)
            .for_each(|way| point(site, link, way));
    }
}

pub fn drop_written(site: &mut Site) {
    match site.part {
        Part::Node(node) if site.is_written() => {
            drop_labels(site, node);
            drop_properties(site, node);
        }
        Part::Link(link) if site.is_written() => drop_properties(site, &link.entity),
        Part::Update(Update { change: Change::Properties { value, .. }, .. }) => {
            site.remove_each(value.entries().iter().map(|entry| entry.span));
        }
        Part::Update(Update { change: Change::Labels { labels, .. }, .. }) => {
            if let LabelsKind::All(all) = &labels.kind {
                site.remove_each(all.iter().map(|label| label.span));
            }
        }
        _ => {}
    }
}

pub fn shorten_list(site: &mut Site) {
    if let Part::Clause(clause) = site.part
        && let ClauseKind::Foreach { list, .. } | ClauseKind::Unwind { list, .. } = &clause.kind
    {
        let whole = site.operand(list, Precedence::Atom);
        ["[..1]", "[1..]"]
            .iter()
            .for_each(|part| site.replace(list.span, format!("{whole}{part}")));
    }
}
