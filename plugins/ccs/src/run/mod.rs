//! The states of a program, and the steps between them.

mod describe;
mod meeting;
mod process;
mod state;
mod unfold;
mod watch;

use mutrig_input::Diagnostic;
use mutrig_sdk::{Event, Value};

pub use describe::{describe, prefix};
pub use meeting::{Meeting, meetings};
pub use state::State;
use unfold::Unfolder;
pub use watch::Watch;

use crate::program::{Program, Term};

/// Why a step leads to no state.
#[derive(Debug)]
pub enum Mishap {
    /// A run-time error in a term.
    Error(usize, String),
    /// The state is too large to keep, as when processes multiply without end.
    TooLarge,
}

impl Mishap {
    pub fn diagnostic(self, program: &Program) -> Diagnostic {
        match self {
            Self::Error(term, message) => program.error(term, message),
            Self::TooLarge => program.error(program.start, process::TOO_LARGE),
        }
    }
}

/// A program, and what is remembered of its runs.
#[derive(Clone, Copy)]
pub struct Machine<'a> {
    pub program: &'a Program,
    pub watch: &'a Watch,
}

impl Machine<'_> {
    /// The initial state. A formula sees the values that its calls bind.
    pub fn initial(self) -> Result<State, Mishap> {
        let mut unfolder = Unfolder::new(self, vec![None; self.watch.variables.len()]);
        let process = unfolder.unfold(self.program.start, &[])?;
        process.require_small()?;
        Ok(State { last: None, seen: unfolder.bound.clone(), bound: unfolder.bound, process })
    }

    pub fn start(self) -> Vec<u8> {
        self.initial().expect("a program is tried as it is read").encode()
    }

    /// Takes a step. `given` are the values for an input that has no sender in the model.
    pub fn step(
        self,
        state: &State,
        meeting: &Meeting,
        given: &[Value],
    ) -> (Event, Result<Vec<u8>, Mishap>) {
        let sent =
            meeting.sender.map_or_else(|| Ok(given.to_vec()), |it| it.leaf.sent(self.program));
        let (args, next) = match sent {
            Ok(args) => {
                let next = self.after(state, meeting, &args);
                (args, next)
            }
            Err(mishap) => (Vec::new(), Err(mishap)),
        };
        (Event { action: meeting.action, args }, next)
    }

    fn after(self, state: &State, meeting: &Meeting, values: &[Value]) -> Result<Vec<u8>, Mishap> {
        let mut unfolder = Unfolder::new(self, state.bound.clone());
        let variables = match meeting.receiver.map(|party| &self.program.terms[party.leaf.term]) {
            Some(Term::Input { variables, .. }) => &variables[..],
            _ => &[],
        };
        let received = unfolder.bind(variables, values.to_vec());
        let seen = unfolder.bound.clone();
        let process = state.process.replaced(self.program, &mut |leaf| {
            if !meeting.parties().any(|party| std::ptr::eq(party.leaf, leaf)) {
                return Ok(None);
            }
            let mut scope = leaf.scope(self.program);
            let then = match self.program.terms[leaf.term] {
                Term::Input { then, .. } => {
                    scope.extend_from_slice(&received);
                    then
                }
                Term::Output { then, .. } => then,
                _ => unreachable!("a leaf is a prefix"),
            };
            unfolder.unfold(then, &scope).map(Some)
        })?;
        let process = process.expect("the parties are leaves of this state");
        process.require_small()?;
        let last = Some(meeting.action).filter(|action| self.watch.actions.contains(action));
        Ok(State { last, seen, bound: unfolder.bound, process }.encode())
    }
}
