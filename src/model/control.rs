//! The control flow of a model as it was written. It tells a search which way to go, and
//! what is not worth searching for.

use super::compose::{Term, Update};
use super::system::Behaviour;
use super::{Model, OriginId, StateGraph, StateId};

/// The written transitions between *places*: the states of all components, or the vertices of a diagram.
/// A state of the model is in several places at once.
#[derive(Default)]
pub(crate) struct ControlGraph {
    pub place_count: usize,
    pub edges: Vec<ControlEdge>,
    /// Each is a list of edges, of which one must be ready: its source is occupied and its condition holds.
    pub needs: Vec<Vec<usize>>,
    /// By origin: the `needs` that must all be met before it can be taken. The first has its own edges.
    pub needs_of: Vec<Vec<usize>>,
    /// By origin: the places between its input and its reply. From there, it needs nothing but to go on.
    pub replying: Vec<Vec<usize>>,
    /// By slot: whether its values are names, so that none is nearer to another than the rest.
    pub is_enumeration: Vec<bool>,
    /// Whether places change only along edges. If so, a place that no edges lead to is never reached.
    pub is_exhaustive: bool,
}

pub(crate) struct ControlEdge {
    pub source: usize,
    pub target: usize,
    pub condition: Term,
    pub updates: Vec<Update>,
    pub origin: Option<OriginId>,
}

/// A state in the terms of a [`ControlGraph`].
#[derive(Default)]
pub(crate) struct Position {
    pub places: Vec<usize>,
    /// By slot.
    pub values: Vec<i64>,
}

impl ControlGraph {
    /// A graph with no edges, in which no origin needs anything.
    pub fn new(place_count: usize, origin_count: usize) -> Self {
        let nothing = vec![Vec::new(); origin_count];
        Self { place_count, needs_of: nothing.clone(), replying: nothing, ..Self::default() }
    }

    /// Adds an edge with no condition and no updates, and gives its position.
    pub fn add_edge(&mut self, source: usize, target: usize, origin: Option<OriginId>) -> usize {
        self.edges.push(ControlEdge { source, target, condition: Term::TRUE, updates: Vec::new(), origin });
        self.edges.len() - 1
    }

    /// Adds the need for one of `edges`, and gives its position.
    pub fn add_need(&mut self, edges: Vec<usize>) -> usize {
        self.needs.push(edges);
        self.needs.len() - 1
    }
}

impl Model {
    /// Empty unless the model is a network of components or a state diagram.
    pub(crate) fn control_graph(&self) -> ControlGraph {
        match &self.behaviour {
            Behaviour::Flat(_) => ControlGraph::default(),
            Behaviour::Described(described) => described.description.control_graph(),
        }
    }
}

impl StateGraph {
    pub(crate) fn position(&self, state: StateId) -> Position {
        let described = self.tables.described(state);
        described.map_or_else(Position::default, |(description, words)| description.position(words))
    }
}
