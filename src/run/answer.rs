//! What a run or an import came to, as JSON and as text.

use std::fmt;

use hashbrown::HashSet;
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use super::requirements::{TestResults, worst_by_id};
use super::{
    Conflict, Imported, Outcome, RequirementMatrix, Store, Tally, UnmatchedCase, Verdict, WalkReport,
};
use crate::answer::{Lazy, first_lines, joined, section};
use crate::features::Product;
use crate::model::Model;
use crate::suite::{Names, Suite, Test, Traceability};
use crate::text::{counted, grouped, listed};
use crate::{Limits, Setting, Shard, Warning};

/// What came of testing one product. Its `Display` gives the totals.
#[derive(Clone, Debug)]
pub struct ProductRun<'a> {
    /// The product.
    pub product: &'a Product,
    /// Those of the tests, and then those of the walk.
    pub outcomes: Vec<Outcome>,
    /// The random walk, if there was one.
    pub walk: Option<WalkReport>,
    /// Whether the system was a simulation of a model.
    pub simulated: bool,
}

fn tally<'a>(outcomes: impl IntoIterator<Item = &'a Outcome>) -> Tally {
    outcomes.into_iter().map(|outcome| outcome.verdict).collect()
}

/// Whether a table has room for a column of words under the name of each of `products`.
pub(super) fn fit_as_columns(products: &[(String, Names)]) -> bool {
    products.len() <= 6 && products.iter().all(|(name, _)| name.chars().count() <= 20)
}

impl fmt::Display for ProductRun<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut not_run = self.outcomes.iter().filter(|outcome| outcome.verdict == Verdict::NotRun);
        if let Some(Outcome { message: Some(reason), .. }) = not_run.next() {
            writeln!(f, "{} not run: {reason}", counted(1 + not_run.count(), "test"))?;
        }
        if let Some(WalkReport { seed, steps, covered, total, test, .. }) = &self.walk {
            let (seed, steps) = (Setting::Seed.set_to(seed), counted(steps, "step"));
            let (covered, total) = (grouped(covered), counted(total, "transition"));
            writeln!(f, "The walk with {seed} took {steps}, and covered {covered} of {total}.")?;
            if let Some(test) = test {
                writeln!(f, "To keep its failure, add to the suite:\n  {}", json!(test))?;
            }
        }
        write!(f, "{}", tally(&self.outcomes))?;
        if !self.product.is_plain() {
            write!(f, " on {}", self.product)?;
        }
        writeln!(f, "{}", if self.simulated { ", simulated" } else { "" })
    }
}

/// What came of testing some products. Its `Display` gives what follows the totals of the last one.
#[derive(Clone, Debug)]
#[must_use]
pub struct RunSummary<'a> {
    pub(crate) runs: Vec<ProductRun<'a>>,
    pub(crate) build: Option<&'a str>,
    /// How many of the selected tests are left to another runner.
    external: usize,
    conflicts: Vec<Conflict>,
    shard: Option<Shard>,
    /// With more shards than tests some are empty, and have done their part.
    is_spare_shard: bool,
    /// The products that were asked for, and that a partial plan leaves out.
    no_build: Option<Vec<&'a str>>,
    /// The products that were to be tested, and to which no test applies.
    untested: Vec<&'a str>,
    /// With a column for each of the runs.
    pub(crate) requirements: RequirementMatrix,
}

impl<'a> RunSummary<'a> {
    /// The summary of the `runs` of the `selected` tests, on the build with this label.
    pub fn new(runs: Vec<ProductRun<'a>>, selected: &[&Test], build: Option<&'a str>) -> Self {
        let external = selected.iter().filter(|test| test.external.is_some()).count();
        Self {
            runs,
            build,
            external,
            conflicts: Vec::new(),
            shard: None,
            is_spare_shard: false,
            no_build: None,
            untested: Vec::new(),
            requirements: RequirementMatrix::default(),
        }
    }

    /// Says that the runs were one `shard` of a plan for `model` and `suite`.
    pub fn of_shard(self, shard: Shard, model: &Model, suite: &Suite, limits: &Limits) -> Self {
        // In doubt a test does not apply, so that the shard has no verdict.
        let applies_to =
            |test: &Test, run: &ProductRun| test.applies(model, run.product, limits).unwrap_or(false);
        let applies =
            |test: &Test| test.external.is_none() && self.runs.iter().any(|run| applies_to(test, run));
        let is_spare_shard = self.outcomes().next().is_none() && suite.tests().iter().any(applies);
        Self { shard: Some(shard), is_spare_shard, ..self }
    }

    /// Says that the runs were those of a partial plan, and names the products that it has left out.
    pub fn of_partial_plan(self, no_build: Vec<&'a str>) -> Self {
        Self { no_build: Some(no_build), ..self }
    }

    /// Says that each product was to be tested, so that the others' passes do not hide one without a test.
    pub fn of_each_product(self) -> Self {
        let idle = self.runs.iter().filter(|run| run.outcomes.is_empty());
        Self { untested: idle.filter_map(|run| run.product.name()).collect(), ..self }
    }

    /// Adds each requirement with its tests and their results, for [`RunSummary::junit_xml`].
    pub fn with_requirements(self, traceability: &Traceability) -> Self {
        let mut table = TestResults::default();
        for run in &self.runs {
            let verdicts = worst_by_id(run.outcomes.iter().map(|outcome| (&*outcome.id, outcome.verdict)));
            let (name, features) =
                (run.product.to_string(), run.product.features().map(Into::into).collect());
            table.add(name, features, &traceability.in_product(run.product), |test| {
                verdicts.get(&*test.id).copied()
            });
        }
        Self { requirements: table.finish(), ..self }
    }

