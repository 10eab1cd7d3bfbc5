//! `refam results show`

use std::path::{Path, PathBuf};

use super::{build_to_release, read_store};
use crate::cli::context::{Context, Status};
use crate::cli::input::ModelArgs;
use crate::cli::planned::{Given, ImplArgs, OldArgs};
use crate::cli::scope::ScopeArgs;
use crate::cli::suite::bind_without_conditions;
use crate::formats::{ModelOptions, PlanInputs, read_plan, read_suite};
use crate::model::Model;
use crate::run::{BuildResults, Gate, RequirementMatrix, Store};
use crate::suite::{Plan, Suite, Traceability};
use crate::{Error, Location, Result};

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Rows {
    /// Tests by products
    Test,
    /// Each requirement, with its tests and their results
    Requirement,
}

/// Show one build's results by test or by requirement; with --plan, say whether it may be released
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  refam results show results.jsonl --build 4f2a --plan plan.json\n  \
    refam results show results.jsonl --test t1 --product deluxe\n  \
    refam results show results.jsonl --by requirement",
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
    /// What to list; the exit status is the same
    #[arg(long, value_name = "WHAT", ignore_case = true, default_value = "test")]
    by: Rows,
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
    /// The plan's model, or the one whose requirements are shown [default: where the plan says]
    #[arg(long, value_name = "MODEL")]
    model: Option<PathBuf>,
    /// The suite that goes with that model [default: where the plan says]
    #[arg(long, value_name = "SUITE")]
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
        self.check()?;
        let planned = || self.plan.as_deref().map(|path| self.planned(context, path)).transpose();
        let (planned, store) = context.limits.join(planned, || read_store(context, &self.results));
        let (planned, store) = (planned?, store?);
        let Some((plan, model, suite)) = &planned else {
            let build = store.build_to_show(self.build.as_deref())?;
            let matrix = store.matrix(build, self.simulated);
            let mut results = BuildResults::recorded(&store, build, self.simulated, &matrix);
            if self.by == Rows::Requirement {
                results = results.by_requirement(self.requirements(context, &store, build)?)?;
            }
            self.answer(context, results)?;
            return Ok(Status::Done);
        };
        let build = build_to_release(context, &store, self.build.as_deref())?;
        let gate = Gate::new(plan, model, suite).simulated(self.simulated).limits(&context.limits);
        let gate = gate.allow_inconclusive(self.allow_inconclusive).allow_partial(self.partial);
        let decision = gate.decide(&store, build)?;
        let mut results = BuildResults::gated(&store, build, &decision);
        if self.by == Rows::Requirement {
            results = results.by_requirement(decision.requirements(&Traceability::new(
                model,
                suite,
                &context.limits,
            )?))?;
        }
        self.answer(context, results)?;
        Ok(Status::of_verdict(decision.holds()))
    }

    /// Fails if an option would have no effect.
    fn check(&self) -> Result<()> {
        let (is_by_requirement, is_planned) = (self.by == Rows::Requirement, self.plan.is_some());
        let (fault, help) = if is_by_requirement && (self.test.is_some() || self.product.is_some()) {
            ("--test and --product explain results by test", "drop them, or --by requirement")
        } else if is_planned {
            return Ok(());
        } else if !is_by_requirement && (self.model.is_some() || self.suite.is_some()) {
            ("--model and --suite have no effect here", "give --plan or --by requirement, or drop them")
        } else if self.model.is_some() != self.suite.is_some() {
            ("without --plan, --model and --suite go together", "give both, or neither")
        } else if self.model.is_none() && self.input.options() != ModelOptions::default() {
            (
                "without --plan no model is read, so options for reading one have no effect",
                "give --plan to ask the release gate, or drop them",
            )
        } else {
            return Ok(());
        };
        Err(Error::input(fault).with_help(help))
    }

    /// The requirements of the model and the suite that are given, or else as they were recorded.
    fn requirements(&self, context: &Context, store: &Store, build: &str) -> Result<RequirementMatrix> {
        let Some((model, suite)) = self.model.as_ref().zip(self.suite.as_ref()) else {
            return store.recorded_requirements(build, self.simulated);
        };
        let model = self.input.model(context, model)?;
        let suite = bind_without_conditions(context, &model, read_suite(suite)?)?;
        store.requirements(&Traceability::new(&model, &suite, &context.limits)?, build, self.simulated, &[])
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
