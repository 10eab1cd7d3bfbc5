//! What the texts of several answers about suites share.

use super::procedure::RACE;
use super::{Names, Test};
use crate::Setting;
use crate::text::listed;

/// How many steps of a test an answer shows.
const STEPS_SHOWN: usize = 12;

impl Test {
    /// Its id and its first steps, for a list in an answer.
    pub(super) fn outline(&self) -> String {
        let note = if self.tags.iter().any(|tag| tag == RACE) { " (race)" } else { "" };
        format!("{}{note}  {self:.STEPS_SHOWN$}", self.id)
    }
}

/// What the reuse of results takes on trust.
pub(super) fn assumptions(hypothesis: &str, unmodelled: &Names) -> String {
    let mut text = format!("\nHypothesis:\n  {hypothesis}\n");
    if !unmodelled.is_empty() {
        text += &format!(
            "  The products differ in {}, which no guard names. If that can matter, give {}.\n",
            listed(unmodelled.iter(), 24),
            Setting::Sensitive
        );
    }
    text
}
