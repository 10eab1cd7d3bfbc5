//! What the release gate found.

use std::fmt;

use serde::Serialize;

use super::Matrix;
use crate::Setting;
use crate::text::counted;

/// A reason why a build may not be released. Each number counts pairs of a test and a product.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "kind", content = "pairs", rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Objection {
    /// Tests, walks or imported cases have failed.
    Failed(usize),
    /// Errors that no later attempt has replaced.
    Errors(usize),
    /// Planned pairs with no result.
    Missing(usize),
    /// Inconclusive pairs that a correct system may never pass.
    Choice(usize),
    /// Inconclusive pairs in which the model leaves the system no choice.
    Inconclusive(usize),
    /// The last record of the file is cut short.
    TornRecord,
    /// The plan has gaps that were not allowed.
    Gaps,
    /// The plan demands no test at all.
    NothingPlanned,
}

impl fmt::Display for Objection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Failed(count) => write!(f, "the build has {}", counted(count, "failure")),
            Self::Errors(count) => write!(
                f,
                "no later attempt has replaced {}; repeat the test, walk or import on that product",
                counted(count, "error")
            ),
            Self::Missing(count) => {
                write!(f, "the build lacks {} that the plan demands", counted(count, "result"))
            }
            Self::Choice(count) => write!(
                f,
                "the build has {} where the system has a choice; try again, or give {}",
                counted(count, "inconclusive result"),
                Setting::AllowInconclusive
            ),
            Self::Inconclusive(count) => write!(
                f,
                "the build has {} where the model leaves the system no choice",
                counted(count, "inconclusive result")
            ),
            Self::TornRecord => f.write_str(
                "the last record is cut short, and may be a failure; repeat the run that was killed",
            ),
            Self::Gaps => {
                write!(f, "the plan has gaps; close them, or make it again with {}", Setting::AllowGaps)
            }
            Self::NothingPlanned => f.write_str("the plan has no test to run"),
        }
    }
}

/// What the [`super::Gate`] found for one build.
#[derive(Debug)]
#[non_exhaustive]
pub struct Decision<'a> {
    /// Every pair that the plan demands, and every other failure or error that counts.
    pub matrix: Matrix<'a>,
    /// Why the build may not be released. It may if there is none.
    pub objections: Vec<Objection>,
    /// The inconclusive results that were accepted, each as its test and product.
    pub accepted: Vec<(&'a str, String)>,
    /// Failures against an earlier model whose steps the present one allows, each as its test and product.
    pub set_aside: Vec<(&'a str, String)>,
    /// Whether it is about the results from `simulate`, which release nothing.
    pub simulated: bool,
    /// Whether the plan is partial, so that a pass is no ground for a release.
    pub partial: bool,
}

impl Decision<'_> {
    /// `Some(true)` if the build passes the gate, `Some(false)` if it has a failure, and otherwise `None`.
    pub fn holds(&self) -> Option<bool> {
        match self.objections.first() {
            None => Some(true),
            Some(Objection::Failed(_)) => Some(false),
            Some(_) => None,
        }
    }
}

/// The decision in words, with a line for each objection.
impl fmt::Display for Decision<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.holds() {
            Some(false) => f.write_str("A test has failed. The release must not go ahead:")?,
            None => f.write_str("No verdict. The release must not go ahead yet:")?,
            Some(true) => {
                f.write_str("All that the plan demands has passed or is validly reused")?;
                if !self.accepted.is_empty() {
                    write!(f, ", but for {}", counted(self.accepted.len(), "accepted inconclusive result"))?;
                }
                f.write_str(if self.simulated {
                    ". That was simulated, and says nothing about a release."
                } else if self.partial {
                    "."
                } else {
                    ". The release may go ahead."
                })?;
                if self.partial {
                    f.write_str("\nThe plan is partial: it covers a change of the model, and is no ground for a release.")?;
                }
            }
        }
        for objection in &self.objections {
            write!(f, "\n  {objection}")?;
        }
        Ok(())
    }
}
