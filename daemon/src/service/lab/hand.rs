//! Carries out one order at a time: in a slot, on a board, or on whichever bench takes it.

use std::sync::Arc;

use mutrig_proto::event::Kind;
use mutrig_proto::{Finished, Reply, order, reply};

use super::driver::Driver;
use super::gate::{Permit, Ticket};
use super::process::Process;
use crate::error::Error;
use crate::service::metrics::count;
use crate::service::nats::Posting;

pub struct Hand<'a> {
    driver: &'a Driver<'a>,
    ticket: Ticket,
    /// Present if the orders go to NATS, and then the others never are.
    posting: Option<Arc<Posting<'a>>>,
    process: Option<Process>,
    permit: Option<Permit>,
}

/// The error, if another board might do the order better.
pub fn rig_error(reply: &Reply) -> Option<&str> {
    if let Some(reply::Kind::Tally(tally)) = &reply.kind {
        tally.rig_error.as_deref()
    } else {
        None
    }
}

impl<'a> Hand<'a> {
    pub fn local(driver: &'a Driver<'a>, wants: Option<&str>, is_extra: bool) -> Self {
        Self {
            driver,
            ticket: driver.ticket(wants, is_extra),
            posting: None,
            process: None,
            permit: None,
        }
    }

    pub fn far(driver: &'a Driver<'a>, posting: Arc<Posting<'a>>) -> Self {
        let mut hand = Self::local(driver, None, false);
        hand.posting = Some(posting);
        hand
    }

    /// It is now the job's only one.
    pub fn lead(&mut self) {
        self.ticket.is_extra = false;
    }

    pub fn is_at_work(&self) -> bool {
        self.process.is_some()
    }

    /// Waits for its slot or board, unless the job is cancelled first.
    pub async fn get_ready(&mut self) -> bool {
        let (gate, cancel) = (&self.driver.lab.gate, &self.driver.job.cancel);
        if self.posting.is_some() {
            return !cancel.is_cancelled();
        } else if self.permit.is_none() {
            self.permit = cancel.run_until_cancelled(gate.enter(self.ticket.clone())).await;
        }
        self.permit.is_some()
    }

    /// There is no reply if the order must be tried again.
    pub async fn carry_out(
        &mut self,
        order: Option<order::Kind>,
    ) -> Result<Option<Reply>, Finished> {
        let (driver, cancel) = (self.driver, &self.driver.job.cancel);
        driver.set_running(true);
        if let Some(posting) = &self.posting {
            return cancel
                .run_until_cancelled(posting.ask(order))
                .await
                .map(Some)
                .ok_or(Error::Cancelled.into());
        }
        let permit = self.permit.as_ref().expect("it has got ready");
        let process = match &mut self.process {
            Some(process) => process,
            none => {
                let (mut assignment, loaded) = driver.assignment().await?;
                assignment.board = permit.board.clone();
                none.insert(
                    Process::start(&assignment, loaded.upload.as_ref(), &driver.lab.config).await?,
                )
            }
        };
        let reply = process.work(order, cancel, |event| driver.tell(event)).await;
        let (Some(board), Some(wants)) = (&permit.board, &self.ticket.wants) else {
            return Ok(Some(reply));
        };
        permit.report(rig_error(&reply));
        let has_pool =
            || driver.lab.gate.matching(wants).iter().any(|target| target.problem.is_none());
        if let Some(error) = rig_error(&reply).filter(|_| has_pool()) {
            count(&driver.lab.counters.rig_errors, 1);
            driver
                .tell(Kind::Note(format!(
                    "`{}` gave an error, so its tests are run again: {error}",
                    board.name
                )))
                .await;
            self.let_go().await;
            return Ok(None);
        } else if permit.should_yield() {
            self.let_go().await;
        }
        Ok(Some(reply))
    }

    pub async fn let_go(&mut self) {
        if let Some(process) = self.process.take() {
            process.close().await;
        }
        self.permit = None;
    }
}

impl Drop for Hand<'_> {
    /// The daemon is stopping, and the worker should leave its board in order.
    fn drop(&mut self) {
        self.process.take().into_iter().for_each(|process| self.driver.lab.tidy(process.close()));
    }
}
