//! A transition's parameters, guard and action.

use std::sync::OnceLock;

use mutrig_input::Result;

use crate::check::{Checker, Module};
use crate::syntax::{self, Node, Span};
use crate::{Outline, RuleText, Type};

#[derive(Debug)]
pub struct Rule {
    pub text: RuleText,
    pub parameters: Vec<Parameter>,
    pub(crate) guard: Option<Node>,
    pub(crate) action: Option<Node>,
    /// The largest magnitude of a number in it.
    pub(crate) largest: i64,
    outline: OnceLock<Outline>,
}

#[derive(Clone, Debug)]
pub struct Parameter {
    pub name: String,
    pub ty: Type,
    pub span: Span,
}

/// Something that actions call.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Output {
    pub name: String,
    /// As its first call names them: `len` in `sent(len: n + 1)` and in `sent(len)`. Otherwise
    /// they are `arg1`, `arg2` and so on.
    pub parameters: Vec<String>,
}

impl Rule {
    pub(crate) fn compile(
        text: &RuleText,
        module: &Module,
        outputs: &mut Vec<Output>,
    ) -> Result<Self> {
        let mut checker = Checker::new(module);
        let parameters = checker.parameters(syntax::parameters(&text.parameters)?)?;
        let (mut guard, mut action) = (syntax::guard(&text.guard)?, syntax::action(&text.action)?);
        if let Some(guard) = &mut guard {
            checker.expect(guard, &Type::Bool)?;
        }
        if let Some(action) = &mut action {
            checker.statement(action, outputs)?;
        }
        let largest =
            guard.iter().chain(&action).map(|it| module.largest_in(it)).max().unwrap_or(0);
        Ok(Self {
            text: text.clone(),
            parameters,
            guard,
            action,
            largest,
            outline: OnceLock::new(),
        })
    }

    pub fn has_guard(&self) -> bool {
        self.guard.is_some()
    }

    /// Whether its action assigns to any variable.
    pub fn assigns(&self) -> bool {
        self.outline().accesses.iter().any(|access| access.defines)
    }

    /// Its statements, decisions, definitions and uses.
    pub fn outline(&self) -> &Outline {
        self.outline.get_or_init(|| Outline::new(self.guard.as_ref(), self.action.as_ref()))
    }
}
