//! The writes of an action: all evaluated first, then made in order.

use std::rc::Rc;

use mutrig_input::{Diagnostic, Result, Snippet};
use mutrig_target::{Value, bindings};

use super::compile::Compiler;
use super::operand::optimised_out;
use super::parser::parse;
use super::{Batch, Code, Failure, Home, Machine, Piece, Place, Problem, Scalar};
use crate::firmware::{Enumeration, Firmware, Scope, Type};
use crate::{Architecture, DebugPort, PortError, Register};

pub struct Assignments {
    list: Vec<Assignment>,
    batch: Batch,
}

struct Assignment {
    text: Text,
    place: Place,
    scalar: Scalar,
    enumeration: Option<Rc<Enumeration>>,
    value: Code,
    value_scalar: Scalar,
    /// Whether the value comes from the model, which must not be cut short in silence.
    must_fit: bool,
    /// The names of the action's arguments that it uses.
    arguments: Vec<String>,
}

#[derive(Clone)]
struct Text {
    place: Snippet,
    value: Snippet,
}

/// Some bits that are ready to be written.
struct Write<'a> {
    assignment: &'a Assignment,
    piece: &'a Piece,
    address: u64,
    bits: i128,
}

impl From<Diagnostic> for Failure {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::Port(PortError::Rig(diagnostic.into()))
    }
}

impl Assignments {
    pub fn new(texts: &[bindings::Assignment], scope: Scope<'_>) -> Result<Self> {
        let list =
            texts.iter().map(|text| Assignment::new(text, scope)).collect::<Result<Vec<_>>>()?;
        let mut reads: Vec<_> = list.iter().map(|it| it.value.clone()).collect();
        for piece in list.iter().flat_map(|it| &it.place.0) {
            if let Home::Memory(address) = &piece.home {
                let old = Code::Load(Box::new(address.clone()), piece.size());
                reads.push(if is_partial(piece) { old } else { address.clone() });
            }
        }
        Ok(Self { batch: Batch::new(&reads, &scope.firmware.layout), list })
    }

    /// Each variable that is written, with where it is kept.
    pub fn places(&self) -> impl Iterator<Item = (&Snippet, &Place)> {
        self.list.iter().map(|assignment| (&assignment.text.place, &assignment.place))
    }

    /// With `check`, each write is also read back.
    pub fn perform(
        &self,
        port: &mut dyn DebugPort,
        firmware: &Firmware,
        arguments: &[(String, Value)],
        check: bool,
    ) -> std::result::Result<(), Failure> {
        if self.list.is_empty() {
            return Ok(());
        }
        let mut machine = Machine::new(port, &self.batch)?;
        machine.arguments = arguments;
        let mut writes = Vec::with_capacity(self.list.len());
        for assignment in &self.list {
            let mut bits = assignment.scalar.encode(assignment.evaluate(&mut machine)?);
            for piece in &assignment.place.0 {
                let address = match &piece.home {
                    Home::Memory(address) => machine.evaluate(address)? as u64,
                    _ => 0,
                };
                writes.push(Write { assignment, piece, address, bits });
                bits >>= piece.bits;
            }
        }
        for write in writes {
            write.make(&mut machine, firmware.architecture())?;
            if check {
                write.check(&mut machine, firmware)?;
            }
        }
        Ok(())
    }
}

impl Assignment {
    fn new(text: &bindings::Assignment, scope: Scope<'_>) -> Result<Self> {
        let firmware = scope.firmware;
        let bindings::Initializer::Expression(value) = &text.value else {
            return Err(text.place.error("this form is not served"));
        };
        let text = &Text { place: text.place.clone(), value: value.clone() };
        let at_place = |problem: Problem| problem.at(&text.place, 0);
        let compiler = |text| Compiler::new(text, scope).with_arguments();
        let object = compiler(&text.place).object(&parse(&text.place, scope)?)?.unwrapped(firmware);
        let (place, scalar) = object.as_number(firmware).map_err(at_place)?;
        for piece in &place.0 {
            check_writable(piece, &text.place.text, firmware).map_err(at_place)?;
        }
        let syntax = parse(&text.value, scope)?;
        let (value, ty) = compiler(&text.value).number(&syntax, Some(&object.ty))?;
        let mut arguments = Vec::new();
        collect_arguments(&value, &mut arguments);
        let must_fit = !arguments.is_empty();
        for piece in &place.0 {
            if let Home::Memory(address) = &piece.home {
                collect_arguments(address, &mut arguments);
            }
        }
        let enumeration = if let Type::Enum(it) = object.ty { Some(it) } else { None };
        let value_scalar = firmware.scalar_of(&ty).unwrap_or(scalar);
        let text = text.clone();
        let new =
            Self { text, place, scalar, enumeration, value, value_scalar, must_fit, arguments };
        if let Code::Constant(value) = new.value {
            new.check_fit(value)?;
        }
        Ok(new)
    }

