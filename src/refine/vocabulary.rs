//! The actions of a model, whether or not it has been explored.

use crate::Location;
use crate::model::{Action, ActionKind, Model, StateGraph};

/// With the whole graph, these are the actions that occur. Without it, they are those that the file names,
/// which lack their arguments and may never occur.
#[derive(Clone, Copy)]
pub(super) struct Vocabulary<'a> {
    pub model: &'a Model,
    pub graph: Option<&'a StateGraph>,
}

impl<'a> Vocabulary<'a> {
    pub fn of_graph(graph: &'a StateGraph) -> Self {
        Self { model: graph.model(), graph: Some(graph) }
    }

    pub fn actions(self) -> &'a [Action] {
        self.graph.map_or_else(|| self.model.written_actions(), StateGraph::actions)
    }

    pub fn contains(self, action: &Action) -> bool {
        match self.graph {
            Some(graph) => graph.action_id(action).is_some(),
            None => self.model.may_have(action),
        }
    }

    pub fn has(self, kind: ActionKind) -> bool {
        match self.graph {
            Some(graph) => graph.has(kind),
            None => self.model.mentions(kind),
        }
    }

    /// Where `action` first occurs, or else the file.
    pub fn place(self, action: &Action) -> Location {
        if let Some(graph) = self.graph
            && let Some(step) = graph.transitions().find(|step| graph.action(step.action) == action)
        {
            return graph.first_location(step.id);
        }
        Location::whole(self.model.name())
    }
}
