//! A test in the terms of one model: its actions by number.

use super::{Ending, Step, Test};
pub(super) use crate::model::walker::Move;
use crate::model::{Action, ActionId, ActionKind, Explorer, StateGraph, StateId, Transition};

/// Stands for an action that the model lacks, and so never enables.
pub(super) const ABSENT: ActionId = ActionId(u32::MAX);

/// An [`Ending`], with its actions sorted and distinct.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum End {
    #[default]
    Open,
    Refuses(Vec<ActionId>),
    Ready(Vec<ActionId>),
}

/// An external test has the empty script, which every product shows.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Script {
    pub(super) moves: Vec<Move>,
    pub(super) end: End,
}

impl Script {
    /// The script of `test` for walks with `explorer`, which need not have met its actions yet.
    pub fn compile(test: &Test, explorer: &mut Explorer) -> Self {
        let mut id = |action: &Action| explorer.action_id(action).unwrap_or(ABSENT);
        let mut actions: Vec<_> = test.ending.actions().iter().map(&mut id).collect();
        actions.sort_unstable();
        actions.dedup();
        let end = match test.ending {
            Ending::Open => End::Open,
            Ending::Refuses(_) => End::Refuses(actions),
            Ending::Ready(_) => End::Ready(actions),
        };
        Self { moves: test.trace.iter().map(|step| step.action().map(&mut id)).collect(), end }
    }

    /// Whether the test ends by judging the response to an input.
    pub(super) fn awaits_response(&self, graph: &StateGraph) -> bool {
        let Some(&Some(last)) = self.moves.last() else { return false };
        self.end == End::Open && last != ABSENT && graph.action(last).kind() == ActionKind::Input
    }

    /// Whether the test can meet `step`, enabled or not, in a state that it is in after `done` moves.
    pub fn meets(&self, graph: &StateGraph, done: usize, step: Transition) -> bool {
        match self.moves.get(done) {
            Some(&next) => next == Some(step.action) || is_spontaneous(graph, step.action),
            None => {
                self.end != End::Open || self.awaits_response(graph) && is_spontaneous(graph, step.action)
            }
        }
    }

    /// Visits the transitions from `state` that the test [`Script::meets`], without looking at the others.
    pub fn met(&self, graph: &StateGraph, done: usize, state: StateId, visit: &mut impl FnMut(Transition)) {
        match self.moves.get(done) {
            Some(next) => {
                if let Some(action) = *next {
                    let named = graph.labelled(state, action);
                    named.filter(|step| !is_spontaneous(graph, step.action)).for_each(&mut *visit);
                }
                graph.spontaneous(state).for_each(visit);
            }
            None if self.end != End::Open => graph.outgoing(state).for_each(visit),
            None if self.awaits_response(graph) => graph.spontaneous(state).for_each(visit),
            None => {}
        }
    }

    /// The test of a script whose actions are all in `graph`.
    pub(super) fn test(&self, graph: &StateGraph) -> Test {
        let action = |&id: &ActionId| graph.action(id).clone();
        let ending = match &self.end {
            End::Open => Ending::Open,
            End::Refuses(actions) => Ending::Refuses(actions.iter().map(action).collect()),
            End::Ready(actions) => Ending::Ready(actions.iter().map(action).collect()),
        };
        let step = |next: &Move| next.as_ref().map(action).map_or(Step::Quiescence, Step::Action);
        Test::new(self.moves.iter().map(step), ending)
    }
}

impl End {
    /// Whether a state that enables `action` cannot show this ending.
    pub fn forbids(&self, action: ActionId) -> bool {
        match self {
            Self::Open => false,
            Self::Refuses(actions) => action == ActionId::TAU || actions.binary_search(&action).is_ok(),
            Self::Ready(actions) => actions.binary_search(&action).is_err(),
        }
    }

    /// The actions that a state must enable to show this ending.
    pub fn demands(&self) -> &[ActionId] {
        if let Self::Ready(actions) = self { actions } else { &[] }
    }
}

pub(super) fn is_output(graph: &StateGraph, next: Move) -> bool {
    next.is_some_and(|action| action != ABSENT && graph.action(action).kind() == ActionKind::Output)
}

/// Whether the system does `action` by itself: it is `tau` or an output.
pub(super) fn is_spontaneous(graph: &StateGraph, action: ActionId) -> bool {
    matches!(graph.action(action).kind(), ActionKind::Internal | ActionKind::Output)
}
