//! What a model remembers of the diagram that it was compiled from.

use super::{Model, OriginId};
use crate::Location;

/// The kind of diagram that a model came from, and its size as drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
#[non_exhaustive]
pub enum DiagramKind {
    /// A state diagram.
    State,
    /// An activity diagram, or a use case's flow.
    Activity {
        /// The number of actions.
        actions: usize,
    },
    /// A sequence diagram.
    Sequence {
        /// The number of messages, replies included.
        messages: usize,
    },
    /// A use case diagram, in which each use case is one action.
    UseCase {
        /// The number of use cases, realisations included.
        use_cases: usize,
        /// The number of actors.
        actors: usize,
        /// The number of lines between elements.
        links: usize,
    },
}

/// A guard that speaks of something other than features. The model allows it to hold and to fail.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct TextGuard {
    /// The guard as written, without its feature part.
    pub text: String,
    /// Where it is written.
    #[serde(flatten)]
    pub location: Location,
}

#[derive(Clone, Debug)]
pub(crate) struct Drawn {
    pub kind: DiagramKind,
    pub text_guards: Vec<TextGuard>,
    /// Whether comparisons with another diagram leave its guard and effect text out.
    pub ignores_text: bool,
    pub chart: Option<Chart>,
}

/// How the model of a state diagram relates to the picture.
#[derive(Clone, Debug)]
pub(crate) struct Chart {
    /// This many origins are arrows. Those after them are internal transitions, written inside states.
    pub arrows: usize,
    /// The origins that every product takes as the machine starts.
    pub start: Vec<OriginId>,
    /// The text of the effects with which the machine starts, which belong to no step.
    pub start_effect: String,
    /// Whether some transition or state has guard or effect text.
    pub has_text: bool,
}

impl Model {
    /// The kind of diagram that the model came from, if it came from one.
    pub fn diagram(&self) -> Option<DiagramKind> {
        self.drawn.as_ref().map(|drawn| drawn.kind)
    }

    /// The guards that were not evaluated. Every verdict on the model rests on them.
    pub fn text_guards(&self) -> &[TextGuard] {
        self.drawn.as_ref().map_or(&[], |drawn| &drawn.text_guards)
    }

    /// Whether the model is a sequence diagram's, and so shows only some of a system's traces.
    pub(crate) fn is_scenario(&self) -> bool {
        matches!(self.diagram(), Some(DiagramKind::Sequence { .. }))
    }

    pub(crate) fn chart(&self) -> Option<&Chart> {
        self.drawn.as_ref()?.chart.as_ref()
    }

    /// Whether every product takes `origin` as a state diagram starts.
    pub(crate) fn is_start(&self, origin: OriginId) -> bool {
        self.chart().is_some_and(|chart| chart.start.contains(&origin))
    }
}
