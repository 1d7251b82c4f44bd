//! A function that is not inlined, with all that is inlined in it.

use super::access::Access;
use super::graph::{Addresses, Graph};
use super::{Doubt, Load, Site, markers};
use crate::firmware::{Firmware, Instance, Line, Row};

pub struct Host<'a> {
    pub firmware: &'a Firmware,
    /// The function first.
    pub code: &'a [Instance],
    pub graph: Graph,
    pub rows: Vec<Row>,
    pub has_markers: bool,
    /// Markers at which other paths arrive as well.
    strays: Vec<Row>,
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
        let (mut rows, mut strays) = (rows.copied().collect(), Vec::new());
        if has_markers {
            strays = markers::realign(firmware, code, &graph, &mut rows);
        }
        Self { firmware, code, rows, graph, has_markers, strays, declarations }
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
            let starts = if left.remove(&row.address) { &mut entered } else { &mut markers };
            starts.push((row.address, rank));
        }
        let has = |starts: &[Start], address| starts.iter().any(|start| start.0 == address);
        let elsewhere = left.iter().flat_map(|&address| self.graph.successors(address));
        let is_marked = |address| has(&markers, address) || has(&entered, address);
        let reached = self.graph.walk(elsewhere.chain([self.graph.entry]), is_marked).stops;
        markers.retain(|(address, _)| reached.contains(address));
        markers.retain(|it| !entered.iter().any(|first| first.0 == it.0 && first.1 < it.1));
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

    /// The first load of a statement that the scheduler has put before its start.
    fn early_load(&self, (start, rank): Start, is_own: impl Fn(Line) -> bool) -> Option<Load> {
        let Self { firmware, graph, .. } = self;
        let first = graph.block_start(start);
        let mut earlier = self.rows[..rank].iter().rev().take_while(|row| row.address >= first);
        if !self.has_markers || earlier.any(|row| row.is_statement && is_own(row.line)) {
            return None;
        }
        let (mut load, mut passes_store) = (None, false);
        for address in graph.block_before(start).take_while(|&it| it >= first && !graph.is_call(it))
        {
            match graph.access(address) {
                Some(Access::Store) => passes_store = true,
                Some(_) if firmware.lines.at(address).is_some_and(|row| is_own(row.line)) => {
                    load = Some(Load { address, passes_store })
                }
                _ => {}
            }
        }
        load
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

    /// Of a statement, or of a function that is inlined.
    pub fn site(&self, start: Start, is_own: impl Fn(Line) -> bool) -> Site {
        let (address, rank) = start;
        if let Some((address, predicate)) = self.predicate(start, &is_own) {
            return Site { rank, predicate: Some(predicate), ..Site::at(address) };
        }
        let is_stray = |it: &Row| it.address == address && it.line == self.rows[rank].line;
        let doubt = match self.graph.is_predicated(address) {
            true => Some(Doubt::Predicated),
            false => self.strays.iter().any(is_stray).then_some(Doubt::Stray),
        };
        Site { rank, doubt, early_load: self.early_load(start, is_own), ..Site::at(address) }
    }
}
