use std::path::PathBuf;

use mutrig_input::{Diagnostic, Snippet};
use mutrig_proto::{Finished, Outcome, Problem, Report};

pub type Result<T> = std::result::Result<T, Error>;

/// What ends a job early, by who can act on it.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    /// The user.
    #[error(transparent)]
    BadInput(#[from] Diagnostic),
    /// The plugin's author.
    #[error("{}{cause}", part.as_ref().map(|part| format!("{part}: ")).unwrap_or_default())]
    Plugin { part: Option<String>, cause: mutrig_sdk::Error },
    /// Nobody yet: the test is worth starting again.
    #[error("{0}")]
    Transient(String),
    /// Whoever looks after the rig.
    #[error("{0}")]
    Rig(String),
    #[error("the job was cancelled")]
    Cancelled,
    #[error("the time limit was reached")]
    OutOfTime,
    /// The daemon, by giving the job a board with this name or label.
    #[error("`{}` is a board of a daemon", .0.text)]
    Wants(Snippet),
    #[error("{} has changed since the job began", .0.display())]
    Changed(PathBuf),
    /// As another worker has reported it.
    #[error("{}", .0.error.as_ref().map_or("", |error| &error.message))]
    Relayed(Box<Finished>),
}

impl Error {
    /// Names the formalism or operator at fault.
    pub fn within(self, part: impl Into<String>) -> Self {
        match self {
            Self::Plugin { part: None, cause } => Self::Plugin { part: Some(part.into()), cause },
            other => other,
        }
    }
}

impl From<mutrig_sdk::Error> for Error {
    fn from(error: mutrig_sdk::Error) -> Self {
        match error {
            mutrig_sdk::Error::BadInput(diagnostic) => Self::BadInput(diagnostic),
            mutrig_sdk::Error::Cancelled => Self::Cancelled,
            cause => Self::Plugin { part: None, cause },
        }
    }
}

impl From<mutrig_target::Error> for Error {
    fn from(error: mutrig_target::Error) -> Self {
        match error {
            mutrig_target::Error::BadInput(diagnostic) => Self::BadInput(diagnostic),
            mutrig_target::Error::Transient(cause) => Self::Transient(cause),
            mutrig_target::Error::Fatal(cause) => Self::Rig(cause),
            mutrig_target::Error::Abandoned => Self::OutOfTime,
        }
    }
}

impl From<Error> for Finished {
    fn from(error: Error) -> Self {
        let Diagnostic { at, message, help } = match &error {
            Error::BadInput(diagnostic) => diagnostic.clone(),
            Error::Wants(name) => {
                name.error(error.to_string()).help("run the job there, with `--server`")
            }
            Error::Relayed(finished) => return (**finished).clone(),
            _ => return incomplete(error.to_string()),
        };
        let known = |number| Some(number).filter(|_| at.line > 0);
        let (line, column) = (known(at.line), known(at.column));
        let problem = Problem { message, file: Some(at.file.to_string()), line, column, help };
        Self { outcome: Outcome::BadInput.into(), error: Some(problem) }
    }
}

impl From<Error> for Report {
    fn from(error: Error) -> Self {
        Self { finished: Some(error.into()), ..Self::default() }
    }
}

/// The end of a job that could not finish.
pub fn incomplete(message: String) -> Finished {
    let problem = Problem { message, ..Problem::default() };
    Finished { outcome: Outcome::Incomplete.into(), error: Some(problem) }
}
