//! Stored results by requirement: as the gate has judged them, as they bear on today's model, or as recorded.

use hashbrown::{HashMap, HashSet};

use super::index::{Attempt, Index, Run};
use super::matrix::Basis;
use super::record::short;
use super::subject::Subjects;
use super::{Cell, Decision, Matrix, Store};
use crate::features::{FeatureModel, Product};
use crate::run::requirements::{TestResults, worst_by_id};
use crate::run::{RequirementMatrix, Verdict};
use crate::suite::requirements::TestKey;
use crate::suite::{Names, Traceability, digest};
use crate::{Error, Location, Result, Setting};

impl Decision<'_> {
    /// The results that the gate has judged, by requirement. `traceability` is of the plan's model and suite.
    pub fn requirements(&self, traceability: &Traceability) -> RequirementMatrix {
        let (matrix, mut table) = (&self.matrix, TestResults::default());
        for ((name, features), cells) in matrix.products.iter().zip(matrix.columns()) {
            let verdicts = worst_by_id(cells.iter().map(|cell| (matrix.tests[cell.test], cell.verdict)));
            let own = traceability.in_product(&product_of(traceability.model.features(), features));
            table.add(name.clone(), features.clone(), &own, |test| verdicts.get(&*test.id).copied());
        }
        with_properties(table.finish(), traceability)
    }
}

impl Store {
    /// The real or the `simulated` results of `build` by requirement, on each product that has results or is
    /// `listed`. A pass counts only if the model has not changed where its test meets it.
    ///
    /// # Errors
    /// If a limit is reached.
    pub fn requirements(
        &self,
        traceability: &Traceability,
        build: &str,
        simulated: bool,
        listed: &[Product],
    ) -> Result<RequirementMatrix> {
        let Traceability { model, suite, limits, .. } = traceability;
        let (index, matrix, mut table) = (&self.index, self.matrix(build, simulated), TestResults::default());
        let (mut subjects, version) = (Subjects::new(model, limits), digest::of_model(model));
        let tests =
            suite.tests().iter().filter_map(|test| Some((index.contents.get(short(&test.digest()))?, test)));
        let (tests, mut shown) = (HashMap::<_, _>::from_iter(tests), Vec::new());
        for ((name, features), cells) in matrix.products.iter().zip(matrix.columns()) {
            let product = product_of(model.features(), features);
            let verdicts = Verdicts::of(index, &cells, |attempt| {
                let stored = index.test(attempt);
                let Some(test) = tests.get(&stored.content) else { return Ok(false) };
                Ok(index.run(attempt).header.model == version
                    || subjects.digest_of_met(&product, test)? == stored.subject.model)
            })?;
            table.add(name.clone(), features.clone(), &traceability.in_product(&product), |test| {
                verdicts.get(test)
            });
            shown.push((name, product));
        }
        for product in listed {
            // Products with the same features and different names are different systems.
            let is_this = |(name, own): &(&String, Product)| {
                own == product
                    && (product.name().is_none_or(|listed| listed == *name) || name.starts_with('{'))
            };
            if !shown.iter().any(is_this) {
                let name = product.name().map_or_else(|| product.to_string(), String::from);
                table.add(
                    name,
                    product.features().map(Into::into).collect(),
                    &traceability.in_product(product),
                    |_| None,
                );
            }
        }
        Ok(with_properties(table.finish(), traceability))
    }

