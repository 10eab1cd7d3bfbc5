//! What one test covers, and in which products.
//!
//! A forward pass finds where each product can be after each step. A backward pass keeps a product in a
//! state only if it can finish the trace from there. What remains lies on some run along the whole trace.

use hashbrown::HashMap;

use super::Cover;
use super::items::{ItemId, Items};
use crate::Result;
use crate::features::{Set, Space};
use crate::model::walker::{FamilyExplorer, Move};
use crate::model::{ActionId, ActionKind, StateId, Transition};
use crate::suite::script::Script;

/// An item that a test covers.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Hit {
    pub item: ItemId,
    pub products: Set,
    /// How much of the test this takes. The ending counts as one step after the trace.
    pub steps: u32,
}

/// The states after some steps of a test, in ascending order, each with some of the products that are there.
type Layer = Vec<(StateId, Set)>;

/// The last transitions of runs, with their products, by the states that they lead to.
type Arrivals = HashMap<StateId, Vec<(Transition, Set)>>;

fn position(layer: &Layer, state: StateId) -> Option<usize> {
    layer.binary_search_by_key(&state, |&(own, _)| own).ok()
}

fn products_at(layer: &Layer, state: StateId) -> Set {
    position(layer, state).map_or(Set::FALSE, |at| layer[at].1)
}

impl Items {
    /// The items that `script` covers in some of `products`, in order.
    pub fn hits(
        &self,
        family: &mut FamilyExplorer,
        space: &mut Space,
        script: &Script,
        products: Set,
    ) -> Result<Vec<Hit>> {
        let length = script.moves.len();
        let (mut layers, mut walker) = (Vec::<Layer>::with_capacity(length + 1), family.walker(space));
        let shown = walker.follow(script, products, |_, _, states| layers.push(states.iter().collect()))?;
        if shown == Set::FALSE {
            return Ok(Vec::new());
        }
        let last = walker.gather(layers[length].clone())?;
        let ends = walker.showing(last, &script.end)?;

        let mut tally = Tally { items: self, family, space, hits: HashMap::new(), arrivals: Arrivals::new() };
        for (_, products) in &mut layers[length] {
            *products = tally.space.and(*products, shown)?;
        }
        for (done, &next) in script.moves.iter().enumerate().rev() {
            match &mut layers[done][..] {
                [(_, products)] => *products = shown,
                _ => layers[done] = tally.going_on(&layers[done], next, &layers[done + 1])?,
            }
        }
        tally.count_trace(script, &layers, shown)?;
        for (state, products) in ends.iter() {
            for refusal in self.refusals(state).iter().filter(|refusal| script.end.forbids(refusal.action)) {
                let refusing = tally.space.and(products, refusal.products)?;
                tally.note(refusal.item, refusing, length + 1)?;
            }
        }
        let mut hits = Vec::from_iter(tally.hits.into_values());
        hits.sort_unstable_by_key(|hit| hit.item);
        Ok(hits)
    }
}

struct Tally<'t, 'm, 's> {
    items: &'t Items,
    family: &'t FamilyExplorer<'m>,
    space: &'t mut Space<'s>,
    hits: HashMap<ItemId, Hit>,
    /// Kept only for pairs.
    arrivals: Arrivals,
}

