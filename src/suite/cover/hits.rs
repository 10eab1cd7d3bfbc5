//! What one test covers, and in which products.
//!
//! A forward pass finds where each product can be after each step. A backward pass keeps only the
//! places from which it can finish the trace. What remains lies on some run along the whole trace.

use hashbrown::HashMap;

use super::Cover;
use super::items::{ItemId, Items};
use crate::Result;
use crate::features::{Set, Space};
use crate::model::{ActionId, ActionKind, StateId, Transition};
use crate::suite::script::{Move, Script};
use crate::suite::symbolic::{Layer, Walker};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Hit {
    pub item: ItemId,
    pub products: Set,
    /// How much of the test this takes. The ending counts as one step after the trace.
    pub steps: u32,
}

fn position(layer: &Layer, state: StateId) -> Option<usize> {
    layer.binary_search_by_key(&state, |entry| entry.0).ok()
}

fn products_at(layer: &Layer, state: StateId) -> Set {
    position(layer, state).map_or(Set::FALSE, |at| layer[at].1)
}

/// The ways in which some products can move from a state into a layer: by a transition, or by
/// none if they are quiescent.
fn moves(
    walker: &Walker,
    space: &mut Space,
    (state, products): (StateId, Set),
    next: Move,
    into: &Layer,
) -> Result<Vec<(Option<Transition>, Set)>> {
    let mut found = Vec::new();
    let mut add = |space: &mut Space, step, guard, target| -> Result<()> {
        let arriving = space.and(products_at(into, target), guard)?;
        found.extend(Some((step, space.and(products, arriving)?)).filter(|way| way.1 != Set::FALSE));
        Ok(())
    };
    if next.is_none() {
        let quiet = walker.quiescent(space, state)?;
        add(space, None, quiet, state)?;
    }
    for step in next.into_iter().flat_map(|action| walker.model.labelled(state, action)) {
        add(space, Some(step), walker.guard(step), step.target)?;
    }
    Ok(found)
}

/// `layer` with just the products that can go on to `later`, perhaps after some `tau` steps.
fn viable(walker: &Walker, space: &mut Space, layer: &Layer, next: Move, later: &Layer) -> Result<Layer> {
    let (mut live, mut sources) = (layer.clone(), vec![Vec::new(); layer.len()]);
    for (at, &entry) in layer.iter().enumerate() {
        let ways = moves(walker, space, entry, next, later)?;
        live[at].1 = ways.into_iter().try_fold(Set::FALSE, |any, way| space.or(any, way.1))?;
        for step in walker.model.labelled(entry.0, ActionId::TAU) {
            if let Some(target) = position(layer, step.target) {
                sources[target].push((at, space.and(entry.1, walker.guard(step))?));
            }
        }
    }
    let mut stack: Vec<_> = (0..layer.len()).collect();
    while let Some(target) = stack.pop() {
        for &(source, taking) in &sources[target] {
            let going_on = space.and(taking, live[target].1)?;
            let grown = space.or(live[source].1, going_on)?;
            if std::mem::replace(&mut live[source].1, grown) != grown {
                stack.push(source);
            }
        }
    }
    Ok(live)
}

struct Tally<'t, 'a> {
    items: &'t Items,
    walker: &'t Walker<'t>,
    space: &'t mut Space<'a>,
    hits: HashMap<ItemId, Hit>,
    /// The last transitions of the runs, by the states that they lead to. Kept only for pairs.
    arrivals: Arrivals,
}

type Arrivals = HashMap<StateId, Vec<(Transition, Set)>>;

impl Tally<'_, '_> {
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

    fn take(&mut self, step: Transition, products: Set, steps: usize) -> Result<()> {
        let (items, walker) = (self.items, self.walker);
        for item in items.of_step(walker, step) {
            self.note(item, products, steps)?;
        }
        for (first, arriving) in self.arrivals.get(&step.source).cloned().unwrap_or_default() {
            let both = self.space.and(arriving, products)?;
            for item in items.of_pair(walker, first, step) {
                self.note(item, both, steps)?;
            }
        }
        Ok(())
    }

