//! One product of a model, followed step by step straight from the definitions.
//!
//! Everything here asks for successors on demand, and shares nothing with the searches, so it
//! can confirm what they find.

use std::collections::BTreeSet;

use super::{ActionId, ActionKind, Model, StateId, Transition};
use crate::features::Product;

/// The states that a product can be in.
pub(crate) type States = BTreeSet<StateId>;

/// `M|p`: a model with just the transitions that one product enables.
#[derive(Clone, Debug)]
pub(crate) struct Variant<'a> {
    pub model: &'a Model,
    holds: Vec<bool>,
}

impl<'a> Variant<'a> {
    pub fn new(model: &'a Model, product: &Product) -> Self {
        Self { model, holds: model.guards().iter().map(|guard| product.satisfies(guard)).collect() }
    }

    /// The model with the transitions whose guards hold, by their `GuardId`s.
    pub fn with_guards(model: &'a Model, holds: Vec<bool>) -> Self {
        Self { model, holds }
    }

    pub fn enables(&self, transition: Transition) -> bool {
        self.holds[transition.guard.index()]
    }

    pub fn successors(&self, state: StateId) -> impl Iterator<Item = Transition> {
        self.model.outgoing(state).filter(|&transition| self.enables(transition))
    }

    /// `I(s)`.
    pub fn enabled(&self, state: StateId) -> BTreeSet<ActionId> {
        self.successors(state).map(|transition| transition.action).collect()
    }

    pub fn is_stable(&self, state: StateId) -> bool {
        self.successors(state).all(|transition| transition.action != ActionId::TAU)
    }

    pub fn is_quiescent(&self, state: StateId) -> bool {
        let kind = |transition: Transition| self.model.action(transition.action).kind();
        self.successors(state).all(|t| !matches!(kind(t), ActionKind::Internal | ActionKind::Output))
    }

    /// Where one `action` leads from `states`.
    pub fn after(&self, states: &States, action: ActionId) -> States {
        let steps = states.iter().flat_map(|&state| self.successors(state));
        steps.filter(|transition| transition.action == action).map(|transition| transition.target).collect()
    }

    /// Where any number of `tau` steps leads from `states`.
    pub fn closure(&self, mut states: States) -> States {
        let mut stack = Vec::from_iter(states.iter().copied());
        while let Some(state) = stack.pop() {
            let silent = self.successors(state).filter(|transition| transition.action == ActionId::TAU);
            stack.extend(silent.map(|transition| transition.target).filter(|&target| states.insert(target)));
        }
        states
    }
}
