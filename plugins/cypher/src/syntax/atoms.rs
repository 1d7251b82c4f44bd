//! Expressions that have no operator at their top.

use mutrig_input::Result;
use mutrig_sdk::Datum;

use super::cursor::Parser;
use super::lexer::Kind;
use crate::view::{Arm, Entry, Expr, ExprKind, Loop, Name, Precedence, SubqueryForm};

const CONSTANTS: [(&str, Datum); 6] = [
    ("true", Datum::Bool(true)),
    ("false", Datum::Bool(false)),
    ("null", Datum::Null),
    ("Inf", Datum::Float(f64::INFINITY)),
    ("Infinity", Datum::Float(f64::INFINITY)),
    ("NaN", Datum::Float(f64::NAN)),
];
const SUBQUERIES: [(&str, SubqueryForm); 3] = [
    ("EXISTS {", SubqueryForm::Exists),
    ("COUNT {", SubqueryForm::Count),
    ("COLLECT {", SubqueryForm::Collect),
];
/// What starts a `WHEN` that leaves out the subject of its `CASE`.
const TESTS: [&str; 12] =
    ["=", "<>", "!=", "<", "<=", ">", ">=", "=~", "IS", "::", "STARTS WITH", "ENDS WITH"];

impl Parser<'_> {
    pub fn atom(&mut self) -> Result<Expr> {
        let start = self.start();
        let kind = match &self.peek().kind {
            Kind::Number | Kind::Symbol("-") => ExprKind::Literal(self.number()?),
            Kind::Text(text) => {
                let text = Datum::Text(text.clone());
                self.advance();
                ExprKind::Literal(text)
            }
            _ if self.is_pattern(self.next) => {
                let path = Box::new(self.simple_path()?);
                ExprKind::Pattern { path, filter: None, result: None }
            }
            Kind::Word | Kind::Quoted(_) => self.worded()?,
            Kind::Symbol("$") => self.parameter()?,
            Kind::Symbol("[") => self.bracketed()?,
            Kind::Symbol("{") => self.map(None)?,
            Kind::Symbol("(") => {
                self.advance();
                let inner = self.boxed()?;
                self.expect(")").map(|_| ExprKind::Parenthesised(inner))?
            }
            _ => return Err(self.expected("an expression")),
        };
        Ok(self.finish(start, kind))
    }

    fn number(&mut self) -> Result<Datum> {
        let sign = if self.eat("-") { "-" } else { "" };
        let digits = self.text(self.peek().span).replace('_', "");
        let whole = |digits, radix| i64::from_str_radix(&format!("{sign}{digits}"), radix).ok();
        let number = match digits.split_at_checked(2) {
            Some(("0x", digits)) => whole(digits, 16).map(Datum::Int),
            Some(("0o", digits)) => whole(digits, 8).map(Datum::Int),
            _ if digits.contains(['.', 'e', 'E']) => format!("{sign}{digits}")
                .parse()
                .ok()
                .filter(|it: &f64| it.is_finite())
                .map(Datum::Float),
            _ => whole(&digits, 10).map(Datum::Int),
        };
        let number = number.ok_or_else(|| self.expected("a number that fits in 64 bits"))?;
        self.advance();
        Ok(number)
    }

    fn parameter(&mut self) -> Result<ExprKind> {
        self.advance();
        Ok(ExprKind::Parameter(match self.peek().kind {
            Kind::Number => {
                let digits = self.advance();
                self.text(digits).into()
            }
            _ => self.name()?.text,
        }))
    }

    fn worded(&mut self) -> Result<ExprKind> {
        let keyword = self.peek().span;
        if let Some((_, form)) = SUBQUERIES.into_iter().find(|(opening, _)| self.eat(opening)) {
            let query = Box::new(self.query_or_pattern()?);
            return self.expect("}").map(|_| ExprKind::Subquery { form, keyword, query });
        }
        if let Some((_, value)) = CONSTANTS.into_iter().find(|(word, _)| self.eat(word)) {
            return Ok(ExprKind::Literal(value));
        }
        let is_variable = self.is_any(self.next + 1, &[".", ",", ")", "]", "}", "AS", "=", ":"]);
        if !is_variable && self.eat("CASE") {
            return self.case();
        }
        let mut last = self.next;
        while self.is(last + 1, ".") && self.is_name(last + 2) {
            last += 2;
        }
        if self.is(last + 1, "(") {
            return self.function();
        }
        let variable = ExprKind::Variable(self.name()?.text);
        if self.at("{") {
            return self.map(Some(Box::new(self.finish(keyword.start, variable))));
        }
        Ok(variable)
    }

    fn function(&mut self) -> Result<ExprKind> {
        let name = self.dotted_name()?;
        let opening = self.next;
        self.expect("(")?;
        match name.text.as_str() {
            "all" | "any" | "none" | "single" => return self.each(opening, Some(name), None, ")"),
            "reduce" => {
                let total = self.name()?;
                self.expect("=")?;
                let first = self.expression()?;
                self.expect(",")?;
                return self.each(opening, None, Some((total, first)), ")");
            }
            "count" => drop(self.eat("*")),
            _ => {}
        }
        if self.is_name(self.next + 1) {
            self.eat("ALL");
        }
        let distinct = self.take("DISTINCT");
        let arguments = match name.text.as_str() {
            "trim" | "normalize" => self.worded_arguments()?,
            _ => self.until(")", Self::expression)?,
        };
        Ok(ExprKind::Call { name, distinct, arguments })
    }

    /// As in `trim(BOTH 'x' FROM s)` and `normalize(s, NFC)`. The words become strings.
    fn worded_arguments(&mut self) -> Result<Vec<Expr>> {
        const WORDS: [&str; 7] = ["LEADING", "TRAILING", "BOTH", "NFC", "NFD", "NFKC", "NFKD"];
        let mut arguments = Vec::new();
        while !self.eat(")") {
            let start = self.start();
            arguments.push(match WORDS.into_iter().find(|word| self.eat(word)) {
                Some(word) => self.finish(start, ExprKind::Literal(Datum::Text(word.into()))),
                None => self.expression()?,
            });
            self.eat_any(&[",", "FROM"]);
        }
        Ok(arguments)
    }

    fn bracketed(&mut self) -> Result<ExprKind> {
        let opening = self.next;
        self.advance();
        let named = self.is_name(self.next);
        let bar = self.last_within(opening, "|");
        if named && self.is(self.next + 1, "IN") && self.last_within(opening, ",").is_none() {
            return self.each(opening, None, None, "]");
        }
        let pattern = self.next + if named && self.is(self.next + 1, "=") { 2 } else { 0 };
        if bar.is_none() || !self.is_pattern(pattern) {
            return self.until("]", Self::expression).map(ExprKind::List);
        }
        let path = Box::new(self.simple_path()?);
        let filter = self.before_bar(bar, Self::filter)?;
        self.expect("|")?;
        let result = Some(self.boxed()?);
        self.expect("]").map(|_| ExprKind::Pattern { path, filter, result })
    }

    fn before_bar<T>(&mut self, bar: Option<usize>, read: fn(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.bar, bar);
        let result = read(self);
        self.bar = outer;
        result
    }

    fn each(
        &mut self,
        opening: usize,
        quantifier: Option<Name>,
        accumulator: Option<(Name, Expr)>,
        closing: &str,
    ) -> Result<ExprKind> {
        let variable = self.name()?;
        self.expect("IN")?;
        let list = self.expression()?;
        let bar = self.last_within(opening, "|").filter(|_| quantifier.is_none());
        let filter = self.before_bar(bar, Self::filter)?;
        let result = self.after("|", Self::expression)?;
        self.expect(closing)?;
        let each = Loop { quantifier, accumulator, variable, list, filter, result };
        Ok(ExprKind::Loop(Box::new(each)))
    }

    fn map(&mut self, subject: Option<Box<Expr>>) -> Result<ExprKind> {
        self.advance();
        let projects = subject.is_some();
        let entries = self.until("}", |parser| match projects && parser.eat(". *") {
            true => Ok(None),
            false => parser.entry(projects).map(Some),
        })?;
        let all = entries.iter().any(Option::is_none);
        Ok(ExprKind::Map { subject, all, entries: entries.into_iter().flatten().collect() })
    }

    fn entry(&mut self, projects: bool) -> Result<Entry> {
        let start = self.start();
        let property = projects && self.eat(".");
        let key = self.name()?;
        let value = if property {
            None
        } else if projects && !self.at(":") {
            Some(self.finish(start, ExprKind::Variable(key.text.clone())))
        } else {
            self.expect(":")?;
            Some(self.expression()?)
        };
        Ok(Entry { span: self.since(start), key, value })
    }

    fn case(&mut self) -> Result<ExprKind> {
        let subject = (!self.at("WHEN")).then(|| self.boxed()).transpose()?;
        let mut arms = Vec::new();
        while arms.is_empty() || self.at("WHEN") {
            let start = self.expect("WHEN")?.start;
            let conditions = self.separated(",", |parser| parser.nested(1, Self::when))?;
            self.expect("THEN")?;
            let result = self.expression()?;
            arms.push(Arm { span: self.since(start), conditions, result });
        }
        let otherwise = self.after("ELSE", Self::boxed)?;
        self.expect("END").map(|_| ExprKind::Case { subject, arms, otherwise })
    }

    fn when(&mut self) -> Result<Expr> {
        match self.is_any(self.next, &TESTS) {
            true => {
                self.operators(self.finish(self.start(), ExprKind::Subject), Precedence::Comparison)
            }
            false => self.expression(),
        }
    }
}
