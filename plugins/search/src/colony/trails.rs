//! Pheromone. It lies on the arcs of the graph with data left out, so that what ants learn with
//! some values guides those that come with others.

use hashbrown::HashMap;

use crate::Interner;

/// Less than this share of one deposit is forgotten.
const TRACE: f64 = 0.01;

/// What has been laid, beyond the pheromone that all arcs start with.
#[derive(Default)]
pub struct Trails {
    controls: Interner<u8>,
    /// For a control state and an input.
    laid: HashMap<(u32, u32), f64>,
}

impl Trails {
    /// For each input, the pheromone on its arc from the control state.
    pub fn from(&self, control: &[u8]) -> impl Fn(u32) -> f64 {
        let control = self.controls.find(control);
        move |input| control.and_then(|it| self.laid.get(&(it, input))).map_or(0.0, |laid| *laid)
    }

    /// Evaporates a share of all pheromone, and lays more on a way, the more the shorter it is.
    pub fn update<'a>(
        &mut self,
        evaporation: f64,
        way: impl ExactSizeIterator<Item = (&'a [u8], u32)>,
    ) {
        let deposit = 1.0 / way.len().max(1) as f64;
        self.laid.retain(|_, laid| {
            *laid *= 1.0 - evaporation;
            *laid > TRACE * deposit
        });
        for (control, input) in way {
            *self.laid.entry((self.controls.insert(control).0, input)).or_default() += deposit;
        }
    }
}
