//! A campaign's `[bind]` table: how the model's names map to the firmware.

mod input;
mod location;
mod observed;
mod value;

use mutrig_input::{Item, Position, Result, Snippet, Table};

pub use input::{Assignment, Call, Input, ResetKind};
pub use location::Location;
pub use observed::{Observed, Reading, Reply};
pub use value::{Initializer, Packet};

#[derive(Clone, Debug, Default)]
pub struct Bindings {
    pub at: Position,
    /// Where the firmware is about to take its next input.
    pub input: Option<Location>,
    /// Where a step ends, if not at `input`.
    pub settled: Option<Location>,
    pub inputs: Vec<Input>,
    pub outputs: Vec<Output>,
    /// Those of `[bind.observe]`, and then the results of calls.
    pub observed: Vec<Observed>,
    /// Names for C expressions.
    pub lets: Vec<Definition>,
    /// Where the firmware arrives only if it has failed, such as an assert handler.
    pub crash: Vec<Location>,
    /// Lines that assign to a variable, for [`crate::Lines`]: `LINE` in the file that holds `main`,
    /// or `FILE:LINE`.
    pub lines: Vec<Snippet>,
    /// The inputs that the daemon sends after each boot.
    pub setup: Vec<Snippet>,
    /// Indices into `observed`, which the daemon sets. Each write to a variable of theirs gives a
    /// [`crate::Sample`]. A target that cannot do that refuses.
    pub watched: Vec<usize>,
}

/// A name with its C expression.
#[derive(Clone, Debug)]
pub struct Definition {
    pub name: Snippet,
    pub value: Snippet,
}

#[derive(Clone, Debug)]
pub struct Output {
    pub action: Snippet,
    pub sign: Sign,
    /// What is read on arrival, for [`crate::Event::args`].
    pub args: Vec<Definition>,
}

/// How an output shows.
#[derive(Clone, Debug)]
pub enum Sign {
    /// The firmware arrives somewhere.
    Arrival(Location),
    /// A line from the serial port matches a regular expression.
    Reply(Snippet),
}

impl Bindings {
    pub fn parse(mut table: Table) -> Result<Self> {
        let mut bindings = Self {
            at: table.at.clone(),
            input: table.get("input", Location::parse)?,
            settled: table.get("settled", Location::parse)?,
            lets: table.get("let", definitions)?.unwrap_or_default(),
            crash: table.get_all("crash", Location::parse)?,
            setup: table.get_all("setup", Item::name)?,
            ..Self::default()
        };
        for item in entries(&mut table, "actions")? {
            bindings.add_action(item)?;
        }
        for item in entries(&mut table, "observe")? {
            bindings.observed.push(Observed::parse(item)?);
        }
        table.finish()?;
        bindings.observe_results()?;
        Ok(bindings)
    }

    fn add_action(&mut self, item: Item) -> Result<()> {
        let action = item.key.clone();
        let mut table = item.table()?;
        let (sign, args) = match Location::take(&mut table)? {
            Some(location) => (Some(Sign::Arrival(location)), table.get("args", definitions)?),
            None => (table.get("reply", Item::text)?.map(Sign::Reply), None),
        };
        let Some(sign) = sign else {
            return Input::parse(action, table).map(|input| self.inputs.push(input));
        };
        self.outputs.push(Output { action, sign, args: args.unwrap_or_default() });
        table.finish()
    }

    fn observe_results(&mut self) -> Result<()> {
        let calls = self.inputs.iter().filter_map(|input| input.call.as_ref());
        for Definition { name, .. } in calls.flat_map(|call| &call.results) {
            match self.observed.iter().find(|observed| observed.name.text == name.text) {
                None => {
                    self.observed.push(Observed { name: name.clone(), reading: Reading::Result })
                }
                Some(Observed { reading: Reading::Result, .. }) => {}
                Some(_) => {
                    let error = name.error(format!("`{}` is observed already", name.text));
                    return Err(error.help("remove it from [bind.observe]"));
                }
            }
        }
        Ok(())
    }
}

fn entries(table: &mut Table, key: &'static str) -> Result<Vec<Item>> {
    Ok(table.get(key, Item::table)?.unwrap_or_default().entries())
}

fn definitions(item: Item) -> Result<Vec<Definition>> {
    let definition =
        |item: Item| Ok(Definition { name: item.key.clone(), value: item.expression()? });
    item.table()?.entries().into_iter().map(definition).collect()
}
