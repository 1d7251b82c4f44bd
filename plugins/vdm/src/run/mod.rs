//! Evaluates checked trees.

mod conditions;
mod distance;
mod failure;
mod operators;
mod outline;
mod statements;
mod trace;
mod values;

use std::borrow::Cow;

pub use failure::{Cause, Failure, Outcome};
pub use outline::{Access, Decision, Outline};
pub use trace::{Decided, Trace, Tracer};

use crate::check::{Function, Module};
use crate::syntax::{Node, Span};
use crate::{Data, Type};

/// The rounds of loops, the calls and the elements made, in one guard or action.
const MAX_STEPS: usize = 1_000_000;
/// Keeps recursion within the stack of any thread.
const MAX_HEIGHT: usize = 1500;

/// The value of each of [`crate::Listing::supplied`], which is of its type.
pub type Supply<'a> = &'a dyn Fn(u32) -> Data;

/// The [`Supply`] of a listing that has no supplied names.
pub fn nothing_supplied(_: u32) -> Data {
    Data::Bool(false)
}

/// One call of one of [`crate::Program::outputs`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Emitted {
    pub output: u32,
    pub args: Vec<Data>,
}

/// Watches an evaluation. `()` watches nothing, at no cost.
pub trait Observer {
    /// Whether to evaluate even the conditions that cannot change the outcome.
    const EAGER: bool = false;

    fn ran(&mut self, _statement: &Node) {}
    fn judged(&mut self, _condition: &Node, _truth: bool) {}
    fn accessed(&mut self, _variable: &Node, _defines: bool) {}
    /// Something at this place depends on how the two numbers compare.
    fn compared(&mut self, _: &Span, _value: i64, _bound: i64) {}
    fn divided(&mut self, _: &Span, _dividend: i64, _modulus: i64) {}
}

impl Observer for () {}

pub struct Machine<'a, O> {
    module: &'a Module,
    variables: Cow<'a, [Data]>,
    supply: Supply<'a>,
    /// The arguments, and then the values of bound names.
    stack: Cow<'a, [Data]>,
    outputs: Vec<Emitted>,
    steps: usize,
    height: usize,
    observer: &'a mut O,
}

impl<'a, O: Observer> Machine<'a, O> {
    pub fn new(
        module: &'a Module,
        variables: &'a [Data],
        args: &'a [Data],
        supply: Supply<'a>,
        observer: &'a mut O,
    ) -> Self {
        let (variables, stack, outputs) = (variables.into(), args.into(), Vec::new());
        Self { module, variables, supply, stack, outputs, steps: 0, height: 0, observer }
    }

    /// Runs an action on these variables.
    pub fn perform(mut self, action: &Node, variables: &mut Vec<Data>) -> Outcome<Vec<Emitted>> {
        self.variables = std::mem::take(variables).into();
        let done = self.execute(action).and_then(|()| self.uphold());
        *variables = self.variables.into_owned();
        done.map(|()| self.outputs)
    }

    /// Checks the invariants over the variables.
    pub fn uphold(&mut self) -> Outcome<()> {
        let module = self.module;
        module.invariants.iter().try_for_each(|invariant| {
            let holds = self.framed(Vec::new(), |it| it.truth(invariant))?;
            holds.then_some(()).ok_or_else(|| Cause::Invariant.at(&invariant.span))
        })
    }

    /// Checks that the value is of the type.
    pub fn conform(&mut self, ty: &Type, value: &Data, at: &Span) -> Outcome<()> {
        match (ty, value) {
            (Type::Bool, Data::Bool(_)) => return Ok(()),
            (&Type::Int(low, high), &Data::Int(number)) => {
                for bound in [low, high].into_iter().filter(|it| ![i64::MIN, i64::MAX].contains(it))
                {
                    self.observer.compared(at, number, bound);
                }
                if (low..=high).contains(&number) {
                    return Ok(());
                } else if number < 0 && *ty == Type::NAT {
                    return Err(Cause::BelowZero(number).at(at));
                }
            }
            (Type::Quotes(quotes), Data::Quote(quote)) if quotes.contains(quote) => return Ok(()),
            (Type::Set(element), Data::Set(items)) | (Type::Seq(element), Data::Seq(items)) => {
                self.spend(items.len(), at)?;
                return items.iter().try_for_each(|item| self.conform(element, item, at));
            }
            (Type::Map(types), Data::Map(pairs)) => {
                self.spend(pairs.len(), at)?;
                return pairs.iter().try_for_each(|(key, image)| {
                    self.conform(&types[0], key, at)?;
                    self.conform(&types[1], image, at)
                });
            }
            (Type::NonEmpty(base), _) if value.size() > 0 => return self.conform(base, value, at),
            (Type::Record(record), Data::Record(made)) if record.name == made.0 => {
                let mut fields = record.fields.iter().zip(&made.1);
                return fields.try_for_each(|((_, ty), field)| self.conform(ty, field, at));
            }
            (Type::Named(named), _) => {
                self.conform(&named.base, value, at)?;
                let Some(invariant) = named.invariant else { return Ok(()) };
                let invariant = &self.module.functions[invariant as usize];
                return match self.call(invariant, vec![value.clone()], at)? {
                    Data::Bool(true) => Ok(()),
                    _ => Err(Cause::TypeInvariant(value.clone(), named.name.clone()).at(at)),
                };
            }
            _ => {}
        }
        Err(Cause::OutOfRange(value.clone(), ty.clone()).at(at))
    }

    fn call(&mut self, function: &Function, args: Vec<Data>, at: &Span) -> Outcome<Data> {
        self.spend(1, at)?;
        if self.height + function.height > MAX_HEIGHT {
            return Err(Cause::TooDeep.at(at));
        }
        self.height += function.height;
        let result = self.framed(args, |it| match &function.precondition {
            Some(condition) if !it.truth(condition)? => Err(Cause::Precondition.at(at)),
            _ => it.value(&function.body),
        });
        self.height -= function.height;
        result
    }

    fn framed<T>(&mut self, stack: Vec<Data>, body: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.stack, stack.into());
        let result = body(self);
        self.stack = outer;
        result
    }

    /// Evaluates with one more name bound.
    fn with<T>(&mut self, value: Data, body: impl FnOnce(&mut Self) -> T) -> T {
        self.stack.to_mut().push(value);
        let result = body(self);
        self.stack.to_mut().pop();
        result
    }

    fn spend(&mut self, steps: usize, at: &Span) -> Outcome<()> {
        self.steps = self.steps.saturating_add(steps);
        // An observer that looks for boundaries tries huge arguments, and must not dwell on them.
        let limit = if O::EAGER { MAX_STEPS / 500 } else { MAX_STEPS };
        if self.steps > limit { Err(Cause::Endless.at(at)) } else { Ok(()) }
    }
}
