//! The page in headless Chromium. The scenarios are in `page.cjs`.

use mutrig_tests::Project;
use serde_json::{Value, json};

use super::{BUGGY, lift, report_again, reported, script};
use crate::list;

#[test]
fn of_a_small_run() {
    let lift = lift(BUGGY);
    reported(&lift, &["run", "campaign.toml"]).exits(1);
    script(&lift, "page.cjs", &["small"]);
}

#[test]
fn of_a_model_without_a_picture() {
    let safe = Project::copy("safe");
    safe.mutrig(&["generate", "campaign.toml", "--criterion", "transitions", "--report", "r.html"])
        .exits(0);
    script(&safe, "page.cjs", &["source"]);
}

/// A small run's result, with copies of its mutants, tests and failures.
#[test]
fn of_a_very_large_run() {
    let lift = lift(BUGGY);
    let mut result = lift.run().exits(1).json();
    for (field, size) in [("mutants", 50_000), ("tests", 20_000), ("failures", 300)] {
        let originals = list(&result[field]).to_vec();
        let copy = |(index, original): (usize, &Value)| {
            let mut copy = original.clone();
            if index >= originals.len() {
                copy["id"] = json!(format!("copy{index}x"));
            }
            copy
        };
        result[field] = originals.iter().cycle().take(size).enumerate().map(copy).collect();
    }
    result["mutants"][49_999]["status"] = json!("survived");
    result["mutants"][49_998]["suppressed"] = json!("only the bench can tell");
    result["score"] =
        json!({ "killed": 7, "total": 8, "percent": 87.5, "minimum": 90, "below": true });
    report_again(&lift, &result).says("tests are unknown");
    script(&lift, "page.cjs", &["large"]);
}
