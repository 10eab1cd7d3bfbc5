//! `refam results show`

use std::path::{Path, PathBuf};

use super::{build_to_release, read_store};
use crate::cli::context::{Context, Status};
use crate::cli::input::ModelArgs;
use crate::cli::planned::{Given, ImplArgs, OldArgs};
use crate::cli::scope::ScopeArgs;
use crate::formats::{ModelOptions, PlanInputs, read_plan};
use crate::model::Model;
use crate::run::{BuildResults, Gate};
use crate::suite::{Plan, Suite};
use crate::{Error, Location, Result};

/// Show one build's results by test and product; with --plan, say whether it may be released
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  refam results show results.jsonl --build 4f2a --plan plan.json\n  \
    refam results show results.jsonl --test t1 --product deluxe",
    mut_arg("products", |arg| arg.requires("plan").help("The plan's list of products [default: where the plan says]")),
    mut_arg("condition", |arg| arg.requires("plan").value_name("@FILE").help("The configuration that the plan was made for [default: where the plan says]"))
)]
pub(super) struct Args {
    /// The file of results
    #[arg(value_name = "FILE")]
    results: PathBuf,
    /// The build to show [default: the newest; with --plan, the only one]
    #[arg(long, value_name = "LABEL")]
    build: Option<String>,
    /// Exit 0 only if this plan lets the build be released: 1 on a failure, 2 if the plan is stale, else 3
    #[arg(long, value_name = "FILE")]
    plan: Option<PathBuf>,
    /// Explain every result of this test; the exit status is still that of all
    #[arg(long, value_name = "ID")]
    test: Option<String>,
    /// Explain every result of the product with this name
    #[arg(long, value_name = "NAME")]
    product: Option<String>,
    /// Look at the results from `simulate`, not at the real ones
    #[arg(long)]
    simulated: bool,
    /// Accept an inconclusive result where the model leaves the system a choice, and list it
    #[arg(long, requires = "plan")]
    allow_inconclusive: bool,
    /// Accept a plan that was made with --since, for a quick check that releases nothing
    #[arg(long, requires = "plan")]
    partial: bool,
    /// The plan's model [default: where the plan says]
    #[arg(long, value_name = "MODEL", requires = "plan")]
    model: Option<PathBuf>,
    /// The plan's suite [default: where the plan says]
    #[arg(long, value_name = "SUITE", requires = "plan")]
    suite: Option<PathBuf>,
    #[command(flatten)]
    implementation: ImplArgs,
    #[command(flatten)]
    old: OldArgs,
    #[command(flatten)]
    scope: ScopeArgs,
    #[command(flatten)]
    input: ModelArgs,
}

impl Args {
    pub fn run(self, context: &Context) -> Result<Status> {
        if self.plan.is_none() && self.input.options() != ModelOptions::default() {
            return Err(Error::input(
                "without --plan no model is read, so options for reading one have no effect",
            )
            .with_help("give --plan to ask the release gate, or drop them"));
        }
        let planned = || self.plan.as_deref().map(|path| self.planned(context, path)).transpose();
        let (planned, store) = context.limits.join(planned, || read_store(context, &self.results));
        let (planned, store) = (planned?, store?);
        let Some((plan, model, suite)) = &planned else {
            let build = store.build_to_show(self.build.as_deref())?;
            let matrix = store.matrix(build, self.simulated);
            self.answer(context, BuildResults::recorded(&store, build, self.simulated, &matrix))?;
            return Ok(Status::Done);
        };
        let build = build_to_release(context, &store, self.build.as_deref())?;
        let gate = Gate::new(plan, model, suite).simulated(self.simulated).limits(&context.limits);
        let gate = gate.allow_inconclusive(self.allow_inconclusive).allow_partial(self.partial);
        let decision = gate.decide(&store, build)?;
        self.answer(context, BuildResults::gated(&store, build, &decision))?;
        Ok(Status::of_verdict(decision.holds()))
    }

    fn planned(&self, context: &Context, path: &Path) -> Result<(Plan, Model, Suite)> {
        let Self { input, implementation, old, scope, .. } = self;
        let given = Given {
            model: self.model.as_deref(),
            suite: self.suite.as_deref(),
            input,
            implementation,
            old,
            scope,
        };
        let plan = read_plan(path)?;
        let PlanInputs { model, suite, .. } = given.inputs_of(context, &plan, path, None)?;
        // The user must not take the answer for one about products that the plan lacks.
        if scope.products.is_some() {
            scope.read(context, model.features(), |configurations| configurations.planned_products(&plan))?;
        }
        if scope.condition.is_some() && plan.inputs.condition.is_none() {
            let error = Error::input("the gate judges the whole plan").at(Location::whole("--where"));
            return Err(error.with_help("drop the option, or make a plan for these products"));
        }
        Ok((plan, model, suite))
    }

    fn answer(&self, context: &Context, results: BuildResults) -> Result<()> {
        context.warn(&results.warning())?;
        let results = results.only(self.test.as_deref(), self.product.as_deref())?;
        context.answer(&results, &results)
    }
}
