use serde::{Deserialize, Serialize};

/// How to look for the way to a fault.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Search {
    pub method: Method,
    pub colony: Colony,
    pub genetics: Genetics,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Method {
    /// Exact while that fits the budget, and then the colony.
    #[default]
    Auto,
    Exact,
    Colony,
}

/// The parameters of an ant colony. Those that are not given tune themselves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Colony {
    /// On each arc at the start. Above 0.
    pub pheromone: Option<f64>,
    pub ants: Option<u32>,
    /// The most firings of one ant.
    pub depth: Option<u32>,
    pub iterations: Option<u32>,
    /// The share of pheromone that each iteration takes away, from 0 to 1.
    pub evaporation: Option<f64>,
}

// Its numbers are never NaN.
impl Eq for Colony {}

/// The search for mutants that together reach a fault that none of them reaches alone.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Genetics {
    /// The most mutants in one combination, up to 8. With fewer than 2 there is no search.
    pub edits: u32,
    /// The most combinations to try for each fault, in place of a small default budget.
    pub evaluations: Option<u64>,
}

/// A mutant that the genetic search made.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Combination {
    /// The request's mutants whose edits it has, in this order.
    pub parts: Vec<u32>,
    /// How many mutants and combinations were tried until it was found and reduced.
    pub evaluations: u64,
}
