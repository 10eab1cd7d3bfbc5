//! A test in one product, or in the may or must reading of a configuration: whether it is shown,
//! and which transitions it can meet.

use std::collections::BTreeSet;

use hashbrown::HashSet;

use super::script::{End, Move, Script, is_spontaneous};
use crate::features::{Expr, FeatureId, Product};
use crate::model::{ActionId, Model, StateId, Transition};
use crate::refine::Semantics;
use crate::refine::compare::Reading;
use crate::{Limits, Result};

/// A model in which each guard is settled.
pub(crate) struct View<'a> {
    pub model: &'a Model,
    /// By guard: whether traces follow its transitions.
    follows: Vec<bool>,
    /// By guard: whether its transitions rule out a refusal. In a product, the same as `follows`.
    blocks: Vec<bool>,
}

impl<'a> View<'a> {
    pub fn of(model: &'a Model, product: &Product) -> Self {
        let holds: Vec<_> = model.guards().iter().map(|guard| product.satisfies(guard)).collect();
        Self::new(model, holds.clone(), holds)
    }

    /// What a configuration must show under [`Semantics::Must`], and else what it may show.
    pub(super) fn reading(
        model: &'a Model,
        configuration: &Expr,
        semantics: Semantics,
        limits: &Limits,
    ) -> Result<Self> {
        let Reading { may, must, .. } = Reading::new(model, configuration, limits)?;
        Ok(if semantics == Semantics::Must {
            Self::new(model, must, may)
        } else {
            Self::new(model, may, must)
        })
    }

    fn new(model: &'a Model, follows: Vec<bool>, blocks: Vec<bool>) -> Self {
        Self { model, follows, blocks }
    }

    pub fn follows(&self, step: Transition) -> bool {
        self.follows[step.guard.index()]
    }

    pub(super) fn blocks(&self, step: Transition) -> bool {
        self.blocks[step.guard.index()]
    }

    pub(super) fn enabled(&self, state: StateId) -> impl Iterator<Item = Transition> {
        self.model.outgoing(state).filter(|&step| self.follows(step))
    }

    /// The states before the first step.
    pub(super) fn start(&self) -> Vec<StateId> {
        self.closed(vec![self.model.initial()])
    }

    /// `states` without repeats, and with those that `tau` leads to.
    pub(super) fn closed(&self, mut states: Vec<StateId>) -> Vec<StateId> {
        states.sort_unstable();
        states.dedup();
        let (given, mut added, mut at) = (states.len(), HashSet::new(), 0);
        while let Some(&state) = states.get(at) {
            for step in self.model.labelled(state, ActionId::TAU) {
                let is_given = states[..given].binary_search(&step.target).is_ok();
                if self.follows(step) && !is_given && added.insert(step.target) {
                    states.push(step.target);
                }
            }
            at += 1;
        }
        states
    }

    pub(super) fn after(&self, states: &[StateId], next: Move) -> Vec<StateId> {
        let Some(action) = next else {
            let is_quiet = |&state: &StateId| self.lacks(state, |action| is_spontaneous(self.model, action));
            return states.iter().copied().filter(is_quiet).collect();
        };
        let steps = states.iter().flat_map(|&state| self.model.labelled(state, action));
        let taken = steps.filter(|&step| self.follows(step));
        self.closed(taken.map(|step| step.target).collect())
    }

    /// Whether `state` enables none of the `unwanted` actions.
    pub(super) fn lacks(&self, state: StateId, unwanted: impl Fn(ActionId) -> bool) -> bool {
        !self.model.outgoing(state).any(|step| self.blocks(step) && unwanted(step.action))
    }

    pub(super) fn ends(&self, state: StateId, end: &End) -> bool {
        let has = |&action: &ActionId| self.model.labelled(state, action).any(|step| self.follows(step));
        *end == End::Open || self.lacks(state, |action| end.forbids(action)) && end.demands().iter().all(has)
    }

    /// Whether the script is an observation. `visit` sees the states after each number of moves.
    pub fn walk(&self, script: &Script, mut visit: impl FnMut(usize, &[StateId])) -> bool {
        let mut states = self.start();
        for (done, &next) in script.moves.iter().enumerate() {
            visit(done, &states);
            states = self.after(&states, next);
            if states.is_empty() {
                return false;
            }
        }
        visit(script.moves.len(), &states);
        states.iter().any(|&state| self.ends(state, &script.end))
    }

    pub fn shows(&self, script: &Script) -> bool {
        self.walk(script, |_, _| {})
    }

    /// Whether the script is an observation. `visit` sees each transition that it can meet, enabled
    /// or not, each time that it can.
    pub fn meet(&self, script: &Script, mut visit: impl FnMut(Transition)) -> bool {
        self.walk(script, |done, states| {
            states.iter().for_each(|&state| script.met(self.model, done, state, &mut visit));
        })
    }

    /// The features in the guards of the transitions that the script can meet, also of written ones
    /// whose `when` is false.
    pub fn footprint(&self, script: &Script) -> BTreeSet<FeatureId> {
        let mut guards = BTreeSet::new();
        self.meet(script, |step| _ = guards.insert(step.guard));
        let names = guards.into_iter().flat_map(|guard| self.model.guards()[guard.index()].features());
        names
            .filter_map(|name| self.model.features().id(name))
            .chain(self.written_footprint(script))
            .collect()
    }
}
