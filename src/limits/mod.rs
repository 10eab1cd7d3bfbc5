//! Bounds on time, states, memory and threads, shared by all long work.

mod memory;
mod nesting;
mod system;
mod table;
mod tally;
mod threads;

use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use crate::{Error, ErrorKind, Result, Setting, tuning};
pub(crate) use nesting::{MAX_DEPTH, check_brackets, too_deep};
pub use table::Limit;
pub use tally::{Engine, Statistics};

/// The stack of each thread: room for recursion over [`MAX_DEPTH`] levels, and over a decision diagram's
/// variables.
pub(crate) const STACK_BYTES: usize = 64 << 20;

/// How much work refam may do. Reaching a [`Limit`] is an [`Error`], never a verdict.
///
/// ```
/// use std::time::Duration;
///
/// let limits = refam::Limits::default().timeout(Duration::from_secs(60)).threads(1);
/// assert_eq!(limits.progress().states, 0);
/// ```
#[derive(Clone, Debug)]
pub struct Limits {
    deadline: Option<Deadline>,
    pub(crate) max_states: usize,
    /// Whether the user has chosen `max_states`, which then holds also where the default is lower.
    is_max_states_given: bool,
    max_memory: Option<u64>,
    pub(crate) max_nodes: usize,
    /// The most nodes of the diagrams for sets of states.
    pub(crate) max_state_nodes: usize,
    /// `None` leaves the choice to refam.
    pub(crate) engine: Option<Engine>,
    /// The steps that a search has before diagrams are tried too.
    pub(crate) head_start: u64,
    /// See [`Limits::largest_budget`].
    largest_budget: u64,
    keeps_statistics: bool,
    pub(crate) projection: Projection,
    pub(crate) states_of_a_small_model: usize,
    threads: Option<usize>,
    shared: Arc<Shared>,
    tally: Arc<tally::Tally>,
}

#[derive(Clone, Copy, Debug)]
struct Deadline {
    end: Instant,
    timeout: Duration,
}

/// What the clones of one [`Limits`] have in common.
#[derive(Debug, Default)]
struct Shared {
    steps: AtomicU64,
    states: AtomicUsize,
    activity: Mutex<Activity>,
    memory: memory::Meter,
}

/// What the work has said about itself.
#[derive(Debug, Default)]
struct Activity {
    phase: Option<&'static str>,
    advice: Option<&'static str>,
}

/// How far the work under some [`Limits`] has come. Another thread can ask a clone of them at any time.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Progress {
    /// What is being done, such as `reading` or `exploring`.
    pub phase: &'static str,
    /// About how many states the largest search of this phase stores.
    pub states: usize,
    /// The steps of all work so far. They have no unit, and only show that it goes on.
    pub steps: u64,
    /// The bytes of physical memory that the process uses. Only Linux tells.
    pub memory: Option<u64>,
}

/// The methods for finding which values of the features in use belong to a valid product. Each is tried if
/// those before it take too long.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Projection {
    /// Builds a decision diagram of the whole feature model, and quantifies the other features away.
    Whole,
    /// Eliminates the other features from the clauses, by resolution.
    Resolution,
    /// Lists the valid values with the SAT solver.
    Enumeration,
    /// Projects nothing, and asks the SAT solver whether each set has a valid product.
    Solver,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            deadline: None,
            max_states: Self::DEFAULT_MAX_STATES,
            is_max_states_given: false,
            max_memory: None,
            max_nodes: Limit::BddNodes.most(),
            max_state_nodes: Limit::StateNodes.most(),
            engine: None,
            head_start: tuning::HEAD_START_OF_A_SEARCH,
            largest_budget: u64::MAX,
            keeps_statistics: false,
            projection: Projection::Whole,
            states_of_a_small_model: tuning::STATES_OF_A_SMALL_MODEL,
            threads: None,
            shared: Arc::default(),
            tally: Arc::default(),
        }
    }
}

impl Limits {
    pub(crate) const DEFAULT_MAX_STATES: usize = 50_000_000;

    /// Stops all work once `timeout` has passed from now. There is no timeout by default.
    #[must_use]
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.deadline = Instant::now().checked_add(timeout).map(|end| Deadline { end, timeout });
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

