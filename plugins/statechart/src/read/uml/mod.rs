//! PlantUML and Mermaid.
//!
//! The text becomes lines (`line`), those become states in their regions (`nesting`), and their
//! labels (`label`) become transitions (`meaning`). Last, `habits` reads the drawing as it is meant.

mod habits;
mod label;
mod line;
mod meaning;
mod nesting;

use mutrig_input::{Result, Source};
use mutrig_sdk::views::chart::{Chart, Dialect};

use super::draft::Draft;
use crate::Format;
use label::BREAK;

pub fn read(source: &Source, format: Format) -> Result<Chart> {
    let text = plain(&line::without_comments(source.text(), format), format);
    let mut draft = Draft::new(source, Dialect::Uml);
    let lines = line::lines(&text, format, source)?;
    let texts = nesting::read(lines, &text, format, &mut draft)?;
    meaning::read(&texts, &text, &mut draft)?;
    match &texts.signals {
        Some(notes) => {
            let names = notes.iter().flat_map(|note| note.split([',', '\n', BREAK]));
            for name in names.map(label::prose).filter(|name| !name.is_empty()) {
                let event = draft.event(&name);
                draft.chart.events[event].signal = true;
            }
        }
        None => {
            habits::name_starts(&mut draft.chart);
            habits::name_bare_arrows(&mut draft);
            habits::find_signals(&mut draft.chart);
        }
    }
    habits::let_choices_wait(&mut draft);
    habits::add_starts(&mut draft)?;
    Ok(draft.chart)
}

/// Replaces the escapes in labels with what they stand for, and spaces that keep the length.
fn plain(text: &str, format: Format) -> String {
    let escapes = match format {
        Format::Mermaid => pattern!(r"(?i)\\n|<br ?/?>|#(59|58|35|lt|gt|quot);"),
        _ => pattern!(r"(?i)\\[nl]|<br ?/?>|\\\r?\n"),
    };
    let meaning = |found: &regex::Captures| {
        let character = match found.get(1).map(|it| it.as_str()) {
            Some("59") => ';',
            Some("58") => ':',
            Some("35") => '#',
            Some("lt") => '<',
            Some("gt") => '>',
            Some(_) => '"',
            None if found[0].ends_with('\n') => ' ',
            None => BREAK,
        };
        // The spaces go first, since `<` and `:` can begin a symbol.
        format!("{character:>width$}", width = found[0].len())
    };
    escapes.replace_all(text, meaning).into_owned()
}
