//! `refam reuse`

use std::path::PathBuf;

use super::context::{Context, Status};
use super::input::ModelArgs;
use super::scope::ScopeArgs;
use super::suite::{GroundsArgs, bind_without_conditions};
use crate::Result;
use crate::formats::read_suite;
use crate::suite::{Method, Reuser};

/// Find the tests, and the test results, that carry over from one product to another
#[derive(clap::Args)]
#[command(after_help = "Example:\n  refam reuse vending.fam suite.json only:Soda,Coin only:Soda,Tea,Coin")]
pub(super) struct Args {
    /// The model
    model: PathBuf,
    /// The suite
    suite: PathBuf,
    /// The product that was tested: an expression, only:A,B, @FILE, or a name from --products
    from: String,
    /// The product to test next
    to: String,
    /// Which tests carry over
    #[arg(long, ignore_case = true, value_enum, default_value_t)]
    method: Method,
    #[command(flatten)]
    grounds: GroundsArgs,
    #[command(flatten)]
    input: ModelArgs,
    #[command(flatten)]
    scope: ScopeArgs,
}

impl Args {
    pub fn run(self, context: &Context) -> Result<Status> {
        let (model, implementation) = self.grounds.models(context, &self.input.options(), &self.model)?;
        context.rests_on(&Vec::from_iter(implementation.iter().chain([&model])));
        let suite = bind_without_conditions(context, &model, read_suite(&self.suite)?)?;
        let models = Vec::from_iter([&model].into_iter().chain(&implementation));
        let (from, to) = self.scope.read(context, model.features(), |configurations| {
            Ok((
                configurations.target(&self.from, &models, Some(&suite))?,
                configurations.target(&self.to, &models, Some(&suite))?,
            ))
        })?;
        let mut reuser = Reuser::new(&model, &suite)
            .method(self.method)
            .sensitive(&self.grounds.sensitive)
            .limits(&context.limits);
        if let Some(implementation) = &implementation {
            reuser = reuser.implementation(implementation);
        }
        let reuse = reuser.between_targets(&from, &to)?;
        context.answer(&reuse, reuse.display(&suite))?;
        Ok(Status::Done)
    }
}
