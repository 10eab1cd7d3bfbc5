//! Which tests, and which of their results, carry over from one product to another
//! (Lochau, slides 24, 26 and 46).

mod answer;
pub(super) mod basis;
mod reason;
mod transfer;
pub(super) mod verdicts;

pub use reason::{Blocked, Cause};

use std::sync::Arc;

use super::{Names, Suite};
use crate::features::{Expr, FeatureId, Product};
use crate::model::Model;
use crate::model::walker::Modal;
use crate::{Limits, Result};
use basis::{Basis, Candidate, union};
use transfer::Transfer;

/// How the reusable tests are found.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Method {
    /// All tests that apply to both products
    #[default]
    Exact,
    /// Those that must be shown by whatever agrees with both, wherever they agree
    Must,
}

/// Asks what carries over between two products.
///
/// ```
/// use refam::suite::{Ending, Reuser, Step, Suite, Test};
///
/// let text = "features Tea, Milk \n initial s \n s -> s : tea [Tea] \n s -> s : water [Tea | Milk]";
/// let model = refam::formats::Reader::new().parse("drinks.fam", text)?;
/// let suite = Suite::new(["tea", "water"].map(|action| Test::new([Step::new(action)], Ending::Open)))?;
/// let (from, to) = (model.features().product(["Tea"])?, model.features().product(["Tea", "Milk"])?);
/// let reuse = Reuser::new(&model, &suite).between(&from, &to)?;
/// assert_eq!((reuse.cases.len(), reuse.results.len()), (2, 1));
/// assert_eq!(reuse.blocked[0].reason, "its footprint has Milk");
/// # Ok::<(), refam::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Reuser<'a> {
    model: &'a Model,
    suite: &'a Suite,
    method: Method,
    implementation: Option<&'a Model>,
    sensitive: Vec<String>,
    /// Features that the user left open, and in which the products may therefore differ.
    unsettled: Vec<FeatureId>,
    limits: Limits,
}

/// What carries over from one product to another.
#[derive(Clone, Debug, serde::Serialize)]
#[non_exhaustive]
pub struct Reuse {
    /// The ids of the tests that can run on both.
    pub cases: Vec<Arc<str>>,
    /// Those of them for which a pass on the first stands for a pass on the second.
    pub results: Vec<Arc<str>>,
    /// What must be true of the real system for that.
    pub hypothesis: String,
    /// The features in which the products differ.
    pub differs: Names,
    /// Those of them that no guard names. The hypothesis takes it that they affect no test.
    pub unmodelled: Names,
    /// All tests but those of `results`, each with the reason.
    pub blocked: Vec<Blocked>,
    /// The product that was tested.
    pub from: Product,
    /// The product to test next.
    pub to: Product,
    /// How the reusable tests were found.
    pub method: Method,
}

impl<'a> Reuser<'a> {
    /// Finds the reusable tests exactly, and the reusable results by their footprints.
    pub fn new(model: &'a Model, suite: &'a Suite) -> Self {
        let (method, sensitive, unsettled, limits) = Default::default();
        Self { model, suite, method, implementation: None, sensitive, unsettled, limits }
    }

    /// Finds the reusable tests in this way.
    pub fn method(self, method: Method) -> Self {
        Self { method, ..self }
    }

    /// Reuses a result if this model of the implementation gives the test the same possible verdicts.
    pub fn implementation(self, implementation: &'a Model) -> Self {
        Self { implementation: Some(implementation), ..self }
    }

    /// Reuses no result between products that differ in one of these features, or below it in the tree.
    pub fn sensitive(self, features: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { sensitive: features.into_iter().map(Into::into).collect(), ..self }
    }

    /// Works within these limits.
    pub fn limits(self, limits: &Limits) -> Self {
        Self { limits: limits.clone(), ..self }
    }

    /// What carries over from one product to the other.
    ///
    /// # Errors
    /// If a name is unknown, the implementation lacks one of the products, or a limit is reached.
    pub fn between(&self, from: &Product, to: &Product) -> Result<Reuse> {
        self.suite.check_names(&[self.model])?;
        let basis = Basis::new(self.model, self.implementation, &self.sensitive, &self.limits)?;
        let products = [from, to].map(|product| product.onto(self.model.features()));
        basis.require_products(&products, &self.limits)?;
        let differs = union(basis.differences(&products[0], &products[1]), &self.unsettled);
        let upper_bound = match self.method {
            Method::Exact => None,
            Method::Must => Some(self.upper_bound(&products[0], &differs)?),
        };
        let mut transfer =
            Transfer { basis, sides: products.each_ref().map(Candidate::new), differs, upper_bound };
        let (mut cases, mut results, mut blocked) = (Vec::new(), Vec::new(), Vec::new());
        for test in self.suite.tests() {
            self.limits.check()?;
            let found = transfer.blocked(test)?;
            if found.as_ref().is_none_or(|found| found.cause.keeps_case()) {
                cases.push(test.id.clone());
            }
            match found {
                None => results.push(test.id.clone()),
                Some(found) => blocked.push(found),
            }
        }
        let Transfer { basis, differs, .. } = transfer;
        let (hypothesis, unmodelled) = (basis.hypothesis(), basis.unmodelled(differs.iter().copied()));
        let (differs, from, to) = (basis.names(differs), from.clone(), to.clone());
        Ok(Reuse { cases, results, hypothesis, differs, unmodelled, blocked, from, to, method: self.method })
    }

    /// The must reading of the configuration that fixes all but the features that differ.
    fn upper_bound(&self, product: &Product, differs: &[FeatureId]) -> Result<Modal<'a>> {
        let features = self.model.features();
        let agreed = features.ids().filter(|id| differs.binary_search(id).is_err());
        let bound = Expr::all(agreed.map(|id| Expr::literal(features.name(id).clone(), product.get(id))));
        Modal::must(features, &bound, &self.limits)
    }
}
