//! `refam tests`

use std::path::PathBuf;

use super::context::{Context, Status};
use super::input::ModelArgs;
use super::scope::ScopeArgs;
use super::suite::CriteriaArgs;
use crate::Result;
use crate::formats::read_suite_to_update;
use crate::model::{ActionKind, Model};
use crate::suite::{Cover, Deriver, Refusals};

/// Derive one small suite for all products
#[derive(clap::Args)]
#[command(after_help = "Example:\n  refam tests vending.fam --each-product --max-length 10 -o suite.json",
    mut_arg("cover", |arg| arg.help("What to cover [default: faults; transitions for GraphWalker models, with --feature, and for plain actions with --refusals none]"))
)]
pub(super) struct Args {
    /// The model
    model: PathBuf,
    #[command(flatten)]
    criteria: CriteriaArgs,
    /// With --cover complete: how many more states than the model the system may have
    #[arg(long, value_name = "K", default_value_t = 0)]
    extra_states: usize,
    /// Which absent actions to test
    #[arg(long, value_name = "WHICH", ignore_case = true, default_value = "optional")]
    refusals: Refusals,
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
        let derived = self.deriver(context, &model)?.derive(&model, &scope, &context.limits)?;
        context.warn(derived.suite.warnings())?;
        if let Some(path) = &self.output {
            context.write(Some(path), derived.suite.to_json())?;
        }
        let news = match &self.output {
            Some(path) if derived.keeps_the_same_tests() => {
                format!("{} keeps the same tests", path.display())
            }
            Some(path) => format!("Wrote {}", path.display()),
            None => "Give -o FILE to save the suite".into(),
        };
        context
            .answer_laid_out(|warnings| derived.to_json(warnings), format_args!("{derived}\n{news}.\n"))?;
        Ok(Status::Done)
    }

    fn deriver(&self, context: &Context, model: &Model) -> Result<Deriver> {
        let needs_refusals = self.refusals == Refusals::None && model.mentions(ActionKind::Plain);
        let wants_a_tour = self.feature.is_some() || needs_refusals || model.checks_vertices();
        let cover = if wants_a_tour { Cover::Transitions } else { Cover::Faults };
        let mut deriver = Deriver::new(self.criteria.or_default(cover, self.refusals))
            .with_score()
            .extra_states(self.extra_states)
            .seed(context.seed());
        if let Some(path) = &self.output {
            deriver = deriver.replacing(read_suite_to_update(path)?, self.prune);
        }
        if let Some(feature) = &self.feature {
            deriver = deriver.feature(feature);
        }
        if let Some(steps) = self.max_length {
            deriver = deriver.max_length(steps);
        }
        Ok(deriver)
    }
}
