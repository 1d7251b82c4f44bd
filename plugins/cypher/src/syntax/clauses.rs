use mutrig_input::Result;
use mutrig_sdk::Span;

use super::cursor::Parser;
use crate::view::{Clause, ClauseKind, Filter, Imports, Query};

type Reader = fn(&mut Parser) -> Result<ClauseKind>;

/// The keywords that start each clause, and the reader of the rest.
const CLAUSES: [(&str, Reader); 20] = [
    ("MATCH", |parser| parser.matching(false)),
    ("OPTIONAL MATCH", |parser| parser.matching(true)),
    ("WITH", |parser| parser.projection(false)),
    ("RETURN", |parser| parser.projection(true)),
    ("UNWIND", |parser| parser.unwind()),
    ("CREATE", |parser| parser.separated(",", Parser::path).map(ClauseKind::Create)),
    ("INSERT", |parser| parser.separated(",", Parser::path).map(ClauseKind::Create)),
    ("MERGE", |parser| parser.merge()),
    ("SET", |parser| parser.updates(false).map(ClauseKind::Update)),
    ("REMOVE", |parser| parser.updates(true).map(ClauseKind::Update)),
    ("DELETE", |parser| parser.delete(false)),
    ("NODETACH DELETE", |parser| parser.delete(false)),
    ("DETACH DELETE", |parser| parser.delete(true)),
    ("FOREACH", |parser| parser.foreach()),
    ("CALL", |parser| parser.call(false)),
    ("OPTIONAL CALL", |parser| parser.call(true)),
    ("LOAD CSV WITH HEADERS FROM", |parser| parser.load_csv()),
    ("LOAD CSV FROM", |parser| parser.load_csv()),
    ("USE", |parser| parser.graph_reference()),
    ("FINISH", |_| Ok(ClauseKind::Finish)),
];

