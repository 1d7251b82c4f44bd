//! The parser of openCypher and of Neo4j 5's syntax. It never backtracks.

mod atoms;
mod clauses;
mod cursor;
mod expressions;
mod lexer;
mod patterns;
mod projections;
mod updates;

use cursor::Parser;
use itertools::Itertools;
use lexer::Kind;
pub use lexer::is_word;
use mutrig_input::{Result, Source};
use mutrig_sdk::Span;

use crate::text::slice;
use crate::view::{Body, Schema, Statement};

/// The statements of a file, without types.
pub fn statements(source: &Source) -> Result<Vec<Statement>> {
    let mut parser = Parser::new(source)?;
    let mut statements = Vec::new();
    while parser.peek().kind != Kind::End {
        if !parser.eat(";") && !parser.eat_transaction_mark() {
            statements.push(parser.statement()?);
        }
    }
    Ok(statements)
}

/// The runs of tokens that no space or comment parts.
pub fn words(text: &str) -> Vec<&str> {
    let spans = lexer::tokens(&Source::new("", text)).into_iter().flatten().map(|token| token.span);
    let join = |one: Span, other: Span| {
        if one.end == other.start { Ok(Span { end: other.end, ..one }) } else { Err((one, other)) }
    };
    spans
        .filter(|span| span.start < span.end)
        .coalesce(join)
        .map(|span| slice(text, span))
        .collect()
}

const ADMINISTRATION: [&str; 18] = [
    "ALTER",
    "DEALLOCATE",
    "DENY",
    "DROP",
    "DRYRUN",
    "ENABLE",
    "GRANT",
    "REALLOCATE",
    "RENAME",
    "REVOKE",
    "SHOW",
    "START",
    "STOP",
    "TERMINATE",
    "CREATE OR",
    "CREATE COMPOSITE",
    "CREATE IMMUTABLE",
    "USING PERIODIC",
];
const INDEX_KINDS: [&str; 7] = ["BTREE", "FULLTEXT", "LOOKUP", "POINT", "RANGE", "TEXT", "VECTOR"];

impl Parser<'_> {
    fn statement(&mut self) -> Result<Statement> {
        let (name, start) = (self.statement_name(), self.start());
        let body = if self.peek().kind == Kind::ClientCommand {
            self.advance();
            Body::Client
        } else {
            self.options()?;
            let body = self.body()?;
            if !self.at_end() {
                return Err(self.expected("a clause or `;`"));
            }
            body
        };
        Ok(Statement { span: self.since(start), name, body, schema: Schema::default() })
    }

    /// Scripts for cypher-shell have these lines, which change nothing within one transaction.
    fn eat_transaction_mark(&mut self) -> bool {
        let line = slice(self.source.text(), self.peek().span).trim_end().to_lowercase();
        let is_mark =
            self.peek().kind == Kind::ClientCommand && [":begin", ":commit"].contains(&&*line);
        self.next += usize::from(is_mark);
        is_mark
    }

    fn statement_name(&self) -> Option<String> {
        let comments = &self.source.text()[self.since(0).end as usize..self.start() as usize];
        let name = comments.lines().rev().find_map(|line| {
            line.trim_start().strip_prefix("//")?.trim_start().strip_prefix("name:")
        });
        name.map(|name| name.trim().into())
    }

    fn at_end(&self) -> bool {
        self.at(";") || self.peek().kind == Kind::End
    }

    /// What may come before a query: `EXPLAIN`, `PROFILE`, and `CYPHER 5 runtime=slotted`.
    fn options(&mut self) -> Result<()> {
        while self.eat_any(&["EXPLAIN", "PROFILE", "CYPHER"]) {
            if self.peek().kind == Kind::Number {
                self.advance();
            }
            while self.is_name(self.next) && self.is(self.next + 1, "=") {
                self.next += 2;
                self.name()?;
            }
        }
        Ok(())
    }

    /// Commands are told by their first words, and the rest is left to the database.
    fn body(&mut self) -> Result<Body> {
        let first = if self.at("USE") { self.next + 2 } else { self.next };
        let object = first + 1 + usize::from(self.is_any(first + 1, &INDEX_KINDS));
        let defines = self.is_any(first, &["CREATE", "DROP"]) && !self.is(object + 1, "=");
        let body = if defines && first == self.next && self.is_any(object, &["INDEX", "CONSTRAINT"])
        {
            Body::Schema
        } else if self.is_any(first, &ADMINISTRATION)
            || defines
                && self
                    .is_any(object, &["ALIAS", "DATABASE", "ROLE", "USER", "INDEX", "CONSTRAINT"])
        {
            Body::Administration
        } else {
            return self.query().map(Body::Query);
        };
        while !self.at_end() {
            self.advance();
        }
        Ok(body)
    }
}
