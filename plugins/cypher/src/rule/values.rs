//! The doubt of an expression.

use super::doubt::Doubt;
use super::flow::{Flow, Order};
use super::writes::is_sum;
use crate::view::{Binary, Expr, ExprKind, Loop, Part, SubqueryForm, Type};

const LIST_ORDER: &str = "the order within a list";
const CLOCKS: [&str; 5] = ["date", "datetime", "localdatetime", "localtime", "time"];
/// The parts of a time that change so seldom that a second run of the original shows it.
const SLOW_PARTS: [&str; 9] =
    ["year", "years", "quarter", "month", "months", "week", "day", "days", "dayOfWeek"];
/// The libraries whose functions depend on their arguments alone, unless their names say otherwise.
const PURE: [&str; 9] = [
    "apoc.coll.",
    "apoc.map.",
    "apoc.math.",
    "apoc.number.",
    "apoc.text.",
    "apoc.convert.",
    "duration.",
    "point.",
    "vector.",
];

impl<'a> Flow<'a> {
    pub fn values(&mut self, all: impl IntoIterator<Item = &'a Expr>) -> Doubt {
        all.into_iter().map(|expr| self.value(expr)).max().unwrap_or_default()
    }

    /// The most doubt of any expression within the part.
    pub fn within_part(&mut self, part: Part<'a>) -> Doubt {
        let doubt = |child: Part<'a>| match child.expr() {
            Some(expr) => self.value(expr),
            None => self.within_part(child),
        };
        part.children().into_iter().map(doubt).max().unwrap_or_default()
    }

    pub fn value(&mut self, expr: &'a Expr) -> Doubt {
        let doubt = self.unrefined(expr);
        let has_no_lists = expr.ty.is_number()
            || matches!(expr.ty, Type::Bool | Type::Text)
            || expr.ty.is_entity();
        if has_no_lists && doubt <= Doubt::InnerOrder { Doubt::None } else { doubt }
    }

    fn unrefined(&mut self, expr: &'a Expr) -> Doubt {
        match &expr.kind {
            ExprKind::Variable(name) => self.variable(name),
            ExprKind::Parenthesised(inner) => self.value(inner),
            ExprKind::List(all) => self.values(all).listed(),
            ExprKind::Map { subject, entries, .. } => {
                let mut whole = self.values(subject.as_deref());
                for entry in entries {
                    let doubt = self.values(&entry.value);
                    self.rule.keys.enter(&entry.key.text, doubt);
                    whole = whole.max(if doubt == Doubt::None { doubt } else { Doubt::InnerOrder });
                }
                whole
            }
            ExprKind::Property(subject, key) => match self.value(subject) {
                Doubt::Fleeting if SLOW_PARTS.contains(&&*key.text) => Doubt::None,
                Doubt::Fleeting if key.text.starts_with("epoch") || key.text.ends_with('s') => {
                    Doubt::Fleeting
                }
                Doubt::Content | Doubt::Fleeting | Doubt::Random => Doubt::All,
                _ if self.running.contains(&&*key.text) => Doubt::All,
                doubt => doubt.max(self.rule.keys.of(&subject.ty, &key.text)),
            },
            ExprKind::Index(list, index) => {
                let by_key = !matches!(list.ty, Type::List(_)) && !self.rule.keys.is_empty();
                let index = if by_key { Doubt::All } else { self.value(index).beyond(Doubt::None) };
                self.one_of(list).max(index)
            }
            ExprKind::Slice { list, from, to } => {
                let bounds = self.values(from.iter().chain(to).map(|it| &**it)).beyond(Doubt::None);
                let list = self.value(list);
                bounds.max(if list == Doubt::None { list } else { list.max(Doubt::Content) })
            }
            ExprKind::Is { subject, .. } => self.value(subject).beyond(Doubt::Random),
            ExprKind::Binary { left, operator, right, .. } => self.binary(left, *operator, right),
            ExprKind::Call { name, distinct, arguments } => {
                self.call(&name.text, distinct.is_some(), arguments)
            }
            ExprKind::Case { subject, arms, otherwise } => {
                let tests = subject
                    .as_deref()
                    .into_iter()
                    .chain(arms.iter().flat_map(|arm| &arm.conditions));
                let results = arms.iter().map(|arm| &arm.result).chain(otherwise.as_deref());
                self.values(tests).beyond(Doubt::None).max(self.values(results))
            }
            ExprKind::Loop(each) => self.scoped(|this| this.each(each)),
            ExprKind::Pattern { path, filter, result } => self.scoped(|this| {
                let matches = this.pattern(path).max(this.filter(filter)).beyond(Doubt::None);
                matches.max(match (result, &path.selector) {
                    (None, None) => Doubt::None,
                    (_, Some(_)) => {
                        this.because("which of several paths is chosen", Doubt::Content)
                    }
                    (Some(result), None) => {
                        this.because(LIST_ORDER, Doubt::Order).max(this.value(result).listed())
                    }
                })
            }),
            ExprKind::Subquery { form, query, .. } => {
                let open = std::mem::take(&mut self.rule.open);
                let (columns, order) = self.query(query, self.within_call("(*) {"));
                let listed = columns.first().map_or(Doubt::None, |(_, doubt)| doubt.listed());
                match (std::mem::replace(&mut self.rule.open, open), form) {
                    (true, _) => Doubt::All,
                    (_, SubqueryForm::Collect) if order != Order::Unspecified => listed,
                    (_, SubqueryForm::Collect) => {
                        self.because(LIST_ORDER, listed.max(Doubt::Order))
                    }
                    _ => Doubt::None,
                }
            }
            _ => self.within_part(Part::Expr(expr)).spread(),
        }
    }

    fn scoped(&mut self, doubt: impl FnOnce(&mut Self) -> Doubt) -> Doubt {
        let outer = self.variables.clone();
        let doubt = doubt(self);
        self.variables = outer;
        doubt
    }

    /// The doubt of the element at some position of a list.
    fn one_of(&mut self, list: &'a Expr) -> Doubt {
        match self.value(list) {
            Doubt::None => Doubt::None,
            _ if list.aggregates() => Doubt::All,
            _ if self.may_hold(&format!("size({}) > 1", self.source(list.span))) => Doubt::All,
            doubt => doubt.element(),
        }
    }

    fn binary(&mut self, left: &'a Expr, operator: Binary, right: &'a Expr) -> Doubt {
        let (one, other) = (self.value(left), self.value(right));
        let doubt = one.max(other);
        let is_id = |expr: &Expr| matches!(expr.call(), Some(("id" | "elementid", _)));
        let is_plain = |expr: &Expr| {
            expr.literal().is_some() || matches!(&expr.kind, ExprKind::List(all) if all.is_empty())
        };
        match operator {
            Binary::In => one.spread().max(other.element().spread()).beyond(Doubt::Fleeting),
            Binary::Equal | Binary::Unequal if is_plain(left) || is_plain(right) => {
                doubt.beyond(Doubt::Fleeting)
            }
            Binary::Equal | Binary::Unequal => doubt.spread().beyond(Doubt::Fleeting),
            // The data of a write is built anew for each run, with ids in any order.
            _ if operator.compares() && self.writes && (is_id(left) || is_id(right)) => Doubt::All,
            _ if operator.compares() => doubt.spread().beyond(Doubt::Fleeting),
            Binary::Add | Binary::Concatenate if doubt <= Doubt::Content => doubt,
            Binary::Add
            | Binary::Concatenate
            | Binary::Subtract
            | Binary::Multiply
            | Binary::Divide => doubt.spread(),
            _ => doubt.beyond(Doubt::None),
        }
    }

    fn each(&mut self, each: &'a Loop) -> Doubt {
        let list = self.value(&each.list);
        self.variables.insert(&each.variable.text, list.element());
        let first = each.accumulator.as_ref().map(|(name, first)| (name, self.value(first)));
        self.variables.extend(first.map(|(name, doubt)| (name.text.as_str(), doubt)));
        let chosen = self.filter(&each.filter).beyond(Doubt::None);
        let result = self.values(&each.result);
        match (&each.quantifier, first, &each.result) {
            (Some(_), ..) => chosen.max(list.beyond(Doubt::InnerOrder)),
            (_, Some((_, first)), Some(step)) => {
                let commutes = is_sum(step) && step.ty.is_number();
                first.max(result).max(list.beyond(if commutes {
                    Doubt::InnerOrder
                } else {
                    Doubt::None
                }))
            }
            _ => chosen.max(list).max(result.listed()),
        }
    }

    fn call(&mut self, name: &str, distinct: bool, arguments: &'a [Expr]) -> Doubt {
        if let ("head" | "last", [list]) = (name, arguments) {
            return self.one_of(list);
        }
        let doubt = self.values(arguments);
        let (family, member) = name.split_once('.').unwrap_or((name, ""));
        match name {
            _ if distinct && doubt.spread() == Doubt::All => Doubt::All,
            "collect" if doubt == Doubt::All => doubt,
            "collect" if self.is_gathered_in_any_order(arguments) => {
                self.because(LIST_ORDER, doubt.listed().max(Doubt::Order))
            }
            "collect" => doubt.listed(),
            "count" | "exists" => doubt.beyond(Doubt::Random),
            "size" | "length" | "isempty" => doubt.beyond(Doubt::Content),
            "coalesce" | "reverse" | "nodes" | "relationships" | "properties" => doubt,
            "keys" | "labels" => self.because(LIST_ORDER, doubt.max(Doubt::Order)),
            "rand" | "randomuuid" => self.because("chance", Doubt::Random),
            "id" | "elementid" => self.fleeting("ids", doubt),
            "timestamp" => self.fleeting("the clock", doubt),
            _ if CLOCKS.contains(&family) => {
                let zone_only =
                    |it: &Expr| matches!(it.entries(), [only] if only.key.text == "timezone");
                let reads = match member {
                    "" => arguments.iter().all(zone_only),
                    "truncate" => arguments.len() < 2,
                    _ => ["realtime", "statement", "transaction"].contains(&member),
                };
                // A map of parts holds its doubt in its keys.
                let parts = arguments
                    .iter()
                    .flat_map(Expr::entries)
                    .map(|it| self.rule.keys.of_map(&it.key.text))
                    .max();
                let doubt = parts
                    .map_or(doubt, |parts| parts.max(doubt.beyond(Doubt::InnerOrder)))
                    .spread();
                let doubt = if reads { self.fleeting("the clock", doubt) } else { doubt };
                if family == "date" { doubt.beyond(Doubt::Fleeting) } else { doubt }
            }
            _ if member.is_empty() || is_pure(name) => {
                let gathers = name.starts_with("apoc.coll.") && !name.contains("sort");
                doubt.spread().max(if gathers { Doubt::Order } else { Doubt::None })
            }
            _ => self.because("a function that mutrig does not know", Doubt::All),
        }
    }

    fn fleeting(&mut self, reason: &'static str, argument: Doubt) -> Doubt {
        self.rule.recheck = true;
        self.because(reason, argument.spread().max(Doubt::Fleeting))
    }

    fn is_gathered_in_any_order(&mut self, collected: &[Expr]) -> bool {
        let values: Vec<_> = collected.iter().map(|value| self.source(value.span).into()).collect();
        self.rule.order == Order::Unspecified && self.may_vary(&self.grouping.clone(), &values)
    }
}

fn is_pure(name: &str) -> bool {
    PURE.iter().any(|library| name.starts_with(library))
        && !name.contains("random")
        && !name.contains("shuffle")
}
