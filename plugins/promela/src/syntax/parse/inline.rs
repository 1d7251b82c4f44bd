//! Inlines: named blocks whose parameters are replaced word for word.

use std::mem::replace;

use mutrig_input::{Diagnostic, Result};

use super::{PARENTHESES, Parser};
use crate::syntax::token::{Kind, Token};
use crate::syntax::{BlockKind, Name, Reference, StatementKind};

pub struct Inline<'a> {
    parameters: Vec<Name>,
    /// With its braces.
    body: Vec<Token<'a>>,
}

pub struct Call<'a> {
    name: &'a str,
    /// The variable that `return` assigns.
    result: Option<Reference>,
}

impl<'a> Parser<'_, 'a> {
    pub(super) fn define_inline(&mut self) -> Result<()> {
        self.next();
        let (text, name) = (self.peek(), self.name()?);
        let parameters = self.between(PARENTHESES, |this| match this.peek() {
            ")" => Ok(Vec::new()),
            _ => this.list(Self::name),
        })?;
        let start = self.at;
        self.expect("{")?;
        self.pass_until(&["}"])?;
        self.next();
        let body = self.tokens[start..self.at].to_vec();
        match self.inlines.insert(text, Inline { parameters, body }) {
            Some(_) => Err(self.files.error(name.span, format!("`{text}` is defined twice"))),
            None => Ok(()),
        }
    }

    /// Moves to the first of `ends` that is in no brackets. The last of them closes a bracket.
    fn pass_until(&mut self, ends: &[&str]) -> Result<()> {
        let (opening, mut depth) = (self.previous().span, 0);
        let close = ends[ends.len() - 1];
        let open = if close == "}" { "{" } else { "(" };
        while depth > 0 || !ends.contains(&self.peek()) {
            let token = self.next();
            if token.kind == Kind::End {
                return Err(self.files.error(opening, format!("no `{close}` follows")));
            }
            depth += i32::from(token.text == open) - i32::from(token.text == close);
        }
        Ok(())
    }

    pub(super) fn at_call(&self) -> bool {
        self.inlines.contains_key(self.peek())
    }

    pub(super) fn call(&mut self, result: Option<Reference>) -> Result<StatementKind> {
        let (text, name) = (self.peek(), self.word());
        let arguments = self.between(PARENTHESES, |this| match this.peek() {
            ")" => Ok(Vec::new()),
            _ => this.list(|this| {
                let start = this.at;
                this.pass_until(&[",", ")"])?;
                Ok(start..this.at)
            }),
        })?;
        let inline = &self.inlines[text];
        let (wanted, given) = (inline.parameters.len(), arguments.len());
        if wanted != given {
            let message = format!("`{text}` takes {wanted} arguments, not {given}");
            return Err(self.files.error(name.span, message));
        } else if self.calls.iter().any(|call| call.name == text) {
            return Err(self.files.error(name.span, format!("the inline `{text}` calls itself")));
        }
        let mut tokens = Vec::with_capacity(inline.body.len() + 1);
        for token in &inline.body {
            let start = tokens.len();
            match inline.parameters.iter().position(|name| name.text == token.text) {
                Some(index) => {
                    tokens.extend(&self.tokens[arguments[index].clone()]);
                    Token::substitute(&mut tokens[start..], token.span, token.gap);
                }
                None => tokens.push(*token),
            }
            self.budget.spend(tokens.len() - start, self.files, name.span)?;
        }
        tokens.push(*self.ahead(self.tokens.len()));

        let caller = (replace(&mut self.tokens, tokens), replace(&mut self.at, 0));
        self.calls.push(Call { name: text, result });
        let body = self.block()?;
        self.calls.pop();
        (self.tokens, self.at) = caller;
        Ok(StatementKind::Block(BlockKind::Inline(name), body))
    }

    /// The variable that the `return` just read assigns.
    pub(super) fn result(&self) -> Result<Reference> {
        let message = "`return` belongs in an inline that is called as `x = name(…)`";
        let result = self.calls.last().and_then(|call| call.result.clone());
        result.ok_or_else(|| self.files.error(self.previous().span, message))
    }

    pub(super) fn unknown_inline(&self, called: &Reference) -> Diagnostic {
        let name = called.to_string();
        let message = format!("no inline or macro named `{name}` is defined before this");
        self.files.error(called.span, message).suggest(&name, self.inlines.keys().copied())
    }
}
