//! Going on with a new explorer from where an old one stands, so that a long walk needs bounded memory.

use std::sync::Arc;

use super::Explorer;
use crate::model::{StateGraph, StateId};
use crate::tuning;

impl Explorer<'_> {
    /// Whether it holds so much that a caller who only walks should go on with a new explorer.
    #[inline]
    pub(crate) fn is_large(&self) -> bool {
        let (Some(source), tables) = (&self.source, &self.graph.tables) else { return false };
        let size =
            tables.state_count + tables.transitions.len() + tables.labels.len() * tuning::SIZE_OF_A_LABEL;
        size > tuning::LARGE_EXPLORER && source.expansions > tuning::FEW_EXPANSIONS
            || tables.state_count > self.limits.max_states / 2
    }

    /// Gives the actions the positions that they have in `old`. Nothing may have been expanded yet.
    pub(crate) fn adopt_actions(&mut self, old: &Self) {
        if let (Some(source), Some(old_source)) = (&mut self.source, &old.source) {
            source.foreseen.clone_from(&old_source.foreseen);
            Arc::make_mut(&mut self.graph.tables).alphabet.clone_from(&old.graph.tables.alphabet);
        }
    }

    /// Copies a `state` that the one product of both explorers has reached in `old`, so that a walk can go on
    /// from there. A step that goes wrong after it is still reported, with the trace from that state.
    pub(crate) fn adopt_state(&mut self, old: &Self, state: StateId) -> StateId {
        let copy = self.copy_state(&old.graph, state);
        if let Some(source) = &mut self.source {
            source.adopted.push(copy);
        }
        copy
    }

    /// The position here of `state`, which another explorer of the same model has in its `graph`.
    pub(crate) fn copy_state(&mut self, graph: &StateGraph, state: StateId) -> StateId {
        match (&mut self.source, graph.tables.described(state)) {
            (Some(source), Some((_, words))) => {
                source.index.intern(Arc::make_mut(&mut self.graph.tables), words)
            }
            _ => state,
        }
    }
}
