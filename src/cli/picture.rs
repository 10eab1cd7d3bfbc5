//! The options of the commands that draw.

use std::path::PathBuf;

use super::context::Context;
use crate::report::{Picture, View};
use crate::{Error, Result};

#[derive(clap::Args)]
pub(super) struct ViewArgs {
    /// Draw just this component, or the neighbourhood of this state; may be given several times
    #[arg(long, value_name = "STATE")]
    around: Vec<String>,
    /// Draw up to this many states of each component, at most 200 [default: all of a small one, else 6 to 16]
    #[arg(long, value_name = "N")]
    states: Option<usize>,
}

impl ViewArgs {
    pub fn view(&self) -> View {
        let view = self.around.iter().fold(View::default(), View::around);
        match self.states {
            Some(states) => view.states(states),
            None => view,
        }
    }

    pub fn require_unused(&self) -> Result<()> {
        if self.around.is_empty() && self.states.is_none() {
            return Ok(());
        }
        Err(Error::input("--around and --states say what a picture shows")
            .with_help("use --to svg, or drop them"))
    }
}

#[derive(clap::Args)]
pub(super) struct SvgArgs {
    /// Draw the verdict, with its counterexamples, into this file
    #[arg(long, value_name = "FILE")]
    svg: Option<PathBuf>,
}

impl SvgArgs {
    /// Writes the picture if it is wanted: also of a verdict that holds, so that none is left stale.
    pub fn write(&self, context: &Context, draw: impl FnOnce() -> Result<Picture>) -> Result<()> {
        let Some(path) = &self.svg else { return Ok(()) };
        let picture = draw()?.noting(&context.text_guard_note());
        context.write(Some(path), picture.to_string())
    }
}
