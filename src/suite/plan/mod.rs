//! Which products to build, and what to run on each.

mod answer;
mod assign;
mod choose;
mod planner;
mod since;

pub use answer::NewPlan;
pub use planner::Planner;
pub use since::{Obsolete, Since, SomeProducts};

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::script::Script;
use super::{Suite, digest};
use crate::features::{Product, Scope};
use crate::model::walker::OneProduct;
use crate::model::{Explorer, Model};
use crate::{Error, Limits, Result};

/// The names of some features, shared by all that mention the same ones.
pub type Names = Arc<[Arc<str>]>;

/// On what grounds a plan may skip a test.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Grounds {
    /// Every test runs on every product to which it applies
    #[default]
    None,
    /// The two products agree on the test's footprint
    Footprint,
    /// A model of the implementation gives the test the same possible verdicts on both
    Impl,
}

/// The SHA-256 digests of what a plan was made from. Comments and line endings play no part.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Inputs {
    /// Of the model's transitions and guards.
    pub model: String,
    /// Of a compiled model's transitions as they were written. A plan of format 1 has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) written: Option<String>,
    /// Of its feature model.
    pub features: String,
    /// As in [`Suite::digest`].
    pub suite: String,
    /// Of the list of products, if one was read from a file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) products: Option<String>,
    /// Of the condition on the products, if one was read from a file.
    #[serde(rename = "where", skip_serializing_if = "Option::is_none")]
    pub(crate) condition: Option<String>,
    /// Of the model of the implementation, if skips rest on one.
    #[serde(rename = "impl", skip_serializing_if = "Option::is_none")]
    pub implementation: Option<String>,
    /// Of that model's feature model. A plan of format 1 has none.
    #[serde(rename = "impl_features", skip_serializing_if = "Option::is_none")]
    pub(crate) implementation_features: Option<String>,
    /// Of the earlier version of the model with its feature model, if the plan is partial.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) since: Option<String>,
    /// Of the [`Plan::remaining_suite`], if the plan is partial.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) remaining_suite: Option<String>,
    /// Only format 1 has this: the path of that model from the working directory, and a digest of its lines.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) impl_file: Option<(PathBuf, String)>,
}

impl Inputs {
    pub(crate) fn new(model: &Model, suite: &Suite, implementation: Option<&Model>) -> Self {
        Self {
            model: digest::of_model(model),
            written: digest::of_written(model),
            features: digest::of_features(model.features()),
            suite: suite.digest(),
            implementation: implementation.map(digest::of_model),
            implementation_features: implementation.map(|own| digest::of_features(own.features())),
            ..Self::default()
        }
    }
}

/// Where a plan's inputs are and how they were read, so that they can be checked unasked.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Sources {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<PathBuf>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub features: Option<PathBuf>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub suite: Option<PathBuf>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub products: Option<PathBuf>,
    #[serde(rename = "where", skip_serializing_if = "Option::is_none")]
    pub condition: Option<PathBuf>,
    #[serde(rename = "impl", skip_serializing_if = "Option::is_none")]
    pub implementation: Option<PathBuf>,
    #[serde(rename = "impl_features", skip_serializing_if = "Option::is_none")]
    pub implementation_features: Option<PathBuf>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub since: Option<PathBuf>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub old_features: Option<PathBuf>,
    /// The options for reading the models, as on the command line.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub options: Vec<String>,
    /// The user's limit, which decides how much of an unbounded model is seen.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_states: Option<usize>,
}

impl Sources {
    /// The same with each path changed, or dropped, by `change`.
    pub fn map_paths(mut self, change: impl Fn(PathBuf) -> Option<PathBuf>) -> Self {
        let paths = [
            &mut self.model,
            &mut self.features,
            &mut self.suite,
            &mut self.products,
            &mut self.condition,
            &mut self.implementation,
            &mut self.implementation_features,
            &mut self.since,
            &mut self.old_features,
        ];
        for path in paths {
            *path = path.take().and_then(&change);
        }
        self
    }
}

