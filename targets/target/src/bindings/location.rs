use std::time::Duration;

use mutrig_input::{Data, Item, Result, Snippet, Table};

#[derive(Clone, Debug)]
pub struct Location {
    /// Each is `file:line`, `file:/regex/`, a function or an address.
    pub places: Vec<Snippet>,
    /// Stop once the line or function has run, not before.
    pub after: bool,
    /// A C expression that must hold there.
    pub condition: Option<Snippet>,
    /// How long the firmware may take to get there.
    pub timeout: Option<Duration>,
}

impl Location {
    pub(super) fn parse(item: Item) -> Result<Self> {
        let Data::Table(mut table) = item.data else {
            let places = places(item)?;
            return Ok(Self { places, after: false, condition: None, timeout: None });
        };
        let (location, at) = (Self::take(&mut table)?, table.at.clone());
        table.finish()?;
        location.ok_or_else(|| at.error("a location needs `at` or `after`"))
    }

    pub(super) fn take(table: &mut Table) -> Result<Option<Self>> {
        let (item, after) = match (table.take("at"), table.take("after")) {
            (None, None) => return Ok(None),
            (Some(at), None) => (at, false),
            (None, Some(after)) => (after, true),
            (Some(_), Some(after)) => {
                return Err(after.key.error("give `at` or `after`, not both"));
            }
        };
        Ok(Some(Self {
            places: places(item)?,
            after,
            condition: table.get("if", Item::expression)?,
            timeout: table.get("timeout", Item::duration)?,
        }))
    }
}

fn places(item: Item) -> Result<Vec<Snippet>> {
    let empty = item.expected("one location or more");
    let places: Vec<_> = item.list().into_iter().map(Item::expression).collect::<Result<_>>()?;
    if places.is_empty() { Err(empty) } else { Ok(places) }
}
