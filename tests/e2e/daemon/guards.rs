//! What a remote caller cannot do. All that it might reach is set up here.

use std::net::TcpListener;
use std::path::Path;
use std::process::Command;

use mutrig_proto::job_request::Work;
use mutrig_proto::jobs_client::JobsClient;
use mutrig_proto::{Check, File, JobRequest, Mutate, Plugins, Run};
use mutrig_tests::{
    Daemon, Lift, Nats, Output, Project, QEMU, SIM, TOKENS, command, make, repository,
};
use tonic::Code;

use super::results;

fn remote(daemon: &Daemon, project: &Project, token: &str, args: &[&str]) -> Output {
    let mut command =
        command(project.path(), &[args, &["--json", "--server", &daemon.url]].concat());
    command.env("MUTRIG_TOKEN", token).output().unwrap().into()
}

/// Submits a request as no command would make it, and gives the job's id.
fn submit(daemon: &Daemon, request: JobRequest) -> Result<String, Code> {
    let mut request = tonic::Request::new(request);
    request
        .metadata_mut()
        .insert("authorization", format!("Bearer {}", TOKENS[0].1).parse().unwrap());
    let call =
        async { JobsClient::connect(daemon.url.clone()).await.unwrap().submit(request).await };
    let answer = tokio::runtime::Runtime::new().unwrap().block_on(call);
    answer.map(|job| job.into_inner().id).map_err(|status| status.code())
}

fn upload(work: Work, files: &[(&str, &[u8])]) -> JobRequest {
    let files = Vec::from_iter(
        files.iter().map(|&(path, content)| File { path: path.into(), content: content.into() }),
    );
    JobRequest { file: files[0].path.clone(), files, work: Some(work), ..JobRequest::default() }
}

/// Makes `NAME.pem` and `NAME.key`, for loopback.
pub fn certificate(directory: &Path, name: &str) {
    let mut openssl = Command::new("openssl");
    openssl.args([
        "req",
        "-x509",
        "-newkey",
        "ec",
        "-pkeyopt",
        "ec_paramgen_curve:P-256",
        "-nodes",
        "-subj",
        &format!("/CN={name}"),
    ]);
    openssl.args([
        "-addext",
        "subjectAltName=IP:127.0.0.1",
        "-addext",
        "basicConstraints=CA:FALSE",
    ]);
    openssl.args(["-out", &format!("{name}.pem"), "-keyout", &format!("{name}.key")]);
    Output::from(openssl.current_dir(directory).output().unwrap()).exits(0);
}

#[test]
fn tcp_needs_a_token_and_any_address_but_loopback_needs_tls() {
    let serve = |config: &str, address| -> Output {
        let state = Daemon::state_with(config);
        Daemon::command(state.path(), &["--listen", address]).output().unwrap().into()
    };
    serve("", "127.0.0.1:0").exits(2).says("needs a token");
    serve("tokens.ann.file = 'ann.token'", "0.0.0.0:0").exits(2).says("needs TLS");
    serve("tokens.ann.file = 'lab.toml'", "127.0.0.1:0").exits(2).says("one word");

    let (lift, daemon) = (Lift::build(&[]), Daemon::with_tokens(""));
    let [ann, bob, viewer] = TOKENS.map(|(_, token)| token);
    remote(&daemon, &lift, "token-of-nobody", &["jobs"]).exits(2).says("missing or wrong");
    assert!(daemon.metrics("").starts_with("HTTP/1.1 401"));
    let run = remote(&daemon, lift.on(SIM), ann, &["run", "campaign.toml"]);
    let job = run.json()["job"].as_str().unwrap().to_string();
    assert_eq!(results(run), results(lift.run()));

    remote(&daemon, &lift, viewer, &["watch", &job]).exits(0);
    for args in [
        &["check", "campaign.toml"][..],
        &["cancel", &job],
        &["rerun", &job],
        &["targets", "--enable", "a"],
    ] {
        remote(&daemon, &lift, viewer, args).exits(2).says("read-only");
    }
    remote(&daemon, &lift, bob, &["cancel", &job]).exits(2).says("`ann`'s");
    assert!(daemon.metrics(viewer).contains("mutrig_jobs_finished_total{outcome=\"clean\"} 1\n"));
}

