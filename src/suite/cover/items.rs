//! The things to cover, and the products in which each can be covered.
//!
//! An item is named as the user wrote it, so a model with components or data may have it in many states.

use hashbrown::HashMap;

use super::pacing::Pacing;
use super::{Cover, Criteria, Refusals};
use crate::Result;
use crate::features::{Expr, Set, Space};
use crate::index::index;
use crate::model::walker::FamilyExplorer;
use crate::model::{ActionId, ActionKind, GuardId, OriginId, StateGraph, StateId, Transition};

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
    /// In a model with an outline, a written transition is switched off, in any state that has it.
    Absence(OriginId),
}

impl Item {
    pub fn is_refusal(self) -> bool {
        matches!(self, Self::Refusal(..) | Self::Absence(_))
    }
}

/// A refusal that can be seen in one state.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Refusal {
    pub action: ActionId,
    pub item: ItemId,
    /// The assignments in which the state is stable and lacks the action.
    pub products: Set,
}

/// How much of a model the items are taken from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Extent {
    Whole,
    /// The states that were expanded when the items were made. Long paths through a large model have
    /// unrelated conditions, whose union can have a huge decision diagram. So beyond the first way to
    /// cover an item, only the products of `exact_in` are kept.
    Region {
        exact_in: Set,
    },
}

/// First the states or the written transitions, by their own indices; then pairs; then refusals.
pub(crate) struct Items {
    list: Vec<Item>,
    ids: HashMap<Item, ItemId>,
    pub criteria: Criteria,
    pub extent: Extent,
    /// By state: the products in the scope that reach it within the extent.
    reached: Vec<Set>,
    /// By origin: the products that have its component. Empty for a whole graph, whose guards say that.
    presences: Vec<Set>,
    /// The refusals of inputs, in order, if those cannot be tested.
    absent_inputs: Vec<ItemId>,
    /// In the order of their states.
    refusals: Vec<Refusal>,
    /// By state: where its refusals start.
    starts: Vec<u32>,
    /// For each state in which an output can be absent, the assignments in which it is quiescent.
    quiescent: HashMap<StateId, Set>,
}

impl Items {
    pub fn new(
        family: &mut FamilyExplorer,
        space: &mut Space,
        criteria: &Criteria,
        extent: Extent,
    ) -> Result<Self> {
        let graph = family.graph();
        let origins = (0..graph.origin_count()).map(OriginId::new);
        let mut items = Self {
            list: match criteria.cover {
                Cover::States => graph.states().map(Item::State).collect(),
                _ => origins.clone().map(Item::Transition).collect(),
            },
            ids: HashMap::new(),
            criteria: *criteria,
            extent,
            reached: graph.reachable(space, space.scope(), family.explorer.limits())?,
            presences: Vec::new(),
            absent_inputs: Vec::new(),
            refusals: Vec::new(),
            starts: vec![0],
            quiescent: HashMap::new(),
        };
        if criteria.cover == Cover::TransitionPairs {
            items.add_pairs(family)?;
        }
        if extent != Extent::Whole {
            let written = origins.clone().filter_map(|origin| graph.model().written(origin));
            items.presences = space.functions(written.map(|written| &written.presence))?;
            // The region may show none of these, and a search must know what to look for.
            for origin in
                origins.filter(|&it| criteria.refusals == Refusals::Optional && is_optional(graph, it))
            {
                items.add(Item::Absence(origin));
            }
        }
        for state in graph.states() {
            if items.reached(state) != Set::FALSE {
                items.add_refusals(family, space, state)?;
            }
            items.starts.push(items.refusals.len() as u32);
        }
        items.absent_inputs.sort_unstable();
        items.absent_inputs.dedup();
        Ok(items)
    }

    fn add(&mut self, item: Item) -> ItemId {
        *self.ids.entry(item).or_insert_with(|| {
            self.list.push(item);
            ItemId::new(self.list.len() - 1)
        })
    }

    fn add_pairs(&mut self, family: &FamilyExplorer) -> Result<()> {
        let (graph, limits) = (family.graph(), family.explorer.limits());
        for first in graph.transitions() {
            if self.reached(first.source) != Set::FALSE && self.includes(first.target) {
                for pair in graph.outgoing(first.target).flat_map(|second| pairs(graph, first, second)) {
                    self.add(pair);
                }
            }
            limits.check_states(self.list.len())?;
            limits.tick(first.id.index())?;
        }
        Ok(())
    }

