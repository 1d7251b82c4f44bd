//! A model, and what all its uses share.

use std::collections::BTreeSet;

use mutrig_input::{Snippet, Source};
use mutrig_sdk::views::ccs::Ccs;
use mutrig_sdk::{Message, Position, Result, Signature, Splice};

use super::samples::{Samples, samples};
use super::signature::signature;
use crate::program::{End, Names, Program};
use crate::run::{Machine, Watch};
use crate::syntax;

pub struct Design {
    pub view: Ccs,
    pub program: Program,
    pub position: Position,
    pub signature: Signature,
    /// Those of the initial process.
    pub ends: BTreeSet<End>,
    /// For each action.
    pub samples: Vec<Samples>,
    /// The terms that are prefixes, in order. They are the transitions that tests cover.
    pub prefixes: Vec<usize>,
}

impl Design {
    pub fn read(source: Source) -> Result<Self> {
        let (view, program) = compile(source, Names::default())?;
        let prefixes = (0..program.terms.len()).filter(|&it| program.terms[it].action().is_some());
        let mut design = Self {
            position: Position::whole(program.source.name()),
            signature: Signature::default(),
            ends: program.ends(program.start)?,
            samples: samples(&program),
            prefixes: prefixes.collect(),
            view,
            program,
        };
        design.signature = signature(&design)?;
        Ok(design)
    }

    /// `None` if the edits make no valid model, or one whose actions are not the original's.
    pub fn mutant(&self, edits: &Message) -> Result<Option<Program>> {
        let Ok(text) = Splice::apply(&self.view.text, &edits.decode::<Vec<_>>()?) else {
            return Ok(None);
        };
        let mutant = compile(Source::new(&self.position.file, text), self.program.names.clone());
        let fits = |mutant: &Program| {
            let mut arities = mutant.arities.iter().zip(&self.program.arities).zip(0..);
            mutant.arities.len() == self.program.arities.len()
                && arities.all(|((own, original), action)| {
                    own <= original || mutant.spontaneous.contains(&action)
                })
        };
        Ok(mutant.ok().map(|(_, mutant)| mutant).filter(fits))
    }

    /// Whether the model offers this end, and never the other one.
    pub fn is_unpartnered(&self, end: End) -> bool {
        self.ends.contains(&end)
            && !self.ends.contains(&End { sends: !end.sends, ..end })
            && !self.program.spontaneous.contains(&end.action)
    }

    pub fn unpartnered(&self) -> impl Iterator<Item = End> {
        self.ends.iter().copied().filter(|&end| !end.restricted && self.is_unpartnered(end))
    }
}

fn compile(source: Source, names: Names) -> mutrig_input::Result<(Ccs, Program)> {
    let view = syntax::model(&Snippet::new(source.name(), source.text()))?;
    let program = Program::new(&view, source, names)?;
    let machine = Machine { program: &program, watch: &Watch::default() };
    machine.initial().map_err(|mishap| mishap.diagnostic(&program))?;
    Ok((view, program))
}
