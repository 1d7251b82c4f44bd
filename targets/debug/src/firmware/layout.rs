//! Where the linker put things.

use std::ops::Range;

use object::{Object, ObjectSection, ObjectSymbol, SectionFlags, SectionKind, SymbolKind, elf};

use crate::Architecture;

pub struct Layout {
    architecture: Architecture,
    /// Those that take memory, by address.
    pub sections: Vec<Section>,
    /// By address.
    pub functions: Vec<Symbol>,
    /// The other names that assembly gives to instructions.
    pub labels: Vec<Symbol>,
    /// Where Arm code turns into data (`true`) and back, by address.
    data_marks: Vec<(u64, bool)>,
}

pub struct Section {
    pub range: Range<u64>,
    pub writable: bool,
    pub executable: bool,
    pub has_contents: bool,
}

pub struct Symbol {
    pub name: String,
    pub range: Range<u64>,
}

impl Layout {
    pub fn new(file: &object::File<'_>, architecture: Architecture) -> Self {
        let mut sections: Vec<_> = file.sections().filter_map(|it| Section::new(&it)).collect();
        sections.sort_by_key(|section| section.range.start);
        let (mut functions, mut labels, mut data_marks) = (Vec::new(), Vec::new(), Vec::new());
        for symbol in file.symbols().filter(|symbol| !symbol.is_undefined()) {
            let name = symbol.name().unwrap_or_default();
            let section = symbol.section_index().and_then(|it| file.section_by_index(it).ok());
            // Debug sections have symbols too, at offsets that look like addresses.
            let is_in_code =
                section.and_then(|it| Section::new(&it)).is_some_and(|it| it.executable);
            let start = architecture.instruction_address(symbol.address());
            let named =
                || Symbol { name: name.into(), range: start..start.saturating_add(symbol.size()) };
            match symbol.kind() {
                _ if name.starts_with('$') => {
                    data_marks
                        .extend(is_in_code.then(|| (symbol.address(), name.starts_with("$d"))));
                }
                SymbolKind::Text => functions.push(named()),
                SymbolKind::Label | SymbolKind::Unknown if is_in_code => labels.push(named()),
                _ => {}
            }
        }
        functions.sort_by_key(|symbol| (symbol.range.start, symbol.range.end));
        data_marks.sort_by_key(|&(address, is_data)| (address, !is_data));
        let layout = Self { architecture, sections, functions, labels: Vec::new(), data_marks };
        labels.retain(|label| layout.is_instruction(label.range.start));
        Self { labels, ..layout }
    }

    pub fn section_at(&self, address: u64) -> Option<&Section> {
        self.sections.iter().find(|section| section.range.contains(&address))
    }

    /// Whether the C library hands out RAM that no section covers.
    pub fn has_heap(&self) -> bool {
        self.functions
            .iter()
            .any(|function| function.name.trim_start_matches('_').starts_with("sbrk"))
    }

    pub fn is_code(&self, address: u64) -> bool {
        self.section_at(address).is_some_and(|section| section.executable)
    }

    /// Whether a literal or a jump table lies at this address, among the code.
    pub fn is_inline_data(&self, address: u64) -> bool {
        let passed = self.data_marks.partition_point(|&(start, _)| start <= address);
        self.data_marks[..passed].last().is_some_and(|&(_, is_data)| is_data)
    }

    pub fn is_instruction(&self, address: u64) -> bool {
        self.is_code(address) && !self.is_inline_data(address)
    }

    /// Whether reading has no side effect, as it may have on a peripheral's register.
    pub fn is_plain_memory(&self, address: u64) -> bool {
        let is_device = self.architecture == Architecture::CortexM
            && matches!(address, 0x4000_0000..0x6000_0000 | 0xe000_0000..);
        !is_device && self.section_at(address).is_some()
    }

    pub fn function_at(&self, address: u64) -> Option<&Symbol> {
        let symbol = self.function_before(address)?;
        (symbol.range.start == address || address < symbol.range.end).then_some(symbol)
    }

    /// The last that starts at or before an address.
    pub fn function_before(&self, address: u64) -> Option<&Symbol> {
        let passed = self.functions.partition_point(|symbol| symbol.range.start <= address);
        self.functions[..passed].last()
    }

    /// Linkers move the debug information of discarded code to address 0 or 1, where flash may be.
    pub fn kept(&self, code: &Range<u64>) -> bool {
        let has_symbol = || self.function_at(code.start).is_some_and(|it| it.range == *code);
        !code.is_empty() && self.is_code(code.start) && (code.start > 1 || has_symbol())
    }
}

impl Symbol {
    /// On ARMv6-M, GCC jumps through a table by calling one of these.
    pub fn is_switch_helper(&self) -> bool {
        self.name.starts_with("__gnu_thumb1_case_")
    }
}

impl Section {
    fn new(section: &object::Section<'_, '_>) -> Option<Self> {
        let SectionFlags::Elf { sh_flags, .. } = section.flags() else { return None };
        let takes_memory = sh_flags.contains(elf::SHF_ALLOC) && !sh_flags.contains(elf::SHF_TLS);
        (takes_memory && section.size() > 0).then(|| Self {
            range: section.address()..section.address().saturating_add(section.size()),
            writable: sh_flags.contains(elf::SHF_WRITE),
            executable: sh_flags.contains(elf::SHF_EXECINSTR),
            has_contents: section.kind() != SectionKind::UninitializedData,
        })
    }
}
