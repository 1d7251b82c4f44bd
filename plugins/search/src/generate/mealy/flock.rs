//! Runs all living mutants of a table beside a test.

use super::table::{FOREIGN, Table};
use crate::collections::sorted_set;

/// Where a test is.
#[derive(Clone, Default)]
pub struct Position {
    /// That of a correct target.
    pub state: u32,
    /// The living mutants that are in another state, each with that state.
    pub astray: Vec<(u32, u32)>,
}

#[derive(Clone, Copy)]
pub struct Kill {
    pub mutant: u32,
    /// The index of the step that shows it.
    pub step: usize,
}

/// A mutant costs nothing until the test uses a cell that it changes.
pub struct Flock<'a> {
    table: &'a Table,
    /// For each cell, the living mutants that change it.
    pub changing: Vec<Vec<u32>>,
    pub killed: Vec<bool>,
    /// For each mutant, the number of the last trial in which it is astray or dead.
    away: Vec<u64>,
    trials: u64,
}

impl<'a> Flock<'a> {
    /// Of these mutants, which have patches. Each cell lists them in this order.
    pub fn new(table: &'a Table, mutants: impl Iterator<Item = u32>) -> Self {
        let mut changing = vec![Vec::new(); table.cells.len()];
        for mutant in mutants {
            table.changes(mutant).iter().for_each(|it| changing[it.0 as usize].push(mutant));
        }
        let count = table.patches.len();
        Self { table, changing, killed: vec![false; count], away: vec![0; count], trials: 0 }
    }

    /// Sends the inputs of these columns, and returns the mutants that they would kill.
    pub fn try_out(&mut self, at: &mut Position, columns: &[u32]) -> Vec<Kill> {
        let Self { table, changing, away, trials, .. } = self;
        let (mut kills, trial) = (Vec::new(), *trials + 1);
        *trials = trial;
        at.astray.iter().for_each(|&(mutant, _)| away[mutant as usize] = trial);
        for (step, &column) in columns.iter().enumerate() {
            for &mutant in &changing[table.index(at.state, column)] {
                if std::mem::replace(&mut away[mutant as usize], trial) != trial {
                    at.astray.push((mutant, at.state));
                }
            }
            let right = table.cell(at.state, column);
            at.astray.retain_mut(|(mutant, state)| {
                // One that has left the table is lost for the rest of the test.
                if *state == FOREIGN {
                    return true;
                }
                let own = table.cell_of(*mutant, *state, column);
                *state = own.next;
                if own.observation != right.observation {
                    kills.push(Kill { mutant: *mutant, step });
                } else if own.next == right.next {
                    away[*mutant as usize] = 0;
                }
                own.observation == right.observation && own.next != right.next
            });
            at.state = right.next;
        }
        kills
    }

    /// Like [`Self::try_out`], and they stay dead.
    pub fn send(&mut self, at: &mut Position, columns: &[u32]) -> Vec<Kill> {
        let kills = self.try_out(at, columns);
        kills.iter().for_each(|kill| self.killed[kill.mutant as usize] = true);
        let changed = kills.iter().flat_map(|kill| self.table.changes(kill.mutant));
        for index in sorted_set(changed.map(|it| it.0)) {
            self.changing[index as usize].retain(|&mutant| !self.killed[mutant as usize]);
        }
        kills
    }
}
