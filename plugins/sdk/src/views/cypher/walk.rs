use std::collections::BTreeSet;

use super::{
    Change, Clause, ClauseKind, Element, Entity, Expr, ExprKind, Filter, Labels, LabelsKind, Link,
    Path, Query, Update,
};
use crate::Span;

/// Any part of a query.
#[derive(Clone, Copy, Debug)]
pub enum Part<'a> {
    Query(&'a Query),
    Clause(&'a Clause),
    Update(&'a Update),
    Filter(&'a Filter),
    Path(&'a Path),
    Node(&'a Entity),
    Link(&'a Link),
    Labels(&'a Labels),
    Expr(&'a Expr),
}

impl<'a> Part<'a> {
    pub fn span(self) -> Span {
        match self {
            Self::Query(Query { span, .. })
            | Self::Clause(Clause { span, .. })
            | Self::Update(Update { span, .. })
            | Self::Filter(Filter { span, .. })
            | Self::Path(Path { span, .. })
            | Self::Node(Entity { span, .. })
            | Self::Link(Link { span, .. })
            | Self::Labels(Labels { span, .. })
            | Self::Expr(Expr { span, .. }) => *span,
        }
    }

    pub fn expr(self) -> Option<&'a Expr> {
        if let Self::Expr(expr) = self { Some(expr) } else { None }
    }

    pub fn clause(self) -> Option<&'a Clause> {
        if let Self::Clause(clause) = self { Some(clause) } else { None }
    }

    pub fn entity(self) -> Option<&'a Entity> {
        match self {
            Self::Node(entity) | Self::Link(Link { entity, .. }) => Some(entity),
            _ => None,
        }
    }

    /// Itself and all that it contains, in the order of the text.
    pub fn descendants(self) -> impl Iterator<Item = Self> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            let part = pending.pop()?;
            pending.extend(part.children().into_iter().rev());
            Some(part)
        })
    }

    /// The variables that its expressions and patterns name.
    pub fn variables(self) -> BTreeSet<&'a str> {
        let name =
            |part: Self| part.expr().and_then(Expr::variable).or_else(|| part.entity()?.name());
        self.descendants().filter_map(name).collect()
    }

    pub fn children(self) -> Vec<Self> {
        let parts = Parts(Vec::new());
        let parts = match self {
            Self::Query(query) => parts.add(Self::Clause, query.branches.iter().flatten()),
            Self::Clause(clause) => parts.of_clause(clause),
            Self::Update(update) => parts.exprs([&update.target]).of_change(&update.change),
            Self::Filter(filter) => parts.exprs([&*filter.condition]),
            Self::Path(path) => path.elements.iter().fold(parts, Parts::of_element),
            Self::Node(entity) | Self::Link(Link { entity, .. }) => parts
                .add(Self::Labels, entity.labels())
                .exprs(entity.properties.as_deref())
                .add(Self::Filter, &entity.filter),
            Self::Labels(labels) => parts.of_labels(labels),
            Self::Expr(expr) => parts.of_expr(expr),
        };
        parts.0
    }
}

impl Path {
    /// Its nodes and relationships, but not those within its conditions.
    pub fn entities(&self) -> Vec<Part<'_>> {
        let of_part = |part| match part {
            Part::Path(inner) => inner.entities(),
            Part::Filter(_) => Vec::new(),
            entity => vec![entity],
        };
        Part::Path(self).children().into_iter().flat_map(of_part).collect()
    }

    /// The variables of those that were declared before, or else of those that were not.
    pub fn names(&self, bound: bool) -> impl Iterator<Item = &str> {
        let entities = self.entities().into_iter().filter_map(Part::entity);
        entities.filter(move |entity| entity.bound == bound).filter_map(Entity::name)
    }
}

struct Parts<'a>(Vec<Part<'a>>);

impl<'a> Parts<'a> {
    fn add<T>(mut self, part: fn(T) -> Part<'a>, all: impl IntoIterator<Item = T>) -> Self {
        self.0.extend(all.into_iter().map(part));
        self
    }

    fn exprs(self, all: impl IntoIterator<Item = &'a Expr>) -> Self {
        self.add(Part::Expr, all)
    }

