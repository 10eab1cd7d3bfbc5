//! The postman's graph for a set of products: what all of them can do, and the wanted items on it.
//!
//! A node is a state. For pairs it is the transition just taken, so that an arc is a pair.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use hashbrown::HashMap;

use crate::Result;
use crate::features::{Set, Space};
use crate::model::{ActionId, ActionKind, StateId, Transition, TransitionId};
use crate::suite::cover::Cover;
use crate::suite::cover::items::{ItemId, Items, Site};
use crate::suite::postman::{Graph, HUB};
use crate::suite::script::{End, Script};
use crate::suite::symbolic::Walker;

const NONE: u32 = u32::MAX;

/// What an arc stands for.
#[derive(Clone, Copy)]
enum Label {
    Reset,
    Take(TransitionId),
    Quiet,
    /// Ends the test with the refusals of the node's state.
    Refuse,
    Stop,
}

pub(super) struct Arena {
    pub graph: Graph,
    labels: Vec<Label>,
    /// By node: the state, and for pairs the transition that led there.
    nodes: Vec<(StateId, Option<TransitionId>)>,
    /// The wanted refusals that all the products show.
    refusals: HashMap<StateId, Vec<Site>>,
}

struct Builder<'b, 'a> {
    arena: Arena,
    walker: &'b Walker<'b>,
    items: &'b Items,
    space: &'b mut Space<'a>,
    products: Set,
    wanted: &'b dyn Fn(ItemId) -> bool,
    /// Whether all the products are in a set.
    verdicts: HashMap<Set, bool>,
    /// By state, or for pairs by transition: its node.
    numbers: Vec<u32>,
    item_numbers: HashMap<ItemId, u32>,
    found: Vec<u32>,
}

impl Builder<'_, '_> {
    fn holds(&mut self, set: Set) -> Result<bool> {
        if set.is_constant() {
            return Ok(set == Set::TRUE);
        }
        if !self.verdicts.contains_key(&set) {
            self.verdicts.insert(set, self.space.is_subset(self.products, set)?);
        }
        Ok(self.verdicts[&set])
    }

    fn push(&mut self, label: Label, to: u32, cost: u8, items: impl Iterator<Item = ItemId>) {
        self.found.clear();
        for item in items.filter(|&item| (self.wanted)(item)) {
            let next = self.item_numbers.len() as u32;
            self.found.push(*self.item_numbers.entry(item).or_insert(next));
        }
        self.found.sort_unstable();
        self.found.dedup();
        self.arena.graph.push(to, cost, &self.found);
        self.arena.labels.push(label);
    }

    fn node_after(&mut self, step: Transition) -> u32 {
        let last = (self.items.cover == Cover::TransitionPairs).then_some(step.id);
        let number = &mut self.numbers[last.map_or(step.target.index(), TransitionId::index)];
        if *number == NONE {
            *number = self.arena.nodes.len() as u32;
            self.arena.nodes.push((step.target, last));
        }
        *number
    }

    fn describe(&mut self, node: u32) -> Result<()> {
        let (walker, items, model) = (self.walker, self.items, self.walker.model);
        let (state, last) = self.arena.nodes[node as usize];
        let is_output = |action| model.action(action).kind() == ActionKind::Output;
        let mut sites = Vec::new();
        for &site in items.sites(state) {
            sites.extend(((self.wanted)(site.item) && self.holds(site.refuses)?).then_some(site));
        }
        let of_kind =
            |output| sites.iter().filter(move |site| is_output(site.action) == output).map(|site| site.item);
        for step in model.outgoing(state) {
            if self.holds(walker.guard(step))? {
                let pairs =
                    last.into_iter().flat_map(|last| items.of_pair(walker, model.transition(last), step));
                let observed = is_output(step.action).then(|| of_kind(true)).into_iter().flatten();
                let (to, cost) = (self.node_after(step), u8::from(step.action != ActionId::TAU));
                self.push(
                    Label::Take(step.id),
                    to,
                    cost,
                    items.of_step(walker, step).chain(pairs).chain(observed),
                );
            }
        }
        if of_kind(true).next().is_some() {
            let quiet = walker.quiescent(self.space, state)?;
            if self.holds(quiet)? {
                self.push(Label::Quiet, node, 1, of_kind(true));
            }
        }
        if of_kind(false).next().is_some() {
            self.push(Label::Refuse, HUB, 0, of_kind(false));
        }
        self.push(Label::Stop, HUB, 0, std::iter::empty());
        if !sites.is_empty() {
            self.arena.refusals.insert(state, sites);
        }
        Ok(())
    }
}

