//! A Mealy machine and its mutants, as a table with a row for each state.

use mutrig_sdk::Result;

use super::reader::Reader;
use crate::generate::atlas::Atlas;
use crate::{Job, Model, Moves, Mutant, Outline, parallel};

/// Stands for an observation, or a state, that the original never has.
pub const FOREIGN: u32 = u32::MAX;

/// A state's answer to an input.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Cell {
    pub observation: u32,
    pub next: u32,
}

/// The cells in which a mutant differs.
pub struct Patch {
    /// Each with its index.
    pub cells: Vec<(u32, Cell)>,
    /// Otherwise the mutant can also do what the patch does not say.
    pub exact: bool,
}

/// The first row is the state before the boot, and the last column the boot.
pub struct Table {
    /// The action of each column.
    pub inputs: Vec<u32>,
    pub cells: Vec<Cell>,
    /// For each cell, whether a planned test may use it.
    pub usable: Vec<bool>,
    /// One for each mutant that has one.
    pub patches: Vec<Option<Patch>>,
}

impl Table {
    /// `None` unless the model is a Mealy machine. No test will send the `mute` actions.
    pub fn of<M: Model>(
        atlas: &Atlas<M>,
        outline: &Outline,
        mutants: &[Option<impl Mutant>],
        mute: &[u32],
        job: &Job,
    ) -> Result<Option<Self>> {
        let Some(mut reader) = Reader::new(atlas, outline) else { return Ok(None) };
        let Some((cells, usable)) = reader.original(mute) else { return Ok(None) };
        let patches = parallel::try_map(
            job.limits.threads,
            &mut Vec::from_iter(mutants.chunks(256)),
            |chunk| {
                let (mut moves, in_time) = (Moves::default(), job.in_time()?);
                let patch = |it: &Option<_>| {
                    reader.patch(it.as_ref().filter(|_| in_time)?, &cells, &mut moves)
                };
                Ok(Vec::from_iter(chunk.iter().map(patch)))
            },
        )?;
        let patches = patches.into_iter().flatten().collect();
        Ok(Some(Self { inputs: reader.inputs, cells, usable, patches }))
    }

    pub fn states(&self) -> u32 {
        (self.cells.len() / self.inputs.len()) as u32
    }

    pub fn columns(&self) -> u32 {
        self.inputs.len() as u32
    }

    pub fn column(&self, input: u32) -> Option<u32> {
        self.inputs.binary_search(&input).ok().map(|column| column as u32)
    }

    #[inline]
    pub fn index(&self, state: u32, column: u32) -> usize {
        (state * self.columns() + column) as usize
    }

    #[inline]
    pub fn cell(&self, state: u32, column: u32) -> Cell {
        self.cells[self.index(state, column)]
    }

    /// Whether the mutant has a patch, and does nothing else.
    pub fn is_exact(&self, mutant: u32) -> bool {
        matches!(self.patches.get(mutant as usize), Some(Some(Patch { exact: true, .. })))
    }

    pub fn changes(&self, mutant: u32) -> &[(u32, Cell)] {
        self.patches[mutant as usize].as_ref().map_or(&[], |patch| &patch.cells)
    }

    #[inline]
    pub fn cell_of(&self, mutant: u32, state: u32, column: u32) -> Cell {
        let index = self.index(state, column);
        self.changes(mutant)
            .iter()
            .find(|it| it.0 as usize == index)
            .map_or(self.cells[index], |it| it.1)
    }

    /// The columns that a planned test may use in the state.
    pub fn usable(&self, state: u32) -> impl Iterator<Item = u32> {
        (0..self.columns()).filter(move |&column| self.usable[self.index(state, column)])
    }
}
