use std::error::Error;

/// The fields that hold an enumeration, which JSON shows by name.
const NAMED: [(&str, &str); 5] = [
    ("Executed.verdict", "Verdict"),
    ("Finding.health", "Health"),
    ("Job.state", "State"),
    ("Mutant.status", "Status"),
    ("TestResult.verdict", "Verdict"),
];

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=mutrig");
    let mut builder = tonic_prost_build::configure()
        .btree_map(".")
        .boxed(".mutrig.v1.Event.kind.failure")
        .type_attribute(".", "#[derive(serde::Serialize)]")
        .type_attribute(".mutrig.v1.Value.kind", "#[serde(untagged)]")
        .message_attribute("Value", "#[serde(transparent)]")
        .field_attribute("Checked.unbounded", r#"#[serde(skip_serializing_if = "Vec::is_empty")]"#)
        .field_attribute("Test.choices", r#"#[serde(skip_serializing_if = "Vec::is_empty")]"#);
    for (field, enumeration) in NAMED {
        let attribute =
            format!(r#"#[serde(serialize_with = "crate::words::serialize::<{enumeration}, _>")]"#);
        builder = builder.field_attribute(format!(".mutrig.v1.{field}"), attribute);
    }
    Ok(builder.compile_fds(protox::compile(["mutrig/v1/service.proto"], ["."])?)?)
}
