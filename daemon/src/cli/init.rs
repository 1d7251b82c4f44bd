//! `mutrig init`.

use std::fs::File;
use std::io::{self, ErrorKind, Write};
use std::path::Path;

use mutrig_input::Position;
use mutrig_proto::Outcome;
use serde_json::json;

use super::args::Options;
use super::{print, text};
use crate::error::Result;
use crate::init;
use crate::plugins::Catalogue;

pub fn init(model: &Path, elf: Option<&Path>, out: &Path, options: &Options) -> Result<Outcome> {
    if options.server.is_some() {
        return Err(Position::whole("--server")
            .error("`init` works on this machine's files")
            .into());
    }
    let draft = init::draft(model, elf, out, &Catalogue::load(&options.plugins())?)?;
    let write = || File::create_new(out)?.write_all(draft.text.as_bytes()).and(out.canonicalize());
    let file = write().map_err(|cause: io::Error| {
        let at = Position::whole(out.display());
        match cause.kind() {
            ErrorKind::AlreadyExists => {
                at.error("this file exists, and stays as it is").help("choose another `--out`")
            }
            _ => at.error(format!("cannot write the campaign: {cause}")),
        }
    })?;
    let json = json!({ "file": file.to_string_lossy(), "unsettled": draft.gaps });
    Ok(print(options, &json, |text| text::draft(text, &draft, out)))
}