    /// Stops all work once the process uses more than these `bytes` of physical memory.
    ///
    /// By default, work stops while it could still double within the memory of the machine, of its control
    /// group and of `ulimit`. Either way, memory is measured on Linux only.
    #[must_use]
    pub fn max_memory(mut self, bytes: u64) -> Self {
        self.max_memory = Some(bytes);
        self
    }

    /// Uses at most this many threads. The default is one for each core.
    #[must_use]
    pub fn threads(mut self, threads: usize) -> Self {
        self.threads = Some(threads.max(1));
        self
    }

    /// Lowers the limit on decision diagram nodes, so that tests can reach it with small models.
    #[doc(hidden)]
    #[must_use]
    pub fn max_nodes(self, nodes: usize) -> Self {
        Self { max_nodes: nodes.min(self.max_nodes), ..self }
    }

    /// As [`Limits::max_nodes`], for sets of states.
    #[doc(hidden)]
    #[must_use]
    pub fn max_state_nodes(self, nodes: usize) -> Self {
        Self { max_state_nodes: nodes.min(self.max_state_nodes), ..self }
    }

    /// Lets the two engines compete from the first step, so that tests can reach that with small models.
    #[doc(hidden)]
    #[must_use]
    pub fn without_head_start(self) -> Self {
        Self { head_start: 0, ..self }
    }

    /// Lets diagrams turn to their next method after at most this many `steps`, so that tests can reach the fallbacks
    /// with small models.
    #[doc(hidden)]
    #[must_use]
    pub fn largest_budget(self, steps: u64) -> Self {
        Self { largest_budget: steps, ..self }
    }

    /// The steps after which diagrams turn to their next method, where these are the `usual` ones.
    pub(crate) fn budget(&self, usual: u64) -> u64 {
        usual.min(self.largest_budget)
    }

    /// Skips the methods before `projection`, so that tests can reach the fallbacks with small models.
    #[doc(hidden)]
    #[must_use]
    pub fn projection(self, projection: Projection) -> Self {
        Self { projection, ..self }
    }

    /// Takes no model for small, so that tests can reach the methods for large models with small ones.
    #[doc(hidden)]
    #[must_use]
    pub fn on_demand(self) -> Self {
        Self { states_of_a_small_model: 0, ..self }
    }

    /// How far the work under these limits and their clones has come.
    pub fn progress(&self) -> Progress {
        Progress {
            phase: self.activity().phase.unwrap_or("working"),
            states: self.shared.states.load(Ordering::Relaxed),
            steps: self.shared.steps.load(Ordering::Relaxed),
            memory: system::Usage::measure().map(|usage| usage.resident),
        }
    }

    /// Names the phase that [`Limits::progress`] shows until the result is dropped, as in `"exploring"`.
    pub(crate) fn phase(&self, name: &'static str) -> Phase {
        let outer = self.activity().phase.replace(name);
        self.shared.states.store(0, Ordering::Relaxed);
        Phase { limits: self.clone(), name, start: Instant::now(), outer }
    }

    /// Says how to make the model smaller that is now growing, in case that states or memory run out anywhere.
    pub(crate) fn advise(&self, advice: &'static str) {
        self.activity().advice = Some(advice);
    }

    fn activity(&self) -> MutexGuard<'_, Activity> {
        self.shared.activity.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn given_max_states(&self) -> Option<usize> {
        self.is_max_states_given.then_some(self.max_states)
    }

    /// The limits for a search that has a lower default for its states.
    pub(crate) fn with_default_max_states(&self, states: usize) -> Self {
        Self { max_states: self.given_max_states().unwrap_or(states), ..self.clone() }
    }

    /// Whether the time is up.
    pub(crate) fn expired(&self) -> bool {
        self.check_time().is_err()
    }

    /// Fails once the time is up.
    pub(crate) fn check_time(&self) -> Result<()> {
        match self.deadline {
            Some(deadline) if Instant::now() >= deadline.end => Err(deadline.reached()),
            // The other engine has answered, and whoever set the budget drops this error.
            _ if self.is_over_budget() => Err(Limit::Timeout.reached()),
            _ => Ok(()),
        }
    }

    /// Fails once the time is up, or memory is short.
    pub(crate) fn check(&self) -> Result<()> {
        self.check_time()?;
        self.shared.memory.check_if_due(self.max_memory).map_err(|limit| self.with_advice(limit))
    }

