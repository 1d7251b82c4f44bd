//! What a report shows of the model. A result does not hold it, so the model is read again, and
//! used only if it is still the one that the job had.

mod changes;
mod ways;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use mutrig_input::forget_files_read;
use mutrig_proto::{JobRequest, Report};
use serde::Serialize;

pub use changes::Location;
use changes::{Change, Text};
use ways::Ways;

use crate::context::Context;
use crate::error::{Error, Result};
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
    /// The campaign is at whichever of the `places` has the job's model. A report that lacks its
    /// tests gets them from the `suite` file, or else by generating them again.
    pub fn of(
        report: &mut Report,
        places: &[PathBuf],
        suite: Option<&str>,
        context: &Context,
    ) -> Self {
        let (mut exhibit, digest) =
            (Self::default(), report.origin.clone().unwrap_or_default().digest);
        let mut try_place = |place: &Path| -> Result<()> {
            let request = context.assignment.request.clone().unwrap_or_default();
            let catalogue =
                subject::catalogue(&JobRequest { file: place.display().to_string(), ..request })?;
            forget_files_read();
            let subject = Subject::new(subject::campaign(place, &catalogue)?, &catalogue)?;
            if subject.digest() != digest {
                return Err(Error::Changed(subject.campaign.model));
            }
            exhibit.fill(report, &subject, suite, context);
            Ok(())
        };
        let mut reason = None;
        for place in places.iter().filter(|place| place.exists()) {
            let Err(cause) = try_place(place) else { return exhibit };
            reason.get_or_insert(cause.to_string());
        }
        let missing =
            || format!("there is no {}; name its place with `--campaign`", places[0].display());
        exhibit.notices.push(format!("the model is not shown: {}", reason.unwrap_or_else(missing)));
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