impl Parser<'_> {
    pub fn query(&mut self) -> Result<Query> {
        let start = self.start();
        let (mut branches, mut unions, mut distinct) = (vec![self.clauses()?], Vec::new(), false);
        while let Some(union) = self.take("UNION") {
            let this = !self.eat("ALL");
            self.eat("DISTINCT");
            if !unions.is_empty() && this != distinct {
                let message = "`UNION` and `UNION ALL` cannot be mixed";
                return Err(self.source.error(union.start as usize, message));
            }
            distinct = this;
            unions.push(self.since(union.start));
            branches.push(self.clauses()?);
        }
        Ok(Query { span: self.since(start), branches, unions, distinct })
    }

    /// What the braces of `EXISTS`, `COUNT` or `COLLECT` hold, which may be a bare pattern.
    pub fn query_or_pattern(&mut self) -> Result<Query> {
        let (start, named) = (self.start(), self.is(self.next + 1, "="));
        if !named && CLAUSES.iter().any(|(keywords, _)| self.at(keywords)) {
            return self.query();
        }
        let kind = self.nested(4, |parser| parser.matching(false))?;
        let span = self.since(start);
        let clause = Clause { span, keywords: Span { start, end: start }, kind };
        Ok(Query { span, branches: vec![vec![clause]], unions: Vec::new(), distinct: false })
    }

    pub fn clauses(&mut self) -> Result<Vec<Clause>> {
        let mut clauses = Vec::new();
        while let Some(clause) = self.nested(4, Self::clause)? {
            clauses.push(clause);
        }
        if clauses.is_empty() {
            return Err(self.expected("a clause such as `MATCH` or `RETURN`"));
        }
        Ok(clauses)
    }

    fn clause(&mut self) -> Result<Option<Clause>> {
        let start = self.start();
        let known = CLAUSES.iter().find_map(|(keywords, read)| Some((self.take(keywords)?, read)));
        let (keywords, kind) = match known {
            Some((keywords, read)) => (keywords, read(self)?),
            None if self.is_any(self.next, &["ORDER BY", "SKIP", "OFFSET", "LIMIT"]) => {
                (Span { start, end: start }, self.bare_ordering()?)
            }
            None => return Ok(None),
        };
        Ok(Some(Clause { span: self.since(start), keywords, kind }))
    }

    pub fn filter(&mut self) -> Result<Option<Filter>> {
        let start = self.start();
        let condition = self.after("WHERE", Self::boxed)?;
        Ok(condition.map(|condition| Filter { span: self.since(start), condition }))
    }

    fn matching(&mut self, optional: bool) -> Result<ClauseKind> {
        self.eat_any(&["DIFFERENT RELATIONSHIPS", "DIFFERENT EDGES"]);
        let paths = self.separated(",", Self::path)?;
        while self.eat("USING") {
            self.hint()?;
        }
        Ok(ClauseKind::Match { optional, paths, filter: self.filter()? })
    }

    /// Hints change the plan and never the result.
    fn hint(&mut self) -> Result<()> {
        if self.eat("JOIN ON") {
            return self.separated(",", Self::name).map(drop);
        }
        if !self.eat("SCAN") {
            self.eat_any(&super::INDEX_KINDS);
            self.expect("INDEX")?;
            self.eat("SEEK");
        }
        self.name()?;
        self.expect(":")?;
        self.name()?;
        self.after("(", |parser| parser.until(")", Self::name)).map(drop)
    }

    fn unwind(&mut self) -> Result<ClauseKind> {
        let list = self.expression()?;
        self.expect("AS")?;
        Ok(ClauseKind::Unwind { list, variable: self.name()? })
    }

    fn load_csv(&mut self) -> Result<ClauseKind> {
        let url = self.expression()?;
        self.expect("AS")?;
        let variable = self.name()?;
        self.after("FIELDTERMINATOR", Self::expression)?;
        Ok(ClauseKind::LoadCsv { url, variable })
    }

    fn graph_reference(&mut self) -> Result<ClauseKind> {
        if self.is_name(self.next + 1) {
            self.eat("GRAPH");
        }
        self.expression().map(|_| ClauseKind::Use)
    }

    fn call(&mut self, optional: bool) -> Result<ClauseKind> {
        let imports = if self.at("{") {
            Imports::ByWith
        } else if self.eat("( * )") {
            Imports::All
        } else if self.eat("(") {
            Imports::Listed(self.until(")", Self::name)?)
        } else {
            return self.procedure();
        };
        self.expect("{")?;
        let query = self.query()?;
        self.expect("}")?;
        Ok(ClauseKind::Subquery { optional, imports, query, in_transactions: self.batching()? })
    }

    fn batching(&mut self) -> Result<bool> {
        if !self.eat("IN") {
            return Ok(false);
        }
        if !self.eat_any(&["TRANSACTIONS", "CONCURRENT TRANSACTIONS"]) {
            self.expression()?;
            self.expect("CONCURRENT TRANSACTIONS")?;
        }
        loop {
            if self.after("OF", Self::expression)?.is_some() {
                self.eat_any(&["ROWS", "ROW"]);
            } else if self.eat_any(&["ON ERROR", "REPORT STATUS AS"]) {
                self.name()?;
            } else {
                return Ok(true);
            }
        }
    }

    fn procedure(&mut self) -> Result<ClauseKind> {
        let name = self.dotted_name()?;
        let arguments = self.after("(", |parser| parser.until(")", Self::expression))?;
        let output = |parser: &mut Self| {
            let name = parser.name()?;
            Ok(parser.after("AS", Self::name)?.unwrap_or(name))
        };
        self.eat("YIELD *");
        let yields = self.after("YIELD", |parser| parser.separated(",", output))?;
        let (arguments, yields) = (arguments.unwrap_or_default(), yields.unwrap_or_default());
        Ok(ClauseKind::Procedure { name, arguments, yields, filter: self.filter()? })
    }
}
