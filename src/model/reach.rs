//! In which products each state can be reached, and how.

use std::collections::VecDeque;

use super::agenda::{Agenda, ranks};
use super::{Action, StateGraph, StateId, Transition};
use crate::features::{Product, Set, Space};
use crate::{Limits, Result};

impl StateGraph {
    /// The transitions from `state`, or none if an explorer has not expanded it.
    fn known_outgoing(&self, state: StateId) -> impl Iterator<Item = Transition> {
        self.is_expanded(state).then(|| self.outgoing(state)).into_iter().flatten()
    }

    /// Each distinct guard as a [`Space::function`], by its `GuardId`.
    pub(crate) fn guard_sets(&self, space: &mut Space) -> Result<Vec<Set>> {
        space.functions(self.guards())
    }

    /// `R(s)` for each state: those of `products` in which it is reachable. Of an explorer's graph, only
    /// the expanded states count.
    pub(crate) fn reachable(&self, space: &mut Space, products: Set, limits: &Limits) -> Result<Vec<Set>> {
        let guards = self.guard_sets(space)?;
        self.reachable_by(space, products, limits, |_, step| Ok(guards[step.guard.index()]))
    }

    /// As [`Self::reachable`], if the products that can take a transition are those that `guard` gives.
    ///
    /// This is a least fixpoint. A product is added to a state only by a transition that it can take from
    /// a state that has it, and a state is visited again whenever it has gained one.
    pub(crate) fn reachable_by(
        &self,
        space: &mut Space,
        products: Set,
        limits: &Limits,
        guard: impl Fn(&mut Space, Transition) -> Result<Set>,
    ) -> Result<Vec<Set>> {
        let (mut reached, mut waits) =
            (vec![Set::FALSE; self.states().len()], vec![false; self.states().len()]);
        reached[self.initial().index()] = products;
        let (mut agenda, mut steps, mut found) = (Agenda::default(), 0, 1);
        agenda.push(self.initial().0, self.initial().0);
        while let Some(state) = agenda.pop().map(StateId) {
            if agenda.is_repetitive(found) {
                let successors = |state| self.known_outgoing(StateId(state)).map(|step| step.target.0);
                agenda.sweep(ranks(self.states().len(), self.initial().0, successors), |state| state);
            }
            steps += 1;
            limits.tick(steps)?;
            waits[state.index()] = false;
            for transition in self.known_outgoing(state).filter(|step| self.is_expanded(step.target)) {
                let target = transition.target.index();
                let taking = guard(space, transition)?;
                let arriving = space.and(reached[state.index()], taking)?;
                let grown = space.or(reached[target], arriving)?;
                if grown == reached[target] {
                    continue;
                }
                found += usize::from(reached[target] == Set::FALSE);
                reached[target] = grown;
                if !waits[target] {
                    waits[target] = true;
                    agenda.push(transition.target.0, transition.target.0);
                }
            }
        }
        Ok(reached)
    }

    /// For each of `goals`, which `product` can reach, the actions on a shortest way there.
    pub(crate) fn traces_to(&self, product: &Product, goals: &[StateId]) -> Vec<Vec<Action>> {
        let holds = Vec::from_iter(self.guards().iter().map(|guard| product.satisfies(guard)));
        let start = self.initial();
        let mut entered_by = vec![None; self.states().len()];
        let mut queue = VecDeque::from([start]);
        for &goal in goals {
            while goal != start
                && entered_by[goal.index()].is_none()
                && let Some(state) = queue.pop_front()
            {
                for step in self.known_outgoing(state).filter(|step| holds[step.guard.index()]) {
                    if step.target != start && entered_by[step.target.index()].is_none() {
                        entered_by[step.target.index()] = Some(step.id);
                        queue.push_back(step.target);
                    }
                }
            }
        }
        let step_into = |state: StateId| entered_by[state.index()].map(|id| self.transition(id));
        let trace = |&goal: &StateId| {
            let steps = std::iter::successors(step_into(goal), |step| step_into(step.source));
            let mut trace: Vec<_> = steps.map(|step| self.action(step.action).clone()).collect();
            trace.reverse();
            trace
        };
        goals.iter().map(trace).collect()
    }
}
