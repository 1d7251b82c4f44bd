//! Makes a campaign's cases ready to run, and refuses whatever could change the user's data.

use std::path::Path;

use mutrig_input::{Position, Snippet, Source, Table, read_file};
use mutrig_neo4j::Session;
use mutrig_sdk::{Access, Datum, Fields, File, Statement};

use crate::campaign::{CaseEntry, Literal};
use crate::error::Result;
use crate::plugins::Catalogue;

pub struct Case {
    pub id: String,
    pub at: Position,
    pub setup: Vec<String>,
    /// Where each statement of the setup stands.
    pub setup_at: Vec<Position>,
    /// Where its indexes and constraints stand. They cannot share a transaction with the data.
    pub left_out: Vec<Position>,
    pub parameters: Fields,
    /// The queries that it runs: all whose parameters it has, or the one that it names.
    pub queries: Vec<usize>,
    pub expected: Option<Vec<Vec<Datum>>>,
}

/// The cases of a file that holds nothing else.
pub fn read(path: &Path) -> Result<Vec<CaseEntry>> {
    let mut table = Table::parse(&Source::read(path)?)?;
    let entries = table.get_all("case", CaseEntry::read)?;
    table.finish()?;
    Ok(entries)
}

pub fn require_undoable(statement: &Statement) -> Result<()> {
    let error = |reason| statement.at.error(format!("this statement is refused: {reason}"));
    Err(match &statement.command.access {
        Access::Reads | Access::Writes => return Ok(()),
        Access::Schema => {
            error("an index or a constraint cannot be made in a transaction that writes")
                .help("create it in the database beforehand, and take it out of this file")
        }
        Access::Escapes(reason) if shell_parameters(statement).is_some() => {
            error(reason).help("move it to a case's `setup`, or give the case `params`")
        }
        Access::Escapes(reason) => error(reason).help("mutrig runs only what a rollback undoes"),
    }
    .into())
}

impl Case {
    pub fn new(
        entry: &CaseEntry,
        number: usize,
        statements: &[Statement],
        session: &mut Session,
        catalogue: &Catalogue,
    ) -> Result<Self> {
        let mut setup = Vec::new();
        for (at, path) in &entry.setup {
            let bytes = read_file(path).map_err(|cause| at.error(cause.to_string()))?;
            setup.extend(parse(&File { name: path.display().to_string(), bytes }, at, catalogue)?);
        }
        if let Some(data) = &entry.data {
            setup.extend(parse(&in_place(data, &data.text), &data.at, catalogue)?);
        }
        let left_out = setup.extract_if(.., |it| it.command.access == Access::Schema);
        let left_out = left_out.map(|it| it.at).collect();
        let mut parameters = Fields::new();
        for statement in setup.extract_if(.., |it| shell_parameters(it).is_some()) {
            let literal = shell_parameters(&statement).map(Literal::Expression);
            for (name, value) in map(literal.as_ref(), session, catalogue)? {
                if *parameters.entry(name.clone()).or_insert(value.clone()) != value {
                    let error = statement.at.error(format!("`{name}` has another value already"));
                    return Err(error.help("a case has one value for each parameter").into());
                }
            }
        }
        setup.iter().try_for_each(require_undoable)?;
        parameters.extend(map(entry.params.as_ref(), session, catalogue)?);
        let wrong = |message| entry.expect.as_ref().map_or(&entry.at, Literal::at).error(message);
        let row = |row| if let Datum::List(row) = row { row } else { vec![row] };
        let expected =
            match entry.expect.as_ref().map(|it| value(it, session, catalogue)).transpose()? {
                None => None,
                Some(Datum::List(rows)) => Some(rows.into_iter().map(row).collect()),
                Some(_) => return Err(wrong("`expect` must be a list of rows").into()),
            };
        let queries = served(entry, &parameters, statements)?;
        if expected.is_some() && queries.len() > 1 {
            let error = wrong("`expect` is for one query, and this case runs several");
            return Err(error.help("name one with `query`").into());
        }
        Ok(Self {
            id: entry.name.clone().unwrap_or(format!("case-{number}")),
            at: entry.at.clone(),
            setup_at: setup.iter().map(|it| it.at.clone()).collect(),
            setup: setup.into_iter().map(|it| it.command.text).collect(),
            left_out,
            parameters,
            queries,
            expected,
        })
    }
}

