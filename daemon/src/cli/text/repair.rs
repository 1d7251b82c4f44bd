//! Proposed repairs.

use std::io::{Result, Write};

use console::style;
use mutrig_proto::Repaired;

use super::{count, limit, printable, violation};

pub fn repairs(out: &mut dyn Write, repaired: &Repaired) -> Result<()> {
    repaired.violation.iter().try_for_each(|it| writeln!(out, "{}", violation::headline(it)))?;
    for (repair, number) in repaired.repairs.iter().zip(1..) {
        let title = style(format!("repair {number} ({})", repair.kind)).bold();
        writeln!(out, "\n{title}: {}", printable(&repair.description))?;
        for line in repair.diff.lines() {
            let line = Vec::from_iter(line.split('\t').map(printable)).join("\t");
            match line.chars().next() {
                Some('+') => writeln!(out, "{}", style(line).green())?,
                Some('-') => writeln!(out, "{}", style(line).red())?,
                _ => writeln!(out, "{line}")?,
            }
        }
        repair.file.iter().try_for_each(|file| writeln!(out, "written to {file}"))?;
    }
    let verdict = match (repaired.repairs.len(), &repaired.violation, &repaired.limit) {
        (0, None, None) => "the model has no violation to repair".into(),
        (0, ..) => "no repair".into(),
        (found, ..) => format!("\n{}; `--apply N` applies one", count(found, "verified repair")),
    };
    let reason = repaired.reason.as_ref().map(|it| format!(": {}", printable(it)));
    let stop = repaired.limit.as_ref().map(|name| format!("; some searches met {}", limit(name)));
    writeln!(out, "{verdict}{}{}", reason.unwrap_or_default(), stop.unwrap_or_default())
}
