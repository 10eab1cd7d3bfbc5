//! `refam mutate`

use std::path::PathBuf;

use super::context::{Context, Status};
use super::input::ModelArgs;
use super::planned::{Given, ImplArgs, Loaded, OldArgs};
use super::scope::ScopeArgs;
use super::suite::bind_without_conditions;
use crate::suite::{Criteria, Mutator};
use crate::{Result, Warning};

/// Show which faults a suite would catch, and a test for those that it would miss
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  refam mutate vending.fam suite.json --products shipped.csv --fail-under 95"
)]
pub(super) struct Args {
    /// The model
    model: PathBuf,
    /// The suite
    suite: PathBuf,
    /// Count only the runs that this plan makes
    #[arg(long, value_name = "FILE")]
    plan: Option<PathBuf>,
    /// Count a fault as killed only if it is so in every product that can show it; listed products imply it
    #[arg(long)]
    each_product: bool,
    /// The system ignores an input that its state does not enable, so a fault that enables one can be killed
    #[arg(long)]
    ignored_inputs: bool,
    /// Exit 1 if less than this is killed, and 3 if that is undecided or there is no fault
    #[arg(long, value_name = "PERCENT", value_parser = clap::value_parser!(u8).range(..=100))]
    fail_under: Option<u8>,
    #[command(flatten)]
    implementation: ImplArgs,
    #[command(flatten)]
    old: OldArgs,
    #[command(flatten)]
    input: ModelArgs,
    #[command(flatten)]
    scope: ScopeArgs,
}

impl Args {
    pub fn run(self, context: &Context) -> Result<Status> {
        let Self { model, suite, implementation, old, input, scope, .. } = &self;
        let given = Given { model: Some(model), suite: Some(suite), input, implementation, old, scope };
        let Loaded { model, suite, plan } = given.load(context, self.plan.as_deref())?;
        context.rests_on(&[&model]);
        let suite = bind_without_conditions(context, &model, suite)?;
        let criteria =
            Criteria::default().each_product(self.each_product).ignored_inputs(self.ignored_inputs);
        let mut mutator = Mutator::new(&model, &suite).criteria(criteria).limits(&context.limits);
        if let Some(plan) = &plan {
            mutator = mutator.plan(plan);
        }
        let mutation = mutator.mutate(&scope.scope(context, model.features())?)?;
        let score = &mutation.score;
        if self.fail_under.is_some() && score.total() == 0 {
            context
                .warn([&Warning::new("no test could kill any fault, so --fail-under gives no verdict")])?;
        }
        context.answer(&mutation, &mutation)?;
        Ok(match self.fail_under {
            Some(least) => Status::of_verdict(score.reaches(least.into())),
            None if score.limit.is_some() => Status::NoVerdict,
            None => Status::Done,
        })
    }
}
