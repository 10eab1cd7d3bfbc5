//! Recorded runs as tests, and what they cover.

use hashbrown::HashSet;

use super::collection::check_reserved;
use super::{Cover, Coverage, Criteria, Ending, Refusals, Step, Suite, Test};
use crate::model::{Action, ActionKind};
use crate::verify::{Departure, Keep, LogVerdict, Replayed};
use crate::{Error, Result};

impl Replayed {
    /// The transitions that the logs cover, as tests with their events would. A log that fails counts up to
    /// where it does. With `each_product`, see [`Criteria::each_product`].
    ///
    /// ```
    /// use refam::verify::{Keep, Log, Replay};
    ///
    /// let model = refam::formats::Reader::new().model("models/vending.fam")?;
    /// let log = Log::of_events("sodas", ["coin", "soda", "take"].repeat(1000));
    /// let coverage = Replay::new(&model).keep(Keep::ForCoverage).run([log])?.coverage(false)?;
    /// assert_eq!((coverage.covered, coverage.total), (3, 9));
    /// # Ok::<(), refam::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the replay kept no events, or a limit is reached.
    pub fn coverage(&self, each_product: bool) -> Result<Coverage> {
        let mut tests = Vec::new();
        for log in self.judged(Keep::ForCoverage)? {
            tests.push(Test::with_id(&log.file, trace_of(log)?, Ending::Open));
        }
        // A file may be given twice.
        let mut ids = HashSet::new();
        for (at, test) in tests.iter_mut().enumerate() {
            while !ids.insert(test.id.clone()) {
                test.id = format!("{} ({})", test.id, at + 1).into();
            }
        }
        let criteria = Criteria::new(Cover::Transitions, Refusals::None).each_product(each_product);
        Suite::new(tests)?.coverage(&self.model, &self.scope, &criteria, &self.limits)
    }

    /// `suite` with a test for each log that has a verdict, unless it has that test already.
    ///
    /// The test of a log that fails goes as far as the model allows, and then expects what the model does.
    /// So it fails for as long as the system repeats its fault.
    ///
    /// # Errors
    /// If the replay did not keep all events, `suite` names something that the model lacks, or a limit is reached.
    pub fn add_tests(&self, suite: Suite) -> Result<Suite> {
        check_reserved(&self.model)?;
        let mut tests = suite.tests;
        let mut digests = HashSet::<_>::from_iter(tests.iter().map(Test::digest));
        let mut ids = HashSet::from_iter(tests.iter().map(|test| test.id.clone()));
        for log in self.judged(Keep::All)? {
            let mut trace = trace_of(log)?;
            let ending = log.departure.as_ref().map_or(Ending::Open, |it| expect_model(it, &mut trace));
            let test = Test { name: Some(log.file.clone()), ..Test::new(trace, ending).avoiding(&ids) };
            let is_empty = test.trace.is_empty() && test.ending == Ending::Open;
            if !is_empty && digests.insert(test.digest()) {
                ids.insert(test.id.clone());
                tests.push(test);
            }
        }
        Suite::new(tests)?.bind(&self.model, &self.limits)
    }

    /// The logs that have a verdict. Fails unless as much as `needed` was kept of them.
    fn judged(&self, needed: Keep) -> Result<impl Iterator<Item = &LogVerdict>> {
        if self.keep < needed {
            return Err(Error::input("the replay has not kept the events of its logs")
                .with_help(format!("give `Keep::{needed:?}` to `Replay::keep`")));
        }
        Ok(self.logs.iter().filter(|log| log.holds().is_some()))
    }
}

fn trace_of(log: &LogVerdict) -> Result<Vec<Step>> {
    let kept = log.kept.as_ref().map_err(Error::clone)?;
    Ok(kept.iter().map(|next| next.clone().map_or(Step::Quiescence, Step::Action)).collect())
}

/// Ends `trace`, which leads up to `departure`, with an observation that rules the departure out.
fn expect_model(departure: &Departure, trace: &mut Vec<Step>) -> Ending {
    let is_output = |action: &&Action| action.kind() == ActionKind::Output;
    match &departure.action {
        // The system has no part in an input that the model does not specify.
        Some(action) if action.kind() == ActionKind::Input => Ending::Open,
        Some(action) => Ending::Refuses(vec![action.clone()]),
        None => {
            trace.extend(departure.allowed_actions.iter().find(is_output).cloned().map(Step::Action));
            Ending::Open
        }
    }
}

/// What `replay` says after its verdicts.
#[cfg(feature = "cli")]
#[derive(Default, serde::Serialize)]
pub(crate) struct FromLogs {
    #[serde(skip_serializing_if = "Option::is_none")]
    coverage: Option<Coverage>,
    /// The ids of the tests that were added to a suite.
    #[serde(skip_serializing_if = "Option::is_none")]
    added_tests: Option<Vec<std::sync::Arc<str>>>,
    #[serde(skip)]
    pub text: String,
}

#[cfg(feature = "cli")]
impl FromLogs {
    pub fn measured(&mut self, coverage: Coverage, is_of_one_product: bool) {
        let text = if is_of_one_product {
            coverage.display_for_one_product().to_string()
        } else {
            coverage.to_string()
        };
        self.text += &format!("\n{text}");
        self.coverage = Some(coverage);
    }

    pub fn saved(&mut self, path: &std::path::Path, added: &[Test]) {
        self.text +=
            &format!("\nAdded {} to {}.\n", crate::text::counted(added.len(), "test"), path.display());
        self.added_tests = Some(added.iter().map(|test| test.id.clone()).collect());
    }
}
