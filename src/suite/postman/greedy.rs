//! A walk that always goes for the nearest item that it lacks, by way of the hub if that is nearer.

use std::collections::VecDeque;
use std::ops::Range;

use fastrand::Rng;

use super::{Graph, HUB};
use crate::{Limits, Result, tuning};

/// The cheapest paths from the hub.
pub(super) struct Tree {
    depth: Vec<usize>,
    parent: Vec<u32>,
    /// The arcs that have items, with what it costs to take them, cheapest first.
    targets: Vec<(usize, u32)>,
}

impl Tree {
    pub fn new(graph: &Graph) -> Self {
        let (mut depth, mut parent) = (vec![usize::MAX; graph.node_count()], vec![0; graph.node_count()]);
        depth[HUB as usize] = 0;
        let mut queue = VecDeque::from([HUB]);
        while let Some(node) = queue.pop_front() {
            for at in graph.leaving(node) {
                let arc = graph.arc(at);
                let further = depth[node as usize] + usize::from(arc.cost);
                if further < depth[arc.to as usize] {
                    (depth[arc.to as usize], parent[arc.to as usize]) = (further, at);
                    if arc.cost == 0 { queue.push_front(arc.to) } else { queue.push_back(arc.to) }
                }
            }
        }
        let mut tree = Self { depth, parent, targets: Vec::new() };
        let arcs = (0..graph.arcs.len() as u32).filter(|&arc| !graph.items(arc).is_empty());
        tree.targets = arcs.map(|arc| (tree.cost(graph, arc), arc)).collect();
        tree.targets.sort_unstable();
        tree
    }

    fn cost(&self, graph: &Graph, arc: u32) -> usize {
        self.depth[graph.arc(arc).from as usize] + usize::from(graph.arc(arc).cost)
    }
}

/// The path that ends in `last`, starts at `start`, and enters each node by its `parent`.
fn path(graph: &Graph, parent: &[u32], start: u32, last: u32) -> Vec<u32> {
    let before = |&arc: &u32| {
        Some(graph.arc(arc).from).filter(|&node| node != start).map(|node| parent[node as usize])
    };
    let mut arcs: Vec<_> = std::iter::successors(Some(last), before).collect();
    arcs.reverse();
    arcs
}

pub(super) struct Walk<'a> {
    graph: &'a Graph,
    tree: &'a Tree,
    longest: usize,
    arcs: Vec<u32>,
    here: u32,
    /// The cost since the hub.
    spent: usize,
    collected: Vec<bool>,
    /// By node: its arcs from the first that may still have something new.
    unspent_arcs: Vec<Range<u32>>,
    /// By node: the last search that saw it, and how.
    seen: Vec<usize>,
    parent: Vec<u32>,
    /// How many more arcs its searches may look at.
    allowance: usize,
}

impl<'a> Walk<'a> {
    pub fn new(graph: &'a Graph, tree: &'a Tree, longest: usize) -> Self {
        let nodes = graph.node_count();
        Self {
            graph,
            tree,
            longest,
            arcs: Vec::new(),
            here: HUB,
            spent: 0,
            collected: vec![false; graph.item_count],
            unspent_arcs: (0..nodes as u32).map(|node| graph.leaving(node)).collect(),
            seen: vec![usize::MAX; nodes],
            parent: vec![0; nodes],
            allowance: tuning::PASSES_OF_A_GREEDY_WALK * graph.arcs.len(),
        }
    }

    fn is_new(&self, arc: u32) -> bool {
        self.graph.items(arc).iter().any(|&item| !self.collected[item as usize])
    }

    fn take(&mut self, arcs: &[u32]) {
        for &at in arcs {
            let arc = self.graph.arc(at);
            for &item in self.graph.items(at) {
                self.collected[item as usize] = true;
            }
            self.spent = if arc.to == HUB { 0 } else { self.spent + usize::from(arc.cost) };
            self.here = arc.to;
        }
        self.arcs.extend(arcs);
    }

    fn return_to_hub(&mut self) {
        if self.here != HUB {
            self.take(&[self.graph.leaving(self.here).end - 1]);
        }
    }

    fn restart_for(&mut self, arc: u32) {
        self.return_to_hub();
        self.take(&path(self.graph, &self.tree.parent, HUB, arc));
    }

    /// Follows `tour` from item to item, and starts again from the hub wherever it gets too long.
    pub fn following(mut self, tour: &[u32]) -> Self {
        let mut start = 0;
        for (at, &arc) in tour.iter().enumerate() {
            if !self.is_new(arc) || self.tree.cost(self.graph, arc) > self.longest {
                continue;
            }
            let stretch = &tour[start..=at];
            let resets = stretch.iter().any(|&arc| self.graph.arc(arc).from == HUB);
            if resets || self.spent + self.graph.cost(stretch) > self.longest {
                self.restart_for(arc);
            } else {
                self.take(stretch);
            }
            start = at + 1;
        }
        self
    }

    /// Collects the remaining items. Ties go to the first arc, unless there is a `random`.
    pub fn finish(mut self, mut random: Option<&mut Rng>, limits: &Limits) -> Result<Vec<u32>> {
        let (tree, longest) = (self.tree, self.longest);
        for &(cost, arc) in tree.targets.iter().take_while(|target| target.0 <= longest) {
            while self.is_new(arc) {
                limits.tick(self.arcs.len())?;
                match self.nearest(cost.min(self.longest - self.spent), random.as_deref_mut()) {
                    Some(near) => self.take(&path(self.graph, &self.parent, self.here, near)),
                    None => self.restart_for(arc),
                }
            }
        }
        self.return_to_hub();
        Ok(self.arcs)
    }

    /// An arc with a new item that costs at most `bound` to take, by a breadth-first search.
    fn nearest(&mut self, bound: usize, mut random: Option<&mut Rng>) -> Option<u32> {
        let (graph, search) = (self.graph, self.arcs.len());
        let mut queue = VecDeque::from([(self.here, 0)]);
        self.seen[self.here as usize] = search;
        self.allowance += tuning::ARCS_FOR_EACH_ITEM;
        while let Some((node, distance)) = queue.pop_front() {
            let fits = |arc: u32| distance + usize::from(graph.arc(arc).cost) <= bound;
            let arcs = self.unspent_arcs[node as usize].clone();
            let first = arcs.clone().find(|&arc| self.is_new(arc)).unwrap_or(arcs.end);
            self.unspent_arcs[node as usize].start = first;
            let mut new = (first..arcs.end).filter(|&arc| fits(arc) && self.is_new(arc));
            let found = match &mut random {
                Some(random) => random.choice(Vec::from_iter(new)),
                None => new.next(),
            };
            if found.is_some() {
                return found;
            }
            self.allowance = self.allowance.checked_sub(graph.leaving(node).len())?;
            for at in graph.leaving(node).filter(|&arc| fits(arc) && graph.arc(arc).to != HUB) {
                let arc = graph.arc(at);
                if self.seen[arc.to as usize] != search {
                    self.seen[arc.to as usize] = search;
                    self.parent[arc.to as usize] = at;
                    queue.push_back((arc.to, distance + usize::from(arc.cost)));
                }
            }
        }
        None
    }
}
