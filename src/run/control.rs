//! How long a run waits, and how it is told to stop.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use crate::Limits;

/// How long a run waits for the system.
///
/// ```
/// let mut timeouts = refam::run::Timeouts::default();
/// timeouts.start = std::time::Duration::from_secs(300);
/// ```
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Timeouts {
    /// For an adapter to start, and for each reset. The default is 60 s.
    pub start: Duration,
    /// For an adapter's answer to one step, on top of any wait for an output. The default is 30 s.
    pub step: Duration,
    /// For all steps of one test. There is no bound by default.
    pub test: Option<Duration>,
    /// For an output, where the model allows one. The default is 10 s.
    pub output: Duration,
    /// Before concluding quiescence, where the model allows no output. The default is 0.2 s.
    pub quiescence: Duration,
    /// For an adapter to shut down before it is killed. The default is 5 s.
    pub grace: Duration,
}

impl Default for Timeouts {
    fn default() -> Self {
        Self {
            start: Duration::from_secs(60),
            step: Duration::from_secs(30),
            test: None,
            output: Duration::from_secs(10),
            quiescence: Duration::from_millis(200),
            grace: Duration::from_secs(5),
        }
    }
}

impl Timeouts {
    /// Bounds each test by `test`, and starting by ten times that, within 10 s and the present bound.
    /// Whoever expects short tests does not want to wait a minute for an adapter that hangs.
    #[must_use]
    pub fn for_tests_within(self, test: Duration) -> Self {
        let start = test.saturating_mul(10).max(Duration::from_secs(10)).min(self.start);
        Self { test: Some(test), start, ..self }
    }
}

/// Ends a run early. The tests that it has not finished are then not run.
#[derive(Clone, Debug, Default)]
pub struct Stop {
    flag: Arc<AtomicBool>,
    limits: Limits,
}

impl Stop {
    /// Stops once another thread or a signal handler sets `flag`, or once `limits` time out.
    pub fn new(flag: Arc<AtomicBool>, limits: &Limits) -> Self {
        Self { flag, limits: limits.clone() }
    }

    pub(super) fn is_due(&self) -> bool {
        self.flag.load(Ordering::Relaxed) || self.limits.expired()
    }

    pub(super) fn reason(&self) -> String {
        self.limits.check().map_or_else(|error| error.message().into(), |()| "interrupted".into())
    }
}

/// The errors of an adapter that are more than an error for one test.
#[derive(Debug)]
pub(super) enum Abort {
    Stopped,
    /// The adapter cannot be started, or drives something else than it should.
    Unusable(crate::Error),
}

impl std::fmt::Display for Abort {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Stopped => f.write_str("the run was stopped"),
            Self::Unusable(error) => error.fmt(f),
        }
    }
}

impl std::error::Error for Abort {}
