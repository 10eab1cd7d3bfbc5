//! Where a model can be after a trace.

use crate::model::StateId;

/// The states that a model can be in, each with the products that can be there. In one product, `S` is
/// `bool`, and always true.
///
/// The states are distinct, in ascending order and expanded, so equal sets are equal values.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct StateSet<S = bool>(pub(super) Vec<(StateId, S)>);

impl<S> Default for StateSet<S> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<S: Copy> StateSet<S> {
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (StateId, S)> + Clone {
        self.0.iter().copied()
    }

    pub fn states(&self) -> impl ExactSizeIterator<Item = StateId> + Clone {
        self.iter().map(|(state, _)| state)
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Where `state` comes among [`Self::states`], if it does.
    pub fn position(&self, state: StateId) -> Option<usize> {
        self.0.binary_search_by_key(&state, |&(own, _)| own).ok()
    }

    /// The products that can be in `state`, if there are any.
    pub fn get(&self, state: StateId) -> Option<S> {
        self.position(state).map(|at| self.0[at].1)
    }
}
