//! A fault's expression.

use std::collections::BTreeSet;
use std::sync::Arc;

use mutrig_input::{Result, Snippet};

use crate::check::{Checker, Module};
use crate::run::{Machine, Outcome, Supply};
use crate::syntax::{self, Node, Op};
use crate::{Data, Store, Type};

/// A boolean expression over a program's variables and supplied names. It also judges the stores
/// of the program's mutants.
#[derive(Clone, Debug)]
pub struct Condition {
    module: Arc<Module>,
    pub(crate) root: Arc<Node>,
}

/// An index into [`crate::Program::variables`] or [`crate::Listing::supplied`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Name {
    Variable(u32),
    Supplied(u32),
}

impl Condition {
    pub(crate) fn compile(text: &Snippet, module: &Arc<Module>) -> Result<Self> {
        let mut root = syntax::expression(text)?;
        Checker::new(module).expect(&mut root, &Type::Bool)?;
        Ok(Self { module: module.clone(), root: root.into() })
    }

    /// For a formalism that keeps all values itself. Judge it with an empty [`Store`].
    pub fn over(text: &Snippet, supplied: Vec<(String, Type)>) -> Result<Self> {
        Self::compile(
            text,
            &Module::new(&crate::Listing { supplied, ..Default::default() })?.into(),
        )
    }

    pub fn holds(&self, store: &Store, supply: Supply) -> Outcome<bool> {
        Machine::new(&self.module, &store.0, &[], supply, &mut ()).truth(&self.root)
    }

    /// As a fault. One that has no value counts, so that no such state passes for safe.
    pub fn is_reached(&self, store: &Store, supply: Supply) -> bool {
        self.holds(store, supply).unwrap_or(true)
    }

    /// How far it is from holding, to steer a search by. It is 0 just if it holds.
    pub fn distance(&self, store: &Store, supply: Supply) -> u64 {
        Machine::new(&self.module, &store.0, &[], supply, &mut ()).distance(&self.root, true)
    }

    /// The answer, if the values that are known settle it.
    pub fn judge(&self, known: &dyn Fn(Name) -> Option<Data>) -> Option<bool> {
        self.judge_part(&self.root, known)
    }

    /// In ascending order.
    pub fn reads(&self) -> Vec<Name> {
        names(&self.root).collect::<BTreeSet<_>>().into_iter().collect()
    }

    fn judge_part(&self, node: &Node, known: &dyn Fn(Name) -> Option<Data>) -> Option<bool> {
        let mut parts = node.parts.iter().map(|part| self.judge_part(part, known));
        let settle = |answers: Vec<Option<bool>>, decisive| match answers.contains(&Some(decisive))
        {
            true => Some(decisive),
            false => (!answers.contains(&None)).then_some(!decisive),
        };
        match node.op {
            Op::Not => Some(!parts.next()??),
            Op::And => settle(parts.collect(), false),
            Op::Or => settle(parts.collect(), true),
            Op::Implies => settle(vec![parts.next()?.map(|it| !it), parts.next()?], true),
            _ if names(node).any(|name| known(name).is_none()) => None,
            _ => {
                let value = |name| known(name).unwrap_or(Data::Bool(false));
                let variables = 0..self.module.variables.len() as u32;
                let store: Vec<_> = variables.map(|it| value(Name::Variable(it))).collect();
                let supply = |index| value(Name::Supplied(index));
                Machine::new(&self.module, &store, &[], &supply, &mut ()).truth(node).ok()
            }
        }
    }
}

fn names(node: &Node) -> impl Iterator<Item = Name> {
    node.nodes().filter_map(|node| match node.op {
        Op::Variable(index) => Some(Name::Variable(index)),
        Op::Supplied(index) => Some(Name::Supplied(index)),
        _ => None,
    })
}
