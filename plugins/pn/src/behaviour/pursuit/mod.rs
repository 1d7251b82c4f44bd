//! Finds a shortest way to a fault, or proves that there is none, without listing all markings.
//!
//! - `safety`, by `domination` and a `sketch`: why most mutants are as safe as the original.
//! - `strategy` and `kin`: the nets that are searched for the other mutants, often once for many.
//! - `solve` runs the rest on the `slice` of such a net that matters to a `goal`.
//! - `regions`, `tally` and `fusion`: smaller nets that have ways just as short.
//! - `targets`, and for a deadlock `dead_ends` and `bounds`: where the goal can lie.
//! - `equation`, `potential` and `compass`: how far that is at least, often infinitely far.
//! - `shortest` and `stubborn`: A*, with the few rules of each `situation` that it must try.
//! - `cover`: a finite search of an unbounded net.

mod bounds;
mod compass;
mod cover;
mod dead_ends;
mod domination;
mod equation;
mod fusion;
mod goal;
mod guide;
mod kin;
mod lists;
mod potential;
mod regions;
mod safety;
mod shortest;
mod situation;
mod sketch;
mod slice;
mod solve;
mod strategy;
mod stubborn;
mod tally;
mod targets;

pub use guide::Pilot;
pub use safety::Safety;
pub use strategy::{pursue, pursue_original};
