//! Testing online: a random walk through the model, with each step judged as it happens.

mod coverage;
mod guide;
mod judge;
mod lookahead;
mod route;
mod shrink;

use std::sync::Arc;
use std::time::Instant;

use serde::Serialize;

use super::driver::{Driver, Halt};
use super::oracle::Oracle;
use super::product::ProductModel;
use super::store::Attempted;
use super::{Outcome, Runner, Stop, System, Verdict};
use crate::suite::Test;
use crate::{Result, tuning};
use guide::Guide;
use judge::{Failure, Judge};

/// How long a random walk is, and how it makes its choices.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Walk {
    /// The steps in all, not counting resets.
    pub steps: usize,
    /// The seed of its choices.
    pub seed: u64,
    /// The most steps between two resets. It is never more than a million.
    pub max_length: usize,
    /// How often a failure may be replayed to make it shorter. The default is 1,000.
    pub max_replays: usize,
}

impl Walk {
    /// What a walk's outcomes have in place of a test's id.
    pub const ID: &'static str = "random";

    /// A walk of so many steps.
    pub fn new(steps: usize, seed: u64) -> Self {
        Self { steps, seed, max_length: usize::MAX, max_replays: 1000 }
    }
}

/// What a random walk did and found.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct WalkReport {
    /// The seed that repeats it.
    pub seed: u64,
    /// The steps that it took, up to any failure.
    pub steps: usize,
    /// The written transitions that the model can have taken along with it.
    pub covered: usize,
    /// The written transitions that the product can reach, or all that it has if it is too large to tell.
    pub total: usize,
    /// A test for the suite that shows the failure, made as short as replays could make it.
    pub test: Option<Test>,
    /// An outcome for each error on the way, and then the walk's own.
    #[serde(skip)]
    pub outcomes: Vec<Outcome>,
}

impl WalkReport {
    /// Whether no step was taken, since the journal has the verdict of the same walk.
    pub fn is_resumed(&self) -> bool {
        self.outcomes.iter().any(|outcome| outcome.resumed)
    }

    fn empty(seed: u64) -> Self {
        Self { seed, steps: 0, covered: 0, total: 0, test: None, outcomes: Vec::new() }
    }
}

/// A walk under way, which outlasts the adapter's errors.
struct Progress {
    walk: Walk,
    guide: Guide,
    steps: usize,
    /// The first inconclusive step. After one, the walk goes on from a reset.
    inconclusive: Option<Halt>,
}

impl Progress {
    /// Walks until a step fails, or no steps are left.
    fn advance(&mut self, judge: &mut Judge, stop: &Stop) -> Result<Option<Failure>, Halt> {
        while self.steps < self.walk.steps {
            if let Some(failure) = self.walk_from_reset(judge, stop)? {
                return Ok(Some(failure));
            }
        }
        Ok(None)
    }

    /// Resets the system, and takes at least one step.
    fn walk_from_reset(&mut self, judge: &mut Judge, stop: &Stop) -> Result<Option<Failure>, Halt> {
        if judge.oracle.has_many_actions() {
            judge.oracle.forget_everything()?;
        }
        judge.reset()?;
        let most = self.walk.max_length.clamp(1, tuning::LONGEST_WALK).min(self.walk.steps - self.steps);
        for length in 0..most {
            if self.steps.is_multiple_of(tuning::STEPS_PER_STOP_CHECK) && stop.is_due() {
                return Err(Halt::Stopped);
            }
            let stimulus = match self.guide.next(&mut judge.oracle, &judge.coverage, judge.node) {
                Some(stimulus) => stimulus,
                None if length == 0 => self.guide.probe(),
                None => break,
            };
            self.steps += 1;
            if let Err(halt) = judge.apply(stimulus) {
                match halt.verdict() {
                    Some(Verdict::Failed) => return Ok(Some(judge.failure(stimulus, halt)?)),
                    Some(Verdict::Inconclusive) => self.inconclusive.get_or_insert(halt),
                    _ => return Err(halt),
                };
                break;
            }
            if judge.oracle.has_many_actions() {
                break;
            }
        }
        Ok(None)
    }
}

