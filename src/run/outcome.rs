//! What became of a test.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::observation::Observation;
use crate::suite::Names;
use crate::text::{counted, grouped, listed};

/// What became of a test.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Verdict {
    /// The system showed the test's observation.
    Passed,
    /// The system showed something that the model does not allow.
    Failed,
    /// The system did something else that the model allows.
    Inconclusive,
    /// The system or its adapter gave no usable answer.
    Error,
    /// The test was skipped, because it passed on another product.
    Reused,
    /// The test was not run.
    NotRun,
}

impl Verdict {
    /// Whether the system was really tried, and gave a usable answer.
    pub(crate) fn is_answer(self) -> bool {
        matches!(self, Self::Passed | Self::Failed | Self::Inconclusive)
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Passed => "passed",
            Self::Failed => "failed",
            Self::Inconclusive => "inconclusive",
            Self::Error => "error",
            Self::Reused => "reused",
            Self::NotRun => "not run",
        })
    }
}

/// Where a system did something else than a test needs, in the words of the model.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Deviation {
    /// What happened before.
    pub steps: Vec<String>,
    /// What the model allows there.
    pub allowed: Vec<String>,
    /// What came.
    pub observed: String,
    /// The transitions that say so, each after its file and line.
    pub source: Vec<String>,
    /// Of a failure, all that the system did, the forbidden step included.
    #[serde(skip)]
    pub(crate) run: Vec<Observation>,
}

impl fmt::Display for Deviation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const SHOWN: usize = 60;
        let earlier = self.steps.len().saturating_sub(SHOWN);
        let steps = match (earlier, self.steps[earlier..].join(", ")) {
            _ if self.steps.is_empty() => "(the reset)".into(),
            (0, steps) => steps,
            (_, steps) => format!("({}), {steps}", counted(earlier, "earlier step")),
        };
        let allowed = if self.allowed.is_empty() { "nothing".into() } else { listed(&self.allowed, 12) };
        write!(f, "after:   {steps}\nallowed: {allowed}\ncame:    {}", self.observed)?;
        for line in &self.source {
            write!(f, "\nmodel:   {line}")?;
        }
        Ok(())
    }
}

/// The real run that a reused result comes from.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Origin {
    /// The name of the product that passed.
    pub from: Arc<str>,
    /// The run's id in the store.
    pub run: Arc<str>,
    /// The features on which the result is taken to depend.
    pub footprint: Names,
    /// The features in which the two products differ.
    pub differs: Names,
}

/// One test's verdict, and the reason for it.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Outcome {
    /// The test's id.
    pub id: Arc<str>,
    /// What became of it.
    pub verdict: Verdict,
    /// Why, unless it passed. An adapter's standard error is on further lines.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    /// Where the system did something else than the test needs.
    #[serde(flatten)]
    pub deviation: Option<Box<Deviation>>,
    /// Where a reused result comes from.
    #[serde(flatten)]
    pub origin: Option<Origin>,
    /// Whether the verdict is from an earlier run that this one resumes.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub resumed: bool,
    /// How often the test was tried, if more than once. All attempts but the last were inconclusive.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub attempts: Option<usize>,
    /// How long the test took.
    #[serde(skip)]
    pub duration: Duration,
}

impl Outcome {
    pub(crate) fn new(id: &Arc<str>, verdict: Verdict, message: Option<String>) -> Self {
        let (id, duration) = (id.clone(), Duration::ZERO);
        Self { id, verdict, message, deviation: None, origin: None, resumed: false, attempts: None, duration }
    }

    /// The message and the deviation, on several lines.
    pub fn details(&self) -> String {
        match (&self.message, &self.deviation) {
            (Some(message), Some(deviation)) => format!("{message}\n{deviation}"),
            (Some(message), None) => message.clone(),
            (None, Some(deviation)) => deviation.to_string(),
            (None, None) => String::new(),
        }
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}{}", self.verdict, self.id, if self.resumed { " (in an earlier run)" } else { "" })?;
        if let Some(attempts) = self.attempts {
            write!(f, " (after {attempts} attempts)")?;
        }
        let details = self.details();
        let mut lines = details.lines();
        if let Some(first) = lines.next() {
            write!(f, ": {first}")?;
        }
        lines.try_for_each(|line| write!(f, "\n  {line}"))
    }
}

/// How many tests got each verdict.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each field is named after its verdict")]
pub struct Tally {
    pub passed: usize,
    pub failed: usize,
    pub inconclusive: usize,
    pub errors: usize,
    pub reused: usize,
    pub not_run: usize,
}

impl Tally {
    /// `Some(true)` if there are tests and all passed or were reused, `Some(false)` if one
    /// failed, and otherwise `None`.
    pub fn holds(&self) -> Option<bool> {
        if self.failed > 0 {
            return Some(false);
        }
        let undecided = self.inconclusive + self.errors + self.not_run;
        (undecided == 0 && self.passed + self.reused > 0).then_some(true)
    }
}

impl FromIterator<Verdict> for Tally {
    fn from_iter<I: IntoIterator<Item = Verdict>>(verdicts: I) -> Self {
        let mut tally = Self::default();
        for verdict in verdicts {
            *match verdict {
                Verdict::Passed => &mut tally.passed,
                Verdict::Failed => &mut tally.failed,
                Verdict::Inconclusive => &mut tally.inconclusive,
                Verdict::Error => &mut tally.errors,
                Verdict::Reused => &mut tally.reused,
                Verdict::NotRun => &mut tally.not_run,
            } += 1;
        }
        tally
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} passed, {} failed", grouped(self.passed), grouped(self.failed))?;
        let errors = if self.errors == 1 { "error" } else { "errors" };
        let others = [
            (self.inconclusive, "inconclusive"),
            (self.errors, errors),
            (self.reused, "reused"),
            (self.not_run, "not run"),
        ];
        for (count, word) in others {
            if count > 0 {
                write!(f, ", {} {word}", grouped(count))?;
            }
        }
        Ok(())
    }
}
