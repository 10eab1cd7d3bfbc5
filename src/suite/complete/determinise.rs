//! The subset construction for all products at once, which also finds those that are not deterministic.
//!
//! The invariant: a product *reaches* a subset exactly if those are the states that it can be in after some
//! trace, along which it had no choice and was given a stimulus only while it was quiescent. The steps from
//! a subset are worked out once, for all products, by the walker. Where they lead different products to
//! different states, they are split.

use std::collections::VecDeque;

use hashbrown::HashMap;

use super::unsuitable::{Defect, Unsuitable};
use crate::features::{Set, Space};
use crate::model::walker::{FamilyWalker, StateSet};
use crate::model::{ActionId, ActionKind, StateId};
use crate::{Limit, Result};

/// A step to the subset at position `target`.
#[derive(Clone, Copy)]
pub(super) struct Link {
    pub action: ActionId,
    pub guard: Set,
    pub target: usize,
}

/// What products do in one set of states. What it says holds only for those that reach it.
#[derive(Default)]
pub(super) struct Subset {
    /// Sorted.
    pub states: Vec<StateId>,
    pub reached: Set,
    /// The products that are quiescent here, and so wait for a stimulus.
    pub waiting: Set,
    /// The outputs, and the stimuli of the products that wait.
    pub links: Vec<Link>,
    /// The stimuli that products also take while an output is due.
    pub racing: Vec<(ActionId, Set)>,
    defects: Vec<(Defect, Set)>,
    is_expanded: bool,
    is_queued: bool,
}

/// The deterministic form of a family.
pub(super) struct Subsets {
    pub subsets: Vec<Subset>,
    positions: HashMap<Vec<StateId>, usize>,
    /// The action of each is `tau`.
    pub starts: Vec<Link>,
    /// The scope. It may also have assignments that are no products, but those are deterministic too.
    pub products: Set,
}

impl Subsets {
    /// Fails if a product in the scope is not deterministic, or if it `must_rest` and may never do so.
    pub fn new(walker: &mut FamilyWalker, must_rest: bool) -> Result<Self> {
        let scope = walker.reading.space.scope();
        let mut all =
            Self { subsets: Vec::new(), positions: HashMap::new(), starts: Vec::new(), products: scope };
        let initial = walker.start(Set::TRUE)?;
        all.starts = all.links_to(&initial, ActionId::TAU, scope, walker.reading.space)?;

        let (mut queue, mut first_defect, mut visits) = (VecDeque::new(), None, 0);
        all.spread(scope, &all.starts.clone(), &mut queue, walker.reading.space)?;
        while let Some(at) = queue.pop_front() {
            visits += 1;
            walker.explorer.limits().tick(visits)?;
            walker.explorer.limits().check_states(all.subsets.len())?;
            if !all.subsets[at].is_expanded {
                all.expand(at, must_rest, walker)?;
            }
            let (subset, space) = (&mut all.subsets[at], &mut *walker.reading.space);
            subset.is_queued = false;
            for &(defect, products) in &subset.defects {
                let products = space.and(products, subset.reached)?;
                all.products = space.minus(all.products, products)?;
                if first_defect.is_none() && !space.is_empty(products)? {
                    first_defect = Some(Unsuitable { defect, subset: at, products });
                }
            }
            let (going_on, links) = (space.and(subset.reached, all.products)?, subset.links.clone());
            all.spread(going_on, &links, &mut queue, space)?;
        }
        match first_defect {
            Some(first) => Err(first.error(&all, !all.products, walker)?),
            None => Ok(all),
        }
    }

    /// Moves `products` along `links`, and queues each subset that gains some.
    fn spread(
        &mut self,
        products: Set,
        links: &[Link],
        queue: &mut VecDeque<usize>,
        space: &mut Space,
    ) -> Result<()> {
        for link in links {
            let (arriving, target) = (space.and(products, link.guard)?, &mut self.subsets[link.target]);
            let grown = space.or(target.reached, arriving)?;
            if grown != target.reached && !target.is_queued {
                target.is_queued = true;
                queue.push_back(link.target);
            }
            target.reached = grown;
        }
        Ok(())
    }

