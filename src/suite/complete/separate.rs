//! Separating two nodes: making the tests go on from both with the same stimuli, until the responses differ.
//!
//! What the tree has already is used first. For the products that are left, an A* search finds the stimuli
//! that add the fewest steps to the tests. It looks for a sequence that serves all those products, and if
//! there is none, for one that serves one of them and whichever others it happens to.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use hashbrown::{HashMap, HashSet};

use super::cover::StateCover;
use super::likeness::Likeness;
use super::machine::{Edge, JointStep, Machine, Response, State};
use super::traversal::Visit;
use super::tree::{NodeId, Tree};
use crate::features::Set;
use crate::features::bdd::{Manager, Var};
use crate::model::ActionId;
use crate::{Error, Limits, Result};

pub(super) struct Separator<'a> {
    machine: &'a Machine,
    compatible: &'a Likeness,
    tree: Tree,
    /// All that a set of products may depend on.
    variables: Vec<Var>,
    bdd: &'a mut Manager,
    limits: &'a Limits,
    /// How many edges have each stimulus with each response.
    frequencies: HashMap<(ActionId, Response), usize>,
    ticks: usize,
}

/// Where a sequence of stimuli leads from the two nodes.
#[derive(Clone, Copy)]
struct Probe {
    /// `None` on a side where the sequence has left the tree.
    nodes: [Option<NodeId>; 2],
    /// `None` once the responses have differed.
    states: Option<[State; 2]>,
    /// The steps that it adds to the tests.
    cost: usize,
    /// The position of the probe that is one step shorter, and that step.
    last: Option<(usize, JointStep)>,
}

/// The order in which probes are looked at.
#[derive(Default, PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    /// The cost so far, and that still to come.
    total: usize,
    to_come: usize,
    /// A rare response separates the first node from many others as well.
    frequency: usize,
    position: usize,
}

impl<'a> Separator<'a> {
    pub fn new(
        machine: &'a Machine,
        compatible: &'a Likeness,
        tree: Tree,
        variables: Vec<Var>,
        bdd: &'a mut Manager,
        limits: &'a Limits,
    ) -> Self {
        let mut frequencies = HashMap::new();
        for edge in machine.states().flat_map(|state| machine.edges(state)) {
            *frequencies.entry((edge.stimulus, edge.response)).or_default() += 1;
        }
        Self { machine, compatible, tree, variables, bdd, limits, frequencies, ticks: 0 }
    }

    /// Separates each node of the traversal from those before it and from the cover, and those of the cover
    /// from each other. The deepest come first, since what is added below them serves their prefixes too.
    pub fn separate_all(mut self, cover: &StateCover, visits: &[Visit]) -> Result<Tree> {
        for visit in visits.iter().rev() {
            for (&other, &products) in &cover.nodes {
                self.separate([visit.node, other], [visit.products, products])?;
            }
            for earlier in std::iter::successors(visit.previous, |&at| visits[at].previous) {
                self.separate([visit.node, visits[earlier].node], [visit.products, Set::TRUE])?;
            }
        }
        for (at, (&node, &products)) in cover.nodes.iter().enumerate() {
            for (&other, &others) in cover.nodes.iter().take(at) {
                self.separate([node, other], [products, others])?;
            }
        }
        Ok(self.tree)
    }

    /// Separates `nodes` in the products that are in both sets, as far as their states can be told apart.
    fn separate(&mut self, nodes: [NodeId; 2], products: [Set; 2]) -> Result<()> {
        self.tick()?;
        let alike = self.compatible.alike(nodes.map(|node| self.tree[node].state()));
        let differing = self.bdd.and(products[0], !alike)?;
        let wanted = self.bdd.and(differing, products[1])?;
        let mut open = self.use_tree(nodes, wanted)?;
        while open != Set::FALSE {
            let mut steps = self.search(nodes, open)?;
            if steps.is_none() {
                let selected = self.bdd.smallest(open);
                let one = self.bdd.cube(self.variables.iter().map(|var| (*var, selected.contains(var))))?;
                steps = self.search(nodes, one)?;
            }
            let steps = steps.ok_or_else(|| Error::internal("nothing separates two states that differ"))?;
            let served = steps.iter().try_fold(open, |served, step| self.bdd.and(served, step.guard))?;
            self.require(nodes, &steps, served)?;
            open = self.bdd.and(open, !served)?;
        }
        Ok(())
    }

    /// Relies on what separates `nodes` in the tree as it is. Gives those of the `open` products that are left.
    fn use_tree(&mut self, nodes: [NodeId; 2], mut open: Set) -> Result<Set> {
        // Each pair of nodes comes with the guards on the way to it.
        let (mut next, mut stack) = (Some((nodes, Set::TRUE)), Vec::new());
        while let Some(([one, other], along)) = next.filter(|_| open != Set::FALSE) {
            for at in 0..self.tree[one].children.len() {
                let (edge, child) = self.tree[one].children[at];
                for twin_at in 0..self.tree[other].children_by(edge.stimulus).len() {
                    let (twin, cousin) = self.tree[other].children_by(edge.stimulus)[twin_at];
                    let guard = self.bdd.and(edge.guard, twin.guard)?;
                    let along = self.bdd.and(along, guard)?;
                    if edge.response != twin.response {
                        let served = self.bdd.and(open, along)?;
                        self.tree.require(child, served, self.bdd)?;
                        self.tree.require(cousin, served, self.bdd)?;
                        open = self.bdd.and(open, !along)?;
                    } else if edge.target != twin.target && self.bdd.meet(open, along)? {
                        stack.push(([child, cousin], along));
                    }
                }
            }
            open = self.use_refusals([one, other], along, open)?;
            open = self.use_refusals([other, one], along, open)?;
            next = stack.pop();
        }
        Ok(open)
    }

