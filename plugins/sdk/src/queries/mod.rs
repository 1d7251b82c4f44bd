//! The second shape of job: queries give variants to run on cases, and compare their results.

mod export;
mod import;

use crate::{
    Comparison, Likeness, Message, Model, Proposal, ProposeRequest, Result, Samples, Statement,
    Variant,
};

/// The statements of one file: queries under test, a setup script, or a text seen on the wire.
pub trait Queries: Send + Sync {
    fn statements(&self) -> Result<Vec<Statement>>;
    /// The same model, knowing the types of these values. It has better mutants and proposals.
    fn informed(&self, samples: &Samples) -> Result<Box<dyn Model>>;
    /// Fails with [`crate::Error::InvalidMutant`] if the edits make no statement.
    fn variant(&self, edits: &Message) -> Result<Variant>;
    /// One likeness for each of [`Comparison::others`].
    fn compare(&self, comparison: &Comparison) -> Result<Vec<Likeness>>;
    /// Small cases that may kill a mutant, best first.
    fn propose(&self, request: &ProposeRequest) -> Result<Vec<Proposal>>;
    /// Each way to make a case one step smaller, the boldest first.
    fn shrink(&self, proposal: &Proposal) -> Result<Vec<Proposal>>;
}
