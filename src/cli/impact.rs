//! `refam impact`

use std::path::PathBuf;

use super::context::{Context, Status};
use super::input::ModelArgs;
use super::scope::ScopeArgs;
use crate::Result;
use crate::formats::read_suite;

/// Find the products and the tests that a change of the model affects
#[derive(clap::Args)]
#[command(after_help = "Example:\n  refam impact vending-v1.fam vending.fam suite.json")]
pub(super) struct Args {
    /// The model as it was
    old: PathBuf,
    /// The model as it is now
    new: PathBuf,
    /// The suite
    suite: PathBuf,
    /// The feature model of OLD alone
    #[arg(long, value_name = "FILE")]
    old_features: Option<PathBuf>,
    /// The feature model of NEW alone
    #[arg(long, value_name = "FILE")]
    new_features: Option<PathBuf>,
    #[command(flatten)]
    input: ModelArgs,
    #[command(flatten)]
    scope: ScopeArgs,
}

impl Args {
    pub fn run(self, context: &Context) -> Result<Status> {
        let sides = ((&*self.old, self.old_features.as_deref()), (&*self.new, self.new_features.as_deref()));
        let (old, new) = self.input.pair(context, sides.0, sides.1)?;
        let suite = read_suite(&self.suite)?;
        context.warn(suite.warnings())?;
        context.rests_on(&[&old, &new]);
        let impact =
            suite.impact(&old, &new, &self.scope.scope(context, new.features())?, &context.limits)?;
        context.answer(&impact, impact.display(&suite))?;
        Ok(Status::Done)
    }
}