    /// As [`Store::requirements`], from the file alone: each product has the requirements, the suite and the
    /// model of its latest run.
    ///
    /// # Errors
    /// If the products' runs recorded no requirements, or different ones.
    pub fn recorded_requirements(&self, build: &str, simulated: bool) -> Result<RequirementMatrix> {
        let (index, matrix, mut table) = (&self.index, self.matrix(build, simulated), TestResults::default());
        let attempts = index.attempts_in(index.build(build, simulated));
        // A walk without a suite says nothing about requirements.
        let telling = attempts.filter(|it| {
            index.test(it).subject.kind.is_test() || index.run(it).header.requirements.is_some()
        });
        let mut runs = Vec::from_iter(HashSet::<_>::from_iter(telling.map(|attempt| attempt.run)));
        runs.sort_by_key(|&run| (index.runs[run].time, run));
        let latest: HashMap<usize, &Run> =
            runs.iter().map(|&run| (index.runs[run].system, &index.runs[run])).collect();

        let mut first = None;
        for (((name, features), system), cells) in
            matrix.products.iter().zip(&matrix.systems).zip(matrix.columns())
        {
            let Some(Run { header, .. }) = latest.get(system) else { continue };
            let Some(own) = &header.requirements else {
                return Err(
                    self.needs_model(format!("the results on {name} were stored without requirements"))
                );
            };
            let (first_name, of_first) = *first.get_or_insert((name, own));
            if !own.is_like(of_first) {
                return Err(self.needs_model(format!(
                    "the results on {first_name} and {name} were stored with different requirements"
                )));
            }
            let verdicts = Verdicts::of(index, &cells, |attempt| {
                let stored = index.test(attempt);
                let meets_the_same =
                    |other: &Attempt| index.test(other).subject.model == stored.subject.model;
                Ok(index
                    .history(*system, stored.content)
                    .any(|it| index.run(it).header.model == header.model && meets_the_same(it)))
            })?;
            table.add(name.clone(), features.clone(), own, |test| verdicts.get(test));
        }
        if first.is_some() {
            return Ok(table.finish());
        }
        let error = self.needs_model(format!("the build `{build}` has no result of a test"));
        Err(match self.simulated_warning(build).filter(|_| !simulated) {
            Some(warning) => error.with_help(warning.message()),
            None => error,
        })
    }

    fn needs_model(&self, message: String) -> Error {
        let help = format!("give {}, or {} and {}", Setting::Plan, Setting::Model, Setting::SuiteFile);
        Error::input(message).with_help(help).at(Location::whole(self.log.name()))
    }
}

fn with_properties(
    mut matrix: RequirementMatrix,
    Traceability { model, limits, .. }: &Traceability,
) -> RequirementMatrix {
    let products =
        Vec::from_iter(matrix.products().iter().map(|(_, features)| product_of(model.features(), features)));
    matrix.add_properties(model, &products, limits);
    matrix
}

/// The verdicts on one product, by what each test does.
struct Verdicts<'a> {
    index: &'a Index,
    by_content: HashMap<usize, Verdict>,
    /// The ids under which a test has failed. Editing the test does not undo that.
    failed: HashSet<&'a str>,
}

impl<'a> Verdicts<'a> {
    /// A failure or an error always counts, and another attempt if it `is_current`.
    fn of(
        index: &'a Index,
        cells: &[&Cell],
        mut is_current: impl FnMut(&Attempt) -> Result<bool>,
    ) -> Result<Self> {
        let (mut by_content, mut failed) = (HashMap::new(), HashSet::new());
        for cell in cells {
            let (Basis::Own(attempt) | Basis::Reused { skip: Some(attempt), .. }) = cell.basis else {
                continue;
            };
            if cell.verdict == Verdict::Failed {
                failed.insert(&*index.test(attempt).subject.id);
            }
            if matches!(cell.verdict, Verdict::Failed | Verdict::Error) || is_current(attempt)? {
                by_content.insert(index.test(attempt).content, cell.verdict);
            }
        }
        Ok(Self { index, by_content, failed })
    }

    fn get(&self, test: &TestKey) -> Option<Verdict> {
        if self.failed.contains(&*test.id) {
            return Some(Verdict::Failed);
        }
        self.by_content.get(&self.index.contents.get(short(&test.content))?).copied()
    }
}

impl<'a> Matrix<'a> {
    /// The cells of each product.
    fn columns(&self) -> Vec<Vec<&Cell<'a>>> {
        let mut columns = vec![Vec::new(); self.products.len()];
        for cell in &self.cells {
            columns[cell.product].push(cell);
        }
        columns
    }
}

/// The product with the `selected` features. It may be from before a change of the feature model.
fn product_of(features: &FeatureModel, selected: &Names) -> Product {
    let selected = HashSet::<_>::from_iter(selected.iter());
    Product::new(features, |id| selected.contains(features.name(id)))
}
