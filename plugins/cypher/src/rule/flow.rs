//! Follows a query clause by clause, with the doubt of each variable.

use std::collections::BTreeMap;

use mutrig_sdk::{Access, Span};

use super::doubt::Doubt;
use super::keys::required;
use super::probes::Place;
use super::{Rows, Rule};
use crate::view::{Choice, Clause, ClauseKind, Element, Expr, Filter, Part, Path, Query};

/// What is known of the order of rows.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Order {
    #[default]
    Unspecified,
    /// There is one row, or rows follow a list. A query's answer promises no such order.
    Fixed,
    Sorted,
}

pub struct Flow<'a> {
    pub text: &'a str,
    pub answers: &'a BTreeMap<&'a str, &'a Rows>,
    pub rule: Rule,
    pub place: Place,
    /// Those that are left out are in no doubt.
    pub variables: BTreeMap<&'a str, Doubt>,
    /// For a variable that is in doubt, the variables that select one of its values in a run.
    pub sources: BTreeMap<&'a str, Vec<&'a str>>,
    /// The grouping keys of the current projection.
    pub grouping: Vec<String>,
    pub writes: bool,
    /// An outer query runs this one for rows that come in no specified order.
    pub shuffled: bool,
    /// The counters that this subquery adds to, whose values depend on which rows came before.
    pub running: Vec<&'a str>,
    /// The clause whose rows are the statement's answer.
    pub last: Option<Span>,
}

impl<'a> Flow<'a> {
    pub fn follow(text: &'a str, query: &'a Query, answers: &'a BTreeMap<&str, &Rows>) -> Rule {
        let mut flow = Self {
            text,
            answers,
            rule: Rule::default(),
            place: Place::default(),
            variables: BTreeMap::new(),
            sources: BTreeMap::new(),
            grouping: Vec::new(),
            shuffled: false,
            running: Vec::new(),
            writes: crate::access::of_part(Part::Query(query)) != Access::Reads,
            last: query.branches[0].last().filter(|_| query.unions.is_empty()).map(|it| it.span),
        };
        let (columns, order) = flow.query(query, Place::default());
        Rule { columns: columns.into_iter().map(|(_, doubt)| doubt).collect(), order, ..flow.rule }
    }

