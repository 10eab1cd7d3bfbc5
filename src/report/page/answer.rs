//! The page together with the verdicts that it shows.

use std::fmt;

use serde::Serialize;

use super::Report;
use crate::refine::FamilyVerdict;
use crate::run::Decision;
use crate::verify::Verification;
use crate::{Result, Warning};

/// A report's HTML. It serialises and prints as the verdicts of the check, the properties and the gate, where it has them.
#[derive(Debug, Serialize)]
pub struct Page<'a> {
    /// The HTML.
    #[serde(skip)]
    pub html: String,
    #[serde(flatten)]
    verdict: Option<&'a FamilyVerdict>,
    #[serde(skip_serializing_if = "Option::is_none")]
    verification: Option<&'a Verification>,
    #[serde(skip_serializing_if = "Option::is_none")]
    gate: Option<Decision<'a>>,
    /// The gate's decision in words.
    #[serde(skip)]
    advice: Option<String>,
}

impl<'a> Report<'a> {
    /// As [`Report::html`], with the verdicts that the page shows.
    ///
    /// # Errors
    /// As [`Report::html`].
    pub fn generate(&self) -> Result<Page<'a>> {
        let gate = self.decision()?;
        Ok(Page {
            html: self.html_with(gate.as_ref())?,
            verdict: self.verdict.map(|(_, verdict)| verdict),
            verification: self.verification,
            advice: gate.as_ref().map(|decision| self.advice(decision).to_string()),
            gate,
        })
    }

    /// Says so if the build has no real results to show, but simulated ones.
    pub fn results_warning(&self) -> Option<Warning> {
        let results = self.results.filter(|it| !it.simulated && !it.store.has_results(it.build, false))?;
        results.store.simulated_warning(results.build)
    }
}

impl fmt::Display for Page<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(verdict) = self.verdict {
            writeln!(f, "{} {}", verdict.question(), verdict.summary())?;
        }
        if let Some(verification) = self.verification {
            writeln!(f, "{}", verification.summary())?;
        }
        self.advice.as_ref().map_or(Ok(()), |advice| writeln!(f, "{advice}"))
    }
}
