//! `refam emit`

use std::path::{Path, PathBuf};

use super::context::{Context, Status};
use super::input::ModelArgs;
use super::planned::{Given, ImplArgs, Loaded, OldArgs};
use super::results::read_store;
use super::run::{RetryArgs, Selection, WaitArgs};
use super::scope::ScopeArgs;
use crate::features::{Product, Sat};
use crate::formats::{Emitter, Framework};
use crate::model::Model;
use crate::run::{Journal, Outcome};
use crate::suite::{Plan, Suite, Test};
use crate::text::counted;
use crate::{Result, Warning};

/// Write a suite as tests for JUnit 5, pytest, Rust or Gherkin
#[derive(clap::Args)]
#[command(after_help = "Example:\n  refam emit vending.fam suite.json --to pytest -o test_vending.py")]
pub(super) struct Args {
    /// The model
    model: PathBuf,
    /// The suite
    suite: PathBuf,
    /// The framework: junit, pytest, rust or gherkin
    #[arg(long, value_name = "FRAMEWORK")]
    to: Framework,
    /// Write to this file, not to standard output; a Java class is named after it
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The Java package
    #[arg(long, value_name = "NAME", value_parser = package)]
    package: Option<String>,
    /// Write tests for just this configuration [default: for every product]
    #[arg(long, value_name = "CONFIG")]
    product: Option<String>,
    /// Also skip what `run --plan` would skip now
    #[arg(long, value_name = "FILE", requires = "product")]
    plan: Option<PathBuf>,
    /// The results that skips rely on
    #[arg(long, value_name = "FILE", requires_all = ["plan", "build"])]
    results: Option<PathBuf>,
    /// The source revision that is to be tested
    #[arg(long, value_name = "LABEL", requires = "results")]
    build: Option<String>,
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    retries: RetryArgs,
    #[command(flatten)]
    implementation: ImplArgs,
    #[command(flatten)]
    old: OldArgs,
    #[command(flatten)]
    input: ModelArgs,
    #[command(flatten)]
    scope: ScopeArgs,
    #[command(flatten)]
    waits: WaitArgs,
}

fn package(text: &str) -> Result<String, &'static str> {
    let is_word = |word: &str| {
        word.starts_with(|c: char| !c.is_numeric()) && word.chars().all(|c| c.is_alphanumeric() || c == '_')
    };
    if text.split('.').all(is_word) {
        Ok(text.into())
    } else {
        Err("expected a name such as com.example.shop")
    }
}

impl Args {
    pub fn run(self, context: &Context) -> Result<Status> {
        let Self { input, implementation, old, scope, .. } = &self;
        let given =
            Given { model: Some(&self.model), suite: Some(&self.suite), input, implementation, old, scope };
        let Loaded { model, suite, plan } = given.load(context, self.plan.as_deref())?;
        let suite = super::suite::bind(context, &model, suite)?;
        let text = self.product.as_deref().unwrap_or("true");
        let product = plan
            .as_ref()
            .map(|plan| self.scope.full_product(context, &model, text, Some(plan)))
            .transpose()?;
        let configuration = match &product {
            Some(product) => product.condition(),
            None => {
                self.scope.read(context, model.features(), |configurations| configurations.condition(text))?
            }
        };
        let mut sat = Sat::new(model.features(), &context.limits);
        let mut tests = self.selection.of_some(&suite, |when| {
            let both = [sat.literal(&configuration), sat.literal(when)];
            sat.solve(&both)
        })?;
        tests.retain(|test| test.external.is_none());

        let mut emitter =
            Emitter::new(&model, self.to).timeouts(self.waits.timeouts()).attempts(self.retries.attempts());
        if let Some(stem) = self.output.as_ref().and_then(|path| path.file_stem()) {
            emitter = emitter.name(&stem.to_string_lossy());
        }
        if let Some(package) = &self.package {
            emitter = emitter.package(package);
        }
        let mut reused = Vec::new();
        if let Some((plan, product)) = plan.as_ref().zip(product.as_ref()) {
            tests = plan.demanded(product, &tests)?;
            reused = self.reused(context, &model, &suite, plan, product, &tests)?;
        }
        emitter = emitter.configuration(configuration);
        for outcome in &reused {
            emitter = emitter.reusing(outcome, self.build.as_deref().unwrap_or_default());
        }
        let code = emitter.generate(&tests, &context.limits)?;

        let skipped =
            if self.plan.is_some() { format!(", {} skipped as reused", reused.len()) } else { String::new() };
        let news =
            |path: &Path| format!("Wrote {} to {}{skipped}\n", counted(tests.len(), "test"), path.display());
        context.deliver(&code, &code.text, self.output.as_deref(), news)?;
        Ok(Status::Done)
    }

    /// The outcomes of those of `tests` that the plan lets `product` skip.
    fn reused(
        &self,
        context: &Context,
        model: &Model,
        suite: &Suite,
        plan: &Plan,
        product: &Product,
        tests: &[&Test],
    ) -> Result<Vec<Outcome>> {
        match self.results.as_ref().zip(self.build.as_ref()) {
            None => {
                context.warn([&Warning::new("without --results and --build, the plan skips nothing")])?;
                Ok(Vec::new())
            }
            // The first product has nothing to rely on.
            Some((path, _)) if !path.exists() => Ok(Vec::new()),
            Some((path, build)) => Journal::new(&mut read_store(context, path)?, model, suite, build)
                .limits(&context.limits)
                .plan(plan)?
                .reused(product, tests.iter().copied()),
        }
    }
}
