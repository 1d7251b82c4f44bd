//! A stepped target as the partner of a model.

use std::collections::VecDeque;

use mutrig_sdk::Event;
use mutrig_target::{Observation, Outcome, Snapshots};

use super::{Exchange, Live, Response, Stepped, hash};
use crate::error::Result;

/// It takes no input until the model has taken each of its outputs.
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
        Ok(self.stepped.identity()?.map(|identity| hash((identity, &self.outputs))))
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
