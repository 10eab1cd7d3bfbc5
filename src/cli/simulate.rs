//! `refam simulate`

use std::path::PathBuf;

use super::context::{Context, Status};
use super::input::ModelArgs;
use super::scope::ScopeArgs;
use crate::Result;

/// Be an adapter that behaves like one product of a model
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  refam run vending.fam suite.json --product only:Tea,Coin \\\n      -- refam simulate vending.fam"
)]
pub(super) struct Args {
    /// The model
    model: PathBuf,
    /// The product to behave like [default: the one that `run` names]
    #[arg(long, value_name = "CONFIG")]
    product: Option<String>,
    #[command(flatten)]
    input: ModelArgs,
    #[command(flatten)]
    scope: ScopeArgs,
}

impl Args {
    pub fn run(self, context: &Context) -> Result<Status> {
        let model = self.input.model(context, &self.model)?;
        let target = self.product.map(|text| {
            self.scope.read(context, model.features(), |configurations| {
                configurations.target(&text, &[&model], None)
            })
        });
        let target = target.transpose()?;
        let product = target.as_ref().map(|target| (&target.product, &*target.open));
        crate::run::serve(
            &model,
            product,
            context.seed(),
            &context.limits,
            std::io::stdin().lock(),
            std::io::stdout().lock(),
        )?;
        Ok(Status::Done)
    }
}
