//! Users' names stay text in every file that mutrig writes.

use mutrig_tests::Project;
use serde_json::json;

use super::{read, reported, script, tool, validate, xpath};

const NAMES: [&str; 9] = [
    "<script>alert(1)</script>",
    "a\"b",
    "]]> --> &amp;",
    "*/ /* //",
    "\"><img src=x onerror=alert(1)>",
    "{{SCRIPT}} {{NONCE}}",
    "it's $(x) %s\\",
    "bell\u{7} escape\u{1b} nul\0",
    "two\nlines\u{2028}",
];
/// The others have control characters, which nets refuse and XML cannot hold.
const PRINTABLE: &[&str] = NAMES.split_at(7).0;

/// A ring of names as a net, and as a diagram.
fn models() -> Project {
    let (project, next) = (Project::empty(), |index: usize| (index + 1) % NAMES.len());
    let place = |index: usize| json!(format!("at {}", PRINTABLE[index % PRINTABLE.len()]));
    let mut net = String::new();
    for index in 0..PRINTABLE.len() {
        net += &format!("places.{} = {}\n", place(index), u8::from(index == 0));
    }
    for (index, name) in PRINTABLE.iter().enumerate() {
        let (name, from, to) = (json!(name), place(index), place(index + 1));
        net += &format!("[transitions.{name}]\nin.{from} = 1\nout.{to} = 1\n");
    }
    let vertex =
        |index: usize| json!({ "id": format!("v{index}"), "name": format!("at {}", NAMES[index]) });
    let edge = |index: usize| {
        let [from, to] = [index, next(index)].map(|it| format!("v{it}"));
        json!({ "id": format!("e{index}"), "name": NAMES[index], "sourceVertexId": from, "targetVertexId": to })
    };
    let (vertices, edges): (Vec<_>, Vec<_>) =
        (0..NAMES.len()).map(|it| (vertex(it), edge(it))).unzip();
    let diagram =
        json!({ "models": [{ "startElementId": "v0", "vertices": vertices, "edges": edges }] });
    project.write("m.epn.toml", net).write("m.json", diagram.to_string());
    project
}

#[test]
fn in_exports() {
    let project = models();
    for model in ["m.epn.toml", "m.json"] {
        for format in ["svg", "dot", "promela", "vdmpp"] {
            project
                .write(format, project.mutrig(&["export", model, "--to", format]).exits(0).stdout);
        }
        let texts = tool(project.path(), "dot", &["-Tjson", "dot"]);
        for name in PRINTABLE {
            assert!(xpath(&project, "svg", "string(/)").contains(name), "{model}: {name}");
            assert!(
                texts.replace("\\/", "/").contains(&format!("\"text\": {}", json!(name))),
                "{model}: {name}"
            );
        }
        assert_eq!(
            xpath(&project, "svg", "count(//*[local-name() = 'script' or local-name() = 'img'])"),
            "0"
        );

        // SPIN prints each step that it takes, so none was lost in a comment.
        let trail = tool(project.path(), "spin", &["-T", "-u200", "promela"]);
        assert!(trail.contains("alert") && trail.contains("NONCE"), "{trail}");
        for code in ["promela", "vdmpp"].map(|format| read(&project, format)) {
            assert!(
                code.contains("a_b") && NAMES.iter().all(|name| !code.contains(name)),
                "{code}"
            );
        }
    }
}

#[test]
fn in_reports() {
    let project = models();
    let mut result = reported(&project, &["generate", "m.json"]).exits(0).json();
    validate(&project);
    let cases = r#"count(//testcase[contains(@name, '"><img src=x onerror=alert(1)>')])"#;
    assert_ne!(xpath(&project, "r.xml", cases), "0");

    // The same names in all that a target can say.
    let text = NAMES.join(" ");
    let frame = json!({ "function": text, "file": text, "line": 1, "source": text });
    let steps = Vec::from_iter(PRINTABLE.iter().map(|name| json!({ "action": name })));
    result["failures"] = json!([{
        "tests": [text], "kind": text, "summary": text, "steps": steps, "console": text, "hints": [text],
        "differences": [{ "name": text, "expected": text, "observed": text, "origin": frame }],
        "path": [frame], "backtrace": [frame], "mutants": [result["mutants"][0]],
        "faults": [{ "name": text, "steps": steps }],
    }]);
    result["tests"] = json!([{ "id": text, "verdict": "fail", "reason": text }]);
    (result["verdict"], result["complete"], result["caveats"]) =
        (json!("fail"), json!(true), json!([text]));
    super::report_again(&project, &result);
    validate(&project);
    assert!(
        xpath(&project, "r.xml", "string(//failure/@message)").starts_with(&PRINTABLE.join(" "))
    );
    script(&project, "page.cjs", &["names", &json!(PRINTABLE).to_string()]);
}
