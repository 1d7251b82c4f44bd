//! Resolves names and checks types.

mod expressions;
mod module;
mod names;
mod operators;
mod order;
mod statements;
mod types;

use mutrig_input::{Diagnostic, Result};

pub use module::{Function, Module, Variable};

use crate::syntax::{Field, Node};
use crate::{Parameter, Type};

pub struct Checker<'a> {
    module: &'a Module,
    /// The stack as it will be at run time.
    locals: Vec<Local>,
    /// In functions, constants and types, which cannot read variables.
    pure: bool,
}

struct Local {
    name: String,
    ty: Type,
    assignable: bool,
}

impl<'a> Checker<'a> {
    pub fn new(module: &'a Module) -> Self {
        Self { module, locals: Vec::new(), pure: false }
    }

    fn pure(module: &'a Module) -> Self {
        Self { pure: true, ..Self::new(module) }
    }

    /// Also brings them into scope.
    pub fn parameters(&mut self, fields: Vec<Field>) -> Result<Vec<Parameter>> {
        let parameters = self.fields(fields)?;
        parameters.iter().for_each(|it| self.bind(&it.name, &it.ty));
        Ok(parameters)
    }

    fn bind(&mut self, name: &str, ty: &Type) {
        self.locals.push(Local { name: name.into(), ty: ty.clone(), assignable: false });
    }

    /// Checks an expression whose value must be of the type.
    pub fn expect(&mut self, node: &mut Node, wanted: &Type) -> Result<()> {
        self.expression(node)?;
        fits(node, wanted)
    }
}

fn fits(node: &Node, wanted: &Type) -> Result<()> {
    if node.ty.meets(wanted) { Ok(()) } else { Err(mismatch(node, wanted)) }
}

fn mismatch(node: &Node, wanted: &Type) -> Diagnostic {
    let error = unwanted(node, &kind(wanted));
    match (node.ty.shape(), wanted.shape()) {
        (Type::Int(..), Type::Bool) => {
            error.help(format!("compare it, as in `{} >= 1`", node.span.line()))
        }
        (Type::Quotes(_), Type::Quotes(_)) if matches!(wanted, Type::Named(_)) => {
            error.help(format!("`{wanted}` is `{}`", wanted.shape()))
        }
        _ => error,
    }
}

fn unwanted(node: &Node, wanted: &str) -> Diagnostic {
    node.span.error(format!("expected {wanted}, but this is {}", kind(&node.ty)))
}

fn kind(ty: &Type) -> String {
    match (ty.shape(), ty.element()) {
        (Type::Bool, _) => "a condition".into(),
        (Type::Int(..), _) => "a number".into(),
        (Type::Set(_), Type::Any) => "a set".into(),
        (Type::Seq(_), Type::Any) => "a sequence".into(),
        (Type::Map(_), Type::Any) => "a map".into(),
        _ => format!("`{ty}`"),
    }
}
