//! Defining macros and expanding them.

use std::rc::Rc;

use mutrig_input::Result;

use super::Preprocessor;
use crate::syntax::Span;
use crate::syntax::token::{Gap, Kind, Token, tokens};

pub struct Macro<'a> {
    definition: Rc<Definition<'a>>,
    /// Its expansion is being read, so that its name does not expand again.
    busy: bool,
}

struct Definition<'a> {
    /// `None` for a macro that is used without parentheses.
    parameters: Option<Vec<&'a str>>,
    /// The last parameter takes all the remaining arguments.
    variadic: bool,
    body: Vec<Token<'a>>,
}

/// The tokens that are yet to be read, the next one last.
struct Input<'a> {
    tokens: Vec<Token<'a>>,
    /// Each busy macro, with the number of tokens that are left when its expansion is over.
    busy: Vec<(&'a str, usize)>,
}

impl<'a> Preprocessor<'a> {
    pub(super) fn define(&mut self, directive: &Token, rest: &[Token<'a>]) -> Result<()> {
        let name = self.macro_name(directive, rest)?;
        let mut definition = Definition { parameters: None, variadic: false, body: Vec::new() };
        let mut body = &rest[1..];
        if let [open @ Token { text: "(", gap: Gap::None, .. }, rest @ ..] = body {
            let malformed = || self.files.error(open.span, "expected parameters, as in `(a, b)`");
            let close = rest.iter().position(|token| token.text == ")").ok_or_else(malformed)?;
            let mut parameters = Vec::new();
            for parameter in rest[..close].split(|token| token.text == ",").filter(|_| close > 0) {
                parameters.push(match parameter {
                    [Token { text: "...", .. }] => "__VA_ARGS__",
                    [name] | [name, Token { text: "...", .. }] => name.text,
                    _ => return Err(malformed()),
                });
            }
            definition.variadic = close > 0 && rest[close - 1].text == "...";
            definition.parameters = Some(parameters);
            body = &rest[close + 1..];
        }
        definition.body = body.to_vec();
        self.macros.insert(name, Macro { definition: definition.into(), busy: false });
        Ok(())
    }

    pub(super) fn expand(&mut self, mut tokens: Vec<Token<'a>>) -> Result<Vec<Token<'a>>> {
        let mut output = Vec::with_capacity(tokens.len());
        tokens.reverse();
        let mut input = Input { tokens, busy: Vec::new() };
        while let Some(token) = self.next(&mut input) {
            let called = input.tokens.last().is_some_and(|next| next.text == "(");
            let definition = (self.macros.get(token.text).filter(|_| !token.spent))
                .filter(|found| called || found.definition.parameters.is_none())
                .map(|found| found.definition.clone());
            let Some(definition) = definition else {
                output.push(self.built_in(token));
                continue;
            };
            let (arguments, call) = self.arguments(&token, &definition, &mut input)?;
            let mut expansion = self.nested(call, |this| this.fill(&definition, &arguments))?;
            Token::substitute(&mut expansion, call, token.gap);
            if let (true, Some(next)) = (expansion.is_empty(), input.tokens.last_mut()) {
                next.gap = next.gap.max(token.gap);
            }
            self.set_busy(token.text, true);
            input.busy.push((token.text, input.tokens.len()));
            input.tokens.extend(expansion.iter().rev());
        }
        Ok(output)
    }

    fn next(&mut self, input: &mut Input<'a>) -> Option<Token<'a>> {
        while let Some((name, _)) = input.busy.pop_if(|(_, left)| *left == input.tokens.len()) {
            self.set_busy(name, false);
        }
        let mut token = input.tokens.pop()?;
        token.spent |= self.macros.get(token.text).is_some_and(|found| found.busy);
        Some(token)
    }

    fn set_busy(&mut self, name: &str, busy: bool) {
        if let Some(found) = self.macros.get_mut(name) {
            found.busy = busy;
        }
    }

    fn built_in(&self, token: Token<'a>) -> Token<'a> {
        let at = || self.files.position(token.span);
        match token.text {
            "__LINE__" => self.made(token, Kind::Number, at().line.to_string()),
            "__FILE__" => self.made(token, Kind::String, format!("{:?}", at().file)),
            _ => token,
        }
    }

    /// A token that is spelled nowhere, in the place of another.
    fn made(&self, place: Token<'a>, kind: Kind, text: String) -> Token<'a> {
        let spelled = Span { opens: false, closes: false, ..place.spelled };
        Token { kind, text: self.texts.alloc(text), spelled, spent: false, ..place }
    }

    /// Reads the arguments of a call, and gives them with the span of the whole call.
    fn arguments(
        &mut self,
        name: &Token<'a>,
        definition: &Definition,
        input: &mut Input<'a>,
    ) -> Result<(Vec<Vec<Token<'a>>>, Span)> {
        let Some(parameters) = &definition.parameters else { return Ok((Vec::new(), name.span)) };
        self.next(input);
        let (mut arguments, mut argument, mut depth) = (Vec::new(), Vec::new(), 0);
        let close = loop {
            let Some(token) = self.next(input) else {
                let message = format!("the call of the macro `{}` has no `)`", name.text);
                return Err(self.files.error(name.span, message));
            };
            self.budget.spend(1, &self.files, name.span)?;
            let rest = definition.variadic && arguments.len() + 1 == parameters.len();
            match token.text {
                ")" if depth == 0 => break token,
                "," if depth == 0 && !rest => arguments.push(std::mem::take(&mut argument)),
                text => {
                    depth += i32::from(text == "(") - i32::from(text == ")");
                    argument.push(token);
                }
            }
        };
        if !(parameters.is_empty() && arguments.is_empty() && argument.is_empty()) {
            arguments.push(argument);
        }
        if definition.variadic && arguments.len() + 1 == parameters.len() {
            arguments.push(Vec::new());
        }
        let (wanted, given) = (parameters.len(), arguments.len());
        if wanted != given {
            let message = format!("`{}` takes {wanted} arguments, not {given}", name.text);
            return Err(self.files.error(name.span, message));
        }
        Ok((arguments, name.span.to(close.span)))
    }

    /// The body of a macro with its arguments put in, and `#` and `##` applied.
    fn fill(
        &mut self,
        definition: &Definition<'a>,
        arguments: &[Vec<Token<'a>>],
    ) -> Result<Vec<Token<'a>>> {
        let parameters = definition.parameters.as_deref().unwrap_or_default();
        let argument = |token: &Token| {
            parameters.iter().position(|&name| name == token.text).map(|index| &arguments[index])
        };
        let mut output: Vec<Token> = Vec::new();
        // Where the left operand of a `##` would start.
        let mut operand = 0;
        let mut body = definition.body.iter().peekable();
        while let Some(mut token) = body.next() {
            let pasted = token.text == "##" && body.peek().is_some();
            if pasted {
                token = body.next().unwrap_or(token);
            } else {
                operand = output.len();
            }
            let raw = pasted || body.peek().is_some_and(|next| next.text == "##");
            let quoted = body.next_if(|next| token.text == "#" && argument(next).is_some());
            let mut piece = match (quoted.and_then(argument), argument(token)) {
                (Some(quoted), _) => vec![self.made(*token, Kind::String, quote(quoted))],
                (_, Some(argument)) if raw => argument.clone(),
                (_, Some(argument)) => self.expand(argument.clone())?,
                _ => vec![*token],
            };
            self.budget.spend(piece.len() + 1, &self.files, token.span)?;
            if let Some(first) = piece.first_mut() {
                first.gap = token.gap;
            }
            match output[operand..].last().copied().filter(|_| pasted) {
                // `, ## __VA_ARGS__` drops the comma when there are no arguments.
                Some(Token { text: ",", .. }) if piece.is_empty() => drop(output.pop()),
                Some(left) if left.text != "," && !piece.is_empty() => {
                    output.pop();
                    piece[0] = self.paste(left, piece[0])?;
                }
                _ => {}
            }
            output.extend(piece);
        }
        Ok(output)
    }

    fn paste(&mut self, left: Token<'a>, right: Token) -> Result<Token<'a>> {
        let text = [left.text, right.text].concat();
        self.budget.spend(text.len(), &self.files, left.span)?;
        match tokens(&text, 0)[..] {
            [Token { kind, .. }, _] => Ok(self.made(left, kind, text)),
            _ => {
                Err(self.files.error(left.span, format!("`##` makes `{text}`, which is no token")))
            }
        }
    }
}

/// The string that `#` makes of an argument. It is only ever printed, so a long one is cut.
fn quote(tokens: &[Token]) -> String {
    let spaced = tokens.iter().flat_map(|t| [if t.gap == Gap::None { "" } else { " " }, t.text]);
    format!("{:?}", spaced.flat_map(str::chars).take(200).collect::<String>().trim_start())
}
