use std::error::Error as Cause;

use mutrig_target::Error;

/// probe-rs puts the telling part of an error at the end of its chain of causes.
pub fn describe(error: &dyn Cause) -> String {
    let causes = std::iter::successors(Some(error), |&error| error.source());
    let sentences = causes.map(|cause| cause.to_string().trim().trim_end_matches('.').to_owned());
    sentences.collect::<Vec<_>>().join(": ")
}

/// The link failed, so the state of the board is unknown.
pub fn lost(error: impl Cause) -> Error {
    Error::Transient(format!("the link to the board failed: {}", describe(&error)))
}
