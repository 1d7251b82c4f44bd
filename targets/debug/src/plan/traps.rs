//! The addresses at which firmware arrives only when it has gone wrong.

use crate::expression::little_endian;
use crate::firmware::Firmware;
use crate::{Architecture, location};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trap {
    Fault,
    Reset,
}

/// The most telling come first, for a core with few comparators.
pub fn find(firmware: &Firmware) -> Vec<(u64, Trap)> {
    let architecture = firmware.architecture();
    if architecture.is_host() {
        return Vec::new();
    }
    let entry = architecture.instruction_address(firmware.image.entry);
    let handler = |table, number: usize| {
        let pointer =
            little_endian(firmware.bytes_at(table).get(4 * number..4 * number + 4)?) as u64;
        let address = architecture.instruction_address(pointer);
        let function = firmware.layout.function_at(address);
        function.filter(|it| it.range.start == address && pointer != address).map(|_| address)
    };
    let mut tables = firmware.layout.sections.iter().map(|section| section.range.start);
    let table = tables.find(|&table| handler(table, 1).is_some() && handler(table, 3).is_some());
    let Some(table) = table.filter(|_| architecture == Architecture::CortexM) else {
        let reset = firmware.layout.is_code(entry).then_some((entry, Trap::Reset));
        return dead_ends(firmware).map(|address| (address, Trap::Fault)).chain(reset).collect();
    };
    let vectors =
        [(3, Trap::Fault), (1, Trap::Reset), (4, Trap::Fault), (5, Trap::Fault), (6, Trap::Fault)];
    vectors.into_iter().filter_map(|(number, trap)| Some((handler(table, number)?, trap))).collect()
}

/// RISC-V has no table of handlers, and one that returns may serve interrupts as well.
fn dead_ends(firmware: &Firmware) -> impl Iterator<Item = u64> {
    let handlers = firmware.layout.functions.iter().filter(|function| {
        let name = function.name.to_lowercase();
        name.split('_').any(|word| word.starts_with("trap") || word.starts_with("exception"))
    });
    handlers.map(|it| it.range.start).filter(|&address| location::spins(firmware, address))
}
