//! Queries and their mutants, on the real Neo4j.

mod application;
mod campaigns;
mod language;
mod safety;
mod support;

/// An operator with a few mutants in every comparison.
const COMPARISONS: &str = "swap-comparison";
