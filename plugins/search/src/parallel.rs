//! Work on several threads, whose results keep their order.

use std::panic::resume_unwind;
use std::sync::Mutex;

use mutrig_sdk::Result;

/// Applies `work` to every item. The calling thread is one of the threads.
pub fn map<T: Send, R: Send>(
    threads: usize,
    items: &mut [T],
    work: impl Fn(&mut T) -> R + Sync,
) -> Vec<R> {
    let threads = threads.min(items.len());
    if threads <= 1 {
        return items.iter_mut().map(work).collect();
    }
    let chunk = items.len().div_ceil(threads * 16);
    let chunks = Mutex::new(items.chunks_mut(chunk).enumerate());
    let take = || chunks.lock().expect("taking a chunk cannot panic").next();
    let drain = || -> Vec<(usize, Vec<R>)> {
        let finish = |(index, chunk): (_, &mut [T])| (index, chunk.iter_mut().map(&work).collect());
        std::iter::from_fn(take).map(finish).collect()
    };
    let finished = crossbeam::scope(|scope| {
        let others: Vec<_> = (1..threads).map(|_| scope.spawn(|_| drain())).collect();
        let mut finished = drain();
        for other in others {
            finished.extend(other.join().unwrap_or_else(|panic| resume_unwind(panic)));
        }
        finished
    });
    let mut finished = finished.unwrap_or_else(|panic| resume_unwind(panic));
    finished.sort_unstable_by_key(|(index, _)| *index);
    finished.into_iter().flat_map(|(_, results)| results).collect()
}

/// Like [`map`], and fails with the error of the first item that has one.
pub fn try_map<T: Send, R: Send>(
    threads: usize,
    items: &mut [T],
    work: impl Fn(&mut T) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    map(threads, items, work).into_iter().collect()
}