/// A test that a product need not run, if it passed on another.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Skip {
    /// The test's id.
    pub test: Arc<str>,
    /// The name of an earlier product of the plan, which really runs the test.
    pub from: Arc<str>,
    /// The test's footprint there, with the sensitive features.
    pub footprint: Names,
    /// The features in which the two products differ.
    pub differs: Names,
}

/// One product of a plan. Each test that applies to it is in `run` or in `reuse`, unless the plan is partial.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PlannedProduct {
    /// Unique in its plan.
    pub name: Arc<str>,
    /// The selected features.
    pub product: Names,
    /// The ids of the tests to run.
    pub run: Vec<Arc<str>>,
    /// The tests whose results come from other products.
    pub reuse: Vec<Skip>,
    /// How many items its tests cover in it, and how many it can reach. A plan that is partial, or of
    /// format 1, does not say.
    pub coverage: Option<(usize, usize)>,
}

impl PlannedProduct {
    /// The ids of the tests that it runs, and then of those whose results it reuses.
    pub fn tests(&self) -> impl Iterator<Item = &Arc<str>> {
        self.run.iter().chain(self.reuse.iter().map(|skip| &skip.test))
    }

    /// Whether it has a test to run or to reuse.
    pub fn has_tests(&self) -> bool {
        self.tests().next().is_some()
    }

    /// The names of the products whose results it reuses, each once.
    pub fn relies_on(&self) -> Vec<&str> {
        let mut seen = hashbrown::HashSet::new();
        self.reuse.iter().map(|skip| &*skip.from).filter(|&from| seen.insert(from)).collect()
    }

    /// Whether this is `product`, by its features.
    pub fn is(&self, product: &Product) -> bool {
        self.product.len() == product.features().count() && self.product.iter().all(|name| product.has(name))
    }
}

/// Which products to build, and what to run on each.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Plan {
    /// What the plan was made from.
    pub inputs: Inputs,
    /// On what grounds it skips tests.
    pub grounds: Grounds,
    /// What must be true of the real system for the skips to be safe.
    pub hypothesis: Option<String>,
    /// The sensitive features and their subtrees, on which the two products of every skip agree.
    pub sensitive: Names,
    /// The features that no guard names, and in which the two products of some skip differ.
    pub unmodelled: Names,
    /// Each comes after those on whose results it relies.
    pub products: Vec<PlannedProduct>,
    /// The ids of the tests that apply to no planned product.
    pub unrunnable: Vec<Arc<str>>,
    /// What no test covers in a planned product, each after its place in the model. What no listed
    /// product can reach counts only if the suite has a test for it.
    pub uncovered: Vec<String>,
    /// Whether a build may pass the gate although the plan has gaps.
    pub allows_gaps: bool,
    /// The steps of the random walk that the gate demands of each product that is built, if it demands one.
    pub walk_steps: Option<NonZeroUsize>,
    /// The change that a partial plan was made for.
    pub since: Option<Since>,
    pub(crate) sources: Sources,
    /// False for a plan of format 1, which does not show whether it was edited.
    pub(crate) is_sealed: bool,
    /// Whether its skips heed every order of outputs. It is said only where that can matter, and older
    /// plans, whose skips heed just the tests' own orders, never say it.
    pub(crate) heeds_every_order: bool,
}

impl Plan {
    /// How many tests really run, on all products together.
    pub fn runs(&self) -> usize {
        self.products.iter().map(|planned| planned.run.len()).sum()
    }

    /// How many runs are skipped.
    pub fn saved(&self) -> usize {
        self.products.iter().map(|planned| planned.reuse.len()).sum()
    }

    /// Whether a test cannot run, or a transition is left uncovered.
    pub fn has_gaps(&self) -> bool {
        !self.unrunnable.is_empty() || !self.uncovered.is_empty()
    }

