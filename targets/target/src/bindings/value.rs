use std::path::PathBuf;

use mutrig_input::{Data, Item, Position, Result, Snippet, Table};

use super::{Assignment, entries};

/// What is written to a variable or passed to a function.
#[derive(Clone, Debug)]
pub enum Initializer {
    Expression(Snippet),
    /// Some members of a struct.
    Members(Position, Vec<Assignment>),
    /// The first elements of an array.
    Elements(Position, Vec<Initializer>),
    Packet(Packet),
}

/// The bytes of a file, with live values put in.
#[derive(Clone, Debug)]
pub struct Packet {
    pub at: Position,
    pub file: PathBuf,
    /// Offsets, each with a C expression.
    pub patches: Vec<(u32, Snippet)>,
}

impl Initializer {
    pub(super) fn parse(item: Item) -> Result<Self> {
        Ok(match item.data {
            Data::Table(table) if is_packet(&table) => Self::Packet(Packet::parse(table)?),
            Data::Table(table) => {
                let members = table.entries().into_iter().map(Assignment::parse);
                Self::Members(item.at, members.collect::<Result<_>>()?)
            }
            Data::List(items) => {
                Self::Elements(item.at, items.into_iter().map(Self::parse).collect::<Result<_>>()?)
            }
            _ => Self::Expression(item.expression()?),
        })
    }

    pub(super) fn expressions(&self) -> Vec<&Snippet> {
        match self {
            Self::Expression(text) => vec![text],
            Self::Members(_, members) => members.iter().flat_map(Assignment::expressions).collect(),
            Self::Elements(_, elements) => elements.iter().flat_map(Self::expressions).collect(),
            Self::Packet(packet) => packet.patches.iter().map(|(_, text)| text).collect(),
        }
    }

    pub fn at(&self) -> &Position {
        match self {
            Self::Expression(Snippet { at, .. })
            | Self::Members(at, _)
            | Self::Elements(at, _)
            | Self::Packet(Packet { at, .. }) => at,
        }
    }
}

fn is_packet(table: &Table) -> bool {
    matches!(table.clone().take("file"), Some(Item { data: Data::Text(_), .. }))
}

impl Packet {
    fn parse(mut table: Table) -> Result<Self> {
        let patch = |item: Item| {
            let key = &item.key.text;
            let offset =
                key.strip_prefix("0x").map_or(key.parse(), |it| u32::from_str_radix(it, 16));
            let offset =
                offset.map_err(|_| item.key.error(format!("`{key}` is no offset in bytes")))?;
            Ok((offset, item.expression()?))
        };
        let file = table.require("file")?;
        let patches =
            entries(&mut table, "patch")?.into_iter().map(patch).collect::<Result<_>>()?;
        table.finish()?;
        Ok(Self { at: file.at.clone(), file: file.path()?, patches })
    }
}
