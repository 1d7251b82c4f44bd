//! `--killing-data`: keeps the data that a `search` finds for survivors as cases in a file.

mod search;

use std::fmt::Write;
use std::path::Path;

use mutrig_input::{Position, Source, Table};
use mutrig_neo4j::{Database, Session};
use mutrig_proto::Status;
use search::{Found, Search, setup};
use toml_writer::ToTomlValue;
use xxhash_rust::xxh3::xxh3_64;

use super::pool::Pool;
use super::score::Scored;
use super::trial::Query;
use crate::context::Context;
use crate::error::Result;
use crate::output;

pub struct Hunt<'a> {
    file: &'a Path,
}

impl<'a> Hunt<'a> {
    pub fn new(file: &'a Path, database: &Database, session: &mut Session) -> Result<Self> {
        if !session.is_empty()? {
            let error = database
                .at
                .error("the database is not empty, and `--killing-data` needs one that is");
            return Err(error.help("its data would mix with that of the new cases").into());
        }
        let hunt = Self { file };
        hunt.kept().map(|_| hunt)
    }

    /// With `all`, the mutants that are killed already get cases too.
    pub fn run(
        &self,
        queries: &[Query],
        mutants: &mut [Scored],
        all: bool,
        pool: &mut Pool,
        context: &Context,
    ) -> Result<()> {
        let is_wanted = |it: &&mut Scored| {
            it.named.status() == Status::Survived || all && it.named.status() == Status::Killed
        };
        let mut wanted = Vec::from_iter(queries.iter().map(|_| Vec::new()));
        for mutant in mutants.iter_mut().filter(is_wanted) {
            let variant = queries[0].queries.variant(&mutant.edits)?;
            wanted[variant.statement as usize].push((mutant, variant.command.text));
        }
        let (mut cases, mut killed, mut survivors) = (0, 0, 0);
        for (&query, wanted) in queries.iter().zip(wanted) {
            context.progress(
                "queries given killing data",
                query.index.into(),
                Some(queries.len() as u64),
                0,
            );
            let (mut wanted, texts): (Vec<_>, _) = wanted.into_iter().unzip();
            let found = Search { query, texts, pool }.run(&mut wanted, context)?;
            let mut tables = Vec::new();
            for case in &found {
                let (name, table) = case.table(&query, queries.len() > 1);
                tables.push(table);
                case.kills
                    .iter()
                    .for_each(|&it| wanted[it].named.killing_case = Some(name.clone()));
            }
            self.keep(tables)?;
            wanted.retain(|it| it.named.status() == Status::Survived);
            killed += wanted.iter().filter(|it| it.named.killing_case.is_some()).count();
            (cases, survivors) = (cases + found.len(), survivors + wanted.len());
        }
        context.note(format!(
            "{cases} new cases in {} kill {killed} of {survivors} survivors",
            self.file.display()
        ));
        Ok(())
    }

    /// What the file holds already.
    fn kept(&self) -> Result<String> {
        if !self.file.exists() {
            output::write(self.file, b"")?;
        }
        let source = Source::read(self.file)?;
        let extended = Source::new(source.name(), format!("{}\n[[case]]", source.text()));
        let unfit = |_| {
            Position::whole(source.name())
                .error("cases cannot be added to this file, and it stays as it is")
        };
        Table::parse(&extended).map_err(unfit)?;
        Ok(source.text().into())
    }

    fn keep(&self, mut tables: Vec<String>) -> Result<()> {
        let old = self.kept()?;
        tables.retain(|table| !old.contains(table));
        Ok(output::replace(self.file, (old + &tables.concat()).as_bytes()).map(drop)?)
    }
}

impl Found {
    /// Its name, and its table in TOML.
    fn table(&self, query: &Query, names_query: bool) -> (String, String) {
        let mut keys = String::new();
        let mut key =
            |name, value: String| writeln!(keys, "{name} = {value}").expect("a string takes all");
        if names_query {
            key(
                "query",
                query
                    .statement
                    .name
                    .as_deref()
                    .map_or((query.index + 1).to_string(), |it| it.to_toml_value()),
            );
        }
        if !self.parts[0].parameters.is_empty() {
            key("params", self.parts[0].literal.to_toml_value());
        }
        let data = setup(&self.parts).join(";\n");
        if !data.is_empty() {
            key("data", data.to_toml_value());
        }
        let name = format!("kill-{:08x}", xxh3_64(keys.as_bytes()) >> 32);
        let table = format!("\n[[case]]\nname = \"{name}\"\n{keys}");
        (name, table)
    }
}
