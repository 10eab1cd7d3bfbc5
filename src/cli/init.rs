//! `refam init`

use std::path::PathBuf;

use super::context::{Context, Status};
use crate::{Result, Starter};

/// Write a small project to start from: two models, products, a suite and an adapter
#[derive(clap::Args)]
#[command(after_help = "Example:\n  refam init door")]
pub(super) struct Args {
    /// Where to write it; no file is overwritten
    #[arg(default_value = ".")]
    folder: PathBuf,
}

impl Args {
    pub fn run(self, context: &Context) -> Result<Status> {
        let starter = context.uninterrupted(|| Starter::write(&self.folder))?;
        context.answer(&starter, &starter)?;
        Ok(Status::Done)
    }
}
