//! Tells the user what a repair does, or why there is none.

use encoding_rs::{Encoding, UTF_8, WINDOWS_1252};
use mutrig_sdk::{File, Repair};

use super::edit::{Candidate, Edit};
use super::outline::Outline;
use super::search::Findings;
use super::trial::Flaw;
use crate::syntax::{Program, Span};

/// `original` is the file that the faulty model was read from.
pub fn repair(
    outline: &Outline,
    candidate: &Candidate,
    repaired: &Program,
    original: &[u8],
) -> Repair {
    let mut kinds = Vec::from_iter(candidate.edits.iter().map(|edit| match edit {
        Edit::Atomic(_) => "atomic",
        Edit::Swap(_) => "swap",
        Edit::Rendezvous { .. } => "rendezvous",
    }));
    kinds.dedup();
    let file = |text: &str| File { name: ".pml".into(), bytes: encode_like(original, text) };
    Repair {
        kind: kinds.join("+"),
        description: Vec::from_iter(candidate.edits.iter().map(|edit| describe(outline, edit)))
            .join(", and "),
        file: file(repaired.files.source(0).text()),
        standalone: repaired
            .joined
            .as_deref()
            .map(|text| File { name: ".pml".into(), bytes: text.into() }),
    }
}

fn describe(outline: &Outline, edit: &Edit) -> String {
    let files = &outline.program.files;
    let line = |span| files.position(span).line;
    let quoted = |id| {
        let statement = outline.place(id).statement();
        let text = files.text(statement.span);
        let text = if text.contains('\n') { statement.to_string() } else { text.into() };
        format!("`{text}` (line {})", line(statement.span))
    };
    match *edit {
        Edit::Atomic(block) => {
            match (line(block.span), line(Span { start: block.span.end, ..block.span })) {
                (first, last) if first == last => {
                    format!("make `{}` (line {first}) atomic", files.text(block.span))
                }
                (first, last) => format!("make lines {first} to {last} atomic"),
            }
        }
        Edit::Swap(id) => {
            let place = outline.place(id);
            format!("run {} before {}", quoted(place.siblings[place.index + 1].id), quoted(id))
        }
        Edit::Rendezvous { before, after } => {
            let [waiter, other] = [before, after].map(|id| &outline.place(id).process.name);
            format!(
                "make {waiter} wait before {} until {other} is past {}",
                quoted(before),
                quoted(after)
            )
        }
    }
}

/// In the encoding of the original, and with its byte order mark.
fn encode_like(original: &[u8], text: &str) -> Vec<u8> {
    match Encoding::for_bom(original) {
        Some((encoding, mark)) if encoding == UTF_8 => {
            [&original[..mark], text.as_bytes()].concat()
        }
        Some((_, mark)) => {
            let order = if original[0] == 0xff { u16::to_le_bytes } else { u16::to_be_bytes };
            original[..mark].iter().copied().chain(text.encode_utf16().flat_map(order)).collect()
        }
        None if str::from_utf8(original).is_ok() => text.into(),
        None => WINDOWS_1252.encode(text).0.into(),
    }
}

pub fn why_none(findings: &Findings, is_hopeless: bool, program: &Program) -> String {
    if is_hopeless {
        return "no ordering can help: however the processes take turns, a violation can follow, so the fault is in what they do".into();
    }
    let mut reason = match findings.verified {
        _ if findings.limit.is_some() => "a limit was reached before any candidate could be verified as a repair".into(),
        0 if program.joined.is_some() => "no atomic block, swap or rendezvous in this file rules out this counterexample".into(),
        0 => "no ordering can help: no atomic block, swap or rendezvous rules out this counterexample".into(),
        count if findings.gave_up => format!("none of the {count} smallest candidates is a repair, and larger ones were not tried"),
        count => format!("no ordering was found to help: none of the {count} candidates with atomic blocks, swaps and rendezvous is a repair"),
    };
    let flaws = findings.flaws.iter().filter_map(|flaw| match flaw {
        Flaw::Malformed => None,
        Flaw::Deadlock => Some("add a deadlock"),
        Flaw::Livelock => Some("add a livelock"),
        Flaw::Unreachable => Some("make the assertion unreachable"),
    });
    if let flaws @ [_, ..] = &Vec::from_iter(flaws)[..] {
        reason += &format!("; some would {}", flaws.join(" or "));
    }
    if program.joined.is_some() {
        reason += "; included files are never changed";
    }
    reason
}
