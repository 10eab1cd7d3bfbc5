//! `refam reuse`

use std::path::PathBuf;

use serde_json::json;

use super::context::{Context, Status};
use super::input::ModelArgs;
use super::scope::ScopeArgs;
use super::suite::{GroundsArgs, STEPS_SHOWN, assumptions, bind_without_conditions, section};
use crate::Result;
use crate::features::{Expr, FeatureId, Product};
use crate::model::Model;
use crate::suite::{Blocked, Cause, Method, Reuse, Reuser, Suite};
use crate::text::{counted, grouped, listed};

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
        let (model, implementation) = self.grounds.models(context, &self.input, &self.model)?;
        context.rests_on(&Vec::from_iter(implementation.iter().chain([&model])));
        let suite = bind_without_conditions(context, &model, crate::formats::read_suite(&self.suite)?)?;
        implementation.iter().try_for_each(|own| own.check_guards(model.features()))?;
        let guards =
            [Some(&model), implementation.as_ref()].into_iter().flatten().flat_map(|side| side.guards());
        let guards: Vec<_> = guards.chain(suite.restrictions()).collect();
        let (from, open) = self.product(context, &model, &guards, &self.from)?;
        let (to, also_open) = self.product(context, &model, &guards, &self.to)?;
        let reuser = Reuser::new(&model, &suite).method(self.method).limits(&context.limits);
        let mut reuser =
            implementation.iter().fold(reuser.sensitive(&self.grounds.sensitive), Reuser::implementation);
        reuser.unsettled = [open, also_open].concat();
        let reuse = reuser.between(&from, &to)?;
        let keys = || {
            let mut keys = json!(reuse);
            (keys["from"], keys["to"], keys["method"]) = (json!(from), json!(to), json!(self.method));
            keys
        };
        context.answer(keys, || text(&reuse, &suite, &from, &to)).map(|()| Status::Done)
    }

    /// A product that settles the `guards`, and the features that its configuration leaves open.
    fn product(
        &self,
        context: &Context,
        model: &Model,
        guards: &[&Expr],
        text: &str,
    ) -> Result<(Product, Vec<FeatureId>)> {
        let (features, mut open) = (model.features(), Vec::new());
        let product = self.scope.settled(context, features, text, |condition| {
            open = features.left_open(condition, &context.limits)?;
            features.settle_guards(condition, guards.iter().copied(), &context.limits)
        })?;
        Ok((product, open))
    }
}

fn text(reuse: &Reuse, suite: &Suite, from: &Product, to: &Product) -> String {
    let Reuse { cases, results, blocked, differs, .. } = reuse;
    let tests: hashbrown::HashMap<_, _> = suite.tests().iter().map(|test| (&test.id, test)).collect();
    let title = |id| format!("{id}  {:.STEPS_SHOWN$}", tests[id]);
    let line = |found: &'_ Blocked| {
        let details = std::iter::once(&found.reason).chain(&found.transitions);
        format!("{}  {:.STEPS_SHOWN$}", found.test, tests[&found.test])
            + &String::from_iter(details.map(|line| format!("\n      {line}")))
    };
    let foreign = blocked.iter().filter(|found| found.cause == Cause::NotInEither).count();
    let foreign = (foreign > 0)
        .then(|| format!("\nOf use to neither product: {}, which --json lists.\n", counted(foreign, "test")));
    let lines = |wanted: fn(Cause) -> bool| {
        let chosen: Vec<_> = blocked.iter().filter(|found| wanted(found.cause)).collect();
        chosen.into_iter().map(line)
    };
    let differs = if differs.is_empty() { "no feature".into() } else { listed(differs.iter(), 24) };
    format!(
        "From {from} to {to}, which differ in {differs}:\n{} of {} can be reused, and {} of their results.\n",
        grouped(cases.len()),
        counted(results.len() + blocked.len(), "test"),
        grouped(results.len()),
    ) + &assumptions(&reuse.hypothesis, &reuse.unmodelled)
        + &section("A pass carries over", results.iter().map(title))
        + &section("The test carries over, but must run again", lines(Cause::keeps_case))
        + &section(
            "The test does not carry over",
            lines(|cause| !cause.keeps_case() && cause != Cause::NotInEither),
        )
        + &foreign.unwrap_or_default()
}
