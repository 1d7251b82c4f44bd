//! Makes mutants from their edits.

use std::collections::BTreeMap;

use mutrig_sdk::views::extended::{Edit, ExtendedNet, Piece};
use mutrig_sdk::views::net;
use mutrig_sdk::{Error, Message, Result, Splice};
use mutrig_vdm::Program;

use crate::code;

/// One mutant's edits, known to make a valid model.
#[derive(Default)]
pub struct Edits {
    pub net: Vec<net::Edit>,
    code: BTreeMap<Piece, Vec<Splice>>,
    /// Present if the code is changed.
    pub program: Option<Program>,
}

impl Edits {
    pub fn read(message: &Message, view: &ExtendedNet, program: &Program) -> Result<Self> {
        let mut edits = Self::default();
        for edit in message.decode::<Vec<Edit>>()? {
            match edit {
                Edit::Net(edit) => edits.net.push(edit),
                Edit::Code(piece, splice) => edits.code.entry(piece).or_default().push(splice),
            }
        }
        mutrig_pn::edit::validate(&view.net, &edits.net).map_err(Error::InvalidMutant)?;
        if !edits.net.iter().all(|edit| keeps_parameters(edit, view, program)) {
            return Err(Error::InvalidMutant("the events have different arguments".into()));
        }
        if !edits.code.is_empty() {
            let revised = program.revised(&code::listing(&edits.rewrite(view)?));
            edits.program = Some(revised.map_err(|cause| Error::InvalidMutant(cause.message))?);
        }
        Ok(edits)
    }

    /// The mutant as a model of its own.
    pub fn apply(&self, view: &ExtendedNet) -> Result<ExtendedNet> {
        let mut mutant = self.rewrite(view)?;
        mutant.net = mutrig_pn::edit::apply(&view.net, &self.net).map_err(Error::InvalidMutant)?;
        let mut removals = (0..).map(|transition| net::Edit::RemoveTransition { transition });
        mutant.inscriptions.retain(|_| removals.next().is_some_and(|it| !self.net.contains(&it)));
        Ok(mutant)
    }

    fn rewrite(&self, view: &ExtendedNet) -> Result<ExtendedNet> {
        let mut view = view.clone();
        for (&piece, splices) in &self.code {
            let (declarations, inscriptions) = (&mut view.declarations, &mut view.inscriptions);
            let code = match piece {
                Piece::Declaration(at) => declarations.get_mut(at as usize).map(|it| &mut it.text),
                Piece::Guard(at) => inscriptions.get_mut(at as usize).map(|it| &mut it.guard),
                Piece::Action(at) => inscriptions.get_mut(at as usize).map(|it| &mut it.action),
            };
            let code =
                code.ok_or_else(|| Error::InvalidMutant(format!("there is no {piece:?}")))?;
            code.text = Splice::apply(&code.text, splices)?;
        }
        Ok(view)
    }
}

/// A transition can only take over an event whose arguments it understands.
fn keeps_parameters(edit: &net::Edit, view: &ExtendedNet, program: &Program) -> bool {
    let &net::Edit::SetAction { transition, action } = edit else { return true };
    let owner = view.net.transitions.iter().position(|it| it.action == action);
    owner.is_none_or(|owner| code::take_the_same(program, owner, transition as usize))
}
