//! A normal form for queries. Two with the same one give the same answers on all data, so it
//! finds both duplicate and equivalent mutants. No rule may rest on a guessed type.

mod conditions;
mod expressions;
mod matches;
mod projections;

use std::collections::BTreeSet;

use itertools::Itertools;

use crate::view::{Change, Clause, ClauseKind, Expr, Imports, Part, Query, Update};

pub fn normal_form(query: &Query) -> String {
    Normal::default().query(query, false)
}

#[derive(Clone, Default)]
struct Normal {
    /// Variables in which no two rows agree, if any are known. With none, there is one row at most.
    key: Option<BTreeSet<String>>,
    /// Of those, the ones that an aggregate of the current projection does not group by.
    ungrouped: Option<BTreeSet<String>>,
    /// The values that another part of the current filter shows not to be null.
    present: Vec<String>,
}

impl Normal {
    /// `as_set`: whoever reads its rows does not mind duplicates.
    fn query(&self, query: &Query, as_set: bool) -> String {
        let as_set = as_set || query.distinct;
        let branch = |clauses: &Vec<Clause>| {
            Self { key: Some(BTreeSet::new()), ..Self::default() }.clauses(clauses, as_set)
        };
        query.branches.iter().map(branch).join(if query.distinct {
            " UNION "
        } else {
            " UNION ALL "
        })
    }

    fn clauses(&mut self, mut clauses: &[Clause], as_set: bool) -> String {
        let mut words = Vec::new();
        while let [clause, later @ ..] = clauses {
            let run = (0..clauses.len())
                .take_while(|&at| matches::is_plain_match(&clauses[at..]))
                .count();
            if run > 0 {
                words.push(self.matches(&clauses[..run]));
                clauses = &clauses[run..];
            } else {
                words.push(self.clause(clause, later, as_set));
                clauses = later;
            }
        }
        words.retain(|word| !word.is_empty());
        words.join(" ")
    }

    fn clause(&mut self, clause: &Clause, later: &[Clause], as_set: bool) -> String {
        let key = self.key.clone();
        let words = match &clause.kind {
            ClauseKind::Match { optional, .. } => {
                return format!("{optional} {}", self.matches(std::slice::from_ref(clause)));
            }
            ClauseKind::Project(projection) => return self.projection(projection, later, as_set),
            ClauseKind::Unwind { list, variable } => {
                format!("UNWIND {} {}", self.expr(list), variable.text)
            }
            ClauseKind::Create(paths) => {
                format!("CREATE {}", paths.iter().map(|it| self.path(it)).join(","))
            }
            ClauseKind::Merge { path, actions } => {
                let on = |create| {
                    let actions = actions.iter().filter(|action| action.on_create == create);
                    self.updates(actions.flat_map(|action| &action.updates))
                };
                format!("MERGE {} ON CREATE {} ON MATCH {}", self.path(path), on(true), on(false))
            }
            ClauseKind::Update(updates) => format!("SET {}", self.updates(updates)),
            ClauseKind::Delete { detach, targets } => {
                format!(
                    "DELETE {detach} {}",
                    targets.iter().map(|it| self.expr(it)).sorted().dedup().join(",")
                )
            }
            ClauseKind::Foreach { variable, list, body } => {
                let is_read = body.iter().any(|it| mentions(Part::Clause(it), &variable.text));
                let list = if is_read { self.expr(list) } else { self.length(Some(list)) };
                format!("FOREACH({} {list} {})", variable.text, self.clone().clauses(body, false))
            }
            ClauseKind::Subquery { optional, imports, query, .. } => {
                let optional = *optional && !projections::always_has_a_row(query);
                format!(
                    "CALL {optional} {} {{{}}}",
                    used_imports(imports, query),
                    self.query(query, false)
                )
            }
            ClauseKind::Procedure { name, arguments, filter, .. } => {
                format!("CALL {}({}) {}", name.text, self.exprs(arguments), self.filter(filter))
            }
            ClauseKind::LoadCsv { .. } | ClauseKind::Use => "LOAD".into(),
            ClauseKind::Finish => String::new(),
        };
        let keeps_rows = clause.writes() && !matches!(clause.kind, ClauseKind::Merge { .. });
        self.key = key.filter(|_| keeps_rows);
        words
    }

    fn updates<'a>(&self, updates: impl IntoIterator<Item = &'a Update>) -> String {
        let update = |Update { target, change, .. }: &Update| {
            let or_null =
                |value: &Option<Expr>| value.as_ref().map_or("null".into(), |it| self.expr(it));
            let change = match change {
                Change::Property { key, value } => format!(".{:?}={}", key.text, or_null(value)),
                Change::Dynamic { key, value } => {
                    format!("[{}]={}", self.expr(key), or_null(value))
                }
                Change::Properties { replace, value, .. } => {
                    format!(" {replace} {}", self.expr(value))
                }
                Change::Labels { labels, remove } => format!(":{remove} {}", self.labels(labels)),
            };
            self.expr(target) + &change
        };
        updates.into_iter().map(update).join(",")
    }
}

/// Whether a variable of this name occurs in the part.
fn mentions(part: Part, name: &str) -> bool {
    let mut projections = part.descendants().filter_map(|part| part.clause()?.projection());
    projections.any(|projection| projection.star) || part.variables().contains(name)
}

fn used_imports(imports: &Imports, query: &Query) -> String {
    match imports {
        Imports::Listed(names) => {
            let names = names.iter().map(|name| name.text.as_str());
            names.filter(|name| mentions(Part::Query(query), name)).join(",")
        }
        Imports::All => "*".into(),
        Imports::ByWith => "WITH".into(),
    }
}
