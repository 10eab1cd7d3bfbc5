//! What the search for decorated traces needs of one side, be its states all known or found on demand.

use super::graph::{Edge, Graph, Label, State, TAU, leading};
use crate::model::{Action, ActionKind};
use crate::{Result, tuning};

/// A labelled transition system whose states and labels are numbers.
pub(crate) trait Lts {
    /// What an edge carries to say which products have it.
    type Guard: Copy + Default + Ord;
    /// The table of actions that both sides share.
    type Actions: ?Sized;

    /// Whether a state has its edges only once it has been expanded.
    const ON_DEMAND: bool = false;

    fn kind(actions: &Self::Actions, label: Label) -> ActionKind;

    /// How many states have been found.
    fn states(&self) -> usize;

    /// The edges from `state`, sorted by label. A state that has not been expanded has none.
    fn edges(&self, state: State) -> &[Edge<Self::Guard>];

    /// Makes sure that the edges from `state` are known.
    #[inline]
    fn expand(&self, _state: State) -> Result<()> {
        Ok(())
    }

    /// The graph, if all states are known.
    fn whole(&self) -> Option<&Graph<Self::Guard>> {
        None
    }

    /// Adds to `values` those of the variables and components in `state`, or else its number.
    fn write_values(&self, state: State, values: &mut Vec<u64>) {
        values.push(state.into());
    }

    #[inline]
    fn labelled(&self, state: State, label: Label) -> &[Edge<Self::Guard>] {
        let edges = self.edges(state);
        let first = if edges.len() <= tuning::EDGES_QUICKER_TO_SCAN {
            edges.iter().filter(|edge| edge.label < label).count()
        } else {
            edges.partition_point(|edge| edge.label < label)
        };
        leading(&edges[first..], label)
    }

    /// The `tau` edges of `state`.
    #[inline]
    fn silent(&self, state: State) -> &[Edge<Self::Guard>] {
        leading(self.edges(state), TAU)
    }

    fn has_tau(&self) -> bool {
        (0..self.states() as State).any(|state| !self.silent(state).is_empty())
    }

    /// The `tau` edges, turned around.
    fn silent_backwards(&self) -> Graph<Self::Guard> {
        let reversed = (0..self.states() as State).flat_map(|source| {
            self.silent(source).iter().map(move |edge| (edge.target, Edge { target: source, ..*edge }))
        });
        Graph::new(self.states(), reversed)
    }
}

impl<G: Copy + Default + Ord> Lts for Graph<G> {
    type Guard = G;
    type Actions = [Action];

    #[inline]
    fn kind(actions: &[Action], label: Label) -> ActionKind {
        actions[label as usize].kind()
    }

    #[inline]
    fn states(&self) -> usize {
        Graph::states(self)
    }

    #[inline]
    fn edges(&self, state: State) -> &[Edge<G>] {
        Graph::edges(self, state)
    }

    #[inline]
    fn whole(&self) -> Option<&Self> {
        Some(self)
    }
}
