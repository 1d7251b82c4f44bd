//! A graph that is too large to search whole, and the part of it that has been seen.

mod features;
mod map;

pub use map::{Arc, Map};
use mutrig_sdk::Result;

use crate::steps::Maze;
use crate::{Model, Question, System, Usage};

/// Nodes are numbered as they are met, from [`crate::steps::OFF`].
pub trait Terrain {
    /// Appends each input with each node that it can lead to.
    fn successors(&mut self, node: u32, next: &mut Vec<Arc>) -> Result<()>;
    /// Empty before the boot.
    fn state(&self, node: u32) -> &[u8];
    /// The part of the state that is not data.
    fn control(&self, node: u32) -> &[u8];
    /// How far the node seems from what is looked for. Only a goal has 0.
    fn gap(&self, node: u32) -> u64;
    fn usage(&self) -> Usage;
}

/// The goals are the nodes that answer the question.
pub struct Quest<'a, M, S> {
    pub maze: Maze<'a, M, S>,
    pub question: Question,
}

impl<M: Model, S: System> Terrain for Quest<'_, M, S> {
    fn successors(&mut self, node: u32, next: &mut Vec<Arc>) -> Result<()> {
        self.maze.successors(node, next)
    }

    fn state(&self, node: u32) -> &[u8] {
        self.maze.state(node).unwrap_or_default()
    }

    fn control(&self, node: u32) -> &[u8] {
        self.maze.state(node).map_or(&[], |state| self.maze.product.mutant.system.control(state))
    }

    fn gap(&self, node: u32) -> u64 {
        if self.maze.answers(node, self.question) {
            return 0;
        }
        let gap = self.maze.product.mutant.system.gap(self.state(node), self.question);
        gap.min(u64::MAX - 2) + 1
    }

    fn usage(&self) -> Usage {
        self.maze.usage()
    }
}
