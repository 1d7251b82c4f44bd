//! What JUnit and Stryker's format say of each way that a job can end.

use mutrig_tests::Project;
use serde_json::{Value, json};

use super::{BUGGY, RIGHT, lift, page_data, read, report_again, reported, validate, xpath};
use crate::{each, list};

fn stryker_mutants(project: &Project) -> Value {
    let report: Value = serde_json::from_str(&read(project, "r.json")).unwrap();
    report["files"].as_object().unwrap().values().next().unwrap()["mutants"].clone()
}

/// Whether the page, a CI server and a viewer of Stryker's score would each show a pass.
fn passes(project: &Project) -> [bool; 3] {
    let undetected = |status: &&str| ["Survived", "NoCoverage"].contains(status);
    [
        page_data(project)["verdict"] == "pass",
        xpath(project, "r.xml", "count(//failure | //error) + sum(//@failures | //@errors)") == "0",
        !each(&stryker_mutants(project), "status").iter().any(undetected),
    ]
}

#[test]
fn each_failed_test_is_a_failure_with_its_story() {
    let lift = lift(BUGGY);
    let result = reported(&lift, &["run", "campaign.toml"]).exits(1).json();
    validate(&lift);
    assert_eq!(passes(&lift), [false; 3]);
    let failed = each(&result["tests"], "verdict").iter().filter(|it| **it == "fail").count();
    assert_eq!(xpath(&lift, "r.xml", "count(//testsuite[1]//failure)"), failed.to_string());
    assert_eq!(
        xpath(&lift, "r.xml", "string(//testsuite[1]/@tests)"),
        list(&result["tests"]).len().to_string()
    );
    assert!(xpath(&lift, "r.xml", "string(//failure)").contains("expected 0, observed 1"));

    // The mutant that the target behaves like is not ruled out, whatever the suite could kill.
    let (mutants, likely) = (stryker_mutants(&lift), &result["failures"][0]["mutants"][0]["id"]);
    let likely = list(&mutants).iter().find(|mutant| mutant["id"] == *likely).unwrap();
    assert_eq!(likely["status"], "NoCoverage");
    let line = likely["location"]["start"]["line"].as_u64().unwrap() as usize;
    assert!(read(&lift, "lift.pnml").lines().nth(line - 1).unwrap().contains("door_closed"));
}

#[test]
fn no_unfinished_or_undecided_run_looks_like_a_pass() {
    let lift = lift(RIGHT);
    lift.suite(&["up", "open"]);
    let run = ["run", "campaign.toml", "--suite", "suite.json"];
    let pass = reported(&lift, &run).exits(0).json();
    assert_eq!(passes(&lift), [true; 3]);
    report_again(&lift, &pass);
    assert_eq!(passes(&lift), [true; 3]);

    let flaws = [
        ("complete", json!(false)),
        ("verdict", json!("inconclusive")),
        ("error", json!({ "message": "the job was cancelled" })),
        ("tests", json!([{ "id": "a", "verdict": "error" }])),
        ("tests", json!([{ "id": "a" }])),
        ("score", json!({ "below": true, "minimum": 90 })),
    ];
    for (field, value) in flaws {
        let mut result = pass.clone();
        result[field] = value;
        report_again(&lift, &result);
        assert_eq!(passes(&lift), [false; 3], "{result}");
    }

    // Each of these takes the place of an older pass.
    let absent = format!("unix:{}/absent.sock", lift.path().display());
    for more in [["--time-limit", "0"], ["--server", &absent], ["--target", "absent"]] {
        reported(&lift, &run).exits(0);
        assert_ne!(reported(&lift, &[&run[..], &more].concat()).status, Some(0));
        assert_eq!(passes(&lift), [false; 3], "{more:?}");
        validate(&lift);
    }
}

#[test]
fn each_status_has_its_counterpart() {
    let project = Project::empty();
    project.write("m.net", "pl a (1)\ntr go a -> b\ntr back b -> a\n");
    let mut result = reported(&project, &["generate", "m.net"]).exits(0).json();
    let statuses =
        ["killed", "survived", "equivalent", "harmless", "unknown", "invalid", "survived"];
    let mutants = result["mutants"].as_array_mut().unwrap();
    mutants.truncate(statuses.len());
    mutants.iter_mut().zip(statuses).for_each(|(mutant, status)| mutant["status"] = json!(status));
    mutants[6]["suppressed"] = json!("only the bench can tell");
    report_again(&project, &result);
    validate(&project);

    let mutants = stryker_mutants(&project);
    let expected =
        ["Killed", "Survived", "Ignored", "NoCoverage", "NoCoverage", "CompileError", "Ignored"];
    assert_eq!(each(&mutants, "status"), expected);
    assert_eq!(mutants[6]["statusReason"], "only the bench can tell");
    let suite = "//testsuite[1]";
    let counts = format!("concat({suite}/@tests, {suite}//failure/@type, {suite}//error/@type)");
    assert_eq!(xpath(&project, "r.xml", &counts), "3survivedunknown");
    assert!(xpath(&project, "r.xml", "string(//system-out)").contains("only the bench can tell"));

    result["score"] = json!({ "killed": 1, "total": 4, "percent": 25, "minimum": 20 });
    report_again(&project, &result);
    assert_eq!(passes(&project), [true, true, false]);
}

#[test]
fn a_model_that_reaches_its_fault_is_a_failure() {
    let project = Project::empty();
    project.write("m.net", "pl a (1)\ntr go a -> b\n");
    reported(&project, &["generate", "m.net", "--fault", "b >= 1"]).exits(1);
    validate(&project);
    assert_eq!(passes(&project), [false; 3]);
}

#[test]
fn a_replacement_makes_the_mutant() {
    let project = Project::empty();
    let text = "byte n;\nactive proctype p() { n = n + 1; assert(n == 1) }\n";
    project.write("m.pml", text);
    reported(&project, &["generate", "m.pml"]).exits(0);
    validate(&project);
    let files = project.mutrig(&["mutate", "m.pml", "--out", "out", "--json"]).exits(0).json();
    for (mutant, file) in list(&stryker_mutants(&project)).iter().zip(list(&files["mutants"])) {
        let Some(file) = file["file"].as_str() else { continue };
        let [start, end] = ["start", "end"].map(|side| {
            let number = |key| mutant["location"][side][key].as_u64().unwrap() as usize - 1;
            text.split_inclusive('\n').take(number("line")).map(str::len).sum::<usize>()
                + number("column")
        });
        let replaced = [&text[..start], mutant["replacement"].as_str().unwrap(), &text[end..]];
        assert_eq!(replaced.concat(), read(&project, file));
    }
}
