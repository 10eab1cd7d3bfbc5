//! What can be observed while a model takes no step: quiescence, refusals and ready sets.
//!
//! - A state is *stable* if it enables no `tau`.
//! - A *livelock* is a state from which `tau` steps reach neither a stable state nor an output.
//! - A state is *quiescent* if it is stable and enables no output, or is a livelock. Nobody who waits
//!   for an output can tell those two apart, and `io-failures` does not either.
//!
//! All sets that are given to these functions must be closed under `tau`.

use std::collections::BTreeMap;

use super::{Move, Reading, StateSet, Walker};
use crate::Result;
use crate::model::{ActionId, ActionKind, StateId};

/// What a system may be ready for while it rests in one state.
pub(crate) struct ReadySet<S> {
    pub state: StateId,
    /// The products that can rest there.
    pub products: S,
    /// The visible actions, each with those of the products that are ready for it.
    pub actions: BTreeMap<ActionId, S>,
}

/// For each state of a set, by its position: the `tau` steps into it, each as the position of its source
/// and the products that have it.
type Predecessors<S> = Vec<Vec<(usize, S)>>;

impl<R: Reading> Walker<'_, '_, R> {
    /// The part of `states` that is stable, and enables none of the `refused` actions.
    pub fn refusing(
        &mut self,
        states: &StateSet<R::Set>,
        refused: impl Fn(ActionId) -> bool,
    ) -> Result<StateSet<R::Set>> {
        self.restrict(states, |walker, state| {
            walker.lacks(state, |action| action == ActionId::TAU || refused(action))
        })
    }

    /// The part of `states` that is stable, and enables just the actions in `ready`, which is sorted.
    pub fn ready_for(&mut self, states: &StateSet<R::Set>, ready: &[ActionId]) -> Result<StateSet<R::Set>> {
        let mut states = self.refusing(states, |action| ready.binary_search(&action).is_err())?;
        for &wanted in ready {
            states = self.restrict(&states, |walker, state| walker.enables(state, |own| own == wanted))?;
        }
        Ok(states)
    }

    /// The part of `states` that is quiescent.
    pub fn quiescent(&mut self, states: &StateSet<R::Set>) -> Result<StateSet<R::Set>> {
        let livelocks = self.livelocks(states)?;
        self.restrict(states, |walker, state| {
            let mut moving = R::NONE;
            for step in walker.explorer.spontaneous(state) {
                moving = walker.reading.or(moving, walker.reading.blocks(step))?;
            }
            walker.reading.or(R::not(moving), livelocks.get(state).unwrap_or(R::NONE))
        })
    }

    /// The part of `states` that is a livelock.
    pub fn livelocks(&mut self, states: &StateSet<R::Set>) -> Result<StateSet<R::Set>> {
        self.trapped(states, |_, kind| kind == ActionKind::Output)
    }

    /// The part of `states` from which `tau` steps reach neither a stable state nor an `awaited` action.
    ///
    /// That is a greatest fixpoint. It starts from the products in which a state has a `tau` step and no
    /// awaited action, and drops a product wherever a `tau` step leads to a state that has dropped it.
    pub fn trapped(
        &mut self,
        states: &StateSet<R::Set>,
        awaited: impl Fn(ActionId, ActionKind) -> bool,
    ) -> Result<StateSet<R::Set>> {
        if !self.explorer.may_have_tau() {
            return Ok(StateSet::default());
        }
        let (explorer, reading) = (&*self.explorer, &mut self.reading);
        let mut trapped = Vec::with_capacity(states.len());
        for (state, products) in states.iter() {
            let (mut unstable, mut leaving) = (R::NONE, R::NONE);
            for step in explorer.steps(state) {
                let is_tau = step.action == ActionId::TAU;
                if is_tau {
                    unstable = reading.or(unstable, reading.follows(step))?;
                }
                // Under the must reading, a step that only some products have may leave the set.
                let leaves_set = is_tau && states.position(step.target).is_none();
                if leaves_set || awaited(step.action, explorer.graph().action(step.action).kind()) {
                    leaving = reading.or(leaving, reading.blocks(step))?;
                }
            }
            let unstable = reading.and(products, unstable)?;
            trapped.push(reading.minus(unstable, leaving)?);
        }
        if trapped.iter().all(|&products| products == R::NONE) {
            return Ok(StateSet::default());
        }
        let predecessors = self.predecessors(states);
        let (mut stack, mut visits) = (Vec::from_iter(0..states.len()), 0);
        while let Some(target) = stack.pop() {
            visits += 1;
            self.explorer.limits().tick(visits)?;
            for &(source, guard) in &predecessors[target] {
                let escaping = self.reading.minus(guard, trapped[target])?;
                let remaining = self.reading.minus(trapped[source], escaping)?;
                if remaining != trapped[source] {
                    trapped[source] = remaining;
                    stack.push(source);
                }
            }
        }
        Ok(StateSet(states.states().zip(trapped).filter(|&(_, products)| products != R::NONE).collect()))
    }

