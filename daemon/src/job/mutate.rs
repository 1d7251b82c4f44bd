use std::path::Path;

use mutrig_proto as proto;

use mutrig_proto::{Mutate, Outcome, Status};

use super::generate;
use crate::context::Context;
use crate::error::Result;
use crate::mutants::Mutant;
use crate::output;
use crate::subject::Subject;

pub fn mutate(mut subject: Subject, options: &Mutate, context: &Context) -> Result<Outcome> {
    subject.campaign.generation.override_operators(&options.operators);
    let mutants = match &options.combine {
        None => subject.mutants(context)?,
        Some(goals) => {
            generate::override_goals(&mut subject, goals)?;
            let driven = subject.driven()?;
            generate::generated(&subject, &driven, &context.host(), context)?.2.unwrap_or_default()
        }
    };
    let scoring = &subject.campaign.scoring;
    let listed = match &options.out {
        None => scoring.emit_mutants(mutants.iter().map(Mutant::named), context),
        Some(directory) => scoring
            .emit_mutants(write_all(&subject, &mutants, directory.as_ref(), context)?, context),
    };
    listed.unmatched.into_iter().for_each(|line| context.note(line));
    Ok(Outcome::Clean)
}

fn write_all(
    subject: &Subject,
    mutants: &[Mutant],
    directory: &Path,
    context: &Context,
) -> Result<Vec<proto::Mutant>> {
    let directory = output::directory(directory)?;
    let model = &subject.campaign.model;
    let [name, stem] =
        [model.file_name(), model.file_stem()].map(|it| it.unwrap_or_default().to_string_lossy());
    let write = |(index, mutant): (u64, &Mutant)| {
        context.proceed()?;
        context.progress("mutants written", index, Some(mutants.len() as u64), 0);
        let mut named = mutant.named();
        match subject.model.mutant_file(&mutant.edits) {
            _ if mutant.flaw.is_some() => {}
            Err(mutrig_sdk::Error::InvalidMutant(flaw)) => {
                named.set_status(Status::Invalid);
                named.reason = Some(flaw);
            }
            file => {
                let file = file?;
                let stem = name.strip_suffix(&file.name).unwrap_or(&stem);
                let path = directory.join(format!("{stem}-{}{}", mutant.id, file.name));
                output::write(&path, &file.bytes)?;
                named.file = Some(path.display().to_string());
            }
        }
        Ok(named)
    };
    (0..).zip(mutants).map(write).collect()
}
