//! A directed graph whose edges each exist in a set of products.

use std::collections::VecDeque;
use std::ops::Range;

use crate::features::{Set, Space};
use crate::{Limits, Result};

#[derive(Clone, Copy)]
pub(super) struct Arc {
    pub target: u32,
    pub products: Set,
}

/// Nodes are numbered from 0, and the edges of each follow those of the one before.
pub(super) struct Digraph {
    /// By node: where its edges start. One more says where the last ones end.
    starts: Vec<usize>,
    pub edges: Vec<Arc>,
}

impl Default for Digraph {
    fn default() -> Self {
        Self { starts: vec![0], edges: Vec::new() }
    }
}

impl Digraph {
    pub fn node_count(&self) -> usize {
        self.starts.len() - 1
    }

    /// Adds a node, with the edges that were added since the last one.
    pub fn end_node(&mut self) {
        self.starts.push(self.edges.len());
    }

    /// The positions of the edges that leave `node`.
    #[inline]
    pub fn span(&self, node: usize) -> Range<usize> {
        self.starts[node]..self.starts[node + 1]
    }

    #[inline]
    pub fn leaving(&self, node: usize) -> &[Arc] {
        &self.edges[self.span(node)]
    }

    pub fn reversed(&self) -> Self {
        let mut starts = vec![0; self.starts.len()];
        self.edges.iter().for_each(|edge| starts[edge.target as usize] += 1);
        (1..starts.len()).for_each(|node| starts[node] += starts[node - 1]);
        let mut edges = self.edges.clone();
        for source in 0..self.node_count() {
            for &Arc { target, products } in self.leaving(source) {
                starts[target as usize] -= 1;
                edges[starts[target as usize]] = Arc { target: source as u32, products };
            }
        }
        Self { starts, edges }
    }

    /// Adds to the set of each node the products that can get there from a node which has them, as far as `allowed`
    /// lets them into each node. At first only the nodes in the `queue` have any.
    pub fn spread(
        &self,
        sets: &mut [Set],
        queue: &mut Worklist,
        allowed: impl Fn(usize) -> Set,
        space: &mut Space,
        limits: &Limits,
    ) -> Result<()> {
        while let Some(node) = queue.pop(limits)? {
            for &Arc { target, products } in self.leaving(node) {
                let (target, allowed) = (target as usize, allowed(target as usize));
                if sets[target] == allowed {
                    continue;
                }
                let leaving = space.and(sets[node], products)?;
                let arriving = space.and(leaving, allowed)?;
                let grown = space.or(sets[target], arriving)?;
                if std::mem::replace(&mut sets[target], grown) != grown {
                    queue.push(target);
                }
            }
        }
        Ok(())
    }

    /// Its strongly connected components, whatever the products: by node, the number of its own, and then the nodes
    /// in the order of those numbers. This is Tarjan's algorithm without recursion, which petgraph lacks.
    pub fn components(&self) -> (Vec<u32>, Vec<u32>) {
        const NONE: u32 = u32::MAX;
        let count = self.node_count();
        let (mut component, mut order, mut low) =
            (vec![NONE; count], Vec::with_capacity(count), vec![NONE; count]);
        let (mut open, mut calls, mut visited) = (Vec::new(), Vec::<(usize, u32, usize)>::new(), 0);
        for root in 0..count {
            let mut entering = Some(root).filter(|&root| low[root] == NONE);
            loop {
                if let Some(node) = entering.take() {
                    low[node] = visited;
                    open.push(node as u32);
                    calls.push((node, visited, self.starts[node]));
                    visited += 1;
                }
                let Some((node, number, next)) = calls.last_mut() else { break };
                if *next < self.starts[*node + 1] {
                    let target = self.edges[*next].target as usize;
                    if low[target] == NONE {
                        entering = Some(target);
                        continue;
                    }
                    if component[target] == NONE {
                        low[*node] = low[*node].min(low[target]);
                    }
                    *next += 1;
                    continue;
                }
                if low[*node] == *number {
                    let first = open.iter().rposition(|&other| other as usize == *node).unwrap_or(0);
                    open[first..].iter().for_each(|&member| component[member as usize] = *number);
                    order.extend(open.drain(first..));
                }
                calls.pop();
            }
        }
        (component, order)
    }
}

/// Nodes that wait for their turn, each at most once.
pub(super) struct Worklist {
    queue: VecDeque<u32>,
    is_waiting: Vec<bool>,
    turns: usize,
}

impl Worklist {
    pub fn new(node_count: usize) -> Self {
        Self { queue: VecDeque::new(), is_waiting: vec![false; node_count], turns: 0 }
    }

    /// One with the nodes whose `sets` are not empty.
    pub fn of(sets: &[Set]) -> Self {
        let mut list = Self::new(sets.len());
        (0..sets.len()).filter(|&node| sets[node] != Set::FALSE).for_each(|node| list.push(node));
        list
    }

    #[inline]
    pub fn push(&mut self, node: usize) {
        if !std::mem::replace(&mut self.is_waiting[node], true) {
            self.queue.push_back(node as u32);
        }
    }

    #[inline]
    pub fn pop(&mut self, limits: &Limits) -> Result<Option<usize>> {
        self.turns += 1;
        limits.tick(self.turns)?;
        Ok(self.queue.pop_front().map(|node| node as usize).inspect(|&node| self.is_waiting[node] = false))
    }
}

/// A breadth-first search that remembers its ways.
pub(super) struct Ways {
    /// By node that was found: the node and the edge by which. The start has itself.
    arrivals: hashbrown::HashMap<usize, (usize, usize)>,
    start: usize,
}

impl Ways {
    pub fn from(start: usize) -> Self {
        Self { arrivals: [(start, (start, 0))].into(), start }
    }

    /// The nodes that are first found from those of `layer`, by the edges that are `usable`.
    pub fn next_layer(
        &mut self,
        graph: &Digraph,
        layer: &[usize],
        usable: impl Fn(usize) -> bool,
    ) -> Vec<usize> {
        let mut next = Vec::new();
        for &node in layer {
            for edge in graph.span(node).filter(|&edge| usable(edge)) {
                let target = graph.edges[edge].target as usize;
                next.extend(self.arrivals.try_insert(target, (node, edge)).is_ok().then_some(target));
            }
        }
        next
    }

    /// The edges that lead to a `node` which was found.
    pub fn to(&self, mut node: usize) -> Vec<usize> {
        let mut edges = Vec::new();
        while node != self.start {
            let (source, edge) = self.arrivals[&node];
            edges.push(edge);
            node = source;
        }
        edges.reverse();
        edges
    }

    /// The fewest `usable` edges from `start` of which the last is `wanted`.
    pub fn shortest(
        graph: &Digraph,
        start: usize,
        usable: impl Fn(usize) -> bool,
        wanted: impl Fn(usize) -> bool,
    ) -> Option<Vec<usize>> {
        let (mut ways, mut layer) = (Self::from(start), vec![start]);
        while !layer.is_empty() {
            let mut edges = layer.iter().flat_map(|&node| graph.span(node).map(move |edge| (node, edge)));
            if let Some((node, last)) = edges.find(|&(_, edge)| usable(edge) && wanted(edge)) {
                return Some([ways.to(node), vec![last]].concat());
            }
            layer = ways.next_layer(graph, &layer, &usable);
        }
        None
    }
}
