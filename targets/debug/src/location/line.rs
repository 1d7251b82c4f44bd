//! Where to stop so that each execution of a source line is one arrival.

use std::collections::BTreeMap;

use super::graph::{Addresses, Graph};
use super::{End, Site};
use crate::firmware::{Die, Firmware, Instance, Line, Row};

pub fn sites(firmware: &Firmware, line: Line) -> Vec<Site> {
    let uses = firmware.index.functions().filter_map(|code| LineUse::new(firmware, code, line));
    let uses: Vec<_> = uses.collect();
    // Only the first line of a statement has markers.
    let is_marked = uses.iter().any(|it| it.has_markers && it.own_rows().any(|it| it.is_statement));
    let sites = uses.iter().flat_map(|it| {
        let starts = if it.has_markers && is_marked { it.marked_starts() } else { it.starts() };
        starts.iter().map(|&start| it.site(start, &starts)).collect::<Vec<_>>()
    });
    sites.collect()
}

/// What one function holds of a line.
struct LineUse<'a> {
    firmware: &'a Firmware,
    line: Line,
    /// The function, followed by what is inlined in it.
    code: &'a [Instance],
    graph: Graph,
    rows: Vec<Row>,
    has_markers: bool,
    /// Where each function of `code` is declared, and whether the line has inlined it.
    declarations: Vec<(Line, bool)>,
}

impl<'a> LineUse<'a> {
    fn new(firmware: &'a Firmware, code: &'a [Instance], line: Line) -> Option<Self> {
        let rows = || code[0].ranges.iter().flat_map(|range| firmware.lines.within(range));
        let is_called_here = |instance| firmware.call_line(instance) == Some(line);
        if !rows().any(|row| row.line == line) && !code.iter().any(is_called_here) {
            return None;
        }
        let (mut declarations, mut call_depth) = (Vec::new(), None);
        for instance in code {
            call_depth = call_depth.filter(|&depth| depth < instance.depth);
            call_depth = call_depth.or(is_called_here(instance).then_some(instance.depth));
            let declared = firmware.declared_at(instance.die);
            declarations.extend(declared.map(|(line, _)| (line, call_depth.is_some())));
        }
        let (graph, has_markers) = (Graph::new(firmware, &code[0]), firmware.has_markers(&code[0]));
        let rows = rows().copied().filter(|row| graph.has_instruction(row.address)).collect();
        Some(Self { firmware, line, code, graph, rows, has_markers, declarations })
    }

    fn own_rows(&self) -> impl Iterator<Item = &Row> {
        self.rows.iter().filter(|row| row.line == self.line)
    }

    /// Whether it is the line itself, or belongs to a function that the line has inlined.
    fn is_own(&self, line: Line) -> bool {
        let before = |(it, _): &&(Line, bool)| it.file == line.file && it.number <= line.number;
        let owner = self.declarations.iter().filter(before).max_by_key(|(it, by)| (it.number, *by));
        line == self.line || owner.is_some_and(|(_, is_inlined_by_line)| *is_inlined_by_line)
    }

    fn is_foreign(&self, row: &Row) -> bool {
        row.is_statement && !self.is_own(row.line)
    }

    fn foreign(&self) -> Addresses {
        self.rows.iter().filter(|row| self.is_foreign(row)).map(|row| row.address).collect()
    }

    /// GCC marks every copy of every statement. Those count that follow another line.
    fn marked_starts(&self) -> Addresses {
        let [mut markers, mut starts, mut left] = [const { Addresses::new() }; 3];
        for row in self.rows.iter().filter(|row| row.is_statement) {
            if row.line == self.line {
                markers.insert(row.address);
                if left.remove(&row.address) {
                    starts.insert(row.address);
                }
            } else if self.is_foreign(row) {
                left.insert(row.address);
            }
        }
        let elsewhere = left.iter().flat_map(|&address| self.graph.successors(address));
        let walk = self.graph.walk(elsewhere.chain([self.graph.entry]), |it| markers.contains(&it));
        starts.extend(walk.stops);
        // A copy that only leads into another was hoisted out of that one's loop.
        let is_hoisted = |start: u64| {
            let walk = self.graph.walk_from(start, |it| starts.contains(&it) || left.contains(&it));
            let leads_on = |stop: &u64| *stop != start && starts.contains(stop);
            !(left.contains(&start) || walk.calls || walk.returns || walk.stops.is_empty())
                && walk.stops.iter().all(leads_on)
        };
        starts.iter().copied().filter(|&start| !is_hoisted(start)).collect()
    }

    /// Without markers, the line starts at its first instruction in each inlined instance.
    fn starts(&self) -> Addresses {
        let mut by_instance: BTreeMap<Die, Addresses> = BTreeMap::new();
        for row in self.own_rows() {
            let instance = self.firmware.index.instances_at(row.address).pop();
            let die = instance.map_or(self.code[0].die, |instance| instance.die);
            by_instance.entry(die).or_default().insert(row.address);
        }
        for (position, instance) in self.code.iter().enumerate() {
            let caller = || self.code[..position].iter().rfind(|it| it.depth < instance.depth);
            if self.firmware.call_line(instance) == Some(self.line)
                && let Some(caller) = caller()
            {
                let parts = instance.ranges.iter().map(|range| range.start);
                by_instance.entry(caller.die).or_default().extend(parts.chain([instance.start()]));
            }
        }
        let foreign = self.foreign();
        let first = |rows: &Addresses| {
            let is_start =
                |address| rows.contains(&address) && !self.is_hoisted(address, rows, &foreign);
            self.graph.walk([self.graph.entry], is_start).stops
        };
        by_instance.values().flat_map(first).collect()
    }

    /// Whether the line has more rows in a loop of several lines that this row stands before.
    fn is_hoisted(&self, row: u64, rows: &Addresses, foreign: &Addresses) -> bool {
        let avoiding = |start| self.graph.walk_from(start, |address| address == row).passed;
        let around = self.graph.walk([self.graph.entry], |address| address == row).passed;
        let loops = |inner: u64| {
            let others = self.graph.walk_from(inner, |it| it == row || foreign.contains(&it)).stops;
            others
                .iter()
                .any(|&other| other != row && other != inner && avoiding(other).contains(&inner))
        };
        !self.graph.walk_from(row, |address| foreign.contains(&address)).calls
            && rows.iter().any(|&inner| inner != row && !around.contains(&inner) && loops(inner))
    }

    fn site(&self, address: u64, starts: &Addresses) -> Site {
        let foreign = self.foreign();
        let is_own =
            |address| self.firmware.lines.at(address).is_some_and(|it| self.is_own(it.line));
        let has_ended = |address| foreign.contains(&address) || starts.contains(&address);
        let end =
            End::new(&self.graph, address, has_ended, |it| is_own(it) && !starts.contains(&it));
        Site {
            address,
            end,
            function: Vec::new(),
            is_predicated: self.graph.is_predicated(address),
        }
    }
}