    /// Looking at the outputs of `state` shows which of them are absent.
    fn observe(&mut self, state: StateId, products: Set, steps: usize) -> Result<()> {
        for site in self.items.sites(state) {
            if self.walker.model.action(site.action).kind() == ActionKind::Output {
                let lacking = self.space.and(products, site.refuses)?;
                self.note(site.item, lacking, steps)?;
            }
        }
        Ok(())
    }

    fn silent_steps(&mut self, layer: &Layer, done: usize) -> Result<()> {
        let mut taken = Vec::new();
        for &entry in layer {
            let ways = moves(self.walker, self.space, entry, Some(ActionId::TAU), layer)?;
            taken.extend(ways.into_iter().filter_map(|(step, products)| Some((step?, products))));
        }
        for &way in taken.iter().filter(|_| self.items.cover == Cover::TransitionPairs) {
            self.arrivals.entry(way.0.target).or_default().push(way);
        }
        for (step, products) in taken {
            self.take(step, products, done)?;
        }
        Ok(())
    }

    fn visible_step(&mut self, layer: &Layer, next: Move, later: &Layer, steps: usize) -> Result<()> {
        let mut arrivals = Arrivals::new();
        for &(state, products) in layer {
            for (step, products) in moves(self.walker, self.space, (state, products), next, later)? {
                if step.is_none_or(|step| self.walker.model.action(step.action).kind() == ActionKind::Output)
                {
                    self.observe(state, products, steps)?;
                }
                let Some(step) = step else {
                    let earlier = self.arrivals.remove(&state).unwrap_or_default().into_iter();
                    arrivals.insert(
                        state,
                        earlier
                            .map(|(last, set)| Ok((last, self.space.and(set, products)?)))
                            .collect::<Result<_>>()?,
                    );
                    continue;
                };
                self.take(step, products, steps)?;
                if self.items.cover == Cover::TransitionPairs {
                    arrivals.entry(step.target).or_default().push((step, products));
                }
            }
        }
        self.arrivals = arrivals;
        Ok(())
    }

    fn ending(&mut self, (state, products): (StateId, Set), script: &Script) -> Result<()> {
        if script.awaits_response(self.walker.model) {
            self.observe(state, products, script.moves.len())?;
        }
        let shown = self.walker.ending(self.space, (state, products), &script.end)?;
        for site in self.items.sites(state).iter().filter(|site| script.end.forbids(site.action)) {
            self.note(site.item, shown, script.moves.len() + 1)?;
        }
        Ok(())
    }
}

impl Items {
    /// The items that the script covers in some of `products`, in order.
    pub fn hits(
        &self,
        walker: &Walker,
        space: &mut Space,
        script: &Script,
        products: Set,
    ) -> Result<Vec<Hit>> {
        let mut layers = Vec::with_capacity(script.moves.len() + 1);
        let shown = walker.walk(space, script, products, |layer| layers.push(layer.clone()))?;
        let length = script.moves.len();
        for entry in &mut layers[length] {
            entry.1 = space.and(entry.1, shown)?;
        }
        for (done, &next) in script.moves.iter().enumerate().rev() {
            match &mut layers[done][..] {
                [only] => only.1 = shown,
                _ => layers[done] = viable(walker, space, &layers[done], next, &layers[done + 1])?,
            }
        }
        let mut tally = Tally { items: self, walker, space, hits: HashMap::new(), arrivals: Arrivals::new() };
        if let Some(item) = self.of_state(walker.model.initial()) {
            tally.note(item, shown, 0)?;
        }
        for (done, layer) in layers.iter().enumerate() {
            walker.limits.tick(done)?;
            if walker.has_tau {
                tally.silent_steps(layer, done)?;
            }
            match script.moves.get(done) {
                Some(&next) => tally.visible_step(layer, next, &layers[done + 1], done + 1)?,
                None => layer.iter().try_for_each(|&entry| tally.ending(entry, script))?,
            }
        }
        let mut hits: Vec<_> = tally.hits.into_values().collect();
        hits.sort_unstable_by_key(|hit| hit.item);
        Ok(hits)
    }
}
