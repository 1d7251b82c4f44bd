//! Refuses a campaign in which `mutrig init` has left a question.

use mutrig_input::{Data, Item, Result, Snippet, Table};

/// How the value of such a key starts.
pub const TODO: &str = "TODO:";

pub fn require_settled(root: &Table) -> Result<()> {
    let mut open = Vec::new();
    for item in root.clone().entries() {
        match &*item.key.text {
            "bind" | "target" => collect(item, usize::MAX, &mut open),
            // Further in, a case has the user's own data.
            "case" => collect(item, 1, &mut open),
            _ => {}
        }
    }
    let Some(((key, question), others)) = open.split_first() else { return Ok(()) };
    let lines = Vec::from_iter(others.iter().map(|(key, _)| key.at.line.to_string()));
    let others = match &lines[..] {
        [] => String::new(),
        [line] => format!("; there is another on line {line}"),
        lines => format!("; there are others on lines {}", lines.join(", ")),
    };
    let error = key.error(format!("`{}` is not settled: {}", key.text, question.trim()));
    Err(error.help(format!("replace each `{TODO}` line with its answer{others}")))
}

fn collect(item: Item, depth: usize, open: &mut Vec<(Snippet, String)>) {
    match item.data {
        Data::Text(value) => {
            open.extend(value.text.strip_prefix(TODO).map(|it| (item.key, it.into())))
        }
        Data::List(items) => items.into_iter().for_each(|it| collect(it, depth, open)),
        Data::Table(table) if depth > 0 => {
            table.entries().into_iter().for_each(|it| collect(it, depth - 1, open));
        }
        _ => {}
    }
}
