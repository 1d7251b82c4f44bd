//! What a campaign runs queries on: its `[[case]]`s, or an `[application]`'s own tests.

use std::path::PathBuf;
use std::time::Duration;

use mutrig_input::{Data, Item, Position, Result, Snippet, Table};
use mutrig_sdk::Datum;
use mutrig_target::Program;

/// As the campaign has it.
#[derive(Clone, Default)]
pub struct CaseEntry {
    pub at: Position,
    pub name: Option<String>,
    /// Files of statements, each with the place that names it.
    pub setup: Vec<(Position, PathBuf)>,
    /// Statements that follow those.
    pub data: Option<Snippet>,
    pub params: Option<Literal>,
    /// The name or the number of the only query that it is for.
    pub query: Option<Snippet>,
    pub expect: Option<Literal>,
}

/// A value in TOML, or else in the query language, which has nulls and dates too.
#[derive(Clone)]
pub enum Literal {
    Plain(Position, Datum),
    Expression(Snippet),
}

pub struct Application {
    pub at: Position,
    pub command: Program,
    /// For one run of the command.
    pub timeout: Option<Duration>,
    /// Queries that contain one of these are not mutated.
    pub ignore: Vec<Snippet>,
}

impl CaseEntry {
    pub fn read(item: Item) -> Result<Self> {
        let mut table = item.table()?;
        let entry = Self {
            at: table.at.clone(),
            name: table.get("name", Item::text)?.map(|name| name.text),
            setup: table.get_all("setup", |item| Ok((item.at.clone(), item.path()?)))?,
            data: table.get("data", Item::text)?,
            params: table.get("params", Literal::read)?,
            query: table.get("query", Item::expression)?,
            expect: table.get("expect", Literal::read)?,
        };
        table.finish().map(|()| entry)
    }
}

impl Literal {
    fn read(item: Item) -> Result<Self> {
        match item.data {
            Data::Text(text) => Ok(Self::Expression(text)),
            _ => Ok(Self::Plain(item.at.clone(), datum(item)?)),
        }
    }

    pub fn at(&self) -> &Position {
        let (Self::Plain(at, _) | Self::Expression(Snippet { at, .. })) = self;
        at
    }
}

fn datum(item: Item) -> Result<Datum> {
    let entry = |item: Item| Ok((item.key.text.clone(), datum(item)?));
    Ok(match item.data {
        Data::Text(text) => Datum::Text(text.text),
        Data::Integer(_) => Datum::Int(item.integer()?),
        Data::Float(_) => Datum::Float(item.number()?),
        Data::Boolean(value) => Datum::Bool(value),
        Data::List(items) => Datum::List(items.into_iter().map(datum).collect::<Result<_>>()?),
        Data::Table(table) => {
            Datum::Map(table.entries().into_iter().map(entry).collect::<Result<_>>()?)
        }
        Data::Other => {
            let error = item.at.error("a TOML date has no certain type in a query");
            return Err(error.help(r#"write all of it as one string: "{day: date('2024-02-29')}""#));
        }
    })
}

impl Application {
    pub fn read(mut table: Table) -> Result<Self> {
        let application = Self {
            at: table.at.clone(),
            command: Program::parse(table.require("command")?, None)?,
            timeout: table.get("timeout", Item::duration)?,
            ignore: table.get_all("ignore", Item::text)?,
        };
        table.finish().map(|()| application)
    }
}
