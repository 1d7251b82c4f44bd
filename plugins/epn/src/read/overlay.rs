//! The declarations and the transitions' code, laid over a net.

use std::collections::HashMap;

use mutrig_input::{Data, Item, Result, Snippet, Table};
use mutrig_sdk::views::extended::{Declaration, ExtendedNet, Inscription};
use mutrig_sdk::views::net::Net;
use mutrig_vdm::quote;

/// The keys that hold declarations, each with the word that begins such declarations in VDM.
const SECTIONS: [(&str, &str); 7] = [
    ("types", "types "),
    ("values", ""),
    ("constants", ""),
    ("functions", ""),
    ("variables", ""),
    ("invariants", "inv "),
    ("declarations", ""),
];

/// Refuses any key that is left in the table, or in those of the transitions.
pub fn lay(net: Net, mut table: Table, transitions: Vec<Item>) -> Result<ExtendedNet> {
    let mut declarations = Vec::new();
    for (key, word) in SECTIONS {
        for item in table.take(key).into_iter().flat_map(Item::list) {
            match item.data {
                Data::Table(entries) => {
                    for entry in entries.entries() {
                        declarations.push(named(key, word, entry)?);
                    }
                }
                _ => declarations.push(block(word, item.name()?)),
            }
        }
    }
    let nothing = Snippet { text: String::new(), at: table.at.clone() };
    table.finish()?;

    let (mut inscriptions, names) = (vec![None; net.transitions.len()], names(&net));
    for item in transitions {
        let key = item.key.clone();
        let indices = names.get(&*key.text).ok_or_else(|| {
            let error = key.error(format!("the net has no transition `{}`", key.text));
            error.suggest(&key.text, names.keys().copied())
        })?;
        let inscription = inscription(item.table()?)?;
        for &index in indices {
            if inscriptions[index].replace(inscription.clone()).is_some() {
                let name = &net.transitions[index].name;
                return Err(key.error(format!("the transition `{name}` is described twice")));
            }
        }
    }
    let blank = Inscription { parameters: nothing, ..Inscription::default() };
    let inscriptions = inscriptions.into_iter().map(|it| it.unwrap_or(blank.clone())).collect();
    Ok(ExtendedNet { net, declarations, inscriptions })
}

/// An id names one transition, and any other label all that have it.
fn names(net: &Net) -> HashMap<&str, Vec<usize>> {
    let mut names = HashMap::<_, Vec<_>>::new();
    for (index, transition) in net.transitions.iter().enumerate() {
        names.entry(&*net.actions[transition.action as usize].name).or_default().push(index);
    }
    let all = || net.transitions.iter().enumerate();
    names.extend(all().map(|(index, transition)| (&*transition.name, vec![index])));
    names.extend(all().map(|(index, transition)| (&*transition.id, vec![index])));
    names
}

fn inscription(mut keys: Table) -> Result<Inscription> {
    let blank = Snippet { text: String::new(), at: keys.at.clone() };
    let mut code = |key, separator| -> Result<Snippet> {
        let mut parts = keys.get_all(key, Item::expression)?.into_iter();
        let first = parts.next().unwrap_or(blank.clone());
        Ok(Snippet { text: parts.fold(first.text, |all, it| all + separator + &it.text), ..first })
    };
    let (parameters, action) = (code("args", ", ")?, code("action", ";\n")?);
    let guard = keys.get("guard", Item::expression)?.unwrap_or(blank);
    let requirements = keys.get_all("requirements", |it| Ok(it.expression()?.text))?;
    keys.finish()?;
    Ok(Inscription { parameters, guard, action, requirements })
}

/// An entry such as `credit = "nat := 0"`, whose key is the name that it declares.
fn named(section: &str, word: &str, entry: Item) -> Result<Declaration> {
    let (name, is_text) = (entry.key.text.clone(), matches!(entry.data, Data::Text(_)));
    let text = entry.expression()?;
    let start = match section {
        "variables" if is_text => return Ok(Declaration { variable: Some(name), text }),
        "variables" => format!("{} := ", quote(&name)),
        "invariants" => String::new(),
        "functions" if !text.text.trim_start().starts_with('(') => format!("{}: ", quote(&name)),
        "functions" => quote(&name),
        _ if text.text.trim_start().starts_with("::") => format!("{} ", quote(&name)),
        _ => format!("{} = ", quote(&name)),
    };
    Ok(block(&(word.to_owned() + &start), text))
}

/// The text with words before it that the file leaves out. Errors still point into the file.
fn block(start: &str, Snippet { text, mut at }: Snippet) -> Declaration {
    at.column = at.column.saturating_sub(start.chars().count() as u32).max(1);
    Declaration { variable: None, text: Snippet { text: start.to_owned() + &text, at } }
}
