//! TOML read key by key, so that every complaint has a position and no key goes unnoticed.

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::{Diagnostic, Position, Result, Snippet, Source, composed, nearest};

/// A table whose keys are taken one by one. [`Table::finish`] refuses those that are left.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Table {
    pub at: Position,
    entries: Vec<Item>,
    #[serde(skip)]
    known: Vec<&'static str>,
}

/// A value with its key. The elements of a list have the list's key.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Item {
    pub key: Snippet,
    pub at: Position,
    pub data: Data,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Data {
    Text(Snippet),
    Integer(i128),
    Boolean(bool),
    List(Vec<Item>),
    Table(Table),
    Float(String),
    /// A date, which no key takes.
    Other,
}

impl Table {
    /// A table that no file has in this form.
    pub fn of(at: Position, entries: impl Into<Vec<Item>>) -> Self {
        Self { at, entries: entries.into(), known: Vec::new() }
    }

    /// In place of any item with its key.
    pub fn insert(&mut self, item: Item) {
        self.entries.retain(|old| old.key.text != item.key.text);
        self.entries.push(item);
    }

    pub fn parse(source: &Source) -> Result<Self> {
        let table = DeTable::parse(source.text()).map_err(|error| {
            source.error(error.span().map_or(0, |span| span.start), error.message())
        })?;
        Self::convert(source, source.position(0), table.into_inner())
    }

    fn convert(source: &Source, at: Position, table: DeTable<'_>) -> Result<Self> {
        let entries = table.into_iter().map(|(key, value)| {
            let at = source.position(key.span().start);
            Item::convert(source, Snippet { text: composed(key.get_ref()).into(), at }, value)
        });
        Ok(Self { at, entries: entries.collect::<Result<_>>()?, known: Vec::new() })
    }

    pub fn take(&mut self, key: &'static str) -> Option<Item> {
        self.known.push(key);
        let index = self.entries.iter().position(|item| item.key.text == key)?;
        Some(self.entries.remove(index))
    }

    /// Takes an optional key and converts it, as in `table.get("port", Item::integer)`.
    pub fn get<T>(
        &mut self,
        key: &'static str,
        convert: impl FnOnce(Item) -> Result<T>,
    ) -> Result<Option<T>> {
        self.take(key).map(convert).transpose()
    }

    /// Takes an optional key that holds one value or a list, and converts each.
    pub fn get_all<T>(
        &mut self,
        key: &'static str,
        convert: impl FnMut(Item) -> Result<T>,
    ) -> Result<Vec<T>> {
        self.take(key).into_iter().flat_map(Item::list).map(convert).collect()
    }

    pub fn require(&mut self, key: &'static str) -> Result<Item> {
        self.take(key).ok_or_else(|| {
            let misspelt = |item: &&Item| nearest(&item.key.text, [key]).is_some();
            match self.entries.iter().find(misspelt) {
                Some(item) => self.unknown(item),
                None => self.at.error(format!("the key `{key}` is missing")),
            }
        })
    }

    pub fn finish(self) -> Result<()> {
        self.entries.first().map_or(Ok(()), |item| Err(self.unknown(item)))
    }

    /// The entries in the file's order, for a table whose keys are the user's own names.
    pub fn entries(self) -> Vec<Item> {
        self.entries
    }

    fn unknown(&self, item: &Item) -> Diagnostic {
        let keys = match self.known[..] {
            [] => "this table takes no keys".into(),
            _ => format!("the keys here are {}", quoted(self.known.iter().copied())),
        };
        item.key
            .error(format!("unknown key `{}`", item.key.text))
            .help(keys)
            .suggest(&item.key.text, self.known.iter().copied())
    }
}

impl Item {
    /// The value of a command-line option, to be checked as a key's would be.
    pub fn option(name: &str, text: &str) -> Self {
        let (at, value) = (Position::whole(name), Snippet::new(name, text));
        Self { key: Snippet { text: name.into(), at: at.clone() }, at, data: Data::Text(value) }
    }

    /// A string that no file has in this form.
    pub fn text_at(key: &str, text: &str, at: &Position) -> Self {
        let snippet = |text: &str| Snippet { text: text.into(), at: at.clone() };
        Self { key: snippet(key), at: at.clone(), data: Data::Text(snippet(text)) }
    }

