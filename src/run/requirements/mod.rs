//! The matrix of requirements: for each, all that speaks for or against it, on each product.
//!
//! The matrix knows only [`Evidence`] and its verdicts, and works out each status from those. `test_results.rs` fills
//! it with the results of tests, and `properties.rs` with the verdicts on properties.

mod answer;
mod properties;
mod test_results;

pub(super) use test_results::{TestResults, worst_by_id};

use std::sync::Arc;

use serde::Serialize;

use super::import::severity;
use super::{Tally, Verdict};
use crate::suite::Names;
use crate::suite::requirements::natural_order;

/// Requirements by products, with the evidence on each.
///
/// ```
/// use refam::run::{Journal, RequirementStatus, Runner, Simulator, Store};
/// use refam::suite::{Ending, Step, Suite, Test, Traceability};
///
/// let text = "initial s \n s -> s : knock @R1 \n s -> s : ring @R2";
/// let model = refam::formats::Reader::new().parse("door.fam", text)?;
/// let (product, path) = (model.features().product([""; 0])?, tempfile::NamedTempFile::new()?);
/// let suite = Suite::new([Test::new([Step::new("knock")], Ending::Open)])?;
/// let mut store = Store::open(&path)?;
/// let mut system = Simulator::new(&model, &product, 0);
/// let mut journal = Journal::new(&mut store, &model, &suite, "4f2a");
/// Runner::new(&model, &product).journal(&mut journal)?.run(suite.tests(), &mut system)?;
///
/// let traceability = Traceability::new(&model, &suite, &Default::default())?;
/// let matrix = Store::read(&path)?.requirements(&traceability, "4f2a", true, &[])?;
/// let statuses: Vec<_> = matrix.rows().iter().map(|row| (&*row.id, row.status())).collect();
/// assert_eq!(statuses, [("R1", RequirementStatus::Passed), ("R2", RequirementStatus::Untested)]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct RequirementMatrix {
    products: Vec<(String, Names)>,
    /// In the natural order of their ids.
    rows: Vec<RequirementRow>,
}

/// All that is known about one requirement.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RequirementRow {
    /// The requirement's id.
    pub id: Arc<str>,
    /// What speaks for or against it.
    pub evidence: Vec<Evidence>,
    /// What has its id in the model, and no test covers.
    pub untested: Vec<Untested>,
}

/// One thing that speaks for or against a requirement.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Evidence {
    /// What kind of thing it is.
    pub kind: EvidenceKind,
    /// Its id or its name.
    pub id: Arc<str>,
    /// Its verdict on each product on which it bears on the requirement, by ascending position in
    /// [`RequirementMatrix::products`]. It is empty if that is so only on other products.
    pub results: Vec<(usize, Verdict)>,
}

/// The kinds of [`Evidence`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum EvidenceKind {
    /// A test of a suite.
    Test,
    /// A property of the model, which was verified on the model and not on a system.
    Property,
}

/// A transition or another part of the model that has a requirement's id, and that no test covers.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Untested {
    /// Its place and its text.
    pub item: Arc<str>,
    /// The ascending positions of the products that lack a test for it. It is empty if only other products have it.
    pub products: Vec<usize>,
}

/// What the evidence on a requirement comes to. The first that applies is taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum RequirementStatus {
    /// Some evidence has failed.
    Failed,
    /// Some had an error.
    Error,
    /// Some was inconclusive.
    Inconclusive,
    /// There is none.
    Untested,
    /// None has a result.
    NotRun,
    /// Some has passed, but some has no result, or something that has the id has no test.
    Partial,
    /// Nothing is lacking, and some of the passes are taken from other products.
    Reused,
    /// All has passed, and nothing is lacking.
    Passed,
}

impl RequirementMatrix {
    /// Each product's name, and its selected features.
    pub fn products(&self) -> &[(String, Names)] {
        &self.products
    }

    /// A row for each requirement, with `REQ-9` before `REQ-10`.
    pub fn rows(&self) -> &[RequirementRow] {
        &self.rows
    }

    /// The row of the requirement `id`, to add to. It is made if there is none.
    pub(crate) fn row(&mut self, id: &str) -> &mut RequirementRow {
        let found = self.rows.binary_search_by_key(&natural_order(id), |row| natural_order(&row.id));
        let at = found.unwrap_or_else(|at| {
            self.rows
                .insert(at, RequirementRow { id: id.into(), evidence: Vec::new(), untested: Vec::new() });
            at
        });
        &mut self.rows[at]
    }
}

impl RequirementRow {
    /// Its status in the whole family. What only other products than those of the matrix have counts as lacking.
    pub fn status(&self) -> RequirementStatus {
        let mut tally = self.tally();
        tally.not_run += self.evidence.iter().filter(|evidence| evidence.results.is_empty()).count();
        RequirementStatus::of(tally, !self.untested.is_empty())
    }

    /// Its status on the product at this position, or `None` if it does not concern that product.
    pub fn status_on(&self, product: usize) -> Option<RequirementStatus> {
        let tally: Tally = self.results_on(product).map(|(_, verdict)| verdict).collect();
        let has_gap = self.untested_on(product).next().is_some();
        (has_gap || tally != Tally::default()).then(|| RequirementStatus::of(tally, has_gap))
    }

    /// How many of its results have each verdict.
    pub fn tally(&self) -> Tally {
        self.evidence.iter().flat_map(|evidence| &evidence.results).map(|&(_, verdict)| verdict).collect()
    }

    pub(crate) fn results_on(&self, product: usize) -> impl Iterator<Item = (&Evidence, Verdict)> {
        self.evidence.iter().filter_map(move |evidence| {
            let at = evidence.results.binary_search_by_key(&product, |result| result.0).ok()?;
            Some((evidence, evidence.results[at].1))
        })
    }

    fn untested_on(&self, product: usize) -> impl Iterator<Item = &Untested> {
        self.untested.iter().filter(move |untested| untested.products.binary_search(&product).is_ok())
    }
}

impl RequirementStatus {
    fn of(tally: Tally, has_gap: bool) -> Self {
        let cases = [
            (tally.failed > 0, Self::Failed),
            (tally.errors > 0, Self::Error),
            (tally.inconclusive > 0, Self::Inconclusive),
            (tally == Tally::default(), Self::Untested),
            (tally.passed + tally.reused == 0, Self::NotRun),
            (tally.not_run > 0 || has_gap, Self::Partial),
            (tally.reused > 0, Self::Reused),
        ];
        cases.into_iter().find(|case| case.0).map_or(Self::Passed, |case| case.1)
    }
}

/// Orders all verdicts from a pass to a failure.
fn badness(verdict: Verdict) -> (u8, bool) {
    (severity(verdict), verdict == Verdict::NotRun)
}
