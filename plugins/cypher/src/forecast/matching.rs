//! Matches patterns by growing every partial match, one element at a time.

use itertools::Itertools;
use mutrig_sdk::Datum;

use super::clauses::groups;
use super::operators::equal;
use super::{Machine, Outcome, Row, Stop, elements, node, relationship};
use crate::view::{
    Choice, Direction, Element, Entity, Filter, Labels, LabelsKind, Link, Part, Path, Repeat,
};

#[derive(Clone)]
struct Partial<'a> {
    row: Row<'a>,
    /// The relationships of the whole clause so far.
    used: Vec<i64>,
    /// The ids of the current path's nodes and relationships, in turn.
    walk: Vec<i64>,
}

type Partials<'a> = Vec<Partial<'a>>;

impl<'a> Machine<'a> {
    pub(super) fn matches(
        &mut self,
        paths: &'a [Path],
        filter: Option<&'a Filter>,
        row: &Row<'a>,
    ) -> Outcome<Vec<Row<'a>>> {
        let mut partials = vec![Partial { row: row.clone(), used: Vec::new(), walk: Vec::new() }];
        for (index, path) in paths.iter().enumerate() {
            let filter = filter.filter(|_| index + 1 == paths.len());
            let start =
                |partial| self.selected(path, filter, Partial { walk: Vec::new(), ..partial });
            partials = partials.into_iter().map(start).flatten_ok().try_collect()?;
        }
        Ok(self.filtered(filter, partials)?.into_iter().map(|partial| partial.row).collect())
    }

    fn filtered(
        &mut self,
        filter: Option<&'a Filter>,
        partials: Partials<'a>,
    ) -> Outcome<Partials<'a>> {
        let check =
            |partial: Partial<'a>| Ok(self.passes(filter, &partial.row)?.then_some(partial));
        partials.into_iter().map(check).flatten_ok().collect()
    }

    fn selected(
        &mut self,
        path: &'a Path,
        filter: Option<&'a Filter>,
        start: Partial<'a>,
    ) -> Outcome<Partials<'a>> {
        let Some(selector) = &path.selector else { return self.path(path, start) };
        if selector.function {
            self.refuse_common_ends(path, filter, start.clone())?;
        }
        let all = self.path(path, start)?;
        let mut all = self.filtered(filter.filter(|_| selector.function), all)?;
        all.sort_by_key(|partial| partial.walk.len());
        let ends = |it: &Partial| {
            [it.walk.first(), it.walk.last()].into_iter().flatten().map(|id| node(*id)).collect()
        };
        let choose = |mut paths: Partials<'a>| {
            let lengths = paths.iter().map(|it| it.walk.len()).dedup_with_count();
            paths.truncate(match selector.choice {
                Choice::Any(count) | Choice::Shortest(count) => count as usize,
                Choice::Groups(count) => lengths.take(count as usize).map(|(paths, _)| paths).sum(),
            });
            paths
        };
        Ok(groups(all, ends).flat_map(choose).collect())
    }

    /// Neo4j's `shortestPath` raises an error when it is to search from a node to itself.
    fn refuse_common_ends(
        &mut self,
        path: &'a Path,
        filter: Option<&'a Filter>,
        start: Partial<'a>,
    ) -> Outcome<()> {
        let [first, Element::Link(link), last] = &path.elements[..] else { return Ok(()) };
        let conjuncts =
            filter.into_iter().flat_map(|filter| filter.condition.conjuncts()).collect_vec();
        let firsts = self.element(first, vec![start])?;
        for Partial { row, .. } in self.element(last, firsts)? {
            let mut early = conjuncts
                .iter()
                .filter(|it| Part::Expr(it).variables().iter().all(|name| row.contains_key(name)));
            if link.repeat().is_none_or(|it| it.min > 0)
                && early.all(|it| self.value(it, &row) == Ok(Datum::Bool(true)))
            {
                return Err(Stop::Failure);
            }
        }
        Ok(())
    }

    fn path(&mut self, path: &'a Path, start: Partial<'a>) -> Outcome<Partials<'a>> {
        let from = start.walk.len().saturating_sub(1);
        let mut all = path
            .elements
            .iter()
            .try_fold(vec![start], |all, element| self.element(element, all))?;
        for Partial { row, walk, .. } in &mut all {
            let parts = walk[from..]
                .iter()
                .zip([node, relationship].iter().cycle())
                .map(|(id, part)| part(*id));
            row.extend(
                path.variable
                    .as_ref()
                    .map(|name| (name.text.as_str(), Datum::Path(parts.collect()))),
            );
        }
        Ok(all)
    }

    fn element(&mut self, element: &'a Element, all: Partials<'a>) -> Outcome<Partials<'a>> {
        let (repeat, part) = match element {
            Element::Node(entity) => (None, Part::Node(entity)),
            Element::Link(link) => (link.repeat(), Part::Link(link)),
            Element::Group { path, quantifier, .. } => (*quantifier, Part::Path(path)),
        };
        let mut once = |this: &mut Self, partial| match element {
            Element::Node(entity) => this.stand(entity, partial),
            Element::Link(link) => this.hop(link, partial),
            Element::Group { path, filter, .. } => {
                let all = this.path(path, partial)?;
                this.filtered(filter.as_ref(), all)
            }
        };
        let grow = |partial| match repeat {
            None => once(self, partial),
            Some(repeat) => self.repeated(repeat, part, partial, &mut once),
        };
        let all: Vec<_> = all.into_iter().map(grow).flatten_ok().try_collect()?;
        self.note_count(part.span(), all.len());
        Ok(all)
    }

    /// Each variable of the repeated part becomes the list of its values.
    fn repeated(
        &mut self,
        Repeat { min, max, .. }: Repeat,
        part: Part<'a>,
        mut start: Partial<'a>,
        once: &mut impl FnMut(&mut Self, Partial<'a>) -> Outcome<Partials<'a>>,
    ) -> Outcome<Partials<'a>> {
        let declared = part.descendants().filter_map(Part::entity).filter(|entity| !entity.bound);
        let names = declared.filter_map(Entity::name).collect_vec();
        start.row.extend(names.iter().map(|name| (*name, Datum::List(Vec::new()))));
        let (mut done, mut frontier) = (Vec::new(), vec![start]);
        for count in 0.. {
            done.extend(frontier.iter().filter(|_| count >= min).cloned());
            if frontier.is_empty() || Some(count) == max {
                break;
            }
            for mut partial in std::mem::take(&mut frontier) {
                self.spend(partial.walk.len())?;
                let lists = names
                    .iter()
                    .map(|name| elements(partial.row.remove(name).unwrap_or_default()))
                    .collect_vec();
                for mut longer in once(self, partial)? {
                    for (name, list) in names.iter().zip(&lists) {
                        let newest = longer.row.remove(name);
                        longer.row.insert(
                            name,
                            Datum::List(list.iter().cloned().chain(newest).collect()),
                        );
                    }
                    frontier.push(longer);
                }
            }
        }
        Ok(done)
    }

    fn stand(&mut self, entity: &'a Entity, partial: Partial<'a>) -> Outcome<Partials<'a>> {
        let ids = match (partial.walk.last(), entity.name().and_then(|name| partial.row.get(name)))
        {
            (Some(&id), _) => id..id + 1,
            (_, Some(Datum::Node(bound))) => bound.id..bound.id + 1,
            _ => 0..self.graph.nodes.len() as i64,
        };
        let stand = |id| {
            let walk = if partial.walk.is_empty() { vec![id] } else { partial.walk.clone() };
            Ok(self.bind(entity, node(id), &partial.row)?.map(|row| Partial {
                row,
                used: partial.used.clone(),
                walk,
            }))
        };
        ids.map(stand).flatten_ok().collect()
    }

    fn hop(&mut self, link: &'a Link, partial: Partial<'a>) -> Outcome<Partials<'a>> {
        let here = partial.walk.last().copied();
        let unused = self.graph.relationships.iter().filter(|it| !partial.used.contains(&it.id));
        let hops = unused.filter_map(|it| match link.direction {
            Direction::Right | Direction::Either if Some(it.start) == here => Some([it.id, it.end]),
            Direction::Left | Direction::Either if Some(it.end) == here => Some([it.id, it.start]),
            _ => None,
        });
        let hops =
            hops.collect_vec().into_iter().map(|hop| {
                let used = [&partial.used, &hop[..1]].concat();
                let walk = [&partial.walk, &hop[..]].concat();
                Ok(self
                    .bind(&link.entity, relationship(hop[0]), &partial.row)?
                    .map(|row| Partial { row, used, walk }))
            });
        hops.flatten_ok().collect()
    }

    /// The row with the element in it, if the element is as the pattern demands.
    fn bind(
        &mut self,
        entity: &'a Entity,
        element: Datum,
        row: &Row<'a>,
    ) -> Outcome<Option<Row<'a>>> {
        self.spend(1)?;
        let free =
            entity.name().and_then(|name| row.get(name)).is_none_or(|bound| *bound == element);
        if !free
            || !self.exists(&element)
            || !entity.labels().is_none_or(|it| self.has(&element, it))
        {
            return Ok(None);
        }
        let mut row = row.clone();
        row.extend(entity.name().map(|name| (name, element.clone())));
        for (key, wanted) in self.demanded(entity, &row)? {
            let actual = self
                .properties(&element)
                .and_then(|all| all.get(&key).cloned())
                .unwrap_or_default();
            self.note_operand(&wanted);
            if equal(&actual, &wanted) != Some(true) {
                return Ok(None);
            }
        }
        Ok(self.passes(entity.filter.as_ref(), &row)?.then_some(row))
    }

    pub fn demanded(&mut self, entity: &'a Entity, row: &Row<'a>) -> Outcome<mutrig_sdk::Fields> {
        let map = entity.properties.as_ref().map(|map| self.value(map, row)).transpose()?;
        map.map_or(Ok(Default::default()), |map| self.fields(map))
    }

    pub(super) fn has(&mut self, element: &Datum, labels: &Labels) -> bool {
        let names = match element {
            Datum::Node(it) => &self.graph.nodes[it.id as usize].labels[..],
            Datum::Relationship(it) => {
                std::slice::from_ref(&self.graph.relationships[it.id as usize].kind)
            }
            _ => &[],
        };
        match &labels.kind {
            LabelsKind::Name(name) => names.contains(name),
            LabelsKind::Any => !names.is_empty(),
            LabelsKind::Dynamic(_) => {
                self.trace.guessed = true;
                true
            }
            LabelsKind::Parenthesised(inner) => self.has(element, inner),
            LabelsKind::Not(inner) => !self.has(element, inner),
            LabelsKind::All(all) => all.iter().all(|it| self.has(element, it)),
            LabelsKind::Either(all) => all.iter().any(|it| self.has(element, it)),
        }
    }
}
