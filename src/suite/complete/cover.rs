//! The state cover: for each product, one path to each state of its minimal form.
//!
//! The invariant: no product has two paths that end in equivalent states, and it has each prefix of its
//! paths. A path is taken for just the products that have no equivalent state yet, and only they go on from it.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};
use std::ops::RangeInclusive;

use super::likeness::Likeness;
use super::machine::{Edge, Machine, State};
use super::tally::Tally;
use super::tree::{NodeId, Tree};
use crate::features::bdd::Manager;
use crate::features::{Set, Space};
use crate::{Limit, Limits, Result, tuning};

pub(super) struct StateCover {
    /// The end of each path, with the products whose cover it is in.
    pub nodes: BTreeMap<NodeId, Set>,
    /// By state: the products whose minimal form has it, in place of all states that are equivalent to it.
    pub representing: Vec<Set>,
}

/// Two states of the minimal form of some `products`.
pub(super) struct Pair {
    pub states: [State; 2],
    pub products: Set,
}

/// A path that may join the cover. The least comes first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Candidate {
    /// How many of its edges leave products behind. This counts for more than the length, since a long
    /// path that all products share is cheaper than a short one for each.
    narrowings: usize,
    length: usize,
    parent: Option<NodeId>,
    edge: Edge,
    products: Set,
}

impl StateCover {
    /// Adds the paths to `tree`.
    pub fn new(
        machine: &Machine,
        equivalent: &Likeness,
        tree: &mut Tree,
        bdd: &mut Manager,
        limits: &Limits,
    ) -> Result<Self> {
        let mut cover =
            Self { nodes: BTreeMap::new(), representing: vec![Set::FALSE; machine.states().len()] };
        let (mut covered, mut candidates) = (cover.representing.clone(), BinaryHeap::new());
        for &edge in &machine.starts {
            let products = bdd.and(machine.products, edge.guard)?;
            candidates.push(Reverse(Candidate { narrowings: 0, length: 0, parent: None, edge, products }));
        }
        while let Some(Reverse(path)) = candidates.pop() {
            let state = path.edge.target;
            let fresh = bdd.and(path.products, !covered[state.index()])?;
            if fresh == Set::FALSE {
                continue;
            }
            limits.check()?;
            let node = match path.parent {
                Some(parent) => tree.extend(parent, path.edge, bdd)?,
                None => tree.add_root(path.edge, fresh),
            };
            tree.require(node, fresh, bdd)?;
            cover.nodes.insert(node, fresh);
            Limit::CompletePairs.check(cover.nodes.len().saturating_pow(2))?;
            cover.representing[state.index()] = bdd.or(cover.representing[state.index()], fresh)?;
            for other in machine.states() {
                let gained = bdd.and(fresh, equivalent.alike([state, other]))?;
                covered[other.index()] = bdd.or(covered[other.index()], gained)?;
            }
            for &edge in machine.edges(state) {
                let products = bdd.and(fresh, edge.guard)?;
                let (narrowings, length) =
                    (path.narrowings + usize::from(products != fresh), path.length + 1);
                candidates.push(Reverse(Candidate {
                    narrowings,
                    length,
                    parent: Some(node),
                    edge,
                    products,
                }));
            }
        }
        Ok(cover)
    }

    /// The states of a minimal form that no test can tell apart.
    pub fn lookalikes(&self, compatible: &Likeness, bdd: &mut Manager) -> Result<Vec<Pair>> {
        let mut pairs = Vec::new();
        for (one, &products) in self.representing.iter().enumerate() {
            for (other, &others) in self.representing.iter().enumerate().skip(one + 1) {
                let states = [State::new(one), State::new(other)];
                let alike = bdd.and(compatible.alike(states), products)?;
                let products = bdd.and(alike, others)?;
                if products != Set::FALSE {
                    pairs.push(Pair { states, products });
                }
            }
        }
        Ok(pairs)
    }

    /// The least and the greatest size of a product's minimal form, unless counting is too costly.
    pub fn sizes(&self, machine: &Machine, space: &mut Space) -> Result<Option<RangeInclusive<usize>>> {
        let count = |bdd: &mut Manager| {
            let mut sizes = Tally::zero(machine.products);
            for &products in &self.representing {
                sizes = sizes.plus(1, products, Set::TRUE, bdd)?;
            }
            Ok(sizes)
        };
        let Some(tally) = space.bdd.attempt(tuning::STEPS_OF_COUNTING_STATES, count)? else {
            return Ok(None);
        };
        let mut sizes = Vec::new();
        for (size, products) in tally.iter() {
            if !space.is_empty(products)? {
                sizes.push(size.unsigned_abs());
            }
        }
        Ok(sizes.first().zip(sizes.last()).map(|(&least, &greatest)| least..=greatest))
    }
}
