//! The mutants of queries that are neither killed nor suppressed.

use std::io::{Result, Write};

use console::style;
use mutrig_proto::{Mutant, Status, Word};

use super::{printable, table};

pub fn mutants(out: &mut dyn Write, mutants: &[Mutant]) -> Result<()> {
    let with =
        |status| mutants.iter().filter(move |it| it.status() == status && it.suppressed.is_none());
    for status in [Status::Survived, Status::Unknown].into_iter().filter(|&it| with(it).count() > 0)
    {
        writeln!(out, "{}", style(format!("{}:", status.word())).yellow().bold())?;
        table(out, "  ", with(status).map(row))?;
    }
    Ok(())
}

fn row(mutant: &Mutant) -> [String; 3] {
    let Mutant { id, description, at, reason, killing_case, .. } = mutant;
    let more =
        killing_case.as_ref().map(|name| format!("`{name}` would kill it")).or(reason.clone());
    let more = more.map(|more| format!(" ({more})")).unwrap_or_default();
    [id, at.as_deref().unwrap_or_default(), &format!("{description}{more}")].map(printable)
}
