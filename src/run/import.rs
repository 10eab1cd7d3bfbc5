//! Taking in the results of another runner.

use std::collections::BTreeMap;

use hashbrown::HashMap;
use serde::Serialize;

use super::{Journal, Outcome, Verdict};
use crate::features::Product;
use crate::suite::digest::Digest;
use crate::suite::{Names, Test};
use crate::text::normalise;
use crate::{Location, Result};

/// One test case of another runner's report. [`crate::formats::read_junit`] finds them.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Reported {
    /// Its class or module, which may be empty.
    pub class: String,
    /// Its name.
    pub name: String,
    /// What became of it in the end. A skip is [`Verdict::NotRun`].
    pub verdict: Verdict,
    /// What the runner said.
    pub message: Option<String>,
    /// Where it is in the report.
    pub location: Location,
    /// What refam's own reports say about the run.
    pub(crate) provenance: Provenance,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Provenance {
    pub build: Option<String>,
    pub product: Option<Names>,
    pub simulated: bool,
}

/// A test case that was not recorded.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Unmatched {
    /// Its class and name.
    pub name: String,
    /// What became of it.
    pub verdict: Verdict,
    /// Why it was left out.
    pub reason: &'static str,
    /// Where it is in the report.
    pub location: Location,
}

/// What an import recorded, and what it left out.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Imported {
    /// One for each test that was matched, in the order of the suite.
    pub outcomes: Vec<Outcome>,
    /// The cases that match no test of this product. Skips of other products' tests are not listed.
    pub unmatched: Vec<Unmatched>,
}

impl Test {
    /// What generated code calls the test, after `test_`. It depends on the id alone, so a report
    /// still matches after other tests have come or gone, and no two ids give the same.
    pub(crate) fn function(&self) -> String {
        let words = self.id.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
        let mut name = Vec::from_iter(words).join("_").to_ascii_lowercase();
        if name.replace('_', "-") == *self.id && (1..=48).contains(&name.len()) {
            return name;
        }
        let mut digest = Digest::default();
        digest.text(&self.id);
        name.truncate(48);
        format!("{name}_{}", &digest.finish()[..8]).replace("__", "_").trim_start_matches('_').into()
    }
}

/// The tests by each name under which a runner may report them.
struct Directory(HashMap<String, Vec<usize>>);

impl Directory {
    fn new(tests: &[Test]) -> Self {
        let mut names = HashMap::<_, Vec<_>>::new();
        for (at, test) in tests.iter().enumerate() {
            let own = match &test.external {
                Some(external) => qualified(external),
                None => format!("test_{}", test.function()),
            };
            for name in hashbrown::HashSet::<_>::from_iter([own, qualified(&test.id)]) {
                names.entry(name).or_default().push(at);
            }
        }
        Self(names)
    }

    /// The tests that the most exact of a case's names stands for.
    fn find(&self, case: &Reported, tests: &[Test]) -> &[usize] {
        let (name, full) = (qualified(&case.name), qualified(&format!("{}.{}", case.class, case.name)));
        let tails = full.match_indices('.').map(|(at, _)| &full[at + 1..]);
        let mut names = [&*full].into_iter().chain(tails.filter(|tail| tail.len() >= name.len()));
        let function = name.rsplit('.').next().filter(|last| last.starts_with("test_"));
        let titled = case.name.match_indices(": ").map(|(at, _)| qualified(&case.name[..at]));
        let generated = function.map(String::from).into_iter().chain(titled);
        let mut generated = generated.filter_map(|name| self.0.get(&name));
        let found = names.find_map(|name| self.0.get(name));
        let found = found.or_else(|| generated.find(|found| tests[found[0]].external.is_none()));
        found.map_or(&[], |found| found)
    }
}

/// One spelling for `pkg.Class#method()`, `dir/file.py::test` and `module::test`.
fn qualified(name: &str) -> String {
    let name = normalise(name.trim());
    name.strip_suffix("()").unwrap_or(&name).replace(".py::", ".").replace("::", ".").replace(['#', '/'], ".")
}

impl Journal<'_> {
    /// Records the `cases` that are tests of the suite which apply to `product`: all of them, or
    /// none. A test that has several cases gets the worst of their verdicts.
    ///
    /// # Errors
    /// If the plan lacks the product, or the store cannot be written.
    pub fn import(&mut self, product: &Product, cases: &[Reported]) -> Result<Imported> {
        let mut session = self.session(product)?;
        let (tests, mut imported) = (session.suite().tests(), Imported::default());
        let (directory, mut worst) = (Directory::new(tests), BTreeMap::<_, &Reported>::new());
        for case in cases {
            let reason = match *directory.find(case, tests) {
                _ if !session.is_about(&case.provenance) => "it is from another product or build",
                [] => "no test has this id or `external`",
                [at] if session.applies(&tests[at]) => {
                    let known = worst.entry((at, case.provenance.simulated)).or_insert(case);
                    *known = std::cmp::max_by_key(case, *known, |case| severity(case.verdict));
                    continue;
                }
                [_] if case.verdict == Verdict::NotRun => continue,
                [_] => "its test does not apply to this product",
                _ => "several tests have this name",
            };
            let name = [&*case.class, &case.name].join(if case.class.is_empty() { "" } else { "." });
            imported.unmatched.push(Unmatched {
                name,
                verdict: case.verdict,
                reason,
                location: case.location.clone(),
            });
        }
        for ((at, simulated), case) in worst {
            let reused = (case.verdict == Verdict::NotRun).then(|| session.reused(&tests[at], simulated));
            let reported = || Outcome::new(&tests[at].id, case.verdict, case.message.clone());
            let outcome = reused.transpose()?.flatten().unwrap_or_else(reported);
            session.record(&tests[at], &outcome, simulated);
            imported.outcomes.push(outcome);
        }
        session.commit_to_disk().map(|()| imported)
    }
}

pub(crate) fn severity(verdict: Verdict) -> u8 {
    match verdict {
        Verdict::Passed => 0,
        Verdict::Reused | Verdict::NotRun => 1,
        Verdict::Inconclusive => 2,
        Verdict::Error => 3,
        Verdict::Failed => 4,
    }
}
