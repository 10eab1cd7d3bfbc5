//! What the parts of an inspection share: `R(s)` for each state, and the wording of product sets.

use hashbrown::HashMap;

use crate::features::{Expr, Product, Set, Space};
use crate::model::StateGraph;
use crate::{Limits, Result};

pub(super) struct Inspector<'a, 'b> {
    pub graph: &'a StateGraph,
    pub space: &'a mut Space<'b>,
    pub limits: &'a Limits,
    /// By `GuardId`.
    pub guards: Vec<Set>,
    /// For each state, the products in the scope that reach it.
    pub reached: Vec<Set>,
    /// Many findings are about the same products, so each set is worded only once.
    conditions: HashMap<Set, Expr>,
    examples: HashMap<Set, Option<Product>>,
}

impl<'a, 'b> Inspector<'a, 'b> {
    pub fn new(graph: &'a StateGraph, space: &'a mut Space<'b>, limits: &'a Limits) -> Result<Self> {
        let reached = graph.reachable(space, space.scope(), limits)?;
        let guards = graph.guard_sets(space)?;
        Ok(Self {
            graph,
            space,
            limits,
            guards,
            reached,
            conditions: HashMap::new(),
            examples: HashMap::new(),
        })
    }

    /// How many states some product reaches.
    pub fn reachable_states(&mut self) -> Result<usize> {
        let mut count = 0;
        for &products in &self.reached {
            count += usize::from(!self.space.is_empty(products)?);
        }
        Ok(count)
    }

    /// One of `products`, unless there is none.
    pub fn example(&mut self, products: Set) -> Result<Option<Product>> {
        if !self.examples.contains_key(&products) {
            self.examples.insert(products, self.space.pick(products)?);
        }
        Ok(self.examples[&products].clone())
    }

    pub fn condition(&mut self, products: Set) -> Result<Expr> {
        if !self.conditions.contains_key(&products) {
            self.conditions.insert(products, self.space.short_condition(products)?);
        }
        Ok(self.conditions[&products].clone())
    }
}
