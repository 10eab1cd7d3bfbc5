//! The limit on memory: stopping in good order, while the next allocation would still succeed.
//!
//! A failed allocation aborts the process, and a full machine kills it, so the limit must come first.
//! What the work has added to the process is its *growth*. The invariant is that, after a check has passed,
//! all containers of the work could double at once:
//!
//! - A full `Vec` takes twice its address space. It is remapped and not copied, so it takes no more
//!   physical memory until it is filled, which later checks see.
//! - A full hash table builds one of twice its size beside itself, in both kinds of memory.
//!
//! Tables are at most about a third of any search, which gives the two factors in `tuning`. The same room
//! serves a later phase that allocates its arrays for all states at once.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Instant;

use super::STACK_BYTES;
use super::system::{self, Ulimits, Usage};
use crate::text::megabytes;
use crate::{Error, Limit, Result, tuning};

/// Measures the process, rarely enough to cost nothing.
#[derive(Debug)]
pub(super) struct Meter {
    created: Instant,
    /// When the next measurement is due, in microseconds after `created`.
    due: AtomicU64,
    /// Set by the first measurement.
    levels: OnceLock<Mutex<Levels>>,
}

/// Amounts of resident memory, in bytes.
#[derive(Debug)]
struct Levels {
    /// At the first measurement. That much belongs to the program around the work, and will not double.
    baseline: u64,
    /// Up to this much passes without asking the system what is free, which takes a dozen files.
    granted: u64,
    was_reached: bool,
}

/// What the system allows the process.
#[derive(Clone, Copy, Debug, Default)]
struct Allowance {
    ulimits: Ulimits,
    free_on_machine: Option<u64>,
    free_in_cgroup: Option<u64>,
}

/// One of the system's bounds.
#[derive(Clone, Copy, Debug)]
struct Ceiling {
    /// Completes "the 100 MB that ...".
    source: &'static str,
    bytes: u64,
    /// The largest growth that could still double below the ceiling.
    safe_growth: u64,
}

impl Default for Meter {
    fn default() -> Self {
        let due = AtomicU64::new(tuning::MICROSECONDS_BETWEEN_MEASUREMENTS);
        Self { created: Instant::now(), due, levels: OnceLock::new() }
    }
}

impl Meter {
    /// As [`Meter::check`], but passes at once if the last measurement passed a moment ago.
    pub fn check_if_due(&self, given: Option<u64>) -> Result<()> {
        let now = self.created.elapsed().as_micros() as u64;
        if now < self.due.load(Ordering::Relaxed) {
            return Ok(());
        }
        self.check(0, given)?;
        self.due.store(now + tuning::MICROSECONDS_BETWEEN_MEASUREMENTS, Ordering::Relaxed);
        Ok(())
    }

    /// Fails if the process, with `more` bytes, is beyond the `given` limit, or else beyond what is safe.
    #[cold]
    pub fn check(&self, more: u64, given: Option<u64>) -> Result<()> {
        let Some(usage) = Usage::measure() else { return Ok(()) };
        let mut levels = self.levels(usage);
        let outcome = levels.grant(usage.resident.saturating_add(more), usage, given);
        if outcome.is_err() && !levels.was_reached {
            // A search may have found a failure, and describing that takes a little more than it leaves behind.
            levels.was_reached = true;
            levels.granted = usage.resident + usage.resident / tuning::MEMORY_GRACE_DIVISOR;
        }
        outcome
    }

    /// Fails if the process is far beyond the limit, as it gets in work that never checks.
    pub fn check_overrun(&self, given: Option<u64>) -> Result<()> {
        let Some(usage) = Usage::measure() else { return Ok(()) };
        let mut levels = self.levels(usage);
        let growth = usage.resident.saturating_sub(levels.baseline);
        let discounted = levels.baseline + (growth as f64 / tuning::MEMORY_OVERRUN) as u64;
        levels.grant(discounted, usage, given)
    }

