//! The written transitions that a walk has covered, and those that it could cover.

use std::collections::VecDeque;

use hashbrown::HashSet;

use crate::Limits;
use crate::features::Product;
use crate::model::walker::Move;
use crate::model::{ActionId, Model, OriginId};
use crate::run::oracle::{NodeId, Oracle};
use crate::run::product::ProductModel;

#[derive(Clone)]
pub(super) struct Coverage {
    /// Those that the model can have taken along with the walk.
    covered: HashSet<OriginId>,
    /// The generation of the oracle when the last were added.
    generation: usize,
}

impl Coverage {
    pub fn new(oracle: &Oracle) -> Self {
        let mut coverage = Self { covered: HashSet::new(), generation: oracle.generation };
        coverage.add(oracle, NodeId::START, ActionId::TAU);
        coverage
    }

    pub fn has(&self, origin: OriginId) -> bool {
        self.covered.contains(&origin)
    }

    pub fn count(&self) -> usize {
        self.covered.len()
    }

    /// Adds the transitions of a move from `source` to `target`, and the `tau` steps after it.
    pub fn add_move(&mut self, oracle: &Oracle, source: NodeId, next: Move, target: NodeId) {
        // An activity numbers its transitions as they are found, so each generation counts from the start.
        let model = oracle.product.model();
        if oracle.generation != self.generation && model.outline.is_none() && !model.is_flat() {
            self.covered.clear();
        }
        self.generation = oracle.generation;
        if let Some(action) = next {
            self.add(oracle, source, action);
            self.add(oracle, target, ActionId::TAU);
        }
    }

    fn add(&mut self, oracle: &Oracle, node: NodeId, action: ActionId) {
        let graph = oracle.graph();
        let steps = oracle.node(node).states.states().flat_map(|state| graph.labelled(state, action));
        for step in steps.filter(|&step| oracle.product.enables(step)) {
            self.covered.extend(graph.origins(step.id));
        }
    }

    /// How many written transitions `product` can reach. If it has too many states to tell, all that it
    /// has count.
    pub fn total(&self, model: &Model, product: &Product, limits: &Limits) -> usize {
        let Ok(mut product) = ProductModel::new(model, product, limits) else { return self.count() };
        let has_outline = model.outline.is_some();
        let mut reachable = if has_outline { self.covered.clone() } else { HashSet::new() };
        let mut in_doubt =
            HashSet::<_>::from_iter(product.own_transitions().filter(|&origin| !self.has(origin)));
        let settle = |origin| {
            reachable.insert(origin);
            in_doubt.remove(&origin);
            has_outline && in_doubt.is_empty()
        };
        let is_complete = visit_reachable(&mut product, settle);
        let total = reachable.len() + if is_complete { 0 } else { in_doubt.len() };
        total.max(self.count())
    }
}

/// Shows `is_enough` the reachable written transitions, the nearest first, until it says that it has seen
/// enough. Returns false if the product had too many states for that, or a step went wrong.
fn visit_reachable(product: &mut ProductModel, mut is_enough: impl FnMut(OriginId) -> bool) -> bool {
    let initial = product.graph().initial();
    let (mut reached, mut queue) = (HashSet::<_>::from([initial]), VecDeque::from([initial]));
    while let Some(state) = queue.pop_front() {
        if product.is_large() || product.walker().expand(state).is_err() {
            return false;
        }
        for step in product.successors(state) {
            if product.graph().origins(step.id).any(&mut is_enough) {
                return true;
            }
            if reached.insert(step.target) {
                queue.push_back(step.target);
            }
        }
    }
    true
}
