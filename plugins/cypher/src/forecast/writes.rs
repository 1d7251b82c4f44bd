use itertools::Itertools;
use mutrig_sdk::{Datum, Fields, Node, Relationship};

use super::clauses::with;
use super::{Machine, Outcome, Row, Stop, elements, node, relationship};
use crate::view::{Change, Clause, ClauseKind, Direction, Element, Entity, Path, Update};

impl<'a> Machine<'a> {
    pub(super) fn write(&mut self, clause: &'a Clause, mut row: Row<'a>) -> Outcome<Vec<Row<'a>>> {
        match &clause.kind {
            ClauseKind::Create(paths) => {
                paths.iter().try_for_each(|path| self.create(path, &mut row, false))?
            }
            ClauseKind::Merge { path, actions } => {
                let mut rows = self.matches(std::slice::from_ref(path), None, &row)?;
                self.note_count(clause.keywords, rows.len());
                let creates = rows.is_empty();
                if creates {
                    self.create(path, &mut row, true)?;
                    rows.push(row);
                }
                let updates =
                    actions.iter().filter(|it| it.on_create == creates).flat_map(|it| &it.updates);
                rows.iter()
                    .cartesian_product(updates)
                    .try_for_each(|(row, update)| self.update(update, row))?;
                return Ok(rows);
            }
            ClauseKind::Update(updates) => {
                updates.iter().try_for_each(|it| self.update(it, &row))?
            }
            ClauseKind::Delete { detach, targets } => {
                for target in targets {
                    let target = self.value(target, &row)?;
                    self.delete(target, *detach);
                }
            }
            ClauseKind::Foreach { variable, list, body } => {
                for element in elements(self.value(list, &row)?) {
                    let start = vec![with(&row, variable, element)];
                    body.iter().try_fold(start, |rows, clause| self.clause(clause, rows, &row))?;
                }
            }
            _ => {}
        }
        Ok(vec![row])
    }

    fn create(&mut self, path: &'a Path, row: &mut Row<'a>, merges: bool) -> Outcome<()> {
        let (mut walk, mut pending) = (Vec::new(), None);
        for element in &path.elements {
            let entity = match element {
                Element::Node(entity) => entity,
                Element::Link(link) => {
                    pending = Some(link);
                    continue;
                }
                Element::Group { .. } => return Err(Stop::WrongType),
            };
            let here = match entity.name().and_then(|name| row.get(name)) {
                Some(Datum::Node(bound)) => bound.id,
                Some(_) => return Err(Stop::Failure),
                None => {
                    let (labels, properties) = self.content(entity, row, merges)?;
                    self.add_node(labels, properties)
                }
            };
            row.extend(entity.name().map(|name| (name, node(here))));
            if let (Some(link), Some(Datum::Node(previous))) = (pending, walk.last()) {
                let ends = if link.direction == Direction::Left {
                    [here, previous.id]
                } else {
                    [previous.id, here]
                };
                let (kinds, properties) = self.content(&link.entity, row, merges)?;
                let made = relationship(self.add_relationship(ends, kinds.concat(), properties));
                row.extend(link.entity.name().map(|name| (name, made.clone())));
                walk.push(made);
            }
            walk.push(node(here));
        }
        row.extend(path.variable.as_ref().map(|name| (name.text.as_str(), Datum::Path(walk))));
        Ok(())
    }

    fn content(
        &mut self,
        entity: &'a Entity,
        row: &Row<'a>,
        merges: bool,
    ) -> Outcome<(Vec<String>, Fields)> {
        let demanded = self.demanded(entity, row)?;
        if merges && demanded.values().contains(&Datum::Null) {
            return Err(Stop::WrongType);
        }
        let mut properties = Fields::new();
        demanded.into_iter().try_for_each(|(key, value)| store(&mut properties, key, value))?;
        let labels = entity.labels().into_iter().flat_map(|labels| labels.required());
        Ok((labels.unique().map(String::from).collect(), properties))
    }

    pub fn add_node(&mut self, labels: Vec<String>, properties: Fields) -> i64 {
        let id = self.graph.nodes.len() as i64;
        self.graph.nodes.push(Node { id, labels, properties });
        id
    }

    pub fn add_relationship(
        &mut self,
        [start, end]: [i64; 2],
        kind: String,
        properties: Fields,
    ) -> i64 {
        let id = self.graph.relationships.len() as i64;
        self.graph.relationships.push(Relationship { id, start, end, kind, properties });
        id
    }

    fn update(&mut self, Update { target, change, .. }: &'a Update, row: &Row<'a>) -> Outcome<()> {
        let target = self.value(target, row)?;
        let (key, value) = match change {
            _ if target == Datum::Null => return Ok(()),
            Change::Property { key, value } => (Datum::Text(key.text.clone()), value),
            Change::Dynamic { key, value } => (self.value(key, row)?, value),
            Change::Properties { replace, value, .. } => {
                let fields = self.value(value, row).and_then(|map| self.fields(map))?;
                let properties = self.properties(&target).ok_or(Stop::WrongType)?;
                properties.retain(|_, _| !replace);
                return fields
                    .into_iter()
                    .try_for_each(|(key, value)| store(properties, key, value));
            }
            Change::Labels { labels, remove } => {
                let Datum::Node(target) = target else { return Err(Stop::WrongType) };
                let own = &mut self.graph.nodes[target.id as usize].labels;
                let named = labels.required();
                own.retain(|label| !named.contains(&label.as_str()));
                own.extend(named.into_iter().unique().filter(|_| !remove).map(String::from));
                return Ok(());
            }
        };
        let value = value.as_ref().map_or(Ok(Datum::Null), |value| self.value(value, row))?;
        let (Datum::Text(key), Some(properties)) = (key, self.properties(&target)) else {
            return Err(Stop::WrongType);
        };
        store(properties, key, value)
    }

    fn delete(&mut self, target: Datum, detach: bool) {
        match &target {
            Datum::Path(parts) => parts.iter().for_each(|part| self.delete(part.clone(), detach)),
            Datum::Node(gone) if detach => {
                let own = self
                    .graph
                    .relationships
                    .iter()
                    .filter(|it| it.start == gone.id || it.end == gone.id);
                self.deleted.extend(own.map(|it| relationship(it.id)));
            }
            _ => {}
        }
        self.deleted.push(target);
    }
}

/// Sets a property, or removes it if the value is null.
pub fn store(properties: &mut Fields, key: String, value: Datum) -> Outcome<()> {
    match value {
        Datum::Null => properties.remove(&key),
        _ if is_storable(&value) => properties.insert(key, value),
        _ => return Err(Stop::WrongType),
    };
    Ok(())
}

pub fn is_storable(value: &Datum) -> bool {
    match value {
        Datum::List(all) => {
            let is_plain = |it: &Datum| !matches!(it, Datum::List(_)) && is_storable(it);
            all.iter().all(is_plain) && all.iter().map(std::mem::discriminant).all_equal()
        }
        Datum::Null | Datum::Map(_) | Datum::Node(_) | Datum::Relationship(_) | Datum::Path(_) => {
            false
        }
        _ => true,
    }
}
