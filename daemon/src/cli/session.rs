//! Sees a job through, in this process or on a daemon.

use std::sync::{Mutex, OnceLock};

use mutrig_input::Result;
use mutrig_proto::JobRequest;

use super::live::Live;
use super::report::Report;
use crate::job::{self, Cancel};
use crate::service::Address;
use crate::service::client::Client;

pub fn run(request: JobRequest, server: Option<&Address>) -> Result<Report> {
    let mut live = Live::default();
    if server.is_none() {
        live.show(job::started(&job::new_id(), &request));
        let live = Mutex::new(live);
        let show = |event| live.lock().expect("showing an event does not panic").show(event);
        job::run(&request, &show, &cancel_on_signal());
        return Ok(live.into_inner().expect("showing an event does not panic").into_report());
    }
    block_on(async {
        let mut client = connect(server).await?;
        let id = client.submit(request).await?.id;
        let (mut canceller, job) = (client.clone(), id.clone());
        tokio::spawn(async move {
            let _ = tokio::signal::ctrl_c().await;
            canceller.cancel(&job).await
        });
        client.watch(&id, |event| live.show(event)).await
    })?;
    Ok(live.into_report())
}

/// Ctrl-C ends only the watching, not the job.
pub fn watch(job: &str, server: Option<&Address>) -> Result<Report> {
    let mut live = Live::default();
    block_on(async { connect(server).await?.watch(job, |event| live.show(event)).await })?;
    Ok(live.into_report())
}

pub async fn connect(server: Option<&Address>) -> Result<Client> {
    Client::connect(server.unwrap_or(&Address::in_state(None))).await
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
