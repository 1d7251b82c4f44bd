//! Lists the arguments of an event, since a guard in Promela cannot choose them.

use mutrig_input::Result;

use super::Process;
use crate::run::{Machine, nothing_supplied};
use crate::syntax::{Node, Op, Relation};
use crate::{Data, Type};

const MAX_TUPLES: usize = 1024;

impl Process<'_> {
    /// All that may enable the rule, by the types of its parameters and the constants in its guard.
    pub fn arguments(&mut self, rule: usize) -> Result<Vec<Vec<String>>> {
        let (rule, mut tuples) = (self.program.rule(rule), vec![Vec::new()]);
        for (parameter, slot) in rule.parameters.iter().zip(0..) {
            let values = self.values(&parameter.ty, slot, rule.guard.as_ref());
            let Some(values) = values.filter(|it| it.len() * tuples.len() <= MAX_TUPLES) else {
                let message =
                    format!("Promela cannot try every `{}: {}`", parameter.name, parameter.ty);
                let help = format!(
                    "limit the arguments to {MAX_TUPLES} by their types, or by constants in the guard"
                );
                return Err(parameter.span.error(message).help(help));
            };
            let mut texts = Vec::new();
            for value in &values {
                let fits = Machine::new(&self.program.module, &[], &[], &nothing_supplied, &mut ())
                    .conform(&parameter.ty, value, &parameter.span);
                if fits.is_ok() {
                    texts.push(self.literal(value, &parameter.span)?);
                }
            }
            let longer = |tuple: &Vec<String>| {
                Vec::from_iter(
                    texts.iter().map(|it| [&tuple[..], std::slice::from_ref(it)].concat()),
                )
            };
            tuples = tuples.iter().flat_map(longer).collect();
        }
        Ok(tuples)
    }

    fn values(&self, ty: &Type, slot: u32, guard: Option<&Node>) -> Option<Vec<Data>> {
        let (mut low, mut high) = match ty.shape() {
            Type::Bool => return Some([false, true].map(Data::Bool).into()),
            Type::Quotes(quotes) => return Some(quotes.iter().copied().map(Data::Quote).collect()),
            &Type::Int(low, high) => (low, high),
            _ => return None,
        };
        let mut conjuncts = Vec::from_iter(guard);
        while let Some(conjunct) = conjuncts.pop() {
            let is_parameter = |node: &Node| matches!(node.op, Op::Local(own) if own == slot);
            let (relation, other, is_left) = match (&conjunct.op, &conjunct.parts[..]) {
                (Op::And, parts) => {
                    conjuncts.extend(parts);
                    continue;
                }
                (Op::Compare(relation), [left, right]) if is_parameter(left) => {
                    (relation, right, true)
                }
                (Op::Compare(relation), [left, right]) if is_parameter(right) => {
                    (relation, left, false)
                }
                _ => continue,
            };
            match (relation, self.constant_value(other), is_left) {
                (Relation::In, Some(set), true) => return Some(set.items().to_vec()),
                (Relation::Equal, Some(value), _) => return Some(vec![value]),
                (Relation::Less | Relation::AtMost, Some(bound), true)
                | (Relation::Greater | Relation::AtLeast, Some(bound), false) => {
                    high = high.min(bound.int())
                }
                (
                    Relation::Less | Relation::AtMost | Relation::Greater | Relation::AtLeast,
                    Some(bound),
                    _,
                ) => {
                    low = low.max(bound.int());
                }
                _ => {}
            }
        }
        Some((low..=high).take(MAX_TUPLES + 1).map(Data::Int).collect())
    }

    pub(super) fn constant_value(&self, node: &Node) -> Option<Data> {
        let varies = |it: &Node| matches!(it.op, Op::Variable(_) | Op::Supplied(_) | Op::Local(_));
        if node.nodes().any(varies) {
            return None;
        }
        Machine::new(&self.program.module, &[], &[], &nothing_supplied, &mut ()).value(node).ok()
    }
}
