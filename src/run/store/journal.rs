//! What all runs of one build have in common: the store, the model, the suite and the plan.

use std::time::Duration;

use hashbrown::{HashMap, HashSet};

use super::current_model::CurrentModel;
use super::evidence::PlannedNames;
use super::record::RunHeader;
use super::{Session, Store};
use crate::features::Product;
use crate::model::Model;
use crate::run::{Outcome, Share};
use crate::suite::{Plan, PlannedProduct, Suite, Test, Traceability, digest};
use crate::text::listed;
use crate::{Error, Limits, Result};

/// Records the results of one build in a [`Store`], and finds those that make a run needless.
/// Give it to the [`crate::run::Runner::journal`] of each product.
pub struct Journal<'a> {
    store: &'a mut Store,
    common: Common<'a>,
    /// It is worked out for the first product.
    traceability: Option<Traceability<'a>>,
}

/// What the sessions of all products share.
pub(super) struct Common<'a> {
    pub current: CurrentModel<'a>,
    pub suite: &'a Suite,
    /// All but the product.
    pub header: RunHeader,
    pub plan: Option<IndexedPlan<'a>>,
    pub share: Option<&'a Share<'a>>,
    pub resumes: bool,
}

pub(super) struct IndexedPlan<'a> {
    pub plan: &'a Plan,
    pub by_name: HashMap<&'a str, &'a PlannedProduct>,
    pub names: PlannedNames<'a>,
}

impl<'a> Journal<'a> {
    /// A journal for the products that are built from the source revision `build`.
    pub fn new(store: &'a mut Store, model: &'a Model, suite: &'a Suite, build: &str) -> Self {
        let header = RunHeader {
            build: build.into(),
            model: digest::of_model(model),
            suite: suite.digest(),
            ..RunHeader::default()
        };
        let current = CurrentModel::new(model, header.model.clone(), Limits::default());
        Self {
            store,
            common: Common { current, suite, header, plan: None, share: None, resumes: false },
            traceability: None,
        }
    }

    /// Says for the record where the results come from, such as the adapter's command.
    #[must_use]
    pub fn source(mut self, source: impl Into<String>) -> Self {
        self.common.header.source = source.into();
        self
    }

    /// Bounds the states that are explored to describe a test. The timeout does not apply, since results
    /// must still be recorded once the time is up.
    #[must_use]
    pub fn limits(mut self, limits: &Limits) -> Self {
        self.common.current.limits = limits.clone().timeout(Duration::MAX);
        self
    }

    /// Whether a product's earlier pass, failure or inconclusive result of this build stands.
    #[must_use]
    pub fn resume(mut self, resumes: bool) -> Self {
        self.common.resumes = resumes;
        self
    }

    /// Skips what `plan` allows, wherever the pass that it relies on is recorded.
    ///
    /// # Errors
    /// If the plan's inputs have changed.
    pub fn plan(mut self, plan: &'a Plan) -> Result<Self> {
        plan.check_inputs(self.common.current.model, self.common.suite)?;
        let by_name = plan.products.iter().map(|planned| (&*planned.name, planned)).collect();
        self.common.plan = Some(IndexedPlan { plan, by_name, names: PlannedNames::new(plan) });
        self.common.header.hypothesis.clone_from(&plan.hypothesis);
        self.common.header.sensitive = plan.sensitive.clone();
        Ok(self)
    }

    /// Says that the runs are one shard's, so that [`Store::check_shards`] can tell whether all are there.
    #[must_use]
    pub fn share(mut self, share: &'a Share<'a>) -> Self {
        self.common.share = Some(share);
        self
    }

    /// The outcomes of those of `tests` that the plan lets `product` skip now, on real passes.
    ///
    /// # Errors
    /// If the plan lacks the product, or the file cannot be read.
    pub fn reused<'t>(
        &mut self,
        product: &Product,
        tests: impl IntoIterator<Item = &'t Test>,
    ) -> Result<Vec<Outcome>> {
        let mut session = Session::new(self.store, &self.common, product, None)?;
        tests.into_iter().filter_map(|test| session.reused(test, false).transpose()).collect()
    }

    /// Starts on `product`, all of whose features must be as the user means them.
    pub(in crate::run) fn session<'s>(&'s mut self, product: &'s Product) -> Result<Session<'s>> {
        let Common { current, suite, .. } = &self.common;
        // A run without a suite has only walks, and says nothing about requirements.
        if self.traceability.is_none() && !suite.tests().is_empty() {
            self.traceability = Some(Traceability::new(current.model, suite, &current.limits)?);
        }
        let traceability = self.traceability.as_ref().filter(|traceability| !traceability.is_empty());
        Session::new(self.store, &self.common, product, traceability.map(|it| it.in_product(product)))
    }
}

impl Plan {
    /// Those of `tests` that the plan does not leave out on `product`. Only a partial plan leaves any out.
    ///
    /// # Errors
    /// If the plan lacks the product.
    pub fn demanded<'t>(&self, product: &Product, tests: &[&'t Test]) -> Result<Vec<&'t Test>> {
        if !self.is_partial() {
            return Ok(tests.to_vec());
        }
        let planned = HashSet::<_>::from_iter(self.find(product)?.tests());
        Ok(tests.iter().copied().filter(|test| planned.contains(&test.id)).collect())
    }

    /// The planned product with the features of `product`, and with its name if it has one.
    pub(crate) fn find(&self, product: &Product) -> Result<&PlannedProduct> {
        let is_named = |planned: &&PlannedProduct| product.name() == Some(&planned.name);
        if let Some(planned) = self.products.iter().filter(is_named).find(|planned| planned.is(product)) {
            return Ok(planned);
        }
        let alike: Vec<_> = self.products.iter().filter(|planned| planned.is(product)).collect();
        let (message, candidates) = match alike[..] {
            [only] if product.name().is_none() => return Ok(only),
            [] => (format!("the plan has no product {product}"), self.products.iter().collect()),
            _ => (format!("the plan knows {product} by another name"), alike),
        };
        let names = listed(candidates.iter().map(|planned| &planned.name), 12);
        Err(Error::input(message)
            .with_help(format!("name one of the plan's products, or make a new plan; it has {names}")))
    }
}
