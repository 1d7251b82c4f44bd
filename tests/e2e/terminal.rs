//! How the command behaves towards terminals, pipes and shells.

use std::process::Command;

use mutrig_tests::{Output, Project, SIM, binary};

/// Runs a script, in which `$M` is the command, on a terminal.
fn on_terminal(project: &Project, script: &str) -> String {
    let mut terminal = Command::new("script");
    terminal
        .args(["--quiet", "--return", "--command", script, "/dev/null"])
        .current_dir(project.path());
    terminal.env("M", binary()).env("TERM", "xterm").env_remove("NO_COLOR");
    Output::from(terminal.output().expect("util-linux has `script`")).stdout
}

#[test]
fn a_pipe_gets_no_progress_and_no_colour() {
    let run = Project::example("charger", &["BUG=overcharges"])
        .on(&SIM.replace("lift", "charger"))
        .mutrig(&["run", "campaign.toml"])
        .exits(1);
    assert_eq!(run.stderr, "");
    assert!(!run.stdout.contains(['\x1b', '\r']));
}

#[test]
fn a_terminal_gets_colour_unless_it_is_turned_off() {
    let project = Project::empty();
    project.write("m.net", "pl p (1)\ntr t p -> p");
    for command in ["$M check m.net", "$M check none.pnml", "$M --help"] {
        assert!(on_terminal(&project, command).contains('\x1b'), "{command}");
        assert!(
            !on_terminal(&project, &format!("NO_COLOR=1 {command}")).contains("\x1b[0m"),
            "{command}"
        );
    }
}

#[test]
fn a_usage_error_is_json_too() {
    let project = Project::empty();
    for (args, mention) in [(["--json", "check"], "<MODEL>"), (["chek", "--json"], "chek")] {
        let error = project.mutrig(&args).exits(2).json();
        assert!(error["error"]["message"].as_str().unwrap().contains(mention), "{error}");
    }
    assert_eq!(project.mutrig(&["check"]).exits(2).stdout, "");
}

#[test]
fn bash_completes_commands_and_options() {
    let script = r#"source <("$0" completions bash)
        COMP_WORDS=(mutrig ini); COMP_CWORD=1; _mutrig mutrig ini mutrig; echo "${COMPREPLY[@]}"
        COMP_WORDS=(mutrig run --min); COMP_CWORD=2; _mutrig mutrig --min run; echo "${COMPREPLY[@]}""#;
    let bash = Command::new("bash").args(["-c", script]).arg(binary()).output().unwrap();
    assert_eq!(Output::from(bash).exits(0).stdout, "init\n--min-score\n");
}

#[test]
fn each_kind_of_file_has_its_error_shown_in_place() {
    let project = Project::empty();
    project.write("m.net", "pl p (1)\ntr t p -> q");
    for (file, text) in [
        ("a.net", "pl p (1)\npl q (?)"),
        ("a.pnml", "<pnml>\n<net></pnml>"),
        ("a.lola", "PLACE p;\nMARKING q: 1;"),
        ("a.epn.toml", "places = { p = 1 }\ntransitions.t = { in = 'p', guard = 'nothing > 1' }"),
        ("a.puml", "@startuml\n[*] --> A\nA --> B : go(n: nat) [n + ]\n@enduml"),
        ("a.mmd", "stateDiagram-v2\n[*] --> A\nA --> B : go(n: nat) [n + ]"),
        ("a.scxml", "<scxml>\n<state id='a'><transition event='e' target='b'/></state></scxml>"),
        ("a.dot", "digraph {\na -> ; }"),
        ("a.json", "{\"models\":\n[}"),
        ("a.pml", "byte x;\ninit { y = 1 }"),
        ("a.ccs", "(define P() (a:P))\n(Q)"),
        ("a.cypher", "MATCH (n)\nRETURN n +;"),
        ("key.toml", "model.file = 'm.net'\ngenerate.k = 'one'"),
        ("fault.toml", "model.file = 'm.net'\nfault = [{ when = 'p and nothing' }]"),
        ("bind.toml", "model.file = 'm.net'\nbind.observe.nothing = 'x'"),
    ] {
        let command = if file.ends_with("cypher") { "mutate" } else { "generate" };
        let last = text.lines().rfind(|line| *line != "@enduml").unwrap();
        let error = project.write(file, text).mutrig(&[command, file]).exits(2);
        error.says(&format!("error: {file}:")).says(&format!("  | {last}\n")).says("^");
    }
}
