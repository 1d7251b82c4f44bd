use std::collections::BTreeSet;

use itertools::Itertools;

use super::Normal;
use super::conditions::junction;
use crate::typing::pads;
use crate::view::{
    Binary, Clause, ClauseKind, Direction, Element, Entity, Expr, Filter, Labels, LabelsKind, Link,
    Part, Path,
};

fn parts(clause: &Clause) -> (&[Path], Option<&Filter>) {
    match &clause.kind {
        ClauseKind::Match { paths, filter, .. } => (paths, filter.as_ref()),
        _ => (&[], None),
    }
}

/// Whether the first clause is a `MATCH` without selectors, or might as well be one.
pub fn is_plain_match(clauses: &[Clause]) -> bool {
    let ClauseKind::Match { paths, .. } = &clauses[0].kind else { return false };
    paths.iter().all(|path| path.selector.is_none()) && !pads(clauses)
}

impl Normal {
    /// Neighbouring `MATCH` clauses, as one pattern and one set of conditions.
    pub fn matches(&mut self, clauses: &[Clause]) -> String {
        let paths = clauses.iter().flat_map(|clause| parts(clause).0).collect_vec();
        let filters = clauses.iter().filter_map(|clause| parts(clause).1);
        let mut conditions = filters.map(|filter| &*filter.condition).collect_vec();
        let mut tests = Vec::new();
        let mut shapes = Vec::new();
        for path in &paths {
            let hoisted = path.selector.is_none().then_some((&mut conditions, &mut tests));
            shapes.push(self.shape(path, hoisted));
        }
        tests.extend(self.conjuncts(&conditions));
        paths.iter().for_each(|path| self.extend_key(path));
        match junction(Binary::And, tests).as_str() {
            "false" => "MATCH false".into(),
            all => format!("MATCH {} {all} {:?}", shapes.join(","), rivals(clauses)),
        }
    }

    fn extend_key(&mut self, path: &Path) {
        let name = |element: &Element| match element {
            Element::Node(entity) | Element::Link(Link { entity, .. }) => {
                entity.name().map(String::from)
            }
            Element::Group { .. } => None,
        };
        let names: Option<BTreeSet<_>> = match &path.variable {
            Some(name) if path.elements.len() <= 3 => Some([name.text.clone()].into()),
            // A relationship with a direction tells which nodes it joins.
            _ => {
                let directed = |it: &Element| matches!(it, Element::Link(link) if link.direction != Direction::Either && link.repeat().is_none());
                let implied = |index: usize| {
                    let mut beside =
                        path.elements.iter().skip(index.saturating_sub(1)).take(index.min(1) + 2);
                    matches!(path.elements[index], Element::Node(_)) && beside.any(directed)
                };
                (0..path.elements.len())
                    .filter(|index| !implied(*index))
                    .map(|index| name(&path.elements[index]))
                    .collect()
            }
        };
        let is_fresh = |name: &String| {
            !path.names(true).contains(&**name) || path.names(false).contains(&**name)
        };
        let fresh = names.map(|names| names.into_iter().filter(is_fresh));
        self.key =
            self.key.take().zip(fresh).map(|(key, fresh)| key.into_iter().chain(fresh).collect());
    }

    pub fn path(&self, path: &Path) -> String {
        self.shape(path, None)
    }

