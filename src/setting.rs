//! The settings that messages refer to, as in "raise ...".
//!
//! The library calls a setting by its name in this API. A program with words of its own for them, such
//! as the flags of the `refam` binary, installs those once, and all messages then use them.

use std::fmt;
use std::sync::OnceLock;

static NAMES: OnceLock<fn(Setting) -> &'static str> = OnceLock::new();

macro_rules! settings {
    ($($variant:ident => $name:literal,)*) => {
        /// Something that a user can set, and that an error, a warning or an answer may point to.
        ///
        /// ```
        /// use refam::Setting;
        ///
        /// assert_eq!(format!("raise {}", Setting::MaxStates), "raise `Limits::max_states`");
        /// ```
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Setting {
            $(#[doc = concat!("Stands for ", $name, ".")] $variant,)*
        }

        impl Setting {
            /// What the library calls the setting.
            pub fn library_name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }
        }
    };
}

settings! {
    // Limits
    MaxStates => "`Limits::max_states`",
    MaxMemory => "`Limits::max_memory`",
    Timeout => "`Limits::timeout`",
    // Reading
    Features => "`Reader::features`",
    Format => "`Reader::format`",
    Diagram => "`Reader::diagram`",
    Initial => "`Reader::initial`",
    Lifeline => "`Reader::lifeline`",
    Oracles => "`Reader::oracles`",
    VisibleI => "`Reader::visible_i`",
    Hide => "`Model::hide`",
    Only => "`Model::only`",
    IgnoreText => "`Model::ignoring_text`",
    // Choosing products
    Where => "`Scope::when`",
    Products => "`Scope::among`",
    Product => "a chosen `Product`",
    // Checking
    Equivalence => "`Check::equivalence`",
    Suite => "the suite",
    MaxClasses => "`Order::max_classes`",
    CheckShard => "`Check::shard`",
    Merge => "the merged check",
    // Deriving and planning tests
    Strength => "`strength`",
    MaxLength => "`Deriver::max_length`",
    IgnoredInputs => "`Criteria::ignored_inputs`",
    Prune => "`Deriver::replacing`",
    PruneSuite => "`Deriver::replacing`",
    Sensitive => "`Reuser::sensitive`",
    PlanSensitive => "`Planner::sensitive`",
    AllowGaps => "`Plan::gaps_allowed`",
    // Running tests
    Build => "`Adapter::build`",
    StartTimeout => "`Timeouts::start`",
    StepTimeout => "`Timeouts::step`",
    OutputTimeout => "`Timeouts::output`",
    TestTimeout => "`Timeouts::test`",
    MaxErrors => "`Runner::max_errors`",
    RunResults => "`Runner::journal`",
    RunResume => "`Journal::resume`",
    AllowInconclusive => "`Gate::allow_inconclusive`",
    // Designing tests
    Top => "`Criterion::top`",
    Loops => "`Criterion::loops`",
    Interleave => "`Criterion::interleave`",
    MaxScenarios => "`Criterion::max_scenarios`",
    Separator => "`PictOptions::separator`",
    AliasSeparator => "`PictOptions::alias_separator`",
    NegativePrefix => "`PictOptions::negative_prefix`",
    CaseSensitive => "`PictOptions::case_sensitive`",
    Tree => "`Stage::tree`",
    Trees => "`Stage::trees`",
    Stage => "`Stage::number`",
    Count => "`Budget::Count`",
    Coverage => "`Budget::Coverage`",
    UpdateSpec => "`update_specification`",
    // Writing
    Json => "the serialised form",
    To => "`Export`",
    Around => "`View::around`",
    Plan => "`Report::plan`",
    Results => "`Report::results`",
}

impl Setting {
    /// Makes all later messages of this process call each setting by the name that `names` gives it.
    /// Only the first call has an effect.
    ///
    /// ```
    /// use refam::Setting;
    ///
    /// Setting::use_names(|setting| match setting {
    ///     Setting::MaxStates => "the slider \"States\"",
    ///     other => other.library_name(),
    /// });
    /// assert_eq!(Setting::MaxStates.to_string(), "the slider \"States\"");
    /// ```
    pub fn use_names(names: fn(Self) -> &'static str) {
        NAMES.get_or_init(|| names);
    }

    /// The setting together with a value, for a message.
    pub(crate) fn set_to(self, value: impl fmt::Display) -> String {
        if NAMES.get().is_some() { format!("{self} {value}") } else { format!("{self} set to {value}") }
    }
}

impl fmt::Display for Setting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(NAMES.get().map_or(self.library_name(), |names| names(*self)))
    }
}
