//! Sees a job through, in this process or on a daemon.

use std::sync::{Mutex, OnceLock};

use mutrig_proto::{Assignment, JobRequest, Report};

use super::live::Live;
use crate::context::Cancel;
use crate::error::Result;
use crate::job;
use crate::service::client::Client;
use crate::service::{Address, default_state};

pub fn run(request: JobRequest, server: Option<&Address>) -> Result<Report> {
    if server.is_some() {
        return block_on(async {
            let (client, id) = submit(request, server).await?;
            follow(client, &id).await
        });
    }
    let mut live = Live::default();
    live.show(job::started(&job::new_id(), &request));
    let live = Mutex::new(live);
    let show = |event| live.lock().expect("showing an event does not panic").show(event);
    job::run(
        &Assignment { request: Some(request), ..Assignment::default() },
        None,
        &show,
        &cancel_on_signal(),
    );
    Ok(live.into_inner().expect("showing an event does not panic").into_report())
}

/// Over TCP, the job's files go with it.
pub async fn submit(mut request: JobRequest, server: Option<&Address>) -> Result<(Client, String)> {
    let mut client = connect(server).await?;
    if let Some(Address::Tcp { .. }) = server {
        request.files = job::gather(&request)?;
    } else if request.key.is_some() {
        request.digest = job::digest(&request);
    }
    client.submit(request).await.map(|job| (client, job.id))
}

/// Ctrl-C cancels the job.
pub async fn follow(client: Client, id: &str) -> Result<Report> {
    let (mut canceller, job) = (client.clone(), id.to_string());
    tokio::spawn(async move {
        let _ = tokio::signal::ctrl_c().await;
        canceller.cancel(&job).await
    });
    watch(client, id).await
}

pub async fn watch(mut client: Client, id: &str) -> Result<Report> {
    let mut live = Live::default();
    client.watch(id, |event| live.show(event)).await?;
    Ok(live.into_report())
}

pub async fn connect(server: Option<&Address>) -> Result<Client> {
    Ok(Client::connect(server.unwrap_or(&Address::in_state(&default_state()))).await?)
}

pub fn block_on<T>(future: impl Future<Output = T>) -> T {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    runtime.expect("the system grants an event loop").block_on(future)
}

/// Makes Ctrl-C and SIGTERM cancel this process's jobs, so that they stop what they started.
pub fn cancel_on_signal() -> Cancel {
    static CANCEL: OnceLock<Cancel> = OnceLock::new();
    let install = || {
        let cancel = Cancel::default();
        let stop = cancel.clone();
        ctrlc::set_handler(move || stop.request_or_exit())
            .expect("this is the only signal handler");
        cancel
    };
    CANCEL.get_or_init(install).clone()
}
