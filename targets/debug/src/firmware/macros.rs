//! The preprocessor's macros, which a compiler records with `-g3`.

use std::collections::{BTreeMap, HashMap};

use gimli::{AttributeValue, DebugMacroOffset, MacroEntry, MacroIter, Reader as _};

use super::Info;
use super::entry::Reader;

#[derive(Default)]
pub struct Macros {
    by_name: BTreeMap<String, Vec<(Macro, List)>>,
    /// The units that use each list, which headers share.
    users: HashMap<List, Vec<usize>>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Macro {
    /// Present if it is like a function.
    pub parameters: Option<Vec<String>>,
    pub body: String,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum List {
    OfUnit(usize),
    Shared(usize),
}

impl Macros {
    pub fn new(info: &Info) -> Self {
        let mut macros = Self::default();
        for unit in 0..info.units.len() {
            let names = [gimli::DW_AT_macros, gimli::DW_AT_GNU_macros, gimli::DW_AT_macro_info];
            let attribute =
                info.root(unit).and_then(|root| names.iter().find_map(|it| root.get(*it)));
            let entries = match attribute {
                Some(AttributeValue::DebugMacroRef(offset)) => info.dwarf.macros(offset),
                Some(AttributeValue::SecOffset(offset)) => {
                    info.dwarf.macros(DebugMacroOffset(offset))
                }
                Some(AttributeValue::DebugMacinfoRef(offset)) => info.dwarf.macinfo(offset),
                _ => continue,
            };
            let mut open = vec![(List::OfUnit(unit), entries)];
            while let Some((list, entries)) = open.pop() {
                let users = macros.users.entry(list).or_default();
                users.push(unit);
                if let (1, Ok(entries)) = (users.len(), entries) {
                    let imports = macros.add(info, unit, list, entries).into_iter();
                    open.extend(imports.map(|it| (List::Shared(it.0), info.dwarf.macros(it))));
                }
            }
        }
        macros
    }

    /// Gives the lists that it imports.
    fn add(
        &mut self,
        info: &Info,
        unit: usize,
        list: List,
        mut entries: MacroIter<Reader>,
    ) -> Vec<DebugMacroOffset> {
        let (unit, mut imports) = (info.units[unit].unit_ref(&info.dwarf), Vec::new());
        while let Ok(Some(entry)) = entries.next() {
            match entry {
                MacroEntry::Import { offset } => imports.push(offset),
                MacroEntry::Define { text, .. } if let Ok(text) = text.string(unit) => {
                    let text = text.to_string_lossy().unwrap_or_default();
                    let (name, definition) = Macro::parse(&text);
                    self.by_name.entry(name.into()).or_default().push((definition, list));
                }
                _ => {}
            }
        }
        imports
    }

    pub fn is_empty(&self) -> bool {
        self.by_name.is_empty()
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.by_name.keys().map(String::as_str)
    }

    /// The different definitions of a name: those of the given unit, if it has any.
    pub fn find(&self, name: &str, unit: Option<usize>) -> Vec<&Macro> {
        let all = self.by_name.get(name).map(Vec::as_slice).unwrap_or_default();
        let is_near = |list| unit.is_some_and(|unit| self.users[list].contains(&unit));
        let any_is_near = all.iter().any(|(_, list)| is_near(list));
        let found = all.iter().filter(|(_, list)| !any_is_near || is_near(list));
        let mut found: Vec<_> = found.map(|(definition, _)| definition).collect();
        found.sort();
        found.dedup();
        found
    }
}

impl Macro {
    fn parse(text: &str) -> (&str, Self) {
        let (name, rest) = text.split_at(text.find([' ', '(']).unwrap_or(text.len()));
        let (parameters, body) = match rest.strip_prefix('(').and_then(|it| it.split_once(')')) {
            Some((list, body)) => {
                (Some(list.split_terminator(',').map(|it| it.trim().into()).collect()), body)
            }
            None => (None, rest),
        };
        (name, Self { parameters, body: body.trim().into() })
    }
}