    fn levels(&self, usage: Usage) -> MutexGuard<'_, Levels> {
        let first = || Mutex::new(Levels { baseline: usage.resident, granted: 0, was_reached: false });
        self.levels.get_or_init(first).lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Levels {
    /// Fails if `wanted` bytes of resident memory are too many.
    fn grant(&mut self, wanted: u64, usage: Usage, given: Option<u64>) -> Result<()> {
        // What the work has freed, other processes may take.
        self.granted = self.granted.min(usage.resident + tuning::LARGEST_MEMORY_GRANT);
        if wanted <= self.granted {
            return Ok(());
        }
        if let Some(most) = given {
            return if wanted <= most { Ok(()) } else { Err(Limit::Memory.reached_at(megabytes(most))) };
        }
        let growth = wanted.saturating_sub(self.baseline);
        if growth <= tuning::ALWAYS_SAFE_GROWTH {
            return Ok(());
        }
        let Some(ceiling) = Allowance::read().tightest(usage, self.baseline) else { return Ok(()) };
        let Some(left) = ceiling.safe_growth.checked_sub(growth) else {
            return Err(ceiling.reached(wanted.max(usage.resident)));
        };
        self.granted = wanted + left / tuning::MEMORY_GRANT_DIVISOR;
        Ok(())
    }
}

impl Allowance {
    fn read() -> Self {
        Self {
            ulimits: Ulimits::read(),
            free_on_machine: system::free_on_machine(),
            free_in_cgroup: system::free_in_cgroup(),
        }
    }

    fn tightest(self, usage: Usage, baseline: u64) -> Option<Ceiling> {
        let growth = usage.resident.saturating_sub(baseline);
        let physical = |source, free: u64| Ceiling {
            source,
            bytes: free.saturating_add(usage.resident),
            safe_growth: (free.saturating_add(growth) as f64 / tuning::PHYSICAL_ROOM_TO_DOUBLE) as u64,
        };
        // Mapped memory that is neither used nor a stack is the spare capacity of containers, which the
        // factor covers. They are at least half full, so any more of it is something else.
        let stacks = usage.threads.saturating_sub(1) * STACK_BYTES as u64;
        let spare_capacity = usage.data.saturating_sub(growth + stacks).min(growth);
        let mapped = |source, cap: u64, used: u64| {
            let fixed = used.saturating_sub(growth + spare_capacity);
            let safe_growth = (cap.saturating_sub(fixed) as f64 / tuning::ADDRESS_ROOM_TO_DOUBLE) as u64;
            Ceiling { source, bytes: cap, safe_growth }
        };
        let ceilings = [
            self.free_on_machine.map(|free| physical("the machine has available", free)),
            self.free_in_cgroup.map(|free| physical("the control group allows", free)),
            self.ulimits.address_space.map(|cap| mapped("`ulimit -v` allows", cap, usage.address_space)),
            self.ulimits.data.map(|cap| mapped("`ulimit -d` allows", cap, usage.data)),
        ];
        ceilings.into_iter().flatten().min_by_key(|ceiling| ceiling.safe_growth)
    }
}

impl Ceiling {
    fn reached(self, needed: u64) -> Error {
        let (needed, bytes, source) = (megabytes(needed), megabytes(self.bytes), self.source);
        Limit::Memory.reached().with_message(format!(
            "reached the limit on memory: the work needs {needed}, and its next step might not fit in the \
             {bytes} that {source}"
        ))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const MB: u64 = 1_000_000;

    /// A process of two threads whose containers hold `growth`, with `spare` capacity.
    fn usage(baseline: u64, growth: u64, spare: u64) -> Usage {
        let data = baseline + growth + spare + STACK_BYTES as u64;
        Usage { resident: baseline + growth, address_space: data + 100 * MB, data, threads: 2 }
    }

    #[test]
    fn containers_can_double_below_a_cap_however_full_they_are() {
        let ulimits = Ulimits { address_space: Some(2000 * MB), data: None };
        for spare in [0, 100 * MB, 300 * MB] {
            let ceiling =
                Allowance { ulimits, ..Allowance::default() }.tightest(usage(0, 300 * MB, spare), 0);
            let safe = ceiling.unwrap().safe_growth;
            let doubled_beside_a_table = usage(0, safe, safe + safe / 3).address_space;
            assert!((1900 * MB..=2000 * MB).contains(&doubled_beside_a_table), "{safe} with {spare}");
        }
    }

    #[test]
    fn the_memory_of_the_program_around_the_work_needs_no_room_to_double() {
        let allowance = Allowance {
            free_on_machine: Some(9000 * MB),
            free_in_cgroup: Some(700 * MB),
            ..Allowance::default()
        };
        let ceiling = allowance.tightest(usage(20_000 * MB, 100 * MB, 0), 20_000 * MB).unwrap();
        assert!(ceiling.source.contains("control group"));
        assert!((400 * MB..500 * MB).contains(&ceiling.safe_growth), "{ceiling:?}");
    }
}
