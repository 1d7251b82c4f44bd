//! The daemon as the command line calls it.

use mutrig_input::{Diagnostic, Position, Result};
use mutrig_proto::event::Kind;
use mutrig_proto::jobs_client::JobsClient;
use mutrig_proto::{CancelRequest, Job, JobRequest, ListRequest, WatchRequest};
use tonic::Status;
use tonic::transport::Channel;

use super::Address;
use super::worker::MAX_MESSAGE_BYTES;
use crate::error::incomplete;

#[derive(Clone)]
pub struct Client {
    jobs: JobsClient<Channel>,
    at: Position,
}

impl Client {
    pub async fn connect(address: &Address) -> Result<Self> {
        let uri = format!("unix:{}", address.0.display());
        let at = Position::whole(&uri);
        let jobs = JobsClient::connect(uri).await.map_err(|error| {
            let causes = std::iter::successors(Some(&error as &dyn std::error::Error), |error| {
                error.source()
            });
            let cause = causes.last().map(ToString::to_string).unwrap_or_default();
            at.error(format!("no daemon answers there: {cause}"))
                .help("start one with `mutrig serve`")
        })?;
        Ok(Self { jobs: jobs.max_decoding_message_size(MAX_MESSAGE_BYTES), at })
    }

    pub async fn submit(&mut self, request: JobRequest) -> Result<Job> {
        Ok(self.jobs.submit(request).await.map_err(|status| self.refused(&status))?.into_inner())
    }

    pub async fn cancel(&mut self, job: &str) -> Result<Job> {
        let request = CancelRequest { job: job.into() };
        Ok(self.jobs.cancel(request).await.map_err(|status| self.refused(&status))?.into_inner())
    }

    pub async fn list(&mut self) -> Result<Vec<Job>> {
        Ok(self
            .jobs
            .list(ListRequest {})
            .await
            .map_err(|status| self.refused(&status))?
            .into_inner()
            .jobs)
    }

    /// Passes on a job's events. The last is `finished`, even if the daemon goes away.
    pub async fn watch(&mut self, job: &str, mut on_event: impl FnMut(Kind)) -> Result<()> {
        let request = WatchRequest { job: job.into(), after: 0 };
        let mut events =
            self.jobs.watch(request).await.map_err(|status| self.refused(&status))?.into_inner();
        while let Ok(Some(event)) = events.message().await {
            let is_last = matches!(event.kind, Some(Kind::Finished(_)));
            event.kind.into_iter().for_each(&mut on_event);
            if is_last {
                return Ok(());
            }
        }
        on_event(Kind::Finished(incomplete("the daemon went away before the job ended".into())));
        Ok(())
    }

    fn refused(&self, status: &Status) -> Diagnostic {
        self.at.error(status.message())
    }
}
