use mutrig_input::{Data, Item, Result, Snippet};

use super::{Definition, definitions};

#[derive(Clone, Debug)]
pub struct Observed {
    pub name: Snippet,
    pub reading: Reading,
}

#[derive(Clone, Debug)]
pub enum Reading {
    /// A C expression.
    Expression(Snippet),
    /// A C expression, named by the enumerator or macro with this prefix that has its value.
    Prefixed {
        value: Snippet,
        prefix: Snippet,
    },
    /// The name of the first condition that holds.
    Cases(Vec<Definition>),
    /// From the last call that has it among its results, or 0 if none was made since the reset.
    Result,
    Reply(Reply),
}

/// A value that the firmware prints on the serial port.
#[derive(Clone, Debug)]
pub struct Reply {
    /// A regular expression for the line, which captures the value.
    pub pattern: Snippet,
    /// The line that asks for it, unless it comes in every step.
    pub query: Option<Snippet>,
    /// Makes the value a boolean: whether this text was captured.
    pub is: Option<Snippet>,
}

impl Observed {
    pub(super) fn parse(item: Item) -> Result<Self> {
        let name = item.key.clone();
        let Data::Table(mut table) = item.data.clone() else {
            return Ok(Self { name, reading: Reading::Expression(item.text()?) });
        };
        let has = |keys: &[&'static str]| keys.iter().any(|key| table.clone().take(key).is_some());
        let reading = if has(&["reply"]) {
            Reading::Reply(Reply {
                pattern: table.require("reply")?.text()?,
                query: table.get("send", Item::text)?,
                is: table.get("is", Item::text)?,
            })
        } else if has(&["value", "prefix"]) {
            let value = table.require("value")?.text()?;
            match table.get("prefix", Item::text)? {
                Some(prefix) => Reading::Prefixed { value, prefix },
                None => Reading::Expression(value),
            }
        } else {
            let (empty, cases) = (item.expected("a table with entries"), definitions(item)?);
            return if cases.is_empty() {
                Err(empty)
            } else {
                Ok(Self { name, reading: Reading::Cases(cases) })
            };
        };
        table.finish()?;
        Ok(Self { name, reading })
    }
}
