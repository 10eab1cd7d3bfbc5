//! A test in all products at once: after each step, the products that can be in each state.

use std::collections::VecDeque;

use hashbrown::HashMap;

use super::Test;
use super::script::{End, Move, Script, is_spontaneous};
use crate::features::{Set, Space};
use crate::model::{ActionId, Model, StateId, Transition};
use crate::{Limits, Result};

/// Distinct states in ascending order, each with the products that can be there.
pub(super) type Layer = Vec<(StateId, Set)>;

/// A model whose guards are sets of one [`Space`].
pub(crate) struct Walker<'a> {
    pub model: &'a Model,
    /// By `GuardId`.
    pub guards: Vec<Set>,
    pub has_tau: bool,
    pub limits: Limits,
}

impl<'a> Walker<'a> {
    pub fn new(model: &'a Model, space: &mut Space, limits: &Limits) -> Result<Self> {
        let has_tau = model.has(crate::model::ActionKind::Internal);
        Ok(Self { model, guards: model.guard_sets(space)?, has_tau, limits: limits.clone() })
    }

    pub fn guard(&self, step: Transition) -> Set {
        self.guards[step.guard.index()]
    }

    /// The assignments in which `state` enables one of the `wanted` actions.
    pub fn enables(
        &self,
        space: &mut Space,
        state: StateId,
        wanted: impl Fn(ActionId) -> bool,
    ) -> Result<Set> {
        let mut steps = self.model.outgoing(state).filter(|step| wanted(step.action));
        steps.try_fold(Set::FALSE, |any, step| space.or(any, self.guard(step)))
    }

    /// The assignments in which `state` is known to enable none of the `unwanted` actions.
    fn lacks(&self, space: &mut Space, state: StateId, unwanted: impl Fn(ActionId) -> bool) -> Result<Set> {
        Ok(if self.model.require_explored(state).is_ok() {
            !self.enables(space, state, unwanted)?
        } else {
            Set::FALSE
        })
    }

    pub fn quiescent(&self, space: &mut Space, state: StateId) -> Result<Set> {
        self.lacks(space, state, |action| is_spontaneous(self.model, action))
    }

    /// Where `products` are before the first step.
    pub fn start(&self, space: &mut Space, products: Set) -> Result<Layer> {
        self.closed(space, vec![(self.model.initial(), products)])
    }

    pub fn after(&self, space: &mut Space, layer: &Layer, next: Move) -> Result<Layer> {
        let mut reached = Vec::new();
        for &(state, products) in layer {
            let Some(action) = next else {
                let quiet = self.quiescent(space, state)?;
                reached.push((state, space.and(products, quiet)?));
                continue;
            };
            for step in self.model.labelled(state, action) {
                reached.push((step.target, space.and(products, self.guard(step))?));
            }
        }
        self.closed(space, reached)
    }

    /// Joins the entries of each state, and follows `tau`.
    pub fn closed(&self, space: &mut Space, mut layer: Layer) -> Result<Layer> {
        layer.retain(|entry| entry.1 != Set::FALSE);
        layer.sort_unstable();
        for at in (1..layer.len()).rev() {
            if layer[at - 1].0 == layer[at].0 {
                layer[at - 1].1 = space.or(layer[at - 1].1, layer[at].1)?;
            }
        }
        layer.dedup_by_key(|entry| entry.0);
        let silent = |state| self.model.labelled(state, ActionId::TAU);
        if !self.has_tau || layer.iter().all(|entry| silent(entry.0).next().is_none()) {
            return Ok(layer);
        }
        let mut queue: VecDeque<_> = layer.iter().copied().collect();
        let mut reached: HashMap<_, _> = layer.into_iter().collect();
        while let Some((state, products)) = queue.pop_front() {
            // An entry that has grown since is further back in the queue.
            if reached[&state] != products {
                continue;
            }
            for step in silent(state) {
                let known = reached.get(&step.target).copied().unwrap_or(Set::FALSE);
                let arriving = space.and(products, self.guard(step))?;
                let grown = space.or(known, arriving)?;
                if grown != known {
                    reached.insert(step.target, grown);
                    queue.push_back((step.target, grown));
                }
            }
        }
        let mut layer = Vec::from_iter(reached);
        layer.sort_unstable();
        Ok(layer)
    }

    /// Those of `products` in which `state` shows `end`.
    pub fn ending(&self, space: &mut Space, (state, products): (StateId, Set), end: &End) -> Result<Set> {
        if *end == End::Open {
            return Ok(products);
        }
        let mut shows = self.lacks(space, state, |action| end.forbids(action))?;
        for &demanded in end.demands() {
            let enabled = self.enables(space, state, |action| action == demanded)?;
            shows = space.and(shows, enabled)?;
        }
        space.and(products, shows)
    }

    /// Those of `products` that show the script. `visit` sees the layer after each number of moves.
    pub fn walk(
        &self,
        space: &mut Space,
        script: &Script,
        products: Set,
        mut visit: impl FnMut(&Layer),
    ) -> Result<Set> {
        let (mut layer, mut states) = (self.start(space, products)?, 0);
        for (done, &next) in script.moves.iter().enumerate() {
            states += layer.len();
            self.limits.check_states(states)?;
            self.limits.tick(done)?;
            visit(&layer);
            layer = self.after(space, &layer, next)?;
        }
        visit(&layer);
        let ends =
            layer.into_iter().map(|entry| self.ending(space, entry, &script.end)).collect::<Result<_>>()?;
        space.bdd.any(ends)
    }

    /// Those of `products` that show the script. Fails if more might, in states that were not explored.
    pub fn condition(&self, space: &mut Space, script: &Script, products: Set) -> Result<Set> {
        let (mut explored, mut left) = (Ok(()), script.moves.len() + usize::from(script.end != End::Open));
        let shown = self.walk(space, script, products, |layer| {
            if left > 0 && explored.is_ok() {
                explored = layer.iter().try_for_each(|entry| self.model.require_explored(entry.0));
                left -= 1;
            }
        })?;
        if shown == products { Ok(shown) } else { explored.map(|()| shown) }
    }

    /// Those of `products` to which `test` applies.
    pub fn applies(&self, space: &mut Space, test: &Test, products: Set) -> Result<Set> {
        let allowed = allowed(space, test, products)?;
        self.condition(space, &Script::new(test, self.model), allowed)
    }
}

/// Those of `products` in which the test's `only_when` holds.
pub(super) fn allowed(space: &mut Space, test: &Test, products: Set) -> Result<Set> {
    let only = test.only_when.as_ref().map_or(Ok(Set::TRUE), |only| space.function(only))?;
    space.and(products, only)
}

pub(super) use super::conditions::Conditions as Spellings;
