//! `refam inspect`

use std::path::PathBuf;

use super::context::{Context, Denied, Status};
use super::input::ModelArgs;
use super::scope::ScopeArgs;
use crate::Result;
use crate::model::Slip;
use crate::report::Question;

/// Show a model's modalities, dead and false-optional transitions, deadlocks and likely slips
#[derive(clap::Args)]
#[command(after_help = "Example:\n  refam inspect vending.fam --where Tea --deny dead,deadlock")]
pub(super) struct Args {
    /// The model
    model: PathBuf,
    /// List every transition with its modality, and every fault
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    input: ModelArgs,
    #[command(flatten)]
    scope: ScopeArgs,
}

impl Args {
    pub fn run(self, context: &Context) -> Result<Status> {
        let model = self.input.read(context, |reader| reader.listing_use_cases().model(&self.model))?;
        if let Some((states, transitions)) = model.written_counts() {
            context.asks(Question::Inspection { states, transitions });
        }
        context.rests_on(&[&model]);
        let scope = self.scope.scope(context, model.features())?;
        // A slip may well be why exploring reaches a limit.
        context.warn(&Vec::from_iter(model.slips().iter().map(Slip::warning)))?;
        let found = model.inspect(&scope, &context.limits)?;
        if self.all {
            context.answer(found.in_full(), found.in_full())?;
        } else {
            context.answer(&found, &found)?;
        }
        let kinds = [
            (Denied::Dead, found.dead.len()),
            (Denied::FalseOptional, found.false_optional.len()),
            (Denied::Deadlock, found.deadlocks.len()),
        ];
        Ok(Status::of(kinds.iter().all(|(kind, count)| *count == 0 || !context.options.deny.contains(kind))))
    }
}
