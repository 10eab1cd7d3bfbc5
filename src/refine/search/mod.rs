//! The searches. Each is written once, over an [`algebra::Algebra`] of product sets.

pub(crate) mod algebra;
mod antichain;
mod blocks;
pub(crate) mod decorated;
pub(crate) mod distinguish;
pub(crate) mod family;
mod game;
pub(crate) mod graph;
mod menus;
mod moves;
mod partition;
pub(crate) mod plain;
mod reduce;
mod subsets;

use super::Relation;
use crate::Limits;
use crate::model::Action;

/// Switches that never change an answer, so that tests can try each optimisation off.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tuning {
    /// Bitsets if `Some(true)`, and decision diagrams if `Some(false)`.
    pub bitsets: Option<bool>,
    pub no_pruning: bool,
    pub no_joining: bool,
    /// Whether graphs are reduced before a search.
    pub reduce: Option<bool>,
    /// Whether bitsets give way at once to a search of each product.
    pub one_by_one: bool,
}

/// Whether one LTS refines another.
pub(crate) struct Question<'a, G> {
    /// IMPL, then SPEC.
    pub graphs: [&'a graph::Graph<G>; 2],
    pub initial: [graph::State; 2],
    pub relation: Relation,
    /// By label.
    pub actions: &'a [Action],
    /// Set if both sides are one graph, so that each state refines itself.
    pub reflexive: bool,
    pub tuning: Tuning,
    pub limits: &'a Limits,
}

impl<G: Copy + Default + Ord> Question<'_, G> {
    /// What a search may store and still count as linear.
    fn linear_budget(&self) -> usize {
        self.graphs[0].size() + self.graphs[1].size() + 1000
    }
}

impl<G> Clone for Question<'_, G> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<G> Copy for Question<'_, G> {}

/// Fails if a search holds too many states or, where states are large, too much memory.
#[inline]
fn check_size(limits: &Limits, states: usize, bytes: usize) -> crate::Result<()> {
    const BYTES_PER_STATE: usize = 20;
    const UNCOUNTED_BYTES: usize = 1 << 29;
    limits.check_states(if bytes > UNCOUNTED_BYTES { states.max(bytes / BYTES_PER_STATE) } else { states })
}
