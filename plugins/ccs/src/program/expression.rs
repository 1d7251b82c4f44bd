use mutrig_input::Result;
use mutrig_sdk::views::ccs::{Ccs, Operation, Sign};
use mutrig_sdk::{Span, Value};

#[derive(PartialEq, Eq, Hash)]
pub enum Expr {
    Literal(Value),
    Variable(u32),
    Not(Box<Expr>),
    Binary(Sign, Box<[Expr; 2]>),
}

/// Why an expression has no value.
#[derive(Debug, thiserror::Error)]
pub enum Undefined {
    #[error("a variable has no value yet")]
    Unbound,
    #[error("expected {0}, but the value is {shown}", shown = shown(.1))]
    Type(&'static str, Value),
    #[error("division by zero")]
    ByZero,
    #[error("the result does not fit into 64 bits")]
    Overflow,
}

type Values<'a> = &'a dyn Fn(u32) -> Option<Value>;

impl Expr {
    /// `variable` gives the number of a name.
    pub fn of(
        view: &Ccs,
        index: usize,
        variable: &mut dyn FnMut(Span) -> Result<u32>,
    ) -> Result<Self> {
        let mut of = |index| Self::of(view, index, variable);
        Ok(match view.expressions[index].operation {
            Operation::Literal(ref value) => Self::Literal(value.clone()),
            Operation::Variable => Self::Variable(variable(view.expressions[index].span)?),
            Operation::Not(inner) => Self::Not(of(inner)?.into()),
            Operation::Negate(inner) => match of(inner)? {
                Self::Literal(Value::Int(number)) => Self::Literal(Value::Int(-number)),
                inner => Self::Binary(Sign::Minus, [Self::Literal(Value::Int(0)), inner].into()),
            },
            Operation::Binary { sign, operands: [left, right], .. } => {
                Self::Binary(sign, [of(left)?, of(right)?].into())
            }
        })
    }

    /// The first that it reads.
    pub fn variable(&self) -> Option<u32> {
        match self {
            Self::Literal(_) => None,
            Self::Variable(variable) => Some(*variable),
            Self::Not(inner) => inner.variable(),
            Self::Binary(_, operands) => operands.iter().find_map(Self::variable),
        }
    }

    pub fn value(&self, values: Values) -> std::result::Result<Value, Undefined> {
        match self {
            Self::Literal(value) => Ok(value.clone()),
            Self::Variable(variable) => values(*variable).ok_or(Undefined::Unbound),
            Self::Not(inner) => Ok(Value::Bool(!inner.truth(values)?)),
            Self::Binary(sign, operands) => {
                let [left, right] = &**operands;
                match sign {
                    Sign::And => Ok(Value::Bool(left.truth(values)? && right.truth(values)?)),
                    Sign::Or => Ok(Value::Bool(left.truth(values)? || right.truth(values)?)),
                    _ => apply(*sign, left.value(values)?, right.value(values)?),
                }
            }
        }
    }

    pub fn truth(&self, values: Values) -> std::result::Result<bool, Undefined> {
        match self.value(values)? {
            Value::Bool(truth) => Ok(truth),
            other => Err(Undefined::Type("TRUE or FALSE", other)),
        }
    }
}

fn apply(sign: Sign, left: Value, right: Value) -> std::result::Result<Value, Undefined> {
    let texts = matches!((&left, &right), (Value::Text(_), Value::Text(_)));
    let order = left.cmp(&right);
    let integers = match (left, right) {
        (Value::Int(left), Value::Int(right)) => Ok((left, right)),
        (Value::Int(_), other) | (other, _) => Err(Undefined::Type("an integer", other)),
    };
    let truth = match sign {
        Sign::Equal => order.is_eq(),
        Sign::Unequal => order.is_ne(),
        _ if !sign.compares() => {
            return integers.and_then(|(left, right)| calculate(sign, left, right));
        }
        _ if !texts && let Err(wrong) = integers => return Err(wrong),
        Sign::Less => order.is_lt(),
        Sign::AtMost => order.is_le(),
        Sign::Greater => order.is_gt(),
        _ => order.is_ge(),
    };
    Ok(Value::Bool(truth))
}

fn calculate(sign: Sign, left: i64, right: i64) -> std::result::Result<Value, Undefined> {
    let result = match sign {
        Sign::Plus => left.checked_add(right),
        Sign::Minus => left.checked_sub(right),
        Sign::Times => left.checked_mul(right),
        _ if right == 0 => return Err(Undefined::ByZero),
        Sign::Divide => left.checked_div(right),
        _ => {
            let rest = left.wrapping_rem(right);
            let wraps = sign == Sign::Modulo && rest != 0 && (rest < 0) != (right < 0);
            Some(if wraps { rest + right } else { rest })
        }
    };
    result.map(Value::Int).ok_or(Undefined::Overflow)
}

/// A value as a model writes it.
pub fn shown(value: &Value) -> String {
    match value {
        Value::Bool(truth) => if *truth { "TRUE" } else { "FALSE" }.into(),
        Value::Int(number) => number.to_string(),
        Value::Text(text) => format!("{text:?}"),
    }
}