#[test]
fn tls_can_ask_for_client_certificates() {
    let keys = Project::empty();
    ["server", "client", "stranger"].into_iter().for_each(|name| certificate(keys.path(), name));
    let tls = format!(
        "tls = {{ certificate = '{0}/server.pem', key = '{0}/server.key', clients = '{0}/client.pem' }}",
        keys.path().display()
    );
    let daemon = Daemon::with_tokens(&tls);
    let jobs = |authority: &str, own: Option<&str>| -> Output {
        let mut jobs = command(keys.path(), &["jobs", "--server", &daemon.url]);
        jobs.env("MUTRIG_AUTHORITIES", format!("{authority}.pem"));
        own.map(|own| {
            jobs.env("MUTRIG_CERTIFICATE", format!("{own}.pem"))
                .env("MUTRIG_KEY", format!("{own}.key"))
        });
        jobs.output().unwrap().into()
    };
    jobs("server", Some("client")).exits(0);
    for refused in
        [jobs("stranger", Some("client")), jobs("server", Some("stranger")), jobs("server", None)]
    {
        assert!(matches!(refused.status, Some(2 | 3)), "{refused:?}");
    }
}

#[test]
fn nats_takes_credentials_and_tls() {
    let keys = Project::empty();
    certificate(keys.path(), "nats");
    let [pem, key] =
        ["nats.pem", "nats.key"].map(|name| keys.path().join(name).display().to_string());
    let nats = Nats::start(&["--auth", "sesame", "--tls", "--tlscert", &pem, "--tlskey", &key]);
    let config = format!("[nats]\nurl = 'tls://127.0.0.1:{}'\n", nats.port);
    let serve = |config: &str, token| {
        let state = Daemon::state_with(config);
        let mut serve = Daemon::command(state.path(), &[]);
        serve.env("NATS_TOKEN", token);
        (mutrig_tests::Running::start(serve), state)
    };
    let trusting = format!("{config}authorities = '{pem}'");
    for (config, token) in [(&config, "sesame"), (&trusting, "other")] {
        let (refused, _state) = serve(config, token);
        refused.finish().exits(2).says("cannot use this NATS server");
    }
    serve(&trusting, "sesame").0.wait_for("listening");
}

#[test]
fn a_remote_job_runs_no_command_or_host_program_and_connects_nowhere() {
    let (lift, listener) = (Lift::build(&[]), TcpListener::bind("127.0.0.1:0").unwrap());
    listener.set_nonblocking(true).unwrap();
    let (address, mark) = (listener.local_addr().unwrap(), lift.path().join("mark"));
    let daemon = Daemon::with_tokens("targets.host.kind = 'process'");
    let refused =
        |args: &[&str], cause| drop(remote(&daemon, &lift, TOKENS[0].1, args).exits(2).says(cause));
    let touch = format!("['touch', '{}']", mark.display());
    for (target, cause) in [
        (format!("{SIM}reset.command = {touch}"), "cannot run a command"),
        (format!("{QEMU}command = 'touch'"), "target of its own"),
        ("[target]\nkind = 'process'\nelf = 'lift.elf'".into(), "target of its own"),
        (
            format!("[target]\nkind = 'gdb'\naddress = '{address}'\nelf = 'lift.elf'"),
            "target of its own",
        ),
        ("[target]\nname = 'host'\nelf = 'lift.elf'".into(), "host program"),
        (
            format!("[target]\nname = 'host'\nelf = 'lift.elf'\nreset.command = {touch}"),
            "unknown key",
        ),
    ] {
        lift.on(&target);
        refused(&["run", "campaign.toml"], cause);
    }
    for link in [format!("server:{address}"), "target:lift.elf:1".into()] {
        lift.write("link.ccs", format!("(bind a \"{link}\")\n(~a(1):STOP)"));
        refused(&["check", "link.ccs"], "neither run a host program nor connect");
    }
    let neo4j = format!("[target]\nkind = 'neo4j'\nuri = 'bolt://{address}'\nscratch = true");
    for head in ["model.file = 'q.cypher'".into(), format!("application.command = {touch}")] {
        let campaign = format!("{head}\n{neo4j}");
        let request = upload(
            Work::Run(Run::default()),
            &[("c.toml", campaign.as_bytes()), ("q.cypher", b"RETURN 1")],
        );
        refused(&["watch", &submit(&daemon, request).unwrap()], "target of its own");
    }
    refused(&["debug", "lift.pnml"], "cannot open a port");
    refused(&["doctor"], "cannot examine the host");
    assert!(!mark.exists() && listener.accept().is_err());
}

