//! A campaign's `[bind]` table: how the model's names map to the firmware.

use std::time::Duration;

use mutrig_input::{Data, Item, Position, Result, Snippet, Table};

#[derive(Clone, Debug, Default)]
pub struct Bindings {
    pub at: Position,
    /// Where the firmware is about to take its next input.
    pub input: Option<Location>,
    /// Where a step ends, if not at `input`.
    pub settled: Option<Location>,
    pub inputs: Vec<Input>,
    pub outputs: Vec<Output>,
    pub observed: Vec<Observed>,
}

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

#[derive(Clone, Debug)]
pub struct Input {
    pub action: Snippet,
    /// Overrides [`Bindings::input`].
    pub input: Option<Location>,
    /// Overrides [`Bindings::settled`].
    pub settled: Option<Location>,
    pub set: Vec<Assignment>,
    /// Written when the step ends.
    pub clear: Vec<Assignment>,
    /// A template to send to the serial port.
    pub send: Option<Snippet>,
}

/// Two C expressions.
#[derive(Clone, Debug)]
pub struct Assignment {
    pub place: Snippet,
    pub value: Snippet,
}

#[derive(Clone, Debug)]
pub struct Output {
    pub action: Snippet,
    pub sign: Sign,
}

/// How an output shows.
#[derive(Clone, Debug)]
pub enum Sign {
    /// The firmware arrives somewhere.
    Arrival(Location),
    /// A line from the serial port matches a regular expression.
    Reply(Snippet),
}

#[derive(Clone, Debug)]
pub struct Observed {
    pub name: Snippet,
    pub reading: Reading,
}

#[derive(Clone, Debug)]
pub enum Reading {
    /// A C expression.
    Expression(Snippet),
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

impl Bindings {
    pub fn parse(mut table: Table) -> Result<Self> {
        let mut bindings = Self {
            at: table.at.clone(),
            input: table.get("input", Location::parse)?,
            settled: table.get("settled", Location::parse)?,
            ..Self::default()
        };
        for item in entries(&mut table, "actions")? {
            bindings.add_action(item)?;
        }
        for item in entries(&mut table, "observe")? {
            bindings.observed.push(Observed::parse(item)?);
        }
        table.finish()?;
        Ok(bindings)
    }

    fn add_action(&mut self, item: Item) -> Result<()> {
        let action = item.key.clone();
        let mut table = item.table()?;
        let sign = match Location::take(&mut table)? {
            Some(location) => Some(Sign::Arrival(location)),
            None => table.get("reply", Item::text)?.map(Sign::Reply),
        };
        if let Some(sign) = sign {
            self.outputs.push(Output { action, sign });
            return table.finish();
        }
        let input = Input {
            action,
            input: table.get("input", Location::parse)?,
            settled: table.get("settled", Location::parse)?,
            set: assignments(&mut table, "set")?,
            clear: assignments(&mut table, "clear")?,
            send: table.get("send", Item::text)?,
        };
        table.finish()?;
        if input.set.is_empty() && input.send.is_none() && input.input.is_none() {
            let error = input.action.error(format!("`{}` is bound to nothing", input.action.text));
            return Err(error.help("an input needs `set` or `send`, and an output `at` or `reply`"));
        }
        self.inputs.push(input);
        Ok(())
    }
}

impl Location {
    fn parse(item: Item) -> Result<Self> {
        let Data::Table(mut table) = item.data else {
            let places = places(item)?;
            return Ok(Self { places, after: false, condition: None, timeout: None });
        };
        let (location, at) = (Self::take(&mut table)?, table.at.clone());
        table.finish()?;
        location.ok_or_else(|| at.error("a location needs `at` or `after`"))
    }

    fn take(table: &mut Table) -> Result<Option<Self>> {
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

impl Observed {
    fn parse(item: Item) -> Result<Self> {
        let name = item.key.clone();
        let Data::Table(mut table) = item.data else {
            return Ok(Self { name, reading: Reading::Expression(item.text()?) });
        };
        let reading = Reading::Reply(Reply {
            pattern: table.require("reply")?.text()?,
            query: table.get("send", Item::text)?,
            is: table.get("is", Item::text)?,
        });
        table.finish()?;
        Ok(Self { name, reading })
    }
}

fn places(item: Item) -> Result<Vec<Snippet>> {
    let empty = item.expected("one location or more");
    let places: Vec<_> = item.list().into_iter().map(Item::expression).collect::<Result<_>>()?;
    if places.is_empty() { Err(empty) } else { Ok(places) }
}

fn entries(table: &mut Table, key: &'static str) -> Result<Vec<Item>> {
    Ok(table.get(key, Item::table)?.unwrap_or_default().entries())
}

fn assignments(table: &mut Table, key: &'static str) -> Result<Vec<Assignment>> {
    let assignment =
        |item: Item| Ok(Assignment { place: item.key.clone(), value: item.expression()? });
    entries(table, key)?.into_iter().map(assignment).collect()
}
