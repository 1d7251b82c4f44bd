//! What goes wrong between the computer and the chip.

use fastrand::Rng;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Upset {
    /// The transfer is answered with WAIT, and does not happen.
    Wait,
    /// A write is lost, or a read's data is. As on a real bus, the transfers after it get FAULT.
    Fault,
    /// The transfer happens, but its answer has the wrong parity.
    Garble,
    /// The connection closes before the transfer.
    Disconnect,
    /// The connection stays open, but nothing on it is answered again.
    Silence,
}

impl Upset {
    /// Those that a client notices without a time-out.
    pub const PROMPT: [Self; 4] = [Self::Wait, Self::Fault, Self::Garble, Self::Disconnect];
}

#[derive(Default)]
pub struct Noise {
    /// What the coming transfers meet, in turn.
    plan: Option<Box<dyn Iterator<Item = Option<Upset>> + Send>>,
    pub count: u64,
}

impl Noise {
    pub fn start(&mut self, seed: u64, one_in: u32, upsets: &[Upset]) {
        let (mut random, upsets) = (Rng::with_seed(seed), upsets.to_vec());
        self.plan = Some(Box::new(std::iter::repeat_with(move || {
            random.choice(&upsets).copied().filter(|_| random.u32(..one_in) == 0)
        })));
    }

    pub fn once(&mut self, transfers: u32, upset: Upset) {
        self.plan = Some(Box::new((0..transfers).map(|_| None).chain([Some(upset)])));
    }

    pub fn draw(&mut self) -> Option<Upset> {
        self.plan.as_mut()?.next()?.inspect(|_| self.count += 1)
    }
}
