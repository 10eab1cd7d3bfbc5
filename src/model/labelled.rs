//! A state's transitions by their action, so that following a trace looks at no others.

use std::ops::Range;

use either::Either;

use super::{ActionId, StateGraph, StateId, Transition, TransitionId};

/// Transitions are sorted by a key: their action, with this bit if the environment starts it. So `tau` and
/// the outputs come first.
const REFUSABLE: u32 = 1 << 31;

#[derive(Clone, Debug)]
pub(super) struct ByAction {
    /// By action.
    keys: Vec<u32>,
    /// By state: where its entries start.
    starts: Vec<u32>,
    /// Those of one state are in order.
    entries: Vec<(u32, TransitionId)>,
}

impl ByAction {
    fn new(graph: &StateGraph) -> Self {
        let key =
            |at: usize| if graph.actions()[at].is_refusable() { at as u32 | REFUSABLE } else { at as u32 };
        let keys: Vec<_> = (0..graph.actions().len()).map(key).collect();
        let (mut starts, mut entries) = (vec![0], Vec::with_capacity(graph.transitions().len()));
        for state in graph.states() {
            let start = entries.len();
            entries.extend(graph.outgoing(state).map(|step| (keys[step.action.index()], step.id)));
            entries[start..].sort_unstable();
            starts.push(entries.len() as u32);
        }
        Self { keys, starts, entries }
    }

    fn within(&self, state: StateId, keys: Range<u32>) -> &[(u32, TransitionId)] {
        let own = &self.entries[self.starts[state.index()] as usize..self.starts[state.index() + 1] as usize];
        let rest =
            if keys.start == 0 { own } else { &own[own.partition_point(|entry| entry.0 < keys.start)..] };
        &rest[..rest.iter().take_while(|entry| entry.0 < keys.end).count()]
    }
}

impl StateGraph {
    /// `None` while the graph grows. Its states are then few, and so are looked through one by one.
    fn by_action(&self) -> Option<&ByAction> {
        (!self.tables.is_growing).then(|| self.tables.by_action.get_or_init(|| ByAction::new(self)))
    }

    /// The transitions that leave `state` with `action`, which may be one that the graph lacks.
    #[inline]
    pub(crate) fn labelled(&self, state: StateId, action: ActionId) -> impl Iterator<Item = Transition> {
        let keys = move |index: &ByAction| index.keys.get(action.index()).map_or(0..0, |&key| key..key + 1);
        self.select(state, keys, move |own| own == action)
    }

    /// The transitions that leave `state` with `tau` or an output.
    pub(crate) fn spontaneous(&self, state: StateId) -> impl Iterator<Item = Transition> {
        self.select(state, |_| 0..REFUSABLE, |own| !self.action(own).is_refusable())
    }

    /// The transitions from `state` with one of the `keys`, which are those of the `wanted` actions.
    #[inline]
    fn select(
        &self,
        state: StateId,
        keys: impl Fn(&ByAction) -> Range<u32>,
        wanted: impl Fn(ActionId) -> bool,
    ) -> impl Iterator<Item = Transition> {
        match self.by_action() {
            Some(index) => {
                Either::Left(index.within(state, keys(index)).iter().map(|it| self.transition(it.1)))
            }
            None => Either::Right(self.outgoing(state).filter(move |step| wanted(step.action))),
        }
    }
}