    fn convert(source: &Source, key: Snippet, value: Spanned<DeValue<'_>>) -> Result<Self> {
        let start = value.span().start;
        let at = source.position(start);
        let data = match value.into_inner() {
            DeValue::String(text) => {
                let at = source.position(start + opening_quotes(&source.text()[start..]));
                Data::Text(Snippet { text: text.into_owned(), at })
            }
            DeValue::Integer(digits) => i128::from_str_radix(digits.as_str(), digits.radix())
                .map(Data::Integer)
                .map_err(|_| at.error("the number is too large"))?,
            DeValue::Boolean(value) => Data::Boolean(value),
            DeValue::Array(items) => {
                let items = items.into_iter().map(|item| Self::convert(source, key.clone(), item));
                Data::List(items.collect::<Result<_>>()?)
            }
            DeValue::Table(table) => Data::Table(Table::convert(source, at.clone(), table)?),
            DeValue::Float(digits) => Data::Float(digits.as_str().into()),
            DeValue::Datetime(_) => Data::Other,
        };
        Ok(Self { key, at, data })
    }

    /// The error for a value of the wrong kind; `what` reads like "a table".
    pub fn expected(&self, what: &str) -> Diagnostic {
        self.at.error(format!("`{}` must be {what}", self.key.text))
    }

    pub fn text(self) -> Result<Snippet> {
        match self.data {
            Data::Text(text) => Ok(text),
            _ => Err(self.expected("a string")),
        }
    }

    /// A string that holds names, which are [`composed`] as keys are.
    pub fn name(self) -> Result<Snippet> {
        self.text().map(Snippet::composed)
    }

    /// The text of an expression, which may be a bare number or boolean.
    pub fn expression(self) -> Result<Snippet> {
        match self.data {
            Data::Text(_) => self.name(),
            Data::Integer(value) => Ok(Snippet { text: value.to_string(), at: self.at }),
            Data::Boolean(value) => Ok(Snippet { text: value.to_string(), at: self.at }),
            Data::Float(text) => Ok(Snippet { text, at: self.at }),
            _ => Err(self.expected("an expression in quotes, a number or a boolean")),
        }
    }

    pub fn integer<T: TryFrom<i128>>(self) -> Result<T> {
        let Data::Integer(value) = self.data else { return Err(self.expected("an integer")) };
        T::try_from(value)
            .map_err(|_| self.at.error(format!("{value} is out of range for `{}`", self.key.text)))
    }

    pub fn number(self) -> Result<f64> {
        let error = self.expected("a number");
        self.expression().ok().and_then(|number| number.text.parse().ok()).ok_or(error)
    }

    pub fn boolean(self) -> Result<bool> {
        match self.data {
            Data::Boolean(value) => Ok(value),
            _ => Err(self.expected("`true` or `false`")),
        }
    }

    pub fn duration(self) -> Result<Duration> {
        let error = self.expected("a time such as \"2s\" or \"150ms\"");
        self.text().ok().and_then(|time| humantime::parse_duration(&time.text).ok()).ok_or(error)
    }

    /// A path, which the file gives relative to itself.
    pub fn path(self) -> Result<PathBuf> {
        let text = self.text()?;
        Ok(Path::new(&*text.at.file).parent().unwrap_or(Path::new("")).join(text.text))
    }

    /// The value that goes with the word that the user chose.
    pub fn choice<T: Copy>(self, choices: &[(&str, T)]) -> Result<T> {
        let words = || choices.iter().map(|(word, _)| *word);
        let error = self.expected(&format!("one of {}", quoted(words())));
        let chosen = self.text()?.text;
        let found = choices.iter().find(|(word, _)| word.eq_ignore_ascii_case(&chosen));
        found.map(|(_, value)| *value).ok_or_else(|| error.suggest(&chosen, words()))
    }

    pub fn table(self) -> Result<Table> {
        match self.data {
            Data::Table(table) => Ok(table),
            _ => Err(self.expected("a table")),
        }
    }

    /// The elements of a list; any other value is a list of one.
    pub fn list(self) -> Vec<Item> {
        match self.data {
            Data::List(items) => items,
            _ => vec![self],
        }
    }
}

/// The length of what precedes a string's first character.
fn opening_quotes(literal: &str) -> usize {
    match literal.strip_prefix("\"\"\"").or(literal.strip_prefix("'''")) {
        Some(rest) => {
            3 + ["\n", "\r\n"].iter().find(|end| rest.starts_with(**end)).map_or(0, |end| end.len())
        }
        None => 1,
    }
}

fn quoted<'a>(words: impl Iterator<Item = &'a str>) -> String {
    words.map(|word| format!("`{word}`")).collect::<Vec<_>>().join(", ")
}
