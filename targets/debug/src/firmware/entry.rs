//! Random access to DWARF's entries. What cannot be read counts as absent.

use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;

use gimli::{AttributeValue, DwAt, DwTag, LittleEndian, Reader as _, UnitOffset, UnitType};
use object::{Object, ObjectSection};

pub type Reader = gimli::EndianRcSlice<LittleEndian>;
pub type Attribute = AttributeValue<Reader>;

/// How many references are followed, so that a cycle in a malformed file ends.
pub const MAX_LINKS: usize = 64;

/// Where DWARF 4's `.debug_types` is taken to start, as if it followed `.debug_info`.
const TYPES_START: usize = usize::MAX / 2;

/// An entry's offset in `.debug_info`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Die(usize);

impl Die {
    pub fn new(unit: &gimli::Unit<Reader>, offset: UnitOffset) -> Self {
        Self(start(unit).saturating_add(offset.0))
    }
}

fn start(unit: &gimli::Unit<Reader>) -> usize {
    let is_in_types = unit.header.section() == gimli::SectionId::DebugTypes;
    unit.header.offset().0 + if is_in_types { TYPES_START } else { 0 }
}

pub fn section(file: &object::File<'_>, id: gimli::SectionId) -> object::Result<Reader> {
    let bytes = file.section_by_name(id.name()).map(|it| it.uncompressed_data()).transpose()?;
    Ok(Reader::new(Rc::from(bytes.unwrap_or_default()), LittleEndian))
}

pub struct Info {
    pub dwarf: gimli::Dwarf<Reader>,
    pub units: Vec<gimli::Unit<Reader>>,
    /// The types that have units of their own.
    signed: HashMap<gimli::DebugTypeSignature, Die>,
}

impl Info {
    pub fn new(mut dwarf: gimli::Dwarf<Reader>) -> gimli::Result<Self> {
        dwarf.populate_abbreviations_cache(gimli::AbbreviationsCacheStrategy::Duplicates);
        let (mut units, mut signed) = (Vec::new(), HashMap::new());
        for header in dwarf.units().chain(dwarf.type_units()) {
            let unit = dwarf.unit(header?)?;
            if let UnitType::Type { type_signature, type_offset } = unit.header.type_() {
                signed.insert(type_signature, Die::new(&unit, type_offset));
            }
            units.push(unit);
        }
        Ok(Self { dwarf, units, signed })
    }

    pub fn unit_of(&self, die: Die) -> Option<usize> {
        self.units.partition_point(|unit| start(unit) <= die.0).checked_sub(1)
    }

    pub fn entry(&self, die: Die) -> Option<Entry<'_>> {
        let unit = self.unit_of(die)?;
        let offset = UnitOffset(die.0 - start(&self.units[unit]));
        Some(Entry { info: self, unit, raw: self.units[unit].entry(offset).ok()? })
    }

    /// The entry that describes a unit as a whole.
    pub fn root(&self, unit: usize) -> Option<Entry<'_>> {
        self.entry(Die::new(&self.units[unit], self.units[unit].header.root_offset()))
    }
}

#[derive(Clone)]
pub struct Entry<'a> {
    pub info: &'a Info,
    pub unit: usize,
    pub raw: gimli::DebuggingInformationEntry<Reader>,
}

impl<'a> Entry<'a> {
    pub fn unit(&self) -> gimli::UnitRef<'a, Reader> {
        self.info.units[self.unit].unit_ref(&self.info.dwarf)
    }

    pub fn die(&self) -> Die {
        Die::new(&self.unit(), self.raw.offset())
    }

    pub fn tag(&self) -> DwTag {
        self.raw.tag()
    }

    pub fn get(&self, name: DwAt) -> Option<Attribute> {
        self.raw.attr_value(name)
    }

    pub fn number(&self, name: DwAt) -> Option<u64> {
        self.raw.attr_value_raw(name)?.udata_value()
    }

    pub fn bytes(&self, name: DwAt) -> Option<Reader> {
        self.unit().attr_string(self.get(name)?).ok()
    }

    pub fn text(&self, name: DwAt) -> Option<String> {
        Some(self.bytes(name)?.to_string_lossy().ok()?.into_owned())
    }

    pub fn link(&self, name: DwAt) -> Option<Die> {
        match self.get(name)? {
            AttributeValue::UnitRef(offset) => Some(Die::new(&self.unit(), offset)),
            AttributeValue::DebugInfoRef(offset) => Some(Die(offset.0)),
            AttributeValue::DebugTypesRef(signature) => self.info.signed.get(&signature).copied(),
            _ => None,
        }
    }

    pub fn follow(&self, name: DwAt) -> Option<Self> {
        self.info.entry(self.link(name)?)
    }

    /// The entry of which this is a copy or the definition.
    pub fn origin(&self) -> Option<Die> {
        self.link(gimli::DW_AT_abstract_origin).or_else(|| self.link(gimli::DW_AT_specification))
    }

    /// This entry or the nearest of its origins that has an attribute.
    pub fn holder_of(&self, name: DwAt) -> Option<Self> {
        std::iter::successors(Some(self.clone()), |entry| self.info.entry(entry.origin()?))
            .take(MAX_LINKS)
            .find(|entry| entry.raw.has_attr(name))
    }

    pub fn inherited_number(&self, name: DwAt) -> Option<u64> {
        self.holder_of(name)?.number(name)
    }

    pub fn name(&self) -> Option<String> {
        self.holder_of(gimli::DW_AT_name)?.text(gimli::DW_AT_name)
    }

    pub fn children(&self) -> Vec<Self> {
        let mut found = Vec::new();
        if let Ok(mut tree) = self.info.units[self.unit].entries_tree(Some(self.raw.offset()))
            && let Ok(root) = tree.root()
        {
            let mut children = root.children();
            while let Ok(Some(child)) = children.next() {
                found.push(Self { info: self.info, unit: self.unit, raw: child.entry().clone() });
            }
        }
        found
    }

    /// The code that it covers, in the file's order.
    pub fn ranges(&self) -> Vec<Range<u64>> {
        let Ok(mut ranges) = self.unit().die_ranges(&self.raw) else { return Vec::new() };
        std::iter::from_fn(|| ranges.next().ok()?).map(|range| range.begin..range.end).collect()
    }

    /// The symbol under which a function follows C's calling convention. A mangled one of Rust's
    /// does not.
    pub fn c_symbol(&self) -> Option<String> {
        let holder = self.holder_of(gimli::DW_AT_linkage_name);
        let mangled = holder.filter(|_| self.language() != Some(gimli::DW_LANG_Rust));
        mangled.and_then(|it| it.text(gimli::DW_AT_linkage_name)).or_else(|| self.name())
    }

    pub fn is_in_c(&self) -> bool {
        use gimli::{DW_LANG_C, DW_LANG_C11, DW_LANG_C17, DW_LANG_C89, DW_LANG_C99};
        matches!(
            self.language(),
            Some(DW_LANG_C | DW_LANG_C89 | DW_LANG_C99 | DW_LANG_C11 | DW_LANG_C17)
        )
    }

    fn language(&self) -> Option<gimli::DwLang> {
        match self.info.root(self.unit)?.get(gimli::DW_AT_language)? {
            AttributeValue::Language(language) => Some(language),
            _ => None,
        }
    }
}
