//! Operators, by precedence.

use mutrig_input::Result;
use mutrig_sdk::Span;

use super::cursor::Parser;
use super::lexer::Kind;
use crate::view::{Binary, Expr, ExprKind, Name, Precedence, Test, Type};

const NORMAL_FORMS: [&str; 4] = ["NFC", "NFD", "NFKC", "NFKD"];
/// The words that can go on with the name of a type.
const TYPE_WORDS: [&str; 18] = [
    "ARRAY",
    "DATETIME",
    "EDGE",
    "INTEGER",
    "LIST",
    "MAP",
    "NODE",
    "PROPERTY",
    "RELATIONSHIP",
    "TIME",
    "VALUE",
    "VERTEX",
    "WITH TIME ZONE",
    "WITH TIMEZONE",
    "WITHOUT TIME ZONE",
    "WITHOUT TIMEZONE",
    "NOT NULL",
    "!",
];

impl Parser<'_> {
    pub fn expression(&mut self) -> Result<Expr> {
        self.nested(3, |parser| parser.operand(Precedence::Or))
    }

    pub fn boxed(&mut self) -> Result<Box<Expr>> {
        self.expression().map(Box::new)
    }

    /// The expression that started at the offset and has just ended.
    pub fn finish(&self, start: u32, kind: ExprKind) -> Expr {
        Expr { span: self.since(start), kind, ty: Type::Any, nullable: true, least: None }
    }

    /// An expression whose operators are all of this level or tighter.
    fn operand(&mut self, level: Precedence) -> Result<Expr> {
        self.nested(1, |parser| {
            let left = parser.prefix()?;
            parser.operators(left, level)
        })
    }

    pub fn operators(&mut self, mut left: Expr, level: Precedence) -> Result<Expr> {
        loop {
            let start = left.span.start;
            let kind = if let Some((operator, at)) = self.binary(level) {
                let right = Box::new(self.operand(operator.precedence().tighter())?);
                ExprKind::Binary { left: Box::new(left), operator, at, right }
            } else if level <= Precedence::Test && self.is_any(self.next, &["IS", "::"]) {
                self.test(Box::new(left))?
            } else {
                return Ok(left);
            };
            self.descend(1)?;
            left = self.finish(start, kind);
        }
    }

    fn binary(&mut self, level: Precedence) -> Option<(Binary, Span)> {
        let spellings = Binary::all().map(|it| (it, it.symbol())).chain([(Binary::Unequal, "!=")]);
        let mut allowed = spellings.filter(|(operator, _)| operator.precedence() >= level);
        allowed.find_map(|(operator, symbol)| Some((operator, self.take(symbol)?)))
    }

    fn test(&mut self, subject: Box<Expr>) -> Result<ExprKind> {
        let start = self.start();
        let negated = self.eat("IS") && self.eat("NOT");
        let test = if self.eat("NULL") {
            Test::Null
        } else if self.eat_any(&["::", "TYPED"]) {
            self.type_test()?
        } else {
            let form = NORMAL_FORMS.into_iter().find(|form| self.eat(form));
            self.take("NORMALIZED").ok_or_else(|| self.expected("`NULL` or `::`"))?;
            Test::Normalized(form.unwrap_or("NFC").into())
        };
        Ok(ExprKind::Is { subject, at: self.since(start), negated, test })
    }

    fn type_test(&mut self) -> Result<Test> {
        let start = self.start();
        self.type_name()?;
        let suffix = [("NOT NULL", 2), ("!", 1)].into_iter().find_map(|(suffix, tokens)| {
            Some(self.next - tokens).filter(|&at| self.is(at, suffix))
        });
        let not_null = suffix.map(|index| self.since(self.token(index).span.start));
        let span = Span { start, end: self.token(suffix.unwrap_or(self.next) - 1).span.end };
        Ok(Test::Type { name: Name { span, text: self.text(span).to_uppercase() }, not_null })
    }

    fn type_name(&mut self) -> Result<()> {
        loop {
            self.name()?;
            while self.eat_any(&TYPE_WORDS) {}
            if self.eat("<") {
                self.nested(4, Self::type_name)?;
                self.expect(">")?;
                while self.eat_any(&TYPE_WORDS) {}
            }
            if self.bar == Some(self.next) || !self.eat("|") {
                return Ok(());
            }
        }
    }

    fn prefix(&mut self) -> Result<Expr> {
        let start = self.start();
        let negative_number = self.at("-") && self.token(self.next + 1).kind == Kind::Number;
        let kind = if self.eat("NOT") {
            ExprKind::Not(Box::new(self.operand(Precedence::Not)?))
        } else if !negative_number && self.eat("-") {
            ExprKind::Negate(Box::new(self.operand(Precedence::Sign)?))
        } else if self.eat("+") {
            ExprKind::Parenthesised(Box::new(self.operand(Precedence::Sign)?))
        } else {
            return self.postfix();
        };
        Ok(self.finish(start, kind))
    }

    pub fn postfix(&mut self) -> Result<Expr> {
        let mut subject = self.atom()?;
        loop {
            let start = subject.span.start;
            let kind = if self.eat(".") {
                ExprKind::Property(Box::new(subject), self.name()?)
            } else if self.eat("[") {
                self.subscript(Box::new(subject))?
            } else if self.eat(":") || self.eat_is_before_label() {
                ExprKind::HasLabels(Box::new(subject), self.labels()?)
            } else {
                return Ok(subject);
            };
            self.descend(1)?;
            subject = self.finish(start, kind);
        }
    }

    fn eat_is_before_label(&mut self) -> bool {
        let tests = ["NULL", "NOT", "::", "TYPED", "NORMALIZED"];
        let after = self.next + 1;
        !self.is_any(after, &tests) && !self.is_any(after, &NORMAL_FORMS) && self.eat("IS")
    }

    fn subscript(&mut self, list: Box<Expr>) -> Result<ExprKind> {
        let kind = match (!self.at("..")).then(|| self.boxed()).transpose()? {
            Some(index) if !self.at("..") => ExprKind::Index(list, index),
            from => {
                self.expect("..")?;
                let to = (!self.at("]")).then(|| self.boxed()).transpose()?;
                ExprKind::Slice { list, from, to }
            }
        };
        self.expect("]").map(|_| kind)
    }
}
