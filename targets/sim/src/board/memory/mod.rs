//! Flash and RAM, and the bus that joins them and the devices to the core.

mod bank;
mod bus;
mod map;

pub use bank::{Bank, Pages};
pub use map::{Contents, MemoryMap, Region, UartWiring};

/// The two banks that nearly every access goes to are fields, so that they take no search.
pub struct Memory {
    pub ram: Bank,
    pub flash: Bank,
    others: Vec<Bank>,
}

impl Memory {
    pub fn new(map: &MemoryMap) -> Self {
        let others = map.regions.iter().filter_map(|&(region, contents)| match contents {
            Contents::Ram | Contents::Rom => Some(Bank::new(region, contents == Contents::Ram)),
            Contents::Constant(_) => None,
        });
        let (ram, flash) = (Bank::new(map.ram, true), Bank::new(map.flash, false));
        Self { ram, flash, others: others.collect() }
    }

    pub fn banks(&mut self) -> impl Iterator<Item = &mut Bank> {
        [&mut self.ram, &mut self.flash].into_iter().chain(&mut self.others)
    }

    pub fn bank_at(&mut self, address: u32) -> Option<&mut Bank> {
        self.banks().find(|bank| bank.contains(address))
    }
}