    /// Adds the conflicts in `store` that concern the tests that were run.
    pub fn with_conflicts(self, store: &Store) -> Self {
        let Some(build) = self.build else { return self };
        let mut conflicts = store.conflicts(build, self.is_simulated());
        if !conflicts.is_empty() {
            let ids = HashSet::<_>::from_iter(self.outcomes().map(|outcome| &outcome.id));
            conflicts.retain(|conflict| ids.contains(&conflict.test));
        }
        Self { conflicts, ..self }
    }

    /// As [`Tally::holds`], but a shard holds if the others have all the tests, and a partial plan if it
    /// needs none of the products. A product that was left untested leaves no verdict.
    pub fn holds(&self) -> Option<bool> {
        if self.is_spare_shard || self.is_unnecessary() {
            return Some(true);
        }
        match tally(self.outcomes()).holds() {
            Some(true) if !self.untested.is_empty() => None,
            verdict => verdict,
        }
    }

    fn is_unnecessary(&self) -> bool {
        self.no_build.is_some() && self.runs.is_empty()
    }

    pub(crate) fn outcomes(&self) -> impl Iterator<Item = &Outcome> + Clone {
        self.runs.iter().flat_map(|run| &run.outcomes)
    }

    fn is_simulated(&self) -> bool {
        self.runs.iter().any(|run| run.simulated)
    }
}

impl fmt::Display for RunSummary<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.runs.len() > 1 {
            writeln!(f, "{} in all", tally(self.outcomes()))?;
        }
        f.write_str(&first_lines("", self.conflicts.iter().map(Conflict::to_string)))?;
        if self.external > 0 {
            writeln!(f, "Left to another runner: {}.", counted(self.external, "external test"))?;
        }
        if let Some(names) = self.no_build.as_ref().filter(|names| !names.is_empty()) {
            writeln!(f, "The change of the model makes no run necessary on {}.", listed(names, 24))?;
        } else if self.is_unnecessary() {
            writeln!(f, "The change of the model makes no run necessary.")?;
        }
        if !self.untested.is_empty() {
            let (names, remedy) = (listed(&self.untested, 24), Setting::TestsForProducts);
            return writeln!(
                f,
                "No test applies to {names}. {remedy} derives a suite for each listed product."
            );
        }
        match self.outcomes().next() {
            Some(_) => Ok(()),
            None if self.is_unnecessary() => Ok(()),
            None if self.is_spare_shard => writeln!(f, "The other shards have all the tests."),
            None => writeln!(f, "No selected test applies to this product."),
        }
    }
}

impl Serialize for RunSummary<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let totals =
            joined(json!({"build": self.build, "simulated": self.is_simulated()}), tally(self.outcomes()));
        let product = |run: &ProductRun| {
            let keys = json!({"name": run.product.name(), "product": run.product, "random": run.walk});
            json!(joined(keys, tally(&run.outcomes)))
        };
        let mut keys = match &self.runs[..] {
            [only] => json!({"product": only.product, "random": only.walk}),
            runs => json!({"products": Value::from_iter(runs.iter().map(product))}),
        };
        keys["conflicts"] = json!(self.conflicts);
        keys["shard"] = json!(self.shard);
        if !self.untested.is_empty() {
            keys["untested"] = json!(self.untested);
        }
        if let Some(names) = &self.no_build {
            keys["no_build"] = json!(names);
        }
        let results = || {
            self.runs.iter().flat_map(|run| run.outcomes.iter().map(|outcome| (outcome, run.product.name())))
        };
        with_results(joined(totals, keys), results).serialize(serializer)
    }
}

/// The object `keys`, and under `results` each outcome with the name of its product.
pub(super) fn with_results<'a, O: Serialize, I: Iterator<Item = (O, Option<&'a str>)>>(
    keys: impl Serialize,
    results: impl Fn() -> I,
) -> impl Serialize {
    #[derive(Serialize)]
    struct Results<R> {
        results: R,
    }

    #[derive(Serialize)]
    struct Entry<'a, O> {
        #[serde(flatten)]
        outcome: O,
        #[serde(skip_serializing_if = "Option::is_none")]
        product_name: Option<&'a str>,
    }

    let results = Lazy(move || results().map(|(outcome, product_name)| Entry { outcome, product_name }));
    joined(keys, Results { results })
}

impl Imported {
    /// The answer for an import on `product`.
    pub fn on<'a>(&'a self, product: &'a Product) -> impl Serialize + fmt::Display {
        ImportSummary {
            product,
            results: &self.outcomes,
            unmatched: &self.unmatched,
            tally: tally(&self.outcomes),
        }
    }

    /// Says so if cases that match no test were recorded, and so keep the gate closed.
    pub fn warning(&self) -> Option<Warning> {
        let recorded = self.unmatched.iter().filter(|case| case.recorded).count();
        let message = format!(
            "{} that went wrong matched no test, so the gate will not pass",
            counted(recorded, "case")
        );
        (recorded > 0).then(|| Warning::new(message))
    }
}

#[derive(Serialize)]
struct ImportSummary<'a> {
    product: &'a Product,
    results: &'a [Outcome],
    unmatched: &'a [UnmatchedCase],
    #[serde(flatten)]
    tally: Tally,
}

impl fmt::Display for ImportSummary<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let line = |UnmatchedCase { location, name, verdict, reason, .. }: &_| {
            format!("{location}: {name} ({verdict}): {reason}")
        };
        let (recorded, left_out): (Vec<_>, Vec<_>) = self.unmatched.iter().partition(|case| case.recorded);
        writeln!(f, "Recorded {} on {}", self.tally, self.product)?;
        f.write_str(&section("Also recorded against the build", recorded.into_iter().map(line)))?;
        f.write_str(&section("Not recorded", left_out.into_iter().map(line)))
    }
}
