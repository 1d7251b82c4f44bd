//! A function that is not inlined, with all that is inlined in it.

use super::Site;
use super::graph::{Addresses, Graph};
use crate::firmware::{Firmware, Instance, Line, Row};

pub struct Host<'a> {
    pub firmware: &'a Firmware,
    /// The function first.
    pub code: &'a [Instance],
    pub graph: Graph,
    pub rows: Vec<Row>,
    pub has_markers: bool,
    /// Where each of `code` is declared.
    pub declarations: Vec<Option<Line>>,
}

/// Where one execution begins: an address, and a rank among what else begins there.
pub type Start = (u64, usize);

impl<'a> Host<'a> {
    pub fn new(firmware: &'a Firmware, code: &'a [Instance]) -> Self {
        let graph = Graph::new(firmware, &code[0]);
        let rows = firmware.rows_of(&code[0]).filter(|row| graph.has_instruction(row.address));
        let declarations = code.iter().map(|it| Some(firmware.declared_at(it.die)?.0)).collect();
        let has_markers = firmware.has_markers(&code[0]);
        Self { firmware, code, rows: rows.copied().collect(), graph, has_markers, declarations }
    }

    /// The declaration of the function in whose source a line stands.
    pub fn owner(&self, line: Line) -> Option<Line> {
        let is_before = |it: &Line| it.file == line.file && it.number <= line.number;
        self.declarations.iter().flatten().copied().filter(is_before).max_by_key(|it| it.number)
    }

    pub fn addresses(&self, test: impl Fn(&Row) -> bool) -> Addresses {
        self.rows.iter().filter(|row| test(row)).map(|row| row.address).collect()
    }

    /// The starts of a statement by GCC's markers, of which each copy has its own. Of several in a
    /// row, as a macro has them, the first counts.
    pub fn marked_starts(
        &self,
        is_marker: impl Fn(&Row) -> bool,
        is_own: impl Fn(Line) -> bool,
    ) -> Vec<Start> {
        // `left` holds the addresses whose last marker is another statement's.
        let (mut markers, mut entered, mut left) = (Vec::new(), Vec::new(), Addresses::new());
        for (rank, row) in self.rows.iter().enumerate().filter(|(_, row)| row.is_statement) {
            if !is_marker(row) {
                left.extend((!is_own(row.line)).then_some(row.address));
                continue;
            }
            let address = self.caught_up(rank, &is_marker, &is_own);
            let is_elsewhere = address != row.address && self.graph.is_jumped_to(row.address);
            if !is_elsewhere && left.remove(&row.address) {
                entered.push((address, rank));
            } else {
                markers.push((address, rank));
            }
        }
        let has = |starts: &[Start], address| starts.iter().any(|start| start.0 == address);
        let elsewhere = left.iter().flat_map(|&address| self.graph.successors(address));
        let is_marked = |address| has(&markers, address) || has(&entered, address);
        let reached = self.graph.walk(elsewhere.chain([self.graph.entry]), is_marked).stops;
        markers.retain(|(address, _)| reached.contains(address));
        markers.dedup_by_key(|(address, _)| *address);

        // Of a `for`, the step leads into the condition. Code that was merged is marked twice.
        let leads_on = |address: u64| {
            let is_start = |it| has(&markers, it) || has(&entered, it);
            let walk = self.graph.walk_from(address, |it| is_start(it) || left.contains(&it));
            let goes_on = |&stop: &u64| stop != address && has(&markers, stop);
            let is_merged =
                self.graph.jump_target(address).is_some_and(|it| it != address && is_start(it));
            is_merged
                || !(left.contains(&address) || walk.calls || walk.returns || walk.stops.is_empty())
                    && walk.stops.iter().all(goes_on)
        };
        markers.iter().chain(&entered).copied().filter(|(address, _)| !leads_on(*address)).collect()
    }

    /// The address of a marker, or of its instructions if the scheduler has put them all before it.
    /// It may then even have slipped to where other paths join.
    fn caught_up(
        &self,
        rank: usize,
        is_marker: impl Fn(&Row) -> bool,
        is_own: impl Fn(Line) -> bool,
    ) -> u64 {
        let marker = self.rows[rank].address;
        let owns =
            |address: &u64| self.firmware.lines.at(*address).is_some_and(|row| is_own(row.line));
        let mut next = self.rows[rank + 1..].iter().take_while(|row| row.address == marker);
        let is_empty = next.any(|row| row.is_statement && !is_own(row.line));
        if !is_empty || self.graph.straight_from(marker).any(|it| owns(&it)) {
            return marker;
        }
        let previous = self.rows[..rank].iter().rfind(|row| row.is_statement && is_marker(row));
        let block: Vec<_> = self.graph.block_before(marker).filter(owns).collect();
        match (block.last(), previous) {
            (Some(&first), Some(previous))
                if (first..marker).contains(&previous.address)
                    && !self.graph.is_jumped_to(marker) =>
            {
                marker
            }
            (first, _) => first.copied().unwrap_or(marker),
        }
    }

    /// Without markers: the first of these rows on each path, but for those hoisted out of a loop.
    pub fn first_rows(&self, rows: &Addresses, foreign: &Addresses) -> Addresses {
        let is_start =
            |address| rows.contains(&address) && !self.is_hoisted(address, rows, foreign);
        self.graph.walk([self.graph.entry], is_start).stops
    }

    /// Whether more of the rows lie in a loop of several lines that this one stands before.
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

    /// Ranks an address by its last row, which describes the instruction.
    pub fn start_at(&self, address: u64) -> Start {
        (address, self.rows.iter().rposition(|row| row.address == address).unwrap_or(0))
    }

    pub fn site(&self, (address, rank): Start) -> Site {
        Site { rank, is_predicated: self.graph.is_predicated(address), ..Site::at(address) }
    }
}
