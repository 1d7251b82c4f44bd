//! How large a diagram may be.

use mutrig_input::{Result, Source};
use mutrig_sdk::Span;
use mutrig_sdk::views::chart::{Chart, Statement, Transition};

/// Of states, of transitions, and of the lines of PlantUML and Mermaid.
pub const MAX_PARTS: usize = 500_000;
const MAX_REGIONS: usize = 10_000;
const MAX_TEXT_BYTES: usize = 64 << 20;

/// Counts transitions before they are made, since one line can stand for millions.
#[derive(Default)]
pub struct Size {
    transitions: usize,
    bytes: usize,
}

impl Size {
    /// Adds transitions that each hold a text of this many bytes.
    pub fn add(&mut self, count: usize, bytes: usize, source: &Source, at: Span) -> Result<()> {
        self.transitions = self.transitions.saturating_add(count);
        if self.transitions > MAX_PARTS {
            return too_many(MAX_PARTS, "transitions", source, at);
        }
        self.add_text(count.saturating_mul(bytes), source, at)
    }

    pub fn add_text(&mut self, bytes: usize, source: &Source, at: Span) -> Result<()> {
        self.bytes = self.bytes.saturating_add(bytes);
        if self.bytes > MAX_TEXT_BYTES {
            return too_many(MAX_TEXT_BYTES >> 20, "MiB of labels", source, at);
        }
        Ok(())
    }
}

/// What the transition's guard and action take in memory.
pub fn bytes(transition: &Transition) -> usize {
    let text = |statement: &Statement| match statement {
        Statement::Emit(name) => name.len(),
        Statement::Code(code) => code.text.len(),
    };
    let effect: usize = transition.effect.iter().map(|it| size_of_val(it) + text(it)).sum();
    effect + transition.guard.code().map_or(0, |code| code.text.len())
}

pub fn check(chart: &Chart, source: &Source) -> Result<()> {
    if let Some(state) = chart.states.get(MAX_PARTS) {
        too_many(MAX_PARTS, "states", source, state.span)
    } else if let Some(transition) = chart.transitions.get(MAX_PARTS) {
        too_many(MAX_PARTS, "transitions", source, transition.span)
    } else if let Some(state) = chart.states.iter().find(|it| it.region >= MAX_REGIONS) {
        too_many(MAX_REGIONS, "regions", source, state.span)
    } else {
        Ok(())
    }
}

pub fn too_many<T>(most: usize, what: &str, source: &Source, at: Span) -> Result<T> {
    Err(source.error(at.start as usize, format!("the diagram has more than {most} {what}")))
}