    /// As [`Self::use_tree`], for the stimuli that the tree has after one node and sees refused at the other.
    fn use_refusals(&mut self, [accepting, refusing]: [NodeId; 2], along: Set, mut open: Set) -> Result<Set> {
        if self.tree[refusing].refusals.is_empty() {
            return Ok(open);
        }
        for at in 0..self.tree[accepting].children.len() {
            let (edge, child) = self.tree[accepting].children[at];
            if open == Set::FALSE
                || !self.tree[refusing].has_refusal(edge.stimulus)
                || !self.machine.differs_from_refusal(edge)
            {
                continue;
            }
            let lacking = self.machine.lacking(self.tree[refusing].state(), edge.stimulus, self.bdd)?;
            let differing = self.bdd.and(edge.guard, lacking)?;
            let along = self.bdd.and(along, differing)?;
            let served = self.bdd.and(open, along)?;
            self.tree.require(child, served, self.bdd)?;
            self.tree.require_refusal(refusing, edge.stimulus, served, self.bdd)?;
            open = self.bdd.and(open, !along)?;
        }
        Ok(open)
    }

    /// Adds `steps` after both `nodes`, for `products`.
    fn require(&mut self, nodes: [NodeId; 2], steps: &[JointStep], products: Set) -> Result<()> {
        for (side, mut node) in nodes.into_iter().enumerate() {
            for step in steps {
                match step.edges[side] {
                    Some(edge) => node = self.tree.extend(node, edge, self.bdd)?,
                    None => self.tree.require_refusal(node, step.stimulus, products, self.bdd)?,
                }
            }
            self.tree.require(node, products, self.bdd)?;
        }
        Ok(())
    }

    /// The cheapest steps that separate `nodes` in all of `products`, if there are any.
    fn search(&mut self, nodes: [NodeId; 2], products: Set) -> Result<Option<Vec<JointStep>>> {
        let states = Some(nodes.map(|node| self.tree[node].state()));
        let mut probes = vec![Probe { nodes: nodes.map(Some), states, cost: 0, last: None }];
        let (mut queue, mut seen) = (BinaryHeap::from([Reverse(Rank::default())]), HashSet::new());
        while let Some(Reverse(Rank { position, .. })) = queue.pop() {
            self.tick()?;
            let probe = probes[position];
            let Some(states) = probe.states else {
                let backwards = std::iter::successors(probe.last, |&(before, _)| probes[before].last);
                let mut steps = Vec::from_iter(backwards.map(|(_, step)| step));
                steps.reverse();
                return Ok(Some(steps));
            };
            if !seen.insert((probe.nodes, states)) {
                continue;
            }
            for step in self.machine.joint_steps(states, self.bdd)? {
                let states = match step.edges {
                    _ if !self.bdd.implies(products, step.guard)? => continue,
                    _ if self.machine.tells_apart(&step) => None,
                    [Some(one), Some(other)] => Some([one.target, other.target]),
                    _ => continue,
                };
                if let Some(states) = states
                    && self.bdd.meet(products, self.compatible.alike(states))?
                {
                    continue;
                }
                let mut next = Probe { states, last: Some((position, step)), ..probe };
                for (node, edge) in next.nodes.iter_mut().zip(step.edges) {
                    next.cost += self.cost(*node, edge);
                    *node = node.zip(edge).and_then(|(node, edge)| self.tree[node].child(edge));
                }
                queue.push(Reverse(self.rank(&next, step.edges[0], probes.len())));
                probes.push(next);
            }
        }
        Ok(None)
    }

    /// The steps that it adds to go on along `edge`, or else with a refusal, from a node or from beyond the tree.
    fn cost(&self, node: Option<NodeId>, edge: Option<Edge>) -> usize {
        match (node.map(|node| &self.tree[node]), edge) {
            (None, edge) => edge.is_some().into(),
            (Some(node), Some(edge)) if node.child(edge).is_some() => 0,
            (Some(node), Some(_)) => node.cost_of_branching() + 1,
            (Some(node), None) if node.refusals.is_empty() => node.cost_of_branching(),
            // One test can end in several refusals.
            (Some(_), None) => 0,
        }
    }

    fn rank(&self, probe: &Probe, first_edge: Option<Edge>, position: usize) -> Rank {
        let growing = probe.nodes.iter().filter(|node| node.is_none_or(|node| self.tree[node].is_leaf()));
        let to_come = probe.states.map_or(0, |states| self.compatible.distance(states)) * growing.count();
        let frequency =
            first_edge.map_or(usize::MAX, |edge| self.frequencies[&(edge.stimulus, edge.response)]);
        Rank { total: probe.cost + to_come, to_come, frequency, position }
    }

    fn tick(&mut self) -> Result<()> {
        self.ticks += 1;
        self.limits.tick(self.ticks)
    }
}
