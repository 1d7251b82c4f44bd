//! The mutants' statuses, the suppressed ones, and the score.

use std::collections::BTreeMap;
use std::io::{Result, Write};

use console::style;
use indexmap::IndexMap;
use mutrig_proto::{Mutant, Report, Score, Word};

use super::{count, printable};

pub fn summary(out: &mut dyn Write, report: &Report) -> Result<()> {
    let Some(score) = &report.score else { return Ok(()) };
    let mut reasons = IndexMap::<_, Vec<_>>::new();
    for mutant in &report.mutants {
        if let Some(reason) = &mutant.suppressed {
            reasons.entry(reason).or_default().push(mutant);
        }
    }
    for (reason, mutants) in reasons {
        writeln!(out, "suppressed ({}): {}", statuses(mutants), printable(reason))?;
    }
    for line in &score.unmatched {
        writeln!(out, "{} {}", style("caveat:").yellow().bold(), printable(line))?;
    }
    writeln!(out, "{}: {}", count(report.mutants.len(), "mutant"), statuses(&report.mutants))?;
    writeln!(out, "score: {}", describe(score))
}

fn statuses<'a>(mutants: impl IntoIterator<Item = &'a Mutant>) -> String {
    let mut numbers = BTreeMap::new();
    mutants.into_iter().for_each(|mutant| *numbers.entry(mutant.status()).or_insert(0) += 1);
    Vec::from_iter(numbers.iter().map(|(status, number)| format!("{number} {}", status.word())))
        .join(", ")
}

fn describe(Score { killed, total, percent, minimum, below, .. }: &Score) -> String {
    let threshold = minimum.map(|minimum| match below {
        true => format!(", {}", style(format!("below the minimum of {minimum}%")).red().bold()),
        false => format!(", with a minimum of {minimum}%"),
    });
    let percent = percent.map_or("none".into(), |percent| format!("{percent}%"));
    format!(
        "{percent} ({killed} killed of {total} that are not invalid, equivalent or suppressed){}",
        threshold.unwrap_or_default()
    )
}
