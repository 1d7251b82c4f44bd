//! Diagrams that were drawn for people declare nothing, so an error says what to add.

use mutrig_input::{Diagnostic, Source};
use mutrig_sdk::views::chart::{Chart, Dialect};

pub fn advise(error: Diagnostic, chart: &Chart, source: &Source) -> Diagnostic {
    let found = pattern!(r"^unknown name `([\w.]+)`$").captures(&error.message);
    let Some(name) = found.filter(|_| chart.dialect == Dialect::Uml).map(|it| it[1].to_owned())
    else {
        return error;
    };
    let passes = |event: &&str| {
        let given = event.split_once('(').filter(|it| !it.0.contains('[')).map_or("", |it| it.1);
        given.split([',', ' ', ')']).any(|word| word == name)
    };
    let mut guards = chart.transitions.iter().filter_map(|it| it.guard.code());
    let help = if let Some(event) = chart.events.iter().map(|it| it.name.as_str()).find(passes) {
        let event = event.split('(').next().unwrap_or(event);
        format!("give each parameter its type, as in `{event}({name}: 0..255)`")
    } else if error.help.is_some() && !chart.declarations.text.is_empty() {
        return error;
    } else if guards.any(|it| it.text.contains(&format!("{name}("))) {
        format!(
            "only outputs call the firmware; let an event bring the value, as in `poll({name}: nat)`"
        )
    } else {
        let note = match source.text().contains("stateDiagram") {
            true => "a note whose first line is `variables`",
            false => "a `note as variables`",
        };
        format!(
            "declare it in {note}: a variable as `{name} : 0..255 := 0` or `{name} : bool := false`, \
             a constant as `{name} = 1`"
        )
    };
    error.help(help)
}
