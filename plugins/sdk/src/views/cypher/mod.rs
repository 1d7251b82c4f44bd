//! Cypher statements as typed syntax trees. An edit is a [`Splice`] of the script's text.

mod binary;
mod clause;
mod expression;
mod pattern;
mod types;
mod walk;

use std::collections::BTreeSet;

pub use binary::*;
pub use clause::*;
pub use expression::*;
pub use pattern::*;
use serde::{Deserialize, Serialize};
pub use types::*;
pub use walk::*;

use crate::{Span, Splice, View};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Script {
    /// What all spans refer to.
    pub text: String,
    pub statements: Vec<Statement>,
    /// What all the statements, and the values seen at run time, show of the data.
    pub schema: Schema,
}

impl View for Script {
    const NAME: &'static str = "cypher";
    const VERSION: u32 = 1;
    type Edit = Splice;
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Statement {
    pub span: Span,
    /// From a `// name:` comment before it.
    pub name: Option<String>,
    pub body: Body,
    /// The names that it uses, with their types.
    pub schema: Schema,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Body {
    Query(Query),
    /// Makes or drops an index or a constraint.
    Schema,
    Administration,
    /// A line for cypher-shell or the browser, such as `:param`.
    Client,
}

impl Statement {
    pub fn query(&self) -> Option<&Query> {
        match &self.body {
            Body::Query(query) => Some(query),
            _ => None,
        }
    }

    pub fn parameters(&self) -> BTreeSet<&str> {
        let parts = self.query().into_iter().flat_map(|query| Part::Query(query).descendants());
        let name = |part| match &Part::expr(part)?.kind {
            ExprKind::Parameter(name) => Some(name.as_str()),
            _ => None,
        };
        parts.filter_map(name).collect()
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Name {
    pub span: Span,
    /// Without backticks.
    pub text: String,
}
