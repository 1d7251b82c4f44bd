//! The dual simplex method on a dense tableau.
//!
//! It minimises `costs · x` where `x >= 0` and each row's `offset + factors · x >= 0`. From one
//! marking to the next only the offsets change, so it goes on from its last answer. Its numbers are
//! inexact, and only ever serve as hints.

const TINY: f64 = 1e-7;

pub struct Simplex {
    /// For each row, and last for the cost, a factor for each column and then a constant.
    tableau: Vec<f64>,
    /// For each column, and for each row, the first row whose slack it now stands for, if any.
    columns: Vec<Option<usize>>,
    rows: Vec<Option<usize>>,
    /// For each first row, where its slack is now, and its offset.
    slacks: Vec<(Slot, f64)>,
    /// The numbers that were read or written, until the caller takes the count.
    pub work: usize,
}

#[derive(Clone, Copy)]
enum Slot {
    Row(usize),
    Column(usize),
}

impl Simplex {
    /// The costs must not be negative. All factors and offsets start at 0.
    pub fn new(rows: usize, costs: &[f64]) -> Self {
        let mut tableau = vec![0.0; rows * (costs.len() + 1)];
        tableau.extend(costs.iter().chain(&[0.0]));
        Self {
            work: tableau.len(),
            tableau,
            columns: vec![None; costs.len()],
            rows: (0..rows).map(Some).collect(),
            slacks: (0..rows).map(|row| (Slot::Row(row), 0.0)).collect(),
        }
    }

    fn width(&self) -> usize {
        self.columns.len() + 1
    }

    fn row(&self, row: usize) -> &[f64] {
        &self.tableau[row * self.width()..][..self.width()]
    }

    /// Only before the first [`Self::solve`].
    pub fn add_factor(&mut self, row: usize, column: usize, factor: f64) {
        let width = self.width();
        self.tableau[row * width + column] += factor;
    }

    pub fn set_offset(&mut self, row: usize, offset: f64) {
        let width = self.width();
        let change = offset - std::mem::replace(&mut self.slacks[row].1, offset);
        self.work += 4;
        match self.slacks[row].0 {
            _ if change == 0.0 => {}
            Slot::Row(row) => self.tableau[row * width + width - 1] += change,
            Slot::Column(column) => {
                self.work += 4 * self.rows.len();
                for row in self.tableau.chunks_exact_mut(width) {
                    row[width - 1] -= row[column] * change;
                }
            }
        }
    }

    /// Multipliers of rows whose sum bounds the least cost, or shows that there is no solution.
    pub fn solve(&mut self) -> Vec<(usize, f64)> {
        let (costs, constant) = (self.rows.len(), self.columns.len());
        // Without this limit it could go round in circles. Any basis gives some bound.
        for _ in 0..2 * self.rows.len() {
            self.work += 8 * (self.rows.len() + self.columns.len());
            let values = (0..costs).map(|row| (row, self.row(row)[constant]));
            let Some(row) = least(values.filter(|&(_, value)| value < -TINY)) else { break };
            let factors = self.row(row)[..constant].iter().zip(self.row(costs)).enumerate();
            let raising = factors.filter(|(_, (factor, _))| **factor > TINY);
            match least(raising.map(|(column, (factor, cost))| (column, cost / factor))) {
                Some(column) => self.pivot(row, column),
                None => {
                    let own = self.rows[row].map(|first| (first, 1.0));
                    return self.multipliers(row, -1.0).chain(own).collect();
                }
            }
        }
        self.multipliers(costs, 1.0).collect()
    }

    fn multipliers(&self, row: usize, sign: f64) -> impl Iterator<Item = (usize, f64)> {
        let slacks = self.columns.iter().zip(self.row(row));
        slacks
            .filter_map(move |(first, factor)| Some(((*first)?, sign * factor)))
            .filter(|it| it.1 > TINY)
    }

    /// Exchanges the variables of the row and the column.
    fn pivot(&mut self, row: usize, column: usize) {
        let (width, factor) = (self.width(), self.row(row)[column]);
        let mut solved: Vec<f64> = self.row(row).iter().map(|it| -it / factor).collect();
        solved[column] = 1.0 / factor;
        for other in self.tableau.chunks_exact_mut(width).filter(|other| other[column] != 0.0) {
            let times = std::mem::take(&mut other[column]);
            if times.abs() > TINY * TINY {
                other.iter_mut().zip(&solved).for_each(|(it, solved)| *it += times * solved);
                self.work += width;
            }
        }
        self.tableau[row * width..][..width].copy_from_slice(&solved);

        std::mem::swap(&mut self.rows[row], &mut self.columns[column]);
        for (first, slot) in
            [(self.rows[row], Slot::Row(row)), (self.columns[column], Slot::Column(column))]
        {
            if let Some(first) = first {
                self.slacks[first].0 = slot;
            }
        }
    }
}

/// The index with the least value.
fn least(values: impl Iterator<Item = (usize, f64)>) -> Option<usize> {
    values.min_by(|one, other| one.1.total_cmp(&other.1)).map(|(index, _)| index)
}
