//! What the commands that take a suite share.

use std::path::{Path, PathBuf};

use super::context::Context;
use crate::formats::{ModelFile, ModelOptions, read_suite};
use crate::model::Model;
use crate::refine::Relation;
use crate::report::Question;
use crate::suite::{Cover, Criteria, Refusals, Suite};
use crate::{Error, Location, Result, Warning};

/// Reads a suite, binds it to `model`, and prints its warnings.
pub(super) fn load(context: &Context, model: &Model, path: &Path) -> Result<Suite> {
    bind(context, model, read_suite(path)?)
}

/// Binds a suite to `model`, and prints its warnings.
pub(super) fn bind(context: &Context, model: &Model, suite: Suite) -> Result<Suite> {
    let suite = suite.bind(model, &context.limits)?;
    context.warn(suite.warnings())?;
    Ok(suite)
}

/// As [`bind`], for a command that has no use for the tests' `when`.
pub(super) fn bind_without_conditions(context: &Context, model: &Model, suite: Suite) -> Result<Suite> {
    let suite = suite.bind_without_conditions(model, &context.limits)?;
    context.warn(suite.warnings())?;
    Ok(suite)
}

/// The suite of `--suite`, which takes the place of a relation.
pub(super) fn up_to(context: &Context, path: Option<&Path>, has_relation: bool) -> Result<Option<Suite>> {
    let Some(path) = path else { return Ok(None) };
    context.asks(Question::Relation(Some(Relation::NAME_OF_SUITE)));
    let suite = read_suite(path)?;
    let ignored = "--relation has no effect with --suite: each test says what is observed";
    let ignored = has_relation.then(|| Warning::new(ignored));
    context.warn(suite.warnings().iter().chain(&ignored))?;
    Ok(Some(suite))
}

#[derive(clap::Args)]
pub(super) struct GroundsArgs {
    /// A model of the implementation: a result carries over if the test can have the same verdicts
    #[arg(long = "impl", value_name = "IMPL")]
    pub implementation: Option<PathBuf>,
    /// The feature model of IMPL alone
    #[arg(long, value_name = "FILE", requires = "implementation")]
    pub impl_features: Option<PathBuf>,
    /// Features that may affect any test, as may those below them in the tree
    #[arg(long, value_name = "F,G", value_delimiter = ',')]
    pub sensitive: Vec<String>,
}

impl GroundsArgs {
    /// The model, and that of the implementation if there is one.
    pub fn models(
        &self,
        context: &Context,
        options: &ModelOptions,
        path: &Path,
    ) -> Result<(Model, Option<Model>)> {
        context.with_warnings(|warnings| {
            let Some(own) = &self.implementation else {
                return Ok((options.model(path, &context.limits, warnings)?, None));
            };
            let own = ModelFile { path: own, features: self.impl_features.as_deref() };
            let (model, own) =
                options.pair([ModelFile { path, features: None }, own], &context.limits, warnings)?;
            Ok((model, Some(own)))
        })
    }
}

#[derive(clap::Args)]
pub(super) struct CriteriaArgs {
    /// What to cover [default: transitions]
    #[arg(long, value_name = "ITEMS", ignore_case = true)]
    cover: Option<Cover>,
    /// Cover each item in every product that can reach it, not just in one; --products implies it
    #[arg(long)]
    each_product: bool,
    /// The system ignores an input that its state does not enable, so an absent input can be tested
    #[arg(long)]
    ignored_inputs: bool,
}

impl CriteriaArgs {
    /// The criteria by which a given suite is measured.
    pub fn criteria(&self, refusals: Refusals) -> Result<Criteria> {
        if self.cover == Some(Cover::Faults) {
            return Err(Error::input("faults are not covered but killed")
                .with_help("`refam mutate` counts the faults that a suite kills")
                .at(Location::whole("--cover")));
        }
        Ok(self.or_default(Cover::Transitions, refusals))
    }

    pub fn or_default(&self, cover: Cover, refusals: Refusals) -> Criteria {
        Criteria::new(self.cover.unwrap_or(cover), refusals)
            .each_product(self.each_product)
            .ignored_inputs(self.ignored_inputs)
    }
}
