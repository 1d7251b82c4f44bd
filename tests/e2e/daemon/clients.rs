//! The recipes for other clients, as the manual and the examples have them.

use std::fs;
use std::process::Command;

use mutrig_tests::{
    Daemon, Lift, Output, Running, SIM, TOKENS, artifacts, binary, python, repository,
};

use super::guards::certificate;

fn with_tools(program: &str) -> Command {
    let tools = [artifacts().into(), repository("target/tools/bin")].into_iter();
    let path = std::env::join_paths(
        tools.chain(std::env::split_paths(&std::env::var_os("PATH").unwrap())),
    );
    let mut command = Command::new(program);
    command.env("PATH", path.unwrap()).env("MUTRIG_TOKEN", TOKENS[0].1);
    command
}

#[test]
fn the_python_client_submits_resumes_and_fetches_the_report() {
    let (lift, daemon) = (Lift::build(&[]), Daemon::with_tokens(""));
    let mut pytest = with_tools(&python().display().to_string());
    pytest
        .args(["-B", "-m", "pytest", "-q", "-p", "no:cacheprovider"])
        .current_dir(repository("examples/lab"));
    pytest.env("PYTHONPATH", repository("proto")).env("LIFT", lift.on(SIM).path());
    pytest.env("MUTRIG_ADDRESS", daemon.url.trim_start_matches("http://"));
    Output::from(pytest.output().unwrap()).exits(0).says("1 passed");
}

#[test]
fn the_manuals_grpcurl_recipes_work() {
    let (lift, daemon) = (Lift::build(&[]), Daemon::with_tokens(""));
    let manual = fs::read_to_string(repository("docs/api.md")).unwrap();
    let recipes = manual.split("```sh\n").nth(1).unwrap().split("```").next().unwrap();
    let recipes = recipes.replace("127.0.0.1:7070", daemon.url.trim_start_matches("http://"));
    let output = with_tools("bash")
        .args(["-euo", "pipefail", "-c", &recipes])
        .current_dir(lift.path())
        .output();
    Output::from(output.unwrap())
        .exits(0)
        .says("mutrig.v1.Jobs")
        .says("SERVING")
        .says("OUTCOME_CLEAN")
        .says("nextPageToken");
}

#[test]
fn the_unit_starts_the_examples_lab_and_the_ci_step_runs_there() {
    let (lift, lab) = (Lift::build(&["BUG=missing_alarm"]), Daemon::state_with(""));
    let (example, home) = (
        |name| fs::read_to_string(repository("examples/lab").join(name)).unwrap(),
        lab.path().display().to_string(),
    );
    certificate(lab.path(), "server");
    fs::write(
        lab.path().join("lab.toml"),
        example("lab.toml").replace("0.0.0.0:7070", "127.0.0.1:0"),
    )
    .unwrap();
    for (name, (_, token)) in ["ci.token", "dashboard.token"].into_iter().zip(TOKENS) {
        fs::write(lab.path().join(name), token).unwrap();
    }
    let unit =
        example("mutrig.service").replace("/usr/local/bin/mutrig", &binary().display().to_string());
    let unit = unit.replace("/var/lib/mutrig", &home).replace("/etc/mutrig", &home);
    fs::write(lab.path().join("mutrig.service"), &unit).unwrap();
    let verified = Command::new("systemd-analyze")
        .arg("verify")
        .arg(lab.path().join("mutrig.service"))
        .output();
    assert!(!Output::from(verified.unwrap()).exits(0).stderr.contains("mutrig.service"));

    let mut words =
        unit.lines().find_map(|line| line.strip_prefix("ExecStart=")).unwrap().split(' ');
    let mut serve = Command::new(words.next().unwrap());
    serve.args(words);
    let mut daemon = Running::start(serve);
    let url = daemon
        .wait_for("listening")
        .rsplit(' ')
        .next()
        .unwrap()
        .trim_end_matches(['"', '}'])
        .to_string();
    let jobs = [(); 2].map(|()| {
        let mut step = with_tools(&repository("examples/lab/ci.sh").display().to_string());
        step.args(["campaign.toml", "cortex-m"]).current_dir(lift.on(SIM).path());
        step.env("MUTRIG_SERVER", &url)
            .env("MUTRIG_AUTHORITIES", lab.path().join("server.pem"))
            .env("BUILD_ID", "7");
        Output::from(step.output().unwrap()).exits(1);
        fs::read_to_string(lift.path().join("mutrig.json")).unwrap()
    });
    assert!(jobs[0] == jobs[1] && jobs[0].contains("alarm"));
}
