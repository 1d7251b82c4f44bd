//! Lends a compass to the general search, which knows outputs, silent actions and second-best ways.

use mutrig_search::{Guide, Question};

use super::compass::Compass;
use super::goal::Goal;
use super::potential::NEVER;
use super::slice::Slice;
use super::solve::targets;
use crate::behaviour::variant::Variant;

/// The most work on where a deadlock can lie.
const ANALYSIS: u64 = 20_000;

/// It has nothing to say of an abstraction.
pub struct Pilot<'a>(Option<(Slice<'a>, Compass)>);

impl<'a> Pilot<'a> {
    pub fn new(net: &'a Variant<'a>, question: Question) -> Self {
        Self((!net.is_abstract()).then(|| {
            let slice = Slice::new(net, Goal::new(net, question));
            let compass = Compass::new(&slice, targets(&slice, ANALYSIS, &mut 0));
            let compass = compass.counting_inputs(&slice);
            (slice, compass)
        }))
    }
}

impl Guide for Pilot<'_> {
    fn distance(&mut self, state: &[u8], expected: u32, work: &mut u64) -> Option<u32> {
        let Some((slice, compass)) = &mut self.0 else { return Some(0) };
        let marking = slice.net.original.marking(state);
        let counts = (0..).zip(&slice.places).map(|(own, &place)| (own, marking.count(place)));
        let marked = Vec::from_iter(counts.filter(|it| it.1 > 0));
        *work += 2 + slice.places.len() as u64 / 16;
        Some(compass.look(slice, &marked, expected, work)).filter(|&distance| distance != NEVER)
    }
}
