//! The registers that GDB expects of each architecture.

use std::num::NonZeroUsize;

use gdbstub::arch::{Arch, RegId, Registers};

use crate::{Architecture, Register};

/// Any of the architectures: a [`Layout`] says which, at run time.
pub enum AnyArchitecture {}

impl Arch for AnyArchitecture {
    type Usize = u64;
    type Registers = Block;
    type BreakpointKind = usize;
    type RegId = Number;
}

/// The bytes of all registers, where they are known.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Block {
    pub bytes: Vec<Option<u8>>,
    pub pc: u64,
}

impl Registers for Block {
    type ProgramCounter = u64;

    fn pc(&self) -> u64 {
        self.pc
    }

    fn gdb_serialize(&self, write_byte: impl FnMut(Option<u8>)) {
        self.bytes.iter().copied().for_each(write_byte);
    }

    fn gdb_deserialize(&mut self, bytes: &[u8]) -> Result<(), ()> {
        self.bytes = bytes.iter().copied().map(Some).collect();
        Ok(())
    }
}

#[derive(Debug)]
pub struct Number(pub usize);

impl RegId for Number {
    fn from_raw_id(id: usize) -> Option<(Self, Option<NonZeroUsize>)> {
        Some((Self(id), None))
    }
}

pub struct Layout {
    architecture: &'static str,
    feature: &'static str,
    pub slots: Vec<Slot>,
}

pub struct Slot {
    name: String,
    pub size: usize,
    /// None for a register that GDB insists on but that no port shows.
    pub register: Option<Register>,
}

impl Layout {
    pub fn of(architecture: Architecture) -> Self {
        let slot = |name: &str, size, register| Slot { name: name.into(), size, register };
        let general = |name: &str, size, index| slot(name, size, Some(Register::Dwarf(index)));
        let row = |prefix, count, size| {
            (0..count).map(move |index| general(&format!("{prefix}{index}"), size, index))
        };
        let (pc, status) = (Some(Register::Pc), Some(Register::Status));
        let riscv = |size| row("x", 32, size).chain([slot("pc", size, pc)]).collect();
        let (architecture, feature, slots) = match architecture {
            Architecture::CortexM => {
                let (sp, lr) = (general("sp", 4, 13), general("lr", 4, 14));
                let rest = [sp, lr, slot("pc", 4, pc), slot("xpsr", 4, status)];
                ("arm", "arm.m-profile", row("r", 13, 4).chain(rest).collect())
            }
            Architecture::RiscV32 => ("riscv:rv32", "riscv.cpu", riscv(4)),
            Architecture::RiscV64 => ("riscv:rv64", "riscv.cpu", riscv(8)),
            Architecture::Aarch64 => {
                let rest = [general("sp", 8, 31), slot("pc", 8, pc), slot("cpsr", 4, status)];
                ("aarch64", "aarch64.core", row("x", 31, 8).chain(rest).collect())
            }
            Architecture::X86_64 => {
                let named = ["rax", "rdx", "rcx", "rbx", "rsi", "rdi", "rbp", "rsp"];
                let named = named.iter().zip(0..).map(|(name, index)| general(name, 8, index));
                let hidden = "cs ss ds es fs gs fctrl fstat ftag fiseg fioff foseg fooff fop";
                let slots = named
                    .chain(row("r", 16, 8).skip(8))
                    .chain([slot("rip", 8, pc), slot("eflags", 4, status)])
                    .chain(hidden.split(' ').map(|name| slot(name, 4, None)))
                    .chain((0..8).map(|index| slot(&format!("st{index}"), 10, None)));
                ("i386:x86-64", "i386.core", slots.collect())
            }
        };
        Self { architecture, feature, slots }
    }

    pub fn xml(&self) -> String {
        let Self { architecture, feature, slots } = self;
        let registers: String = slots.iter().map(Slot::xml).collect();
        format!(
            "<?xml version=\"1.0\"?><target version=\"1.0\">\
             <architecture>{architecture}</architecture><osabi>none</osabi>\
             <feature name=\"org.gnu.gdb.{feature}\">{registers}</feature></target>"
        )
    }
}

impl Slot {
    fn xml(&self) -> String {
        let kind = match self.name.as_str() {
            "pc" | "rip" => "code_ptr",
            "sp" | "rsp" | "rbp" => "data_ptr",
            name if name.starts_with("st") => "i387_ext",
            _ => "int",
        };
        format!("<reg name=\"{}\" bitsize=\"{}\" type=\"{kind}\"/>", self.name, 8 * self.size)
    }
}
