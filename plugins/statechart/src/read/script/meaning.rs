//! What JavaScript means, in the guard and action language.

use mutrig_sdk::Span;
use mutrig_sdk::views::chart::{self, Code};
use mutrig_vdm::quote;

use super::EMIT;
use super::syntax::{Expression, Refusal, Statement};
use super::variables::{Variables, word};

type Result<T> = std::result::Result<T, Refusal>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Type {
    Number,
    Truth,
    Text,
}

struct Term {
    text: String,
    kind: Type,
    /// How tightly it binds, from 0 for `if` up to [`ATOM`].
    level: u8,
}

const OR: u8 = 1;
const AND: u8 = 2;
const NOT: u8 = 3;
const RELATION: u8 = 4;
const SUM: u8 = 5;
const PRODUCT: u8 = 6;
const ATOM: u8 = 7;

impl Term {
    fn new(kind: Type, level: u8, text: impl Into<String>) -> Self {
        Self { text: text.into(), kind, level }
    }

    fn join(kind: Type, level: u8, left: &Self, operator: &str, right: &Self) -> Self {
        let left = left.within(level + u8::from(level == RELATION));
        Self::new(kind, level, format!("{left} {operator} {}", right.within(level + 1)))
    }

    fn choice(condition: &Self, then: &Self, otherwise: &Self) -> Result<Self> {
        let text =
            format!("if {} then {} else {}", condition.text, then.within(OR), otherwise.text);
        (then.kind == otherwise.kind).then(|| Self::new(then.kind, 0, text)).ok_or(Refusal::Mixed)
    }

    fn within(&self, level: u8) -> String {
        if self.level < level { format!("({})", self.text) } else { self.text.clone() }
    }

    fn number(self) -> Result<Self> {
        let text = format!("if {} then 1 else 0", self.text);
        match self.kind {
            Type::Number => Ok(self),
            Type::Truth => Ok(Self::new(Type::Number, 0, text)),
            Type::Text => Err(Refusal::Mixed),
        }
    }
}

pub struct Meaning<'a> {
    variables: &'a mut Variables,
    scope: &'a str,
    script: &'a str,
}

impl<'a> Meaning<'a> {
    pub fn new(variables: &'a mut Variables, scope: &'a str, script: &'a str) -> Self {
        Self { variables, scope, script }
    }

    pub fn step(&mut self, statement: &Statement, span: Span) -> Result<chart::Statement> {
        Ok(match statement {
            Statement::Call(function, arguments)
                if function == EMIT
                    && let [Expression::Text(name)] = &arguments[..] =>
            {
                chart::Statement::Emit(name.clone())
            }
            _ => chart::Statement::Code(Code { text: self.statement(statement)?, span }),
        })
    }

    pub fn condition(&mut self, expression: &Expression) -> Result<String> {
        Ok(self.truth(expression)?.text)
    }

    pub fn kind(&mut self, expression: &Expression) -> Option<Type> {
        match expression {
            Expression::Unary("!", _) => Some(Type::Truth),
            _ => self.value(expression).ok().map(|it| it.kind),
        }
    }

    /// The variable and its new value.
    pub fn assigned(&mut self, name: &str, value: &Expression) -> Result<(String, String)> {
        let (value, variable) = (self.value(value)?, self.variable(name)?);
        (variable.kind == value.kind).then_some((variable.text, value.text)).ok_or(Refusal::Mixed)
    }

    fn statement(&mut self, statement: &Statement) -> Result<String> {
        Ok(match statement {
            Statement::Assign(name, value) => {
                self.assigned(name, value).map(|(name, value)| format!("{name} := {value}"))?
            }
            Statement::If(condition, then, otherwise) => {
                let head = format!("if {} then {}", self.condition(condition)?, self.block(then)?);
                if otherwise.is_empty() {
                    head
                } else {
                    format!("{head} else {}", self.block(otherwise)?)
                }
            }
            Statement::Call(function, arguments) => match &arguments[..] {
                [Expression::Text(name), arguments @ ..] if function == EMIT => {
                    let arguments = arguments.iter().map(|it| Ok(self.value(it)?.text));
                    format!(
                        "{}({})",
                        quote(name),
                        arguments.collect::<Result<Vec<_>>>()?.join(", ")
                    )
                }
                _ => return Err(Refusal::Unsupported(format!("{function}(…)"))),
            },
        })
    }

    fn block(&mut self, statements: &[Statement]) -> Result<String> {
        let texts = statements.iter().map(|it| self.statement(it)).collect::<Result<Vec<_>>>()?;
        Ok(if texts.is_empty() { "skip".into() } else { format!("({})", texts.join("; ")) })
    }

    fn variable(&self, name: &str) -> Result<Term> {
        let variable = self.variables.find(self.scope, self.script, name);
        let term = variable.and_then(|it| Some(Term::new(it.kind?, ATOM, &it.name)));
        term.ok_or_else(|| Refusal::Undefined(name.into()))
    }

    fn text(&mut self, text: &str) -> Term {
        self.variables.words.insert(word(text));
        Term::new(Type::Text, ATOM, word(text))
    }

