//! The jobs that have not finished.
//!
//! Each has a `driver`, whose `crew` of `hand`s carries out its orders. A hand waits at the `gate`
//! for a slot or a board, and then has a worker `process`.

mod crew;
mod driver;
mod gate;
mod hand;
mod process;

use std::collections::HashMap;
use std::os::unix::fs::DirBuilderExt;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use mutrig_input::Position;
use mutrig_proto::{Job, JobRequest, Reply, State, Target};
use prost::Message;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;
use tonic::Status;
use xxhash_rust::xxh3::xxh3_64;

pub use driver::ending;
pub use gate::{Gate, Permit, Ticket, names};
pub use hand::rig_error;
pub use process::{MAX_MESSAGE_BYTES, Process};

use super::counters::{Counters, count};
use super::nats::{self, Hub};
use super::store::{self, Record, Store};
use super::{Config, admission};

const PRUNE_INTERVAL: Duration = Duration::from_secs(3600);

pub struct Lab {
    pub config: Config,
    pub store: Store,
    pub gate: Gate,
    pub hub: Option<Hub>,
    pub counters: Counters,
    /// Where uploads are unpacked.
    pub scratch: PathBuf,
    live: Mutex<HashMap<i64, Arc<Live>>>,
    /// Held while a job is stored and started, so that whoever finds it can also watch it.
    admitting: tokio::sync::Mutex<()>,
    closing: CancellationToken,
    tasks: TaskTracker,
}

pub struct Live {
    record: Record,
    cancel: CancellationToken,
    is_running: AtomicBool,
    /// Told of each new event.
    changes: watch::Sender<()>,
}

impl Lab {
    pub async fn open(config: Config) -> mutrig_input::Result<Arc<Self>> {
        let scratch = config.state.join("uploads");
        let _ = std::fs::remove_dir_all(&scratch);
        let made = std::fs::DirBuilder::new()
            .mode(0o700)
            .create(&scratch)
            .and_then(|()| scratch.canonicalize());
        let scratch = made.map_err(|cause| {
            Position::whole(scratch.display()).error(format!("cannot make it: {cause}"))
        })?;
        let store = Store::open(&config.state.join(store::FILE))?;
        let hub = match &config.nats {
            Some(settings) => Some(Hub::connect(settings).await?),
            None => None,
        };
        let gate = Gate::new(&config);
        let (counters, live, admitting, closing, tasks) = Default::default();
        Ok(Arc::new(Self {
            config,
            store,
            gate,
            hub,
            counters,
            scratch,
            live,
            admitting,
            closing,
            tasks,
        }))
    }

    /// Takes up the jobs that the last daemon left, and starts what runs in the background.
    pub async fn resume(self: &Arc<Self>) -> rusqlite::Result<()> {
        for record in self.store.list(0, true, u32::MAX).await? {
            tracing::info!(job = record.job.id, "resumed");
            self.start(record);
        }
        let lab = self.clone();
        self.spawn(async move {
            loop {
                match lab.store.prune(lab.config.keep).await {
                    Ok(0) => {}
                    Ok(jobs) => tracing::info!(jobs, "pruned"),
                    Err(cause) => tracing::warn!(%cause, "cannot prune"),
                }
                tokio::time::sleep(PRUNE_INTERVAL).await;
            }
        });
        nats::start(self);
        Ok(())
    }

    /// Leaves the jobs as they are in the store, and waits for their workers to end.
    pub async fn close(&self) {
        self.closing.cancel();
        self.tasks.close();
        self.tasks.wait().await;
    }

    /// The work is dropped when the daemon stops.
    pub fn spawn(&self, work: impl Future<Output = ()> + Send + 'static) {
        self.tasks.spawn(self.closing.clone().run_until_cancelled_owned(work));
    }

    /// The work is finished before the daemon stops.
    pub fn tidy(&self, work: impl Future<Output = ()> + Send + 'static) {
        self.tasks.spawn(work);
    }

