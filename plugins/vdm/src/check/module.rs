//! A model's declarations, checked.

use std::collections::HashMap;
use std::sync::Arc;

use mutrig_input::{Result, Snippet};
use mutrig_sdk::Value;

use super::Checker;
use crate::data::Named;
use crate::run::{Machine, nothing_supplied};
use crate::syntax::{self, Declaration, Declared, Node, Op, Span};
use crate::{Data, Declarations, Listing, Parameter, Type};

#[derive(Debug, Default)]
pub struct Module {
    pub types: Vec<Arc<Named>>,
    pub constants: Vec<Variable>,
    pub functions: Vec<Function>,
    pub variables: Vec<Variable>,
    pub invariants: Vec<Node>,
    pub supplied: Vec<(String, Type)>,
    pub(super) names: HashMap<String, Meaning>,
    /// Every declared name, for the error when one is used too early.
    pub(super) to_come: Vec<String>,
    texts: Vec<Declarations>,
    /// The text of all that rules depend on, which is all but the initial values.
    essence: Vec<String>,
}

#[derive(Debug)]
pub(super) enum Meaning {
    Type(Type),
    Constant(u32),
    Function(u32),
    Variable(u32),
    Supplied(u32),
}

#[derive(Debug)]
pub struct Variable {
    pub name: String,
    pub ty: Type,
    pub initial: Data,
    /// Its index in [`Listing::declarations`].
    pub(crate) block: usize,
    pub(crate) value: Node,
}

impl Variable {
    /// Its type and its initial value.
    pub fn span(&self) -> &Span {
        &self.value.span
    }
}

#[derive(Debug)]
pub struct Function {
    /// `None` for a type's invariant.
    pub name: Option<String>,
    pub parameters: Vec<Parameter>,
    pub body: Node,
    pub precondition: Option<Node>,
    /// How deep a call's evaluation can nest, before further calls.
    pub height: usize,
    /// Its index in [`Listing::declarations`].
    pub block: usize,
}

impl Module {
    pub fn new(listing: &Listing) -> Result<Self> {
        let mut all = Vec::new();
        for (block, text) in listing.declarations.iter().enumerate() {
            all.extend(syntax::declarations(text)?.into_iter().map(|it| (block, it)));
        }
        let mut module = Self {
            supplied: listing.supplied.clone(),
            texts: listing.declarations.clone(),
            to_come: all.iter().map(|(_, it)| it.name.clone()).collect(),
            ..Self::default()
        };
        for (block, declaration) in super::order::needed_first(all) {
            module.declare(block, declaration)?;
        }
        let store: Vec<_> = module.variables.iter().map(|it| it.initial.clone()).collect();
        Machine::new(&module, &store, &[], &nothing_supplied, &mut ()).uphold()?;
        for ((name, _), index) in listing.supplied.iter().zip(0..) {
            module.names.entry(name.clone()).or_insert(Meaning::Supplied(index));
        }
        Ok(module)
    }

    /// Whether it was made from just these declarations.
    pub fn is_of(&self, listing: &Listing) -> bool {
        let [old, new] = [&self.texts, &listing.declarations]
            .map(|blocks| blocks.iter().map(|block| (&block.variable, &block.text.text)));
        old.eq(new) && self.supplied == listing.supplied
    }

    pub fn acts_like(&self, other: &Self) -> bool {
        self.essence == other.essence && self.supplied == other.supplied
    }

    fn declare(&mut self, block: usize, declaration: Declaration) -> Result<()> {
        let Declaration { name, span, declared, .. } = declaration;
        if self.names.contains_key(&name) {
            return Err(span.error(format!("`{name}` is declared twice")));
        }
        let mut essence = span.text().to_owned();
        match declared {
            Declared::Type(written, invariant) => {
                let base = Checker::pure(self).resolve(written)?;
                let index = invariant.is_some().then_some(self.functions.len() as u32);
                if let Some((name, mut body)) = invariant {
                    body.ty = Type::Bool;
                    let parameters = vec![Parameter { name, ty: base.clone(), span }];
                    self.function(None, parameters, body, None, block)?;
                }
                let named = Arc::new(Named { name: name.clone(), base, invariant: index });
                self.types.push(named.clone());
                self.names.insert(name, Meaning::Type(Type::Named(named)));
            }
            Declared::Function { parameters, mut body, precondition } => {
                let checker = Checker::pure(self);
                let parameters = checker.fields(parameters)?;
                if let Op::Typed(result) = &body.op {
                    body.ty = checker.resolve((**result).clone())?;
                }
                self.names.insert(name.clone(), Meaning::Function(self.functions.len() as u32));
                self.function(Some(name), parameters, body, precondition, block)?;
            }
            Declared::Constant(value) => {
                let constant = self.valued(Checker::pure(self), &name, block, value)?;
                self.names.insert(name, Meaning::Constant(self.constants.len() as u32));
                self.constants.push(constant);
            }
            Declared::Variable(value) => {
                let variable = self.valued(Checker::new(self), &name, block, value)?;
                let inferred = !matches!(variable.value.op, Op::Typed(_));
                if inferred && !matches!(variable.ty, Type::Bool | Type::Int(..) | Type::Named(_)) {
                    let error = span.error(format!("`{name}` needs a type"));
                    return Err(error.help(format!("write `{name} : TYPE := VALUE`")));
                }
                essence = format!("{name} : {}", variable.ty);
                self.names.insert(name, Meaning::Variable(self.variables.len() as u32));
                self.variables.push(variable);
            }
            Declared::Invariant(mut condition) => {
                Checker::new(self).expect(&mut condition, &Type::Bool)?;
                self.invariants.push(condition);
            }
        }
        self.essence.push(essence);
        Ok(())
    }

