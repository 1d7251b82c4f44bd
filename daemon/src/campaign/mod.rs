//! The campaign file, and how its names fit the model's.

mod interface;
mod wiring;

use std::path::{Path, PathBuf};

use mutrig_input::{Item, Position, Result, Snippet, Source, Table};
use mutrig_sdk::{Criterion, Fault, Unspecified};
use mutrig_target::Bindings;

pub use interface::Interface;
pub use wiring::{Wiring, value};

pub const CRITERIA: [(&str, Criterion); 4] = [
    ("faults", Criterion::Faults),
    ("mutants", Criterion::Mutants),
    ("states", Criterion::States),
    ("transitions", Criterion::Transitions),
];

/// The most ways to one fault that can be asked for.
const MAX_K: u32 = 1000;

/// A bare model is a campaign with nothing else in it.
#[derive(Default)]
pub struct Campaign {
    pub at: Position,
    pub model: PathBuf,
    /// Where the campaign names its model.
    pub model_named_at: Option<Position>,
    pub silent: Vec<Snippet>,
    pub unspecified: Unspecified,
    pub faults: Vec<Fault>,
    pub generation: Generation,
    pub run: RunOptions,
    pub bindings: Option<Bindings>,
    /// Each kind of target reads its own keys.
    pub target: Option<Table>,
}

pub struct Generation {
    /// None means `faults` where one is given, else `mutants`.
    pub criteria: Vec<Criterion>,
    pub k: u32,
    /// None means all.
    pub operators: Vec<Snippet>,
}

#[derive(Clone, Copy)]
pub struct RunOptions {
    /// Whether a negative test goes on towards its fault after a wrong observation. If it is not
    /// given, it does unless the target may be physical.
    pub follow_faults: Option<bool>,
    /// How many distinct failures are rerun and shrunk.
    pub investigate: usize,
}

impl Default for Generation {
    fn default() -> Self {
        Self { criteria: Vec::new(), k: 1, operators: Vec::new() }
    }
}

impl Default for RunOptions {
    fn default() -> Self {
        Self { follow_faults: None, investigate: 10 }
    }
}

impl Campaign {
    pub fn of_model(model: &Path) -> Self {
        Self { at: Position::whole(model.display()), model: model.into(), ..Self::default() }
    }

    pub fn read(path: &Path) -> Result<Self> {
        let mut root = Table::parse(&Source::read(path)?)?;
        let mut campaign = Self { at: Position::whole(path.display()), ..Self::default() };
        campaign.read_model(root.require("model")?.table()?)?;
        for table in root.get_all("fault", Item::table)? {
            campaign.read_fault(table)?;
        }
        campaign.read_generate(root.get("generate", Item::table)?.unwrap_or_default())?;
        campaign.read_run(root.get("run", Item::table)?.unwrap_or_default())?;
        campaign.bindings = root.get("bind", |item| Bindings::parse(item.table()?))?;
        campaign.target = root.get("target", Item::table)?;
        root.finish()?;
        Ok(campaign)
    }

    fn read_model(&mut self, mut table: Table) -> Result<()> {
        let file = table.require("file")?;
        self.model_named_at = Some(file.at.clone());
        self.model = file.path()?;
        self.silent = table.get_all("silent", Item::text)?;
        self.read_unspecified(&mut table)?;
        table.finish()
    }

    fn read_unspecified(&mut self, table: &mut Table) -> Result<()> {
        let choices = [("ignored", Unspecified::Ignored), ("free", Unspecified::Free)];
        self.unspecified =
            table.get("unspecified", |item| item.choice(&choices))?.unwrap_or(self.unspecified);
        Ok(())
    }

    fn read_fault(&mut self, mut table: Table) -> Result<()> {
        let when = table.require("when")?.text()?;
        let name = table.get("name", Item::text)?.unwrap_or_else(|| when.clone());
        if self.faults.iter().any(|fault| fault.name == name.text) {
            return Err(name.error(format!("there is already a fault named `{}`", name.text)));
        }
        let watched = table.get("watch", Item::boolean)?.unwrap_or(false);
        self.faults.push(Fault { name: name.text, when, watched });
        table.finish()
    }

    fn read_generate(&mut self, mut table: Table) -> Result<()> {
        self.generation.criteria = table.get_all("criteria", |item| item.choice(&CRITERIA))?;
        self.generation.operators = table.get_all("operators", Item::text)?;
        if let Some(k) = table.take("k") {
            self.generation.set_k(&k.at.clone(), k.integer()?)?;
        }
        self.read_unspecified(&mut table)?;
        table.finish()
    }

    fn read_run(&mut self, mut table: Table) -> Result<()> {
        self.run.follow_faults = table.get("follow_faults", Item::boolean)?;
        self.run.investigate =
            table.get("investigate", Item::integer)?.unwrap_or(self.run.investigate);
        table.finish()
    }

    /// Faults from the command line take the place of the file's.
    pub fn override_faults(&mut self, expressions: &[String]) {
        if !expressions.is_empty() {
            self.faults.clear();
        }
        for text in expressions {
            if self.faults.iter().all(|fault| fault.name != *text) {
                let when = Snippet::new("--fault", text);
                self.faults.push(Fault { name: text.clone(), when, watched: false });
            }
        }
    }

    /// The criteria, each once and in a fixed order.
    pub fn criteria(&self) -> Result<Vec<(&'static str, Criterion)>> {
        let default = [if self.faults.is_empty() { Criterion::Mutants } else { Criterion::Faults }];
        let chosen = if self.generation.criteria.is_empty() {
            &default
        } else {
            &self.generation.criteria[..]
        };
        if chosen.contains(&Criterion::Faults) && self.faults.is_empty() {
            let error = self.at.error("the criterion `faults` needs a fault");
            return Err(error.help("give one with `--fault` or `[[fault]]`"));
        }
        Ok(CRITERIA.into_iter().filter(|(_, criterion)| chosen.contains(criterion)).collect())
    }
}

impl Generation {
    pub fn set_k(&mut self, at: &Position, k: u32) -> Result<()> {
        if !(1..=MAX_K).contains(&k) {
            return Err(at.error(format!("k must be from 1 to {MAX_K}")));
        }
        self.k = k;
        Ok(())
    }

    pub fn override_criteria(&mut self, names: &[String]) -> Result<()> {
        let criterion = |name: &String| Item::option("--criterion", name).choice(&CRITERIA);
        if !names.is_empty() {
            self.criteria = names.iter().map(criterion).collect::<Result<_>>()?;
        }
        Ok(())
    }

    pub fn override_operators(&mut self, names: &[String]) {
        if !names.is_empty() {
            self.operators = names.iter().map(|name| Snippet::new("--operator", name)).collect();
        }
    }
}
