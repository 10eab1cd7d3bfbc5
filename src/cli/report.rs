//! `refam report`

use std::path::{Path, PathBuf};

use super::context::{Context, Status};
use super::input::ModelArgs;
use super::picture::ViewArgs;
use super::planned::{Given, ImplArgs, OldArgs};
use super::relation;
use super::results::{build_to_release, read_store};
use super::scope::ScopeArgs;
use super::suite::{CriteriaArgs, bind};
use super::verify::PropertyArgs;
use crate::Result;
use crate::formats::{ModelFile, PlanInputs, read_plan, read_suite};
use crate::model::Model;
use crate::model::step_text::with_shared_text;
use crate::refine::{Check, Relation};
use crate::report::{Question, Report};
use crate::suite::{Mutator, Plan, Refusals, Suite};
use crate::verify::Verifier;

/// Write one HTML page on a model, with its properties, and its verdict, coverage and test results if you give them
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  refam report vending.fam -o report.html\n  \
    refam report vending.fam --impl vending-impl.fam --suite suite.json \\\n      \
    --plan plan.json --results results.jsonl -o report.html\n\nThe exit status is 0 once the page is written, whatever it says.")]
pub(super) struct Args {
    /// The model; with --impl, it is the specification
    model: PathBuf,
    /// Write the page to this file, not to standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The page's heading [default: the model's file]
    #[arg(long, value_name = "TEXT")]
    title: Option<String>,
    /// Check this model of the implementation against MODEL
    #[arg(long = "impl", value_name = "IMPL")]
    implementation: Option<PathBuf>,
    /// The feature model of IMPL alone
    #[arg(long, value_name = "FILE", requires = "implementation")]
    impl_features: Option<PathBuf>,
    /// The feature model of MODEL alone
    #[arg(long, value_name = "FILE", requires = "implementation")]
    spec_features: Option<PathBuf>,
    /// What conformance means [default: as for `check`]
    #[arg(long, ignore_case = true, value_parser = relation::one(), requires = "implementation")]
    relation: Option<Relation>,
    /// Check both directions
    #[arg(long, requires = "implementation")]
    equivalence: bool,
    /// Show counterexamples for up to this many products, at most 20
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = clap::value_parser!(u8).range(..=20))]
    counterexamples: u8,
    /// Show this suite, and what it covers
    #[arg(long, value_name = "SUITE")]
    suite: Option<PathBuf>,
    /// Show what this plan runs and reuses, and hold the results against it
    #[arg(long, value_name = "FILE")]
    plan: Option<PathBuf>,
    /// Show these stored results
    #[arg(long, value_name = "FILE")]
    results: Option<PathBuf>,
    /// The build whose results to show [default: the newest; with --plan, the only one]
    #[arg(long, value_name = "LABEL", requires = "results")]
    build: Option<String>,
    /// Show the results from `simulate`, not the real ones
    #[arg(long, requires = "results")]
    simulated: bool,
    /// Let the gate accept an inconclusive result where the model leaves the system a choice
    #[arg(long, requires_all = ["plan", "results"])]
    allow_inconclusive: bool,
    /// Let the gate accept a plan that was made with --since
    #[arg(long, requires = "plan")]
    partial: bool,
    #[command(flatten)]
    properties: PropertyArgs,
    #[command(flatten)]
    old: OldArgs,
    #[command(flatten)]
    criteria: CriteriaArgs,
    #[command(flatten)]
    view: ViewArgs,
    #[command(flatten)]
    input: ModelArgs,
    #[command(flatten)]
    scope: ScopeArgs,
}

