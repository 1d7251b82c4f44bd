//! Counterexamples.

use std::io::{Result, Write};
use std::path::Path;

use console::style;
use mutrig_proto::{Statement, Violation};

use super::{count, printable, steps, table};

pub fn violations(out: &mut dyn Write, violations: &[Violation]) -> Result<()> {
    for violation in violations {
        writeln!(out, "{}", headline(violation))?;
        let start = violation.cycle.map_or(usize::MAX, |it| it as usize).min(violation.steps.len());
        let (way, cycle) = violation.steps.split_at(start);
        let mut rows = Vec::new();
        if violation.statements.is_empty() {
            rows.push(("steps", steps(way)));
            rows.extend((!cycle.is_empty()).then(|| ("for ever", steps(cycle))));
        }
        statements(out, &violation.statements, start)?;
        if violation.cycle.is_some() && cycle.is_empty() {
            rows.push(("for ever", "nothing more happens".into()));
        }
        rows.extend((!violation.state.is_empty()).then(|| ("state", violation.state.clone())));
        table(out, "  ", rows.into_iter().map(|(name, text)| [name.into(), printable(&text)]))?;
        table(out, "  ", violation.chart.iter().map(|line| [printable(line)]))?;
    }
    Ok(())
}

pub fn headline(violation: &Violation) -> String {
    let Violation { kind, fault, message, at, steps, .. } = violation;
    let what = match (fault.as_ref().filter(|fault| *fault != kind), kind.as_str()) {
        (Some(fault), _) => format!("the fault \"{fault}\""),
        (None, "assertion") => "a failed assertion".into(),
        (None, "ltl") => "a violation of the formula".into(),
        (None, "error") => "an error".into(),
        (None, kind) => kind.into(),
    };
    let who =
        if ["mismatch", "crash", "hang"].contains(&kind.as_str()) { "target" } else { "model" };
    let message = message.as_ref().map(|it| format!(": {}", printable(it))).unwrap_or_default();
    let at = at.as_ref().map(|at| format!(" ({at})")).unwrap_or_default();
    let (what, steps) = (style(what).red().bold(), count(steps.len(), "step"));
    format!("the {who} reaches {what} in {steps}{message}{at}")
}

fn statements(out: &mut dyn Write, statements: &[Statement], cycle: usize) -> Result<()> {
    let row = |(index, statement): (usize, &Statement)| {
        let Statement { process, text, file, line, effect } = statement;
        let number = format!("{}{}", index + 1, if index == cycle { " cycle:" } else { "" });
        let file = Path::new(file).file_name().unwrap_or_default().display();
        [&number, process, &format!("{file}:{line}"), text, effect].map(|cell| printable(cell))
    };
    table(out, "  ", statements.iter().enumerate().map(row))
}
