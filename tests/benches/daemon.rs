//! The daemon under load: what it adds to a campaign, two boards, a long queue, and its memory.
//!
//! `cargo bench -p mutrig-tests --bench daemon [-- JOBS]` prints a Markdown table.

use std::time::{Duration, Instant};

use mutrig_proto::job_request::Work;
use mutrig_proto::jobs_client::JobsClient;
use mutrig_proto::{Check, JobName, JobRequest, ListRequest, WatchRequest};
use mutrig_tests::{Daemon, Lift, QEMU, SIM, Stub};
use tokio::task::JoinSet;
use tonic::transport::Channel;

const ROUNDS: usize = 7;
const QUEUED: usize = 1000;
const WATCHERS: usize = 200;
const DEFAULT_JOBS: usize = 10_000;

type Client = JobsClient<Channel>;

fn main() {
    let jobs = std::env::args().find_map(|arg| arg.parse().ok()).unwrap_or(DEFAULT_JOBS);
    let (lift, runtime) = (Lift::build(&[]), tokio::runtime::Runtime::new().expect("a runtime"));
    println!("| Measure | Result |\n|---|---|");
    overhead(&lift);
    two_boards(&lift);
    runtime.block_on(crowd(&lift));
    runtime.block_on(memory(&lift, jobs));
}

/// The best time of each side, which take turns.
fn best<const N: usize>(rounds: usize, sides: [&dyn Fn(); N]) -> [f64; N] {
    let mut best = [f64::MAX; N];
    for side in (0..rounds * N).map(|turn| turn % N) {
        let start = Instant::now();
        sides[side]();
        best[side] = best[side].min(start.elapsed().as_secs_f64());
    }
    best
}

fn overhead(lift: &Lift) {
    let daemon = Daemon::start(&[]);
    for (name, target) in [("sim", SIM), ("qemu", QEMU)] {
        lift.on(target);
        let [alone, served] = best(
            ROUNDS,
            [&|| drop(lift.run().exits(0)), &|| {
                drop(daemon.ask(lift, &["run", "campaign.toml"]).exits(0))
            }],
        );
        let more = 100.0 * (served / alone - 1.0);
        println!(
            "| The lift on `{name}`, in-process and by the daemon | {alone:.3} s and {served:.3} s: {more:+.0}% |"
        );
    }
}

fn two_boards(lift: &Lift) {
    let stubs = [(); 2].map(|()| Stub::start(lift.path(), "lift.elf"));
    let board = |(stub, name): (&Stub, &str)| {
        let table = stub
            .target("")
            .replace("[target]", &format!("[targets.{name}]\nlabels = ['both']"))
            .replace("elf = \"\"\n", "");
        table + "reset.command = 'sleep 0.1'\n"
    };
    let daemon =
        Daemon::configured(&String::from_iter(stubs.iter().zip(["one", "two"]).map(board)));
    let run =
        |target| drop(daemon.ask(lift, &["run", "campaign.toml", "--target", target]).exits(0));
    let [one, two] = best(2, [&|| run("one"), &|| run("both")]);
    println!(
        "| The lift on one and two boards whose reset takes 0.1 s | {one:.2} s and {two:.2} s: {:.2} times |",
        one / two
    );
}

fn check(lift: &Lift) -> JobRequest {
    let (directory, work) =
        (lift.path().display().to_string(), Some(Work::Check(Check::default())));
    JobRequest { directory, file: "small.net".into(), work, ..JobRequest::default() }
}

/// Gives the number of its events.
async fn watch(client: &mut Client, job: &str) -> u64 {
    let mut events = client
        .watch(WatchRequest { job: job.into(), after: 0 })
        .await
        .expect("it is known")
        .into_inner();
    let mut count = 0;
    while let Some(event) = events.message().await.expect("the stream holds") {
        count += 1;
        assert_eq!(event.sequence, count);
    }
    count
}

/// Each watcher has a connection of its own, and reads a run's events again and again.
async fn crowd(lift: &Lift) {
    let daemon = Daemon::start(&["--jobs", "1"]);
    let connect = async || Client::connect(daemon.address.clone()).await.expect("it listens");
    let mut client = connect().await;
    let run = daemon.submit(lift.on(SIM), &[]);
    watch(&mut client, &run).await;
    lift.write("small.net", "pl p (1)\ntr t p -> p");
    // It waits for a GDB, and so keeps the only slot without using a core.
    let mut blocker = lift.start(&["debug", "campaign.toml", "--server", &daemon.address]);
    blocker.wait_for("waiting for GDB");

    let start = Instant::now();
    for _ in 0..QUEUED {
        client.submit(check(lift)).await.expect("it is queued");
    }
    println!(
        "| Submitting {QUEUED} jobs, one by one | {:.0} a second |",
        QUEUED as f64 / start.elapsed().as_secs_f64()
    );

    let (mut watchers, start) = (JoinSet::new(), Instant::now());
    for _ in 0..WATCHERS {
        let (mut client, run) = (connect().await, run.clone());
        watchers.spawn(async move {
            let mut events = 0;
            while start.elapsed() < Duration::from_secs(5) {
                events += watch(&mut client, &run).await;
            }
            events
        });
    }
    let rate =
        watchers.join_all().await.into_iter().sum::<u64>() as f64 / start.elapsed().as_secs_f64();
    let waiting = client
        .list(ListRequest { unfinished: true, ..ListRequest::default() })
        .await
        .expect("a list")
        .into_inner()
        .jobs;
    assert_eq!(waiting.len(), QUEUED);
    let resident = daemon.running.process().resident() >> 20;
    println!(
        "| Events to {WATCHERS} watchers, with those jobs queued | {rate:.0} a second, in {resident} MiB |"
    );
    client.cancel(JobName { job: waiting[0].id.clone() }).await.expect("it is known");
}

async fn memory(lift: &Lift, jobs: usize) {
    let daemon = Daemon::start(&[]);
    let (client, mut sizes, start) = (
        Client::connect(daemon.address.clone()).await.expect("it listens"),
        Vec::new(),
        Instant::now(),
    );
    for _ in 0..5 {
        let mut senders = JoinSet::new();
        for _ in 0..4 {
            let (mut client, request) = (client.clone(), check(lift));
            senders.spawn(async move {
                for _ in 0..jobs / 20 {
                    let job =
                        client.submit(request.clone()).await.expect("it is queued").into_inner();
                    watch(&mut client, &job.id).await;
                }
            });
        }
        senders.join_all().await;
        sizes.push(format!(
            "{:.1}",
            daemon.running.process().resident() as f64 / f64::from(1 << 20)
        ));
    }
    let rate = jobs as f64 / start.elapsed().as_secs_f64();
    println!(
        "| Memory after each fifth of {jobs} jobs | {} MiB, at {rate:.0} jobs a second |",
        sizes.join(", ")
    );
}
