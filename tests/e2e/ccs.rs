//! CCS models beside real programs, and formulas on the other models.

use std::net::TcpListener;
use std::path::Path;

use mutrig_tests::{Output, Project, make, repository};
use serde_json::{Value, json};

use crate::{each, list};

const ECHOES: &str = "[] (srv_res -> yyy = x)";

fn check(project: &Project, model: &str, formula: &str) -> Output {
    project.mutrig(&["check", model, "--ltl", formula, "--wait", "20s", "--json"])
}

fn unused_port() -> String {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port().to_string()
}

/// The echo example on a port of its own, with an edit to `live.ccs`.
fn echo(bug: &str, edit: impl FnOnce(String) -> String) -> Project {
    let (project, port) = (Project::copy("echo"), unused_port());
    let out = format!("OUT={}/echos", project.path().display());
    make(&repository("examples/echo"), &[&out, &format!("PORT={port}"), &format!("BUG={bug}")]);
    let live = std::fs::read_to_string(project.path().join("live.ccs")).unwrap();
    project.write("live.ccs", edit(live.replace("2005", &port)));
    project
}

/// The values of each step with this action, on the way to the first violation.
fn values(report: &Value, action: &str) -> Value {
    let steps = list(&report["violations"][0]["steps"]).iter();
    steps.filter(|step| step["action"] == action).map(|step| step["args"][0].clone()).collect()
}

/// Waits until no process runs a program of this folder.
fn nothing_runs_in(folder: &Path) {
    mutrig_tests::eventually("the end of the program", || {
        let mut programs = std::fs::read_dir("/proc")
            .unwrap()
            .flatten()
            .filter_map(|it| it.path().join("exe").read_link().ok());
        programs.all(|program| !program.starts_with(folder)).then_some(())
    });
}

#[test]
fn the_echo_property_holds_of_the_model_and_of_the_real_server() {
    let project = echo("", |live| live);
    assert_eq!(check(&project, "echo.ccs", ECHOES).exits(0).json()["complete"], true);
    assert_eq!(check(&project, "live.ccs", ECHOES).exits(0).json()["complete"], true);
    // All five replies do come.
    let last = check(&project, "live.ccs", "[] !(srv_res && n = 1)").exits(1).json();
    assert_eq!(values(&last, "srv_res"), json!([100, "TEST", "TEST", "TEST", "TEST"]));
    nothing_runs_in(project.path());
}

#[test]
fn a_corrupted_reply_is_shown_beside_what_was_sent() {
    let report = check(&echo("corrupts_third", |live| live), "live.ccs", ECHOES).exits(1).json();
    assert_eq!(report["violations"][0]["kind"], "ltl");
    assert_eq!(values(&report, "srv"), json!([100, "TEST", "TEST"]));
    assert_eq!(values(&report, "srv_res"), json!([100, "TEST", "tEST"]));
}

#[test]
fn a_server_that_never_answers_leaves_only_the_time_out() {
    let project = echo("never_answers", |live| live);
    let check = |formula| project.mutrig(&["check", "live.ccs", "--ltl", formula, "--json"]);
    check("[] !srv_res && <> timeout").exits(0).says("`srv_res` never happened");
    let report = check("[] !timeout").exits(1).json();
    assert_eq!(values(&report, "display"), json!([5, 4, 3, 2, 1]));
    nothing_runs_in(project.path());
}

#[test]
fn a_bad_model_or_binding_is_named_and_leaves_no_process() {
    let elsewhere = format!("(bind srv \"server:127.0.0.1:{}\") ;", unused_port());
    for (old, new, status, expected) in [
        ("start(ticks):Count(ticks)", "Timer", 2, "unguarded recursion: Timer calls Timer"),
        ("(define Recv(n)", "(define Recv(m)", 2, "`n` is a free variable"),
        ("target:echos", "target:absent", 2, "there is no program `absent` beside the model"),
        ("echos:40", "echos:41", 2, "is no assignment"),
        ("(bind srv ", &elsewhere, 3, "Connection refused"),
    ] {
        let project = echo("", |live| live.replace(old, new));
        let output = project.mutrig(&["check", "live.ccs", "--ltl", ECHOES]).exits(status);
        assert!(
            output.stderr.contains("live.ccs:") && output.stderr.contains(expected),
            "{}",
            output.stderr
        );
        nothing_runs_in(project.path());
    }
}

#[test]
fn firmware_takes_the_place_of_a_protocols_receiver() {
    let (in_turn, answers) = ("[] (deliver -> message = due)", "[]<> frame -> []<> ack");
    let firmware = |bug| {
        let project = Project::example("abp", &[bug]);
        project.edit(|campaign| campaign.replace("build/", ""));
        project
    };
    let right = firmware("BUG=");
    for (model, formula) in
        [("abp.ccs", in_turn), ("campaign.toml", in_turn), ("campaign.toml", answers)]
    {
        let report = check(&right, model, formula).exits(0).json();
        assert_eq!(report["lockstep"].is_object(), model == "campaign.toml");
    }
    let twice =
        check(&firmware("BUG=delivers_duplicates"), "campaign.toml", in_turn).exits(1).json();
    assert_eq!(values(&twice, "deliver"), json!([0, 0]));
    let silent =
        check(&firmware("BUG=ignores_duplicates"), "campaign.toml", answers).exits(1).json();
    assert!(silent["violations"][0]["cycle"].is_u64(), "{silent:#}");
}

#[test]
fn nets_and_diagrams_take_formulas() {
    let project = Project::empty();
    project.write(
        "m.net",
        "pl off (1)\ntr press off -> on\ntr release on -> off\ntr jam on -> stuck\n",
    );
    project.write(
        "m.epn.toml",
        "places = { p = 1 }\nvariables = { v = 'nat := 0' }\n\
         [transitions.up]\nin = { p = 1 }\nout = { p = 1 }\nargs = 'b: bool'\nguard = 'b and v < 2'\naction = 'v := v + 1'\n",
    );
    project.write("m.puml", "@startuml\n[*] --> Idle : / beep\nIdle --> Busy : go / buzz\nBusy --> Idle : done\n@enduml\n");
    for (model, holds, fails, steps) in [
        (
            "m.net",
            "[] (press -> on = 1 && X (release || jam))",
            "[] !stuck >= 1",
            &["press", "jam"][..],
        ),
        ("m.net", "<> deadlock || []<> release", "<> jam", &["press", "release"]),
        ("m.epn.toml", "v = 0 U (up && <> [] v = 2)", "[] (p + v <> 3)", &["up", "up"]),
        (
            "m.puml",
            "Idle && beep && [] (buzz <-> state = <Busy>)",
            "Idle W done",
            &["beep", "go", "buzz"],
        ),
    ] {
        let check = |formula| project.mutrig(&["check", model, "--ltl", formula, "--json"]);
        check(holds).exits(0);
        assert_eq!(each(&check(fails).exits(1).json()["violations"][0]["steps"], "action"), steps);
    }
    let error = project.mutrig(&["check", "m.net", "--ltl", "[] onn = 1"]).exits(2).stderr;
    assert!(error.contains("--ltl:1:4") && error.contains("did you mean `on`?"), "{error}");
}
