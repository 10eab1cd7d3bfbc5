//! `refam scenarios`

use std::num::NonZeroUsize;
use std::path::PathBuf;

use super::context::{Context, Status, chosen_format};
use super::input::reader;
use super::scope::ScopeArgs;
use crate::Result;
use crate::design::Criterion;
use crate::formats::{ScenarioFormat, read_suite_to_update};
use crate::report::Question;

#[derive(Clone, Copy, clap::ValueEnum)]
enum Rank {
    /// The product of the probabilities on a path times the sum of its costs
    Risk,
}

/// Derive test cases from use cases and activity diagrams
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  refam scenarios requirements/ --to markdown -o plan.md\n  \
                        refam scenarios checkout.puml --top 10 --product only:Card")]
pub(super) struct Args {
    /// An activity diagram, a file of use cases, or a folder of those
    #[arg(value_name = "DIAGRAM")]
    path: PathBuf,
    /// Repeat each loop at most this often on one path
    #[arg(long, value_name = "N", default_value_t = 1)]
    loops: usize,
    /// List every interleaving of parallel steps, not just one
    #[arg(long, conflicts_with = "strength")]
    interleave: bool,
    /// List only enough scenarios for every interaction of T choices; 2 is pairwise
    #[arg(long, value_name = "T")]
    strength: Option<NonZeroUsize>,
    /// Put the riskiest first; ties keep diagram order
    #[arg(long, ignore_case = true)]
    rank: Option<Rank>,
    /// List only the N riskiest, without going through the others
    #[arg(long, value_name = "N")]
    top: Option<NonZeroUsize>,
    /// Give up with exit 3 when there are more scenarios to list
    #[arg(long, value_name = "N", default_value_t = Criterion::default().most)]
    max_scenarios: usize,
    /// List only this product's: an expression, only:A,B, @FILE or a name from --products
    #[arg(long, value_name = "CONFIG")]
    product: Option<String>,
    /// The form to write [default: told from the extension of -o, or else text]
    #[arg(long, value_name = "FORMAT", ignore_case = true)]
    to: Option<ScenarioFormat>,
    /// Write to this file, not to standard output; a suite there keeps all that you added
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// With --to suite, drop every test of the file that is no scenario, even one that you wrote or annotated
    #[arg(long, requires = "output")]
    prune: bool,
    /// Take only this diagram or use case: its number from 1, its name or its id [default: all]
    #[arg(long, value_name = "N")]
    diagram: Option<String>,
    /// The feature model; replaces one that the requirements declare
    #[arg(long, value_name = "FILE")]
    features: Option<PathBuf>,
    /// The input's format [default: told from its content]
    #[arg(long, ignore_case = true, value_parser = ["plantuml", "mermaid", "xmi", "agape", "usecases"])]
    format: Option<String>,
    #[command(flatten)]
    scope: ScopeArgs,
}

impl Args {
    pub fn run(self, context: &Context) -> Result<Status> {
        context.asks(Question::Scenarios);
        let reader =
            reader(context, self.format.as_deref(), self.diagram.as_deref(), self.features.as_deref())?;
        let requirements = reader.requirements(&self.path)?;
        context.warn(requirements.warnings())?;
        let criterion = Criterion {
            loops: self.loops,
            interleave: self.interleave,
            strength: self.strength.map(usize::from),
            ranked: self.rank.is_some(),
            top: self.top.map(usize::from),
            most: self.max_scenarios,
            seed: context.seed(),
        };
        let (features, guards) = (requirements.features(), requirements.guards());
        let scope = self.scope.product_or_scope(context, features, guards, self.product.as_deref())?;
        let scenarios = requirements.scenarios(&criterion, &scope, &context.limits)?;
        context.warn(scenarios.warnings())?;
        let default = if context.options.json { ScenarioFormat::Json } else { ScenarioFormat::Text };
        let format = chosen_format(self.to, self.output.as_deref()).unwrap_or(default);
        if format == ScenarioFormat::Suite {
            context.warn(&scenarios.suite_warning())?;
        }
        if self.output.is_some() || !context.options.json {
            let content = match (format, &self.output) {
                (ScenarioFormat::Json, _) => scenarios.to_json(&context.warnings()),
                (ScenarioFormat::Suite, Some(path)) => {
                    scenarios.updating(&read_suite_to_update(path)?, self.prune)?.to_json()
                }
                _ => format.write(&scenarios)?,
            };
            context.write(self.output.as_deref(), content)?;
        }
        let news = self.output.map(|path| format!("wrote {}: {}\n", path.display(), scenarios.summary()));
        context.answer_laid_out(|warnings| scenarios.to_json(warnings), news.unwrap_or_default())?;
        Ok(Status::Done)
    }
}
