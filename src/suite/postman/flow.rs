//! The cheapest extra arcs that make a walk leave each node as often as it enters it.
//!
//! This is a minimum-cost flow by the primal-dual method. Potentials keep every reduced cost at or
//! above 0, and between their updates Dinic's algorithm fills the arcs whose reduced cost is 0.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::Graph;
use crate::{Limits, Result};

const UNSEEN: u32 = u32::MAX;

/// An arc of the residual graph: one of the graph's, forwards or backwards.
#[derive(Clone, Copy, Default)]
struct Residual {
    arc: u32,
    to: u32,
    cost: i8,
    backwards: bool,
}

pub(super) struct Network<'a> {
    graph: &'a Graph,
    residuals: Vec<Residual>,
    /// By node: where the residual arcs that leave it start.
    starts: Vec<usize>,
    flow: Vec<u32>,
    /// How much more often each node is entered than left.
    excess: Vec<i64>,
    potential: Vec<i64>,
}

impl<'a> Network<'a> {
    pub fn new(graph: &'a Graph) -> Self {
        let mut starts = vec![0; graph.node_count() + 1];
        for arc in &graph.arcs {
            starts[arc.from as usize] += 1;
            starts[arc.to as usize] += 1;
        }
        for node in 1..starts.len() {
            starts[node] += starts[node - 1];
        }
        let mut residuals = vec![Residual::default(); 2 * graph.arcs.len()];
        for (at, arc) in graph.arcs.iter().enumerate().rev() {
            for (from, to, backwards) in [(arc.from, arc.to, false), (arc.to, arc.from, true)] {
                starts[from as usize] -= 1;
                let cost = if backwards { -(arc.cost as i8) } else { arc.cost as i8 };
                residuals[starts[from as usize]] = Residual { arc: at as u32, to, cost, backwards };
            }
        }
        Self { graph, residuals, starts, flow: Vec::new(), excess: Vec::new(), potential: Vec::new() }
    }

    /// How often to take each arc, if each must be taken at least `required` times.
    pub fn balance(&mut self, required: &[u32], limits: &Limits) -> Result<Vec<u32>> {
        self.flow = vec![0; required.len()];
        self.excess = vec![0; self.graph.node_count()];
        self.potential = self.excess.clone();
        for (arc, &times) in self.graph.arcs.iter().zip(required) {
            self.excess[arc.to as usize] += i64::from(times);
            self.excess[arc.from as usize] -= i64::from(times);
        }
        while self.sources().next().is_some() {
            self.update_potentials();
            while self.fill() {
                limits.check()?;
            }
        }
        Ok(required.iter().zip(&self.flow).map(|(required, extra)| required + extra).collect())
    }

    fn sources(&self) -> impl Iterator<Item = usize> {
        (0..self.excess.len()).filter(|&node| self.excess[node] > 0)
    }

    /// The reduced cost of a residual arc that has room.
    fn reduced_cost(&self, from: usize, residual: Residual) -> Option<i64> {
        (!residual.backwards || self.flow[residual.arc as usize] > 0)
            .then(|| i64::from(residual.cost) + self.potential[from] - self.potential[residual.to as usize])
    }

    fn leaving(&self, node: usize) -> &[Residual] {
        &self.residuals[self.starts[node]..self.starts[node + 1]]
    }

    /// Gives every node a path of reduced cost 0 from its nearest source, by Dijkstra's algorithm.
    fn update_potentials(&mut self) {
        let mut distance = vec![i64::MAX; self.excess.len()];
        let mut heap: BinaryHeap<_> = self.sources().map(|node| Reverse((0, node))).collect();
        for node in self.sources() {
            distance[node] = 0;
        }
        while let Some(Reverse((far, node))) = heap.pop() {
            if far > distance[node] {
                continue;
            }
            for &residual in self.leaving(node) {
                let further =
                    self.reduced_cost(node, residual).map_or(i64::MAX, |reduced_cost| far + reduced_cost);
                if further < distance[residual.to as usize] {
                    distance[residual.to as usize] = further;
                    heap.push(Reverse((further, residual.to as usize)));
                }
            }
        }
        for (potential, far) in self.potential.iter_mut().zip(distance) {
            *potential += far;
        }
    }

    /// By node: the fewest residual arcs of reduced cost 0 that lead to it from a source.
    fn levels(&self) -> Vec<u32> {
        let (mut level, mut queue) = (vec![UNSEEN; self.excess.len()], Vec::from_iter(self.sources()));
        for &node in &queue {
            level[node] = 0;
        }
        let mut at = 0;
        while let Some(&node) = queue.get(at) {
            for &residual in self.leaving(node) {
                if level[residual.to as usize] == UNSEEN && self.reduced_cost(node, residual) == Some(0) {
                    level[residual.to as usize] = level[node] + 1;
                    queue.push(residual.to as usize);
                }
            }
            at += 1;
        }
        level
    }

    /// Sends a blocking flow along residual arcs of reduced cost 0, and says whether there was any.
    fn fill(&mut self) -> bool {
        let (level, mut next, mut sent) = (self.levels(), self.starts.clone(), false);
        for source in Vec::from_iter(self.sources()) {
            let mut path = vec![source];
            while self.excess[source] > 0
                && let Some(&node) = path.last()
            {
                if self.excess[node] < 0 {
                    let residuals: Vec<_> =
                        path[..path.len() - 1].iter().map(|&node| self.residuals[next[node]]).collect();
                    let usable = self.send(source, &residuals, node);
                    path.truncate(usable + 1);
                    sent = true;
                    continue;
                }
                let leads_on = |residual: &Residual| {
                    level[residual.to as usize] == level[node] + 1
                        && self.reduced_cost(node, *residual) == Some(0)
                };
                let rest = &self.residuals[next[node]..self.starts[node + 1]];
                next[node] += rest.iter().position(leads_on).unwrap_or(rest.len());
                if next[node] < self.starts[node + 1] {
                    path.push(self.residuals[next[node]].to as usize);
                } else {
                    path.pop();
                    if let Some(&before) = path.last() {
                        next[before] += 1;
                    }
                }
            }
        }
        sent
    }

    /// Sends as much as fits along `residuals`, and says how many of the first still have room.
    fn send(&mut self, source: usize, residuals: &[Residual], sink: usize) -> usize {
        let rooms = residuals
            .iter()
            .filter(|residual| residual.backwards)
            .map(|residual| i64::from(self.flow[residual.arc as usize]));
        let amount = rooms.fold(self.excess[source].min(-self.excess[sink]), i64::min);
        for residual in residuals {
            let flow = &mut self.flow[residual.arc as usize];
            *flow = if residual.backwards { *flow - amount as u32 } else { *flow + amount as u32 };
        }
        self.excess[source] -= amount;
        self.excess[sink] += amount;
        residuals
            .iter()
            .position(|residual| residual.backwards && self.flow[residual.arc as usize] == 0)
            .unwrap_or(residuals.len())
    }
}
