//! The values that tests send to an open input: those around each constant that it can meet.
//!
//! Variables and the places of actions fall into groups, which values flow or are compared within.

use std::collections::{BTreeSet, HashMap};

use mutrig_sdk::Value;
use mutrig_sdk::views::ccs::Sign;

use crate::program::{Expr, Program, Term};

const MAX_TUPLES: usize = 64;

pub struct Samples {
    pub tuples: Vec<Vec<Value>>,
    /// There are no other values.
    pub whole: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Member {
    Variable(u32),
    /// An action, and a place among its values.
    Place(u32, usize),
}

#[derive(Default)]
struct Groups {
    /// Following these leads to the one member that stands for a group.
    parents: HashMap<Member, Member>,
    constants: Vec<(Member, Value)>,
}

/// For each action.
pub fn samples(program: &Program) -> Vec<Samples> {
    let mut groups = Groups::default();
    program.terms.iter().for_each(|term| groups.learn(program, term));
    let mut constants = HashMap::<Member, BTreeSet<Value>>::new();
    for (member, constant) in std::mem::take(&mut groups.constants) {
        constants.entry(groups.root(member)).or_default().extend(around(constant));
    }
    let plain = BTreeSet::from([0, 1].map(Value::Int));
    let of_action = |(&arity, action)| {
        let places = (0..arity).map(|place| groups.root(Member::Place(action, place)));
        combine(&Vec::from_iter(
            places.map(|it| Vec::from_iter(constants.get(&it).unwrap_or(&plain))),
        ))
    };
    program.arities.iter().zip(0..).map(of_action).collect()
}

/// A model without negative numbers may well be of a target without them.
fn around(constant: Value) -> Vec<Value> {
    match constant {
        Value::Bool(_) => [false, true].map(Value::Bool).into(),
        Value::Int(number) => {
            let near = (number.saturating_sub(1)..=number.saturating_add(1))
                .filter(|&it| it >= 0 || number < 0);
            near.map(Value::Int).collect()
        }
        text => vec![text],
    }
}

/// About the value that the expression's one variable needs for it to have this result.
fn solve(expression: &Expr, result: i64) -> Option<i64> {
    let Expr::Binary(sign, operands) = expression else {
        return matches!(expression, Expr::Variable(_)).then_some(result);
    };
    let (unknown, constant, is_left) = with_constant(operands)?;
    let result = match (sign, is_left) {
        (Sign::Plus, _) => result.checked_sub(constant),
        (Sign::Minus, true) => result.checked_add(constant),
        (Sign::Minus, false) => constant.checked_sub(result),
        (Sign::Times, _) => result.checked_div(constant),
        (Sign::Divide, true) => result.checked_mul(constant),
        _ => None,
    };
    solve(unknown, result?)
}

/// If one operand is a number: the other, that number, and whether the other is on the left.
fn with_constant([left, right]: &[Expr; 2]) -> Option<(&Expr, i64, bool)> {
    match (left.value(&|_| None), right.value(&|_| None)) {
        (_, Ok(Value::Int(constant))) => Some((left, constant, true)),
        (Ok(Value::Int(constant)), _) => Some((right, constant, false)),
        _ => None,
    }
}

/// All tuples if they are few, and else enough that each place has each of its values.
fn combine(places: &[Vec<&Value>]) -> Samples {
    let count = places.iter().fold(1_usize, |count, values| count.saturating_mul(values.len()));
    let are_few = count <= MAX_TUPLES;
    let tuple = |mut index: usize| {
        let pick = |values: &Vec<&Value>| {
            let value = values[index % values.len()].clone();
            index /= if are_few { values.len() } else { 1 };
            value
        };
        places.iter().map(pick).collect()
    };
    let count = if are_few { count } else { places.iter().map(Vec::len).max().unwrap_or(0) };
    let whole = are_few && places.iter().flatten().all(|value| matches!(value, Value::Bool(_)));
    Samples { tuples: (0..count).map(tuple).collect(), whole }
}

impl Groups {
    fn learn(&mut self, program: &Program, term: &Term) {
        match term {
            Term::Call { definition, arguments } => {
                for (argument, &parameter) in
                    arguments.iter().zip(&program.definition(*definition).parameters)
                {
                    self.flows(argument, Member::Variable(parameter));
                }
            }
            Term::Input { action, variables, .. } => {
                for (place, &variable) in variables.iter().enumerate() {
                    self.join(Member::Variable(variable), Member::Place(*action, place));
                }
            }
            Term::Output { action, values, .. } if !program.spontaneous.contains(action) => {
                for (place, value) in values.iter().enumerate() {
                    self.flows(value, Member::Place(*action, place));
                }
            }
            Term::If { condition, .. } => self.tests(condition),
            Term::Scope { changes, .. } => {
                for (old, new) in changes.iter().filter_map(|&(old, new)| Some((old, new?))) {
                    for place in 0..program.arities[old as usize] {
                        self.join(Member::Place(old, place), Member::Place(new, place));
                    }
                }
            }
            _ => {}
        }
    }

    /// The value of the expression meets those of the member.
    fn flows(&mut self, expression: &Expr, to: Member) {
        match expression {
            Expr::Literal(constant) => self.constants.push((to, constant.clone())),
            Expr::Variable(variable) => self.join(Member::Variable(*variable), to),
            Expr::Binary(sign, operands)
                if !sign.compares() && !matches!(sign, Sign::And | Sign::Or) =>
            {
                operands.iter().for_each(|operand| self.flows(operand, to));
            }
            truth => {
                self.constants.push((to, Value::Bool(true)));
                self.tests(truth);
            }
        }
    }

    fn tests(&mut self, condition: &Expr) {
        match condition {
            Expr::Literal(_) => {}
            Expr::Variable(variable) => {
                self.constants.push((Member::Variable(*variable), Value::Bool(true)))
            }
            Expr::Not(inner) => self.tests(inner),
            Expr::Binary(Sign::And | Sign::Or, operands) => {
                operands.iter().for_each(|it| self.tests(it))
            }
            Expr::Binary(_, operands) => {
                if let Some(variable) = condition.variable() {
                    operands.iter().for_each(|it| self.flows(it, Member::Variable(variable)));
                    let boundary = with_constant(operands)
                        .and_then(|(unknown, result, _)| solve(unknown, result));
                    self.constants
                        .extend(boundary.map(|it| (Member::Variable(variable), Value::Int(it))));
                }
            }
        }
    }

    fn join(&mut self, one: Member, other: Member) {
        let (one, other) = (self.root(one), self.root(other));
        if one != other {
            self.parents.insert(one, other);
        }
    }

    fn root(&mut self, member: Member) -> Member {
        let way =
            Vec::from_iter(std::iter::successors(Some(member), |it| self.parents.get(it).copied()));
        let (&root, below) = way.split_last().expect("the way begins with the member");
        self.parents.extend(below.iter().map(|&member| (member, root)));
        root
    }
}
