//! What a report shows of the model. A result does not hold it, so the model is read again, and
//! used only if it is still the one that the job had.

mod changes;
mod ways;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use mutrig_input::forget_files_read;
use mutrig_proto::{Origin, Report};
use serde::Serialize;

pub use changes::Location;
use changes::{Change, Text};
use ways::Ways;

use crate::context::Context;
use crate::error::Result;
use crate::plugins::Catalogue;
use crate::subject::{self, Subject};

#[derive(Default, Serialize)]
pub struct Exhibit {
    /// What is missing, and why.
    pub notices: Vec<String>,
    pub source: Option<Text>,
    /// In SVG.
    picture: Option<String>,
    /// By the mutant's id.
    pub changes: BTreeMap<String, Change>,
    ways: Option<Ways>,
}

impl Exhibit {
    /// The campaign is at whichever of the `places` has the job's model. A report that lacks
    /// its tests gets them from the `suite` file, or else by generating them again.
    pub fn of(
        report: &mut Report,
        places: &[PathBuf],
        suite: Option<&str>,
        catalogue: &Catalogue,
        context: &Context,
    ) -> Self {
        let mut exhibit = Self::default();
        match find(report.origin.as_ref(), places, catalogue) {
            Ok(Some(subject)) => exhibit.fill(report, &subject, suite, context),
            Ok(None) => {}
            Err(reason) => exhibit.notices.push(format!("the model is not shown: {reason}")),
        }
        exhibit
    }

    fn fill(
        &mut self,
        report: &mut Report,
        subject: &Subject,
        suite: Option<&str>,
        context: &Context,
    ) {
        if subject.formalism.exports.iter().any(|format| format == "svg") {
            let picture = subject.model.export("svg").map_err(Into::into);
            let picture = self.attempt("the picture", picture);
            self.picture = picture.map(|it| String::from_utf8_lossy(&it.bytes).into());
        }
        let notices = &mut self.notices;
        let ways = ways::of(report, subject, suite, notices, context);
        self.ways = self.attempt("coverage", ways).flatten();
        self.source = self.attempt("the source", Text::of(subject));
        let changes = self.source.as_ref().map(|text| changes::of(report, subject, text, context));
        let changes = changes.and_then(|it| self.attempt("what each mutant changes", it));
        self.changes = changes.unwrap_or_default();
    }

    /// A report is worth having without any one of its parts.
    fn attempt<T>(&mut self, part: &str, result: Result<T>) -> Option<T> {
        result.map_err(|cause| self.notices.push(format!("{part} is not shown: {cause}"))).ok()
    }
}

/// A job that read no model has none. The error is for people.
fn find<'a>(
    origin: Option<&Origin>,
    places: &[PathBuf],
    catalogue: &'a Catalogue,
) -> std::result::Result<Option<Subject<'a>>, String> {
    let Some(origin) = origin else { return Ok(None) };
    let load = |place: &Path| {
        forget_files_read();
        Subject::new(subject::campaign(place, catalogue)?, catalogue)
    };
    let missing = places.first().map_or(origin.campaign.clone(), |it| it.display().to_string());
    let mut reason = format!("{missing} is not here; name its place with `--campaign`");
    for place in places.iter().rev().filter(|place| place.exists()) {
        reason = match load(place) {
            Ok(subject) if subject.digest() == origin.digest => return Ok(Some(subject)),
            Ok(subject) => {
                format!("{} has changed since the job", subject.campaign.model.display())
            }
            Err(cause) => cause.to_string(),
        };
    }
    Err(reason)
}
