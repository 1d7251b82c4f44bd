use itertools::Itertools;

use super::doubt::Doubt;
use super::flow::{Flow, Order};
use super::keys::{owner, required};
use crate::text::quoted;
use crate::view::{
    Binary, Change, Clause, ClauseKind, Direction, Element, Expr, ExprKind, Part, Path, Type,
    Update,
};

const LAST_WRITE: &str = "which of several rows writes a property last";

impl<'a> Flow<'a> {
    pub fn write(&mut self, clause: &'a Clause) {
        match &clause.kind {
            ClauseKind::Create(paths) => paths.iter().for_each(|path| self.create(path)),
            ClauseKind::Merge { path, actions } => {
                let doubt = self.pattern(path);
                self.decide(doubt);
                self.create(path);
                self.place.reached.end = path.span.end;
                self.rule.order = Order::Unspecified;
                actions.iter().for_each(|action| self.updates(&action.updates));
            }
            ClauseKind::Update(updates) => self.updates(updates),
            ClauseKind::Delete { targets, .. } => {
                let doubt = self.values(targets);
                self.decide(doubt);
            }
            ClauseKind::Foreach { variable, list, body } => {
                let unwind =
                    format!("UNWIND {} AS {}", self.source(list.span), quoted(&variable.text));
                let outer = (self.variables.clone(), self.rule.order, self.place.clone());
                self.unwind(list, &variable.text);
                self.place = self.within(&unwind, "");
                self.clauses(body);
                (self.variables, self.rule.order, self.place) = outer;
            }
            _ => {}
        }
        self.rule.order = self.rule.order.min(Order::Fixed);
    }

    fn create(&mut self, path: &'a Path) {
        for element in &path.elements {
            let entity = match element {
                Element::Node(node) => node,
                Element::Link(link) => {
                    if link.direction == Direction::Either && self.is_unordered() {
                        self.rule.undirected.extend(required(&link.entity));
                    }
                    &link.entity
                }
                Element::Group { .. } => continue,
            };
            let old = entity.name().and_then(|name| self.variables.insert(name, Doubt::None));
            let labels =
                entity.labels().map_or(Doubt::None, |it| self.within_part(Part::Labels(it)));
            let properties = entity.properties.as_deref();
            let properties = properties.map_or(Doubt::None, |it| self.store(&required(entity), it));
            self.decide(
                old.filter(|_| entity.bound).unwrap_or_default().max(labels).max(properties),
            );
        }
    }

    /// Writes a map's entries. Returns the doubt in which entries it has.
    fn store(&mut self, owner: &[String], map: &'a Expr) -> Doubt {
        let doubt = self.value(map);
        match &map.kind {
            ExprKind::Map { subject: None, entries, .. } => entries.iter().for_each(|entry| {
                let doubt = self.values(&entry.value);
                self.rule.keys.store(owner, &entry.key.text, doubt);
            }),
            ExprKind::Parameter(_) => {}
            _ => self.rule.keys.store_all(owner),
        }
        doubt.beyond(Doubt::InnerOrder)
    }

    fn updates(&mut self, updates: &'a [Update]) {
        for Update { target, change, .. } in updates {
            let doubt = self.value(target);
            self.decide(doubt);
            let doubt = match change {
                Change::Property { key, value: Some(value) } => {
                    let doubt = self.value(value).max(self.assigned(target, &key.text, value));
                    self.rule.keys.store(owner(&target.ty), &key.text, doubt);
                    Doubt::None
                }
                Change::Property { .. } => Doubt::None,
                Change::Dynamic { key, value } => {
                    let lost =
                        value.as_ref().map_or(Doubt::None, |value| self.overwritten(target, value));
                    self.value(key).max(self.values(value)).max(lost)
                }
                Change::Properties { value, .. } => {
                    self.store(owner(&target.ty), value).max(self.overwritten(target, value))
                }
                Change::Labels { labels, .. } => self.within_part(Part::Labels(labels)),
            };
            self.decide(doubt);
        }
        self.rivals(updates);
    }

    /// The doubt that comes of several rows setting one property. Adding to it commutes.
    fn assigned(&mut self, target: &Expr, key: &'a str, value: &Expr) -> Doubt {
        let is_own = |expr: &Expr| {
            matches!(&expr.kind, ExprKind::Property(subject, it)
                if it.text == key && self.source(subject.span) == self.source(target.span))
        };
        let accumulates = is_sum(value) && adds_to(value, &is_own);
        if accumulates && self.shuffled && self.may_repeat(self.source(target.span)) {
            self.because("the order in which a subquery is run for its rows", Doubt::All);
            self.running.push(key);
        }
        match value.ty {
            _ if accumulates && value.ty.is_number() => Doubt::None,
            Type::List(_) if accumulates => self.overwritten(target, value).min(Doubt::Order),
            _ => self.overwritten(target, value),
        }
    }

    /// The doubt that comes of several rows writing to one element.
    fn overwritten(&mut self, target: &Expr, value: &Expr) -> Doubt {
        let mut inputs = Part::Expr(value).variables();
        inputs.retain(|name| target.variable() != Some(name));
        let (target, written) = (self.source(target.span), self.source(value.span));
        if self.is_unordered() && !inputs.is_empty() && self.may_conflict(target, written) {
            self.because(LAST_WRITE, Doubt::All)
        } else {
            Doubt::None
        }
    }

    /// In `SET a.x = 1, b.x = 2`, one row's `a` may be another's `b`.
    fn rivals(&mut self, updates: &[Update]) {
        let assignment = |update: &Update| match &update.change {
            Change::Property { key, value: Some(value) } if !is_sum(value) => Some((
                key.text.clone(),
                (self.source(update.target.span).to_string(), self.source(value.span)),
            )),
            _ => None,
        };
        for (key, writes) in
            updates.iter().filter_map(assignment).into_group_map().into_iter().sorted()
        {
            let (targets, values): (Vec<_>, Vec<_>) = writes.into_iter().unzip();
            let differ = !targets.iter().all_equal() && !values.iter().all_equal();
            if differ && self.rule.order == Order::Unspecified && self.may_vary(&[], &targets) {
                let doubt = self.because(LAST_WRITE, Doubt::All);
                self.rule.keys.store(&[], &key, doubt);
            }
        }
    }
}

pub fn is_sum(expr: &Expr) -> bool {
    matches!(expr.bare().binary(), Some((_, Binary::Add | Binary::Subtract, _)))
}

/// Whether the value is the old one, or a default for it, with terms added or taken away.
fn adds_to(value: &Expr, is_old: &dyn Fn(&Expr) -> bool) -> bool {
    let value = value.bare();
    match (value.binary(), value.call()) {
        (Some((left, Binary::Add, right)), _) => adds_to(left, is_old) || adds_to(right, is_old),
        (Some((left, Binary::Subtract, _)), _) | (_, Some(("coalesce", [left, _]))) => {
            adds_to(left, is_old)
        }
        _ => is_old(value),
    }
}