    fn valued(
        &self,
        mut checker: Checker,
        name: &str,
        block: usize,
        mut value: Node,
    ) -> Result<Variable> {
        checker.expression(&mut value)?;
        let (ty, initial) = (value.ty.clone(), self.evaluate(&value)?);
        Ok(Variable { name: name.into(), ty, initial, block, value })
    }

    /// The body has its type already, so that it can call itself.
    fn function(
        &mut self,
        name: Option<String>,
        parameters: Vec<Parameter>,
        mut body: Node,
        mut precondition: Option<Node>,
        block: usize,
    ) -> Result<()> {
        let (index, result) = (self.functions.len(), body.ty.clone());
        let height = precondition.iter().fold(body.height(), |most, it| most.max(it.height()));
        let stand_in =
            Node { op: Op::Skip, parts: Vec::new(), span: body.span.clone(), ty: result.clone() };
        self.functions.push(Function {
            name,
            parameters,
            body: stand_in,
            precondition: None,
            height,
            block,
        });
        let mut checker = Checker::pure(self);
        self.functions[index].parameters.iter().for_each(|it| checker.bind(&it.name, &it.ty));
        checker.expect(&mut body, &result)?;
        precondition.iter_mut().try_for_each(|it| checker.expect(it, &Type::Bool))?;
        (self.functions[index].body, self.functions[index].precondition) = (body, precondition);
        Ok(())
    }

    /// Works out a checked expression, with the variables at their initial values.
    pub(super) fn evaluate(&self, node: &Node) -> Result<Data> {
        let reads = node.nodes().any(|it| matches!(it.op, Op::Variable(_)));
        let read = self.variables.iter().take_while(|_| reads);
        let store: Vec<_> = read.map(|it| it.initial.clone()).collect();
        Ok(Machine::new(self, &store, &[], &nothing_supplied, &mut ()).value(node)?)
    }

    /// The largest magnitude among the numbers and constants in the code.
    pub fn largest_in(&self, code: &Node) -> i64 {
        let magnitude = |node: &Node| match &node.op {
            Op::Literal(value) => value.int(),
            Op::Constant(index) => self.constants[*index as usize].initial.int().saturating_abs(),
            _ => 0,
        };
        code.nodes().map(magnitude).max().unwrap_or(0)
    }

    pub fn admits(&self, ty: &Type, data: &Data) -> bool {
        thread_local!(static NOWHERE: Span = Span { source: Arc::default(), range: 0..0 });
        NOWHERE.with(|at| {
            Machine::new(self, &[], &[], &nothing_supplied, &mut ()).conform(ty, data, at).is_ok()
        })
    }

    /// The inverse of [`Data::to_value`]. It also takes 0 and 1 for booleans, and quotes in `<>`.
    pub fn read(&self, ty: &Type, value: &Value) -> Option<Data> {
        let quote = |text: &str| match ty.shape() {
            Type::Quotes(quotes) => quotes.iter().copied().find(|it| it.name() == text),
            _ => None,
        };
        let data = match (value, ty.shape()) {
            (Value::Int(number @ (0 | 1)), Type::Bool) => Data::Bool(*number == 1),
            (Value::Int(number), _) => Data::Int(*number),
            (Value::Bool(truth), _) => Data::Bool(*truth),
            (Value::Text(text), _) => quote(text).map(Data::Quote).or_else(|| {
                let mut node = syntax::expression(&Snippet::new("", text)).ok()?;
                Checker::pure(self).expect(&mut node, ty).and_then(|()| self.evaluate(&node)).ok()
            })?,
        };
        self.admits(ty, &data).then_some(data)
    }
}