impl Runner<'_> {
    /// Walks the model and the system together, towards what has not been tried, until a step fails.
    ///
    /// ```
    /// use refam::run::{Runner, Simulator, Walk};
    ///
    /// let text = "features Tea \n initial s \n s -> t : pay \n t -> s : water \n t -> s : tea [Tea]";
    /// let model = refam::formats::Reader::new().parse("drinks.fam", text)?;
    /// let (with, without) = (model.features().product(["Tea"])?, model.features().product([""; 0])?);
    /// let mut system = Simulator::new(&model, &with, 0);
    /// let report = Runner::new(&model, &without).walk(Walk::new(100, 0), &mut system)?;
    /// assert_eq!(report.test.unwrap().to_string(), "pay, then refuses tea");
    /// # Ok::<(), refam::Error>(())
    /// ```
    ///
    /// # Errors
    /// As [`Runner::run`].
    pub fn walk(&mut self, walk: Walk, system: &mut dyn System) -> Result<WalkReport> {
        let (id, attempted) = (Arc::from(Walk::ID), Attempted::Walk(walk));
        let (mut start, mut report) = (Instant::now(), WalkReport::empty(walk.seed));
        if let Some(earlier) = self.resumed_walk(walk, system)? {
            report.outcomes.push(self.conclude(None, earlier, start, system)?);
            return Ok(report);
        }
        let mut judge = match ProductModel::new(self.model, self.product, &self.limits).and_then(Oracle::new)
        {
            Ok(oracle) => Judge::new(oracle, Driver::new(system, self.timeouts)),
            Err(error) => {
                let outcome = self.outcome_of(&id, error.into())?;
                report.outcomes.push(self.conclude(Some(attempted), outcome, start, system)?);
                return Ok(report);
            }
        };
        let mut progress =
            Progress { walk, guide: Guide::new(self.model, walk.seed), steps: 0, inconclusive: None };
        let end = loop {
            if let Some(reason) = self.reason_to_end() {
                break Err(Halt::because(Verdict::NotRun, reason));
            }
            match progress.advance(&mut judge, &self.stop) {
                Err(halt) if halt.verdict() == Some(Verdict::Error) => {
                    let outcome = self.outcome_of(&id, halt)?;
                    report.outcomes.push(self.conclude(
                        Some(attempted),
                        outcome,
                        start,
                        judge.driver.system,
                    )?);
                    start = Instant::now();
                }
                end => break end,
            }
        };
        let coverage = judge.coverage.clone();

        // A walk that has had an error must not replace it by going on to the end.
        let mut is_to_be_recorded = report.outcomes.is_empty();
        let halt = match end {
            Ok(Some(failure)) => {
                // Shrinking may take long, and the run may be killed meanwhile.
                let outcome = self.outcome_of(&id, failure.halt.clone())?;
                self.record(attempted, &outcome, judge.driver.system)?;
                let length = failure.path.len();
                let shortest = shrink::shrink(failure, &mut judge, walk.max_replays, &self.stop);
                is_to_be_recorded = shortest.path.len() < length;
                report.test = Some(shortest.test);
                Some(shortest.halt)
            }
            Ok(None) => progress.inconclusive,
            Err(halt) => Some(halt),
        };
        let outcome = match halt {
            Some(halt) => self.outcome_of(&id, halt)?,
            None => Outcome::new(&id, Verdict::Passed, None),
        };
        report.outcomes.push(self.conclude(
            is_to_be_recorded.then_some(attempted),
            outcome,
            start,
            judge.driver.system,
        )?);
        drop(judge);
        let total = coverage.total(self.model, self.product, &self.limits);
        Ok(WalkReport { steps: progress.steps, covered: coverage.count(), total, ..report })
    }

    /// The outcome that the journal has for `walk`, if that is to stand.
    fn resumed_walk(&mut self, walk: Walk, system: &mut dyn System) -> Result<Option<Outcome>> {
        let Some(session) = &mut self.session else { return Ok(None) };
        let (real, simulated) = (session.resumed_walk(walk, false)?, session.resumed_walk(walk, true)?);
        if real.is_none() && simulated.is_none() {
            return Ok(None);
        }
        // Only a system that has started says whether it is simulated. If it cannot start, the walk says why.
        if self.reason_to_end().is_none() && system.start().is_err() {
            return Ok(None);
        }
        Ok(if system.is_simulated() { simulated } else { real })
    }
}
