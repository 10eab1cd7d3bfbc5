//! The option of the commands that show runs.

use crate::model::Run;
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
        self.apply_to_runs(counterexamples.iter_mut().filter_map(|found| found.run.as_mut()));
    }

    pub fn apply_to_runs<'a>(&self, runs: impl Iterator<Item = &'a mut Run>) {
        if self.steps == Shown::All {
            runs.for_each(Run::unfold);
        }
    }
}
