//! The model beside a live program, which has the other end of each bound action.

use std::sync::Arc;

use mutrig_sdk::{
    Error, Event, Offer, Partner, PartnerRequest, Result, Role, Stage, StateId, Value,
};
use mutrig_search::Interner;

use super::Design;
use crate::program::End;
use crate::run::{Machine, Meeting, Mishap, State, Watch, describe, meetings};

struct Dialogue {
    design: Arc<Design>,
    watch: Watch,
    bound: Vec<(u32, Option<Role>)>,
    states: Interner<u8>,
}

/// `None` if the model has only the program's own end of an action, and so describes the program. If
/// it has both, the program stands in for the process with that end, which then waits for ever.
pub fn partner(design: &Arc<Design>, request: &PartnerRequest) -> Result<Option<Box<dyn Partner>>> {
    let is_own = |&(action, role): &(u32, Option<Role>)| {
        role.is_some_and(|role| design.is_unpartnered(End::open(action, role != Role::Input)))
    };
    if request.bound.iter().any(is_own) {
        return Ok(None);
    }
    let mut watch = Watch::default();
    for condition in request.propositions.iter().chain(request.faults.iter().map(|it| &it.when)) {
        watch.add(condition, &design.program.names)?;
    }
    let bound = request.bound.clone();
    Ok(Some(Box::new(Dialogue {
        design: design.clone(),
        watch,
        bound,
        states: Interner::default(),
    })))
}

impl Dialogue {
    fn machine(&self) -> Machine<'_> {
        Machine { program: &self.design.program, watch: &self.watch }
    }

    fn state(&self, StateId(id): StateId) -> Result<State> {
        let unknown = || Error::Protocol(format!("the partner has no state {id}"));
        (id < self.states.count()).then(|| State::decode(&self.states[id])).ok_or_else(unknown)
    }

    fn stage(&mut self, bytes: &[u8], error: Option<String>) -> Stage {
        let state = State::decode(bytes);
        let (holds, may_end) = (self.watch.truths(&state), state.process.has_ended());
        Stage { state: StateId(self.states.insert(bytes).0), holds, may_end, error }
    }

    fn take(
        &mut self,
        state: &State,
        meeting: &Meeting,
        given: &[Value],
    ) -> Result<(Event, Stage)> {
        let (event, next) = self.machine().step(state, meeting, given);
        let stage = match next {
            Ok(next) => self.stage(&next, None),
            Err(large @ Mishap::TooLarge) => {
                return Err(large.diagnostic(&self.design.program).into());
            }
            // The state before, with the error's text after it so that it is a state of its own.
            Err(mishap) => {
                let error = mishap.diagnostic(&self.design.program).to_string();
                self.stage(&[&state.encode(), error.as_bytes()].concat(), Some(error))
            }
        };
        Ok((event, stage))
    }
}

impl Partner for Dialogue {
    fn initial(&mut self) -> Result<Stage> {
        Ok(self.stage(&self.machine().start(), None))
    }

    fn offers(&mut self, id: StateId) -> Result<Vec<Offer>> {
        let (state, mut offers) = (self.state(id)?, Vec::new());
        for meeting in meetings(&self.design.program, &state.process) {
            let binding = self.bound.iter().find(|(action, _)| Some(*action) == meeting.outside);
            let programs_own = if meeting.sender.is_some() { Role::Output } else { Role::Input };
            let is_bound = binding.is_some();
            let offer = match (is_bound, meeting.whole) {
                (true, true) | (false, false) => continue,
                _ if binding.is_some_and(|(_, role)| *role == Some(programs_own)) => continue,
                (true, false) if meeting.sender.is_none() => Offer::Receive(meeting.action),
                _ => match self.take(&state, &meeting, &[])? {
                    // The program gets nothing that the model could not work out.
                    (event, stage) if is_bound && stage.error.is_none() => {
                        Offer::Send(event, stage)
                    }
                    (event, stage) => Offer::Own(event, stage),
                },
            };
            if !offers.contains(&offer) {
                offers.push(offer);
            }
        }
        Ok(offers)
    }

    fn receive(&mut self, id: StateId, event: &Event) -> Result<Vec<Stage>> {
        let (state, design) = (self.state(id)?, self.design.clone());
        let wanted = design.program.arities.get(event.action as usize).copied().unwrap_or(0);
        // An input without variables only waits for the program to get there.
        let Some(args) = event.args.get(..wanted) else {
            let (name, given) = (design.program.action_name(event.action), event.args.len());
            let message = format!(
                "`{name}` binds {wanted} variables, but the program gives values for {given}"
            );
            return Err(design.position.error(message).into());
        };
        let all = meetings(&design.program, &state.process).into_iter();
        let inputs =
            all.filter(|meeting| meeting.action == event.action && meeting.sender.is_none());
        inputs.map(|meeting| Ok(self.take(&state, &meeting, args)?.1)).collect()
    }

    fn describe(&self, id: StateId) -> Result<String> {
        Ok(describe(self.machine(), &self.state(id)?))
    }
}