    /// Returns its columns and the order of its rows.
    pub fn query(&mut self, query: &'a Query, place: Place) -> (Vec<(&'a str, Doubt)>, Order) {
        let outer =
            (self.variables.clone(), self.place.clone(), self.rule.order, self.grouping.clone());
        let columns = query.returned().into_iter().flat_map(|last| last.columns());
        let mut columns: Vec<_> = columns.map(|name| (name, Doubt::None)).collect();
        for branch in &query.branches {
            (self.variables, self.place, self.rule.order) =
                (outer.0.clone(), place.clone(), Order::Fixed);
            self.clauses(branch);
            columns.iter_mut().for_each(|(name, doubt)| *doubt = self.variable(name).max(*doubt));
        }
        if query.distinct && columns.iter().any(|(_, doubt)| doubt.spread() == Doubt::All) {
            self.rule.open = true;
        }
        let order = if query.unions.is_empty() { self.rule.order } else { Order::Unspecified };
        (self.variables, self.place, self.rule.order, self.grouping) = outer;
        (columns, order)
    }

    /// Whether writes at this point happen in no specified order.
    pub fn is_unordered(&self) -> bool {
        self.shuffled || self.rule.order == Order::Unspecified
    }

    pub fn variable(&self, name: &str) -> Doubt {
        self.variables.get(name).copied().unwrap_or_default()
    }

    /// Notes where a doubt comes from.
    pub fn because(&mut self, reason: &'static str, doubt: Doubt) -> Doubt {
        self.rule.reason.get_or_insert(reason);
        doubt
    }

    /// Which rows there are depends on a value.
    pub fn decide(&mut self, doubt: Doubt) {
        self.rule.open |= doubt != Doubt::None;
    }

    pub fn filter(&mut self, filter: &'a Option<Filter>) -> Doubt {
        filter.as_ref().map_or(Doubt::None, |filter| self.value(&filter.condition))
    }

    pub fn clauses(&mut self, clauses: &'a [Clause]) {
        for clause in clauses {
            self.place.reached = Span { start: clauses[0].span.start, end: clause.span.start };
            self.clause(clause);
        }
    }

    fn clause(&mut self, clause: &'a Clause) {
        match &clause.kind {
            ClauseKind::Match { paths, filter, .. } => self.matching(paths, filter),
            ClauseKind::Unwind { list, variable } => self.unwind(list, &variable.text),
            ClauseKind::Project(projection) => {
                self.projection(projection, self.last == Some(clause.span))
            }
            ClauseKind::Subquery { query, .. } => {
                let call = self.source(Span { start: clause.keywords.end, end: query.span.start });
                let outer = (self.shuffled, self.running.clone());
                self.shuffled = self.is_unordered();
                let (columns, order) = self.query(query, self.within_call(call));
                (self.shuffled, self.running) = outer;
                self.variables.extend(columns);
                self.rule.order = self.rule.order.min(order).min(Order::Fixed);
            }
            ClauseKind::Procedure { arguments, filter, .. } => {
                let doubt = self.values(arguments).max(self.filter(filter));
                self.decide(doubt);
                (self.rule.order, self.rule.recheck) = (Order::Unspecified, true);
            }
            ClauseKind::LoadCsv { .. } => self.rule.order = Order::Unspecified,
            ClauseKind::Use | ClauseKind::Finish => {}
            _ => self.write(clause),
        }
    }

    pub fn unwind(&mut self, list: &'a Expr, variable: &'a str) {
        let doubt = self.value(list);
        self.decide(doubt.beyond(Doubt::Content));
        self.variables.insert(variable, doubt.element());
        let order = if doubt == Doubt::None { Order::Fixed } else { Order::Unspecified };
        self.rule.order = self.rule.order.min(order);
    }

    fn matching(&mut self, paths: &'a [Path], filter: &'a Option<Filter>) {
        let before = self.place.reached;
        let whole_filter = filter.as_ref().map_or("", |it| self.source(it.span));
        let mut doubt = paths.iter().map(|path| self.pattern(path)).max().unwrap_or_default();
        // The functions choose among the paths that pass the filter, and the selectors before it.
        let late = paths.iter().any(|path| path.selector.as_ref().is_some_and(|it| !it.function));
        let mut apply_filter = |this: &mut Self| {
            this.place.reached.end = paths[paths.len() - 1].span.end;
            doubt = doubt.max(this.filter(filter));
            this.place.reached = before;
        };
        if !late {
            apply_filter(self);
        }
        paths.iter().for_each(|path| self.select(path, whole_filter));
        if late {
            apply_filter(self);
        }
        self.decide(doubt);
        self.rule.order = Order::Unspecified;
    }

    /// The doubt in what a pattern matches. Its new variables are in none.
    pub fn pattern(&mut self, path: &'a Path) -> Doubt {
        let mut doubt = Doubt::None;
        for part in Part::Path(path).children() {
            let entity = part.entity();
            if let Some((name, bound)) = entity.and_then(|it| Some((it.name()?, it.bound))) {
                doubt = doubt.max(if bound { self.variable(name) } else { Doubt::None });
                self.variables.insert(name, Doubt::None);
            }
            doubt = doubt.max(match part {
                Part::Path(inner) => self.pattern(inner),
                _ => self.demands(part, &entity.map(required).unwrap_or_default()),
            });
        }
        self.variables.extend(path.variable.iter().map(|name| (name.text.as_str(), Doubt::None)));
        doubt
    }

    fn demands(&mut self, part: Part<'a>, owner: &[String]) -> Doubt {
        match part {
            Part::Expr(map) if !map.entries().is_empty() => {
                let doubts = map.entries().iter().map(|it| {
                    self.values(&it.value).max(self.rule.keys.of_element(owner, &it.key.text))
                });
                doubts.map(|doubt| doubt.spread().beyond(Doubt::Fleeting)).max().unwrap_or_default()
            }
            Part::Expr(expr) => self.value(expr),
            _ => {
                let doubts = part.children().into_iter().map(|it| self.demands(it, owner));
                doubts.max().unwrap_or_default()
            }
        }
    }

    fn select(&mut self, path: &'a Path, filter: &str) {
        let doubt = match path.selector.as_ref().map(|selector| selector.choice) {
            Some(Choice::Shortest(count)) if self.may_tie(path, count, filter) => Doubt::Content,
            Some(Choice::Any(_)) => Doubt::All,
            _ => return,
        };
        self.because("which of several paths is chosen", doubt);
        for (index, element) in path.elements.iter().enumerate() {
            let (part, doubt) = match element {
                Element::Node(_) if index == 0 || index + 1 == path.elements.len() => continue,
                Element::Node(node) => (Part::Node(node), Doubt::All),
                Element::Link(link) if path.elements.len() == 3 => (Part::Link(link), doubt),
                Element::Link(link) => (Part::Link(link), Doubt::All),
                Element::Group { path, .. } => (Part::Path(path), Doubt::All),
            };
            let fresh = part.descendants().filter_map(Part::entity).filter(|entity| !entity.bound);
            self.variables.extend(fresh.filter_map(|entity| Some((entity.name()?, doubt))));
        }
        self.variables.extend(path.variable.iter().map(|name| (name.text.as_str(), doubt)));
    }
}
