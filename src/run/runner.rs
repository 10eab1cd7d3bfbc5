//! Running tests on one product.

use std::sync::Arc;
use std::time::Instant;

use super::driver::{Driver, Halt};
use super::perform::Performed;
use super::product::ProductModel;
use super::store::{Attempted, Session};
use super::{Journal, Outcome, Stop, System, Timeouts, Verdict};
use crate::features::Product;
use crate::model::Model;
use crate::suite::Test;
use crate::suite::procedure::Procedure;
use crate::{ErrorKind, Limit, Limits, Result, Setting, tuning};

/// Runs tests on one product of a system, and judges every step against the model.
///
/// ```
/// use refam::run::{Runner, Simulator, Verdict};
/// use refam::suite::{Ending, Step, Test};
///
/// let text = "features Tea \n initial idle \n idle -> idle : tea [Tea]";
/// let model = refam::formats::Reader::new().parse("drinks.fam", text)?;
/// let (with, without) = (model.features().product(["Tea"])?, model.features().product([""; 0])?);
/// let tests = [Test::new([Step::new("tea")], Ending::Open)];
/// let outcomes = Runner::new(&model, &with).run(&tests, &mut Simulator::new(&model, &without, 0))?;
/// assert_eq!(outcomes[0].verdict, Verdict::Failed);
/// # Ok::<(), refam::Error>(())
/// ```
pub struct Runner<'a> {
    pub(super) model: &'a Model,
    pub(super) product: &'a Product,
    pub(super) timeouts: Timeouts,
    pub(super) stop: Stop,
    pub(super) limits: Limits,
    pub(super) session: Option<Session<'a>>,
    attempts: usize,
    max_errors: usize,
    errors: usize,
    has_failure: bool,
    listener: Box<dyn FnMut(&Outcome) + 'a>,
}

impl<'a> Runner<'a> {
    /// A runner with the default timeouts and limits, which stores nothing.
    pub fn new(model: &'a Model, product: &'a Product) -> Self {
        Self {
            model,
            product,
            timeouts: Timeouts::default(),
            stop: Stop::default(),
            limits: Limits::default(),
            session: None,
            attempts: tuning::ATTEMPTS_AT_A_TEST,
            max_errors: 3,
            errors: 0,
            has_failure: false,
            listener: Box::new(|_| {}),
        }
    }

    /// Sets the timeouts for outputs, for quiescence and for a whole test.
    #[must_use]
    pub fn timeouts(mut self, timeouts: Timeouts) -> Self {
        self.timeouts = timeouts;
        self
    }

    /// Ends the run once `stop` is due.
    #[must_use]
    pub fn stop(mut self, stop: &Stop) -> Self {
        self.stop = stop.clone();
        self
    }

    /// Bounds the model's states that the runner keeps track of.
    #[must_use]
    pub fn limits(mut self, limits: &Limits) -> Self {
        self.limits = limits.clone();
        self
    }

    /// Tries a test up to this often while the system's own choices leave it inconclusive. The default is 5.
    #[must_use]
    pub fn attempts(mut self, attempts: usize) -> Self {
        self.attempts = attempts;
        self
    }

    /// Ends the run once this many tests have had an error. The default is 3.
    #[must_use]
    pub fn max_errors(mut self, errors: usize) -> Self {
        self.max_errors = errors.max(1);
        self
    }

    /// Says whether another product has failed before this one. No limit may then hide that failure.
    #[must_use]
    pub fn after_failure(mut self, has_failure: bool) -> Self {
        self.has_failure = has_failure;
        self
    }

    /// Records each outcome in `journal`, and skips the tests that it has a result for.
    /// All features of the product must be as the user means them.
    ///
    /// # Errors
    /// If the journal has a plan that lacks the product.
    pub fn journal(mut self, journal: &'a mut Journal<'_>) -> Result<Self> {
        self.session = Some(journal.session(self.product)?);
        Ok(self)
    }

    /// Shows each outcome to `listener` as soon as it is known.
    #[must_use]
    pub fn listener(mut self, listener: impl FnMut(&Outcome) + 'a) -> Self {
        self.listener = Box::new(listener);
        self
    }