    /// With `hoisted`, what is demanded of its named nodes goes there, as conditions and as tests.
    fn shape<'a>(
        &self,
        path: &'a Path,
        mut hoisted: Option<(&mut Vec<&'a Expr>, &mut Vec<String>)>,
    ) -> String {
        let element = |element: &'a Element| match (element, &mut hoisted) {
            (
                Element::Node(node @ Entity { variable: Some(name), .. }),
                Some((conditions, tests)),
            ) => {
                conditions.extend(node.filter.iter().map(|filter| &*filter.condition));
                tests.extend(self.demands(node, &format!("`{}`", name.text)));
                format!("(`{}`)", name.text)
            }
            (Element::Node(node), _) => format!("({})", self.entity(node)),
            (Element::Link(link), _) => {
                let single = |range: &_| *range == (1, Some(1)) && link.entity.variable.is_none();
                let range = link.repeat().map(|it| (it.min, it.max)).filter(|range| !single(range));
                format!("[{} {range:?} {:?}]", self.entity(&link.entity), link.direction)
            }
            (Element::Group { path, filter, quantifier }, _) => {
                let range = quantifier.map(|it| (it.min, it.max));
                format!("({} {}){range:?}", self.path(path), self.filter(filter))
            }
        };
        let elements: String = path.elements.iter().map(element).collect();
        let selector = path.selector.as_ref().map(|it| (it.function, it.choice));
        format!("{:?} {selector:?} {elements}", path.variable.as_ref().map(|name| &name.text))
    }

    fn entity(&self, entity: &Entity) -> String {
        let demands = self.demands(entity, "").into_iter().chain([self.filter(&entity.filter)]);
        format!("{:?} {}", entity.name(), junction(Binary::And, demands.collect()))
    }

    /// Its labels and properties, in the normal form of conditions on the variable.
    fn demands(&self, entity: &Entity, variable: &str) -> Vec<String> {
        let labels = entity.labels().into_iter().flat_map(|labels| match &labels.kind {
            LabelsKind::All(all) => all.as_slice(),
            _ => std::slice::from_ref(labels),
        });
        let mut demands = labels.map(|it| format!("{variable}:{}", self.labels(it))).collect_vec();
        match entity.properties.as_deref() {
            Some(map) if map.entries().is_empty() => demands.push(self.expr(map)),
            map => demands.extend(map.into_iter().flat_map(Expr::entries).map(|entry| {
                let sides = entry.value.iter().map(|value| self.expr(value));
                let sides = sides.chain([format!("{variable}.{:?}", entry.key.text)]);
                format!("({})", sides.sorted().join(" = "))
            })),
        }
        demands
    }

    pub fn labels(&self, labels: &Labels) -> String {
        let set = |all: &[Labels], joiner| match &all
            .iter()
            .map(|it| self.labels(it))
            .sorted()
            .dedup()
            .collect_vec()[..]
        {
            [only] => only.clone(),
            all => format!("({})", all.join(joiner)),
        };
        match &labels.kind {
            LabelsKind::Name(name) => format!("{name:?}"),
            LabelsKind::Any => "%".into(),
            LabelsKind::Dynamic(names) => format!("$({})", self.expr(names)),
            LabelsKind::Parenthesised(inner) => self.labels(inner),
            LabelsKind::Not(inner) => format!("!{}", self.labels(inner)),
            LabelsKind::All(all) => set(all, "&"),
            LabelsKind::Either(all) => set(all, "|"),
        }
    }
}

/// The pairs of relationships, by their order, that could be one and the same if one clause did
/// not forbid it.
fn rivals(clauses: &[Clause]) -> Vec<(usize, usize)> {
    let mut links = Vec::new();
    for (index, clause) in clauses.iter().enumerate() {
        let own = parts(clause)
            .0
            .iter()
            .flat_map(Path::entities)
            .filter(|it| matches!(it, Part::Link(_)));
        links.extend(
            own.map(|link| (index, link.entity().and_then(Entity::labels).and_then(types))),
        );
    }
    let rival = |&(first, second): &(usize, usize)| match (&links[first], &links[second]) {
        ((one, _), (other, _)) if one != other => false,
        ((_, Some(one)), (_, Some(other))) => one.iter().any(|kind| other.contains(kind)),
        _ => true,
    };
    (0..links.len())
        .flat_map(|last| (0..last).map(move |first| (first, last)))
        .filter(rival)
        .collect()
}

/// The types that a relationship may have, if they can be listed.
fn types(labels: &Labels) -> Option<Vec<&str>> {
    match &labels.kind {
        LabelsKind::Name(name) => Some(vec![name]),
        LabelsKind::Either(all) => {
            all.iter().map(types).collect::<Option<Vec<_>>>().map(|it| it.concat())
        }
        _ => None,
    }
}