    fn of_clause(self, clause: &'a Clause) -> Self {
        match &clause.kind {
            ClauseKind::Match { paths, filter, .. } => {
                self.add(Part::Path, paths).add(Part::Filter, filter)
            }
            ClauseKind::Unwind { list: only, .. } | ClauseKind::LoadCsv { url: only, .. } => {
                self.exprs([only])
            }
            ClauseKind::Project(projection) => self
                .exprs(projection.items.iter().map(|item| &item.value))
                .exprs(projection.keys.iter().map(|key| &key.value))
                .exprs(projection.skip.iter().chain(&projection.limit).map(|bound| &bound.count))
                .add(Part::Filter, &projection.filter),
            ClauseKind::Create(paths) => self.add(Part::Path, paths),
            ClauseKind::Merge { path, actions } => self
                .add(Part::Path, [path])
                .add(Part::Update, actions.iter().flat_map(|action| &action.updates)),
            ClauseKind::Update(updates) => self.add(Part::Update, updates),
            ClauseKind::Delete { targets, .. } => self.exprs(targets),
            ClauseKind::Foreach { list, body, .. } => self.exprs([list]).add(Part::Clause, body),
            ClauseKind::Subquery { query, .. } => self.add(Part::Query, [query]),
            ClauseKind::Procedure { arguments, filter, .. } => {
                self.exprs(arguments).add(Part::Filter, filter)
            }
            ClauseKind::Use | ClauseKind::Finish => self,
        }
    }

    fn of_change(self, change: &'a Change) -> Self {
        match change {
            Change::Property { value, .. } => self.exprs(value),
            Change::Dynamic { key, value } => self.exprs([key]).exprs(value),
            Change::Properties { value, .. } => self.exprs([value]),
            Change::Labels { labels, .. } => self.add(Part::Labels, [labels]),
        }
    }

    fn of_element(self, element: &'a Element) -> Self {
        match element {
            Element::Node(node) => self.add(Part::Node, [node]),
            Element::Link(link) => self.add(Part::Link, [link]),
            Element::Group { path, filter, .. } => {
                self.add(Part::Path, [path]).add(Part::Filter, filter)
            }
        }
    }

    fn of_labels(self, labels: &'a Labels) -> Self {
        match &labels.kind {
            LabelsKind::Name(_) | LabelsKind::Any => self,
            LabelsKind::Dynamic(expr) => self.exprs([&**expr]),
            LabelsKind::Parenthesised(one) | LabelsKind::Not(one) => {
                self.add(Part::Labels, [&**one])
            }
            LabelsKind::All(all) | LabelsKind::Either(all) => self.add(Part::Labels, all),
        }
    }

    fn of_expr(self, expr: &'a Expr) -> Self {
        use ExprKind::*;
        match &expr.kind {
            Literal(_) | Parameter(_) | Variable(_) | Subject => self,
            Parenthesised(one) | Property(one, _) | Not(one) | Negate(one) => self.exprs([&**one]),
            Is { subject, .. } => self.exprs([&**subject]),
            List(all) | Call { arguments: all, .. } => self.exprs(all),
            Map { subject, entries, .. } => {
                self.exprs(subject.as_deref()).exprs(entries.iter().flat_map(|entry| &entry.value))
            }
            Index(left, right) | Binary { left, right, .. } => self.exprs([&**left, &**right]),
            Slice { list, from, to } => {
                self.exprs([&**list]).exprs(from.as_deref()).exprs(to.as_deref())
            }
            HasLabels(subject, labels) => self.exprs([&**subject]).add(Part::Labels, [labels]),
            Case { subject, arms, otherwise } => self
                .exprs(subject.as_deref())
                .exprs(arms.iter().flat_map(|arm| arm.conditions.iter().chain([&arm.result])))
                .exprs(otherwise.as_deref()),
            Loop(each) => self
                .exprs(each.accumulator.iter().map(|(_, first)| first).chain([&each.list]))
                .add(Part::Filter, &each.filter)
                .exprs(&each.result),
            Pattern { path, filter, result } => {
                self.add(Part::Path, [&**path]).add(Part::Filter, filter).exprs(result.as_deref())
            }
            Subquery { query, .. } => self.add(Part::Query, [&**query]),
        }
    }
}
