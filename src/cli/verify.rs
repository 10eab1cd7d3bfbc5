//! `refam verify`

use std::path::{Path, PathBuf};

use super::context::{Context, Status};
use super::diagnostic::print_error;
use super::input::ModelArgs;
use super::picture::SvgArgs;
use super::scope::ScopeArgs;
use super::steps::StepsArgs;
use crate::Result;
use crate::formats::read_suite_to_update;
use crate::model::Model;
use crate::report::{Picture, Question};
use crate::suite::Suite;
use crate::text::counted;
use crate::verify::{Verification, Verifier};

/// Find exactly the products that break each property of a model
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  refam verify lift.fam\n  \
    refam verify vending.fam --property \"always (on(pay) => eventually on(take))\" --fair components")]
pub(super) struct Args {
    /// The model, with its `invariant`, `property` and `fair` lines
    model: PathBuf,
    #[command(flatten)]
    properties: PropertyArgs,
    /// Verify just the property with this name, or those with this requirement's id; may be repeated
    #[arg(long, value_name = "NAME")]
    name: Vec<String>,
    /// Explore no further once a property has failed; more products may fail than are then reported
    #[arg(long)]
    first: bool,
    /// Show counterexamples for up to this many products of each property
    #[arg(long, value_name = "N", default_value_t = 1)]
    counterexamples: usize,
    /// Add each finite counterexample to this suite, as a test that shows whether a system has the fault too
    #[arg(short, long, value_name = "SUITE", alias = "save-tests")]
    output: Option<PathBuf>,
    #[command(flatten)]
    steps: StepsArgs,
    #[command(flatten)]
    svg: SvgArgs,
    #[command(flatten)]
    input: ModelArgs,
    #[command(flatten)]
    scope: ScopeArgs,
}

#[derive(clap::Args)]
pub(super) struct PropertyArgs {
    /// A formula to verify in place of the model's own properties; may be repeated
    #[arg(long, value_name = "FORMULA")]
    property: Vec<String>,
    /// A file of properties to verify in place of the model's own; may be repeated
    #[arg(long, value_name = "FILE")]
    properties: Vec<PathBuf>,
    /// Count only the runs in which this holds again and again, or `components`; may be repeated
    #[arg(long, value_name = "FORMULA")]
    fair: Vec<String>,
}

impl PropertyArgs {
    /// `model` with the properties that the options ask for. Prints the warnings about them.
    pub fn apply(&self, context: &Context, mut model: Model) -> Result<Model> {
        if !self.property.is_empty() || !self.properties.is_empty() {
            model = model.without_properties();
        }
        model = self.properties.iter().try_fold(model, Model::with_properties_from)?;
        model = self.property.iter().try_fold(model, |model, formula| model.with_property(formula))?;
        model = self.fair.iter().try_fold(model, |model, condition| model.with_fairness(condition))?;
        context.warn(model.warnings()).map(|()| model)
    }
}

impl Args {
    pub fn run(self, context: &Context) -> Result<Status> {
        context.asks(Question::Relation(Some(Verification::NAME)));
        let model = self.properties.apply(context, self.input.model(context, &self.model)?)?;
        context.rests_on(&[&model]);
        let scope = self.scope.scope(context, model.features())?;
        let saved = self.output.as_ref().map(read_suite_to_update).transpose()?;
        let verifier = Verifier::new(&model).names(&self.name).scope(scope).limits(&context.limits);
        let mut verification = verifier.counterexamples(self.counterexamples).first(self.first).run()?;
        let violations = verification.properties.iter_mut().flat_map(|verdict| &mut verdict.counterexamples);
        self.steps.apply_to_runs(violations.map(|violation| &mut violation.run));
        self.svg.write(context, || Picture::of_verification(&verification, &context.limits))?;
        let news = match self.output.as_deref().zip(saved) {
            Some((path, suite)) => save_tests(context, &verification, &model, suite, path)?,
            None => String::new(),
        };
        context.answer(&verification, format_args!("{verification}\n{news}"))?;
        if let Some(reason) = verification.no_verdict() {
            print_error("no verdict", reason);
        }
        Ok(Status::of_verdict(verification.holds))
    }
}

/// Adds the counterexamples to `suite`, writes that to `path` if it has grown, and gives the news.
fn save_tests(
    context: &Context,
    verification: &Verification,
    model: &Model,
    suite: Suite,
    path: &Path,
) -> Result<String> {
    let before = suite.tests().len();
    let suite = suite.with_violations(verification, model, &context.limits)?;
    context.warn(suite.warnings())?;
    let added = suite.tests().len() - before;
    if added == 0 {
        return Ok(format!("\nNo test was added to {}.\n", path.display()));
    }
    context.write(Some(path), suite.to_json())?;
    Ok(format!(
        "\nAdded {} to {}. A system that passes such a test has the fault too.\n",
        counted(added, "test"),
        path.display()
    ))
}
