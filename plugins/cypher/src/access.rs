//! What a statement can do to a database, and whether a rollback undoes it.

use mutrig_sdk::Access;

use crate::view::{Body, Clause, ClauseKind, Part, Statement};

/// Neo4j's procedures that only read, and those that write within the caller's transaction.
const READERS: [&str; 9] = [
    "db.awaitindex",
    "db.awaitindexes",
    "db.index.fulltext.querynodes",
    "db.index.fulltext.queryrelationships",
    "db.index.vector.querynodes",
    "db.index.vector.queryrelationships",
    "db.labels",
    "db.propertykeys",
    "db.relationshiptypes",
];
const WRITERS: [&str; 2] =
    ["db.create.setnodevectorproperty", "db.create.setrelationshipvectorproperty"];

pub fn access(statement: &Statement) -> Access {
    match &statement.body {
        Body::Query(query) => of_part(Part::Query(query)),
        Body::Schema => Access::Schema,
        Body::Administration => escapes("it is an administration command"),
        Body::Client => escapes("it is a command of cypher-shell, and not Cypher"),
    }
}

pub fn of_part(part: Part) -> Access {
    part.descendants().filter_map(Part::clause).map(of_clause).max().unwrap_or(Access::Reads)
}

fn of_clause(clause: &Clause) -> Access {
    match &clause.kind {
        ClauseKind::Subquery { in_transactions: true, .. } => {
            escapes("`IN TRANSACTIONS` commits by itself")
        }
        ClauseKind::Use => escapes("`USE` may reach another database"),
        ClauseKind::Procedure { name, .. } if WRITERS.contains(&&*name.text) => Access::Writes,
        ClauseKind::Procedure { name, .. } if !READERS.contains(&&*name.text) => {
            escapes(&format!("the procedure `{}` may commit by itself or write files", name.text))
        }
        _ if clause.writes() => Access::Writes,
        _ => Access::Reads,
    }
}

fn escapes(reason: &str) -> Access {
    Access::Escapes(reason.into())
}
