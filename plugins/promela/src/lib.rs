//! Promela, the language of SPIN: checked without a compiler, mutated and repaired.

pub mod mutation;
pub mod syntax;
