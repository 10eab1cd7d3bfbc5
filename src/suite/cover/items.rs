//! The things to cover, and the products in which each can be covered.
//!
//! An item is named as the user wrote it, so a compiled model may offer it at many sites.

use hashbrown::HashMap;

use super::{Cover, Criteria, Refusals};
use crate::Result;
use crate::features::{Expr, Set, Space};
use crate::index::index;
use crate::model::{ActionId, ActionKind, GuardId, OriginId, StateId, Transition};
use crate::suite::symbolic::Walker;

index! {
    /// An item's position among its [`Items`].
    pub(crate) ItemId
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Item {
    State(StateId),
    Transition(OriginId),
    Pair(OriginId, OriginId),
    /// The state does not enable the action.
    Refusal(StateId, ActionId),
    /// A written transition of a compiled model is switched off, in any state that has it.
    Absence(OriginId),
}

impl Item {
    pub fn is_refusal(self) -> bool {
        matches!(self, Self::Refusal(..) | Self::Absence(_))
    }
}

/// A place at which a refusal can be seen.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Site {
    pub action: ActionId,
    pub item: ItemId,
    /// The assignments in which the state is stable and lacks the action.
    pub refuses: Set,
}

/// First the states or the written transitions, by their own indices; then pairs; then refusals.
pub(crate) struct Items {
    pub list: Vec<Item>,
    pub cover: Cover,
    /// `R(s)` within the scope.
    pub reached: Vec<Set>,
    /// The refusals of inputs, if those cannot be tested.
    pub inputs: Vec<ItemId>,
    ids: HashMap<Item, ItemId>,
    sites: Vec<Site>,
    /// By state: where its sites start.
    starts: Vec<u32>,
}

impl Items {
    pub fn new(walker: &Walker, space: &mut Space, criteria: &Criteria) -> Result<Self> {
        let model = walker.model;
        let list = match criteria.cover {
            Cover::States => model.states().map(Item::State).collect(),
            _ => (0..model.origin_count()).map(|at| Item::Transition(OriginId::new(at))).collect(),
        };
        let reached = model.reachable(space, space.scope(), &walker.limits)?;
        let (inputs, ids, sites, starts) = (Vec::new(), HashMap::new(), Vec::new(), vec![0]);
        let mut items = Self { list, cover: criteria.cover, reached, inputs, ids, sites, starts };
        if criteria.cover == Cover::TransitionPairs {
            items.add_pairs(walker)?;
        }
        for state in model.states() {
            if items.reached[state.index()] != Set::FALSE && model.require_explored(state).is_ok() {
                items.add_refusals(walker, space, state, criteria)?;
            }
            items.starts.push(items.sites.len() as u32);
        }
        items.inputs.sort_unstable();
        items.inputs.dedup();
        Ok(items)
    }

    fn add(&mut self, item: Item) -> ItemId {
        *self.ids.entry(item).or_insert_with(|| {
            self.list.push(item);
            ItemId::new(self.list.len() - 1)
        })
    }

    fn add_pairs(&mut self, walker: &Walker) -> Result<()> {
        let model = walker.model;
        for first in model.transitions() {
            if self.reached[first.source.index()] != Set::FALSE {
                let pairs = model.outgoing(first.target).flat_map(|second| pairs(walker, first, second));
                pairs.for_each(|pair| _ = self.add(pair));
            }
            walker.limits.check_states(self.list.len())?;
            walker.limits.tick(first.id.index())?;
        }
        Ok(())
    }

    fn add_refusals(
        &mut self,
        walker: &Walker,
        space: &mut Space,
        state: StateId,
        criteria: &Criteria,
    ) -> Result<()> {
        let candidates = candidates(walker, state, criteria.refusals);
        if candidates.is_empty() {
            return Ok(());
        }
        let mut enabled = HashMap::new();
        for step in walker.model.outgoing(state) {
            let known = enabled.entry(step.action).or_insert(Set::FALSE);
            *known = space.or(*known, walker.guard(step))?;
        }
        let lacks = |action| !enabled.get(&action).copied().unwrap_or(Set::FALSE);
        // Every state with a `tau` lacks most actions, and nobody expects those to be tested.
        let excused = if criteria.refusals == Refusals::All { lacks(ActionId::TAU) } else { Set::TRUE };
        let there = space.and(self.reached[state.index()], excused)?;
        for (action, item) in candidates {
            if !space.meet(there, lacks(action))? {
                continue;
            }
            let item = self.add(item);
            if walker.model.action(action).kind() == ActionKind::Input && !criteria.ignored_inputs {
                self.inputs.push(item);
            } else {
                self.sites.push(Site {
                    action,
                    item,
                    refuses: space.and(lacks(action), lacks(ActionId::TAU))?,
                });
            }
        }
        walker.limits.check_states(self.list.len().max(self.sites.len()))
    }

