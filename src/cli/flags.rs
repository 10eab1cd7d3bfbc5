//! What the command line calls the library's settings and their values.

use clap::ValueEnum;
use clap::builder::PossibleValue;

use crate::Setting;
use crate::formats::ScenarioFormat;
use crate::refine::Semantics;
use crate::suite::{Cover, Grounds, Method, Refusals};

/// The flag for a setting. It comes with its command if the message is shown by another one.
pub(super) fn flag(setting: Setting) -> &'static str {
    match setting {
        Setting::MaxStates => "--max-states",
        Setting::MaxMemory => "--max-memory",
        Setting::Timeout => "--timeout",
        Setting::Features => "--features",
        Setting::Format => "--format",
        Setting::Model => "--model",
        Setting::SuiteFile => "--suite",
        Setting::Impl => "--impl",
        Setting::ImplFeatures => "--impl-features",
        Setting::WhereFile => "--where @FILE",
        Setting::Diagram => "--diagram",
        Setting::Initial => "--initial",
        Setting::Lifeline => "--lifeline",
        Setting::Oracles => "--oracles",
        Setting::VisibleI => "--visible-i",
        Setting::Hide => "--hide",
        Setting::Only => "--only",
        Setting::IgnoreText => "--ignore-text",
        Setting::Where => "--where",
        Setting::Products => "--products",
        Setting::Product => "--product",
        Setting::Equivalence => "--equivalence",
        Setting::First => "--first",
        Setting::Suite => "--suite",
        Setting::MaxClasses => "--max-classes",
        Setting::CheckShard => "`check --shard I/N --json`",
        Setting::Merge => "--merge",
        Setting::Strength => "--strength",
        Setting::MaxLength => "--max-length",
        Setting::IgnoredInputs => "--ignored-inputs",
        Setting::Prune => "--prune",
        Setting::PruneSuite => "`refam tests --prune MODEL -o SUITE`",
        Setting::Sensitive => "--sensitive",
        Setting::Reuse => "--reuse",
        Setting::TestsForProducts => "`refam tests --products`",
        Setting::PlanSensitive => "`plan --sensitive`",
        Setting::AllowGaps => "--allow-gaps",
        Setting::Build => "--build",
        Setting::Test => "--test",
        Setting::Tag => "--tag",
        Setting::Seed => "--seed",
        Setting::Simulated => "--simulated",
        Setting::TestOrProduct => "--test ID or --product NAME",
        Setting::StartTimeout => "--start-timeout",
        Setting::StepTimeout => "--step-timeout",
        Setting::OutputTimeout => "--output-timeout",
        Setting::TestTimeout => "--test-timeout",
        Setting::MaxErrors => "--max-errors",
        Setting::RunResults => "`refam run --results`",
        Setting::RunResume => "`refam run --resume`",
        Setting::AllowInconclusive => "--allow-inconclusive",
        Setting::Top => "--top",
        Setting::Loops => "--loops",
        Setting::Interleave => "--interleave",
        Setting::MaxScenarios => "--max-scenarios",
        Setting::Separator => "--separator",
        Setting::AliasSeparator => "--alias-separator",
        Setting::NegativePrefix => "--negative-prefix",
        Setting::CaseSensitive => "--case-sensitive",
        Setting::Tree => "--tree",
        Setting::Trees => "--trees",
        Setting::Stage => "--stage",
        Setting::Count => "--count",
        Setting::Coverage => "--coverage",
        Setting::UpdateSpec => "--spec FILE --update-spec",
        Setting::Json => "--json",
        Setting::All => "--all",
        Setting::AllFaults => "--all",
        Setting::SampleFile => "-o FILE.csv",
        Setting::To => "--to",
        Setting::Around => "--around",
        Setting::Plan => "--plan",
        Setting::Results => "--results",
    }
}

/// Lets a flag take an enum of the library. Each variant has a name, and perhaps an alias and a help.
macro_rules! values {
    ($type:ty { $($variant:ident = $name:literal $(| $alias:literal)? $(: $help:literal)?,)* }) => {
        impl ValueEnum for $type {
            fn value_variants<'a>() -> &'a [Self] {
                &[$(Self::$variant),*]
            }

            fn to_possible_value(&self) -> Option<PossibleValue> {
                Some(match self {
                    $(Self::$variant => PossibleValue::new($name)$(.alias($alias))?$(.help($help))?,)*
                })
            }
        }
    };
}

values!(Semantics {
    Fm = "fm": "Exactly what one of its products does",
    May = "may": "What the transitions of any of its products allow, even in combination",
    Must = "must": "What the transitions of all of its products guarantee",
});

values!(Cover {
    States = "states",
    Transitions = "transitions",
    TransitionPairs = "transition-pairs",
});

values!(Refusals {
    None = "none": "No absent action",
    Optional = "optional": "Each guarded action, where it is switched off",
    All = "all": "In each state, every action that it does not enable",
});

values!(Method {
    Exact = "exact": "All tests that apply to both products",
    Must = "must": "Those that must be shown by whatever agrees with both, wherever they agree",
});

values!(Grounds {
    None = "none": "Every test runs on every product to which it applies",
    Footprint = "footprint": "The two products agree on the test's footprint",
    Impl = "impl": "A model of the implementation gives the test the same possible verdicts on both",
});

values!(ScenarioFormat {
    Text = "text": "For the terminal",
    Markdown = "markdown" | "md": "A test plan with its variables and its traceability matrix",
    Csv = "csv": "One row for each step, safe to open in a spreadsheet",
    Matrix = "matrix": "The traceability matrix as CSV: one row for each requirement and test",
    Gherkin = "gherkin" | "feature": "A feature file",
    Json = "json": "The document of --json",
    Suite = "suite": "A refam suite for the same requirements as a model",
    Agape = "agape" | "xml": "AGAPE's XML",
});

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::*;

    fn has_flag(command: &clap::Command, long: &str) -> bool {
        command.get_arguments().any(|argument| argument.get_long() == Some(long))
            || command.get_subcommands().any(|subcommand| has_flag(subcommand, long))
    }

    #[test]
    fn messages_name_only_flags_that_exist() {
        let command = crate::cli::Cli::command();
        for &setting in Setting::ALL {
            for long in flag(setting).split([' ', '`']).filter_map(|word| word.strip_prefix("--")) {
                assert!(has_flag(&command, long), "{setting:?} is called --{long}");
            }
        }
    }
}
