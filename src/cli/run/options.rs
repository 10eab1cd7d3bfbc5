//! The arguments of `refam run`.

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use clap::builder::NonEmptyStringValueParser;

use crate::cli::context::seconds;
use crate::cli::input::ModelArgs;
use crate::cli::planned::{ImplArgs, OldArgs};
use crate::cli::scope::ScopeArgs;
use crate::features::Expr;
use crate::run::{Timeouts, Walk};
use crate::suite::{Plan, Suite, Test};
use crate::{Result, Shard, tuning};

const EXAMPLES: &str = "Examples:
  refam run vending.fam suite.json --product only:Tea,Coin -- python3 adapter.py
  refam run vending.fam suite.json --random 1000 --products shipped.csv -- python3 adapter.py
  refam run vending.fam suite.json --plan plan.json \\
      --results results.jsonl --build 4f2a -- ./adapter";

/// Test a real system through an adapter
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(in crate::cli) struct Args {
    /// The model
    pub(super) model: PathBuf,
    /// The suite; may be left out with --random
    #[arg(required_unless_present = "random")]
    pub(super) suite: Option<PathBuf>,
    /// The product under test: an expression, only:A,B, @FILE, or a name from --products or the plan
    /// [default: each product of --plan or --products in turn; not needed if the model has no features]
    #[arg(long, value_name = "CONFIG")]
    pub(super) product: Option<String>,
    #[command(flatten)]
    pub(super) selection: Selection,
    /// Run what this plan demands; a test is skipped where --results holds the pass that it relies on
    #[arg(long, value_name = "FILE")]
    pub(super) plan: Option<PathBuf>,
    /// Run just part I of N of the plan's runs
    #[arg(long, value_name = "I/N", requires = "plan", conflicts_with_all = ["tests", "tags", "skipped_tags"])]
    pub(super) shard: Option<Shard>,
    /// Add every result to this file
    #[arg(long, value_name = "FILE", requires = "build")]
    pub(super) results: Option<PathBuf>,
    /// The source revision that all products are built from
    #[arg(long, value_name = "LABEL", value_parser = NonEmptyStringValueParser::new())]
    pub(super) build: Option<String>,
    /// Keep this product's and build's earlier verdicts, and run only the rest
    #[arg(long, requires = "results")]
    pub(super) resume: bool,
    /// Also take this many steps of a random walk on each product [default: as the plan says]
    #[arg(long, value_name = "N")]
    pub(super) random: Option<NonZeroUsize>,
    /// Reset the system after this many steps of the walk
    #[arg(long, value_name = "N")]
    pub(super) max_length: Option<NonZeroUsize>,
    /// Replay a failing walk at most this often to shorten it
    #[arg(long, value_name = "N", default_value = "1000")]
    pub(super) max_replays: usize,
    /// Write the results as JUnit XML
    #[arg(long, value_name = "FILE")]
    pub(super) junit: Option<PathBuf>,
    #[command(flatten)]
    pub(super) retries: RetryArgs,
    /// Give up on a product once this many of its tests have had an error
    #[arg(long, value_name = "N", default_value = "3")]
    pub(super) max_errors: NonZeroUsize,
    /// Show every message, and the adapter's standard error
    #[arg(short, long)]
    pub(super) verbose: bool,
    #[command(flatten)]
    pub(super) implementation: ImplArgs,
    #[command(flatten)]
    pub(super) old: OldArgs,
    #[command(flatten)]
    pub(super) input: ModelArgs,
    #[command(flatten)]
    pub(super) scope: ScopeArgs,
    /// The adapter and its arguments; no shell runs them
    #[arg(last = true, required = true)]
    pub(super) command: Vec<OsString>,
    #[command(flatten)]
    waits: WaitArgs,
    /// For the adapter to start, and for each reset [default: 60, or ten times --test-timeout within 10 to 60]
    #[arg(long, value_name = "SECONDS", value_parser = seconds, help_heading = "Timeouts")]
    start_timeout: Option<Duration>,
    /// For the adapter's answer to one step [default: 30]
    #[arg(long, value_name = "SECONDS", value_parser = seconds, help_heading = "Timeouts")]
    step_timeout: Option<Duration>,
    /// For all steps of one test [default: none]
    #[arg(long, value_name = "SECONDS", value_parser = seconds, help_heading = "Timeouts")]
    test_timeout: Option<Duration>,
    /// For the adapter to shut down before it is killed [default: 5]
    #[arg(long, value_name = "SECONDS", value_parser = seconds, help_heading = "Timeouts")]
    grace: Option<Duration>,
}

