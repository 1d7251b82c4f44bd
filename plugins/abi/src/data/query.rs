use mutrig_input::Position;
use serde::{Deserialize, Serialize};

use super::{Datum, Fields, Graph};
use crate::Message;

/// One statement of a file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Statement {
    /// From a `// name:` comment before it.
    pub name: Option<String>,
    pub at: Position,
    pub command: Command,
    /// The parameters that it needs.
    pub parameters: Vec<String>,
    /// Queries whose rows show what it leaves open on given data, such as ties at a `LIMIT`.
    pub probes: Vec<Command>,
    /// It reads a clock or ids. A mutant is then killed only if it also differs from a second run
    /// of the original, made right after it and, for a read, on the very same elements.
    pub recheck: bool,
}

/// Text to send to the database.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Command {
    pub text: String,
    pub access: Access,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Access {
    Reads,
    /// A rollback undoes all that it does.
    Writes,
    /// It makes or drops an index or a constraint, so it cannot share a transaction with writes.
    Schema,
    /// A rollback may not undo it, for the given reason.
    Escapes(String),
}

/// A mutant of one statement.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Variant {
    pub statement: u32,
    /// Where it first differs.
    pub at: Position,
    pub command: Command,
}

/// Values seen at run time, which show the types of properties and parameters.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Samples {
    /// Some elements of each label and type, from any number of cases. Ids are not read.
    pub graph: Graph,
    pub parameters: Vec<Fields>,
}

/// What one run of a command gave.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Answer {
    pub rows: Vec<Vec<Datum>>,
    /// The graph afterwards, if the original writes. An end of a relationship may be missing.
    pub graph: Option<Graph>,
}

/// Answers on one case. Each command ran on the case's own data, unchanged by the others.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Comparison {
    pub statement: u32,
    pub original: Answer,
    /// The rows of each of [`Statement::probes`], or nothing where it failed.
    pub probes: Vec<Option<Vec<Vec<Datum>>>>,
    /// The answers of mutants, or the rows that a user expects.
    pub others: Vec<Answer>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Likeness {
    /// The original could have given this answer.
    Same,
    /// It could not, as told here. Nothing else is a kill.
    Different(String),
    /// The answers differ, but the original leaves its own open on this data, as told here.
    Open(String),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ProposeRequest {
    /// The mutant to kill.
    pub edits: Message,
    pub seed: u64,
    /// The most proposals to return.
    pub count: u32,
}

/// Data on which a mutant may differ from its original. Only the database can confirm that.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Proposal {
    pub graph: Graph,
    /// One statement that creates the graph, or no text if the graph is empty.
    pub setup: String,
    pub parameters: Fields,
    /// The parameters as one map literal.
    pub literal: String,
}
