//! The shortest inputs that tell two states of a table apart.

use std::collections::VecDeque;

use super::Table;

/// Pairs are ordered: a correct target is in the first state, which decides what may be sent.
pub struct Separators<'a> {
    table: &'a Table,
    /// For each pair that can be told apart, the number of inputs and the first of them.
    shortest: Vec<Option<(u32, u32)>>,
}

impl<'a> Separators<'a> {
    /// Searches backwards from the pairs that one input tells apart.
    pub fn new(table: &'a Table) -> Self {
        let (states, columns) = (table.states(), table.columns());
        let mut sources = vec![Vec::new(); table.cells.len()];
        for (state, column) in
            (1..states).flat_map(|it| (0..columns).map(move |column| (it, column)))
        {
            sources[table.index(table.cell(state, column).next, column)].push(state);
        }
        let mut found = Self { table, shortest: vec![None; (states * states) as usize] };
        let mut queue = VecDeque::new();
        for (own, other) in (1..states).flat_map(|own| (1..states).map(move |other| (own, other))) {
            if let Some(column) = table.usable(own).find(|&it| found.shows(own, other, it)) {
                found.shortest[(own * states + other) as usize] = Some((1, column));
                queue.push_back((own, other, 1));
            }
        }
        while let Some((own, other, length)) = queue.pop_front() {
            for column in 0..columns {
                let [owns, others] = [own, other].map(|it| &sources[table.index(it, column)]);
                for &own in owns.iter().filter(|&&it| table.usable[table.index(it, column)]) {
                    for &other in others {
                        found.shortest[(own * states + other) as usize].get_or_insert_with(|| {
                            queue.push_back((own, other, length + 1));
                            (length + 1, column)
                        });
                    }
                }
            }
        }
        found
    }

    fn shows(&self, own: u32, other: u32, column: u32) -> bool {
        self.table.cell(own, column).observation != self.table.cell(other, column).observation
    }

    fn shortest(&self, own: u32, other: u32) -> Option<(u32, u32)> {
        let states = self.table.states();
        (other < states).then(|| self.shortest[(own * states + other) as usize])?
    }

    pub fn length(&self, own: u32, other: u32) -> Option<u32> {
        Some(self.shortest(own, other)?.0)
    }

    /// For each first input that leads no further off, the shortest separator that begins with it.
    pub fn all(&self, own: u32, other: u32) -> impl Iterator<Item = Vec<u32>> {
        let most = self.length(own, other);
        self.table.usable(own).filter_map(move |first| {
            let (most, mut pair, mut columns) = (most?, [own, other], vec![first]);
            let mut column = first;
            while !self.shows(pair[0], pair[1], column) {
                pair = pair.map(|state| self.table.cell(state, column).next);
                column = self.shortest(pair[0], pair[1]).filter(|it| it.0 <= most)?.1;
                columns.push(column);
            }
            Some(columns)
        })
    }
}
