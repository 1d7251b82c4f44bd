//! Nothing that was acknowledged is lost.

use std::process::Command;
use std::time::Duration;

use mutrig_tests::{Daemon, Lift, Output, Running, SIM, binary, eventually, mutrig};

use super::results;
use crate::processes::long_run;
use crate::{each, list};

#[test]
fn jobs_end_as_if_undisturbed_though_the_daemon_is_killed_at_50_moments() {
    let lifts = [&[][..], &["BUG=off_by_one"]].map(Lift::build);
    let undisturbed = lifts.each_ref().map(|lift| results(lift.on(SIM).run()));
    let (mut rng, mut daemon, mut jobs) =
        (fastrand::Rng::with_seed(9), Daemon::start(&[]), Vec::new());
    for moment in 0..50 {
        let (which, key) = (moment % 2, moment.to_string());
        let job = daemon.submit(&lifts[which], &["--key", &key]);
        // Moments in each of a job's stages, however fast this machine is.
        if rng.bool() {
            lifts[which].start(&["watch", &job, "--server", &daemon.address]).wait_for("tests run");
        }
        std::thread::sleep(Duration::from_micros(rng.u64(..60_000)));
        daemon = Daemon::start_in(daemon.kill(), &[]);
        assert_eq!(daemon.submit(&lifts[which], &["--key", &key]), job);
        jobs.push((which, job));
    }
    for (which, job) in &jobs {
        assert_eq!(
            results(daemon.ask(&lifts[0], &["watch", job])),
            undisturbed[*which],
            "job {job}"
        );
    }
    assert_eq!(list(&daemon.ask(&lifts[0], &["jobs"]).json()["jobs"]).len(), 50);
    let other = ["run", "campaign.toml", "--key", "0", "--seed", "1"];
    daemon.ask(&lifts[0], &other).exits(2).says("another request");
}

#[test]
fn a_watcher_follows_its_job_across_a_restart_and_a_cancellation_lasts() {
    let (lift, daemon) = (long_run(), Daemon::start(&["--jobs", "1"]));
    let run = crate::processes::start(&lift, &["--server", &daemon.address]);
    let job = each(&daemon.ask(&lift, &["jobs"]).json()["jobs"], "id")[0].to_string();
    let daemon = Daemon::start_in(daemon.kill(), &[]);
    daemon.running.process().descendant("qemu");
    daemon.ask(&lift, &["cancel", &job]).exits(0);
    let _daemon = Daemon::start_in(daemon.kill(), &[]);
    run.finish().exits(3).says("cancelled");
}

#[test]
fn firmware_that_changes_under_a_job_gives_no_verdict() {
    let (lift, daemon) = (long_run(), Daemon::start(&[]));
    let run = crate::processes::start(&lift, &["--server", &daemon.address]);
    let state = daemon.kill();
    std::fs::copy(Lift::build(&["OPT=-O0"]).path().join("lift.elf"), lift.path().join("lift.elf"))
        .unwrap();
    let _daemon = Daemon::start_in(state, &[]);
    run.finish().exits(3).says("lift.elf has changed");
}

#[test]
fn a_rerun_takes_the_failed_tests_and_reuses_the_suite_of_an_unchanged_model() {
    let (lift, daemon) = (Lift::build(&["BUG=off_by_one"]), Daemon::start(&[]));
    let first = daemon.ask(lift.on(SIM), &["run", "campaign.toml"]).exits(1).json();
    let job = first["job"].as_str().unwrap();
    std::fs::copy(Lift::build(&[]).path().join("lift.elf"), lift.path().join("lift.elf")).unwrap();

    let again =
        daemon.ask(&lift, &["rerun", job, "--failed"]).exits(0).says("suite is reused").json();
    let rerun = each(&again["tests"], "id");
    let mut failed = list(&first["tests"]).iter().filter(|test| test["verdict"] == "fail");
    assert!(
        rerun.len() < list(&first["tests"]).len()
            && failed.all(|it| rerun.contains(&it["id"].as_str().unwrap()))
    );
    assert_eq!(again["mutants"], first["mutants"]);

    lift.edit(|campaign| campaign.replace(r#"["faults", "mutants"]"#, r#"["transitions"]"#));
    assert!(!daemon.ask(&lift, &["rerun", job]).exits(0).stderr.contains("reused"));
}

#[test]
fn a_rerun_takes_the_tests_that_never_ran_and_a_key_gives_no_stale_pass() {
    let (lift, daemon) = (long_run(), Daemon::start(&[]));
    let run = crate::processes::start(&lift, &["--server", &daemon.address]);
    daemon.running.process().descendant("mutrig").signal(rustix::process::Signal::KILL);
    let job = run.finish().exits(3).json()["job"].as_str().unwrap().to_string();
    lift.on(SIM).suite(&["open", "open close", "up"]);
    let again = daemon.ask(&lift, &["rerun", &job, "--failed"]).exits(0).json();
    assert!(list(&again["tests"]).len() >= 2);

    let keyed =
        || daemon.ask(&lift, &["run", "campaign.toml", "--suite", "suite.json", "--key", "k"]);
    assert_eq!(keyed().exits(0).json(), keyed().json());
    std::fs::copy(Lift::build(&["OPT=-O0"]).path().join("lift.elf"), lift.path().join("lift.elf"))
        .unwrap();
    keyed().exits(2).says("another request");
}

#[test]
fn old_jobs_are_pruned_by_the_stated_policy() {
    let (lift, daemon) = (Lift::build(&[]), Daemon::configured("keep.jobs = 2"));
    (0..3).for_each(|_| drop(daemon.ask(&lift, &["mutate", "lift.pnml"]).exits(0)));
    let ids = |daemon: &Daemon| {
        Vec::from_iter(
            each(&daemon.ask(&lift, &["jobs"]).json()["jobs"], "id").into_iter().map(String::from),
        )
    };
    let (before, daemon) = (ids(&daemon), Daemon::start_in(daemon.kill(), &[]));
    eventually("pruning", || (ids(&daemon) == before[1..]).then_some(()));
}

#[test]
fn a_full_disk_gives_an_error_and_leaves_the_store_whole() {
    let (lift, disk) = (Lift::build(&[]), tempfile::tempdir().unwrap());
    let socket = format!("unix:{}/daemon.sock", lift.path().display());
    let script =
        r#"mount -t tmpfs -o size=4m none "$1" && exec "$2" serve --state "$1" --listen "$3""#;
    let mut serve = Command::new("unshare");
    serve
        .args(["--map-root-user", "--mount", "sh", "-c", script, "sh"])
        .arg(disk.path())
        .arg(binary())
        .arg(&socket);
    let mut daemon = Running::start(serve);
    daemon.wait_for("listening");
    let ask = |args: &[&str]| -> Output {
        mutrig(lift.path(), &[args, &["--json", "--server", &socket]].concat())
    };
    let before = ask(&["check", "campaign.toml"]).exits(0).json();

    let filler = daemon.process().view(&disk.path().join("filler"));
    std::fs::write(&filler, vec![0; 4 << 20]).unwrap_err();
    ask(&["check", "campaign.toml"]).exits(3).says("disk is full");
    std::fs::remove_file(filler).unwrap();

    assert_eq!(ask(&["check", "campaign.toml"]).exits(0).json(), before);
    let jobs = ask(&["jobs"]).json();
    assert_eq!(each(&jobs["jobs"], "outcome"), ["clean", "clean"]);
    assert_eq!(ask(&["watch", each(&jobs["jobs"], "id")[0]]).json(), before);
}
