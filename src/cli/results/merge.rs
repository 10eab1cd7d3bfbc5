//! `refam results merge`

use std::path::PathBuf;

use super::{open_store, read_store};
use crate::Result;
use crate::cli::context::{Context, Status};
use crate::run::{Merged, Store};

/// Join files of results, such as those of a plan's shards
#[derive(clap::Args)]
#[command(after_help = "Example:\n  refam results merge shard-*.jsonl -o results.jsonl")]
pub(super) struct Args {
    /// The files to take results from
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The file to add them to; what it has already is kept, and nothing is added twice
    #[arg(short, long, value_name = "FILE", visible_alias = "results")]
    output: PathBuf,
    /// Merge even if a file is cut short, or shards are missing, unfinished or of different splits
    #[arg(long)]
    partial: bool,
}

impl Args {
    pub fn run(self, context: &Context) -> Result<Status> {
        let stores = self.files.iter().map(|path| read_store(context, path)).collect::<Result<Vec<_>>>()?;
        if !self.partial {
            Store::check_shards(&stores).map_err(|error| {
                let help = format!("{}; or give --partial", error.help().unwrap_or_default());
                error.with_help(help)
            })?;
        }
        let mut target = open_store(context, &self.output)?;
        let added = context.uninterrupted(|| target.merge(&stores))?;
        let merged = Merged::new(&target, added);
        context.answer(&merged, &merged)?;
        Ok(Status::Done)
    }
}
