//! The JSON document around an answer, and the one that stands in when there is no verdict.

use std::fmt;
use std::path::Path;

use serde::Serialize;
use serde_json::{Value, json};

use crate::answer::limit_json;
use crate::formats::testing::shards::Stamp;
use crate::model::{Model, TextGuard};
use crate::refine::{Check, Semantics};
use crate::text::counted;
use crate::{Error, ErrorKind, Inconclusive, Shard, Statistics};

/// An answer together with the keys that every document has.
///
/// ```
/// use refam::refine::Check;
/// use refam::report::Document;
///
/// let model = refam::formats::Reader::new().model("models/vending.fam")?;
/// let verdict = Check::new(&model, &model).run()?;
/// let json = Document::new(&verdict).warnings(&verdict.warnings).to_json();
/// assert!(json.contains(r#""format": 1"#) && json.contains(r#""holds": true"#));
/// # Ok::<(), refam::Error>(())
/// ```
#[derive(Clone, Debug, Serialize)]
#[must_use]
pub struct Document<'a, A> {
    format: u8,
    #[serde(flatten)]
    answer: A,
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    text: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    text_guards: Option<Vec<TextGuard>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    stats: Option<Statistics>,
    warnings: Vec<String>,
}

impl<'a, A: Serialize> Document<'a, A> {
    /// The document of an `answer` that serialises as an object.
    pub fn new(answer: A) -> Self {
        Self {
            format: 1,
            answer,
            file: None,
            text: None,
            text_guards: None,
            stats: None,
            warnings: Vec::new(),
        }
    }

    /// Names the file to which the result was written.
    pub fn file(self, path: &Path) -> Self {
        Self { file: Some(path.display().to_string()), ..self }
    }

    /// Includes a result that was written to no file.
    pub fn text(self, text: &'a str) -> Self {
        Self { text: Some(text), ..self }
    }

    /// Lists the guards that the answer rests on.
    pub fn text_guards(self, guards: &TextGuards) -> Self {
        Self { text_guards: guards.0.clone(), ..self }
    }

    /// Says how the work was done, if there are `statistics`.
    pub fn statistics(self, statistics: Option<Statistics>) -> Self {
        Self { stats: statistics, ..self }
    }

    /// Lists these warnings.
    pub fn warnings(self, warnings: impl IntoIterator<Item = impl ToString>) -> Self {
        Self { warnings: warnings.into_iter().map(|warning| warning.to_string()).collect(), ..self }
    }

    /// The document as indented JSON.
    ///
    /// # Panics
    /// If the answer is no object.
    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("an answer is an object") + "\n"
    }
}

/// The guards kept as text that an answer about diagrams rests on.
///
/// Its `Display` is the paragraph that ends such an answer, and is empty if there are none.
#[derive(Clone, Debug, Default)]
pub struct TextGuards(Option<Vec<TextGuard>>);

impl TextGuards {
    /// Those of `models`: each once, though a file may be on both sides of a check.
    pub fn of(models: &[&Model]) -> Self {
        let mut seen = hashbrown::HashSet::new();
        let mut guards = Vec::from_iter(models.iter().flat_map(|model| model.text_guards()).cloned());
        guards.retain(|guard| seen.insert((guard.location.clone(), guard.text.clone())));
        Self(models.iter().any(|model| model.diagram().is_some()).then_some(guards))
    }
}

impl fmt::Display for TextGuards {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(guards @ [_, ..]) = self.0.as_deref() else { return Ok(()) };
        let count = counted(guards.len(), "guard");
        writeln!(f, "\nThis answer rests on {count} kept as text, with either branch taken to be possible:")?;
        guards.iter().try_for_each(|guard| writeln!(f, "  {}: [{}]", guard.location, guard.text))
    }
}

/// What was asked, as far as a document says so when there is no verdict.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub enum Question {
    /// Nothing is said of the question.
    #[default]
    Unnamed,
    /// The analysis of a feature model with so many features.
    Features(usize),
    /// Whether a feature model with so many features refines another.
    Refinement(usize),
    /// The scenarios of some requirements.
    Scenarios,
    /// The faults of a model.
    Inspection {
        /// How many states it has, as it is written.
        states: usize,
        /// How many transitions.
        transitions: usize,
    },
    /// A check or an order, with the name of its relation once that is known.
    Relation(Option<&'static str>),
    /// A comparison of configurations, with the name of its relation once that is known.
    Comparison(Option<&'static str>, Semantics),
    /// A shard of a check in which no product fails. See [`Question::of_shard`].
    #[non_exhaustive]
    Shard {
        /// The name of the relation.
        relation: &'static str,
        /// What tells a merge which shard of which check it is.
        stamp: Value,
    },
}

impl Question {
    /// The question for a shard of `check` that ended in `error`, if that still says something.
    ///
    /// A shard has no verdict if a product hangs, or if not all of a file could be judged. It still tells
    /// the merge that none of its products fails, since a failure in another shard decides the whole check.
    pub fn of_shard(check: &Check, part: Shard, error: &Error) -> Option<Self> {
        use Inconclusive::{Livelock, PartialModel, Text};
        matches!(error.kind(), ErrorKind::Inconclusive(Livelock | Text | PartialModel))
            .then(|| Self::Shard { relation: check.relation.name(), stamp: json!(Stamp::new(check, part)) })
    }

    /// The answer for a [`Document`] that says that `error` stood in the way of a verdict.
    pub fn unanswered(&self, error: &Error) -> impl Serialize + use<> {
        let mut keys = match self {
            Self::Unnamed => json!({}),
            Self::Features(features) => json!({"features": features}),
            Self::Refinement(features) => json!({"features": features, "relation": "refines"}),
            Self::Scenarios => json!({"scenarios": null}),
            Self::Inspection { states, transitions } => json!({"states": states, "transitions": transitions}),
            Self::Relation(relation) => json!({"relation": relation}),
            Self::Comparison(relation, semantics) => json!({"relation": relation, "semantics": semantics}),
            Self::Shard { relation, stamp } => {
                json!({"relation": relation, "failing_when": "false", "shard": stamp})
            }
        };
        keys["holds"] = Value::Null;
        keys["limit"] = limit_json(error);
        keys
    }
}
