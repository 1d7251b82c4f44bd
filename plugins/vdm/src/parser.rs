//! Recursive descent, with one method for each level of VDM-SL's precedence.

use mutrig_input::{Diagnostic, Result, Snippet};

use crate::Division;
use crate::ast::{Arithmetic, Expr, ExprKind, Relation, Unary};
use crate::lexer::{self, Kind, Token};

const MAX_BYTES: usize = 1 << 20;
const MAX_DEPTH: usize = 100;

const RELATIONS: &[(&str, Relation)] = &[
    ("=", Relation::Equal),
    ("<>", Relation::Unequal),
    ("<", Relation::Less),
    ("<=", Relation::AtMost),
    (">", Relation::Greater),
    (">=", Relation::AtLeast),
];
const ADDITIONS: &[(&str, Arithmetic)] = &[("+", Arithmetic::Add), ("-", Arithmetic::Subtract)];
const MULTIPLICATIONS: &[(&str, Arithmetic)] = &[
    ("*", Arithmetic::Multiply),
    ("div", Arithmetic::Divide(Division::Div)),
    ("mod", Arithmetic::Divide(Division::Mod)),
    ("rem", Arithmetic::Divide(Division::Rem)),
];
const UNARIES: &[(&str, Unary)] = &[("+", Unary::Plus), ("-", Unary::Minus), ("abs", Unary::Abs)];

pub fn parse(snippet: &Snippet) -> Result<Expr> {
    if snippet.text.len() > MAX_BYTES {
        return Err(snippet.error("the expression is longer than 1 MiB"));
    }
    let mut parser = Parser { snippet, tokens: lexer::tokens(snippet)?, next: 0, depth: 0 };
    let expression = parser.expression()?;
    match parser.peek().kind {
        Kind::End => Ok(expression),
        Kind::Name(_) => Err(parser
            .unexpected("an operator")
            .help("operators are in lower case, and a name with a space needs double quotes")),
        _ => Err(parser.unexpected("an operator")),
    }
}

struct Parser<'a> {
    snippet: &'a Snippet,
    tokens: Vec<Token>,
    next: usize,
    depth: usize,
}

type Rule<'a> = fn(&mut Parser<'a>) -> Result<Expr>;

impl<'a> Parser<'a> {
    fn expression(&mut self) -> Result<Expr> {
        // Equivalence is associative, so grouping it to the right changes nothing.
        self.right_grouped("<=>", Self::implication, Self::expression, ExprKind::Equivalent)
    }

    fn implication(&mut self) -> Result<Expr> {
        self.right_grouped("=>", Self::disjunction, Self::implication, ExprKind::Implies)
    }

    fn disjunction(&mut self) -> Result<Expr> {
        self.list("or", Self::conjunction, ExprKind::Or)
    }

    fn conjunction(&mut self) -> Result<Expr> {
        self.list("and", Self::negation, ExprKind::And)
    }

    fn negation(&mut self) -> Result<Expr> {
        let start = self.peek().span.start;
        if !self.accept("not") {
            return self.relation();
        }
        let operand = self.nested(Self::negation)?;
        Ok(self.node(start, ExprKind::Not(operand.into())))
    }

    fn relation(&mut self) -> Result<Expr> {
        let left = self.sum()?;
        let start = left.span.start;
        let kind = if let Some(relation) = self.accept_one_of(RELATIONS) {
            ExprKind::Compare(relation, [left, self.sum()?].into())
        } else if matches!(self.peek().kind, Kind::Fixed("in" | "not")) {
            let negated = self.accept("not");
            self.expect("in")?;
            self.expect("set")?;
            let kind = ExprKind::In([left, self.sum()?].into());
            if negated { ExprKind::Not(self.node(start, kind).into()) } else { kind }
        } else {
            return Ok(left);
        };
        let after = self.peek().span.start;
        if self.accept_one_of(RELATIONS).is_some() {
            let error = self.snippet.error_at(after, "comparisons cannot be chained");
            return Err(error.help("join them with `and`"));
        }
        Ok(self.node(start, kind))
    }

    fn sum(&mut self) -> Result<Expr> {
        self.arithmetic(ADDITIONS, Self::product)
    }

    fn product(&mut self) -> Result<Expr> {
        self.arithmetic(MULTIPLICATIONS, Self::unary)
    }

    fn unary(&mut self) -> Result<Expr> {
        let start = self.peek().span.start;
        let Some(operator) = self.accept_one_of(UNARIES) else { return self.primary() };
        let operand = self.nested(Self::unary)?;
        Ok(self.node(start, ExprKind::Unary(operator, operand.into())))
    }

