//! A pass and a failure that should not both be there.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use hashbrown::HashMap;
use serde::Serialize;

use super::Store;
use super::evidence::differences;
use super::index::{Attempt, Index, Run};
use crate::Setting;
use crate::run::Verdict;
use crate::suite::Names;
use crate::text::listed;

/// A pass and a failure of one test in one build, on products that agree on its footprint.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Conflict {
    /// The test's id.
    pub test: Arc<str>,
    /// The product that passed.
    pub passed: String,
    /// The product that failed.
    pub failed: String,
    /// True if they are the same product. Otherwise the hypothesis behind reuse is refuted.
    pub flaky: bool,
    /// The features in which they differ, none of which is in the footprint.
    pub differs: Names,
}

impl fmt::Display for Conflict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { test, passed, failed, differs, .. } = self;
        if self.flaky {
            return write!(f, "{test} is flaky: it both passed and failed on {failed}");
        }
        write!(f, "{test} refutes the hypothesis: it passed on {passed} and failed on {failed}, ")?;
        if differs.is_empty() {
            return f.write_str("which have the same features");
        }
        write!(
            f,
            "which agree on its footprint; consider {} for {}",
            Setting::PlanSensitive,
            listed(&**differs, 12)
        )
    }
}

impl Store {
    /// The conflicts among a build's real or simulated results: for each failure, the closest pass.
    pub fn conflicts(&self, build: &str, simulated: bool) -> Vec<Conflict> {
        let index = &self.index;
        let Some(build) = index.build(build, simulated) else { return Vec::new() };
        let (mut failures, mut passes) = (BTreeMap::new(), HashMap::<_, Vec<_>>::new());
        // Two walks are not the same test, so they cannot contradict each other.
        for attempt in index.attempts_in(Some(build)).filter(|it| index.test(it).subject.kind.is_test()) {
            match attempt.verdict {
                Verdict::Failed => {
                    failures.insert((attempt.test, index.run(attempt).system), attempt);
                }
                Verdict::Passed if index.failures(build, index.test(attempt).content).next().is_some() => {
                    passes.entry(situation(index, attempt)).or_default().push(attempt);
                }
                _ => {}
            }
        }
        let closest = |failure| {
            let there = index.run(failure);
            let passes = passes.get(&situation(index, failure))?.iter().map(|&pass| (pass, index.run(pass)));
            let (pass, _) = passes.filter(|(_, here)| agree_on_sensitive(index, here, there)).min_by_key(
                |(_, here)| (here.system != there.system, here.selected.distance(&there.selected)),
            )?;
            Some(conflict(index, pass, failure))
        };
        failures.into_values().filter_map(closest).collect()
    }
}

/// All that an attempt's verdict is taken to depend on.
#[derive(PartialEq, Eq, Hash)]
struct Situation<'a> {
    content: usize,
    model: &'a str,
    /// The selected features of the footprint.
    selected: Vec<usize>,
    /// An external test has no footprint, so its product counts as a whole.
    system: Option<usize>,
}

fn situation<'a>(index: &'a Index, attempt: &Attempt) -> Situation<'a> {
    let (test, run) = (index.test(attempt), index.run(attempt));
    Situation {
        content: test.content,
        model: &test.subject.model,
        selected: test.footprint.iter().copied().filter(|&feature| run.selected.has(feature)).collect(),
        system: test.subject.footprint.is_none().then_some(run.system),
    }
}

fn agree_on_sensitive(index: &Index, here: &Run, there: &Run) -> bool {
    let names = here.header.sensitive.iter().chain(&*there.header.sensitive);
    names
        .filter_map(|name| index.features.get(name))
        .all(|it| here.selected.has(it) == there.selected.has(it))
}

fn conflict(index: &Index, pass: &Attempt, failure: &Attempt) -> Conflict {
    let (here, there) = (index.run(pass), index.run(failure));
    Conflict {
        test: index.test(failure).subject.id.clone(),
        passed: here.label(),
        failed: there.label(),
        flaky: here.system == there.system,
        differs: differences(&here.header.product, &there.header.product),
    }
}
