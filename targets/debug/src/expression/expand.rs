//! Replaces the names of `[bind.let]` and of macros with what they stand for.

use mutrig_input::{Result, Snippet};

use super::builtin::ByteOrder;
use super::lexer::{Token, tokens};
use crate::firmware::{Macro, Name, Scope, Type};

const MAX_TOKENS: usize = 1000;
const MAX_REPLACEMENTS: usize = 1000;
const MAX_DEPTH: usize = 50;

/// Each token with its offset. What replaces a name has the offset of that name.
type Tokens = Vec<(Token, usize)>;

pub fn expand(text: &Snippet, scope: Scope<'_>) -> Result<Tokens> {
    let mut expander = Expander { text, scope, active: Vec::new(), replacements: 0 };
    expander.expand(&tokens(text, scope.firmware.architecture().pointer_bits())?, 0)
}

struct Expander<'a> {
    text: &'a Snippet,
    scope: Scope<'a>,
    /// The names that are being replaced, which stand for themselves meanwhile.
    active: Vec<String>,
    replacements: usize,
}

impl Expander<'_> {
    fn expand(&mut self, mut rest: &[(Token, usize)], depth: usize) -> Result<Tokens> {
        let mut result = Tokens::new();
        while let Some((token, offset)) = rest.split_off_first() {
            let is_qualified = match result.last() {
                Some((Token::Word(word), _)) => {
                    ["struct", "union", "enum"].contains(&word.as_str())
                }
                last => matches!(last, Some((Token::Sign("." | "->" | "::") | Token::File(_), _))),
            };
            if let Token::Word(name) = token
                && !is_qualified
                && !self.active.contains(name)
                && depth < MAX_DEPTH
                && let Some(body) = self.replace(name, *offset, &mut rest, depth)?
            {
                self.replacements += 1;
                self.active.push(name.clone());
                result.extend(self.expand(&body, depth + 1)?);
                self.active.pop();
            } else {
                result.push((token.clone(), *offset));
            }
            if result.len() > MAX_TOKENS || self.replacements > MAX_REPLACEMENTS {
                return Err(self
                    .text
                    .error(format!("the expression has more than {MAX_TOKENS} tokens")));
            }
        }
        Ok(result)
    }

    /// Takes a macro's arguments from `rest`.
    fn replace(
        &mut self,
        name: &str,
        offset: usize,
        rest: &mut &[(Token, usize)],
        depth: usize,
    ) -> Result<Option<Tokens>> {
        let (firmware, text) = (self.scope.firmware, self.text);
        let lex = |body: &Snippet| {
            let tokens = tokens(body, firmware.architecture().pointer_bits())?.into_iter();
            Ok(tokens.filter(|(token, _)| *token != Token::End).map(|(token, _)| (token, offset)))
        };
        if let Some(definition) = firmware.lets.iter().find(|it| it.name.text == name) {
            let bracket = |sign| [(Token::Sign(sign), offset)].into_iter();
            return Ok(Some(
                bracket("(").chain(lex(&definition.value)?).chain(bracket(")")).collect(),
            ));
        }
        let Some(Macro { parameters, body }) = self.find_macro(name, offset)? else {
            return Ok(None);
        };
        let unusable =
            |_| text.error_at(offset, format!("the macro `{name}` is no plain expression: {body}"));
        let body: Result<_> = lex(&Snippet::new(name, &body));
        let body = body.map_err(unusable)?;
        let Some(parameters) = parameters else { return Ok(Some(body.collect())) };
        let arguments =
            arguments(rest).filter(|it| it.len() == parameters.len()).ok_or_else(|| {
                text.error_at(
                    offset,
                    format!("the macro is used as `{name}({})`", parameters.join(", ")),
                )
            })?;
        let arguments = arguments.into_iter().map(|argument| self.expand(argument, depth + 1));
        let arguments = arguments.collect::<Result<Vec<_>>>()?;
        let substitute = |token: (Token, usize)| {
            let position = parameters
                .iter()
                .position(|it| matches!(&token.0, Token::Word(word) if word == it));
            position.map_or_else(|| vec![token], |position| arguments[position].clone())
        };
        Ok(Some(body.flat_map(substitute).collect()))
    }

    /// A macro may have been undefined since, so any other meaning of the name comes first.
    fn find_macro(&self, name: &str, offset: usize) -> Result<Option<Macro>> {
        let is_built_in = ["true", "false", "NULL"].contains(&name)
            || Type::KEYWORDS.contains(&name)
            || ByteOrder::named(name).is_some();
        let found = self.scope.macros(name);
        let plain = Name { file: None, path: vec![name.into()] };
        match found[..] {
            [] => Ok(None),
            _ if is_built_in || self.scope.look_up(&plain).is_ok() => Ok(None),
            [definition] => Ok(Some(definition.clone())),
            [one, other, ..] => {
                let message =
                    format!("the macro `{name}` is both `{}` and `{}`", one.body, other.body);
                Err(self.text.error_at(offset, message).help("write the value"))
            }
        }
    }
}

/// Takes a list in brackets, and splits it at its own commas.
fn arguments<'a>(rest: &mut &'a [(Token, usize)]) -> Option<Vec<&'a [(Token, usize)]>> {
    let (mut arguments, mut start, mut depth) = (Vec::new(), 1, 0);
    for (position, (token, _)) in rest.iter().enumerate() {
        match (token, depth) {
            (Token::Sign("("), _) => depth += 1,
            (_, 0) => return None,
            (Token::Sign(sign @ ("," | ")")), 1) => {
                arguments.extend(Some(&rest[start..position]).filter(|it| !it.is_empty()));
                start = position + 1;
                if *sign == ")" {
                    *rest = &rest[start..];
                    return Some(arguments);
                }
            }
            (Token::Sign(")"), _) => depth -= 1,
            _ => {}
        }
    }
    None
}
