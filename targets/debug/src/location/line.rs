//! Where to stop so that each execution of a source line is one arrival.

use std::collections::BTreeMap;

use super::graph::Addresses;
use super::host::{Host, Start};
use super::{Doubt, End, Site, assembly};
use crate::firmware::{Die, Firmware, Instance, Line, Row};

pub fn sites(firmware: &Firmware, line: Line) -> Vec<Site> {
    let holds_line = |code: &&[Instance]| {
        firmware.rows_of(&code[0]).any(|row| row.line == line)
            || code.iter().any(|instance| firmware.call_line(instance) == Some(line))
    };
    let hosts = firmware.index.functions().filter(holds_line);
    let uses: Vec<_> = hosts.map(|code| LineUse::new(Host::new(firmware, code), line)).collect();
    // Only the first line of a statement has markers.
    let is_marker = |row: &Row| row.is_statement && row.line == line;
    let is_marked = uses.iter().any(|it| it.host.has_markers && it.host.rows.iter().any(is_marker));
    let sites = uses.iter().flat_map(|it| match it.host.has_markers && is_marked {
        true => it.sites(it.host.marked_starts(is_marker, |line| it.is_own(line))),
        false => it.sites(it.starts()),
    });
    sites.chain(assembly::line_sites(firmware, line)).collect()
}

/// What one function holds of a line.
struct LineUse<'a> {
    host: Host<'a>,
    line: Line,
    /// The declarations of the functions that the line has inlined.
    callees: Vec<Line>,
}

impl<'a> LineUse<'a> {
    fn new(host: Host<'a>, line: Line) -> Self {
        let (mut callees, mut call_depth) = (Vec::new(), None);
        for (instance, declaration) in host.code.iter().zip(&host.declarations) {
            let is_called_here = host.firmware.call_line(instance) == Some(line);
            call_depth = call_depth.filter(|&depth| depth < instance.depth);
            call_depth = call_depth.or(is_called_here.then_some(instance.depth));
            callees.extend(call_depth.and(*declaration));
        }
        Self { host, line, callees }
    }

    fn is_own(&self, line: Line) -> bool {
        line == self.line || self.host.owner(line).is_some_and(|it| self.callees.contains(&it))
    }

    fn foreign(&self) -> Addresses {
        self.host.addresses(|row| row.is_statement && !self.is_own(row.line))
    }

    /// Without markers, the line starts once in each inlined instance.
    fn starts(&self) -> Vec<Start> {
        let Host { firmware, code, .. } = self.host;
        let mut by_instance: BTreeMap<Die, Addresses> = BTreeMap::new();
        for address in self.host.addresses(|row| row.line == self.line) {
            let instance = firmware.index.instances_at(address).pop().unwrap_or(&code[0]);
            by_instance.entry(instance.die).or_default().insert(address);
        }
        for (position, instance) in code.iter().enumerate() {
            let caller = || code[..position].iter().rfind(|it| it.depth < instance.depth);
            if firmware.call_line(instance) == Some(self.line)
                && let Some(caller) = caller()
            {
                by_instance
                    .entry(caller.die)
                    .or_default()
                    .extend(instance.ranges.iter().map(|it| it.start));
            }
        }
        let foreign = self.foreign();
        let first = by_instance.values().flat_map(|rows| self.host.first_rows(rows, &foreign));
        let mut starts: Addresses =
            first.flat_map(|it| self.host.lowered(it, |it| self.owns(it))).collect();
        starts.extend(self.unrolled(&starts));
        starts.into_iter().map(|address| self.host.start_at(address)).collect()
    }

    /// The further rounds of an unrolled loop, by the line's calls or else by its stores.
    fn unrolled(&self, starts: &Addresses) -> Addresses {
        let effects =
            || self.host.graph.effects().filter(|it| self.line_at(it.0) == Some(self.line));
        let calls = effects().any(|(_, target)| target.is_some());
        let effects = effects().filter(|(_, target)| target.is_some() == calls);
        let repeats = self.host.repeats(starts, effects, |it| self.owns(it));
        &repeats.apart | &repeats.adjacent
    }

    fn line_at(&self, address: u64) -> Option<Line> {
        self.host.firmware.lines.at(address).map(|row| row.line)
    }

    fn owns(&self, address: u64) -> bool {
        self.line_at(address).is_some_and(|line| self.is_own(line))
    }

    fn sites(&self, starts: Vec<Start>) -> Vec<Site> {
        let (host, foreign) = (&self.host, self.foreign());
        let is_start = |address| starts.iter().any(|start| start.0 == address);
        let has_ended = |address| foreign.contains(&address);
        let is_inlined = host.owner(self.line) != host.declarations[0];
        let is_merged =
            is_inlined && host.has_merged_call(|it| self.line_at(it) == Some(self.line));
        let site = |&start: &Start| Site {
            end: End::new(&self.host.graph, start.0, has_ended, |it| self.owns(it), is_start),
            ..host.site(start, |line| self.is_own(line))
        };
        starts.iter().map(|start| site(start).doubted(is_merged.then_some(Doubt::Merged))).collect()
    }
}