    /// Whether `name` is one of `p1`, `p2`, ... that the planner gives to the products it has chosen.
    /// A plan of format 1 does not say whether its names came from a list.
    pub(crate) fn has_made_up(&self, name: &str) -> bool {
        let is_number = name.strip_prefix('p').is_some_and(|number| number.parse::<usize>().is_ok());
        is_number && self.is_sealed && self.inputs.products.is_none()
    }

    /// Confirms that the plan was made from this model and this suite.
    ///
    /// # Errors
    /// If the model, its feature model or the suite has changed since.
    pub fn check_inputs(&self, model: &Model, suite: &Suite) -> Result<()> {
        let then = &self.inputs;
        let suite = suite.digest();
        let is_written_alike = !self.is_sealed || then.written == digest::of_written(model);
        let changed = if !is_written_alike || !self.is_digest_of(&then.model, model)? {
            "model"
        } else if then.features != digest::of_features(model.features()) {
            "feature model"
        } else if then.suite != suite && then.remaining_suite != Some(suite) {
            "suite"
        } else {
            return Ok(());
        };
        Err(has_changed(changed))
    }

    fn is_digest_of(&self, stored: &str, model: &Model) -> Result<bool> {
        if self.is_sealed || model.is_flat() {
            return Ok(stored == digest::of_model(model));
        }
        Ok(model.as_in_format_1(&Limits::default())?.iter().any(|flat| stored == digest::of_model(flat)))
    }

    /// Confirms that the skips rest on this model of the implementation.
    pub(crate) fn check_implementation(&self, implementation: &Model) -> Result<()> {
        let features = self.inputs.implementation_features.as_ref();
        if let Some(then) = &self.inputs.implementation
            && self.is_digest_of(then, implementation)?
            && features.is_none_or(|then| *then == digest::of_features(implementation.features()))
        {
            return Ok(());
        }
        Err(has_changed(&format!("model of the implementation in {}", implementation.name())))
    }

    /// Confirms that a partial plan was made for the change since this `old` version of the model.
    pub(crate) fn check_old_version(&self, old: &Model) -> Result<()> {
        if self.inputs.since == Some(digest::of_version(old)) {
            return Ok(());
        }
        Err(has_changed(&format!("earlier version of the model in {}", old.name())))
    }

    /// Confirms that each product is planned with just the tests that apply to it, as a plan that
    /// nobody has edited is.
    pub(crate) fn check_pairs(&self, model: &Model, suite: &Suite, limits: &Limits) -> Result<()> {
        let mut explorer = Explorer::new(model, &Scope::all(), limits)?;
        let scripts = Vec::from_iter(suite.tests().iter().map(|test| Script::compile(test, &mut explorer)));
        let mut unplanned = hashbrown::HashSet::<_>::from_iter(suite.tests().iter().map(|test| &test.id));
        for planned in &self.products {
            let product = model.features().product(planned.product.iter())?;
            let (mut guards, mut applying) = (OneProduct::new(&product), hashbrown::HashSet::new());
            for (test, script) in suite.tests().iter().zip(&scripts) {
                if test.is_allowed(&product) && guards.walker(&mut explorer).condition(script, true)? {
                    applying.insert(&test.id);
                }
            }
            if applying != planned.tests().collect() {
                return Err(was_edited());
            }
            unplanned.retain(|id| !applying.contains(id));
        }
        if unplanned == self.unrunnable.iter().collect() { Ok(()) } else { Err(was_edited()) }
    }
}

const PLAN_AGAIN: &str = "make a new plan with `refam plan`";

/// The error for a plan whose `input` is no longer what it was.
pub(crate) fn has_changed(input: &str) -> Error {
    Error::input(format!("the {input} has changed since the plan was made")).with_help(PLAN_AGAIN)
}

pub(crate) fn was_edited() -> Error {
    Error::input("the plan was edited after it was made").with_help(PLAN_AGAIN)
}