impl Args {
    /// The walk that each product takes: that of --random, or else the plan's, unless tests were picked.
    pub(super) fn walk(&self, plan: Option<&Plan>, seed: u64) -> Option<Walk> {
        let planned = plan.filter(|_| !self.selection.picks_tests()).and_then(|plan| plan.walk_steps);
        let mut walk = Walk::new(self.random.or(planned)?.get(), seed);
        walk.max_length = self.max_length.map_or(walk.max_length, usize::from);
        walk.max_replays = self.max_replays;
        Some(walk)
    }

    pub(super) fn timeouts(&self) -> Timeouts {
        let mut usual = self.waits.timeouts();
        if let Some(test) = self.test_timeout {
            usual = usual.for_tests_within(test);
        }
        Timeouts {
            start: self.start_timeout.unwrap_or(usual.start),
            step: self.step_timeout.unwrap_or(usual.step),
            grace: self.grace.unwrap_or(usual.grace),
            ..usual
        }
    }
}

#[derive(clap::Args)]
pub(in crate::cli) struct WaitArgs {
    /// For an output, where the model allows one [default: 10]
    #[arg(long, value_name = "SECONDS", value_parser = seconds, help_heading = "Timeouts")]
    output_timeout: Option<Duration>,
    /// Before concluding that no output comes, where the model allows none [default: 0.2]
    #[arg(long, value_name = "SECONDS", value_parser = seconds, help_heading = "Timeouts")]
    quiescence_timeout: Option<Duration>,
}

impl WaitArgs {
    pub fn timeouts(&self) -> Timeouts {
        let usual = Timeouts::default();
        let output = self.output_timeout.unwrap_or(usual.output);
        Timeouts { output, quiescence: self.quiescence_timeout.unwrap_or(usual.quiescence), ..usual }
    }
}

#[derive(clap::Args)]
pub(in crate::cli) struct RetryArgs {
    /// Try a test up to this often while the system's own choices leave it inconclusive [default: 5]
    #[arg(long, value_name = "N")]
    attempts: Option<NonZeroUsize>,
}

impl RetryArgs {
    pub fn attempts(&self) -> usize {
        self.attempts.map_or(tuning::ATTEMPTS_AT_A_TEST, usize::from)
    }
}

#[derive(clap::Args)]
pub(in crate::cli) struct Selection {
    /// Take just the test with this id or name; may be repeated
    #[arg(long = "test", value_name = "ID", requires = "suite")]
    tests: Vec<String>,
    /// Take just the tests with this tag or requirement id; may be repeated
    #[arg(long = "tag", value_name = "TAG", requires = "suite")]
    tags: Vec<String>,
    /// Leave out the tests with this tag, such as `race`, or requirement id; may be repeated
    #[arg(long = "skip-tag", value_name = "TAG", requires = "suite")]
    skipped_tags: Vec<String>,
}

impl Selection {
    /// Whether tests are named, by id or by tag. Leaving some out does not count.
    pub fn picks_tests(&self) -> bool {
        !self.tests.is_empty() || !self.tags.is_empty()
    }

    /// The tests of a bound suite that the options choose.
    pub fn of<'s>(&self, suite: &'s Suite) -> Result<Vec<&'s Test>> {
        suite.select_except(&self.tests, &self.tags, &self.skipped_tags)
    }

    /// The same for some products. `is_met` says whether one of them satisfies a condition.
    pub fn of_some<'s>(
        &self,
        suite: &'s Suite,
        is_met: impl FnMut(&Expr) -> Result<bool>,
    ) -> Result<Vec<&'s Test>> {
        suite.select_where(&self.tests, &self.tags, &self.skipped_tags, is_met)
    }
}
