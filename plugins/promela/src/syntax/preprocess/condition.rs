//! The conditions of `#if` and `#elif`, which are expressions of C.

use mutrig_input::Result;

use super::Preprocessor;
use crate::syntax::token::{Kind, Token};
use crate::syntax::{Binary, MAX_NESTING};

impl<'a> Preprocessor<'a> {
    pub(super) fn holds(&mut self, directive: &Token, mut rest: &[Token<'a>]) -> Result<bool> {
        if let "ifdef" | "ifndef" = directive.text {
            let defined = self.macros.contains_key(self.macro_name(directive, rest)?);
            return Ok(defined == (directive.text == "ifdef"));
        }
        let mut tokens = Vec::new();
        while let [first, after @ ..] = rest {
            let (name, after) = match (first.text, after) {
                (
                    "defined",
                    [Token { text: "(", .. }, name, Token { text: ")", .. }, after @ ..],
                )
                | ("defined", [name, after @ ..]) => (Some(name.text), after),
                _ => (None, after),
            };
            let known = name.map(|name| if self.macros.contains_key(name) { "1" } else { "0" });
            tokens.push(known.map_or(*first, |text| Token { kind: Kind::Number, text, ..*first }));
            rest = after;
        }
        let tokens = self.expand(tokens)?;
        let mut condition = Condition { rest: &tokens };
        let value = condition.choice(0).filter(|_| condition.rest.is_empty());
        let message = "the condition is not an integer expression with a value";
        Ok(value.flatten().ok_or_else(|| self.files.error(directive.span, message))? != 0)
    }
}

/// `None` after a division by zero, which is harmless in an operand that is not needed.
type Value = Option<i64>;

/// Each method gives `None` if the tokens are malformed.
struct Condition<'t, 'a> {
    rest: &'t [Token<'a>],
}

impl Condition<'_, '_> {
    fn eat(&mut self, text: &str) -> Option<()> {
        self.rest.first().filter(|token| token.text == text)?;
        self.rest.split_off_first().map(drop)
    }

    fn choice(&mut self, depth: usize) -> Option<Value> {
        let condition = self.binary(0, depth)?;
        if self.eat("?").is_none() {
            return Some(condition);
        }
        let then = self.choice(depth + 1)?;
        self.eat(":")?;
        let otherwise = self.choice(depth + 1)?;
        Some(condition.and_then(|condition| if condition != 0 { then } else { otherwise }))
    }

    fn binary(&mut self, above: u8, depth: usize) -> Option<Value> {
        let mut left = self.operand(depth)?;
        while let Some(op) = self.rest.first().and_then(|token| Binary::of_code(token.text))
            && op.precedence() > above
        {
            self.rest.split_off_first();
            let right = self.binary(op.precedence(), depth)?;
            left = left.and_then(|left| apply(op, left, right));
        }
        Some(left)
    }

    fn operand(&mut self, depth: usize) -> Option<Value> {
        let token = self.rest.split_off_first().filter(|_| depth < MAX_NESTING)?;
        Some(match (token.kind, token.text) {
            (Kind::Number, text) => Some(integer(text)?),
            (Kind::Character, _) => Some(token.character().into()),
            (Kind::Word, _) => Some(0),
            (_, "(") => self.choice(depth + 1).filter(|_| self.eat(")").is_some())?,
            (_, "+") => self.operand(depth + 1)?,
            (_, "-") => self.operand(depth + 1)?.map(i64::wrapping_neg),
            (_, "~") => self.operand(depth + 1)?.map(|value| !value),
            (_, "!") => self.operand(depth + 1)?.map(|value| (value == 0).into()),
            (_, "!!") => self.operand(depth + 1)?.map(|value| (value != 0).into()),
            _ => return None,
        })
    }
}

fn integer(text: &str) -> Value {
    let text = text.to_ascii_lowercase();
    let text = text.trim_end_matches(['u', 'l']);
    let octal_or_decimal = (text, if text.starts_with('0') { 8 } else { 10 });
    let (digits, radix) = text.strip_prefix("0x").map_or(octal_or_decimal, |digits| (digits, 16));
    i64::from_str_radix(digits, radix).ok()
}

fn apply(op: Binary, left: i64, right: Value) -> Value {
    Some(match op {
        Binary::And => (left != 0 && right? != 0).into(),
        Binary::Or => (left != 0 || right? != 0).into(),
        Binary::Add => left.wrapping_add(right?),
        Binary::Subtract => left.wrapping_sub(right?),
        Binary::Multiply => left.wrapping_mul(right?),
        Binary::Divide => left.checked_div(right?)?,
        Binary::Remainder => left.checked_rem(right?)?,
        Binary::ShiftLeft => left.checked_shl(right?.try_into().ok()?)?,
        Binary::ShiftRight => left.checked_shr(right?.try_into().ok()?)?,
        Binary::BitAnd => left & right?,
        Binary::BitXor => left ^ right?,
        Binary::BitOr => left | right?,
        Binary::Less => (left < right?).into(),
        Binary::AtMost => (left <= right?).into(),
        Binary::Greater => (left > right?).into(),
        Binary::AtLeast => (left >= right?).into(),
        Binary::Equal => (left == right?).into(),
        Binary::Unequal => (left != right?).into(),
        _ => return None,
    })
}