    /// Whether the value is truthy.
    fn truth(&mut self, expression: &Expression) -> Result<Term> {
        if let Expression::Binary(operator @ ("&&" | "||"), operands) = expression {
            let (operator, level) = if *operator == "&&" { ("and", AND) } else { ("or", OR) };
            let (left, right) = (self.truth(&operands[0])?, self.truth(&operands[1])?);
            return Ok(Term::join(Type::Truth, level, &left, operator, &right));
        }
        let value = self.value(expression)?;
        Ok(self.truthy(&value))
    }

    fn truthy(&mut self, value: &Term) -> Term {
        let falsy = match value.kind {
            Type::Truth => return Term::new(Type::Truth, value.level, &value.text),
            Type::Number => Term::new(Type::Number, ATOM, "0"),
            Type::Text => self.text(""),
        };
        Term::join(Type::Truth, RELATION, value, "<>", &falsy)
    }

    fn number(&mut self, expression: &Expression) -> Result<Term> {
        self.value(expression)?.number()
    }

    fn value(&mut self, expression: &Expression) -> Result<Term> {
        Ok(match expression {
            Expression::Number(number) => Term::new(Type::Number, ATOM, number.to_string()),
            Expression::Truth(truth) => Term::new(Type::Truth, ATOM, truth.to_string()),
            Expression::Text(text) => self.text(text),
            Expression::Name(name) => self.variable(name)?,
            Expression::Unary("!", operand) => {
                Term::new(Type::Truth, NOT, format!("not {}", self.truth(operand)?.within(ATOM)))
            }
            Expression::Unary("-", operand) => {
                Term::new(Type::Number, SUM, format!("-{}", self.number(operand)?.within(ATOM)))
            }
            Expression::Unary(_, operand) => self.number(operand)?,
            Expression::Binary(operator, operands) => {
                let (left, right) = (self.value(&operands[0])?, self.value(&operands[1])?);
                binary(operator, left, right)?
            }
            Expression::Conditional(parts) => Term::choice(
                &self.truth(&parts[0])?,
                &self.value(&parts[1])?,
                &self.value(&parts[2])?,
            )?,
            Expression::Call(function, arguments) => self.call(function, arguments)?,
        })
    }

    fn call(&mut self, function: &str, arguments: &[Expression]) -> Result<Term> {
        let number = |level, text: String| Term::new(Type::Number, level, text);
        Ok(match (function, arguments) {
            ("In", [Expression::Text(state)]) => Term::new(Type::Truth, ATOM, quote(state)),
            ("Math.abs", [value]) => {
                number(SUM, format!("abs {}", self.number(value)?.within(ATOM)))
            }
            ("Math.trunc" | "Math.floor", [Expression::Binary("/", operands)]) => {
                let (left, right) = (self.number(&operands[0])?, self.number(&operands[1])?);
                // `div` rounds towards zero, and `mod` has the sign of the divisor.
                let rest = Term::join(Type::Number, PRODUCT, &left, "mod", &right);
                let floor = Term::join(Type::Number, SUM, &left, "-", &rest);
                let left = if function == "Math.floor" { &floor } else { &left };
                short(Term::join(Type::Number, PRODUCT, left, "div", &right))?
            }
            ("Math.min" | "Math.max", [one, other]) => {
                let (one, other) = (self.number(one)?, self.number(other)?);
                let order = if function == "Math.min" { "<" } else { ">" };
                short(Term::choice(
                    &Term::join(Type::Truth, RELATION, &one, order, &other),
                    &one,
                    &other,
                )?)?
            }
            _ => return Err(Refusal::Unsupported(format!("{function}(…)"))),
        })
    }
}

/// A translation that repeats its operands doubles in length with each level.
fn short(term: Term) -> Result<Term> {
    if term.text.len() > 100_000 { Err(Refusal::TooDeep) } else { Ok(term) }
}

fn binary(operator: &str, left: Term, right: Term) -> Result<Term> {
    let (kind, level, written) = match operator {
        // These give one of their operands, which is a boolean only if both are.
        "&&" | "||" if (left.kind, right.kind) != (Type::Truth, Type::Truth) => {
            return Err(Refusal::Mixed);
        }
        "&&" => (Type::Truth, AND, "and"),
        "||" => (Type::Truth, OR, "or"),
        "===" | "!==" if left.kind != right.kind => {
            return Ok(Term::new(Type::Truth, ATOM, (operator == "!==").to_string()));
        }
        "==" | "===" => (Type::Truth, RELATION, "="),
        "!=" | "!==" => (Type::Truth, RELATION, "<>"),
        "+" | "-" => (Type::Number, SUM, operator),
        "*" => (Type::Number, PRODUCT, "*"),
        "%" => (Type::Number, PRODUCT, "rem"),
        "/" => return Err(Refusal::Fraction),
        _ => (Type::Truth, RELATION, operator),
    };
    let as_they_are = matches!(written, "and" | "or" | "=" | "<>") && left.kind == right.kind;
    let (left, right) = if as_they_are { (left, right) } else { (left.number()?, right.number()?) };
    Ok(Term::join(kind, level, &left, written, &right))
}
