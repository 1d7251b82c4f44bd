//! Tokens to a syntax tree, by recursive descent.

mod declaration;
mod expression;
mod inline;
mod statement;
mod unit;

use hashbrown::{HashMap, HashSet};
use mutrig_input::{Diagnostic, Result};

use self::inline::{Call, Inline};
use super::spelling::is_keyword;
use super::token::{Gap, Kind, Token};
use super::{Files, MAX_NESTING, Name, Span, TokenBudget};

pub struct Parser<'f, 'a> {
    files: &'f Files,
    budget: TokenBudget,
    /// The last one is the end, which is never passed.
    tokens: Vec<Token<'a>>,
    at: usize,
    proctypes: HashSet<&'a str>,
    typedefs: HashSet<&'a str>,
    inlines: HashMap<&'a str, Inline<'a>>,
    /// The inlines that are being expanded.
    calls: Vec<Call<'a>>,
    depth: usize,
    statements: u32,
    /// How many operators the expression that is being read has had.
    operators: usize,
    mode: Mode,
}

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    /// A line break can end a statement.
    Lines,
    /// Between parentheses, or outside any body.
    Free,
    Formula,
}

impl<'f, 'a> Parser<'f, 'a> {
    pub fn new(files: &'f Files, budget: TokenBudget, tokens: Vec<Token<'a>>) -> Self {
        let declared = tokens.windows(2).filter(|t| matches!(t[0].text, "proctype" | "D_proctype"));
        Self {
            files,
            budget,
            proctypes: declared.map(|pair| pair[1].text).collect(),
            tokens,
            at: 0,
            typedefs: HashSet::new(),
            inlines: HashMap::new(),
            calls: Vec::new(),
            depth: 0,
            statements: 0,
            operators: 0,
            mode: Mode::Free,
        }
    }

    fn ahead(&self, by: usize) -> &Token<'a> {
        &self.tokens[(self.at + by).min(self.tokens.len() - 1)]
    }

    fn peek(&self) -> &'a str {
        self.ahead(0).text
    }

    fn previous(&self) -> &Token<'a> {
        &self.tokens[self.at.saturating_sub(1)]
    }

    fn next(&mut self) -> Token<'a> {
        let token = *self.ahead(0);
        self.at += usize::from(token.kind != Kind::End);
        token
    }

    fn eat(&mut self, text: &str) -> bool {
        let found = self.peek() == text;
        self.at += usize::from(found);
        found
    }

    fn expect(&mut self, text: &str) -> Result<()> {
        if self.eat(text) { Ok(()) } else { Err(self.expected(&format!("`{text}`"))) }
    }

    fn expected(&self, what: &str) -> Diagnostic {
        let found = self.ahead(0);
        match found.text {
            "c_code" | "c_decl" | "c_expr" | "c_state" | "c_track" => {
                self.error(format!("embedded C (`{}`) is not supported", found.text))
            }
            _ => self.error(format!("expected {what}, found {}", found.describe())),
        }
    }

    fn error(&self, message: impl Into<String>) -> Diagnostic {
        self.files.error(self.ahead(0).span, message)
    }

    /// From `start` to the last token that was read.
    fn since(&self, start: Span) -> Span {
        start.to(self.previous().span)
    }

    /// Whether the next token begins a line, and so cannot continue a statement that could end here.
    fn at_new_statement(&self) -> bool {
        self.mode == Mode::Lines && self.ahead(0).gap >= Gap::SoftBreak
    }

    fn at_name(&self) -> bool {
        self.ahead(0).kind == Kind::Word && !is_keyword(self.peek())
    }

    fn name(&mut self) -> Result<Name> {
        if self.at_name() { Ok(self.word()) } else { Err(self.expected("a name")) }
    }

    fn word(&mut self) -> Name {
        let token = self.next();
        Name { text: token.text.into(), span: token.span }
    }

    /// One item or more, with commas between them.
    fn list<T>(&mut self, item: impl Fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(",") {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Reads what stands one level deeper.
    fn nested<T>(&mut self, mode: Mode, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == MAX_NESTING {
            return Err(self.error(format!("this is nested more than {MAX_NESTING} deep")));
        }
        let outer = std::mem::replace(&mut self.mode, mode);
        self.depth += 1;
        let inner = read(self);
        self.depth -= 1;
        self.mode = outer;
        inner
    }

    /// Reads what stands between two brackets, where a line break means nothing.
    fn between<T>(
        &mut self,
        [open, close]: [&str; 2],
        read: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        self.expect(open)?;
        let formula = self.mode == Mode::Formula;
        let inner = self.nested(if formula { Mode::Formula } else { Mode::Free }, read)?;
        self.expect(close)?;
        Ok(inner)
    }
}

const PARENTHESES: [&str; 2] = ["(", ")"];
const BRACKETS: [&str; 2] = ["[", "]"];
const BRACES: [&str; 2] = ["{", "}"];
