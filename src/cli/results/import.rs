//! `refam results import`

use std::path::PathBuf;

use serde_json::json;

use super::{open_store, with_tally};
use crate::cli::context::{Context, Status};
use crate::cli::input::ModelArgs;
use crate::cli::planned::{Given, ImplArgs, Loaded};
use crate::cli::scope::ScopeArgs;
use crate::cli::suite::{bind_without_conditions, section};
use crate::cli::target::Target;
use crate::formats::read_junit;
use crate::run::{Imported, Journal, Tally, UnmatchedCase};
use crate::text::{counted, listed};
use crate::{Result, Warning};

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
    input: ModelArgs,
    #[command(flatten)]
    scope: ScopeArgs,
}

impl Args {
    pub fn run(self, context: &Context) -> Result<Status> {
        let Self { input, implementation, scope, .. } = &self;
        let given =
            Given { model: Some(&self.model), suite: Some(&self.suite), input, implementation, scope };
        let Loaded { model, suite, plan } = given.load(context, self.plan.as_deref())?;
        let suite = bind_without_conditions(context, &model, suite)?;
        let product = Target::full(context, &self.scope, &model, &self.product, plan.as_ref())?.product;
        let cases = self.reports.iter().map(read_junit).collect::<Result<Vec<_>>>()?;
        let cases = Vec::from_iter(cases.into_iter().flatten());
        let mut store = open_store(context, &self.results)?;

        let source = listed(self.reports.iter().map(|path| path.display()), 4);
        let journal = Journal::new(&mut store, &model, &suite, &self.build).source(source);
        let mut journal = plan.iter().try_fold(journal, Journal::plan)?;
        let Imported { outcomes, unmatched } = context.uninterrupted(|| journal.import(&product, &cases))?;
        let tally: Tally = outcomes.iter().map(|outcome| outcome.verdict).collect();
        let (kept, left): (Vec<_>, Vec<_>) = unmatched.iter().partition(|case| case.recorded);
        if !kept.is_empty() {
            let count = counted(kept.len(), "case");
            context.warn([&Warning::new(format!(
                "{count} that went wrong matched no test, so the gate will not pass"
            ))])?;
        }
        let line = |UnmatchedCase { location, name, verdict, reason, .. }: &_| {
            format!("{location}: {name} ({verdict}): {reason}")
        };
        context.answer(
            || with_tally(json!({"product": product, "results": outcomes, "unmatched": unmatched}), &tally),
            || {
                format!(
                    "Recorded {tally} on {product}\n{}{}",
                    section("Also recorded against the build", kept.into_iter().map(line)),
                    section("Not recorded", left.into_iter().map(line))
                )
            },
        )?;
        Ok(if outcomes.is_empty() { Status::NoVerdict } else { Status::Done })
    }
}