    pub async fn submit(
        self: &Arc<Self>,
        request: JobRequest,
        owner: String,
        is_remote: bool,
        earlier: Option<Reply>,
    ) -> Result<Job, Status> {
        admission::check(&request, is_remote)?;
        let job = Job {
            id: crate::job::new_id(),
            state: State::Queued.into(),
            command: request.work.as_ref().map_or("", |work| work.command()).into(),
            file: request.file.clone(),
            owner,
            priority: request.priority,
            submitted: store::now(),
            ..Job::default()
        };
        let new = Record {
            number: 0,
            job,
            is_remote,
            is_cancelled: false,
            digest: xxh3_64(&request.encode_to_vec()) as i64,
        };
        // A client that hangs up must not leave a job stored and not started.
        let lab = self.clone();
        let admitted =
            self.tasks.spawn(async move { lab.admit(new, request, earlier).await }).await;
        admitted
            .map_err(|cause| Status::internal(cause.to_string()))?
            .map(|record| self.describe(record))
    }

    async fn admit(
        self: &Arc<Self>,
        new: Record,
        request: JobRequest,
        earlier: Option<Reply>,
    ) -> Result<Record, Status> {
        let _admitting = self.admitting.lock().await;
        if let Some(key) = &request.key
            && let Some(known) =
                self.store.find_key(new.job.owner.clone(), key.clone()).await.map_err(unstored)?
        {
            let clash = Status::already_exists(format!(
                "the key is that of job {}, which has another request",
                known.job.id
            ));
            return if known.digest == new.digest { Ok(known) } else { Err(clash) };
        } else if self.live().len() >= self.config.limits.queue {
            return Err(Status::resource_exhausted(format!(
                "{} jobs are already waiting",
                self.config.limits.queue
            )));
        }
        let stored = self.store.insert(new, request, earlier).await;
        let record =
            stored.inspect_err(|_| count(&self.counters.store_errors, 1)).map_err(unstored)?;
        let Job { id, owner, command, .. } = &record.job;
        tracing::info!(job = id, owner, command, "submitted");
        self.start(record.clone());
        Ok(record)
    }

    fn start(self: &Arc<Self>, record: Record) {
        let (cancel, changes) = (CancellationToken::new(), watch::Sender::new(()));
        if record.is_cancelled {
            cancel.cancel();
        }
        let job = Arc::new(Live { record, cancel, is_running: AtomicBool::new(false), changes });
        self.live().insert(job.record.number, job.clone());
        let lab = self.clone();
        self.spawn(async move {
            driver::drive(&lab, &job).await;
            lab.live().remove(&job.record.number);
        });
    }

    pub async fn cancel(&self, record: &Record) -> Result<(), Status> {
        let Some(job) = self.job(record).await else { return Ok(()) };
        job.cancel.cancel();
        self.store.cancel(record.number).await.map_err(unstored)
    }

    /// There is none once the job has finished, and it closes then.
    pub async fn subscribe(&self, record: &Record) -> Option<watch::Receiver<()>> {
        self.job(record).await.map(|job| job.changes.subscribe())
    }

    async fn job(&self, record: &Record) -> Option<Arc<Live>> {
        if record.job.state() != State::Finished {
            drop(self.admitting.lock().await);
        }
        self.live().get(&record.number).cloned()
    }

    pub fn describe(&self, Record { number, mut job, .. }: Record) -> Job {
        if job.state() == State::Queued
            && self.live().get(&number).is_some_and(|it| it.is_running.load(Ordering::Relaxed))
        {
            job.set_state(State::Running);
        }
        job
    }

    /// Its own boards, and those of the other benches that answer.
    pub async fn targets(&self) -> Vec<Target> {
        let mut targets = self.gate.targets();
        if let Some(hub) = &self.hub {
            targets.extend(hub.other_targets().await);
        }
        targets
    }

    /// How many jobs are queued, and how many running.
    pub fn load(&self) -> (u64, u64) {
        let live = self.live();
        let running = live.values().filter(|job| job.is_running.load(Ordering::Relaxed)).count();
        ((live.len() - running) as u64, running as u64)
    }

    fn live(&self) -> MutexGuard<'_, HashMap<i64, Arc<Live>>> {
        self.live.lock().expect("nothing panics while it holds the jobs")
    }
}

pub fn unstored(cause: rusqlite::Error) -> Status {
    let message = format!("the job store has failed: {cause}");
    match cause.sqlite_error_code() {
        Some(rusqlite::ErrorCode::DiskFull) => Status::resource_exhausted(message),
        _ => Status::internal(message),
    }
}
