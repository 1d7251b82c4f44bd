//! The rule for comparing answers: a difference counts only in what the original specifies.
//!
//! [`flow`] follows a query and works out how far each value is in doubt. Whether a `LIMIT` falls
//! among ties, and the like, depends on the data, so it asks [`probes`]: queries derived from the
//! original that the database answers. A probe without an answer leaves the doubt in place.

mod doubt;
mod flow;
mod graphs;
mod keys;
mod probes;
mod projections;
mod ranking;
mod values;
mod writes;

use std::collections::BTreeMap;

use doubt::Doubt;
use flow::{Flow, Order};
use itertools::Itertools;
use mutrig_sdk::{Answer, Datum, Likeness};

use crate::view::Query;

pub type Rows = Vec<Vec<Datum>>;

/// What a query specifies of its answer on one case.
#[derive(Default)]
pub struct Rule {
    /// The texts of the probes that it asked for.
    pub probes: Vec<String>,
    /// It reads a clock or ids.
    pub recheck: bool,
    columns: Vec<Doubt>,
    keys: keys::Keys,
    /// The types of relationship whose direction is in doubt.
    undirected: Vec<String>,
    order: Order,
    /// All the rows from which the last `ORDER BY`, `SKIP` and `LIMIT` chose.
    ranking: Option<ranking::Ranking>,
    /// Even which rows there are is in doubt.
    open: bool,
    /// The first source of doubt.
    reason: Option<&'static str>,
}

impl Rule {
    /// Without answers, the rule asks for every probe that it could ever need.
    pub fn new(text: &str, query: &Query, answers: &BTreeMap<&str, &Rows>) -> Self {
        Flow::follow(text, query, answers)
    }

    pub fn compare(&self, original: &Answer, other: &Answer) -> Likeness {
        let graphs = original.graph.as_ref().zip(other.graph.as_ref());
        let likeness = match self.compare_rows(&original.rows, &other.rows) {
            different @ Likeness::Different(_) => different,
            rows => graphs
                .and_then(|(one, other)| self.graph_difference(one, other))
                .map_or(rows, Likeness::Different),
        };
        match likeness {
            Likeness::Different(_) if self.open => self.left_open(),
            _ => likeness,
        }
    }

    fn left_open(&self) -> Likeness {
        Likeness::Open(format!(
            "the answer depends on {}",
            self.reason.unwrap_or("an unspecified order")
        ))
    }

    fn compare_rows(&self, original: &Rows, other: &Rows) -> Likeness {
        let count =
            |rows: &Rows| format!("{} row{}", rows.len(), if rows.len() == 1 { "" } else { "s" });
        if original.len() != other.len() {
            return Likeness::Different(format!(
                "{} in place of {}",
                count(other),
                count(original)
            ));
        }
        let [original, other] =
            [original, other].map(|rows| rows.iter().map(|row| self.row(row)).collect_vec());
        let mismatch = |(original, other): (&String, &String)| {
            (original != other)
                .then(|| Likeness::Different(format!("{other:.200} in place of {original:.200}")))
        };
        let Some(in_order) = original.iter().zip(&other).find_map(mismatch) else {
            return Likeness::Same;
        };
        match &self.ranking {
            Some(ranking) => {
                match [&original, &other].map(|rows| ranking.allows(rows, |row| self.row(row))) {
                    [Some(true), Some(true)] => Likeness::Same,
                    [Some(true), Some(false)] => in_order,
                    _ => self.left_open(),
                }
            }
            None if self.order == Order::Sorted => in_order,
            None => original
                .iter()
                .sorted()
                .zip(other.iter().sorted())
                .find_map(mismatch)
                .unwrap_or(Likeness::Same),
        }
    }

    fn row(&self, row: &[Datum]) -> String {
        let doubts = self.columns.iter().copied().chain(std::iter::repeat(Doubt::None));
        row.iter().zip(doubts).map(|(value, doubt)| self.certain(value, doubt)).join(", ")
    }
}
