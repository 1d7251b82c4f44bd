use mutrig_input::Diagnostic;

pub type Result<T> = std::result::Result<T, Error>;

/// The rig failed. What the firmware does wrong is an [`crate::Outcome`], never one of these.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    /// The user must change the campaign, the firmware file or the set-up.
    #[error(transparent)]
    BadInput(#[from] Diagnostic),
    /// The target's state is lost, but the test is worth starting again from a reset.
    #[error("{0}")]
    Transient(String),
    /// No further test can run.
    #[error("{0}")]
    Fatal(String),
    /// The [`crate::Permit`] ended in the middle of a step.
    #[error("the step was abandoned")]
    Abandoned,
}
