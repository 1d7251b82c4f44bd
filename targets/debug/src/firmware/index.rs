//! One pass over all of DWARF, which finds the names and the code of every function.

use std::collections::HashMap;
use std::ops::Range;

use gimli::{DebuggingInformationEntry, DwTag};

use super::Layout;
use super::entry::{Die, Entry, Info, MAX_LINKS, Reader};

#[derive(Default)]
pub struct Index {
    /// Each function that the linker kept, followed by all that is inlined in it.
    pub instances: Vec<Instance>,
    /// In the order of their entries.
    pub names: Vec<Named>,
    /// The definitions of the variables that lie at a fixed address or are constant.
    pub statics: Vec<Die>,
    origins: HashMap<Die, Die>,
    /// The ranges of the instances that are not inlined, by address.
    functions: Vec<(Range<u64>, usize)>,
}

/// One copy of a function's code.
pub struct Instance {
    pub die: Die,
    pub ranges: Vec<Range<u64>>,
    /// Where it is entered, if the compiler says so.
    pub entry: Option<u64>,
    /// The unit's file number and the line of the call, if it is inlined.
    pub call: Option<(u64, u32)>,
    /// How many instances it lies in.
    pub depth: usize,
}

pub struct Named {
    pub die: Die,
    pub kind: Kind,
    name: Reader,
    /// The namespace, type or function that holds it, in [`Index::names`].
    parent: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Namespace,
    Function,
    Variable,
    Enumerator,
    /// A struct, a union or an enum.
    Tagged,
    /// A typedef or a base type.
    Type,
}

/// What an entry lies in.
#[derive(Clone, Copy, Default)]
struct Surroundings {
    name: Option<usize>,
    enumeration: Option<Die>,
    /// How many instances, if they were kept.
    depth: Option<usize>,
}

impl Named {
    /// Without generic arguments.
    pub fn name(&self) -> &str {
        let name = self.name.split(|&byte| byte == b'<').next().unwrap_or_default();
        str::from_utf8(name).unwrap_or_default()
    }
}

impl Instance {
    pub fn contains(&self, address: u64) -> bool {
        self.ranges.iter().any(|range| range.contains(&address))
    }

    pub fn start(&self) -> u64 {
        self.entry.or(self.ranges.first().map(|range| range.start)).unwrap_or_default()
    }
}

impl Index {
    pub fn new(info: &Info, layout: &Layout) -> gimli::Result<Self> {
        let mut index = Self::default();
        for unit in 0..info.units.len() {
            let mut entries = info.units[unit].entries_raw(None)?;
            let mut entry = Entry { info, unit, raw: DebuggingInformationEntry::null() };
            let mut nesting: Vec<Surroundings> = Vec::new();
            while !entries.is_empty() {
                if entries.read_entry(&mut entry.raw)? {
                    nesting.truncate(entry.raw.depth().max(0) as usize);
                    let outer = nesting.last().copied().unwrap_or_default();
                    nesting.push(index.add(&entry, outer, layout));
                }
            }
        }
        index.functions.sort_by_key(|(range, _)| range.start);
        Ok(index)
    }

    fn add(&mut self, entry: &Entry<'_>, outer: Surroundings, layout: &Layout) -> Surroundings {
        let mut inner = outer;
        match entry.tag() {
            gimli::DW_TAG_subprogram => {
                self.origins.extend(entry.origin().map(|origin| (entry.die(), origin)));
                inner.depth = self.add_instance(entry, 0, layout);
            }
            gimli::DW_TAG_inlined_subroutine if let Some(depth) = outer.depth => {
                self.origins.extend(entry.origin().map(|origin| (entry.die(), origin)));
                inner.depth = self.add_instance(entry, depth, layout).or(outer.depth);
            }
            gimli::DW_TAG_variable if is_static(entry, outer.depth.is_some()) => {
                self.origins.extend(entry.origin().map(|origin| (entry.die(), origin)));
                self.statics.push(entry.die());
            }
            // With link-time optimisation, a definition and its address are separate entries.
            gimli::DW_TAG_variable if let Some(origin) = entry.link(gimli::DW_AT_specification) => {
                self.origins.insert(entry.die(), origin);
            }
            gimli::DW_TAG_enumeration_type => inner.enumeration = Some(entry.die()),
            gimli::DW_TAG_enumerator if let Some(enumeration) = outer.enumeration => {
                self.origins.insert(entry.die(), enumeration);
            }
            _ => {}
        }
        if let Some(kind) = Kind::of(entry.tag())
            && let Some(name) = entry.bytes(gimli::DW_AT_name)
        {
            inner.name = Some(self.names.len());
            self.names.push(Named { die: entry.die(), kind, name, parent: outer.name });
        }
        inner
    }

