//! Where two versions of a model differ: for each old state, the transitions that a product has in
//! one version only.
//!
//! That needs to know which state became which. Any one-to-one matching is sound, since a test that
//! meets no difference under it meets the same part of both models. A poor one only costs reruns.

use std::collections::{BTreeMap, VecDeque};

use hashbrown::{HashMap, HashSet};

use crate::Result;
use crate::features::{Set, Space};
use crate::model::step_text::{canonical, is_text_compared};
use crate::model::{Model, StateId, Transition};
use crate::suite::symbolic::Walker;

/// A transition of the old (0) or the new (1) model, and the products that lack it in the other.
pub(super) struct Difference {
    pub side: usize,
    pub step: Transition,
    pub products: Set,
}

struct Matching<'a> {
    models: [&'a Model; 2],
    /// By old state.
    partners: Vec<Option<StateId>>,
    /// By new state.
    is_taken: Vec<bool>,
    queue: VecDeque<(StateId, StateId)>,
}

impl<'a> Matching<'a> {
    /// Matches the initial states, then perhaps those of the same name, and then the targets of
    /// like transitions, which finds the states that were renamed.
    fn new([old, new]: [&'a Model; 2], by_name: bool) -> Self {
        let (partners, is_taken) = (vec![None; old.states().len()], vec![false; new.states().len()]);
        let mut matching = Self { models: [old, new], partners, is_taken, queue: VecDeque::new() };
        matching.pair(old.initial(), new.initial());
        if by_name {
            let named: HashMap<_, _> = new.states().map(|state| (new.describe(state), state)).collect();
            let namesakes = old.states().filter_map(|state| Some((state, *named.get(&old.describe(state))?)));
            namesakes.for_each(|(state, partner)| matching.pair(state, partner));
        }
        while let Some(states) = matching.queue.pop_front() {
            [true, false].into_iter().for_each(|same_guard| matching.follow(states, same_guard));
        }
        matching
    }

    fn pair(&mut self, state: StateId, partner: StateId) {
        if self.partners[state.index()].is_none() && !self.is_taken[partner.index()] {
            (self.partners[state.index()], self.is_taken[partner.index()]) = (Some(partner), true);
            self.queue.push_back((state, partner));
        }
    }

    fn follow(&mut self, (state, partner): (StateId, StateId), same_guard: bool) {
        let ([old, new], mut free) = (self.models, HashMap::<_, VecDeque<_>>::new());
        let label = |model: &'a Model, step: Transition| {
            (model.action(step.action), same_guard.then(|| model.guard(step)))
        };
        for step in new.outgoing(partner).filter(|step| !self.is_taken[step.target.index()]) {
            free.entry(label(new, step)).or_default().push_back(step.target);
        }
        for step in old.outgoing(state) {
            while self.partners[step.target.index()].is_none()
                && let Some(target) = free.get_mut(&label(old, step)).and_then(VecDeque::pop_front)
            {
                self.pair(step.target, target);
            }
        }
    }

    /// How many old transitions are new ones too, whatever their guards.
    fn agreement(&self) -> usize {
        let [old, new] = self.models;
        let known: HashSet<_> =
            new.transitions().map(|t| (t.source, new.action(t.action), t.target)).collect();
        let partner = |state: StateId| self.partners[state.index()];
        let renamed = |t: Transition| Some((partner(t.source)?, old.action(t.action), partner(t.target)?));
        old.transitions().filter_map(renamed).filter(|step| known.contains(step)).count()
    }
}

/// The guard and effect text of a state diagram's step. The effects of starting count with the first steps.
fn text_of(model: &Model, step: Transition) -> ([String; 2], Option<String>) {
    let start_effect = (step.source == model.initial()).then(|| canonical(model.start_effect()));
    (model.step_text(step.id).canonical(), start_effect)
}

/// By old state. One that has no partner lies behind a difference, and needs none of its own.
pub(super) fn differences(walkers: &[Walker; 2], space: &mut Space) -> Result<Vec<Vec<Difference>>> {
    let models = walkers.each_ref().map(|walker| walker.model);
    let mut matching = Matching::new(models, true);
    // A tool that numbers states may number them anew each time.
    if models.iter().any(|model| model.has_numbered_states()) {
        matching = std::cmp::max_by_key(Matching::new(models, false), matching, Matching::agreement);
    }
    let (mut found, compares_text) = (Vec::new(), is_text_compared(models));
    for (state, partner) in models[0].states().zip(&matching.partners) {
        walkers[0].limits.tick(state.index())?;
        let mut steps = BTreeMap::new();
        for (side, state) in partner.iter().flat_map(|&partner| [(0, state), (1, partner)]) {
            for step in models[side].outgoing(state) {
                let target =
                    if side == 0 { matching.partners[step.target.index()] } else { Some(step.target) };
                let text = compares_text.then(|| text_of(models[side], step));
                let key = (models[side].action(step.action).identity(), text, target);
                let (_, _, enabled) = steps.entry(key).or_insert((side, step, [Set::FALSE; 2]));
                enabled[side] = space.or(enabled[side], walkers[side].guard(step))?;
            }
        }
        let differing = steps.into_values().filter(|(_, _, [old, new])| old != new);
        let difference = |(side, step, [old, new]): (_, _, [Set; 2])| {
            Ok(Difference { side, step, products: space.bdd.choice(old, !new, new)? })
        };
        found.push(differing.map(difference).collect::<Result<_>>()?);
    }
    Ok(found)
}