impl Args {
    pub fn run(self, context: &Context) -> Result<Status> {
        let plan = self.plan.as_ref().map(read_plan).transpose()?;
        let (model, implementation, suite) = self.inputs(context, plan.as_ref())?;
        let model = self.properties.apply(context, model)?;
        context.rests_on(&Vec::from_iter(implementation.iter().chain([&model])));
        let scope = self.scope.scope(context, model.features())?;
        let suite = suite.map(|suite| bind(context, &model, suite)).transpose()?;
        let store = self.results.as_ref().map(|path| read_store(context, path)).transpose()?;
        let sides = implementation.as_ref().map(|own| [own, &model]);
        // The pictures of counterexamples need the labels that the check sees.
        let labelled = sides.map(|sides| with_shared_text(sides, &context.limits)).transpose()?.flatten();
        let sides = labelled.as_ref().map(<[_; 2]>::each_ref).or(sides);
        let check = sides.map(|[own, model]| self.check(context, own, model)).transpose()?;
        let verdict = check.as_ref().map(Check::run).transpose()?;
        context.warn(verdict.iter().flat_map(|verdict| &verdict.warnings))?;
        let verifier = Verifier::new(&model).scope(scope.clone()).limits(&context.limits);
        let verification = (!model.properties().is_empty())
            .then(|| verifier.counterexamples(self.counterexamples.min(1).into()).run())
            .transpose()?;
        let criteria = self.criteria.criteria(Refusals::None)?;
        let coverage = suite.as_ref().map(|suite| suite.coverage(&model, &scope, &criteria, &context.limits));
        let coverage = coverage.transpose()?;
        let mutation = match &suite {
            Some(suite) => {
                let mutator = Mutator::new(&model, suite).criteria(criteria).limits(&context.limits);
                match &plan {
                    Some(plan) if !plan.is_partial() => mutator.plan(plan).quick_mutation(&scope)?,
                    _ => mutator.quick_mutation(&scope)?,
                }
            }
            None => None,
        };

        let mut report = Report::new(&model).scope(scope).view(self.view.view()).limits(&context.limits);
        if let Some(title) = &self.title {
            report = report.title(title);
        }
        if let Some(suite) = &suite {
            report = report.suite(suite);
        }
        if let Some(plan) = &plan {
            report = report.plan(plan).allow_partial(self.partial);
        }
        if let Some((check, verdict)) = check.as_ref().zip(verdict.as_ref()) {
            report = report.verdict(check, verdict);
        }
        if let Some(verification) = &verification {
            report = report.verification(verification);
        }
        if let Some(coverage) = &coverage {
            report = report.coverage(coverage, criteria);
        }
        if let Some(mutation) = &mutation {
            report = report.mutation(mutation);
        }
        if let Some(store) = &store {
            let build = match plan {
                Some(_) => build_to_release(context, store, self.build.as_deref())?,
                None => store.build_to_show(self.build.as_deref())?,
            };
            report = report.results(store, build, self.simulated).allow_inconclusive(self.allow_inconclusive);
            context.warn(&report.results_warning())?;
        }
        let page = report.warnings(context.warnings()).generate()?;
        let news = |path: &Path| format!("{page}Wrote {}.\n", path.display());
        context.deliver(&page, &page.html, self.output.as_deref(), news)?;
        Ok(Status::Done)
    }

    /// The model, that of the implementation and the suite. All inputs of the `plan` must be as it had them.
    fn inputs(
        &self,
        context: &Context,
        plan: Option<&Plan>,
    ) -> Result<(Model, Option<Model>, Option<Suite>)> {
        let features = self.impl_features.as_deref();
        let checked = self.implementation.as_deref().map(|path| ModelFile { path, features });
        if let (Some(plan), Some(path)) = (plan, &self.plan) {
            let mut input = self.input.clone();
            input.features = self.spec_features.clone().or(input.features);
            let (model, suite) = (Some(&*self.model), self.suite.as_deref());
            let given = Given {
                model,
                suite,
                input: &input,
                implementation: &ImplArgs::default(),
                old: &self.old,
                scope: &self.scope,
            };
            let PlanInputs { model, implementation, suite } =
                given.inputs_of(context, plan, path, checked)?;
            // Without `--impl`, there is no check, even if the plan rests on a model of the implementation.
            return Ok((model, implementation.filter(|_| checked.is_some()), Some(suite)));
        }
        let suite = self.suite.as_ref().map(read_suite).transpose()?;
        let Some(own) = &self.implementation else {
            return Ok((self.input.model(context, &self.model)?, None, suite));
        };
        let specification = (&*self.model, self.spec_features.as_deref());
        let (own, model) = self.input.pair(context, (own, features), specification)?;
        Ok((model, Some(own), suite))
    }

    fn check<'a>(&self, context: &Context, implementation: &'a Model, model: &'a Model) -> Result<Check<'a>> {
        let mut check = Check::new(implementation, model)
            .equivalence(self.equivalence)
            .counterexamples(self.counterexamples.into())
            .scope(self.scope.scope(context, implementation.features())?)
            .limits(&context.limits);
        if let Some(relation) = self.relation {
            check = check.relation(relation);
        }
        context.asks(Question::Relation(Some(check.relation.name())));
        Ok(check)
    }
}
