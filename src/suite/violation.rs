//! From a counterexample to a test, which shows whether the real system has the model's fault too.

use super::{Ending, Step, Suite, Test};
use crate::model::Model;
use crate::verify::{Verification, Violation};
use crate::{Limits, Result, Warning};

/// The tag of such tests.
const COUNTEREXAMPLE: &str = "counterexample";

impl Test {
    /// The visible steps after which `violation` has broken its property. A system that passes this test has done the
    /// same, so the test is no evidence for the property's requirements.
    ///
    /// `None` if only an endless run breaks the property, or if none of those steps can be seen.
    pub fn of_violation(violation: &Violation) -> Option<Self> {
        let trace = violation.finite_trace().filter(|trace| !trace.is_empty())?;
        let mut test = Self::new(trace.into_iter().map(Step::Action), Ending::Open);
        test.name = Some(format!("breaks {}", violation.property));
        test.tags.push(COUNTEREXAMPLE.into());
        Some(test)
    }
}

impl Suite {
    /// The suite with a test for each finite counterexample of `verification`, unless it has that test already. It is
    /// bound to `model`, and has a warning for each property whose counterexamples make no test.
    ///
    /// # Errors
    /// As [`Suite::bind`].
    pub fn with_violations(
        mut self,
        verification: &Verification,
        model: &Model,
        limits: &Limits,
    ) -> Result<Self> {
        for verdict in verification.properties.iter().filter(|verdict| !verdict.counterexamples.is_empty()) {
            let tests = Vec::from_iter(verdict.counterexamples.iter().filter_map(Test::of_violation));
            if tests.is_empty() {
                let why = match verdict.counterexamples[0].broken_after {
                    Some(_) => "it is broken before any step that can be seen",
                    None => "only an endless run breaks it",
                };
                let note = format!("no test is saved for `{}`, as {why}", verdict.property.name);
                self.warnings.push(Warning::new(note).at(verdict.property.location.clone()));
            }
            for test in tests {
                if self.tests.iter().all(|known| known.digest() != test.digest()) {
                    let taken = self.tests.iter().map(|known| known.id.clone()).collect();
                    self.tests.push(test.avoiding(&taken));
                }
            }
        }
        self.bind(model, limits)
    }
}
