//! Which tests, and which of their results, carry over from one product to another
//! (Lochau, slides 24, 26 and 46).

pub(super) mod answer;
pub(super) mod basis;
mod footprint;
mod reason;
pub(super) mod verdicts;

pub use reason::{Blocked, Cause};

use std::sync::Arc;

use super::view::View;
use super::{Names, Suite, Test};
use crate::features::{Expr, FeatureId, Product};
use crate::model::{Model, OriginId};
use crate::refine::Semantics;
use crate::text::listed;
use crate::{Limits, Result};
use basis::{Basis, Probe, Site};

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
        let basis = Basis::new(self.model, self.implementation, &self.sensitive)?;
        let products = [from, to].map(|product| product.onto(self.model.features()));
        basis.require_fit(&products, &self.limits)?;
        let mut differs = [basis.differences(&products[0], &products[1]), self.unsettled.clone()].concat();
        differs.sort_unstable();
        differs.dedup();
        let bound =
            (self.method == Method::Must).then(|| self.upper_bound(&products[0], &differs)).transpose()?;
        let sites = products.each_ref().map(|product| basis.site(product));
        let pair = Pair { basis, products, sites, differs, bound };
        let (mut cases, mut results, mut blocked) = (Vec::new(), Vec::new(), Vec::new());
        for test in self.suite.tests() {
            self.limits.check()?;
            let probe = pair.basis.probe(test);
            let found = pair.against_case(test, &probe).or_else(|| pair.against_result(test, &probe));
            cases
                .extend(found.as_ref().is_none_or(|found| found.cause.keeps_case()).then(|| test.id.clone()));
            results.extend(found.is_none().then(|| test.id.clone()));
            blocked.extend(found);
        }
        let Pair { basis, differs, .. } = pair;
        let (hypothesis, unmodelled) = (basis.hypothesis(), basis.unmodelled(differs.iter().copied()));
        let (differs, from, to) = (basis.names(differs), from.clone(), to.clone());
        Ok(Reuse { cases, results, hypothesis, differs, unmodelled, blocked, from, to, method: self.method })
    }

    /// The must reading of the configuration that fixes all but the features that differ.
    fn upper_bound(&self, product: &Product, differs: &[FeatureId]) -> Result<View<'a>> {
        let features = self.model.features();
        let agreed = features.ids().filter(|id| differs.binary_search(id).is_err());
        let bound = Expr::all(agreed.map(|id| Expr::literal(features.name(id).clone(), product.get(id))));
        View::reading(self.model, &bound, Semantics::Must, &self.limits)
    }
}

struct Pair<'a> {
    basis: Basis<'a>,
    products: [Product; 2],
    sites: [Site<'a>; 2],
    differs: Vec<FeatureId>,
    bound: Option<View<'a>>,
}

impl Pair<'_> {
    fn blocked(
        &self,
        test: &Test,
        cause: Cause,
        reason: String,
        features: &[FeatureId],
        origins: &[OriginId],
    ) -> Blocked {
        let features = self.basis.names(features.iter().copied()).to_vec();
        let transitions = reason::written(self.basis.model, origins);
        Blocked { test: test.id.clone(), cause, reason, features, transitions }
    }

    /// The features that `conditions` name: just those that differ, if some do.
    fn named<'e>(&self, conditions: impl Iterator<Item = &'e Expr>) -> Vec<FeatureId> {
        let names = conditions.flat_map(Expr::features);
        let mut named: Vec<_> = names.filter_map(|name| self.basis.model.features().id(name)).collect();
        named.sort_unstable();
        named.dedup();
        Some(self.differing(&named)).filter(|differing| !differing.is_empty()).unwrap_or(named)
    }

    fn differing(&self, features: &[FeatureId]) -> Vec<FeatureId> {
        features.iter().copied().filter(|feature| self.differs.binary_search(feature).is_ok()).collect()
    }

    fn against_case(&self, test: &Test, probe: &Probe) -> Option<Blocked> {
        let unshown = |view: &View, other: Option<&View>, cause, claim: String| {
            let steps = (!view.shows(&probe.script)).then(|| reason::culprits(view, other, &probe.script))?;
            let features = self.named(steps.iter().map(|&step| view.model.guard(step)));
            let names = listed(self.basis.names(features.iter().copied()).iter(), 6);
            let reason = if features.is_empty() { claim } else { format!("{claim}, because of {names}") };
            let origins = Vec::from_iter(steps.iter().flat_map(|step| view.model.origins(step.id)));
            Some(self.blocked(test, cause, reason, &features, &origins))
        };
        let applies =
            |side: usize| test.is_allowed(&self.products[side]) && self.sites[side].view.shows(&probe.script);
        let (side, cause, claim) = match [0, 1].map(applies) {
            [true, true] => {
                return unshown(
                    self.bound.as_ref()?,
                    Some(&self.sites[0].view),
                    Cause::NotMust,
                    "the least upper bound need not show it".into(),
                );
            }
            [false, true] => (0, Cause::NotInSource, format!("it does not apply to {}", self.name(0))),
            [true, false] => (1, Cause::NotInTarget, format!("it does not apply to {}", self.name(1))),
            [false, false] => (1, Cause::NotInEither, "it applies to neither".into()),
        };
        let Some(only) = test.only_when.as_ref().filter(|_| !test.is_allowed(&self.products[side])) else {
            let other = (cause != Cause::NotInEither).then_some(&self.sites[1 - side].view);
            return unshown(&self.sites[side].view, other, cause, claim);
        };
        let reason = format!("{claim}, as it runs only when {only}");
        Some(self.blocked(test, cause, reason, &self.named(std::iter::once(only)), &[]))
    }

    fn name(&self, side: usize) -> &str {
        self.products[side].name().unwrap_or(["FROM", "TO"][side])
    }

    fn against_result(&self, test: &Test, probe: &Probe) -> Option<Blocked> {
        let (basis, [from, to]) = (&self.basis, &self.sites);
        let plainly = |cause, reason: &str| Some(self.blocked(test, cause, reason.into(), &[], &[]));
        let names = |features: &[FeatureId]| listed(basis.names(features.iter().copied()).iter(), 6);
        if test.external.is_some() {
            return plainly(Cause::External, "it is external");
        } else if !test.reuse {
            return plainly(Cause::Forbidden, "it has \"reuse\": false");
        }
        let sensitive = self.differing(&basis.sensitive);
        if !sensitive.is_empty() {
            let reason = format!("the products differ in the sensitive {}", names(&sensitive));
            return Some(self.blocked(test, Cause::Sensitive, reason, &sensitive, &[]));
        }
        if let Some((there, here)) = basis.verdicts(from, probe).zip(basis.verdicts(to, probe)) {
            return (there != here).then(|| {
                let reason = format!("on {} it {there}; on {} it {here}", self.name(0), self.name(1));
                let mut met =
                    [basis.footprint(from, probe), basis.implementation_footprint(from, probe)].concat();
                met.sort_unstable();
                met.dedup();
                self.blocked(test, Cause::Verdicts, reason, &self.differing(&met), &[])
            });
        }
        let features =
            Some(self.differing(&basis.footprint(from, probe))).filter(|found| !found.is_empty())?;
        let origins = reason::naming(&from.view, &probe.script, &features);
        Some(self.blocked(
            test,
            Cause::Footprint,
            format!("its footprint has {}", names(&features)),
            &features,
            &origins,
        ))
    }
}
