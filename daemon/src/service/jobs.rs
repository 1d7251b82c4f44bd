//! The jobs that the daemon knows, and the gRPC calls on them.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use mutrig_proto::event::Kind;
use mutrig_proto::jobs_server::Jobs;
use mutrig_proto::{
    CancelRequest, Event, Job, JobList, JobRequest, ListRequest, State, WatchRequest,
};
use tokio::sync::{Semaphore, mpsc, watch};
use tokio_stream::wrappers::ReceiverStream;
use tokio_util::sync::CancellationToken;
use tonic::{Request, Response, Status};

use super::worker;
use crate::error::Error;
use crate::job;

const MAX_UNFINISHED: usize = 10_000;
/// Older finished jobs are forgotten.
const MAX_FINISHED: usize = 100;
/// How long a stopping daemon lets its last events travel.
const FAREWELL: Duration = Duration::from_millis(100);

pub struct Settings {
    /// How many jobs run at once.
    pub jobs: usize,
    /// Absolute directories whose plugins every job gets.
    pub plugins: Vec<String>,
    pub without_bundled: bool,
}

pub struct Queue {
    settings: Settings,
    executable: Arc<Path>,
    slots: Arc<Semaphore>,
    closing: CancellationToken,
    records: Mutex<Vec<Arc<Record>>>,
}

struct Record {
    id: String,
    request: JobRequest,
    cancel: CancellationToken,
    log: watch::Sender<Log>,
}

struct Log {
    state: State,
    events: Vec<Event>,
}

impl Queue {
    pub fn new(settings: Settings) -> io::Result<Self> {
        Ok(Self {
            executable: std::env::current_exe()?.into(),
            slots: Arc::new(Semaphore::new(settings.jobs)),
            closing: CancellationToken::new(),
            records: Mutex::default(),
            settings,
        })
    }

    /// Cancels every job, and waits until they have ended.
    pub async fn close(&self) {
        self.closing.cancel();
        let records = self.records().clone();
        for record in records {
            let _ = record.log.subscribe().wait_for(|log| log.state == State::Finished).await;
        }
        tokio::time::sleep(FAREWELL).await;
    }

    fn records(&self) -> MutexGuard<'_, Vec<Arc<Record>>> {
        self.records.lock().expect("nothing panics while it holds the list")
    }

    fn find(&self, id: &str) -> Result<Arc<Record>, Status> {
        let found = self.records().iter().find(|record| record.id == id).cloned();
        found.ok_or_else(|| Status::not_found(format!("the daemon has no job `{id}`")))
    }

    fn admit(&self, record: Arc<Record>) -> Result<(), Status> {
        let mut records = self.records();
        let finished = records.iter().filter(|record| record.state() == State::Finished).count();
        if records.len() - finished >= MAX_UNFINISHED {
            return Err(Status::resource_exhausted(format!(
                "{MAX_UNFINISHED} jobs are already waiting"
            )));
        }
        let oldest = records.extract_if(.., |record| record.state() == State::Finished);
        oldest.take(finished.saturating_sub(MAX_FINISHED)).for_each(drop);
        records.push(record);
        Ok(())
    }
}

impl Record {
    fn state(&self) -> State {
        self.log.borrow().state
    }

    fn job(&self) -> Job {
        let command = self.request.work.as_ref().map_or("", |work| work.command()).into();
        Job {
            id: self.id.clone(),
            state: self.state().into(),
            command,
            file: self.request.file.clone(),
        }
    }

    fn append(&self, kind: Kind) {
        self.log.send_modify(|log| {
            if matches!(kind, Kind::Finished(_)) {
                log.state = State::Finished;
            }
            log.events.push(Event { sequence: log.events.len() as u64 + 1, kind: Some(kind) });
        });
    }

    async fn run(&self, executable: &Path, slots: &Semaphore) {
        let finished = match self.cancel.run_until_cancelled(slots.acquire()).await {
            None => Error::Cancelled.into(),
            Some(_slot) => {
                self.log.send_modify(|log| log.state = State::Running);
                worker::supervise(executable, &self.request, &self.cancel, |event| {
                    self.append(event)
                })
                .await
            }
        };
        self.append(Kind::Finished(finished));
    }

    /// Each watcher reads the log at its own pace, so a slow one never holds the job up.
    async fn stream(
        &self,
        mut next: usize,
        watcher: mpsc::Sender<Result<Event, Status>>,
    ) -> Option<()> {
        let mut log = self.log.subscribe();
        loop {
            let ready = |log: &Log| next < log.events.len() || log.state == State::Finished;
            let event = tokio::select! {
                log = log.wait_for(ready) => log.ok()?.events.get(next).cloned()?,
                () = watcher.closed() => return None,
            };
            watcher.send(Ok(event)).await.ok()?;
            next += 1;
        }
    }
}

#[tonic::async_trait]
impl Jobs for Queue {
    type WatchStream = ReceiverStream<Result<Event, Status>>;

    async fn submit(&self, request: Request<JobRequest>) -> Result<Response<Job>, Status> {
        let mut request = request.into_inner();
        if request.work.is_none() {
            return Err(Status::invalid_argument("the request names no work"));
        } else if !PathBuf::from(&request.directory).is_absolute() {
            return Err(Status::invalid_argument("`directory` must be an absolute path"));
        } else if self.closing.is_cancelled() {
            return Err(Status::unavailable("the daemon is stopping"));
        }
        let plugins = request.plugins.get_or_insert_default();
        plugins.directories.extend(self.settings.plugins.iter().cloned());
        plugins.without_bundled |= self.settings.without_bundled;

        let log = watch::Sender::new(Log { state: State::Queued, events: Vec::new() });
        let record = Arc::new(Record {
            id: job::new_id(),
            request,
            cancel: self.closing.child_token(),
            log,
        });
        record.append(job::started(&record.id, &record.request));
        self.admit(record.clone())?;
        let (job, executable, slots) = (record.job(), self.executable.clone(), self.slots.clone());
        tokio::spawn(async move { record.run(&executable, &slots).await });
        Ok(Response::new(job))
    }

    async fn watch(
        &self,
        request: Request<WatchRequest>,
    ) -> Result<Response<Self::WatchStream>, Status> {
        let WatchRequest { job, after } = request.into_inner();
        let record = self.find(&job)?;
        let (watcher, events) = mpsc::channel(4);
        tokio::spawn(async move {
            record.stream(usize::try_from(after).unwrap_or(usize::MAX), watcher).await
        });
        Ok(Response::new(ReceiverStream::new(events)))
    }

    async fn cancel(&self, request: Request<CancelRequest>) -> Result<Response<Job>, Status> {
        let record = self.find(&request.into_inner().job)?;
        record.cancel.cancel();
        Ok(Response::new(record.job()))
    }

    async fn list(&self, _: Request<ListRequest>) -> Result<Response<JobList>, Status> {
        Ok(Response::new(JobList {
            jobs: self.records().iter().map(|record| record.job()).collect(),
        }))
    }
}
