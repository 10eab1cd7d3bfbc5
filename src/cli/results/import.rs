//! `refam results import`

use std::path::PathBuf;

use super::open_store;
use crate::Result;
use crate::cli::context::{Context, Status};
use crate::cli::input::ModelArgs;
use crate::cli::planned::{Given, ImplArgs, Loaded, OldArgs};
use crate::cli::scope::ScopeArgs;
use crate::cli::suite::bind_without_conditions;
use crate::formats::read_junit;
use crate::run::Journal;
use crate::text::listed;

/// Record another runner's JUnit XML for one product and build
#[derive(clap::Args)]
#[command(after_help = "Example:\n  refam results import vending.fam suite.json report.xml \\\n      \
    --product only:Tea,Coin --results results.jsonl --build 4f2a")]
pub(super) struct Args {
    /// The model
    model: PathBuf,
    /// The suite
    suite: PathBuf,
    /// The JUnit XML files
    #[arg(required = true, value_name = "XML")]
    reports: Vec<PathBuf>,
    /// The product that was tested
    #[arg(long, value_name = "CONFIG")]
    product: String,
    /// The file to add the results to
    #[arg(long, value_name = "FILE")]
    results: PathBuf,
    /// The source revision that was tested
    #[arg(long, value_name = "LABEL", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    build: String,
    /// Record a skip as reused where this plan and the results allow it
    #[arg(long, value_name = "FILE")]
    plan: Option<PathBuf>,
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
        let Self { input, implementation, old, scope, .. } = &self;
        let given =
            Given { model: Some(&self.model), suite: Some(&self.suite), input, implementation, old, scope };
        let Loaded { model, suite, plan } = given.load(context, self.plan.as_deref())?;
        let suite = bind_without_conditions(context, &model, suite)?;
        let product = self.scope.full_product(context, &model, &self.product, plan.as_ref())?;
        let cases = self.reports.iter().map(read_junit).collect::<Result<Vec<_>>>()?;
        let cases = Vec::from_iter(cases.into_iter().flatten());
        let mut store = open_store(context, &self.results)?;

        let source = listed(self.reports.iter().map(|path| path.display()), 4);
        let mut journal =
            Journal::new(&mut store, &model, &suite, &self.build).limits(&context.limits).source(source);
        if let Some(plan) = &plan {
            journal = journal.plan(plan)?;
        }
        let imported = context.uninterrupted(|| journal.import(&product, &cases))?;
        context.warn(&imported.warning())?;
        let answer = imported.on(&product);
        context.answer(&answer, &answer)?;
        Ok(if imported.outcomes.is_empty() { Status::NoVerdict } else { Status::Done })
    }
}
