//! `refam results`, and what all commands that use stored results share.

mod import;
mod merge;
mod show;

use std::path::Path;

use super::context::{Context, Status};
use crate::Result;
use crate::run::Store;

/// Import, merge and show stored results
#[derive(clap::Args)]
#[command(after_help = "Example:\n  refam results show results.jsonl --build 4f2a --plan plan.json")]
pub(super) struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    Import(import::Args),
    Merge(merge::Args),
    Show(show::Args),
}

impl Args {
    pub fn run(self, context: &Context) -> Result<Status> {
        match self.command {
            Command::Import(args) => args.run(context),
            Command::Merge(args) => args.run(context),
            Command::Show(args) => args.run(context),
        }
    }
}

/// Opens or makes a store to add to, and prints its warnings.
pub(super) fn open_store(context: &Context, path: &Path) -> Result<Store> {
    let store = Store::open(path)?;
    context.warn(store.warnings())?;
    Ok(store)
}

/// Opens a store to look at, and prints its warnings.
pub(super) fn read_store(context: &Context, path: &Path) -> Result<Store> {
    let store = Store::read(path)?;
    context.warn(store.warnings())?;
    Ok(store)
}

/// The build that `--build` names or leaves, for the release gate. Prints the warning about it.
pub(super) fn build_to_release<'a>(
    context: &Context,
    store: &'a Store,
    wanted: Option<&'a str>,
) -> Result<&'a str> {
    let (build, warning) = store.build_to_release(wanted)?;
    context.warn(&warning)?;
    Ok(build)
}