    /// Fails once only the time is left that is kept for explaining a failure.
    pub(crate) fn check_reserve(&self) -> Result<()> {
        let Some(deadline) = self.deadline else { return Ok(()) };
        let left = deadline.end.saturating_duration_since(Instant::now());
        if left <= deadline.timeout / tuning::RESERVE_DIVISOR { Err(deadline.reached()) } else { Ok(()) }
    }

    /// The same limits, but the time is up where [`Limits::check_reserve`] would fail.
    pub(crate) fn without_reserve(&self) -> Self {
        let earlier = |deadline: Deadline| Deadline {
            end: deadline.end - deadline.timeout / tuning::RESERVE_DIVISOR,
            ..deadline
        };
        Self { deadline: self.deadline.map(earlier), ..self.clone() }
    }

    /// [`Limits::check`] for hot loops: given a counter that rises by one, it checks now and then.
    #[inline]
    pub(crate) fn tick(&self, step: usize) -> Result<()> {
        if step % tuning::STEPS_BETWEEN_CHECKS != tuning::STEPS_BETWEEN_CHECKS - 1 {
            return Ok(());
        }
        self.spend(tuning::STEPS_BETWEEN_CHECKS)
    }

    /// Fails if a search that now stores `states` states may not grow further.
    #[inline]
    pub(crate) fn check_states(&self, states: usize) -> Result<()> {
        Limit::MaxStates.check_against(self.max_states, states).map_err(|limit| self.with_advice(limit))?;
        // One step can find many states, so ticks alone may come too rarely.
        if states < self.shared.states.load(Ordering::Relaxed) + tuning::STEPS_BETWEEN_CHECKS {
            return Ok(());
        }
        self.shared.states.store(states, Ordering::Relaxed);
        self.check()
    }

    /// Fails unless there is room for `bytes` more. For work that allocates much at once, out of proportion
    /// to what it holds already.
    pub(crate) fn check_room(&self, bytes: usize) -> Result<()> {
        if (bytes as u64) < tuning::UNCHECKED_ALLOCATION {
            return Ok(());
        }
        self.shared.memory.check(bytes as u64, self.max_memory).map_err(|limit| self.with_advice(limit))
    }

    /// The bytes that the process may still map, if `ulimit` bounds them.
    pub(crate) fn spare_address_space(&self) -> u64 {
        let (caps, usage) = (system::Ulimits::read(), system::Usage::measure);
        let of_all = caps.address_space.and_then(|cap| Some(cap.saturating_sub(usage()?.address_space)));
        let of_data = caps.data.and_then(|cap| Some(cap.saturating_sub(usage()?.data)));
        of_all.into_iter().chain(of_data).min().unwrap_or(u64::MAX)
    }

    /// For a thread that watches the work. Some work, such as parsing XML, cannot look at its limits.
    ///
    /// # Errors
    /// If the process is so far beyond the limit on memory that it should be ended.
    pub fn check_memory_overrun(&self) -> Result<()> {
        self.shared.memory.check_overrun(self.max_memory).map_err(|limit| self.with_advice(limit))
    }

    #[cold]
    pub(crate) fn with_advice(&self, limit: Error) -> Error {
        let Some(advice) = self.activity().advice else { return limit };
        if limit.kind() == ErrorKind::Limit(Limit::MaxStates) {
            limit.with_help(format!("{advice}, or raise {}", Setting::MaxStates))
        } else {
            limit.with_help(format!("{advice}, or allow more memory (see {})", Setting::MaxMemory))
        }
    }
}

impl Deadline {
    fn reached(self) -> Error {
        Limit::Timeout.reached_at(self.timeout.as_secs_f64())
    }
}

/// A phase of the work. Dropping it goes back to the phase around it.
#[must_use = "the phase ends when this is dropped"]
pub(crate) struct Phase {
    limits: Limits,
    name: &'static str,
    start: Instant,
    outer: Option<&'static str>,
}

impl Drop for Phase {
    fn drop(&mut self) {
        self.limits.activity().phase = self.outer;
        self.limits.note_phase(self.name, self.start.elapsed());
        if let (states @ 1.., false) =
            (self.limits.shared.states.load(Ordering::Relaxed), self.limits.uses_diagrams())
        {
            self.limits.note_states(states);
        }
    }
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
