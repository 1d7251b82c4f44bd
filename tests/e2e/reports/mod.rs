//! Reports: how they are asked for, what the formats say, and the page in a real browser.

mod commands;
mod formats;
mod names;
mod page;

use std::fs;
use std::path::Path;
use std::process::Command;

use mutrig_tests::{Output, Project, repository};
use serde_json::Value;

const ALL_FORMATS: [&str; 6] = ["--report", "r.html", "--report", "r.xml", "--report", "r.json"];
const RIGHT: &str = "right";
const BUGGY: &str = "door_interlock";

/// The lift with one of its prebuilt images, on the built-in board.
fn lift(build: &str) -> Project {
    let lift = Project::copy("lift");
    let image = fs::read(repository(&format!("examples/lift/prebuilt/{build}.elf"))).unwrap();
    lift.write("lift.elf", image).on(mutrig_tests::SIM);
    lift
}

/// Does the command with `--json` and a report in each format, and saves `result.json`.
fn reported(project: &Project, args: &[&str]) -> Output {
    let output = project.mutrig(&[args, &ALL_FORMATS, &["--json"]].concat());
    project.write("result.json", &output.stdout);
    output
}

/// Writes a report in each format from a result.
fn report_again(project: &Project, result: &Value) -> Output {
    project.write("result.json", result.to_string());
    let write = |file| project.mutrig(&["report", "result.json", "--out", file]).exits(0);
    let [.., html] = ["r.xml", "r.json", "r.html"].map(write);
    html
}

fn read(project: &Project, file: &str) -> String {
    fs::read_to_string(project.path().join(file)).unwrap()
}

/// What the page's scripts are given.
fn page_data(project: &Project) -> Value {
    let page = read(project, "r.html");
    let (_, rest) = page.split_once(r#"id="data">"#).unwrap();
    serde_json::from_str(rest.split_once("</script>").unwrap().0).unwrap()
}

/// Runs a program that must succeed.
fn tool(directory: &Path, program: &str, args: &[&str]) -> String {
    let mut command = Command::new(program);
    command
        .args(args)
        .current_dir(directory)
        .env("NODE_PATH", repository("target/node/node_modules"));
    Output::from(command.output().expect("tests/install installs it")).exits(0).stdout
}

fn script(project: &Project, name: &str, args: &[&str]) {
    let script = repository("tests/e2e/reports").join(name).display().to_string();
    tool(project.path(), "node", &[&[&*script], args].concat());
}

/// Checks `r.xml` and `r.json` against their published schemas.
fn validate(project: &Project) {
    for schema in ["JUnit.xsd", "jenkins-junit.xsd"] {
        let schema =
            repository("target/node/node_modules/mocha-junit-reporter/test/resources").join(schema);
        tool(
            project.path(),
            "xmllint",
            &["--noout", "--nonet", "--schema", schema.to_str().unwrap(), "r.xml"],
        );
    }
    script(project, "stryker.cjs", &["r.json"]);
}

fn xpath(project: &Project, file: &str, path: &str) -> String {
    tool(project.path(), "xmllint", &["--nonet", "--xpath", path, file]).trim_end().into()
}
