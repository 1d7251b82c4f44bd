//! `mutrig plugin new`.

use std::path::Path;

use mutrig_proto::Outcome;

use super::args::Options;
use super::print;
use crate::error::Result;
use crate::plugins::{Catalogue, Scaffold};

pub fn new(directory: &Path, formalism: &str, options: &Options) -> Result<Outcome> {
    let scaffold = Scaffold::write(directory, formalism, &Catalogue::load(&options.plugins())?)?;
    let Scaffold { operator, sample, .. } = &scaffold;
    let (source, name) = (directory.join("src/lib.rs"), directory.to_string_lossy());
    Ok(print(options, &scaffold, |out| {
        writeln!(out, "The operator `{operator}` is in {}. To try it:\n", source.display())?;
        writeln!(out, "  cd {}", shlex::try_quote(&name).unwrap_or_default())?;
        writeln!(out, "  cargo test && cargo build")?;
        writeln!(out, "  mutrig mutate {sample} --plugins . --operator {operator}")
    }))
}
