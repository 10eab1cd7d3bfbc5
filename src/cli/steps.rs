//! The option of the commands that show runs.

use crate::refine::Counterexample;

#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
enum Shown {
    /// The start and the end of a long run
    #[default]
    Folded,
    /// Every step, with all its changes and lines
    All,
}

#[derive(clap::Args)]
pub(super) struct StepsArgs {
    /// How much of a counterexample's run to print; JSON always has all
    #[arg(long, ignore_case = true, value_enum, default_value_t)]
    steps: Shown,
}

impl StepsArgs {
    pub fn apply(&self, counterexamples: &mut [Counterexample]) {
        if self.steps == Shown::All {
            counterexamples.iter_mut().filter_map(|found| found.run.as_mut()).for_each(|run| run.unfold());
        }
    }
}
