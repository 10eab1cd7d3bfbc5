//! `refam tests`

use std::path::PathBuf;
use std::sync::Arc;

use serde_json::json;

use super::context::{Context, Status};
use super::input::ModelArgs;
use super::scope::ScopeArgs;
use super::suite::{CriteriaArgs, RefusalsArg, STEPS_SHOWN, section, to_update, uncoverable};
use crate::Result;
use crate::features::Expr;
use crate::formats::testing::suite::suite_json;
use crate::suite::{Criteria, Derived, Deriver, Suite, Test};
use crate::text::counted;

/// Derive one small suite for all products
#[derive(clap::Args)]
#[command(after_help = "Example:\n  refam tests vending.fam --each-product --max-length 10 -o suite.json")]
pub(super) struct Args {
    /// The model
    model: PathBuf,
    #[command(flatten)]
    criteria: CriteriaArgs,
    /// Which absent actions to test
    #[arg(long, value_name = "WHICH", ignore_case = true, default_value = "optional")]
    refusals: RefusalsArg,
    /// Derive just the tests that tell products with this feature from products without
    #[arg(long, value_name = "F")]
    feature: Option<String>,
    /// Give no test more steps than this
    #[arg(long, value_name = "N")]
    max_length: Option<usize>,
    /// Write the suite to this file; if it exists, keep its ids and all that you added
    #[arg(short, long, value_name = "SUITE")]
    output: Option<PathBuf>,
    /// Drop every test of the file that is not derived anew, even one that you wrote or annotated
    #[arg(long, requires = "output")]
    prune: bool,
    #[command(flatten)]
    input: ModelArgs,
    #[command(flatten)]
    scope: ScopeArgs,
}

impl Args {
    pub fn run(self, context: &Context) -> Result<Status> {
        let model = self.input.model(context, &self.model)?;
        context.rests_on(&[&model]);
        let scope = self.scope.scope(context, model.features())?;
        let old = self.output.as_deref().map(to_update).transpose()?.flatten();
        let derived = self.deriver(context, old.as_ref()).derive(&model, &scope, &context.limits)?;
        context.warn(derived.suite.warnings())?;
        if let Some(path) = &self.output {
            context.write(Some(path), &suite_json(&derived.suite, &json!({})))?;
        }
        let answer = if context.options.json {
            let mut keys = json!({"summary": summary(&derived), "warnings": context.warnings()});
            if model.diagram().is_some() {
                keys["summary"]["text_guards"] = json!(model.text_guards());
            }
            suite_json(&derived.suite, &keys)
        } else {
            (self.text(&derived, old.as_ref(), self.criteria().extent(&model, &scope))
                + &context.text_guard_note())
                .into()
        };
        context.write(None, &answer).map(|()| Status::Done)
    }

    fn criteria(&self) -> Criteria {
        self.criteria.criteria(self.refusals)
    }

    fn deriver(&self, context: &Context, old: Option<&Suite>) -> Deriver {
        let mut deriver = Deriver::new(self.criteria())
            .seed(context.options.seed.unwrap_or_default())
            .replacing(old.cloned().unwrap_or_default(), self.prune);
        if let Some(feature) = &self.feature {
            deriver = deriver.feature(feature);
        }
        self.max_length.into_iter().fold(deriver, Deriver::max_length)
    }

    fn text(&self, derived: &Derived, old: Option<&Suite>, extent: &str) -> String {
        let Derived { suite, covered, refusals, added, dropped, .. } = derived;
        let mut text = format!(
            "{} ({}, resets included).\nCovered: {}{}{extent}.\n",
            counted(suite.tests().len(), "test"),
            counted(suite.steps(), "step"),
            counted(covered, self.criteria().noun()),
            if *refusals > 0 { format!(" and {}", counted(refusals, "refusal")) } else { String::new() },
        );
        match old {
            Some(old) => text += &(changes("Added", suite, added) + &changes("Dropped", old, dropped)),
            None => text += &section("Tests", suite.tests().iter().map(line)),
        }
        text += &uncoverable(&derived.uncoverable);
        text + &match &self.output {
            Some(path) if old.is_some() && added.is_empty() && dropped.is_empty() => {
                format!("\n{} keeps the same tests.\n", path.display())
            }
            Some(path) => format!("\nWrote {}.\n", path.display()),
            None => "\nGive -o FILE to save the suite.\n".into(),
        }
    }
}

fn summary(derived: &Derived) -> serde_json::Value {
    let Derived { suite, covered, refusals, uncoverable, added, dropped } = derived;
    json!({
        "steps": suite.steps(), "covered": covered, "refusals": refusals,
        "uncoverable": uncoverable, "added": added, "dropped": dropped,
    })
}

fn changes(heading: &str, suite: &Suite, ids: &[Arc<str>]) -> String {
    let ids = hashbrown::HashSet::<_>::from_iter(ids);
    let tests: Vec<_> = suite.tests().iter().filter(|test| ids.contains(&test.id)).collect();
    section(heading, tests.into_iter().map(line))
}

fn line(test: &Test) -> String {
    let when = test.when.as_ref().filter(|when| **when != Expr::True);
    format!("{}  {test:.STEPS_SHOWN$}{}", test.id, when.map(|when| format!("  [{when}]")).unwrap_or_default())
}