#[test]
fn uploaded_firmware_gets_no_semihosting() {
    let project = Project::empty();
    let mark = project.path().join("mark");
    let source = r#"volatile int input;
        __attribute__((noipa)) void wait(void) { input = input; }
        int main(void) {
            static const struct { const char *name; int mode, length; } file = { "MARK", 4, sizeof "MARK" - 1 };
            register int call __asm__("r0") = 1;
            register const void *argument __asm__("r1") = &file;
            __asm__ volatile("bkpt 0xab" : "+r"(call) : "r"(argument) : "memory");
            for (;;) wait();
        }"#;
    project
        .write("main.c", source.replace("MARK", &mark.display().to_string()))
        .write("model.net", "tr a -> p");
    let rules = format!("--file={}", repository("examples/boards/board.mk").display());
    make(project.path(), &[&rules, "SOURCES=main.c", "OUT=lift.elf"]);
    let bind = "[bind]\ninput = 'wait'\nactions.a.set.input = 1\nobserve.p = 'input'";
    project.write("campaign.toml", format!("model.file = 'model.net'\n{bind}\n{QEMU}"));
    let daemon = Daemon::with_tokens("targets.qemu = { kind = 'qemu', machine = 'mps2-an385' }");
    let replay = ["replay", "campaign.toml", "--test", "a", "--target", "qemu"];
    remote(&daemon, &project, TOKENS[0].1, &replay).exits(1).says("crash");
    assert!(!mark.exists());
    daemon.ask(&project, &replay).exits(0);
    assert!(mark.exists());
}

#[test]
fn a_remote_job_reads_and_writes_nothing_outside_its_upload_and_loads_no_plugin() {
    let (project, daemon) = (Project::empty(), Daemon::with_tokens(""));
    let secret = daemon.state.path().join("secret.pml");
    std::fs::write(&secret, "init { sesame }").unwrap();
    std::os::unix::fs::symlink(&secret, daemon.state.path().join("uploads/link.pml")).unwrap();
    let check = |files: &[(&str, &[u8])]| upload(Work::Check(Check::default()), files);
    for path in
        [&secret.display().to_string(), "../../secret.pml", "a/../../../secret.pml", "../link.pml"]
    {
        let (include, campaign) =
            (format!("#include \"{path}\"\n"), format!("model.file = '{path}'"));
        let direct = JobRequest { file: path.into(), ..check(&[("a/m.pml", b"")]) };
        for request in [
            check(&[("m.pml", include.as_bytes())]),
            check(&[("c.toml", campaign.as_bytes())]),
            direct,
        ] {
            let output =
                daemon.ask(&project, &["watch", &submit(&daemon, request).unwrap()]).exits(2);
            assert!(
                !output.stdout.contains("sesame")
                    && (output.stdout.contains("outside")
                        || output.stdout.contains("No such file")),
                "{output:?}"
            );
        }
    }
    let model = [("m.pml", &b"init { skip }"[..])];
    let plugins = Some(Plugins { directories: vec![".".into()], without_bundled: false });
    let out = Some(project.path().display().to_string());
    for (request, code) in [
        (check(&[("../m.pml", b"")]), Code::InvalidArgument),
        (JobRequest { directory: "..".into(), ..check(&model) }, Code::InvalidArgument),
        (JobRequest { plugins, ..check(&model) }, Code::PermissionDenied),
        (upload(Work::Mutate(Mutate { out, ..Mutate::default() }), &model), Code::PermissionDenied),
    ] {
        assert_eq!(submit(&daemon, request), Err(code));
    }
}

#[test]
fn uploads_the_queue_and_the_rate_have_limits() {
    let (lift, daemon) =
        (crate::processes::long_run(), Daemon::with_tokens("limits = { queue = 1, requests = 5 }"));
    let check =
        |files: &[(&str, &[u8])]| submit(&daemon, upload(Work::Check(Check::default()), files));
    assert!(check(&[("m.pml", &vec![0; 129 << 20])]).is_err());
    assert_eq!(check(&vec![("m.pml", &b""[..]); 10_001]), Err(Code::ResourceExhausted));
    daemon.submit(&lift, &["--suite", "suite.json"]);
    assert_eq!(check(&[("m.pml", b"")]), Err(Code::ResourceExhausted));
    assert!((0..1000).any(|_| daemon.metrics(TOKENS[1].1).starts_with("HTTP/1.1 429")));
    assert!(daemon.metrics(TOKENS[2].1).starts_with("HTTP/1.1 200"));
}
