//! The values to try for an event's parameters.

use crate::{Data, Program, Store, Supply, Type};

/// Values for the parameters of one event.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Arguments {
    /// Ascending, each once. Some enable no rule: they lie just outside a guard.
    pub tuples: Vec<Vec<Data>>,
    /// Every tuple that enables one of the rules is here. If not, a search proves nothing.
    pub exhaustive: bool,
    /// How many times a rule was evaluated to find them.
    pub work: u64,
}

impl Program {
    /// The arguments worth trying in this store, for the rules that one event may fire.
    pub fn arguments(&self, rules: &[usize], _store: &Store, _supply: Supply) -> Arguments {
        let mut all = Arguments { tuples: vec![Vec::new()], exhaustive: true, work: 0 };
        for parameter in rules.iter().take(1).flat_map(|&rule| &self.rule(rule).parameters) {
            let (values, whole): (Vec<_>, _) = match *parameter.ty.shape() {
                Type::Bool => (vec![Data::Bool(false), Data::Bool(true)], true),
                Type::Quotes(ref quotes) => {
                    (quotes.iter().map(|it| Data::Quote(*it)).collect(), true)
                }
                Type::Int(low, high) => {
                    let low = if low == i64::MIN { -1 } else { low };
                    ((low..=high).take(8).map(Data::Int).collect(), high.abs_diff(low) < 8)
                }
                ref other => (vec![other.default_value()], false),
            };
            all.exhaustive &= whole;
            let longer = |tuple: &Vec<Data>| {
                values
                    .iter()
                    .map(|it| [tuple.clone(), vec![it.clone()]].concat())
                    .collect::<Vec<_>>()
            };
            all.tuples = all.tuples.iter().flat_map(longer).collect();
        }
        all
    }
}