    fn primary(&mut self) -> Result<Expr> {
        let Token { kind, span } = self.peek().clone();
        self.next += 1;
        let kind = match kind {
            Kind::Number(number) => ExprKind::Number(number),
            Kind::Name(name) => ExprKind::Name(name),
            Kind::Fixed("true") => ExprKind::Bool(true),
            Kind::Fixed("false") => ExprKind::Bool(false),
            Kind::Fixed("if") => self.nested(Self::conditional)?.kind,
            Kind::Fixed("{") => self.set()?,
            Kind::Fixed("(") => {
                let inner = self.nested(Self::expression)?;
                self.expect(")")?;
                inner.kind
            }
            _ => {
                self.next -= 1;
                return Err(self.unexpected("a name, a number or `(`"));
            }
        };
        Ok(self.node(span.start, kind))
    }

    /// What follows `if` or `elseif`.
    fn conditional(&mut self) -> Result<Expr> {
        let condition = self.expression()?;
        self.expect("then")?;
        let then = self.expression()?;
        let otherwise = if self.accept("elseif") {
            self.nested(Self::conditional)?
        } else {
            self.expect("else")?;
            self.expression()?
        };
        Ok(self.node(condition.span.start, ExprKind::If([condition, then, otherwise].into())))
    }

    /// What follows `{`.
    fn set(&mut self) -> Result<ExprKind> {
        let mut elements = Vec::new();
        while !self.accept("}") {
            if !elements.is_empty() {
                self.expect(",")?;
            }
            if elements.len() == 1 && self.accept("...") {
                self.expect(",")?;
                let high = self.nested(Self::expression)?;
                self.expect("}")?;
                return Ok(ExprKind::Range([elements.remove(0), high].into()));
            }
            elements.push(self.nested(Self::expression)?);
        }
        Ok(ExprKind::Set(elements))
    }

    fn right_grouped(
        &mut self,
        operator: &str,
        left: Rule<'a>,
        right: Rule<'a>,
        kind: fn(Box<[Expr; 2]>) -> ExprKind,
    ) -> Result<Expr> {
        let left = left(self)?;
        if !self.accept(operator) {
            return Ok(left);
        }
        let right = self.nested(right)?;
        Ok(self.node(left.span.start, kind([left, right].into())))
    }

    fn list(
        &mut self,
        operator: &str,
        operand: Rule<'a>,
        kind: fn(Vec<Expr>) -> ExprKind,
    ) -> Result<Expr> {
        let mut operands = vec![operand(self)?];
        while self.accept(operator) {
            operands.push(operand(self)?);
        }
        Ok(match operands.len() {
            1 => operands.remove(0),
            _ => self.node(operands[0].span.start, kind(operands)),
        })
    }

    fn arithmetic(&mut self, operators: &[(&str, Arithmetic)], operand: Rule<'a>) -> Result<Expr> {
        let first = operand(self)?;
        let mut rest = Vec::new();
        while let Some(operator) = self.accept_one_of(operators) {
            rest.push((operator, operand(self)?));
        }
        if rest.is_empty() {
            return Ok(first);
        }
        Ok(self.node(first.span.start, ExprKind::Arithmetic(first.into(), rest)))
    }

    fn nested(&mut self, rule: Rule<'a>) -> Result<Expr> {
        if self.depth == MAX_DEPTH {
            let message = format!("the expression is nested more than {MAX_DEPTH} deep");
            return Err(self.snippet.error_at(self.peek().span.start, message));
        }
        self.depth += 1;
        let expression = rule(self);
        self.depth -= 1;
        expression
    }

    /// A node that ends with the token just read.
    fn node(&self, start: usize, kind: ExprKind) -> Expr {
        Expr { kind, span: start..self.tokens[self.next - 1].span.end }
    }

    fn peek(&self) -> &Token {
        &self.tokens[self.next]
    }

    fn accept(&mut self, fixed: &str) -> bool {
        let found = matches!(self.peek().kind, Kind::Fixed(next) if next == fixed);
        self.next += usize::from(found);
        found
    }

    fn accept_one_of<T: Copy>(&mut self, choices: &[(&str, T)]) -> Option<T> {
        choices.iter().find(|(fixed, _)| self.accept(fixed)).map(|&(_, meaning)| meaning)
    }

    fn expect(&mut self, fixed: &str) -> Result<()> {
        if self.accept(fixed) { Ok(()) } else { Err(self.unexpected(&format!("`{fixed}`"))) }
    }

    fn unexpected(&self, expected: &str) -> Diagnostic {
        let Token { kind, span } = self.peek();
        let found = match kind {
            Kind::End => "the end of the expression".into(),
            _ => format!("`{}`", &self.snippet.text[span.clone()]),
        };
        self.snippet.error_at(span.start, format!("expected {expected}, but found {found}"))
    }
}
