//! The daemon: a gRPC service on a Unix socket, which runs each job in a worker process.

pub mod client;
mod jobs;
mod socket;
pub mod worker;

use std::path::Path;
use std::sync::Arc;

use mutrig_input::{Position, Result};
use mutrig_proto::jobs_server::JobsServer;
use tokio::signal::unix::{SignalKind, signal};
use tokio_stream::StreamExt;
use tokio_stream::wrappers::UnixListenerStream;

pub use jobs::Settings;
pub use socket::Address;

use jobs::Queue;

/// Serves until SIGINT or SIGTERM, then cancels the jobs and waits for them.
pub async fn serve(socket: &Path, settings: Settings) -> Result<()> {
    let failed = |cause: &dyn std::error::Error| {
        Position::whole(socket.display()).error(format!("cannot serve: {cause}"))
    };
    let mut interrupt = signal(SignalKind::interrupt()).map_err(|cause| failed(&cause))?;
    let mut terminate = signal(SignalKind::terminate()).map_err(|cause| failed(&cause))?;
    let queue = Arc::new(Queue::new(settings).map_err(|cause| failed(&cause))?);
    let (listener, _claim) = socket::listen(socket)?;
    eprintln!("mutrig is listening on unix:{}", socket.display());

    let owners =
        UnixListenerStream::new(listener).filter(|peer| peer.as_ref().is_ok_and(socket::is_owner));
    let server = tonic::transport::Server::builder()
        .serve_with_incoming(JobsServer::from_arc(queue.clone()), owners);
    let stop = async {
        tokio::select! { _ = interrupt.recv() => {}, _ = terminate.recv() => {} }
        queue.close().await;
    };
    // The server goes on while the jobs stop, so that those who watch them see how they ended.
    tokio::select! {
        served = server => served.map_err(|cause| failed(&cause)),
        () = stop => Ok(()),
    }
}
