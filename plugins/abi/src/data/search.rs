use serde::{Deserialize, Serialize};

/// How to look for the way to a fault.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Search {
    pub method: Method,
    pub colony: Colony,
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
