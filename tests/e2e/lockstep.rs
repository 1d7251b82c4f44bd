//! Models that are explored against the live target.

use mutrig_tests::{Output, Project, make, repository};
use serde_json::json;

const QEMU: &str = "[target]\nkind = 'qemu'\nmachine = 'mps2-an385'\nelf = 'pool.elf'";
const NO_CLASH: [&str; 3] = ["--ltl", "[] !clash", "--json"];

fn check(project: &Project, file: &str, options: &[&str]) -> Output {
    project.mutrig(&[&["check", file], options].concat())
}

/// Builds `main.c` as `program`.
fn program(source: &str, board: &str) -> Project {
    let project = Project::empty();
    project.write("main.c", source);
    let rules = format!("--file={}", repository("examples/boards/board.mk").display());
    make(project.path(), &[&rules, "SOURCES=main.c", "OPT=-O0 -w", board, "OUT=program"]);
    project
}

#[test]
fn a_bug_on_one_interleaving_of_two_clients_is_found_by_backtracking() {
    for (board, target) in
        [("BOARD=host", None), ("BOARD=cortex-m", Some("")), ("BOARD=cortex-m", Some(QEMU))]
    {
        let [right, buggy] = ["BUG=", "BUG=last_in_first_out"].map(|bug| {
            let project = Project::example("pool", &[board, bug]);
            target.filter(|it| !it.is_empty()).map(|target| project.on(target));
            check(&project, if target.is_some() { "campaign.toml" } else { "pool.ccs" }, &NO_CLASH)
        });
        let right = right.exits(0).json();
        let spent = |name| right["lockstep"][name].as_u64().unwrap();
        assert!(right["complete"] == true && spent("resets") + spent("restores") > 1, "{right:#}");

        let buggy = buggy.exits(1).json();
        let steps = crate::list(&buggy["violations"][0]["steps"]);
        let with_program =
            steps.iter().filter(|it| it["action"] == "request" || it["action"] == "granted");
        let values = Vec::from_iter(with_program.map(|step| step["args"][0].clone()));
        assert_eq!(json!(values), json!([0, 1, 0, 2, 1, 0, 2]), "{target:?}");
    }
}

#[test]
fn snapshots_save_replays() {
    let project = Project::example("pool", &[]);
    let [saving, replaying] = [&[][..], &["--no-snapshots"]].map(|option| {
        check(&project, "campaign.toml", &[&NO_CLASH, option].concat()).exits(0).json()
    });
    assert_eq!(saving["states"], replaying["states"]);
    assert_eq!(replaying["lockstep"]["restores"], 0);
    assert!(saving["lockstep"]["steps"].as_u64() < replaying["lockstep"]["steps"].as_u64());
}

#[test]
fn a_campaign_binds_the_same_model_by_variables_and_functions() {
    let source = "volatile int request = -1; static int used;\n\
        void wait(void) {}\nvoid grant(int buffer) {}\n\
        int main(void) { for (;;) { wait(); if (request == 0) grant(++used); else used--; } }";
    let project = program(source, "BOARD=cortex-m");
    project.write("pool.ccs", std::fs::read(repository("examples/pool/pool.ccs")).unwrap());
    let campaign = "model.file = 'pool.ccs'\ntarget = { kind = 'sim', elf = 'program' }\n[bind]\ninput = 'wait'\n\
        actions.request.set.request = '$n'\nactions.granted = { at = 'grant', args.n = 'buffer' }";
    project.write("campaign.toml", campaign);
    assert_eq!(
        check(&project, "campaign.toml", &NO_CLASH).exits(1).json()["violations"][0]["kind"],
        "ltl"
    );
}

#[test]
fn a_cycle_counts_only_if_the_program_repeats_too() {
    let model = "(bind tick \"target:program:4\")\n(define Done() (done(z):STOP))\n\
        (define Wait() (tick(n):(if (n = 0) (Wait) (~done(n):STOP))))\n(Wait || Done)";
    for board in ["BOARD=host", "BOARD=cortex-m"] {
        for (count, status) in [("count + 1", 0), ("(count + 1) % 7", 1)] {
            let source = format!(
                "int count, out;\nint main(void) {{ for (;;) {{\ncount = {count};\nout = count == 30;\n}} }}"
            );
            let project = program(&source, board);
            project.write("model.ccs", model).write(
                "campaign.toml",
                "model.file = 'model.ccs'\ntarget = { kind = 'sim', elf = 'program' }",
            );
            let file = if board == "BOARD=host" { "model.ccs" } else { "campaign.toml" };
            let report =
                check(&project, file, &["--ltl", "<> done", "--json"]).exits(status).json();
            assert_eq!(report["violations"][0]["cycle"].is_u64(), status == 1, "{report:#}");
        }
    }
}