impl Tally<'_, '_, '_> {
    /// The transitions with `action` by which some of `products` get from `state` into `layer`, and those
    /// products.
    fn steps_into(
        &mut self,
        layer: &Layer,
        (state, products): (StateId, Set),
        action: ActionId,
    ) -> Result<Vec<(Transition, Set)>> {
        let mut steps = Vec::new();
        for step in self.family.graph().labelled(state, action) {
            let arriving = self.space.and(products_at(layer, step.target), self.family.guard(step))?;
            let taking = self.space.and(products, arriving)?;
            if taking != Set::FALSE {
                steps.push((step, taking));
            }
        }
        Ok(steps)
    }

    /// `layer` with just the products that can go on to `later` by `next`, perhaps after some `tau` steps.
    fn going_on(&mut self, layer: &Layer, next: Move, later: &Layer) -> Result<Layer> {
        let (mut kept, mut predecessors) = (layer.clone(), vec![Vec::new(); layer.len()]);
        for (at, &(state, products)) in layer.iter().enumerate() {
            kept[at].1 = match next {
                // After quiescence, a product is still in the same state.
                None => self.space.and(products, products_at(later, state))?,
                Some(action) => {
                    let steps = self.steps_into(later, (state, products), action)?;
                    steps.into_iter().try_fold(Set::FALSE, |any, (_, taking)| self.space.or(any, taking))?
                }
            };
            for step in self.family.graph().labelled(state, ActionId::TAU) {
                if let Some(target) = position(layer, step.target) {
                    predecessors[target].push((at, self.space.and(products, self.family.guard(step))?));
                }
            }
        }
        let mut stack = Vec::from_iter(0..layer.len());
        while let Some(target) = stack.pop() {
            for &(source, taking) in &predecessors[target] {
                let gained = self.space.and(taking, kept[target].1)?;
                let grown = self.space.or(kept[source].1, gained)?;
                if grown != kept[source].1 {
                    kept[source].1 = grown;
                    stack.push(source);
                }
            }
        }
        Ok(kept)
    }

    /// Counts all but the ending. `layers` has only what lies on the runs of the `shown` products.
    fn count_trace(&mut self, script: &Script, layers: &[Layer], shown: Set) -> Result<()> {
        let explorer = &self.family.explorer;
        if let Some(item) = self.items.of_state(explorer.graph().initial()) {
            self.note(item, shown, 0)?;
        }
        for (done, layer) in layers.iter().enumerate() {
            explorer.limits().tick(done)?;
            if explorer.may_have_tau() {
                self.count_tau_steps(layer, done)?;
            }
            match script.moves.get(done) {
                Some(&Some(action)) => self.count_action(layer, action, &layers[done + 1], done + 1)?,
                Some(None) => self.count_quiescence(&layers[done + 1], done + 1)?,
                None if script.awaits_response(explorer.graph()) => {
                    for &(state, products) in layer {
                        self.observe(state, products, done)?;
                    }
                }
                None => {}
            }
        }
        Ok(())
    }

    fn count_tau_steps(&mut self, layer: &Layer, steps: usize) -> Result<()> {
        let mut taken = Vec::new();
        for &entry in layer {
            taken.extend(self.steps_into(layer, entry, ActionId::TAU)?);
        }
        if self.items.criteria.cover == Cover::TransitionPairs {
            for &(step, products) in &taken {
                self.arrivals.entry(step.target).or_default().push((step, products));
            }
        }
        for (step, products) in taken {
            self.take(step, products, steps)?;
        }
        Ok(())
    }

    fn count_action(&mut self, layer: &Layer, action: ActionId, later: &Layer, steps: usize) -> Result<()> {
        let mut arrivals = Arrivals::new();
        for &entry in layer {
            for (step, products) in self.steps_into(later, entry, action)? {
                if self.family.graph().action(action).kind() == ActionKind::Output {
                    self.observe(step.source, products, steps)?;
                }
                self.take(step, products, steps)?;
                if self.items.criteria.cover == Cover::TransitionPairs {
                    arrivals.entry(step.target).or_default().push((step, products));
                }
            }
        }
        self.arrivals = arrivals;
        Ok(())
    }

    /// Quiescence is no transition, so a pair may reach across it.
    fn count_quiescence(&mut self, quiescent: &Layer, steps: usize) -> Result<()> {
        for &(state, products) in quiescent {
            self.observe(state, products, steps)?;
        }
        for (&state, arrivals) in &mut self.arrivals {
            for (_, products) in arrivals {
                *products = self.space.and(*products, products_at(quiescent, state))?;
            }
        }
        Ok(())
    }

    fn take(&mut self, step: Transition, products: Set, steps: usize) -> Result<()> {
        let (items, graph) = (self.items, self.family.graph());
        for (item, presence) in items.of_step(graph, step) {
            let covering = self.space.and(products, presence)?;
            self.note(item, covering, steps)?;
        }
        for (first, arriving) in self.arrivals.get(&step.source).cloned().unwrap_or_default() {
            let both = self.space.and(arriving, products)?;
            for item in items.of_pair(graph, first, step) {
                self.note(item, both, steps)?;
            }
        }
        Ok(())
    }

    /// Looking at the outputs of `state` shows which of them are absent.
    fn observe(&mut self, state: StateId, products: Set, steps: usize) -> Result<()> {
        for refusal in self.items.refusals(state) {
            if self.family.graph().action(refusal.action).kind() == ActionKind::Output {
                let lacking = self.space.and(products, refusal.products)?;
                self.note(refusal.item, lacking, steps)?;
            }
        }
        Ok(())
    }

    fn note(&mut self, item: ItemId, products: Set, steps: usize) -> Result<()> {
        if products != Set::FALSE {
            let hit = self.hits.entry(item).or_insert(Hit { item, products: Set::FALSE, steps: 0 });
            let grown = self.space.or(hit.products, products)?;
            if grown != hit.products {
                (hit.products, hit.steps) = (grown, hit.steps.max(steps as u32));
            }
        }
        Ok(())
    }
}
