//! Turns a line, a function or an address into the addresses to stop at.

mod access;
mod assembly;
mod copies;
mod function;
mod graph;
mod host;
mod instruction;
mod line;
mod markers;
mod predicate;
mod source;
mod speculation;
mod tables;

use std::ops::Range;

use mutrig_input::{Result, Snippet};

use crate::expression::parse_name;
use crate::firmware::{Firmware, Instance, Scope};
pub use function::callable;
use graph::Graph;
use predicate::Predicate;
pub use source::file;

/// One copy of a location's code.
#[derive(Clone, Debug)]
pub struct Site {
    pub address: u64,
    /// Orders the sites that share an address, as the source does.
    pub rank: usize,
    pub end: End,
    /// The code of the copy, if the location is a function.
    pub function: Vec<Range<u64>>,
    /// It runs only if this holds of the core's flags.
    pub predicate: Option<Predicate>,
    pub early_load: Option<Load>,
    /// The function begins with a loop, so one call may arrive many times.
    pub loops: bool,
    /// It is a line or a label of assembly, whose end is not known.
    pub is_assembly: bool,
    doubt: Option<Doubt>,
}

/// A load that belongs to a site and runs before it.
#[derive(Clone, Copy, Debug)]
pub struct Load {
    pub address: u64,
    /// Whether an earlier statement stores in between.
    pub passes_store: bool,
}

/// Why the arrivals at a site may not be the executions of its source.
#[derive(Clone, Copy, Debug)]
enum Doubt {
    Predicated,
    Stray,
    Merged,
    Unrolled,
}

/// Where the firmware is once a site has run.
#[derive(Clone, Debug)]
pub struct End {
    /// Addresses in the same function.
    pub exits: Vec<u64>,
    /// Whether it may be back in that function's caller.
    pub returns: bool,
}

pub fn resolve(firmware: &Firmware, text: &Snippet) -> Result<Vec<Site>> {
    let place = text.text.trim();
    let pattern = place.strip_suffix('/').and_then(|rest| rest.split_once(":/"));
    let number =
        place.rsplit_once(':').and_then(|(file, it)| Some((file, it.trim().parse().ok()?)));
    let sites = if let Some((file, pattern)) = pattern {
        source::by_pattern(firmware, text, file, pattern)?
    } else if let Some((file, number)) = number {
        source::by_number(firmware, text, file, number)?
    } else if let Some(address) = address(place.trim_start_matches('*')) {
        vec![by_address(firmware, text, address)?]
    } else if let Some(name) = parse_name(text, Scope::global(firmware)) {
        function::sites(firmware, &name).map_err(|problem| problem.at(text, 0))?
    } else {
        let error = text.error(format!("`{place}` is no location"));
        return Err(error.help("write `file:line`, `file:/regex/`, a function or an address"));
    };
    if sites.is_empty() {
        return Err(text.error(format!("`{place}` has no code that can be reached")));
    }
    let Some((address, doubt)) = sites.iter().find_map(|it| Some((it.address, it.doubt?))) else {
        return Ok(sites);
    };
    let (fault, flags) = match doubt {
        Doubt::Predicated => {
            ("begins among conditional instructions", "-fno-if-conversion -fno-if-conversion2")
        }
        Doubt::Stray => ("has no instruction of its own", "-fno-crossjumping -fno-schedule-insns"),
        Doubt::Merged => ("may have further copies that were merged, besides that", "-O0"),
        Doubt::Unrolled => ("either holds an unrolled loop or lies in one", "-fno-unroll-loops"),
    };
    let callee = firmware.index.function_at(address).first().and_then(|function| {
        let graph = Graph::new(firmware, function);
        let call = graph.block_from(address).find(|&it| graph.is_call(it))?;
        firmware.layout.function_at(graph.direct_calls().find(|it| it.0 == call)?.1)
    });
    let nearest = callee.map(|it| format!(" (the nearest is `{}`)", it.name)).unwrap_or_default();
    Err(text.error(format!("`{place}` {fault} at {address:#x}")).help(format!(
        "its executions cannot be counted: bind a function that is not inlined{nearest}, \
         or compile with {flags}"
    )))
}

fn address(text: &str) -> Option<u64> {
    match text.strip_prefix("0x").or(text.strip_prefix("0X")) {
        Some(digits) => u64::from_str_radix(digits, 16).ok(),
        None => text.parse().ok(),
    }
}

fn by_address(firmware: &Firmware, text: &Snippet, address: u64) -> Result<Site> {
    let address = firmware.architecture().instruction_address(address);
    let graph = firmware.index.function_at(address).first().map(|it| Graph::new(firmware, it));
    match graph {
        Some(graph) if graph.has_instruction(address) => Ok(Site {
            end: End::new(&graph, address, |_| true, |_| false, |_| false),
            ..Site::at(address)
        }),
        None if firmware.layout.is_instruction(address) => Ok(Site::at(address)),
        _ => Err(text.error(format!("no instruction starts at {address:#x}"))),
    }
}

impl Site {
    fn at(address: u64) -> Self {
        Self {
            address,
            rank: 0,
            end: End::RETURN,
            function: Vec::new(),
            predicate: None,
            early_load: None,
            loops: false,
            is_assembly: false,
            doubt: None,
        }
    }

    fn doubted(self, doubt: Option<Doubt>) -> Self {
        Self { doubt: self.doubt.or(doubt), ..self }
    }
}

impl End {
    const RETURN: Self = Self { exits: Vec::new(), returns: true };

    fn new(
        graph: &Graph,
        start: u64,
        has_ended: impl Fn(u64) -> bool,
        is_own: impl Fn(u64) -> bool,
        is_start: impl Fn(u64) -> bool,
    ) -> Self {
        // A scheduler moves a statement's last instructions among those of the next.
        let settle = |exit| {
            let stays = |&it: &u64| !is_start(it) && !graph.is_jumped_to(it);
            let last = graph.straight_from(exit).take_while(stays).filter(|&it| is_own(it)).last();
            last.and_then(|it| graph.straight_from(it).nth(1)).unwrap_or(exit)
        };
        let walk = graph.walk_from(start, |it| is_start(it) || has_ended(it));
        Self { exits: walk.stops.into_iter().map(settle).collect(), returns: walk.returns }
    }
}

/// Whether a function calls nothing and never returns.
pub fn spins(firmware: &Firmware, address: u64) -> bool {
    firmware.index.function_at(address).first().is_some_and(|function| {
        let walk = Graph::new(firmware, function).walk([address], |_| false);
        !walk.calls && !walk.returns
    })
}

/// The calls and tail calls in a function, each with its target.
pub fn departures(firmware: &Firmware, function: &Instance) -> Vec<(u64, u64)> {
    let graph = Graph::new(firmware, function);
    let passed = graph.walk([function.start()], |_| false).passed.into_iter();
    let jumps = passed.filter_map(|address| Some((address, graph.jump_target(address)?)));
    jumps.filter(|jump| !function.contains(jump.1)).chain(graph.direct_calls()).collect()
}

/// Whether a call in the firmware's own code returns to this address.
pub fn follows_call(firmware: &Firmware, address: u64) -> bool {
    let function = firmware.index.function_at(address.wrapping_sub(1)).first();
    function.is_some_and(|function| Graph::new(firmware, function).follows_call(address))
}
