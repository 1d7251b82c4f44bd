//! What can go wrong in a move.

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Failure {
    #[error("the assertion fails")]
    Assertion,
    #[error("the trace assertion does not allow this")]
    Trace,
    #[error("this completes what `notrace` forbids")]
    Notrace,
    #[error("this atomic sequence can never end")]
    Livelock,
    /// It says nothing about the model.
    #[error("this atomic sequence is too long to follow")]
    TooLong,
    #[error("division by zero")]
    DivisionByZero,
    #[error("the index is outside the array")]
    Index,
    #[error("the channel was never given a value, or died with its process")]
    NoChannel,
    #[error("the number of fields is not the channel's")]
    Fields,
    #[error("a rendezvous channel holds no message to look at")]
    PolledRendezvous,
    #[error("a `d_step` cannot send on a rendezvous channel")]
    RendezvousInDStep,
    #[error("a `d_step` blocks after its first statement")]
    Blocked,
    #[error("a `D_proctype` has a choice")]
    Nondeterminism,
    #[error("more than 255 processes")]
    TooManyProcesses,
    #[error("more than 255 channels")]
    TooManyChannels,
    #[error("the state has more than 4 million values")]
    TooLarge,
    #[error("a priority must be from 1 to 255")]
    Priority,
    #[error("`enabled` depends on itself")]
    Circular,
    #[error("the fault's expression has no value")]
    Undefined,
}

/// A failure, and the statement that met it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Alarm {
    pub failure: Failure,
    pub statement: u32,
}
