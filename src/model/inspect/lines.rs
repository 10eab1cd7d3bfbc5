//! The written transitions of an inspected model.

use std::borrow::Cow;
use std::sync::Arc;

use crate::Location;
use crate::model::outline::{Outline, Written};
use crate::model::{OriginId, StateGraph};

#[derive(Clone, Debug)]
pub(crate) enum Lines {
    Outline(Arc<Outline>),
    /// Each transition of the graph counts as a written one.
    Graph(Box<StateGraph>),
}

impl Lines {
    pub(super) fn of(graph: &StateGraph) -> Self {
        graph.model.outline.clone().map_or_else(|| Self::Graph(graph.clone().into()), Self::Outline)
    }

    pub fn location(&self, origin: OriginId) -> Location {
        match self {
            Self::Outline(outline) => outline.locations[origin.index()].clone(),
            Self::Graph(graph) => graph.location(origin),
        }
    }

    pub fn written(&self, origin: OriginId) -> Cow<'_, Written> {
        match self {
            Self::Outline(outline) => Cow::Borrowed(&outline.transitions[origin.index()]),
            Self::Graph(graph) => graph.as_written(origin),
        }
    }
}
