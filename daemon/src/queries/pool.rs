//! Connections that work side by side.

use std::sync::atomic::{AtomicUsize, Ordering};

use mutrig_neo4j::{Database, Session};

use crate::context::Context;
use crate::error::Result;

pub struct Pool<'a> {
    sessions: Vec<Session<'a>>,
    /// Transactions that write would wait for each other's locks, and so look slow.
    can_contend: bool,
}

impl<'a> Pool<'a> {
    /// Fails at once if the database cannot be reached.
    pub fn open(database: &'a Database, context: &Context) -> Result<Self> {
        // One more than the cores keeps the server busy while an answer is compared.
        let usual = context.limits().threads.min(15) + 1;
        let count = database.connections.map_or(usual, |count| count.get().into());
        let mut sessions =
            Vec::from_iter((0..count).map(|_| Session::new(database, context.permit())));
        Ok(Self { can_contend: sessions[0].can_contend()?, sessions })
    }

    pub fn one(&mut self) -> &mut Session<'a> {
        &mut self.sessions[0]
    }

    pub fn width(&self) -> usize {
        self.sessions.len()
    }

    /// The results are in the order of the items. The first error ends all work.
    pub fn map<T: Sync, R: Send>(
        &mut self,
        items: &[T],
        writes: bool,
        work: impl Fn(&mut Session, &T) -> Result<R> + Sync,
    ) -> Result<Vec<R>> {
        let width = if writes && self.can_contend { 1 } else { items.len() };
        let next = AtomicUsize::new(0);
        let serve = |session: &mut Session| -> Result<Vec<(usize, R)>> {
            let turns = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
            let each = turns.take_while(|&turn| turn < items.len());
            let done: Result<_> =
                each.map(|turn| Ok((turn, work(session, &items[turn])?))).collect();
            done.inspect_err(|_| next.store(items.len(), Ordering::Relaxed))
        };
        let shares: Result<Vec<_>> = std::thread::scope(|scope| {
            let sessions = self.sessions.iter_mut().take(width);
            let workers = Vec::from_iter(sessions.map(|session| scope.spawn(|| serve(session))));
            workers.into_iter().map(|it| it.join().expect("a worker does not panic")).collect()
        });
        let mut results = Vec::from_iter(shares?.into_iter().flatten());
        results.sort_by_key(|&(turn, _)| turn);
        Ok(results.into_iter().map(|(_, result)| result).collect())
    }
}
