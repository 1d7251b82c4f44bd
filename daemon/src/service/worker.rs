//! Both ends of a worker process.
//!
//! Its standard input is a socket. The daemon sends the request, and the worker its events, each
//! as a protobuf message after its length. When the daemon closes its side, by choice or by dying,
//! the job is cancelled.

use std::io::{self, Read, Write};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::sync::Mutex;

use mutrig_proto::event::Kind;
use mutrig_proto::{Event, Finished, JobRequest};
use prost::Message;
use tokio::io::AsyncWriteExt;
use tokio::process::Command;
use tokio_stream::StreamExt;
use tokio_util::codec::LengthDelimitedCodec;
use tokio_util::sync::CancellationToken;

use crate::error::{Error, incomplete};
use crate::job::{self, Cancel};

/// The largest event. Lists come in chunks, but one test can be long.
pub const MAX_MESSAGE_BYTES: usize = 256 << 20;

fn frame(message: &impl Message) -> Vec<u8> {
    let mut frame = (message.encoded_len() as u32).to_be_bytes().to_vec();
    message.encode(&mut frame).expect("a vector grows");
    frame
}

/// Runs a job in a worker, passes on its events, and returns the last once the worker is gone.
pub async fn supervise(
    executable: &Path,
    request: &JobRequest,
    cancel: &CancellationToken,
    on_event: impl Fn(Kind),
) -> Finished {
    let run = async {
        let (ours, theirs) = tokio::net::UnixStream::pair()?;
        let theirs = theirs.into_std()?;
        theirs.set_nonblocking(false)?;
        // In a group of its own, a Ctrl-C meant for the daemon reaches it only as a cancellation.
        let mut worker = Command::new(executable)
            .arg("worker")
            .current_dir(&request.directory)
            .stdin(OwnedFd::from(theirs))
            .process_group(0)
            .kill_on_drop(true)
            .spawn()?;
        let (reader, mut writer) = ours.into_split();
        writer.write_all(&frame(request)).await?;

        let mut frames =
            LengthDelimitedCodec::builder().max_frame_length(MAX_MESSAGE_BYTES).new_read(reader);
        let relay = async {
            while let Some(Ok(frame)) = frames.next().await {
                match Event::decode(frame)?.kind {
                    Some(Kind::Finished(finished)) => return worker.wait().await.map(|_| finished),
                    kind => kind.into_iter().for_each(&on_event),
                }
            }
            let status = worker.wait().await?;
            let died = || incomplete(format!("the job's process ended unexpectedly ({status})"));
            Ok(if cancel.is_cancelled() { Error::Cancelled.into() } else { died() })
        };
        let stop = async {
            cancel.cancelled().await;
            drop(writer);
            tokio::time::sleep(2 * Cancel::GRACE).await;
            Ok(Error::Cancelled.into())
        };
        tokio::select! { finished = relay => finished, finished = stop => finished }
    };
    let result: io::Result<Finished> = run.await;
    result.unwrap_or_else(|cause| {
        incomplete(format!("cannot run a worker in {}: {cause}", request.directory))
    })
}

/// The worker's own side.
pub fn work(cancel: &Cancel) -> io::Result<()> {
    let mut daemon = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    // Programs that the job starts must not inherit the way to the daemon.
    rustix::stdio::dup2_stdin(std::fs::File::open("/dev/null")?)?;
    let mut length = [0; 4];
    daemon.read_exact(&mut length)?;
    let mut bytes = Vec::new();
    (&daemon).take(u32::from_be_bytes(length).into()).read_to_end(&mut bytes)?;
    let request = JobRequest::decode(&*bytes)?;

    let (mut watched, stop) = (daemon.try_clone()?, cancel.clone());
    std::thread::spawn(move || {
        let _ = io::copy(&mut watched, &mut io::sink());
        stop.request_or_exit();
    });
    let daemon = Mutex::new(daemon);
    // A write only fails once the daemon is gone, and then the thread above is ending the job.
    let send =
        |kind| {
            drop(daemon.lock().map(|mut daemon| {
                daemon.write_all(&frame(&Event { sequence: 0, kind: Some(kind) }))
            }))
        };
    job::run(&request, &send, cancel);
    Ok(())
}