#[test]
fn strings_go_into_arrays_and_pointers_and_come_back() {
    let source = "char copy[16]; char *shown;\nint main(void) {\nconst char *name = \"x\";\nchar other[8] = \"\";\n\
        for (int i = 0; i < 3; i++) { copy[i] = name[i]; copy[3 + i] = other[i]; }\nshown = copy;\nfor (;;) {} }";
    let model = "(bind a \"target:program:3\")\n(bind b \"target:program:main.c:4\")\n(bind c \"target:program:6\")\n\
        (~a(\"one\"):~b(123):c(s):STOP)";
    for (board, file) in [("BOARD=host", "model.ccs"), ("BOARD=cortex-m", "campaign.toml")] {
        let project = program(source, board);
        project.write("model.ccs", model).write(
            "campaign.toml",
            "model.file = 'model.ccs'\ntarget = { kind = 'sim', elf = 'program' }",
        );
        check(&project, file, &["--ltl", "<> (c && s = \"one123\")"]).exits(0);
        project.write("model.ccs", model.replace("123", "123456789"));
        check(&project, file, &[]).exits(2).says("no room");
        project.write("model.ccs", model.replace(":6", ":5"));
        check(&project, file, &[]).exits(2).says("model.ccs:3").says("no assignment");
    }
}

#[test]
fn a_replay_that_diverges_and_a_crash_are_reported() {
    let model = "(bind a \"target:program:3\")\n(bind b \"target:program:4\")\n(a(x):((~b(1):STOP) ++ (~b(2):STOP)))";
    let project = program(
        "int getpid(void), x, y;\nint main(void) {\nx = getpid();\ny = 0;\nreturn 0; }",
        "BOARD=host",
    );
    check(project.write("model.ccs", model), "model.ccs", &[]).exits(3).says("nondeterministic");

    let project = program(
        "int x, y;\nint main(void) {\nx = 0;\ny = 0;\nreturn y == 2 ? *(int *)0 : 0; }",
        "BOARD=host",
    );
    let report = check(project.write("model.ccs", model), "model.ccs", &["--json"]).exits(1).json();
    assert_eq!(report["violations"][0]["kind"], "crash");
    assert_eq!(report["violations"][0]["steps"][1], json!({ "action": "b", "args": [2] }));
}

#[test]
fn a_program_that_takes_no_part_gives_no_pass() {
    let project =
        program("volatile int x;\nint main(void) { if (x)\nx = 0;\nreturn 0; }", "BOARD=host");
    project.write("model.ccs", "(bind a \"target:program:3\")\n(a(x):STOP)");
    check(&project, "model.ccs", &["--ltl", "[] !a"])
        .exits(3)
        .says("`a` never happened")
        .says("had exited");
}

/// The link may connect or fail, as it likes. The bug needs a failure, and then a success.
const MODEM: &str = "@startuml\n[*] --> Idle\nIdle --> Online : dial\nIdle --> Failed : dial\n\
    Failed --> Idle : hangup\nOnline --> Idle : hangup\nOnline --> Online : send / sent\n@enduml";
const FIRMWARE: &str = "enum { EV_DIAL, EV_HANGUP, EV_SEND } volatile event;
enum { LINK_IDLE, LINK_ONLINE, LINK_FAILED } state;
unsigned dials, has_failed;
void wait(void) {}
void transmit(void) {}
int main(void) {
    for (;;) {
        wait();
        if (event == EV_DIAL && state == LINK_IDLE) state = (dials = (dials + 1) % 3) ? LINK_ONLINE : LINK_FAILED;
        if (event == EV_HANGUP) state = LINK_IDLE;
        if (event == EV_SEND && state == LINK_ONLINE && !(BUG && has_failed)) transmit();
        has_failed |= state == LINK_FAILED;
    }
}";
const BINDINGS: &str = "model.file = 'modem.puml'\ntarget = { kind = 'sim', elf = 'program' }
[bind]\ninput = 'wait'\nobserve.state = 'state'
[bind.actions]\ndial.set.event = 'EV_DIAL'\nhangup.set.event = 'EV_HANGUP'\nsend.set.event = 'EV_SEND'\nsent.at = 'transmit'";

#[test]
fn a_nondeterministic_diagram_follows_the_target_to_its_bug() {
    let [right, buggy] = ["0", "1"].map(|bug| {
        let project = program(&FIRMWARE.replace("BUG", bug), "BOARD=cortex-m");
        project.write("modem.puml", MODEM).write("campaign.toml", BINDINGS);
        project
    });
    let options = ["--lockstep", "--json"];
    assert_eq!(check(&right, "campaign.toml", &options).exits(0).json()["complete"], true);
    let cut =
        check(&right, "campaign.toml", &["--lockstep", "--json", "--steps", "5"]).exits(3).json();
    assert!(cut["limit"] == "steps" && cut["lockstep"]["depth"].is_u64());

    let report = check(&buggy, "campaign.toml", &options).exits(1).json();
    let steps = crate::each(&report["violations"][0]["steps"], "action").join(" ");
    assert_eq!(steps, "dial hangup dial hangup dial hangup dial send");
    buggy.mutrig(&["replay", "campaign.toml", "--test", &steps]).exits(1);
}
