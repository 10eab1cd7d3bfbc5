//! How many threads may run, and running two jobs side by side.

use super::system::Ulimits;
use super::{Limits, STACK_BYTES};
use crate::tuning;

impl Limits {
    /// How many threads may work at once. Under a cap on address space, they may reserve a quarter of it.
    pub(crate) fn thread_count(&self) -> usize {
        let cores = || std::thread::available_parallelism().map_or(1, usize::from);
        let wanted = self.threads.unwrap_or_else(cores).min(tuning::MOST_THREADS);
        // Beside its stack, each thread gets an arena of the allocator's, which is as large.
        let affordable =
            Ulimits::read().address_space.map_or(u64::MAX, |cap| cap / 4 / (2 * STACK_BYTES as u64));
        affordable.clamp(1, wanted as u64) as usize
    }

    /// Runs both jobs, side by side if a second thread is allowed.
    pub(crate) fn join<A: Send, B>(
        &self,
        first: impl FnOnce() -> A + Send,
        second: impl FnOnce() -> B,
    ) -> (A, B) {
        if self.thread_count() == 1 {
            return (first(), second());
        }
        let mut first = Some(first);
        let (a, b) = std::thread::scope(|scope| {
            let builder = std::thread::Builder::new().stack_size(STACK_BYTES);
            let handle = builder.spawn_scoped(scope, || first.take().map(|job| job()));
            let b = second();
            let joined = handle.ok().map(std::thread::ScopedJoinHandle::join);
            (joined.and_then(|a| a.unwrap_or_else(|panic| std::panic::resume_unwind(panic))), b)
        });
        // The system may refuse a thread, and the job is then still ours.
        match (a, first) {
            (Some(a), _) => (a, b),
            (None, Some(job)) => (job(), b),
            (None, None) => unreachable!("a job that was taken has a result"),
        }
    }
}
