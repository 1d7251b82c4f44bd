use mutrig_input::Result;
use mutrig_sdk::views::ccs::Sign::{self, *};
use mutrig_sdk::views::ccs::{Expression, Operation};
use mutrig_sdk::{Span, Value};

use super::lexer::Kind;
use super::{Parser, error};

/// `!x = 1` denies the comparison, as `not x = 1` does in VDM.
const COMPARISON: u8 = 2;
const TIGHTEST: u8 = 5;

/// The spellings of C and VDM are there so that faults read as they do for other models.
fn sign(text: &str) -> Option<(Sign, u8)> {
    Some(match text {
        "|" | "||" | "or" => (Or, 0),
        "&" | "&&" | "and" => (And, 1),
        "=" | "==" => (Equal, COMPARISON),
        "<>" | "!=" => (Unequal, COMPARISON),
        "<" => (Less, COMPARISON),
        "<=" => (AtMost, COMPARISON),
        ">" => (Greater, COMPARISON),
        ">=" => (AtLeast, COMPARISON),
        "+" => (Plus, 3),
        "-" => (Minus, 3),
        "*" => (Times, 4),
        "/" | "div" => (Divide, 4),
        "%" | "rem" => (Remainder, 4),
        "mod" => (Modulo, 4),
        _ => return None,
    })
}

impl Parser<'_> {
    pub(super) fn expression(&mut self) -> Result<usize> {
        self.above(0)
    }

    fn above(&mut self, lowest: u8) -> Result<usize> {
        self.nested(|parser| {
            let first = parser.peek(0).span;
            let mut left = parser.operand()?;
            while let Some((sign, level)) = sign(parser.text(0)).filter(|it| it.1 >= lowest) {
                parser.descend()?;
                let at = parser.take();
                let operands = [left, parser.above(level + 1)?];
                left = parser.add_expression(first, Operation::Binary { sign, at, operands });
            }
            Ok(left)
        })
    }

    fn operand(&mut self) -> Result<usize> {
        let (kind, text) = (self.peek(0).kind.clone(), self.text(0));
        if !matches!(kind, Kind::Word | Kind::Number | Kind::Text(_))
            && !["(", "!", "-"].contains(&text)
        {
            return Err(self.expected("a value"));
        }
        let first = self.take();
        let operation = match (kind, text) {
            (_, "(") => {
                let inner = self.expression()?;
                return self.close(first).map(|()| inner);
            }
            (_, "!" | "not") => Operation::Not(self.above(COMPARISON)?),
            (_, "-") => Operation::Negate(self.above(TIGHTEST)?),
            (_, "TRUE" | "true") => Operation::Literal(Value::Bool(true)),
            (_, "FALSE" | "false") => Operation::Literal(Value::Bool(false)),
            (Kind::Text(text), _) => Operation::Literal(Value::Text(text)),
            (Kind::Number, _) => {
                let (digits, radix) = text.strip_prefix("0x").map_or((text, 10), |hex| (hex, 16));
                let wrong =
                    |_| error(self.source, first, format!("`{text}` is no integer of 64 bits"));
                Operation::Literal(Value::Int(i64::from_str_radix(digits, radix).map_err(wrong)?))
            }
            _ => Operation::Variable,
        };
        Ok(self.add_expression(first, operation))
    }

    fn add_expression(&mut self, first: Span, operation: Operation) -> usize {
        self.ccs.expressions.push(Expression { span: self.since(first), operation });
        self.ccs.expressions.len() - 1
    }
}
