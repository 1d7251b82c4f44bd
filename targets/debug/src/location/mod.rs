//! Turns a line, a function or an address into the addresses to stop at.

mod function;
mod graph;
mod host;
mod instruction;
mod line;
mod source;

use std::ops::Range;

use mutrig_input::{Result, Snippet};

use crate::expression::parse_name;
use crate::firmware::{Firmware, Scope};
pub use function::callable;
use graph::Graph;

/// One copy of a location's code.
#[derive(Clone, Debug)]
pub struct Site {
    pub address: u64,
    /// Orders the sites that share an address, as the source does.
    pub rank: usize,
    pub end: End,
    /// The code of the copy, if the location is a function.
    pub function: Vec<Range<u64>>,
    is_predicated: bool,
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
    if let Some(site) = sites.iter().find(|site| site.is_predicated) {
        let message = format!("`{place}` is a conditional instruction at {:#x}", site.address);
        return Err(text.error(message).help(
            "the core passes there even when it is skipped: bind a function that is not inlined, \
             or compile with -fno-if-conversion -fno-if-conversion2",
        ));
    }
    Ok(sites)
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
    let is_code = firmware.layout.is_code(address) && !firmware.layout.is_inline_data(address);
    match graph {
        Some(graph) if graph.has_instruction(address) => {
            Ok(Site { end: End::new(&graph, address, |_| true, |_| false), ..Site::at(address) })
        }
        None if is_code => Ok(Site::at(address)),
        _ => Err(text.error(format!("no instruction starts at {address:#x}"))),
    }
}

impl Site {
    fn at(address: u64) -> Self {
        Self { address, rank: 0, end: End::RETURN, function: Vec::new(), is_predicated: false }
    }
}

impl End {
    const RETURN: Self = Self { exits: Vec::new(), returns: true };

    fn new(
        graph: &Graph,
        start: u64,
        has_ended: impl Fn(u64) -> bool,
        is_own: impl Fn(u64) -> bool,
    ) -> Self {
        // A scheduler moves a statement's last instructions among those of the next.
        let settle = |exit| {
            let run: Vec<_> = graph.straight_from(exit).take_while(|&it| it != start).collect();
            run.windows(2).rfind(|pair| is_own(pair[0])).map_or(exit, |pair| pair[1])
        };
        let walk = graph.walk_from(start, has_ended);
        Self { exits: walk.stops.into_iter().map(settle).collect(), returns: walk.returns }
    }
}

/// Whether a call in the firmware's own code returns to this address.
pub fn follows_call(firmware: &Firmware, address: u64) -> bool {
    let function = firmware.index.function_at(address.wrapping_sub(1)).first();
    function.is_some_and(|function| Graph::new(firmware, function).follows_call(address))
}
