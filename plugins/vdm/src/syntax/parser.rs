//! The place among the tokens, which all rules of the grammar share.

use std::sync::Arc;

use mutrig_input::{Diagnostic, Result, Snippet};

use super::lexer::{self, Kind, Token};
use super::{Node, Op, Span};

const MAX_BYTES: usize = 1 << 20;
const MAX_DEPTH: usize = 100;

/// Words that follow an operand, and so do not begin one after a word like `len`.
const FOLLOWERS: &[&str] =
    &["by", "do", "end", "inter", "inv", "munion", "pre", "psubset", "subset", "to", "union"];

pub struct Parser {
    source: Arc<Snippet>,
    tokens: Vec<Token>,
    pub next: usize,
    depth: usize,
    /// An error will be dropped, so it is not worth finding its line.
    attempting: bool,
    pub in_range: bool,
}

pub type Rule = fn(&mut Parser) -> Result<Node>;

impl Parser {
    /// Reads all of the text by the rule.
    pub fn whole<T>(text: &Snippet, rule: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if text.text.len() > MAX_BYTES {
            return Err(text.error("the code is longer than 1 MiB"));
        }
        let tokens = lexer::tokens(text)?;
        let source = text.clone().into();
        let mut parser =
            Self { source, tokens, next: 0, depth: 0, attempting: false, in_range: false };
        let read = rule(&mut parser)?;
        match parser.peek(0) {
            Kind::End => Ok(read),
            Kind::Name(_) => Err(parser
                .unexpected("an operator")
                .help("operators are in lower case, and a name with a space needs double quotes")),
            Kind::Fixed("in") => Err(parser.unexpected("an operator").help("write `in set`")),
            _ => Err(parser.unexpected("an operator")),
        }
    }

    pub fn nested<T>(&mut self, rule: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == MAX_DEPTH {
            return Err(self
                .here()
                .error(format!("the code is nested more than {MAX_DEPTH} deep")));
        }
        self.depth += 1;
        let read = rule(self);
        self.depth -= 1;
        read
    }

    /// Reads by the rule, or else reads nothing.
    pub fn attempt<T>(&mut self, rule: impl FnOnce(&mut Self) -> Result<T>) -> Option<T> {
        let (start, outer) = (self.next, std::mem::replace(&mut self.attempting, true));
        let read = rule(self).inspect_err(|_| self.next = start).ok();
        self.attempting = outer;
        read
    }

    /// One or more, with commas between them.
    pub fn commas<T>(&mut self, mut rule: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = vec![rule(self)?];
        while self.accept(",") {
            items.push(rule(self)?);
        }
        Ok(items)
    }

    /// None or more, with commas between them, and then the closer.
    pub fn until<T>(
        &mut self,
        closer: &str,
        rule: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        let items = if self.sees(0, closer) { Vec::new() } else { self.commas(rule)? };
        self.expect(closer)?;
        Ok(items)
    }

    /// A node that ends with the token just read.
    pub fn node(&self, start: usize, op: Op, parts: Vec<Node>) -> Node {
        Node::new(op, parts, self.since(start))
    }

    pub fn since(&self, start: usize) -> Span {
        let end = self.tokens[self.next.saturating_sub(1)].span.end;
        Span { source: self.source.clone(), range: start..end.max(start) }
    }

    /// The next token.
    pub fn here(&self) -> Span {
        Span { source: self.source.clone(), range: self.token(0).span.clone() }
    }

    pub fn start(&self) -> usize {
        self.token(0).span.start
    }

    fn token(&self, ahead: usize) -> &Token {
        &self.tokens[(self.next + ahead).min(self.tokens.len() - 1)]
    }

    pub fn peek(&self, ahead: usize) -> &Kind {
        &self.token(ahead).kind
    }

    pub fn at_end(&self) -> bool {
        *self.peek(0) == Kind::End
    }

    /// Whether that token is the symbol or the word, with no quotes around it.
    pub fn sees(&self, ahead: usize, text: &str) -> bool {
        self.source.text[self.token(ahead).span.clone()] == *text
    }

    pub fn starts_line(&self, ahead: usize) -> bool {
        let before = self.tokens[..self.tokens.len().min(self.next + ahead)].last();
        let gap = before.map_or(0, |token| token.span.end)..self.token(ahead).span.start;
        self.source.text[gap].contains('\n')
    }

    /// The names among the tokens since that one.
    pub fn names_since(&self, token: usize) -> Vec<String> {
        let name = |token: &Token| match &token.kind {
            Kind::Name(name) => Some(name.clone()),
            _ => None,
        };
        self.tokens[token..self.next].iter().filter_map(name).collect()
    }

    /// Takes these symbols or words, which have spaces between them, if they come next.
    pub fn accept(&mut self, texts: &str) -> bool {
        let found = texts.split(' ').enumerate().all(|(ahead, text)| self.sees(ahead, text));
        self.next += if found { texts.split(' ').count() } else { 0 };
        found
    }

    /// Takes a word that would be a name, were it not for the operand that follows it.
    pub fn accept_prefix(&mut self, word: &str) -> bool {
        let operand = || match self.peek(1) {
            Kind::Name(_) => {
                !FOLLOWERS.iter().any(|follower| self.sees(1, follower)) && !self.sees(2, ":=")
            }
            Kind::Fixed(fixed) => ["(", "[", "{", "abs", "if", "true", "false"].contains(fixed),
            Kind::Number(_) | Kind::Quote(_) => true,
            Kind::End => false,
        };
        self.sees(0, word)
            && (matches!(self.peek(0), Kind::Fixed(_)) || operand())
            && self.accept(word)
    }

    pub fn expect(&mut self, texts: &str) -> Result<()> {
        if self.accept(texts) { Ok(()) } else { Err(self.unexpected(&format!("`{texts}`"))) }
    }

    pub fn name(&mut self) -> Result<String> {
        let Kind::Name(name) = self.peek(0).clone() else { return Err(self.unexpected("a name")) };
        self.next += 1;
        Ok(name)
    }

    pub fn unexpected(&self, expected: &str) -> Diagnostic {
        if self.attempting {
            return self.source.error(expected);
        }
        let here = self.here();
        let found = if self.at_end() { "the end".into() } else { format!("`{}`", here.text()) };
        lexer::foreign(&self.source, &here.range)
            .unwrap_or_else(|| here.error(format!("expected {expected}, but found {found}")))
    }
}
