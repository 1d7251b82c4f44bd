//! A campaign's `plugins`, and the options of its operators.

use std::path::PathBuf;

use mutrig_input::{Item, Position, Result, Snippet, Table};
use mutrig_proto::Assignment;
use mutrig_sdk::{AnyOperator, FormalismInfo};

use super::Campaign;
use crate::plugins::Catalogue;

#[derive(Debug, Default)]
pub struct Extensions {
    /// Each is what `--plugins` takes, with the place that names it.
    pub plugins: Vec<(PathBuf, Position)>,
    /// `[operators.NAME]`, whose keys each operator reads itself.
    pub options: Vec<(Snippet, Table)>,
}

impl Extensions {
    pub(super) fn read(root: &mut Table) -> Result<Self> {
        let plugins = root.get_all("plugins", |item| Ok((item.clone().path()?, item.at)))?;
        let tables = root.get("operators", Item::table)?.unwrap_or_default().entries();
        let options = tables.into_iter().map(|item| Ok((item.key.clone(), item.table()?)));
        Ok(Self { plugins, options: options.collect::<Result<_>>()? })
    }

    /// A remote job would have fewer mutants than its campaign asks for. The shards of a run that
    /// was planned elsewhere need none.
    pub(super) fn admit(&self, assignment: &Assignment) -> Result<()> {
        match self.plugins.first() {
            Some((_, at)) if assignment.remote && assignment.plan.is_none() => Err(at
                .error("a remote job cannot load a plugin")
                .help("start the daemon with `--plugins`, and take this key out")),
            _ => Ok(()),
        }
    }
}

impl Campaign {
    /// Those that it chooses, each with its options.
    pub fn operators(
        &self,
        formalism: &FormalismInfo,
        catalogue: &Catalogue,
    ) -> crate::error::Result<Vec<Box<dyn AnyOperator>>> {
        catalogue.operators_for(formalism, &self.generation.operators, &self.extensions.options)
    }
}