    /// Gives the depth of what lies in it, if it has code.
    fn add_instance(&mut self, entry: &Entry<'_>, depth: usize, layout: &Layout) -> Option<usize> {
        let mut ranges = entry.ranges();
        ranges.retain(|range| if depth == 0 { layout.kept(range) } else { !range.is_empty() });
        let start = entry.get(gimli::DW_AT_entry_pc);
        let start = start.and_then(|start| entry.unit().attr_address(start).ok()?);
        if ranges.is_empty() && (depth == 0 || start.is_none()) {
            return None;
        }
        if depth == 0 {
            self.functions.extend(ranges.iter().map(|it| (it.clone(), self.instances.len())));
        }
        let line = entry.number(gimli::DW_AT_call_line).map(|line| line as u32);
        let call = entry.number(gimli::DW_AT_call_file).zip(line);
        self.instances.push(Instance { die: entry.die(), ranges, entry: start, call, depth });
        Some(depth + 1)
    }

    /// The entry that names a function or a static variable, or the type of an enumerator.
    pub fn origin(&self, die: Die) -> Die {
        let origins = std::iter::successors(Some(die), |die| self.origins.get(die).copied());
        origins.take(MAX_LINKS).last().unwrap_or(die)
    }

    /// The function that holds an address, followed by all that is inlined anywhere in it.
    pub fn function_at(&self, address: u64) -> &[Instance] {
        let passed = self.functions.partition_point(|(range, _)| range.start <= address);
        match self.functions[..passed].last() {
            Some((range, first)) if range.contains(&address) => {
                let inlined = self.instances[first + 1..].iter().take_while(|it| it.depth > 0);
                &self.instances[*first..=first + inlined.count()]
            }
            _ => &[],
        }
    }

    /// Each function with all that is inlined in it.
    pub fn functions(&self) -> impl Iterator<Item = &[Instance]> {
        self.instances.chunk_by(|_, next| next.depth > 0)
    }

    /// The instances that hold an address, outermost first.
    pub fn instances_at(&self, address: u64) -> Vec<&Instance> {
        let mut found: Vec<&Instance> = Vec::new();
        for instance in self.function_at(address).iter().filter(|it| it.contains(address)) {
            found.retain(|outer| outer.depth < instance.depth);
            found.push(instance);
        }
        found
    }

    /// Whether this is where the linker put some code, and not where it left the discarded.
    pub fn kept(&self, code: &Range<u64>) -> bool {
        let ends_a_function = || self.functions.iter().any(|(range, _)| range.end == code.end);
        code.start > 1 || !self.function_at(code.start).is_empty() && ends_a_function()
    }

    pub fn named(&self, kind: Kind) -> impl Iterator<Item = &Named> {
        self.names.iter().filter(move |named| named.kind == kind)
    }

    /// Those whose path ends in these names.
    pub fn find<'a>(&'a self, kind: Kind, path: &'a [String]) -> impl Iterator<Item = &'a Named> {
        self.named(kind).filter(move |named| {
            let mut outwards = self.outwards(named);
            path.iter().rev().all(|part| outwards.next().is_some_and(|it| it.name() == part))
        })
    }

    /// A name followed by those that hold it.
    pub fn outwards<'a>(&'a self, named: &'a Named) -> impl Iterator<Item = &'a Named> {
        std::iter::successors(Some(named), |named| Some(&self.names[named.parent?]))
            .filter(|named| !named.name.starts_with(b"{"))
    }

    pub fn path(&self, named: &Named) -> String {
        let mut parts: Vec<_> = self.outwards(named).map(Named::name).collect();
        parts.reverse();
        parts.join("::")
    }
}

impl Kind {
    fn of(tag: DwTag) -> Option<Self> {
        Some(match tag {
            gimli::DW_TAG_namespace => Self::Namespace,
            gimli::DW_TAG_subprogram => Self::Function,
            gimli::DW_TAG_variable => Self::Variable,
            gimli::DW_TAG_enumerator => Self::Enumerator,
            gimli::DW_TAG_structure_type
            | gimli::DW_TAG_class_type
            | gimli::DW_TAG_union_type
            | gimli::DW_TAG_enumeration_type => Self::Tagged,
            gimli::DW_TAG_typedef | gimli::DW_TAG_base_type => Self::Type,
            _ => return None,
        })
    }
}

fn is_static(variable: &Entry<'_>, in_function: bool) -> bool {
    let Some(location) = variable.get(gimli::DW_AT_location) else {
        return !in_function && variable.raw.has_attr(gimli::DW_AT_const_value);
    };
    let Some(expression) = location.exprloc_value() else { return false };
    let first = expression.0.first().map(|&byte| gimli::DwOp(byte));
    !in_function || matches!(first, Some(gimli::DW_OP_addr | gimli::DW_OP_addrx))
}