impl Arena {
    pub fn new(
        walker: &Walker,
        items: &Items,
        space: &mut Space,
        products: Set,
        wanted: &dyn Fn(ItemId) -> bool,
    ) -> Result<Self> {
        let (model, initial) = (walker.model, walker.model.initial());
        let nodes = vec![(initial, None); 2];
        let arena = Self { graph: Graph::default(), labels: Vec::new(), nodes, refusals: HashMap::new() };
        let mut numbers = vec![NONE; model.states().len().max(model.transitions().len())];
        if items.cover != Cover::TransitionPairs {
            numbers[initial.index()] = HUB + 1;
        }
        let (verdicts, item_numbers, found) = Default::default();
        let mut builder =
            Builder { arena, walker, items, space, products, wanted, verdicts, numbers, item_numbers, found };
        builder.push(Label::Reset, HUB + 1, 1, items.of_state(initial).into_iter());
        builder.arena.graph.end_node();
        while builder.arena.graph.node_count() < builder.arena.nodes.len() {
            let node = builder.arena.graph.node_count();
            walker.limits.tick(node)?;
            walker.limits.check_states(builder.arena.labels.len())?;
            builder.describe(node as u32)?;
            builder.arena.graph.end_node();
        }
        Ok(builder.arena)
    }

    fn state(&self, arc: u32) -> StateId {
        self.nodes[self.graph.arc(arc).from as usize].0
    }

    /// The tests that a tour falls into.
    pub fn scripts(&self, walker: &Walker, tour: &[u32]) -> Vec<Script> {
        let (model, mut scripts, mut script) = (walker.model, Vec::new(), Script::default());
        for &arc in tour {
            match self.labels[arc as usize] {
                Label::Take(step) => {
                    script.moves.extend(
                        Some(model.transition(step).action).filter(|&a| a != ActionId::TAU).map(Some),
                    );
                }
                Label::Quiet => script.moves.push(None),
                Label::Refuse => {
                    let actions = self.refusals[&self.state(arc)].iter().map(|site| site.action);
                    let mut actions: Vec<_> =
                        actions.filter(|&a| model.action(a).kind() != ActionKind::Output).collect();
                    actions.sort_unstable();
                    actions.dedup();
                    script.end = End::Refuses(actions);
                }
                Label::Reset | Label::Stop => {}
            }
            if self.graph.arc(arc).to == HUB {
                scripts.push(std::mem::take(&mut script));
            }
        }
        scripts
    }

    /// The assignments in which `arc` can be taken, and has its items.
    pub fn condition(&self, walker: &Walker, space: &mut Space, arc: u32) -> Result<Set> {
        let taken = match self.labels[arc as usize] {
            Label::Take(step) => walker.guard(walker.model.transition(step)),
            Label::Quiet => walker.quiescent(space, self.state(arc))?,
            _ => Set::TRUE,
        };
        let sites = if self.graph.items(arc).is_empty() { None } else { self.refusals.get(&self.state(arc)) };
        sites.into_iter().flatten().try_fold(taken, |all, site| space.and(all, site.refuses))
    }

    /// The shortest of the paths to an item that take the fewest `costly` transitions.
    pub fn path_to_item(&self, costly: impl Fn(TransitionId) -> bool) -> Vec<u32> {
        let graph = &self.graph;
        let mut entered = vec![None; graph.node_count()];
        let mut heap = BinaryHeap::from([Reverse((0, 0, 0))]);
        while let Some(Reverse((costs, length, arc))) = heap.pop() {
            if !graph.items(arc).is_empty() {
                let before = |&arc: &u32| entered[graph.arc(arc).from as usize];
                return std::iter::successors(Some(arc), before).collect();
            }
            let node = graph.arc(arc).to;
            if node != HUB && entered[node as usize].is_none() {
                entered[node as usize] = Some(arc);
                let open = |&next: &u32| {
                    entered[graph.arc(next).to as usize].is_none() || !graph.items(next).is_empty()
                };
                heap.extend(graph.leaving(node).filter(open).map(|next| {
                    let is_costly = matches!(self.labels[next as usize], Label::Take(step) if costly(step));
                    Reverse((costs + u32::from(is_costly), length + u32::from(graph.arc(next).cost), next))
                }));
            }
        }
        Vec::new()
    }
}