    fn add_refusals(&mut self, family: &mut FamilyExplorer, space: &mut Space, state: StateId) -> Result<()> {
        let graph = family.graph();
        let candidates = candidates(graph, state, self.criteria.refusals);
        if candidates.is_empty() {
            return Ok(());
        }
        let mut enabled = HashMap::new();
        for step in graph.outgoing(state) {
            let known = enabled.entry(step.action).or_insert(Set::FALSE);
            *known = space.or(*known, family.guard(step))?;
        }
        let lacks = |action| !enabled.get(&action).copied().unwrap_or(Set::FALSE);
        let stable = lacks(ActionId::TAU);
        // Every state with a `tau` lacks most actions, and nobody expects those to be tested.
        let expected = if self.criteria.refusals == Refusals::All { stable } else { Set::TRUE };
        let there = space.and(self.reached(state), expected)?;
        let mut lacks_an_output = false;
        for (action, item) in candidates {
            let lacking = space.and(lacks(action), self.really_at_source(graph, item))?;
            if !space.meet(there, lacking)? {
                continue;
            }
            let (item, kind) = (self.add(item), graph.action(action).kind());
            if kind == ActionKind::Input && !self.criteria.ignored_inputs {
                self.absent_inputs.push(item);
            } else {
                self.refusals.push(Refusal { action, item, products: space.and(lacking, stable)? });
                lacks_an_output |= kind == ActionKind::Output;
            }
        }
        if lacks_an_output {
            let mut walker = family.walker(space);
            let alone = walker.gather(vec![(state, Set::TRUE)])?;
            self.quiescent.insert(state, walker.quiescent(&alone)?.get(state).unwrap_or(Set::FALSE));
        }
        family.explorer.limits().check_states(self.list.len().max(self.refusals.len()))
    }

    /// The products for which a state counts that has the transition of `item`. A component that has only
    /// moved along is really still in its initial state.
    fn really_at_source(&self, graph: &StateGraph, item: Item) -> Set {
        match item {
            Item::Absence(origin)
                if self.presence(origin) != Set::TRUE && !graph.leaves_initial_local_state(origin) =>
            {
                self.presence(origin)
            }
            _ => Set::TRUE,
        }
    }

    fn presence(&self, origin: OriginId) -> Set {
        self.presences.get(origin.index()).copied().unwrap_or(Set::TRUE)
    }

    /// The sets on which it depends, beside the guards, what a step covers.
    pub fn presences(&self) -> &[Set] {
        &self.presences
    }

    pub fn ids(&self) -> impl ExactSizeIterator<Item = ItemId> + use<> {
        (0..self.list.len()).map(ItemId::new)
    }

    pub fn get(&self, item: ItemId) -> Item {
        self.list[item.index()]
    }

    /// Derivation for pairs covers single transitions too, but they are not what was asked for.
    pub fn counts(&self, item: ItemId) -> bool {
        self.criteria.cover != Cover::TransitionPairs || !matches!(self.get(item), Item::Transition(_))
    }

    pub fn is_absent_input(&self, item: ItemId) -> bool {
        self.absent_inputs.binary_search(&item).is_ok()
    }

    pub fn is_whole(&self) -> bool {
        self.extent == Extent::Whole
    }

    /// Whether `state` lies within the extent.
    #[inline]
    pub fn includes(&self, state: StateId) -> bool {
        self.is_whole() || self.reached(state) != Set::FALSE
    }

    /// The products in the scope that reach `state` within the extent.
    #[inline]
    pub fn reached(&self, state: StateId) -> Set {
        self.reached.get(state.index()).copied().unwrap_or(Set::FALSE)
    }

    pub fn refusals(&self, state: StateId) -> &[Refusal] {
        match self.starts.get(state.index()..state.index() + 2) {
            Some(&[start, end]) => &self.refusals[start as usize..end as usize],
            _ => &[],
        }
    }

    /// The assignments in which `state` is quiescent, if one of its [`Self::refusals`] is of an output.
    pub fn quiescent(&self, state: StateId) -> Set {
        self.quiescent.get(&state).copied().unwrap_or(Set::FALSE)
    }

    /// What being in `state` covers.
    pub fn of_state(&self, state: StateId) -> Option<ItemId> {
        (self.criteria.cover == Cover::States && self.includes(state)).then_some(ItemId(state.0))
    }

    /// The written transitions of `step`, each with the products that have its component.
    pub fn of_origins(&self, graph: &StateGraph, step: Transition) -> impl Iterator<Item = (ItemId, Set)> {
        graph.origins(step.id).map(|origin| (ItemId(origin.0), self.presence(origin)))
    }

    /// What taking `step` covers, whatever came before, each with the products in which it does.
    pub fn of_step(&self, graph: &StateGraph, step: Transition) -> impl Iterator<Item = (ItemId, Set)> {
        // A transition with outputs is covered by the last one, so that tests check them all.
        let counts = move |item: ItemId| {
            self.criteria.cover != Cover::States && graph.finishes(step, OriginId(item.0))
        };
        let transitions = self.of_origins(graph, step).filter(move |&(item, _)| counts(item));
        transitions.chain(self.of_state(step.target).map(|item| (item, Set::TRUE)))
    }

    pub fn of_pair(
        &self,
        graph: &StateGraph,
        first: Transition,
        second: Transition,
    ) -> impl Iterator<Item = ItemId> {
        pairs(graph, first, second).filter_map(|pair| self.ids.get(&pair).copied())
    }

