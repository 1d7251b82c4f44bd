use std::collections::BTreeSet;

use itertools::Itertools;
use mutrig_sdk::Datum;

use super::Normal;
use crate::view::{Bound, Clause, ClauseKind, Item, Projection, Query};

pub fn always_has_a_row(query: &Query) -> bool {
    query.returned().is_some_and(|last| {
        let ungrouped = last.items.iter().all(|item| item.value.aggregates());
        ungrouped && !last.star && !last.cuts()
    })
}

/// Whether the next projection drops duplicates, so that those of this one do not matter.
fn absorbs_duplicates(later: &[Clause], as_set: bool) -> bool {
    let [clause, later @ ..] = later else { return as_set };
    match &clause.kind {
        ClauseKind::Match { .. } | ClauseKind::Unwind { .. } => absorbs_duplicates(later, as_set),
        ClauseKind::Project(next) if next.aggregates() => {
            let mut aggregates = next.items.iter().flat_map(|item| item.value.aggregations());
            aggregates.all(super::expressions::ignores_duplicates)
        }
        ClauseKind::Project(next) => {
            next.distinct.is_some() || !next.cuts() && absorbs_duplicates(later, as_set)
        }
        _ => false,
    }
}

fn count(bound: &Option<Bound>) -> Option<i64> {
    if let Datum::Int(count) = bound.as_ref()?.count.literal()? { Some(*count) } else { None }
}

impl Normal {
    pub fn projection(
        &mut self,
        projection: &Projection,
        later: &[Clause],
        as_set: bool,
    ) -> String {
        let keys = projection.items.iter().filter(|item| !item.value.aggregates()).collect_vec();
        let new_name = |old: &String| {
            let item = keys.iter().find(|item| item.value.variable() == Some(old));
            item.map(|it| it.name.clone())
                .or(projection.starred().contains(old.as_str()).then(|| old.clone()))
        };
        let kept: Option<BTreeSet<_>> =
            self.key.as_ref().and_then(|key| key.iter().map(new_name).collect());
        self.ungrouped = self
            .key
            .clone()
            .map(|key| key.into_iter().filter(|it| new_name(it).is_none()).collect());
        let item = |item: &Item| format!("{} AS {:?}", self.expr(&item.value), item.name);
        let items = projection.items.iter().map(item).join(",");
        let needless = kept.is_some()
            || projection.aggregates()
            || projection.skip.is_none() && count(&projection.limit) == Some(1)
            || !projection.cuts() && absorbs_duplicates(later, as_set);
        let distinct = projection.distinct.is_some() && !needless;
        let merged = keys.iter().map(|item| item.name.as_str()).chain(projection.starred());
        // A `DISTINCT` that was left out of the normal form must not be counted on later.
        let merges = distinct || projection.aggregates();
        self.key = kept.or(merges.then(|| merged.map(String::from).collect()));
        let ordering = self.ordering(projection);
        format!(
            "{} {distinct} {} {items} {ordering} {}",
            projection.returns,
            projection.star,
            self.filter(&projection.filter)
        )
    }

    fn ordering(&mut self, projection: &Projection) -> String {
        let single = self.key.as_ref().is_some_and(BTreeSet::is_empty);
        let keys = projection.keys.iter().filter(|key| !single && key.value.literal().is_none());
        let keys =
            keys.map(|key| (self.expr(&key.value), key.descending)).unique_by(|key| key.0.clone());
        let bound = |bound: &Option<Bound>| bound.as_ref().map(|bound| self.expr(&bound.count));
        let skip = bound(&projection.skip).filter(|_| count(&projection.skip) != Some(0));
        let limit =
            bound(&projection.limit).filter(|_| !(single && count(&projection.limit) > Some(0)));
        let ordering = format!("{:?} {skip:?} {limit:?}", keys.collect_vec());
        if count(&projection.limit) == Some(1) {
            self.key = Some(BTreeSet::new());
        }
        ordering
    }
}