    pub fn ids(&self) -> impl Iterator<Item = ItemId> + use<> {
        (0..self.list.len()).map(ItemId::new)
    }

    pub fn sites(&self, state: StateId) -> &[Site] {
        &self.sites[self.starts[state.index()] as usize..self.starts[state.index() + 1] as usize]
    }

    /// What being in `state` covers.
    pub fn of_state(&self, state: StateId) -> Option<ItemId> {
        (self.cover == Cover::States).then_some(ItemId(state.0))
    }

    /// What taking `step` covers, whatever came before.
    pub fn of_step(&self, walker: &Walker, step: Transition) -> impl Iterator<Item = ItemId> {
        // A diagram's transition is covered by its last output, so that tests check them all.
        let counts = self.cover != Cover::States && !walker.model.owes_output(step.target);
        let origins = walker.model.origins(step.id).filter(move |_| counts);
        origins.map(|origin| ItemId(origin.0)).chain(self.of_state(step.target))
    }

    pub fn of_pair(
        &self,
        walker: &Walker,
        first: Transition,
        second: Transition,
    ) -> impl Iterator<Item = ItemId> {
        pairs(walker, first, second).filter_map(|pair| self.ids.get(&pair).copied())
    }

    /// For each item, the products in which a test can cover it, if `before(s, n)` is the products
    /// that can reach `s` with `n` steps to spare.
    pub fn coverable(
        &self,
        walker: &Walker,
        space: &mut Space,
        before: impl Fn(StateId, usize) -> Set,
    ) -> Result<Vec<Set>> {
        let model = walker.model;
        let mut sets = vec![Set::FALSE; self.list.len()];
        let mut note = |space: &mut Space, item: ItemId, products| -> Result<()> {
            sets[item.index()] = space.or(sets[item.index()], products)?;
            Ok(())
        };
        let cost = |step: Transition| usize::from(step.action != ActionId::TAU);
        for state in model.states() {
            if let Some(item) = self.of_state(state) {
                note(space, item, before(state, 0))?;
            }
            for site in self.sites(state) {
                let observing = usize::from(model.action(site.action).kind() == ActionKind::Output);
                let products = space.and(before(state, observing), site.refuses)?;
                note(space, site.item, products)?;
            }
        }
        for step in model.transitions() {
            let products = space.and(before(step.source, cost(step)), walker.guard(step))?;
            for item in self.of_step(walker, step) {
                note(space, item, products)?;
            }
            if self.cover == Cover::TransitionPairs && products != Set::FALSE {
                for second in model.outgoing(step.target) {
                    let guards = space.and(walker.guard(step), walker.guard(second))?;
                    let products = space.and(before(step.source, cost(step) + cost(second)), guards)?;
                    for item in self.of_pair(walker, step, second) {
                        note(space, item, products)?;
                    }
                }
            }
            walker.limits.tick(step.id.index())?;
        }
        // Without a diagram of the valid products, a set may be empty without looking it.
        let mut empty = HashMap::new();
        for set in &mut sets {
            if !empty.contains_key(set) {
                empty.insert(*set, space.is_empty(*set)?);
            }
            *set = if empty[set] { Set::FALSE } else { *set };
        }
        Ok(sets)
    }
}

fn pairs(walker: &Walker, first: Transition, second: Transition) -> impl Iterator<Item = Item> {
    let model = walker.model;
    // A diagram's transition is no pair with its own outputs, and starting is no step.
    let counts = move |origin: &OriginId| !model.owes_output(first.target) && !model.is_start(*origin);
    let origins = move |step: Transition| model.origins(step.id).filter(counts);
    origins(first).flat_map(move |a| origins(second).map(move |b| Item::Pair(a, b)))
}

/// The actions whose absence from `state` would be an item.
fn candidates(walker: &Walker, state: StateId, refusals: Refusals) -> Vec<(ActionId, Item)> {
    let model = walker.model;
    let mut found = Vec::new();
    if refusals == Refusals::All {
        let actions = (1..model.actions().len()).map(ActionId::new);
        found.extend(actions.map(|action| (action, Item::Refusal(state, action))));
    }
    let optional = |step: &Transition| step.guard != GuardId::TRUE && step.action != ActionId::TAU;
    for step in model.outgoing(state).filter(|step| refusals == Refusals::Optional && optional(step)) {
        found.extend(model.origins(step.id).filter_map(|origin| match model.written(origin) {
            None => Some((step.action, Item::Refusal(state, step.action))),
            Some(written) if written.guard == Expr::True && written.presence == Expr::True => None,
            Some(_) => Some((step.action, Item::Absence(origin))),
        }));
    }
    found
}