pub fn lacking<'a>(statement: &'a Statement, parameters: &Fields) -> Option<&'a String> {
    statement.parameters.iter().find(|name| !parameters.contains_key(*name))
}

fn served(entry: &CaseEntry, parameters: &Fields, statements: &[Statement]) -> Result<Vec<usize>> {
    let mut wanted = Vec::from_iter(0..statements.len());
    if let Some(query) = &entry.query {
        wanted.retain(|&it| {
            statements[it].name.as_ref() == Some(&query.text) || query.text.parse() == Ok(it + 1)
        });
        if wanted.is_empty() {
            let error = query.error(format!("no query has the name or number `{}`", query.text));
            let names = statements.iter().filter_map(|it| it.name.as_deref());
            return Err(error
                .help("a comment `// name: NAME` names the query below it")
                .suggest(&query.text, names)
                .into());
        }
    }
    let first_lack = wanted.iter().find_map(|&it| lacking(&statements[it], parameters));
    wanted.retain(|&it| lacking(&statements[it], parameters).is_none());
    match first_lack {
        // A campaign without cases has one with no place in the file.
        Some(name) if wanted.is_empty() && entry.at.line > 0 => Err(entry
            .at
            .error(format!("this case runs no query: its `params` lack `{name}`"))
            .into()),
        _ => Ok(wanted),
    }
}

/// cypher-shell's `:param name => 1`, `:param name: 1` or `:param {name: 1}`, as a map.
fn shell_parameters(statement: &Statement) -> Option<Snippet> {
    let rest = statement.command.text.strip_prefix(":param")?;
    let rest = rest.strip_prefix('s').unwrap_or(rest).trim_start();
    let text = match rest.split_once("=>").filter(|(name, _)| !name.contains(':')) {
        Some((name, value)) => format!("{{{name}: {value}}}"),
        None if rest.starts_with('{') => rest.into(),
        None => format!("{{{rest}}}"),
    };
    Some(Snippet { at: statement.at.clone(), text })
}

fn map(literal: Option<&Literal>, session: &mut Session, catalogue: &Catalogue) -> Result<Fields> {
    let Some(literal) = literal else { return Ok(Fields::new()) };
    match value(literal, session, catalogue)? {
        Datum::Map(fields) => Ok(fields),
        _ => Err(literal.at().error("`params` must be a table, or a map in quotes").into()),
    }
}

fn value(literal: &Literal, session: &mut Session, catalogue: &Catalogue) -> Result<Datum> {
    let text = match literal {
        Literal::Plain(_, datum) => return Ok(datum.clone()),
        Literal::Expression(text) => text,
    };
    let query = format!("RETURN {}", text.text);
    let rows = match &parse(&in_place(text, &query), &text.at, catalogue)?[..] {
        [only] if only.command.access == Access::Reads => session.read(&only.command.text)?,
        _ => Ok(Vec::new()),
    };
    match rows.map_err(|failure| text.error(failure.text()))?.concat()[..] {
        [ref only] => Ok(only.clone()),
        _ => Err(text.error("expected one value").into()),
    }
}

/// Text as a file in which it starts on the snippet's own line, so that errors point there.
fn in_place(snippet: &Snippet, text: &str) -> File {
    let padding = "\n".repeat(snippet.at.line.saturating_sub(1) as usize);
    File { name: snippet.at.file.to_string(), bytes: (padding + text).into() }
}

fn parse(file: &File, at: &Position, catalogue: &Catalogue) -> Result<Vec<Statement>> {
    Ok(super::queries_of(&*super::load(file, catalogue)?, at)?.statements()?)
}
