//! Bounds on time, states and threads, shared by all long work.

mod table;

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use crate::{Error, Result};
pub use table::Limit;

/// The deepest nesting that any reader accepts.
pub(crate) const MAX_DEPTH: usize = 1000;

/// A search that has found a failure leaves one part in this many of a limit unused, for explaining it.
pub(crate) const RESERVE: u32 = 10;

/// How much work refam may do. Reaching a limit is an [`Error`], never a verdict.
///
/// ```
/// use std::time::Duration;
///
/// let limits = refam::Limits::default().timeout(Duration::from_secs(60)).threads(1);
/// assert_eq!(limits.progress(), 0);
/// ```
#[derive(Clone, Debug)]
pub struct Limits {
    deadline: Option<(Instant, Duration)>,
    pub(crate) max_states: usize,
    /// Whether the user has chosen `max_states`, which then holds also where the default is lower.
    is_max_states_given: bool,
    pub(crate) max_nodes: usize,
    pub(crate) projection: Projection,
    threads: Option<usize>,
    progress: Arc<AtomicU64>,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            deadline: None,
            max_states: 50_000_000,
            is_max_states_given: false,
            max_nodes: Limit::BddNodes.most(),
            projection: Projection::Whole,
            threads: None,
            progress: Arc::default(),
        }
    }
}

/// The ways to know a feature model's products, in the order in which they are tried.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Projection {
    Whole,
    Resolution,
    Enumeration,
    Solver,
}

impl Limits {
    /// Stops all work once `duration` has passed from now. There is no timeout by default.
    #[must_use]
    pub fn timeout(mut self, duration: Duration) -> Self {
        self.deadline = Instant::now().checked_add(duration).map(|end| (end, duration));
        self
    }

    /// Bounds the states that one search may store. The default is 50 million, and less for
    /// state diagrams and unbounded data.
    #[must_use]
    pub fn max_states(mut self, states: usize) -> Self {
        // Indices are 32 bits wide, and a few values are reserved.
        self.max_states = states.min(u32::MAX as usize / 2);
        self.is_max_states_given = true;
        self
    }

    pub(crate) fn given_max_states(&self) -> Option<usize> {
        self.is_max_states_given.then_some(self.max_states)
    }

    /// The limits for a search that has a lower default for its states.
    pub(crate) fn with_default_max_states(&self, states: usize) -> Self {
        Self { max_states: self.given_max_states().unwrap_or(states), ..self.clone() }
    }

    /// Uses at most this many threads. The default is one for each core.
    #[must_use]
    pub fn threads(mut self, threads: usize) -> Self {
        self.threads = Some(threads.max(1));
        self
    }

    /// Lets a small test run out of decision diagram nodes.
    #[doc(hidden)]
    #[must_use]
    pub fn max_nodes(self, nodes: usize) -> Self {
        Self { max_nodes: nodes.min(self.max_nodes), ..self }
    }

    /// Lets a small test start at a way that a feature model otherwise reaches only after seconds.
    #[doc(hidden)]
    #[must_use]
    pub fn projection(self, projection: Projection) -> Self {
        Self { projection, ..self }
    }

    /// The steps of work done so far under these limits and their clones.
    pub fn progress(&self) -> u64 {
        self.progress.load(Ordering::Relaxed)
    }

    pub(crate) fn thread_count(&self) -> usize {
        let cores = || std::thread::available_parallelism().map_or(1, usize::from);
        self.threads.unwrap_or_else(cores).min(affordable_threads())
    }

    pub(crate) fn expired(&self) -> bool {
        self.deadline.is_some_and(|(end, _)| Instant::now() >= end)
    }

    /// Fails once the time is up.
    pub(crate) fn check(&self) -> Result<()> {
        match self.deadline {
            Some((_, duration)) if self.expired() => Err(out_of_time(duration)),
            _ => Ok(()),
        }
    }

    /// Fails once only the reserve of time is left.
    pub(crate) fn check_reserve(&self) -> Result<()> {
        match self.deadline {
            Some((end, duration)) if end.saturating_duration_since(Instant::now()) <= duration / RESERVE => {
                Err(out_of_time(duration))
            }
            _ => Ok(()),
        }
    }

    /// For hot loops: given a counter that rises by one, looks at the clock now and then.
    #[inline]
    pub(crate) fn tick(&self, step: usize) -> Result<()> {
        const STRIDE: usize = 256;
        if step % STRIDE != STRIDE - 1 {
            return Ok(());
        }
        self.progress.fetch_add(STRIDE as u64, Ordering::Relaxed);
        self.check()
    }

    /// Fails if a search that stores `states` states is too large.
    #[inline]
    pub(crate) fn check_states(&self, states: usize) -> Result<()> {
        Limit::MaxStates.check_against(self.max_states, states)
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

fn out_of_time(duration: Duration) -> Error {
    Limit::Timeout.reached_at(duration.as_secs_f64())
}

/// Room for recursion over [`MAX_DEPTH`] levels, and over a decision diagram's variables.
pub(crate) const STACK_BYTES: usize = 64 << 20;

/// Under a cap on address space, as schedulers set it, threads may reserve a quarter.
fn affordable_threads() -> usize {
    const MOST: usize = 1024;
    // Beside its stack, each thread gets an arena of the allocator's, which is as large.
    #[cfg(target_os = "linux")]
    if let Some(cap) = rustix::process::getrlimit(rustix::process::Resource::As).current {
        return (cap / 4 / (2 * STACK_BYTES as u64)).clamp(1, MOST as u64) as usize;
    }
    MOST
}

/// The error for input nested deeper than [`MAX_DEPTH`].
pub(crate) fn too_deep() -> Error {
    Error::input(format!("the input is nested more than {MAX_DEPTH} deep"))
        .with_help("flatten it, or split it into several parts")
}

/// Refuses brackets nested deeper than [`MAX_DEPTH`], in text that is kept as it is or read many times.
pub(crate) fn check_brackets(text: &str) -> Result<()> {
    let step = |depth: usize, byte| match byte {
        b'(' | b'[' | b'{' => (depth <= MAX_DEPTH).then_some(depth + 1),
        b')' | b']' | b'}' => Some(depth.saturating_sub(1)),
        _ => Some(depth),
    };
    if text.len() <= MAX_DEPTH || text.bytes().try_fold(0, step).is_some() { Ok(()) } else { Err(too_deep()) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_given_limit_on_states_holds_even_if_it_is_the_general_default() {
        let default = Limits::default();
        assert_eq!(default.with_default_max_states(7).max_states, 7);
        let given = default.clone().max_states(default.max_states);
        assert_eq!(given.with_default_max_states(7).max_states, default.max_states);
    }
}
