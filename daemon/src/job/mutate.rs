use std::io;
use std::path::{Path, PathBuf};

use mutrig_input::Position;
use mutrig_proto as proto;
use mutrig_proto::event::Kind;
use mutrig_proto::{Mutate, Outcome, Status};

use super::Context;
use super::subject::Subject;
use crate::error::{Error, Result};
use crate::mutants::Mutant;

pub fn mutate(mut subject: Subject, options: &Mutate, context: &Context) -> Result<Outcome> {
    subject.campaign.generation.override_operators(&options.operators);
    let mutants = subject.mutants(context)?;
    match &options.out {
        None => emit(mutants.iter().map(Mutant::named), context),
        Some(directory) => {
            emit(write_all(&subject, &mutants, directory.as_ref(), context)?, context)
        }
    }
    Ok(Outcome::Clean)
}

pub fn emit(mutants: impl IntoIterator<Item = proto::Mutant>, context: &Context) {
    context.emit_chunks(mutants, |mutants| Kind::Mutants(proto::Mutants { mutants }));
}

fn write_all(
    subject: &Subject,
    mutants: &[Mutant],
    directory: &Path,
    context: &Context,
) -> Result<Vec<proto::Mutant>> {
    let create = || std::fs::create_dir_all(directory).and_then(|()| directory.canonicalize());
    let directory: PathBuf = create().map_err(|cause| unwritable(directory, &cause))?;
    let stem = subject.campaign.model.file_stem().unwrap_or_default().to_string_lossy();
    let write = |(index, mutant): (u64, &Mutant)| {
        context.proceed()?;
        context.progress("mutants written", index, Some(mutants.len() as u64), 0);
        let mut named = mutant.named();
        match subject.model.mutant_file(&mutant.edits) {
            Err(mutrig_sdk::Error::InvalidMutant(_)) => named.set_status(Status::Invalid),
            file => {
                let file = file?;
                let path = directory.join(format!("{stem}-{}{}", mutant.id, file.name));
                std::fs::write(&path, file.bytes).map_err(|cause| unwritable(&path, &cause))?;
                named.file = Some(path.display().to_string());
            }
        }
        Ok(named)
    };
    (0..).zip(mutants).map(write).collect()
}

fn unwritable(path: &Path, cause: &io::Error) -> Error {
    Position::whole(path.display()).error(format!("cannot write there: {cause}")).into()
}
