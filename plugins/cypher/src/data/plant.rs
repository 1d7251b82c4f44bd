//! Adds to a graph what a query looks for: one match of its patterns that passes its filters.

use itertools::Itertools;
use mutrig_sdk::Datum;

use super::case::Case;
use super::values::{OTHER_TYPE, Values, is_like};
use crate::forecast::{Machine, Row, elements, node, relationship, store};
use crate::view::{
    Clause, ClauseKind, Direction, Element, Entity, Expr, ExprKind, Labels, LabelsKind, Link, Part,
    Path, Query, Repeat, Slot, Type,
};

const MAX_NODES: usize = 200;
const MAX_REPEATS: u64 = 16;
/// How many values are tried to make one condition true.
const ATTEMPTS: u32 = 6;

pub fn plant(case: &mut Case, query: &Query, values: &mut Values) {
    let machine = Machine::new(std::mem::take(&mut case.graph), &case.parameters);
    let sharing = values.rng.choice([0.0, 0.1, 0.4, 0.8]).unwrap_or_default();
    let mut planter = Planter { machine, values, row: Row::new(), sharing };
    planter.children(Part::Query(query));
    case.graph = planter.machine.graph;
}

struct Planter<'a, 'v, 's> {
    machine: Machine<'a>,
    values: &'v mut Values<'s>,
    row: Row<'a>,
    /// How likely a node of a pattern is to be one that the graph has already.
    sharing: f32,
}

impl<'a> Planter<'a, '_, '_> {
    fn children(&mut self, part: Part<'a>) {
        part.children().into_iter().for_each(|child| self.part(child));
    }

    fn value(&mut self, expr: &'a Expr) -> Datum {
        self.machine.value(expr, &self.row).unwrap_or_default()
    }

    fn part(&mut self, part: Part<'a>) {
        match part {
            _ if self.machine.graph.nodes.len() > MAX_NODES => {}
            Part::Clause(clause) => self.clause(clause),
            Part::Path(path) => drop(self.path(path, None)),
            Part::Filter(filter) => {
                for conjunct in filter.condition.conjuncts() {
                    self.part(Part::Expr(conjunct));
                    self.satisfy(conjunct);
                }
            }
            Part::Expr(Expr {
                kind: ExprKind::Pattern { .. } | ExprKind::Subquery { .. }, ..
            }) => {
                for _ in 0..self.values.rng.choice([0, 0, 1, 1, 1, 2]).unwrap_or(1) {
                    let outer = self.row.clone();
                    self.children(part);
                    self.row = outer;
                }
            }
            Part::Expr(Expr { kind: ExprKind::Loop(each), .. }) => {
                self.part(Part::Expr(&each.list));
                for element in
                    elements(self.value(&each.list)).into_iter().take(MAX_REPEATS as usize)
                {
                    self.row.insert(&each.variable.text, element);
                    each.filter
                        .iter()
                        .map(Part::Filter)
                        .chain(each.result.iter().map(Part::Expr))
                        .for_each(|it| self.part(it));
                }
            }
            _ => self.children(part),
        }
    }