    fn expand(&mut self, at: usize, must_rest: bool, walker: &mut FamilyWalker) -> Result<()> {
        let mut subset = std::mem::take(&mut self.subsets[at]);
        let states = where_closed(&subset.states, walker)?;
        let responses = Vec::from_iter(walker.responses(&states)?);
        let waiting = responses.iter().find(|(response, _)| response.is_none()).map_or(Set::FALSE, |it| it.1);
        (subset.waiting, subset.is_expanded) = (waiting, true);

        for (position, &(one, products)) in responses.iter().enumerate() {
            for &(other, others) in &responses[..position] {
                subset.note(Defect::Responses(one, other), products, others, walker.reading.space)?;
            }
        }
        if must_rest {
            let livelocks = walker.livelocks(&states)?;
            let products = walker.products(&livelocks)?;
            subset.note(Defect::Livelock, products, waiting, walker.reading.space)?;
        }
        for (action, mut guard) in walker.enabled(&states)? {
            if walker.graph().action(action).kind() != ActionKind::Output {
                let refusing = walker.resting_without(&states, |own| own == action)?;
                let (refusing, space) = (walker.products(&refusing)?, &mut *walker.reading.space);
                subset.racing.push((action, space.minus(guard, waiting)?));
                guard = space.and(guard, waiting)?;
                subset.note(Defect::Acceptance(action), guard, refusing, space)?;
            }
            let after = walker.after(&states, Some(action))?;
            let taking = walker.restrict(&after, |_, _| Ok(guard))?;
            subset.links.extend(self.links_to(&taking, action, self.products, walker.reading.space)?);
        }
        self.subsets[at] = subset;
        Ok(())
    }

    /// One link for each subset that `states` is for one of the `wanted` products.
    fn links_to(
        &mut self,
        states: &StateSet<Set>,
        action: ActionId,
        wanted: Set,
        space: &mut Space,
    ) -> Result<Vec<Link>> {
        let mut parts = vec![(Vec::new(), Set::TRUE)];
        for (state, products) in states.iter() {
            for (mut members, guard) in std::mem::take(&mut parts) {
                let (without, with) = (space.minus(guard, products)?, space.and(guard, products)?);
                if space.bdd.meet(without, wanted)? {
                    parts.push((members.clone(), without));
                }
                if space.bdd.meet(with, wanted)? {
                    members.push(state);
                    parts.push((members, with));
                }
            }
            Limit::CompleteSteps.check(parts.len() * states.len())?;
        }
        let mut links = Vec::new();
        for (members, guard) in parts.into_iter().filter(|(members, _)| !members.is_empty()) {
            let target = *self.positions.entry(members).or_insert_with_key(|states| {
                self.subsets.push(Subset { states: states.clone(), ..Subset::default() });
                self.subsets.len() - 1
            });
            links.push(Link { action, guard, target });
        }
        Ok(links)
    }
}

impl Subset {
    /// Records that the products in both sets have `defect` here.
    fn note(&mut self, defect: Defect, some: Set, others: Set, space: &mut Space) -> Result<()> {
        let products = space.and(some, others)?;
        if products != Set::FALSE {
            self.defects.push((defect, products));
        }
        Ok(())
    }
}

/// `states`, for the products in which no `tau` step leaves them.
fn where_closed(states: &[StateId], walker: &mut FamilyWalker) -> Result<StateSet<Set>> {
    let everywhere = walker.gather(states.iter().map(|&state| (state, Set::TRUE)).collect())?;
    let closure = walker.close(everywhere.clone())?;
    let beyond = closure.iter().filter(|(state, _)| everywhere.position(*state).is_none());
    let leaving = walker.reading.space.bdd.any(beyond.map(|(_, products)| products).collect())?;
    walker.restrict(&everywhere, |_, _| Ok(!leaving))
}
