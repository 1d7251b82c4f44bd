//! Finds the line that `file:line` or `file:/regex/` means.

use std::collections::BTreeSet;
use std::path::Path;

use mutrig_input::{Result, Snippet, Source, read_file};

use super::{Site, line};
use crate::firmware::{FileId, Firmware, Line};

pub fn by_number(
    firmware: &Firmware,
    text: &Snippet,
    name: &str,
    number: u32,
) -> Result<Vec<Site>> {
    let file = file(firmware, text, name)?;
    let sites = line::sites(firmware, Line { file, number });
    if !sites.is_empty() && number > 0 {
        return Ok(sites);
    }
    Err(no_code(firmware, text, Line { file, number }))
}

pub fn by_pattern(
    firmware: &Firmware,
    text: &Snippet,
    name: &str,
    pattern: &str,
) -> Result<Vec<Site>> {
    let file = file(firmware, text, name)?;
    let regex = regex::Regex::new(pattern).map_err(|cause| {
        let cause = cause.to_string();
        let cause = cause.lines().last().unwrap_or_default().trim_start_matches("error: ");
        let error =
            text.error_at(name.len() + 2, format!("the regular expression is wrong: {cause}"));
        error.help(r"write `\(` for a bracket, in a string with single quotes")
    })?;
    let beside_campaign = Path::new(&*text.at.file).with_file_name(name);
    let path = firmware.lines.path(file);
    let bytes = read_file(path).or_else(|_| read_file(&beside_campaign)).map_err(|_| {
        let error = text.error(format!("cannot read {} to search it", path.display()));
        error.help("give its path from the campaign file, or a line number")
    })?;
    let source = Source::new(name, String::from_utf8_lossy(&bytes));
    let lines = source.text().trim_start_matches('\u{feff}').lines().zip(1..);
    let matches = lines.filter(|(text, _)| regex.is_match(text));
    let matches: Vec<_> = matches.map(|(_, number)| Line { file, number }).collect();
    let with_code = matches.iter().map(|&line| (line.number, line::sites(firmware, line)));
    let mut with_code: Vec<_> = with_code.filter(|(_, sites)| !sites.is_empty()).take(5).collect();
    match (with_code.len(), matches.first()) {
        (1, _) => Ok(with_code.remove(0).1),
        (0, Some(&line)) => Err(no_code(firmware, text, line)),
        (0, None) => Err(text.error(format!("no line of {name} matches /{pattern}/"))),
        _ => {
            let numbers: Vec<_> = with_code.iter().map(|(number, _)| number.to_string()).collect();
            let message = format!("/{pattern}/ matches several lines: {}", numbers.join(", "));
            Err(text
                .error(message)
                .help("make it match one, and list the others if they are meant"))
        }
    }
}

fn no_code(firmware: &Firmware, text: &Snippet, line: Line) -> mutrig_input::Diagnostic {
    let error = text.error(format!("{} has no code", firmware.lines.describe(line)));
    let rows =
        firmware.lines.rows().iter().filter(|it| it.is_statement && it.line.file == line.file);
    let distance = |it: &Line| (it.number.abs_diff(line.number), it.number < line.number);
    match rows.map(|row| row.line).filter(|it| *it != line).min_by_key(distance) {
        Some(nearest) => error.help(format!("the nearest is {}", firmware.lines.describe(nearest))),
        None => error.help("the linker kept nothing of that file"),
    }
}

pub fn file(firmware: &Firmware, text: &Snippet, name: &str) -> Result<FileId> {
    let lines = &firmware.lines;
    let mut found: Vec<_> = lines.files().filter(|&file| lines.is_called(file, name)).collect();
    if found.len() > 1 {
        let with_code: BTreeSet<_> = lines.rows().iter().map(|row| row.line.file).collect();
        if found.iter().any(|file| with_code.contains(file)) {
            found.retain(|file| with_code.contains(file));
        }
    }
    match found[..] {
        [file] => Ok(file),
        [] => {
            let known = lines.files().filter_map(|file| lines.path(file).file_name()?.to_str());
            let error = text.error(format!("the firmware was not built from a file `{name}`"));
            Err(error.suggest(name.rsplit(['/', '\\']).next().unwrap_or(name), known))
        }
        _ => {
            let paths: Vec<_> =
                found.iter().map(|&it| lines.path(it).display().to_string()).collect();
            let error = text.error(format!("`{name}` could be {}", paths.join(" or ")));
            Err(error.help("give more of its path"))
        }
    }
}