    fn clause(&mut self, clause: &'a Clause) {
        let likelihood = match &clause.kind {
            ClauseKind::Match { optional: true, .. } => 0.65,
            ClauseKind::Merge { .. } => 0.45,
            ClauseKind::Create(_) => 0.2,
            _ => 0.98,
        };
        match &clause.kind {
            ClauseKind::Unwind { list, variable } | ClauseKind::Foreach { list, variable, .. } => {
                let all = elements(self.value(list));
                self.row
                    .extend(self.values.pick(all).map(|element| (variable.text.as_str(), element)));
            }
            ClauseKind::Project(projection) => {
                projection.items.iter().for_each(|item| self.part(Part::Expr(&item.value)));
                let value = |item: &'a crate::view::Item| match item.value.call() {
                    Some(("collect", [one])) => {
                        (item.name.as_str(), Datum::List(vec![self.value(one)]))
                    }
                    _ => (item.name.as_str(), self.value(&item.value)),
                };
                let columns = projection.items.iter().map(value).collect_vec();
                self.row.extend(columns);
                return projection.filter.iter().for_each(|filter| self.part(Part::Filter(filter)));
            }
            _ => {}
        }
        if self.values.chance(likelihood) {
            self.children(Part::Clause(clause));
        }
    }

    /// Tries values for the properties in a condition until it holds.
    fn satisfy(&mut self, condition: &'a Expr) {
        let property = |part: Part<'a>| match &part.expr()?.kind {
            ExprKind::Property(subject, key) => Some((&**subject, key.text.clone())),
            _ => None,
        };
        let properties = Part::Expr(condition).descendants().filter_map(property).collect_vec();
        for _ in 0..if self.values.chance(0.92) { ATTEMPTS } else { 0 } {
            self.machine.trace.operands.clear();
            if self.value(condition) == Datum::Bool(true) {
                return;
            }
            if let ExprKind::HasLabels(subject, labels) = &condition.kind {
                let subject = self.value(subject);
                return self.label(&subject, Some(labels));
            }
            let Some((subject, key)) = self.values.pick(properties.clone()) else { return };
            let (subject, slot) = (self.value(subject), Slot::Key(key.clone()));
            let ty = self.values.schema.type_of(&slot);
            let single = if let Type::List(element) = &ty { element } else { &ty };
            let operands =
                self.machine.trace.operands.iter().filter(|it| is_like(it, single)).cloned();
            let value =
                match self.values.pick(operands).map(|operand| self.values.around(operand, single))
                {
                    _ if self.values.chance(0.08)
                        || matches!(condition.kind, ExprKind::Is { negated: false, .. }) =>
                    {
                        Datum::Null
                    }
                    Some(value) if self.values.chance(0.75) => {
                        if *single == ty {
                            value
                        } else {
                            Datum::List(vec![value])
                        }
                    }
                    _ => self.values.draw(&slot),
                };
            self.set(&subject, key, value);
        }
    }

    fn set(&mut self, element: &Datum, key: String, value: Datum) {
        if let Some(properties) = self.machine.properties(element) {
            // What cannot be stored is left out.
            store(properties, key, value).ok();
        }
    }

    /// Returns the path's nodes and relationships. It starts at the given node, if any.
    fn path(&mut self, path: &'a Path, start: Option<i64>) -> Vec<Datum> {
        let mut walk = Vec::from_iter(start.map(node));
        for (index, element) in path.elements.iter().enumerate() {
            let here = last_node(&walk);
            match (element, path.elements.get(index + 1)) {
                (Element::Node(entity), _) => {
                    let id = here.unwrap_or_else(|| self.node_for(entity));
                    self.dress(entity, node(id));
                    walk.extend(here.is_none().then(|| node(id)));
                }
                (Element::Link(link), Some(Element::Node(end))) => {
                    for left in (0..self.repeats(link.repeat())).rev() {
                        let to = if left == 0 { self.node_for(end) } else { self.stopover(end) };
                        let hop = self.hop(link, [last_node(&walk).unwrap_or(to), to]);
                        walk.extend([hop, node(to)]);
                    }
                }
                (Element::Group { path, filter, quantifier }, _) => {
                    for _ in 0..self.repeats(*quantifier) {
                        let outer = quantifier.map(|_| self.row.clone());
                        let from = last_node(&walk);
                        walk.extend(self.path(path, from).into_iter().skip(from.is_some().into()));
                        filter.iter().for_each(|filter| self.part(Part::Filter(filter)));
                        self.row = outer.unwrap_or(std::mem::take(&mut self.row));
                    }
                }
                (Element::Link(_), _) => {}
            }
        }
        self.row.extend(
            path.variable.as_ref().map(|name| (name.text.as_str(), Datum::Path(walk.clone()))),
        );
        walk
    }

    /// At or near one of the bounds.
    fn repeats(&mut self, repeat: Option<Repeat>) -> u64 {
        let Some(Repeat { min, max, .. }) = repeat else { return 1 };
        let max = max.unwrap_or(min + 2);
        self.values
            .rng
            .choice([min, min, min + 1, max, max, max + 1])
            .unwrap_or(min)
            .min(MAX_REPEATS)
    }

    fn node_for(&mut self, entity: &'a Entity) -> i64 {
        if let Some(Datum::Node(bound)) =
            entity.name().and_then(|name| self.row.get(name)).filter(|_| entity.bound)
        {
            return bound.id;
        }
        let wanted = entity.labels().map_or(Vec::new(), Labels::required);
        let fits = |it: &&mutrig_sdk::Node| {
            wanted.iter().all(|label| it.labels.iter().any(|own| own == label))
        };
        let any_will_do = self.values.chance(0.1);
        let known =
            self.machine.graph.nodes.iter().filter(|it| any_will_do || fits(it)).map(|it| it.id);
        match self.values.pick(known) {
            Some(id) if self.values.chance(self.sharing) => id,
            _ => {
                let properties = self.values.properties(&Type::Node(Vec::new()));
                self.machine.add_node(Vec::new(), properties)
            }
        }
    }

    /// A node in the middle of a long path.
    fn stopover(&mut self, end: &'a Entity) -> i64 {
        let properties = self.values.properties(&Type::Node(Vec::new()));
        let id = self.machine.add_node(Vec::new(), properties);
        if self.values.chance(0.5) {
            self.label(&node(id), end.labels());
        }
        id
    }

    fn hop(&mut self, link: &'a Link, mut ends: [i64; 2]) -> Datum {
        if link.direction == Direction::Left
            || link.direction == Direction::Either && self.values.rng.bool()
        {
            ends.reverse();
        }

        let named = link.entity.labels().and_then(|labels| self.names(labels).pop());
        let kind = named.unwrap_or_else(|| self.values.relationship_type());
        let known = self
            .machine
            .graph
            .relationships
            .iter()
            .find(|it| [it.start, it.end] == ends && it.kind == kind);
        let id = match known.map(|it| it.id) {
            Some(id) if self.values.chance(0.6) => id,
            _ => {
                let properties = self.values.properties(&Type::Relationship(Some(kind.clone())));
                self.machine.add_relationship(ends, kind, properties)
            }
        };
        self.dress(&link.entity, relationship(id));
        relationship(id)
    }

    /// Gives an element what a pattern demands of it.
    fn dress(&mut self, entity: &'a Entity, element: Datum) {
        self.row.extend(entity.name().map(|name| (name, element.clone())));
        self.label(&element, entity.labels());
        for (key, value) in self.machine.demanded(entity, &self.row).unwrap_or_default() {
            self.set(&element, key, value);
        }
        entity.filter.iter().for_each(|filter| self.part(Part::Filter(filter)));
    }

    fn label(&mut self, element: &Datum, labels: Option<&Labels>) {
        let (Datum::Node(it), Some(labels)) = (element, labels) else { return };
        for label in self.names(labels) {
            if !self.machine.graph.nodes[it.id as usize].labels.contains(&label) {
                let properties = self.values.properties(&Type::Node(vec![label.clone()]));
                let node = &mut self.machine.graph.nodes[it.id as usize];
                node.labels.push(label);
                node.properties = properties.into_iter().chain(node.properties.clone()).collect();
            }
        }
    }

    /// Names that likely satisfy the expression.
    fn names(&mut self, labels: &Labels) -> Vec<String> {
        match &labels.kind {
            LabelsKind::Name(name) => vec![name.clone()],
            LabelsKind::Parenthesised(inner) => self.names(inner),
            LabelsKind::All(all) => all.iter().flat_map(|it| self.names(it)).collect(),
            LabelsKind::Either(all) => {
                self.values.pick(all).map_or(Vec::new(), |it| self.names(it))
            }
            LabelsKind::Any => vec![OTHER_TYPE.into()],
            LabelsKind::Not(_) | LabelsKind::Dynamic(_) => Vec::new(),
        }
    }
}

fn last_node(walk: &[Datum]) -> Option<i64> {
    if let Some(Datum::Node(node)) = walk.last() { Some(node.id) } else { None }
}
