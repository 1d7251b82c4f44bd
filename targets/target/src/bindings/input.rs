use std::time::Duration;

use mutrig_input::{Data, Item, Position, Result, Snippet, Table};

use super::{Definition, Initializer, Location, definitions, entries};

const MAX_REPEAT: u32 = 1_000_000;

/// Its parts are carried out in the order of these fields.
#[derive(Clone, Debug)]
pub struct Input {
    pub action: Snippet,
    /// Overrides [`super::Bindings::input`].
    pub input: Option<Location>,
    pub set: Vec<Assignment>,
    /// A constant C expression for the interrupt's number, such as `UART0_IRQn`.
    pub irq: Option<Snippet>,
    pub call: Option<Call>,
    /// In the target's own time.
    pub wait: Option<Duration>,
    pub reset: Option<ResetKind>,
    /// Overrides [`super::Bindings::settled`].
    pub settled: Option<Location>,
    /// Written when the step ends.
    pub clear: Vec<Assignment>,
    /// How often all of that is done in one step.
    pub repeat: u32,
    /// A template to send to the serial port.
    pub send: Option<Snippet>,
}

#[derive(Clone, Debug)]
pub struct Assignment {
    /// A C expression.
    pub place: Snippet,
    pub value: Initializer,
}

#[derive(Clone, Debug)]
pub struct Call {
    pub function: Snippet,
    pub args: Vec<Initializer>,
    /// Observed values, each from an expression in which `result` is what the function returned.
    pub results: Vec<Definition>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ResetKind {
    /// As at power-on.
    Cold,
    /// The RAM stays as it is.
    Warm,
}

impl ResetKind {
    pub fn parse(item: Item) -> Result<Self> {
        item.choice(&[("cold", Self::Cold), ("warm", Self::Warm)])
    }
}

impl Input {
    pub(super) fn parse(action: Snippet, mut table: Table) -> Result<Self> {
        let input = Self {
            action,
            input: table.get("input", Location::parse)?,
            set: assignments(&mut table, "set")?,
            call: Call::take(&mut table)?,
            irq: table.get("irq", Item::expression)?,
            wait: table.get("wait", Item::duration)?,
            reset: table.get("reset", ResetKind::parse)?,
            settled: table.get("settled", Location::parse)?,
            clear: assignments(&mut table, "clear")?,
            repeat: table.get("repeat", repeat)?.unwrap_or(1),
            send: table.get("send", Item::text)?,
        };
        table.finish()?;
        if input.send.is_none() && !input.has_stimulus() {
            let error = input.action.error(format!("`{}` is bound to nothing", input.action.text));
            return Err(error.help(
                "an input needs `set`, `call`, `irq`, `wait`, `reset` or `send`, and an output `at` \
                 or `reply`",
            ));
        }
        Ok(input)
    }

    /// The name of each `$argument` in its expressions.
    pub fn arguments(&self) -> impl Iterator<Item = Snippet> {
        let written = self.set.iter().chain(&self.clear).flat_map(Assignment::expressions);
        let passed =
            self.call.iter().flat_map(|call| &call.args).flat_map(Initializer::expressions);
        written.chain(passed).flat_map(|expression| {
            expression.text.split('$').skip(1).filter_map(|rest| {
                let name = rest.split(|it: char| !it.is_alphanumeric() && it != '_').next()?;
                (!name.is_empty()).then(|| Snippet { text: name.into(), at: expression.at.clone() })
            })
        })
    }

    /// Whether it has any key but `send`.
    pub fn needs_debugger(&self) -> bool {
        self.has_stimulus() || self.settled.is_some() || !self.clear.is_empty() || self.repeat > 1
    }

    fn has_stimulus(&self) -> bool {
        let Self { input, set, call, irq, wait, reset, .. } = self;
        [
            input.is_some(),
            !set.is_empty(),
            call.is_some(),
            irq.is_some(),
            wait.is_some(),
            reset.is_some(),
        ]
        .contains(&true)
    }
}

impl Call {
    fn take(table: &mut Table) -> Result<Option<Self>> {
        let Some(function) = table.get("call", Item::text)? else { return Ok(None) };
        let args = table.get_all("args", Initializer::parse)?;
        Ok(Some(Self {
            function,
            args,
            results: table.get("result", results)?.unwrap_or_default(),
        }))
    }
}

fn results(item: Item) -> Result<Vec<Definition>> {
    let whole = |at: Position| Snippet { text: "result".into(), at };
    match item.data {
        Data::Text(name) => Ok(vec![Definition { name, value: whole(item.at) }]),
        Data::Table(_) => definitions(item),
        _ => Err(item.expected("a name from the model, or a table of expressions")),
    }
}

fn repeat(item: Item) -> Result<u32> {
    let error = item.expected(&format!("a number from 1 to {MAX_REPEAT}"));
    item.integer().ok().filter(|count| (1..=MAX_REPEAT).contains(count)).ok_or(error)
}

fn assignments(table: &mut Table, key: &'static str) -> Result<Vec<Assignment>> {
    entries(table, key)?.into_iter().map(Assignment::parse).collect()
}

impl Assignment {
    pub(super) fn expressions(&self) -> Vec<&Snippet> {
        [vec![&self.place], self.value.expressions()].concat()
    }

    pub(super) fn parse(item: Item) -> Result<Self> {
        Ok(Self { place: item.key.clone(), value: Initializer::parse(item)? })
    }
}
