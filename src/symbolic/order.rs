//! An order of slots and features that keeps the diagrams small.
//!
//! A diagram is narrow at a level if little is known above it that matters below it. So the cost of an order is
//! taken from its *vertex separation*: at each cut, the bits on one side that share an edge with the other. An
//! item that all others depend on then counts once, and not once for each edge.
//!
//! Several orders are made greedily and by FORCE (Aloul, Markov and Sakallah, 2003), and the best is improved by
//! moving single items.

use crate::features::bdd::force_order;
use crate::tuning;

/// Items that are to be ordered, and the groups of them that depend on each other.
pub(super) struct Hypergraph {
    /// By item.
    bits: Vec<usize>,
    edges: Vec<Vec<usize>>,
    /// By item: its edges.
    incident: Vec<Vec<usize>>,
}

impl Hypergraph {
    pub fn new(bits: Vec<usize>, mut edges: Vec<Vec<usize>>) -> Self {
        for edge in &mut edges {
            edge.retain(|&item| bits[item] > 0);
            edge.sort_unstable();
            edge.dedup();
        }
        // An edge with most of the items is as long in every order.
        edges.retain(|edge| (2..=tuning::ITEMS_OF_A_TELLING_EDGE).contains(&edge.len()));
        edges.sort_unstable();
        edges.dedup();
        let mut incident = vec![Vec::new(); bits.len()];
        for (at, edge) in edges.iter().enumerate() {
            edge.iter().for_each(|&item| incident[item].push(at));
        }
        Self { bits, edges, incident }
    }

    /// The items that have bits, from the root to the leaves.
    pub fn order(&self) -> Vec<usize> {
        let items = Vec::from_iter((0..self.bits.len()).filter(|&item| self.bits[item] > 0));
        if self.edges.is_empty() {
            return items;
        }
        let size = items.len() + self.edges.iter().map(Vec::len).sum::<usize>();
        let trials = (tuning::WORK_ON_AN_ORDER / size).min(items.len().pow(2) * 4);
        let mut random = fastrand::Rng::with_seed(0);
        let mut candidates = vec![items.clone()];
        let mut start = items[0];
        for round in 0..tuning::GREEDY_ORDERS.min(items.len()) {
            let order = self.grown_from(start, &items);
            // The last item of an order is likely to be at an end of the graph.
            start = if round % 2 == 0 { order[order.len() - 1] } else { items[random.usize(..items.len())] };
            candidates.push(order);
        }
        let forced = candidates.iter().map(|order| force_order(order.clone(), self.bits.len(), &self.edges));
        let candidates = [Vec::from_iter(forced), candidates].concat();
        let best = candidates.into_iter().min_by_key(|order| self.cost(order)).unwrap_or(items);
        self.oriented(self.improved(best, trials, &mut random))
    }

    /// Starts with one item, and always adds the one that is most firmly tied to those before it.
    fn grown_from(&self, start: usize, items: &[usize]) -> Vec<usize> {
        let weight = |edge: usize| 1.0 / (self.edges[edge].len() - 1).pow(2) as f64;
        let tie_to_all = |item: usize| {
            self.incident[item].iter().map(|&it| weight(it) * (self.edges[it].len() - 1) as f64).sum::<f64>()
        };
        let whole = Vec::from_iter((0..self.bits.len()).map(tie_to_all));
        let (mut share, mut left, mut order) = (vec![0.0_f64; self.bits.len()], items.to_vec(), Vec::new());
        share[start] = 1.0;
        while let Some(at) = (0..left.len()).rev().max_by(|&a, &b| share[left[a]].total_cmp(&share[left[b]]))
        {
            let item = left.remove(at);
            order.push(item);
            for &edge in &self.incident[item] {
                self.edges[edge].iter().for_each(|&other| share[other] += weight(edge) / whole[other]);
            }
        }
        order
    }

    /// Moves random items beside a neighbour, as long as that costs nothing.
    fn improved(&self, mut order: Vec<usize>, trials: usize, random: &mut fastrand::Rng) -> Vec<usize> {
        let mut least = self.cost(&order);
        for _ in 0..trials {
            let edge = &self.edges[random.usize(..self.edges.len())];
            let [item, neighbour] = [(); 2].map(|()| edge[random.usize(..edge.len())]);
            let position = |item| order.iter().position(|&other| other == item).unwrap_or(0);
            let (from, to) = (position(item), position(neighbour));
            order.remove(from);
            order.insert(to, item);
            match self.cost(&order) {
                cost if cost <= least => least = cost,
                _ => {
                    order.remove(to);
                    order.insert(from, item);
                }
            }
        }
        order
    }

    /// The first and the last position of each edge.
    fn spans(&self, order: &[usize]) -> Vec<(usize, usize)> {
        let mut positions = vec![0; self.bits.len()];
        for (position, &item) in order.iter().enumerate() {
            positions[item] = position;
        }
        let widen = |(first, last): (usize, usize), &item: &usize| {
            (first.min(positions[item]), last.max(positions[item]))
        };
        self.edges.iter().map(|edge| edge.iter().fold((usize::MAX, 0), widen)).collect()
    }

    /// The squares of the separations at all cuts, and the lengths of the edges to break ties.
    fn cost(&self, order: &[usize]) -> u64 {
        let spans = self.spans(order);
        // How the bits change at each cut that are above it with a neighbour below, and the other way round.
        let (mut above, mut below) = (vec![0_i64; order.len()], vec![0_i64; order.len()]);
        for (position, &item) in order.iter().enumerate() {
            let widen = |(first, last): (usize, usize), &edge: &usize| {
                (first.min(spans[edge].0), last.max(spans[edge].1))
            };
            let (first, last) = self.incident[item].iter().fold((position, position), widen);
            let bits = self.bits[item] as i64;
            above[position] += bits;
            above[last] -= bits;
            below[first] += bits;
            below[position] -= bits;
        }
        let (mut widths, mut cost) = ((0, 0), 0);
        for changes in above.into_iter().zip(below) {
            widths = (widths.0 + changes.0, widths.1 + changes.1);
            cost += widths.0.min(widths.1).pow(2) as u64;
        }
        let lengths =
            self.edges.iter().zip(spans).map(|(edge, (first, last))| 4 * (last - first) / (edge.len() - 1));
        2 * cost + lengths.sum::<usize>() as u64
    }

    /// The order or its reverse. Saturation is quick if events start far from the root (Ciardo, Lüttgen and Yu, 2007).
    fn oriented(&self, mut order: Vec<usize>) -> Vec<usize> {
        let spans = self.spans(&order);
        let above = spans.iter().map(|&(first, _)| first).sum::<usize>();
        let below = spans.iter().map(|&(_, last)| order.len() - 1 - last).sum::<usize>();
        if below > above {
            order.reverse();
        }
        order
    }
}
