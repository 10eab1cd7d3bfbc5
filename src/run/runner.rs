//! Running tests on one product.

use std::time::Instant;

use super::judge::{Halt, Judge};
use super::oracle::Oracle;
use super::store::{Attempted, Session};
use super::{Journal, Outcome, Stop, System, Timeouts, Verdict};
use crate::features::Product;
use crate::model::Model;
use crate::suite::Test;
use crate::suite::script::Script;
use crate::suite::view::View;
use crate::{Limits, Result, Setting};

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
    session: Option<Session<'a>>,
    max_errors: usize,
    errors: usize,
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
            max_errors: 3,
            errors: 0,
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

    /// Ends the run once this many tests have had an error. The default is 3.
    #[must_use]
    pub fn max_errors(mut self, errors: usize) -> Self {
        self.max_errors = errors.max(1);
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
    /// file cannot be used, or if a limit on states is reached.
    pub fn run<'t>(
        &mut self,
        tests: impl IntoIterator<Item = &'t Test>,
        system: &mut dyn System,
    ) -> Result<Vec<Outcome>> {
        let view = View::of(self.model, self.product);
        let mut oracle = Oracle::new(self.model, self.product, &self.limits);
        let mut outcomes = Vec::new();
        for test in tests.into_iter().filter(|test| test.external.is_none()) {
            if test.is_allowed(self.product) && view.shows(&Script::new(test, self.model)) {
                let start = Instant::now();
                let outcome = self.decide(test, &mut oracle, system)?;
                outcomes.push(self.conclude(Some(Attempted::Test(test)), outcome, start, system)?);
            }
        }
        // A shard that had nothing left to record must not look as if it were missing.
        if let Some(session) =
            self.session.as_mut().filter(|session| session.is_shard() && !self.stop.is_due())
        {
            match if outcomes.is_empty() { system.start().map_err(Halt::from) } else { Ok(()) } {
                Ok(()) => session.begin(system.is_simulated()),
                Err(halt) => outcomes.push(halt.outcome(&"start".into(), || self.stop.reason())?),
            }
        }
        self.session.as_mut().map_or(Ok(()), Session::commit).map(|()| outcomes)
    }

    fn decide(&mut self, test: &Test, oracle: &mut Oracle, system: &mut dyn System) -> Result<Outcome> {
        if let Some(reason) = self.reason_to_end() {
            let earlier = self.session.as_mut().map(|session| session.resumed(test, system.is_simulated()));
            let not_run = || Outcome::new(&test.id, Verdict::NotRun, Some(reason));
            return Ok(earlier.transpose()?.flatten().unwrap_or_else(not_run));
        }
        if let Err(cause) = system.start() {
            return Halt::from(cause).outcome(&test.id, || self.stop.reason());
        }
        if let Some(session) = &mut self.session {
            for look_up in [Session::resumed, Session::reused] {
                if let Some(known) = look_up(session, test, system.is_simulated())? {
                    return Ok(known);
                }
            }
            session.commit()?;
        }
        let mut judge = Judge::new(oracle, system, &self.timeouts);
        let result = judge.reset().and_then(|()| {
            self.timeouts.test.inspect(|&limit| judge.system.finish_within(limit));
            judge.perform(test)
        });
        match result {
            Ok(()) => Ok(Outcome::new(&test.id, Verdict::Passed, None)),
            Err(halt) => halt.outcome(&test.id, || self.stop.reason()),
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
        self.errors += usize::from(outcome.verdict == Verdict::Error);
        if let Some(attempted) = attempted.filter(|_| !outcome.resumed) {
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
        session.record(attempted, outcome, system.is_simulated());
        // What took no run is written along with others, before the system is next asked.
        if matches!(outcome.verdict, Verdict::Reused | Verdict::NotRun) { Ok(()) } else { session.commit() }
    }
}
