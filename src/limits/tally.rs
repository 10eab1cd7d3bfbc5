//! Counting the steps of a piece of work, so that budgets do not depend on the machine; and its statistics.

use std::fmt;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use serde::ser::{Serialize, Serializer};
use serde_json::json;

use super::Limits;
use crate::answer::count_json;
use crate::text::grouped;
use crate::{BigUint, Result, tuning};

/// A way to work through the states of a model. Both give the same verdicts, sets and counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Engine {
    /// One state after another, each with a set of products.
    #[default]
    Search,
    /// Sets of states and products together, as decision diagrams.
    Diagrams,
}

/// How the work under some [`Limits`] was done. See [`Limits::with_statistics`].
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Statistics {
    /// The engine that gave the answer.
    pub engine: Engine,
    /// The states of the largest model that was explored, or about as many as the largest search stored.
    pub states: Option<BigUint>,
    /// The work of that engine, by which refam chooses. It is the same on every machine.
    pub steps: u64,
    /// The time of each phase, in the order in which they first ended. One may be part of a later one.
    pub phases: Vec<(&'static str, Duration)>,
}

/// What the clones of one [`Limits`] count together, unless they are for another attempt.
#[derive(Debug)]
pub(super) struct Tally {
    steps: AtomicU64,
    budget: AtomicU64,
    uses_diagrams: AtomicBool,
    statistics: Mutex<Statistics>,
}

impl Default for Tally {
    fn default() -> Self {
        Self {
            steps: 0.into(),
            budget: u64::MAX.into(),
            uses_diagrams: false.into(),
            statistics: Mutex::default(),
        }
    }
}

impl Limits {
    /// Uses this engine wherever it can answer. By default, refam takes the one that needs fewer steps.
    ///
    /// ```
    /// use refam::{Engine, Limits, features::Scope, formats::Reader};
    ///
    /// let text = "var on : bool[80] = false \n initial s \n s -> s : flip(k: 0..79) do on[k] = !on[k]";
    /// let limits = Limits::default().engine(Engine::Diagrams).with_statistics();
    /// let found = Reader::new().parse("lamps.fam", text)?.inspect(&Scope::all(), &limits)?;
    /// assert_eq!(found.reachable_states, Some((1_u128 << 80).into()));
    /// assert_eq!(limits.statistics().engine, Engine::Diagrams);
    /// # Ok::<(), refam::Error>(())
    /// ```
    #[must_use]
    pub fn engine(self, engine: Engine) -> Self {
        Self { engine: Some(engine), ..self }
    }

    /// Keeps [`Limits::statistics`].
    #[must_use]
    pub fn with_statistics(self) -> Self {
        Self { keeps_statistics: true, ..self }
    }

    /// How the work under these limits and their clones was done so far.
    pub fn statistics(&self) -> Statistics {
        let engine = if self.tally.uses_diagrams.load(Relaxed) { Engine::Diagrams } else { Engine::Search };
        Statistics { engine, steps: self.steps(), ..self.notes().clone() }
    }

    pub(crate) fn keeps_statistics(&self) -> bool {
        self.keeps_statistics
    }

    pub(crate) fn uses_diagrams(&self) -> bool {
        self.engine == Some(Engine::Diagrams)
    }

    /// The same limits for one attempt of `engine`, which counts its own steps. Its time is up after `budget`.
    pub(crate) fn for_engine(&self, engine: Engine, budget: u64) -> Self {
        let tally = Arc::new(Tally { budget: budget.into(), ..Tally::default() });
        Self { engine: Some(engine), tally, ..self.clone() }
    }

    pub(crate) fn set_budget(&self, steps: u64) {
        self.tally.budget.store(steps, Relaxed);
    }

    pub(crate) fn is_over_budget(&self) -> bool {
        self.steps() > self.tally.budget.load(Relaxed)
    }

    /// Takes over the statistics of the `attempt` that gives the answer. That may keep its limits, so they lose
    /// their budget.
    pub(crate) fn adopt(&self, attempt: &Self) {
        attempt.set_budget(u64::MAX);
        let Statistics { engine, states, steps, phases } = attempt.statistics();
        self.tally.steps.fetch_add(steps, Relaxed);
        self.tally.uses_diagrams.fetch_or(engine == Engine::Diagrams, Relaxed);
        states.into_iter().for_each(|states| self.note_states(states));
        phases.into_iter().for_each(|(name, time)| self.note_phase(name, time));
    }

    /// The steps so far. One takes about as long as finding a transition does.
    pub(crate) fn steps(&self) -> u64 {
        self.tally.steps.load(Relaxed)
    }

    /// Counts work that takes as long as `steps`, and does a [`Limits::check`] now and then.
    #[inline]
    pub(crate) fn spend(&self, steps: usize) -> Result<()> {
        let (steps, between_checks) = (steps as u64, tuning::STEPS_BETWEEN_CHECKS as u64);
        let before = self.tally.steps.fetch_add(steps, Relaxed);
        if before % between_checks + steps < between_checks {
            return Ok(());
        }
        self.shared.steps.fetch_add(steps.max(between_checks), Relaxed);
        self.check()
    }

    pub(crate) fn note_diagrams(&self) {
        self.tally.uses_diagrams.store(true, Relaxed);
    }

    pub(crate) fn note_states(&self, states: impl Into<BigUint>) {
        if self.keeps_statistics {
            let known = &mut self.notes().states;
            *known = known.take().max(Some(states.into()));
        }
    }

    pub(super) fn note_phase(&self, name: &'static str, time: Duration) {
        if self.keeps_statistics {
            let phases = &mut self.notes().phases;
            match phases.iter_mut().find(|phase| phase.0 == name) {
                Some((_, known)) => *known += time,
                None => phases.push((name, time)),
            }
        }
    }

    fn notes(&self) -> MutexGuard<'_, Statistics> {
        self.tally.statistics.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl fmt::Display for Statistics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "engine: {}", format!("{:?}", self.engine).to_lowercase())?;
        if let Some(states) = &self.states {
            writeln!(f, "states: {}", grouped(states))?;
        }
        writeln!(f, "steps: {}", grouped(self.steps))?;
        self.phases.iter().try_for_each(|(name, time)| writeln!(f, "{name}: {:.3} s", time.as_secs_f64()))
    }
}

impl Serialize for Statistics {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let phases =
            self.phases.iter().map(|(name, time)| json!({"name": name, "seconds": time.as_secs_f64()}));
        let (state_count, phases) = (count_json(self.states.as_ref()), Vec::from_iter(phases));
        json!({"engine": self.engine, "state_count": state_count, "steps": self.steps, "phases": phases})
            .serialize(serializer)
    }
}
