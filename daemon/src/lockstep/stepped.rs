//! A target that a campaign binds, and that takes steps as in a run.

use std::collections::VecDeque;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use mutrig_sdk::Event;
use mutrig_target::{Observation, Outcome, Rig, Snapshots, Target};

use super::dialogue::{Exchange, Response};
use super::map::Live;
use crate::campaign::Interface;
use crate::context::Context;
use crate::error::Result;
use crate::executor;

pub struct Stepped<'a> {
    target: Box<dyn Target>,
    interface: &'a Interface,
    nothing: (),
}

impl<'a> Stepped<'a> {
    pub fn connect(rig: &dyn Rig, interface: &'a Interface, context: &Context) -> Result<Self> {
        let target = context.connect(rig)?;
        Ok(Self { target, interface, nothing: () })
    }

    fn outputs(&self, observation: &Observation) -> Vec<Event> {
        observation
            .outputs
            .iter()
            .map(|it| self.interface.wiring.output(it, std::iter::empty()))
            .collect()
    }
}

impl Live for Stepped<'_> {
    type Request = Event;
    type Reply = Observation;
    type Held = ();

    fn reset(&mut self) -> Result<Observation> {
        executor::boot(&mut *self.target, &self.interface.wiring)
    }

    fn ask(&mut self, input: &Event) -> Result<Observation> {
        self.target.console();
        self.target.send(&self.interface.input(input))?;
        Ok(self.target.observe()?)
    }

    fn identity(&mut self) -> Result<Option<u64>> {
        Ok(self.target.identity()?)
    }

    fn snapshots(&mut self) -> Option<&mut dyn Snapshots> {
        self.target.snapshots()
    }

    fn held(&mut self) -> &mut () {
        &mut self.nothing
    }

    fn tell(&self, input: Option<&Event>, reply: &Observation) -> String {
        let written = |events: &[Event]| self.interface.spell(events);
        let step = input
            .map_or("the boot".into(), |it| format!("`{}`", written(std::slice::from_ref(it))));
        let end = match &reply.outcome {
            Outcome::Settled(values) => {
                Vec::from_iter(values.iter().map(ToString::to_string)).join(", ")
            }
            Outcome::Crashed { cause, .. } | Outcome::Hung { cause, .. } => cause.clone(),
        };
        format!(
            "{step} gave the outputs [{}] and the values [{end}]",
            written(&self.outputs(reply))
        )
    }
}

/// As the partner of a model: it takes no input until the model has taken each of its outputs.
pub struct Queued<'a> {
    stepped: Stepped<'a>,
    outputs: VecDeque<Event>,
}

impl<'a> Queued<'a> {
    pub fn new(stepped: Stepped<'a>) -> Self {
        Self { stepped, outputs: VecDeque::new() }
    }

    fn take(&mut self, observation: Observation) -> Response {
        self.outputs = self.stepped.outputs(&observation).into();
        match observation.outcome {
            Outcome::Settled(_) => Response::Taken,
            Outcome::Crashed { cause, frames } => Response::failed("crash", cause, &frames),
            Outcome::Hung { cause, frames } => Response::failed("hang", cause, &frames),
        }
    }
}

impl Live for Queued<'_> {
    type Request = Exchange;
    type Reply = Response;
    type Held = VecDeque<Event>;

    fn reset(&mut self) -> Result<Response> {
        self.stepped.reset().map(|boot| self.take(boot))
    }

    fn ask(&mut self, exchange: &Exchange) -> Result<Response> {
        Ok(match exchange {
            Exchange::Send(input) if self.outputs.is_empty() => {
                self.stepped.ask(input).map(|it| self.take(it))?
            }
            Exchange::Receive(action) => {
                let output = self.outputs.pop_front_if(|output| output.action == *action);
                output.map_or(Response::Refused(None), |output| Response::Gave(output.args))
            }
            Exchange::Send(_) | Exchange::Rest => Response::Refused(None),
        })
    }

    fn identity(&mut self) -> Result<Option<u64>> {
        let hasher = BuildHasherDefault::<DefaultHasher>::default();
        Ok(self.stepped.identity()?.map(|identity| hasher.hash_one((identity, &self.outputs))))
    }

    fn snapshots(&mut self) -> Option<&mut dyn Snapshots> {
        self.stepped.snapshots()
    }

    fn held(&mut self) -> &mut Self::Held {
        &mut self.outputs
    }

    fn tell(&self, exchange: Option<&Exchange>, response: &Response) -> String {
        response.tell(exchange, self.stepped.interface)
    }
}
