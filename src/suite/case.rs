//! One test: an observation that the system should show, and what the user says about it.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use super::digest::Digest;
use crate::Location;
use crate::features::Expr;
use crate::model::Action;
use crate::text::listed;

/// The word in a trace for "no output came".
pub(crate) const QUIESCENCE: &str = "quiescence";

/// One step of a test's trace.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Step {
    /// A visible action happens.
    Action(Action),
    /// No output comes.
    Quiescence,
}

impl Step {
    /// The step that a suite spells `label`.
    pub fn new(label: &str) -> Self {
        if label == QUIESCENCE { Self::Quiescence } else { Self::Action(Action::new(label)) }
    }

    /// The step as a suite spells it.
    pub fn label(&self) -> &str {
        self.action().map_or(QUIESCENCE, Action::label)
    }

    /// The action, unless the step is quiescence.
    pub fn action(&self) -> Option<&Action> {
        match self {
            Self::Action(action) => Some(action),
            Self::Quiescence => None,
        }
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Action(action) => action.fmt(f),
            Self::Quiescence => f.write_str(QUIESCENCE),
        }
    }
}

impl serde::Serialize for Step {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.label())
    }
}

/// What a test observes after its trace, in a state that enables no `tau`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ending {
    /// Nothing, but for the response to a last input.
    #[default]
    Open,
    /// None of these is enabled: a plain action is refused when it is offered, an output does not
    /// come, and an input is ignored, so the response to it is one that is allowed without it.
    Refuses(Vec<Action>),
    /// Exactly these are enabled.
    Ready(Vec<Action>),
}

impl Ending {
    /// The actions that the ending names.
    pub fn actions(&self) -> &[Action] {
        match self {
            Self::Open => &[],
            Self::Refuses(actions) | Self::Ready(actions) => actions,
        }
    }
}

/// A trace of visible actions, which may end in a refusal or a ready set.
///
/// ```
/// use refam::{model::Action, suite::{Ending, Step, Test}};
///
/// let test = Test::new([Step::new("pay")], Ending::Refuses(vec![Action::new("cancel")]));
/// assert_eq!(test.to_string(), "pay, then refuses cancel");
/// assert!(test.id.starts_with("t-"));
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Test {
    /// Unique in its suite.
    pub id: Arc<str>,
    /// Empty if the test is external.
    pub trace: Vec<Step>,
    /// What is observed after the trace.
    pub ending: Ending,
    /// The test's name in another runner, which it has in place of a trace.
    pub external: Option<String>,
    /// The products whose model shows the test. [`super::Suite::bind`] brings it up to date.
    pub when: Option<Expr>,
    /// The user's further condition on the products to which the test applies.
    pub only_when: Option<Expr>,
    /// The user's name for the test.
    pub name: Option<String>,
    /// The user's tags.
    pub tags: Vec<String>,
    /// The ids of the requirements that the test is traced to: the user's, and then the inherited ones.
    pub requirements: Vec<String>,
    /// Those that it inherits from the model, each with the products in which it does, among those to which
    /// it applies. [`super::Suite::bind`] brings them up to date.
    pub inherited: BTreeMap<String, Expr>,
    /// False if the user forbids reusing its results.
    pub reuse: bool,
    /// Where the test is written.
    pub location: Option<Location>,
}

impl Test {
    /// A test whose id is derived from its content.
    pub fn new(trace: impl IntoIterator<Item = Step>, ending: Ending) -> Self {
        let mut test = Self::with_id("", trace.into_iter().collect(), ending);
        test.id = format!("t-{}", &test.digest()[..8]).into();
        test
    }

    pub(crate) fn with_id(id: &str, trace: Vec<Step>, ending: Ending) -> Self {
        Self {
            id: id.into(),
            trace,
            ending,
            external: None,
            when: None,
            only_when: None,
            name: None,
            tags: Vec::new(),
            requirements: Vec::new(),
            inherited: BTreeMap::new(),
            reuse: true,
            location: None,
        }
    }

    /// The SHA-256 of what the test does, in hexadecimal. Its id and the user's keys play no part.
    pub fn digest(&self) -> String {
        let mut digest = Digest::default();
        digest.texts(self.external.as_deref());
        digest.texts(self.trace.iter().map(|step| step.action().map_or(QUIESCENCE, Action::key)));
        digest.text(match self.ending {
            Ending::Open => "",
            Ending::Refuses(_) => "refuses",
            Ending::Ready(_) => "ready",
        });
        digest.texts(std::collections::BTreeSet::from_iter(self.ending.actions().iter().map(Action::key)));
        digest.finish()
    }

    /// The same derived test, with a longer id if its own is `taken`: a user may have edited the test
    /// that had it.
    pub(crate) fn avoiding(mut self, taken: &hashbrown::HashSet<Arc<str>>) -> Self {
        if taken.contains(&self.id) {
            self.id = format!("t-{}", &self.digest()[..16]).into();
        }
        self
    }

    pub(crate) fn has_derived_id(&self) -> bool {
        self.id
            .strip_prefix("t-")
            .is_some_and(|digits| digits.len() >= 8 && self.digest().starts_with(digits))
    }

    /// Whether a result of the test may ever stand in for another product's.
    pub fn is_reusable(&self) -> bool {
        self.reuse && self.external.is_none()
    }

    /// The actions of the trace, and then those of the ending.
    pub(crate) fn actions(&self) -> impl Iterator<Item = &Action> {
        self.trace.iter().filter_map(Step::action).chain(self.ending.actions())
    }

    /// The test's place in its file, or else its id.
    pub(crate) fn place(&self) -> Location {
        self.location.clone().unwrap_or_else(|| Location::whole(self.id.clone()))
    }
}

/// What the test does, in words. A precision, as in `{:.12}`, bounds the steps that are shown.
impl fmt::Display for Test {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(name) = &self.external {
            return write!(f, "external {name}");
        }
        let shown = f.precision().unwrap_or(usize::MAX);
        let mut words: Vec<_> = self.trace.iter().take(shown).map(Step::to_string).collect();
        if self.trace.len() > shown {
            words.push(format!("... ({} steps)", crate::text::grouped(self.trace.len())));
        }
        let trace = if words.is_empty() { "at the start".into() } else { words.join(" ") };
        let then = if words.is_empty() { "," } else { ", then" };
        match &self.ending {
            Ending::Open if words.is_empty() => f.write_str("(no steps)"),
            Ending::Open => f.write_str(&trace),
            Ending::Refuses(actions) | Ending::Ready(actions) if actions.is_empty() => {
                let ready = matches!(self.ending, Ending::Ready(_));
                write!(f, "{trace}{then} {}", if ready { "is ready for nothing" } else { "is stable" })
            }
            Ending::Refuses(actions) => write!(f, "{trace}{then} refuses {}", listed(actions, shown)),
            Ending::Ready(actions) => write!(f, "{trace}{then} is ready for just {}", listed(actions, shown)),
        }
    }
}
