//! An order of slots and features that keeps the diagrams small.
//!
//! A diagram is narrow at a level if little is known above it that matters below it. So the cost of an order is
//! taken from its *vertex separation*: at each cut, the bits above it that share an edge with something below. An
//! item that all others depend on then counts once if it comes first. If it comes last, the diagram must remember
//! which of its values are still possible, which takes a bit for each value.
//!
//! Several orders are made greedily and by FORCE (Aloul, Markov and Sakallah, 2003), and the best is improved by
//! moving single items.

use crate::distinct::once_each;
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

    /// Orders of the items that have bits, from the root to the leaves, and the most promising first. Some items are
    /// the `first_to_change` in a run.
    pub fn orders(&self, first_to_change: &[usize]) -> Vec<Vec<usize>> {
        let hubs = self.hubs();
        if hubs.is_empty() {
            let mut random = fastrand::Rng::with_seed(0);
            let first = self.first_order(&mut random);
            let size = first.len() + self.edges.iter().map(Vec::len).sum::<usize>();
            let trials = (tuning::WORK_ON_AN_ORDER / size.max(1)).min(first.len() * self.edges.len());
            return self.both_ways(self.improved(first, trials, &mut random), first_to_change).into();
        }
        // Hubs pull all other items together, and so hide how those are best ordered.
        let mut bits = self.bits.clone();
        let hub_bits = hubs.iter().map(|&hub| std::mem::take(&mut bits[hub])).sum::<usize>();
        let others = Self::new(bits, self.edges.clone()).orders(first_to_change);
        // Above the others, they make all events start at the root, which leaves saturation no gain. Below them,
        // the diagram may have to remember each set of their values.
        let with_hubs =
            |others: &[usize], at_leaves| if at_leaves { [others, &hubs] } else { [&hubs, others] }.concat();
        let are_small = hub_bits <= tuning::BITS_OF_HUBS_AT_THE_LEAVES;
        vec![with_hubs(&others[0], are_small), with_hubs(&others[0], !are_small), with_hubs(&others[1], true)]
    }

    /// The cheapest of several orders that are quickly made.
    fn first_order(&self, random: &mut fastrand::Rng) -> Vec<usize> {
        let items = Vec::from_iter((0..self.bits.len()).filter(|&item| self.bits[item] > 0));
        if self.edges.is_empty() {
            return items;
        }
        let (mut candidates, mut start) = (vec![items.clone()], items[0]);
        for round in 0..tuning::GREEDY_ORDERS.min(items.len()) {
            let order = self.grown_from(start, &items);
            // The last item of an order is likely to be at an end of the graph.
            start = if round % 2 == 0 { order[order.len() - 1] } else { items[random.usize(..items.len())] };
            candidates.push(order);
        }
        let forced = candidates.iter().map(|order| force_order(order.clone(), self.bits.len(), &self.edges));
        candidates.extend(Vec::from_iter(forced));
        candidates.extend(candidates.clone().into_iter().map(|order| order.into_iter().rev().collect()));

        candidates.into_iter().min_by_key(|order| self.cost(order)).unwrap_or(items)
    }

    /// The items that share an edge with a third of all, and with more than twice as many as is usual.
    fn hubs(&self) -> Vec<usize> {
        let neighbours = |item| once_each(self.tight_edges(item).flat_map(|edge| &self.edges[edge])).count();
        let degrees = Vec::from_iter((0..self.bits.len()).map(neighbours));
        let mut sorted = Vec::from_iter(degrees.iter().copied().filter(|&degree| degree > 0));
        sorted.sort_unstable();
        let usual = sorted.get(sorted.len() / 2).map_or(0, |median| (2 * median).max(sorted.len() / 3));
        (0..self.bits.len()).filter(|&item| degrees[item] > usual).collect()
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

    /// Moves random items beside a neighbour, where that lowers the cost.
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
                cost if cost < least => least = cost,
                _ => {
                    order.remove(to);
                    order.insert(from, item);
                }
            }
        }
        order
    }

    /// The edges of `item` that have few items. A step that reads or resets many rarely ties their values together.
    fn tight_edges(&self, item: usize) -> impl Iterator<Item = usize> {
        self.incident[item]
            .iter()
            .copied()
            .filter(|&edge| self.edges[edge].len() <= tuning::ITEMS_OF_A_TIGHT_EDGE)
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
            let widen = |(first, last): (usize, usize), edge: usize| {
                (first.min(spans[edge].0), last.max(spans[edge].1))
            };
            let (first, last) = self.tight_edges(item).fold((position, position), widen);
            let bits = self.bits[item] as i64;
            above[position] += bits;
            above[last] -= bits;
            below[first] += bits;
            below[position] -= bits;
        }
        let (mut widths, mut cost) = ((0_i64, 0_i64), 0);
        for changes in above.into_iter().zip(below) {
            widths = (widths.0 + changes.0, widths.1 + changes.1);
            cost += widths.0.min(1 << widths.1.min(30)).pow(2) as u64;
        }
        let lengths =
            self.edges.iter().zip(spans).map(|(edge, (first, last))| 4 * (last - first) / (edge.len() - 1));
        2 * cost + lengths.sum::<usize>() as u64
    }

    /// The order and its reverse. That comes first if it costs about the same, and has the items nearer the leaves that
    /// are the `first_to_change`. Saturation works from the leaves up, and is quickest if the model's activity does too.
    fn both_ways(&self, order: Vec<usize>, first_to_change: &[usize]) -> [Vec<usize>; 2] {
        let reversed = Vec::from_iter(order.iter().rev().copied());
        let depth = |order: &[usize]| {
            (0..order.len()).filter(|&at| first_to_change.binary_search(&order[at]).is_ok()).sum::<usize>()
        };
        let is_better = self.cost(&reversed) <= self.cost(&order) * 5 / 4 && depth(&reversed) > depth(&order);
        if is_better { [reversed, order] } else { [order, reversed] }
    }
}
