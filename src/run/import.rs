//! Taking in the results of another runner.

use std::collections::BTreeMap;

use hashbrown::HashMap;
use serde::Serialize;

use super::store::Attempted;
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
    /// Whether it is no test case, but a failure or an error of the suite with this name.
    pub(crate) is_of_whole_suite: bool,
    /// What refam's own reports say about the run.
    pub(crate) provenance: Provenance,
}

/// Which system a report says that it is about.
#[derive(Clone, Debug, Default)]
pub(crate) struct Provenance {
    pub build: Option<String>,
    pub product: Option<Names>,
    pub simulated: bool,
}

/// A test case that is no test of the product.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct UnmatchedCase {
    /// Its class and name.
    pub name: String,
    /// What became of it.
    pub verdict: Verdict,
    /// Why it matches no test.
    pub reason: &'static str,
    /// Whether it is recorded all the same, as a failure or an error of this build is.
    pub recorded: bool,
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
    pub unmatched: Vec<UnmatchedCase>,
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
struct TestNames(HashMap<String, Vec<usize>>);

impl TestNames {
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

    /// The tests that a case stands for, by its name as it is or else without its parameters.
    fn find(&self, case: &Reported, tests: &[Test]) -> &[usize] {
        let names = [Some(&*case.name), without_parameters(&case.name)].into_iter().flatten();
        names.filter_map(|name| self.find_named(&case.class, name, tests)).next().unwrap_or_default()
    }

    /// The tests that the most exact reading of `written` stands for.
    fn find_named(&self, class: &str, written: &str, tests: &[Test]) -> Option<&[usize]> {
        let (name, full) = (qualified(written), qualified(&format!("{class}.{written}")));
        let tails = full.match_indices('.').map(|(at, _)| &full[at + 1..]);
        let mut names = [&*full].into_iter().chain(tails.filter(|tail| tail.len() >= name.len()));
        let function = name.rsplit('.').next().filter(|last| last.starts_with("test_"));
        let titled = written.match_indices(": ").map(|(at, _)| qualified(&written[..at]));
        let generated = function.map(String::from).into_iter().chain(titled);
        let mut generated = generated.filter_map(|name| self.0.get(&name));
        let found = names.find_map(|name| self.0.get(name));
        let found = found.or_else(|| generated.find(|found| tests[found[0]].external.is_none()));
        found.map(Vec::as_slice)
    }
}

/// The name of the test of which `name` is one instance, if a runner has added parameters to it.
fn without_parameters(name: &str) -> Option<&str> {
    let name = name.trim();
    let is_numbered = |rest: &str| rest.starts_with(|c: char| c.is_ascii_digit());
    let before = |mark, fits: fn(&str) -> bool| name.split_once(mark).filter(|it| fits(it.1)).map(|it| it.0);
    // JUnit, TestNG, pytest, NUnit and xUnit use brackets, as in `shuts{int}[2]` and `Shuts(x: 1)`.
    let has_brackets = name.ends_with([']', ')', '}']) || name.contains("] ");
    let bracketed = name.split(['[', '(', '{']).next().filter(|name| has_brackets && !name.ends_with(' '));
    // The others are those of PHPUnit, rstest and GoogleTest.
    let plain = before(" with data set ", |_| true).or(before("::case_", is_numbered));
    plain.or(bracketed).or(before("/", is_numbered)).filter(|name| !name.is_empty())
}

/// One spelling for `pkg.Class#method()`, `dir/file.py::test` and `module::test`.
fn qualified(name: &str) -> String {
    let name = normalise(name.trim());
    name.strip_suffix("()").unwrap_or(&name).replace(".py::", ".").replace("::", ".").replace(['#', '/'], ".")
}

impl Journal<'_> {
    /// Records the `cases` that are tests of the suite which apply to `product`, and every other
    /// failure or error: all of that, or nothing. A test with several cases gets the worst of their verdicts.
    ///
    /// # Errors
    /// If the plan lacks the product, the store cannot be written, or a limit is reached.
    pub fn import(&mut self, product: &Product, cases: &[Reported]) -> Result<Imported> {
        let mut session = self.session(product)?.importing();
        let (tests, mut imported) = (session.suite().tests(), Imported::default());
        let (names, mut worst) = (TestNames::new(tests), BTreeMap::<_, &Reported>::new());
        for case in cases {
            let is_of_other_build = session.is_of_other_build(&case.provenance);
            let reason = match *names.find(case, tests) {
                _ if case.is_of_whole_suite => "it is about a whole suite",
                _ if is_of_other_build => "it is from another build",
                _ if session.is_of_other_product(&case.provenance) => "it is from another product",
                [] => "no test has this id or `external`",
                [at] if session.applies(&tests[at])? => {
                    let known = worst.entry((at, case.provenance.simulated)).or_insert(case);
                    *known = std::cmp::max_by_key(case, *known, |case| severity(case.verdict));
                    continue;
                }
                [_] if case.verdict == Verdict::NotRun => continue,
                [_] => "its test does not apply to this product",
                _ => "several tests have this name",
            };
            let name = [&*case.class, &case.name].join(if case.class.is_empty() { "" } else { "." });
            let recorded = matches!(case.verdict, Verdict::Failed | Verdict::Error) && !is_of_other_build;
            if recorded {
                let mut message = format!("{}: {reason}", case.location);
                if let Some(said) = &case.message {
                    message += &format!("\n{said}");
                }
                let outcome = Outcome::new(&name.as_str().into(), case.verdict, Some(message));
                session.record(Attempted::Unmatched, &outcome, case.provenance.simulated)?;
            }
            let (verdict, location) = (case.verdict, case.location.clone());
            imported.unmatched.push(UnmatchedCase { name, verdict, reason, recorded, location });
        }
        for ((at, simulated), case) in worst {
            let test = &tests[at];
            let reused =
                if case.verdict == Verdict::NotRun { session.reused(test, simulated)? } else { None };
            let outcome =
                reused.unwrap_or_else(|| Outcome::new(&test.id, case.verdict, case.message.clone()));
            session.record(Attempted::Test(test), &outcome, simulated)?;
            imported.outcomes.push(outcome);
        }
        session.commit_atomically()?;
        Ok(imported)
    }
}

/// The worse a verdict is, the higher.
pub(crate) fn severity(verdict: Verdict) -> u8 {
    match verdict {
        Verdict::Passed => 0,
        Verdict::Reused | Verdict::NotRun => 1,
        Verdict::Inconclusive => 2,
        Verdict::Error => 3,
        Verdict::Failed => 4,
    }
}
