//! Scopes and types: annotates a tree, learns what the data must be like, and finds the flaws for
//! which Neo4j would refuse a query.

mod clauses;
mod expressions;
mod functions;
mod nulls;
mod padding;
mod patterns;
mod projections;
mod schema;

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use mutrig_input::Source;
pub use nulls::needed;
pub use padding::pads;
pub use schema::{absorb, sampled, type_of};

use crate::syntax;
use crate::view::{Body, Expr, Schema, Slot, Statement, Type};

/// One statement by itself. Its spans refer to its own text.
pub struct Typed {
    pub text: String,
    pub statement: Statement,
    pub flaws: Vec<Flaw>,
}

impl Typed {
    pub fn read(text: String, known: &Schema) -> mutrig_input::Result<Self> {
        let source = Source::new("", &text);
        let mut statement = syntax::statements(&source)?
            .into_iter()
            .exactly_one()
            .map_err(|_| source.error(0, "expected one statement"))?;
        Ok(Self { flaws: check(&text, &mut statement, known), text, statement })
    }
}

/// Annotates the statement, and returns its flaws. `known` holds the types to start from.
pub fn check(text: &str, statement: &mut Statement, known: &Schema) -> Vec<Flaw> {
    let Body::Query(query) = &mut statement.body else { return Vec::new() };
    let schema = Schema { types: known.types.clone(), ..Schema::default() };
    let mut checker = Checker { text, schema, ..Checker::default() };
    // The first pass learns the types that the second writes into the tree.
    for _ in 0..2 {
        checker.flaws.clear();
        checker.query(query, &Scope::new(), clauses::Context::Statement);
        for (ty, likely) in std::mem::take(&mut checker.hints) {
            checker.unify(&ty, &likely);
        }
    }
    statement.schema = checker.schema;
    checker.flaws
}

/// A reason for which Neo4j would refuse a query.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flaw {
    UndefinedVariable,
    DeclaredAgain,
    WrongType,
    BadColumns,
    ImplicitGrouping,
    MisplacedClause,
    BadPattern,
    BadArgument,
}

#[derive(Clone, Default)]
struct Variable {
    ty: Type,
    nullable: bool,
    least: Option<i64>,
    /// The properties that a filter has shown it to have.
    present: BTreeSet<String>,
}

impl Variable {
    fn new(ty: Type, nullable: bool) -> Self {
        Self { ty, nullable, ..Self::default() }
    }
}

type Scope = BTreeMap<String, Variable>;

#[derive(Default)]
struct Checker<'a> {
    text: &'a str,
    schema: Schema,
    /// Types to assume where nothing else decides.
    hints: Vec<(Type, Type)>,
    flaws: Vec<Flaw>,
    scope: Scope,
    /// The variables of an outer query, which no `WITH` drops.
    imported: Scope,
    /// The text and the name of each column that a sort key may repeat.
    columns: Vec<(String, String)>,
    /// The projection has grouping keys, so each aggregate sees a row.
    grouped: bool,
    /// The type of the innermost `CASE`'s subject.
    subject: Type,
}

impl Checker<'_> {
    fn require(&mut self, holds: bool, flaw: Flaw) {
        if !holds {
            self.flaws.push(flaw);
        }
    }

    fn scoped<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.scope.clone();
        let result = check(self);
        self.scope = outer;
        result
    }

    fn declare(&mut self, name: &str, variable: Variable) {
        let fresh = self.scope.insert(name.into(), variable).is_none();
        self.require(fresh, Flaw::DeclaredAgain);
    }

    /// Checks an expression that must have the type.
    fn expect(&mut self, expr: &mut Expr, wanted: &Type) {
        self.expr(expr);
        self.agree(&expr.ty, wanted);
    }

    fn agree(&mut self, one: &Type, other: &Type) {
        let fits = self.unify(one, other);
        self.require(fits, Flaw::WrongType);
    }

    /// Like [`Self::agree`], but meeting an integer does not make a slot one.
    fn relate(&mut self, one: &Type, other: &Type) {
        self.agree(&widened(one), &widened(other));
    }

    fn unify(&mut self, one: &Type, other: &Type) -> bool {
        match (self.schema.resolve(one), self.schema.resolve(other)) {
            (Type::List(one), Type::List(other)) => self.unify(&one, &other),
            (Type::Open(slot), ty) | (ty, Type::Open(slot)) => {
                if let Some(ty) = held_by(&slot, ty) {
                    self.schema.types.insert(slot, ty);
                }
                true
            }
            (one, other) => one.fits(&other),
        }
    }

    /// The type of the elements of what must be a list.
    fn element(&mut self, list: &Type) -> Type {
        self.agree(list, &Type::list(Type::Any));
        match self.schema.resolve(list) {
            Type::List(element) => *element,
            _ => Type::Any,
        }
    }
}

fn widened(ty: &Type) -> Type {
    match ty {
        Type::Int => Type::Number,
        Type::List(element) => Type::list(widened(element)),
        _ => ty.clone(),
    }
}

/// The type that a slot gets by meeting another, if it learns anything.
fn held_by(slot: &Slot, ty: Type) -> Option<Type> {
    let element = Slot::Element(Box::new(slot.clone()));
    match ty {
        Type::Any | Type::Node(_) | Type::Relationship(_) | Type::Path => None,
        Type::Map(_) => Some(Type::Map(Some(slot.clone()))),
        _ if mentions(&ty, slot) => None,
        Type::List(inner) => {
            Some(Type::list(held_by(&element, *inner).unwrap_or(Type::Open(element))))
        }
        _ => Some(ty),
    }
}

fn mentions(ty: &Type, slot: &Slot) -> bool {
    match ty {
        Type::List(element) => mentions(element, slot),
        _ => matches!(ty, Type::Open(open) if open == slot),
    }
}

/// The type that holds the values of both.
fn common(one: Type, other: Type) -> Type {
    match (one, other) {
        (one, other) if one == other => one,
        (Type::List(one), Type::List(other)) => Type::list(common(*one, *other)),
        (Type::Node(_), Type::Node(_)) => Type::Node(Vec::new()),
        (Type::Relationship(_), Type::Relationship(_)) => Type::Relationship(None),
        (one, other) if one.is_number() && other.is_number() => Type::Number,
        _ => Type::Any,
    }
}
