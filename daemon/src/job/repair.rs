use std::path::Path;

use mutrig_input::{Position, read_file};
use mutrig_proto::event::Kind;
use mutrig_proto::{Outcome, Proposal, Repair, Repaired};
use mutrig_sdk::{File, RepairRequest};
use similar::TextDiff;
use xxhash_rust::xxh3::xxh3_64;

use super::check;
use super::limit_name;
use crate::context::Context;
use crate::error::Result;
use crate::output;
use crate::subject::Subject;

pub fn repair(mut subject: Subject, options: &Repair, context: &Context) -> Result<Outcome> {
    subject.campaign.override_faults(&options.faults);
    let model = &subject.campaign.model;
    let original = read_file(model)?;
    let read =
        |name: &String| read_file(name.as_ref()).map(|bytes| File { name: name.clone(), bytes });
    let request = RepairRequest {
        trail: options.trail.as_ref().map(read).transpose()?,
        faults: subject.campaign.faults.clone(),
        ltl: check::formula(&options.ltl),
        fair: options.fair,
        limits: context.limits(),
    };
    let report = subject.model.repair(&request, &context.host())?;
    let report = report.ok_or_else(|| subject.lacks("repairs"))?;

    let mut repairs = Vec::new();
    for (repair, number) in report.repairs.into_iter().zip(1..) {
        let mut file = None;
        if let Some(directory) = &options.out {
            let whole = repair.standalone.as_ref().unwrap_or(&repair.file);
            file = Some(write_beside_others(directory.as_ref(), model, number, whole)?);
        }
        if options.apply == Some(number) {
            file = Some(apply(model, &original, &repair.file.bytes)?);
            context.note(format!("repair {number} was applied to {}", model.display()));
        }
        let diff = diff(model, &original, &repair.file.bytes);
        repairs.push(Proposal { kind: repair.kind, description: repair.description, diff, file });
    }
    let count = repairs.len();
    if let Some(number) = options.apply.filter(|&it| count > 0 && !(1..=count as u32).contains(&it))
    {
        let error = Position::whole("--apply").error(format!("there is no repair {number}"));
        return Err(error.help(format!("choose from 1 to {count}")).into());
    }
    let outcome = match (count, report.limit, &report.violation) {
        (0, Some(_), _) => Outcome::Incomplete,
        (0, None, Some(_)) => Outcome::Finding,
        _ => Outcome::Clean,
    };
    let interface = subject.driven()?.interface;
    context.emit(Kind::Repaired(Box::new(Repaired {
        violation: report.violation.map(|violation| interface.violation(violation)),
        repairs,
        reason: report.reason,
        limit: report.limit.map(limit_name),
    })));
    Ok(outcome)
}

fn diff(model: &Path, old: &[u8], new: &[u8]) -> String {
    let (name, [old, new]) = (model.display().to_string(), [old, new].map(String::from_utf8_lossy));
    TextDiff::from_lines(&*old, &*new).unified_diff().header(&name, &name).to_string()
}

/// The name derives from the content, so a file that has it and differs is the user's own work.
fn write_beside_others(directory: &Path, model: &Path, number: u32, file: &File) -> Result<String> {
    let stem = model.file_stem().unwrap_or_default().to_string_lossy();
    let name = format!("{stem}-repair{number}-{:06x}{}", xxh3_64(&file.bytes) >> 40, file.name);
    let path = output::directory(directory)?.join(name);
    if path.exists() && read_file(&path)? != file.bytes {
        let error =
            Position::whole(path.display()).error("this file was edited, and stays as it is");
        return Err(error.help("choose another `--out`").into());
    }
    output::write(&path, &file.bytes)?;
    Ok(path.display().to_string())
}

fn apply(model: &Path, original: &[u8], repaired: &[u8]) -> Result<String> {
    if read_file(model)? != original {
        let message = "the model changed while it was being repaired, and stays as it is";
        return Err(Position::whole(model.display()).error(message).into());
    }
    Ok(output::replace(model, repaired)?.display().to_string())
}