    /// Adds `more` to the products that are `known` to cover an item, as far as the extent keeps them.
    #[inline]
    pub fn add_products(&self, space: &mut Space, known: &mut Set, mut more: Set) -> Result<()> {
        if let Extent::Region { exact_in } = self.extent
            && !space.is_empty(*known)?
        {
            more = space.and(more, exact_in)?;
        }
        *known = space.or(*known, more)?;
        Ok(())
    }

    /// For each item, the products in which a test with this `pacing` can cover it within the extent, if
    /// `before(s, n)` is the products that can reach `s` with `n` steps to spare.
    pub fn coverable(
        &self,
        family: &FamilyExplorer,
        space: &mut Space,
        pacing: Pacing,
        before: impl Fn(StateId, usize) -> Set,
    ) -> Result<Vec<Set>> {
        let graph = family.graph();
        let mut sets = vec![Set::FALSE; self.list.len()];
        let mut add = |space: &mut Space, item: ItemId, there: Set, condition: Set| {
            let products = space.and(there, condition)?;
            self.add_products(space, &mut sets[item.index()], products)
        };
        for state in graph.states().filter(|&state| self.includes(state)) {
            if let Some(item) = self.of_state(state) {
                add(space, item, before(state, 0), Set::TRUE)?;
            }
            for refusal in self.refusals(state) {
                let steps = usize::from(graph.action(refusal.action).kind() == ActionKind::Output);
                let allowed = pacing.allows(family, space, state, refusal.action)?;
                let refusing = space.and(refusal.products, allowed)?;
                add(space, refusal.item, before(state, steps), refusing)?;
            }
        }
        for step in
            graph.transitions().filter(|step| self.includes(step.source) && self.includes(step.target))
        {
            let guard = pacing.guard(family, space, step)?;
            let products = space.and(before(step.source, cost(step)), guard)?;
            for (item, presence) in self.of_step(graph, step) {
                add(space, item, products, presence)?;
            }
            if self.criteria.cover == Cover::TransitionPairs && products != Set::FALSE {
                for second in graph.outgoing(step.target).filter(|second| self.includes(second.target)) {
                    let second_guard = pacing.guard(family, space, second)?;
                    let guards = space.and(guard, second_guard)?;
                    for item in self.of_pair(graph, step, second) {
                        add(space, item, before(step.source, cost(step) + cost(second)), guards)?;
                    }
                }
            }
            family.explorer.limits().tick(step.id.index())?;
        }
        // Without a diagram of the valid products, only the solver can tell that a set is empty.
        let mut is_empty = HashMap::new();
        for set in &mut sets {
            if !is_empty.contains_key(set) {
                is_empty.insert(*set, space.is_empty(*set)?);
            }
            if is_empty[set] {
                *set = Set::FALSE;
            }
        }
        Ok(sets)
    }
}

/// What `step` adds to the length of a test.
pub(crate) fn cost(step: Transition) -> usize {
    usize::from(step.action != ActionId::TAU)
}

fn pairs(graph: &StateGraph, first: Transition, second: Transition) -> impl Iterator<Item = Item> {
    // A transition is no pair with its own outputs, and starting is no step.
    let origins = move |step: Transition| graph.origins(step.id).filter(|&it| !graph.model().is_start(it));
    let finished = origins(first).filter(move |&origin| graph.finishes(first, origin));
    finished.flat_map(move |a| origins(second).map(move |b| Item::Pair(a, b)))
}

/// Whether `origin` is in the model's outline, and some assignments switch it off.
fn is_optional(graph: &StateGraph, origin: OriginId) -> bool {
    let written = graph.model().written(origin);
    written
        .is_some_and(|it| it.guard != Expr::True || it.presence != Expr::True || it.condition_names_features)
}

/// The actions whose absence from `state` would be an item.
fn candidates(graph: &StateGraph, state: StateId, refusals: Refusals) -> Vec<(ActionId, Item)> {
    let refusal = |action| (action, Item::Refusal(state, action));
    let is_guarded = |step: &Transition| step.guard != GuardId::TRUE && step.action != ActionId::TAU;
    let guarded = graph.outgoing(state).filter(is_guarded);
    match refusals {
        Refusals::None => Vec::new(),
        Refusals::All => (1..graph.actions().len()).map(ActionId::new).map(refusal).collect(),
        Refusals::Optional if graph.model().outline.is_none() => {
            guarded.map(|step| refusal(step.action)).collect()
        }
        Refusals::Optional => {
            let absences = |step: Transition| {
                let starting = graph.origins(step.id).filter(|&origin| !graph.awaits_reply(state, origin));
                let optional = starting.filter(|&origin| is_optional(graph, origin));
                optional.map(move |origin| (step.action, Item::Absence(origin)))
            };
            guarded.flat_map(absences).collect()
        }
    }
}