    fn check_fit(&self, value: i128) -> Result<()> {
        let (from, to) = (self.value_scalar, self.scalar);
        let stored = from.convert(to, value);
        let kept = if from.is_float() { to.convert(from, stored) } else { stored };
        if to.is_float() || kept == value {
            return Ok(());
        }
        let shown = if from.is_float() { self.text.value.text.clone() } else { value.to_string() };
        let error =
            self.text.value.error(format!("{shown} does not fit `{}`", self.text.place.text));
        Err(error.help(format!("it would become {stored}; cast the value if that is meant")))
    }

    fn evaluate(&self, machine: &mut Machine<'_>) -> std::result::Result<i128, Failure> {
        for name in &self.arguments {
            let error = |message| self.text.value.error(message);
            match (machine.argument(name), &self.enumeration) {
                (None, _) => {
                    let known = machine.arguments.iter().map(|(name, _)| name.as_str());
                    let error = error(format!("the action has no argument `{name}`"));
                    return Err(error.suggest(name, known).into());
                }
                (Some(Value::Text(text)), Some(enumeration))
                    if matches!(self.value, Code::Argument(_)) =>
                {
                    let unknown =
                        || error(format!("`{}` has no enumerator `{text}`", self.text.place.text));
                    return Ok(enumeration.value_of(text).ok_or_else(unknown)?);
                }
                (Some(Value::Text(text)), _) => {
                    return Err(error(format!("`${name}` is {text:?}, which is no number")).into());
                }
                _ => {}
            }
        }
        let value = machine.evaluate(&self.value)?;
        if self.must_fit {
            self.check_fit(value)?;
        }
        Ok(self.value_scalar.convert(self.scalar, value))
    }
}

impl Write<'_> {
    fn mask(&self) -> i128 {
        ((1 << self.piece.bits) - 1) << self.piece.shift
    }

    fn merged(&self, old: i128) -> i128 {
        old & !self.mask() | (self.bits << self.piece.shift) & self.mask()
    }

    fn make(&self, machine: &mut Machine<'_>, architecture: Architecture) -> crate::PortResult<()> {
        let Home::Register(number) = self.piece.home else {
            let size = self.piece.size().into();
            let old = if is_partial(self.piece) { machine.load(self.address, size)? } else { 0 };
            return machine.store(self.address, &self.merged(old).to_le_bytes()[..size]);
        };
        let register = Register::Dwarf(number);
        // Code counts on a register's upper bits being extended as the ABI says.
        let value = match (self.piece.bits, architecture) {
            _ if self.piece.is_shared => self.merged(machine.port.register(register)?.into()),
            (32, Architecture::RiscV64) => Scalar::INT.wrap(self.bits),
            (..=32, Architecture::X86_64 | Architecture::Aarch64) => {
                Scalar::Unsigned(32).wrap(self.bits)
            }
            _ => self.bits,
        };
        let word = Scalar::Unsigned(architecture.pointer_bits());
        machine.port.set_register(register, word.wrap(value) as u64)
    }

    fn check(
        &self,
        machine: &mut Machine<'_>,
        firmware: &Firmware,
    ) -> std::result::Result<(), Failure> {
        machine.forget();
        let linked = self.address.wrapping_sub(machine.port.load_bias());
        let found = match self.piece.home {
            Home::Register(number) => Ok(machine.port.register(Register::Dwarf(number))?.into()),
            // A real peripheral takes the write, and need not read back what was written.
            _ if machine.port.may_be_physical() && !firmware.layout.is_plain_memory(linked) => {
                return Ok(());
            }
            _ => machine.load(self.address, self.piece.size().into()),
        }?;
        if self.merged(found) == found {
            return Ok(());
        }
        let place = &self.assignment.text.place;
        let error = place.error(format!("a write to `{}` does not stick", place.text));
        Err(error
            .help("it is read-only, or a register that the target hides from a debugger")
            .into())
    }
}

/// Whether the bytes that hold it hold something else as well.
fn is_partial(piece: &Piece) -> bool {
    piece.bits != u64::from(piece.size()) * 8
}

fn check_writable(
    piece: &Piece,
    name: &str,
    firmware: &Firmware,
) -> std::result::Result<(), Problem> {
    let is_read_only = |address| firmware.layout.section_at(address).is_some_and(|it| !it.writable);
    let cause = match piece.home {
        Home::Nowhere => return Err(optimised_out()),
        Home::Register(_) if piece.shift.saturating_add(piece.bits) > 64 => {
            "lies in a vector register"
        }
        Home::Computed(_) => "is a constant or is computed here",
        Home::Memory(Code::Linked(address)) if is_read_only(address) => "is in read-only memory",
        Home::Memory(Code::Constant(address)) if is_read_only(address as u64) => {
            "is in read-only memory"
        }
        _ => return Ok(()),
    };
    let problem = Problem::new(format!("writing `{name}` would have no effect: it {cause}"));
    Err(problem.help("make it `volatile` and not `const`, or set what it is read from"))
}

fn collect_arguments(code: &Code, names: &mut Vec<String>) {
    if let Code::Argument(name) = code {
        names.push(name.clone());
    }
    for operand in code.operands() {
        collect_arguments(operand, names);
    }
}