    /// Runs those of `tests` that apply to the product and are not external, in order.
    ///
    /// # Errors
    /// If the adapter cannot be started or drives another product or build, if the journal's
    /// file cannot be used, if a step of the model goes wrong, or if a limit is reached before any failure.
    pub fn run<'t>(
        &mut self,
        tests: impl IntoIterator<Item = &'t Test>,
        system: &mut dyn System,
    ) -> Result<Vec<Outcome>> {
        let mut product = ProductModel::new(self.model, self.product, &self.limits);
        let mut outcomes = Vec::new();
        for test in tests {
            if test.external.is_some() || !test.is_allowed(self.product) {
                continue;
            }
            let start = Instant::now();
            let (attempted, ending) = match prepare(&mut product, test) {
                Ok(Some(product)) => (Some(Attempted::Test(test)), self.decide(test, product, system)),
                Ok(None) => continue,
                // Only a test that is known to apply can be recorded.
                Err(error) => (None, Err(error.into())),
            };
            let outcome = ending.or_else(|halt| self.outcome_of(&test.id, halt))?;
            outcomes.push(self.conclude(attempted, outcome, start, system)?);
        }
        // A shard that had nothing left to record must not look as if it were missing.
        if self.session.as_ref().is_some_and(Session::is_shard) && !self.stop.is_due() {
            if outcomes.is_empty()
                && let Err(cause) = system.start()
            {
                outcomes.push(self.outcome_of(&"start".into(), cause.into())?);
            } else if let Some(session) = &mut self.session {
                session.begin(system.is_simulated());
            }
        }
        if let Some(session) = &mut self.session {
            session.commit()?;
        }
        Ok(outcomes)
    }

    /// The outcome of a test that applies: a stored one if that stands, and else that of running it.
    fn decide(
        &mut self,
        test: &Test,
        product: &mut ProductModel,
        system: &mut dyn System,
    ) -> Result<Outcome, Halt> {
        let reason_to_end = self.reason_to_end();
        if reason_to_end.is_none() {
            system.start()?;
        }
        if let Some(session) = &mut self.session
            && let Some(earlier) = session.resumed(test, system.is_simulated())?
        {
            return Ok(earlier);
        }
        if let Some(reason) = reason_to_end {
            return Err(Halt::because(Verdict::NotRun, reason));
        }
        if let Some(session) = &mut self.session {
            if let Some(reused) = session.reused(test, system.is_simulated())? {
                return Ok(reused);
            }
            session.commit()?;
        }
        Ok(self.attempt(test, product, system)?)
    }

    /// The outcome of the last attempt at `test`. The earlier ones were inconclusive, and are recorded here.
    fn attempt(
        &mut self,
        test: &Test,
        product: &mut ProductModel,
        system: &mut dyn System,
    ) -> Result<Outcome> {
        let procedure = Procedure::new(&mut product.walker(), test, true)?;
        let mut attempts = 1;
        loop {
            let outcome = match Driver::new(system, self.timeouts).perform(&procedure, product) {
                Ok(Performed::OtherChoice(halt)) if attempts < self.attempts && !self.stop.is_due() => {
                    self.record(Attempted::Test(test), &self.outcome_of(&test.id, halt)?, system)?;
                    attempts += 1;
                    continue;
                }
                Ok(Performed::Passed) => Outcome::new(&test.id, Verdict::Passed, None),
                Ok(Performed::OtherChoice(halt)) | Err(halt) => self.outcome_of(&test.id, halt)?,
            };
            return Ok(Outcome { attempts: (attempts > 1).then_some(attempts), ..outcome });
        }
    }

    /// The outcome of the test or walk `id`, which has ended in `halt`.
    pub(super) fn outcome_of(&self, id: &Arc<str>, halt: Halt) -> Result<Outcome> {
        let not_run = |reason| Ok(Outcome::new(id, Verdict::NotRun, Some(reason)));
        match halt {
            Halt::Verdict { verdict, message, deviation } => {
                Ok(Outcome { deviation, ..Outcome::new(id, verdict, Some(message)) })
            }
            Halt::Stopped => not_run(self.stop.reason()),
            // A run that is out of time still reports its results, and no limit may hide a failure.
            Halt::Fatal(error) => match error.kind() {
                ErrorKind::Limit(limit) if limit == Limit::Timeout || self.has_failure => {
                    not_run(error.message().into())
                }
                _ => Err(error),
            },
        }
    }

    pub(super) fn reason_to_end(&self) -> Option<String> {
        if self.errors >= self.max_errors {
            return Some(format!("reached the limit {}", Setting::MaxErrors.set_to(self.max_errors)));
        }
        self.stop.is_due().then(|| self.stop.reason())
    }

    /// Counts an outcome, records it as one of what was `attempted`, and tells the listener.
    pub(super) fn conclude(
        &mut self,
        attempted: Option<Attempted>,
        mut outcome: Outcome,
        start: Instant,
        system: &dyn System,
    ) -> Result<Outcome> {
        outcome.duration = start.elapsed();
        match outcome.verdict {
            Verdict::Error => self.errors += 1,
            Verdict::Failed => self.has_failure = true,
            _ => {}
        }
        if let Some(attempted) = attempted
            && !outcome.resumed
        {
            self.record(attempted, &outcome, system)?;
        }
        (self.listener)(&outcome);
        Ok(outcome)
    }

    /// Adds an outcome to the journal, if there is one.
    pub(super) fn record(
        &mut self,
        attempted: Attempted,
        outcome: &Outcome,
        system: &dyn System,
    ) -> Result<()> {
        let Some(session) = &mut self.session else { return Ok(()) };
        session.record(attempted, outcome, system.is_simulated())?;
        // What took no run is written along with others, before the system is next asked.
        if matches!(outcome.verdict, Verdict::Reused | Verdict::NotRun) { Ok(()) } else { session.commit() }
    }
}

/// The product, ready for `test`, or `None` if that does not apply to it.
fn prepare<'p, 'm>(
    product: &'p mut Result<ProductModel<'m>>,
    test: &Test,
) -> Result<Option<&'p mut ProductModel<'m>>> {
    let product = product.as_mut().map_err(|error| error.clone())?;
    product.forget_if_large()?;
    Ok(product.walker().applies(test)?.then_some(product))
}
