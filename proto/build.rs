use std::error::Error;
use std::path::PathBuf;

use protox::prost::Message;

/// The fields that hold an enumeration, which JSON shows by name.
const NAMED: [(&str, &str); 6] = [
    ("Executed.verdict", "Verdict"),
    ("Finding.health", "Health"),
    ("Job.outcome", "Outcome"),
    ("Job.state", "State"),
    ("Mutant.status", "Status"),
    ("TestResult.verdict", "Verdict"),
];

/// The fields that JSON leaves out when they are empty.
const RARE_LISTS: [&str; 10] = [
    "Checked.unbounded",
    "Checked.notes",
    "Coverage.missed",
    "Coverage.infeasible",
    "Coverage.unknown",
    "Generated.notes",
    "Mutant.parts",
    "Test.choices",
    "Violation.statements",
    "Violation.chart",
];
const RARE_OPTIONS: [&str; 8] = [
    "Checked.lockstep",
    "Mutant.suppressed",
    "Mutant.reason",
    "Mutant.at",
    "Mutant.killing_case",
    "Violation.message",
    "Violation.at",
    "Violation.cycle",
];

/// The messages that a saved result is read back into, besides `Value`.
const READ_BACK: [&str; 18] = [
    "Choice",
    "Coverage",
    "Difference",
    "Executed",
    "Failure",
    "Frame",
    "Generated",
    "Mutant",
    "Observation",
    "Origin",
    "Problem",
    "ReachedFault",
    "Score",
    "Statement",
    "Step",
    "Test",
    "TestResult",
    "Violation",
];

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=mutrig");
    let mut builder = tonic_prost_build::configure()
        .btree_map(".")
        .boxed(".mutrig.v1.Event.kind.failure")
        .boxed(".mutrig.v1.Event.kind.repaired")
        .boxed(".mutrig.v1.Assignment.earlier")
        .boxed(".mutrig.v1.Order.kind.conclusion")
        .boxed(".mutrig.v1.Signal.kind.reply")
        .boxed(".mutrig.v1.Signal.kind.event")
        .type_attribute(".", "#[derive(serde::Serialize)]")
        .type_attribute(".mutrig.v1.Value", "#[derive(serde::Deserialize)]")
        .type_attribute(".mutrig.v1.Value.kind", "#[serde(untagged)]")
        .message_attribute("Value", "#[serde(transparent)]");
    for message in READ_BACK {
        let attributes = "#[derive(serde::Deserialize)] #[serde(default)]";
        builder = builder.message_attribute(format!(".mutrig.v1.{message}"), attributes);
    }
    for (fields, is_empty) in
        [(&RARE_LISTS[..], "Vec::is_empty"), (&RARE_OPTIONS, "Option::is_none")]
    {
        for field in fields {
            let attribute = format!(r#"#[serde(skip_serializing_if = "{is_empty}")]"#);
            builder = builder.field_attribute(format!(".mutrig.v1.{field}"), attribute);
        }
    }
    for (field, enumeration) in NAMED {
        let way = |verb| format!(r#"{verb}_with = "crate::words::{verb}::<{enumeration}, _>""#);
        let attribute = format!("#[serde({}, {})]", way("serialize"), way("deserialize"));
        builder = builder.field_attribute(format!(".mutrig.v1.{field}"), attribute);
    }
    let descriptors = protox::compile(["mutrig/v1/service.proto", "mutrig/v1/work.proto"], ["."])?;
    let out = PathBuf::from(std::env::var("OUT_DIR")?);
    std::fs::write(out.join("descriptors.bin"), descriptors.encode_to_vec())?;
    Ok(builder.compile_fds(descriptors)?)
}
