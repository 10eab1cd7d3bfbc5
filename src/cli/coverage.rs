//! `refam coverage`

use std::path::PathBuf;

use super::context::{Context, Status};
use super::input::ModelArgs;
use super::scope::ScopeArgs;
use super::suite::{CriteriaArgs, load};
use crate::suite::Refusals;
use crate::{Result, Warning};

/// Show what a suite covers, and what it misses
#[derive(clap::Args)]
#[command(after_help = "Example:\n  refam coverage vending.fam suite.json --products shipped.csv")]
pub(super) struct Args {
    /// The model
    model: PathBuf,
    /// The suite
    suite: PathBuf,
    #[command(flatten)]
    criteria: CriteriaArgs,
    /// Which absent actions to count as well
    #[arg(long, value_name = "WHICH", ignore_case = true, default_value = "none")]
    refusals: Refusals,
    /// Consider just this product: an expression, only:A,B, @FILE or a name from --products
    #[arg(long, value_name = "CONFIG")]
    product: Option<String>,
    /// Exit 1 if less than this is covered, and 3 if there is nothing to cover
    #[arg(long, value_name = "PERCENT", value_parser = clap::value_parser!(u8).range(..=100))]
    fail_under: Option<u8>,
    #[command(flatten)]
    input: ModelArgs,
    #[command(flatten)]
    scope: ScopeArgs,
}

impl Args {
    pub fn run(self, context: &Context) -> Result<Status> {
        let model = self.input.model(context, &self.model)?;
        context.rests_on(&[&model]);
        let suite = load(context, &model, &self.suite)?;
        let scope = self.scope.product_or_scope(
            context,
            model.features(),
            model.conditions(),
            self.product.as_deref(),
        )?;
        let criteria = self.criteria.criteria(self.refusals)?;
        let coverage = suite.coverage(&model, &scope, &criteria, &context.limits)?;
        match self.product {
            Some(_) => context.answer(&coverage, coverage.display_for_one_product())?,
            None => context.answer(&coverage, &coverage)?,
        }
        let Some(least) = self.fail_under else { return Ok(Status::Done) };
        let is_enough = coverage.reaches(least.into());
        if is_enough.is_none() {
            context.warn([&Warning::new("there is nothing to cover, so --fail-under gives no verdict")])?;
        }
        Ok(Status::of_verdict(is_enough))
    }
}