    /// Each output that can come in `states`, and quiescence if that can, with the products that allow it.
    pub fn responses(&mut self, states: &StateSet<R::Set>) -> Result<BTreeMap<Move, R::Set>> {
        let mut responses = BTreeMap::new();
        let quiescent = self.quiescent(states)?;
        if !quiescent.is_empty() {
            responses.insert(None, self.products(&quiescent)?);
        }
        for (action, products) in self.enabled(states)? {
            if self.graph().action(action).kind() == ActionKind::Output {
                responses.insert(Some(action), products);
            }
        }
        Ok(responses)
    }

    /// Each visible action that one of `states` enables, with the products in which it does.
    pub fn enabled(&mut self, states: &StateSet<R::Set>) -> Result<BTreeMap<ActionId, R::Set>> {
        let mut actions = BTreeMap::new();
        for (state, products) in states.iter() {
            self.add_enabled(&mut actions, state, products)?;
        }
        Ok(actions)
    }

    /// The products in which one of `states` enables `action`.
    pub fn enabling(&mut self, states: &StateSet<R::Set>, action: ActionId) -> Result<R::Set> {
        let mut enabling = R::NONE;
        for (state, products) in states.iter() {
            for step in self.explorer.labelled(state, action) {
                let taking = self.reading.and(products, self.reading.follows(step))?;
                enabling = self.reading.or(enabling, taking)?;
            }
        }
        Ok(enabling)
    }

    /// The ready sets that a conforming system may have in `states`, and by which it may refuse actions.
    ///
    /// Those are the ready sets of the stable states, and of the states from which `tau` steps reach no
    /// stable one. Such a state is ready for all that they can lead to, as a livelock is under `io-failures`.
    /// Otherwise a model could allow an action neither to be accepted nor to be refused.
    pub fn ready_sets(&mut self, states: &StateSet<R::Set>) -> Result<Vec<ReadySet<R::Set>>> {
        let stable = self.refusing(states, |_| false)?;
        let never_stable = self.trapped(states, |_, _| false)?;
        let mut ready_sets = self.own_ready_sets(&stable)?;
        ready_sets.extend(self.ready_sets_through_tau(&never_stable)?);
        Ok(ready_sets)
    }

    /// The part of `states` that has one of the [`Self::ready_sets`] with none of the `refused` actions.
    pub fn resting_without(
        &mut self,
        states: &StateSet<R::Set>,
        refused: impl Fn(ActionId) -> bool,
    ) -> Result<StateSet<R::Set>> {
        let stable = self.refusing(states, &refused)?;
        let trapped = self.trapped(states, |action, _| refused(action))?;
        if trapped.is_empty() {
            Ok(stable)
        } else {
            self.gather(stable.iter().chain(trapped.iter()).collect())
        }
    }

    /// What each of `states` enables itself.
    fn own_ready_sets(&mut self, states: &StateSet<R::Set>) -> Result<Vec<ReadySet<R::Set>>> {
        let mut ready_sets = Vec::with_capacity(states.len());
        for (state, products) in states.iter() {
            let mut actions = BTreeMap::new();
            self.add_enabled(&mut actions, state, products)?;
            ready_sets.push(ReadySet { state, products, actions });
        }
        Ok(ready_sets)
    }

    /// Passes the actions of each of `states` backwards along `tau` steps, which do not leave that set.
    fn ready_sets_through_tau(&mut self, states: &StateSet<R::Set>) -> Result<Vec<ReadySet<R::Set>>> {
        let mut ready_sets = self.own_ready_sets(states)?;
        let predecessors = self.predecessors(states);
        let mut stack = Vec::new();
        for (at, ready) in ready_sets.iter().enumerate() {
            stack.extend(ready.actions.keys().map(|&action| (at, action)));
        }
        let mut visits = 0;
        while let Some((target, action)) = stack.pop() {
            visits += 1;
            self.explorer.limits().tick(visits)?;
            for &(source, guard) in &predecessors[target] {
                let taking = self.reading.and(ready_sets[source].products, guard)?;
                let gained = self.reading.and(taking, ready_sets[target].actions[&action])?;
                let known = ready_sets[source].actions.get(&action).copied().unwrap_or(R::NONE);
                let grown = self.reading.or(known, gained)?;
                if grown != known {
                    ready_sets[source].actions.insert(action, grown);
                    stack.push((source, action));
                }
            }
        }
        Ok(ready_sets)
    }

    fn add_enabled(
        &mut self,
        actions: &mut BTreeMap<ActionId, R::Set>,
        state: StateId,
        products: R::Set,
    ) -> Result<()> {
        for step in self.explorer.steps(state).filter(|step| step.action != ActionId::TAU) {
            let enabling = self.reading.and(products, self.reading.follows(step))?;
            if enabling != R::NONE {
                let known = actions.entry(step.action).or_insert(R::NONE);
                *known = self.reading.or(*known, enabling)?;
            }
        }
        Ok(())
    }

    fn predecessors(&self, states: &StateSet<R::Set>) -> Predecessors<R::Set> {
        let mut predecessors = vec![Vec::new(); states.len()];
        for (source, state) in states.states().enumerate() {
            for step in self.explorer.labelled(state, ActionId::TAU) {
                if let Some(target) = states.position(step.target) {
                    predecessors[target].push((source, self.reading.blocks(step)));
                }
            }
        }
        predecessors
    }
}
