//! Without markers, only its calls and stores show that LLVM has duplicated or merged some code.

use std::collections::BTreeMap;

use super::graph::{Addresses, Walk};
use super::host::Host;

/// The later instructions that come from the same source as the first call or store after a start.
pub struct Repeats {
    /// Other code calls or branches before each, as between the rounds of an unrolled loop.
    pub apart: Addresses,
    /// Calls that follow at once. Such stores are left out, since one value may take several.
    pub adjacent: Addresses,
}

impl Host<'_> {
    /// Looks at the `effects` among the code for which `is_own` holds.
    pub fn repeats(
        &self,
        starts: &Addresses,
        effects: impl Iterator<Item = (u64, Option<u64>)>,
        is_own: impl Fn(u64) -> bool,
    ) -> Repeats {
        let Self { firmware, graph, .. } = self;
        let source = |(address, target): (u64, Option<u64>)| {
            let row = firmware.lines.at(address).filter(|row| row.column > 0)?;
            // An instruction without a row seems to go on with the code before it.
            let is_described = target.is_some() || row.address >= graph.block_start(address);
            is_described.then_some((address, (row.line, row.column, target)))
        };
        let effects: BTreeMap<_, _> = effects.filter_map(source).collect();
        let first = graph.walk(starts.iter().copied(), |it| effects.contains_key(&it)).stops;
        let is_copy = |it: &u64| first.iter().any(|first| effects[first] == effects[it]);
        let all: Addresses = effects.keys().copied().filter(is_copy).collect();
        let divides = |it| self.is_foreign_flow(it, &is_own);
        let next = all.iter().flat_map(|&it| &graph.walk_from(it, divides).passed - &[it].into());
        let next: Addresses = next.collect();
        let (mut adjacent, apart): (Addresses, _) =
            all.difference(&first).partition(|it| next.contains(it));
        adjacent.retain(|&it| graph.is_call(it));
        Repeats { apart, adjacent }
    }

    /// Whether a function that this code calls is also called from no line at all.
    pub fn has_merged_call(&self, is_own: impl Fn(u64) -> bool) -> bool {
        let calls = || self.graph.direct_calls();
        let mut merged = calls().filter(|&(address, _)| !self.has_line(address));
        merged.any(|(_, target)| calls().any(|it| it.1 == target && is_own(it.0)))
    }

    /// A start is moved to the calls that follow it, if it was hoisted past other calls or branches.
    pub fn lowered(&self, start: u64, is_own: impl Fn(u64) -> bool) -> Addresses {
        let graph = &self.graph;
        let acts = |it| match is_own(it) {
            true => graph.is_call(it) || graph.is_branch(it) || graph.access(it).is_some(),
            false => graph.is_branch(it) && !self.has_line(it),
        };
        let Walk { stops, passed, .. } = graph.walk([start], acts);
        let is_hoisted = passed.iter().any(|&it| self.is_foreign_flow(it, &is_own))
            && !stops.is_empty()
            && stops.iter().all(|&it| graph.is_call(it));
        if is_hoisted { stops } else { [start].into() }
    }

    fn is_foreign_flow(&self, address: u64, is_own: impl Fn(u64) -> bool) -> bool {
        let graph = &self.graph;
        !is_own(address)
            && self.has_line(address)
            && (graph.is_call(address) || graph.is_branch(address))
    }

    fn has_line(&self, address: u64) -> bool {
        self.firmware.lines.at(address).is_some_and(|row| row.line.number != 0)
    }
}
