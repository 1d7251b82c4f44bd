use itertools::Itertools;
use mutrig_sdk::Datum;

use super::operators::{order, order_all};
use super::{Machine, Outcome, Row, Stop, elements};
use crate::view::{Bound, Clause, ClauseKind, Filter, Imports, Name, Part, Projection, Query};

type Rows<'a> = Vec<Row<'a>>;

impl<'a> Machine<'a> {
    /// With `by_with`, only a branch that starts with `WITH` sees the outer row, and not for long.
    pub(super) fn query(
        &mut self,
        query: &'a Query,
        outer: &Row<'a>,
        by_with: bool,
    ) -> Outcome<Rows<'a>> {
        let (mut all, none) = (Vec::new(), Row::new());
        for branch in &query.branches {
            let sees = !by_with || branch[0].projection().is_some();
            let mut rows = vec![if sees { outer } else { &none }.clone()];
            for clause in branch {
                rows = self.clause(clause, rows, if by_with { &none } else { outer })?;
            }
            all.extend(rows);
        }
        Ok(if query.distinct {
            groups(all, |row| row.values().cloned().collect()).map(|mut it| it.remove(0)).collect()
        } else {
            all
        })
    }

    pub(super) fn clause(
        &mut self,
        clause: &'a Clause,
        rows: Rows<'a>,
        imported: &Row<'a>,
    ) -> Outcome<Rows<'a>> {
        let rows = match &clause.kind {
            ClauseKind::Project(projection) => self.project(projection, rows, imported)?,
            _ => rows.into_iter().map(|row| self.apply(clause, row)).flatten_ok().try_collect()?,
        };
        self.spend(rows.len())?;
        self.note_count(clause.span, rows.len());
        Ok(rows)
    }

    fn apply(&mut self, clause: &'a Clause, row: Row<'a>) -> Outcome<Rows<'a>> {
        let (optional, rows, declared) = match &clause.kind {
            ClauseKind::Match { optional, paths, filter } => {
                let rows = self.matches(paths, filter.as_ref(), &row)?;
                let named =
                    paths.iter().flat_map(|path| &path.variable).map(|name| name.text.as_str());
                let declared =
                    paths.iter().flat_map(|path| Part::Path(path).variables()).chain(named);
                (*optional, rows, if *optional { declared.collect() } else { Vec::new() })
            }
            ClauseKind::Subquery { optional, imports, query, .. } => {
                let mut outer = row.clone();
                if let Imports::Listed(names) = imports {
                    outer.retain(|variable, _| names.iter().any(|name| name.text == *variable));
                }
                let inner = self.query(query, &outer, matches!(imports, Imports::ByWith))?;
                let Some(last) = query.returned() else { return Ok(vec![row]) };
                let joined =
                    inner.into_iter().map(|inner| row.clone().into_iter().chain(inner).collect());
                (*optional, joined.collect(), last.columns().collect())
            }
            ClauseKind::Unwind { list, variable } => {
                let all = elements(self.value(list, &row)?).into_iter();
                return Ok(all.map(|element| with(&row, variable, element)).collect());
            }
            ClauseKind::Procedure { yields, .. } => (true, Vec::new(), self.guessed(yields)),
            ClauseKind::LoadCsv { variable, .. } => {
                (true, Vec::new(), self.guessed(std::slice::from_ref(variable)))
            }
            _ => return self.write(clause, row),
        };
        self.note_count(clause.keywords, rows.len());
        if !optional || !rows.is_empty() {
            return Ok(rows);
        }
        Ok(vec![declared.into_iter().map(|name| (name, Datum::Null)).chain(row).collect()])
    }

    fn guessed(&mut self, names: &'a [Name]) -> Vec<&'a str> {
        self.trace.guessed = true;
        names.iter().map(|name| name.text.as_str()).collect()
    }

    pub(super) fn passes(&mut self, filter: Option<&'a Filter>, row: &Row<'a>) -> Outcome<bool> {
        filter
            .map_or(Ok(true), |filter| Ok(self.value(&filter.condition, row)? == Datum::Bool(true)))
    }

    fn project(
        &mut self,
        projection: &'a Projection,
        rows: Rows<'a>,
        imported: &Row<'a>,
    ) -> Outcome<Rows<'a>> {
        let mut keyed = Vec::new();
        for row in self.columns(projection, rows, imported)? {
            let keys: Vec<_> =
                projection.keys.iter().map(|key| self.value(&key.value, &row)).try_collect()?;
            keyed.push((keys, row));
        }
        keyed.sort_by(|(one, _), (other, _)| {
            let orders = one.iter().zip(other).zip(&projection.keys);
            let mut orders =
                orders.map(
                    |((one, other), key)| {
                        if key.descending { order(other, one) } else { order(one, other) }
                    },
                );
            orders.find(|order| order.is_ne()).unwrap_or(std::cmp::Ordering::Equal)
        });
        let (skip, limit) = (self.count(&projection.skip)?, self.count(&projection.limit)?);
        let mut kept = Vec::new();
        for (_, mut row) in
            keyed.into_iter().skip(skip.unwrap_or(0)).take(limit.unwrap_or(usize::MAX))
        {
            if self.passes(projection.filter.as_ref(), &row)? {
                row.retain(|name, _| {
                    projection.columns().contains(name)
                        || !projection.returns && imported.contains_key(name)
                });
                kept.push(row);
            }
        }
        Ok(kept)
    }

    /// One row for each group, which still has the variables of the group's first row.
    fn columns(
        &mut self,
        projection: &'a Projection,
        rows: Rows<'a>,
        imported: &Row<'a>,
    ) -> Outcome<Rows<'a>> {
        let (folded, plain): (Vec<_>, Vec<_>) =
            projection.items.iter().partition(|it| it.value.aggregates());
        let mut keyed = Vec::new();
        for row in rows {
            let mut keys: Vec<_> =
                plain.iter().map(|item| self.value(&item.value, &row)).try_collect()?;
            keys.extend(projection.starred().filter_map(|name| row.get(name).cloned()));
            keyed.push((keys, row));
        }
        let mut all = match projection.merges_rows() {
            true => groups(keyed, |(keys, _)| keys.clone()).collect_vec(),
            false => keyed.into_iter().map(|one| vec![one]).collect(),
        };
        if all.is_empty() && plain.is_empty() && !projection.star {
            all.push(Vec::new());
        }
        let calls = folded.iter().flat_map(|item| item.value.aggregations()).collect_vec();
        let finish = |group: Vec<(Vec<Datum>, Row<'a>)>| {
            let (keys, mut row) =
                group.first().cloned().unwrap_or_else(|| (Vec::new(), imported.clone()));
            let rows = group.into_iter().map(|(_, row)| row).collect_vec();
            let values = calls
                .iter()
                .map(|call| Ok((call.span, self.aggregate(call, &rows)?)))
                .try_collect()?;
            let outer = std::mem::replace(&mut self.aggregated, values);
            let values: Vec<_> =
                folded.iter().map(|item| self.value(&item.value, &row)).try_collect()?;
            self.aggregated = outer;
            let columns = plain.iter().zip(keys).chain(folded.iter().zip(values));
            row.extend(columns.map(|(item, value)| (item.name.as_str(), value)));
            Ok(row)
        };
        all.into_iter().map(finish).collect()
    }

    fn count(&mut self, bound: &'a Option<Bound>) -> Outcome<Option<usize>> {
        let Some(bound) = bound else { return Ok(None) };
        match self.value(&bound.count, &Row::new())? {
            Datum::Int(count @ 0..) => Ok(Some(count as usize)),
            _ => Err(Stop::WrongType),
        }
    }
}

pub fn with<'a>(row: &Row<'a>, name: &'a Name, value: Datum) -> Row<'a> {
    let mut row = row.clone();
    row.insert(&name.text, value);
    row
}

/// The items with equal keys together, in the order of their first appearance.
pub fn groups<T>(items: Vec<T>, key: impl Fn(&T) -> Vec<Datum>) -> impl Iterator<Item = Vec<T>> {
    let mut groups: Vec<(Vec<Datum>, Vec<T>)> = Vec::new();
    for item in items {
        let key = key(&item);
        match groups.iter_mut().find(|(known, _)| order_all(known, &key).is_eq()) {
            Some((_, group)) => group.push(item),
            None => groups.push((key, vec![item])),
        }
    }
    groups.into_iter().map(|(_, group)| group)
}
