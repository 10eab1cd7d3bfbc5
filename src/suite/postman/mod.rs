//! Short closed walks that collect items from the arcs of a directed graph.
//!
//! If each item lies on one arc and those arcs hang together, this is the directed Chinese postman
//! problem, which a minimum-cost flow solves exactly (Edmonds and Johnson, 1973). Otherwise it is
//! the generalised rural postman problem, which is NP-hard: greedy walks then choose the arcs, and
//! the flow joins them anew for as long as that shortens the tour.

mod flow;
mod graph;
mod greedy;
mod join;

pub(super) use graph::{Graph, HUB};

use fastrand::Rng;

use crate::{Limits, Result, tuning};
use greedy::{Tree, Walk};

pub(super) struct Postman<'a> {
    pub graph: &'a Graph,
    /// Bounds the cost between leaving the hub and returning to it.
    pub longest: Option<usize>,
    /// About how many arcs the search for a better tour may look at.
    pub effort: usize,
    pub random: &'a mut Rng,
    pub limits: &'a Limits,
}

impl Postman<'_> {
    /// The arcs of a closed walk from the hub that collects every item within reach.
    pub fn tour(&mut self) -> Result<Vec<u32>> {
        let (graph, tree) = (self.graph, Tree::new(self.graph));
        let free = self.unbounded(&tree)?;
        let Some(longest) = self.longest else { return Ok(free) };
        let mut best = Walk::new(graph, &tree, longest).following(&free).finish(None, self.limits)?;
        for start in 0..self.starts(4) {
            let random = (start > 0).then_some(&mut *self.random);
            let walk = Walk::new(graph, &tree, longest).finish(random, self.limits)?;
            best = std::cmp::min_by_key(best, walk, |tour| graph.cost(tour));
        }
        Ok(best)
    }

    /// How many attempts the effort allows, if each looks at every arc `passes` times.
    fn starts(&self, passes: usize) -> usize {
        (self.effort / passes / self.graph.arcs.len()).clamp(1, tuning::MOST_GREEDY_WALKS)
    }

    /// A tour that pays no heed to `longest`.
    fn unbounded(&mut self, tree: &Tree) -> Result<Vec<u32>> {
        let graph = self.graph;
        let all: Vec<_> = (0..graph.arcs.len() as u32).collect();
        let arcs_by_item = graph.tally(&all);
        let has_several_items = arcs_by_item.len() > 1;
        let mut best = None;
        if has_several_items && arcs_by_item.iter().all(|&count| count == 1) {
            let required: Vec<_> = all.into_iter().filter(|&arc| !graph.items(arc).is_empty()).collect();
            let joined = join::tour(graph, &required, self.limits)?;
            if joined.is_optimal {
                return Ok(joined.arcs);
            }
            best = Some(joined.arcs);
        }
        let starts = if has_several_items { self.starts(40) } else { 1 };
        for start in 0..starts {
            let random = (start > 0).then_some(&mut *self.random);
            let mut tour = Walk::new(graph, tree, usize::MAX).finish(random, self.limits)?;
            while has_several_items && graph.arcs.len() < self.effort {
                let joined = join::tour(graph, &self.essential(&tour), self.limits)?.arcs;
                if graph.cost(&joined) >= graph.cost(&tour) {
                    break;
                }
                tour = joined;
            }
            best = best.into_iter().chain([tour]).min_by_key(|tour| graph.cost(tour));
        }
        Ok(best.unwrap_or_default())
    }

    /// Some arcs of `tour` that have all its items, and of which none can be spared.
    fn essential(&mut self, tour: &[u32]) -> Vec<u32> {
        let mut arcs = tour.to_vec();
        arcs.sort_unstable();
        arcs.dedup();
        self.random.shuffle(&mut arcs);
        let mut counts = self.graph.tally(&arcs);
        let mut needed = Vec::new();
        for arc in arcs {
            let items = self.graph.items(arc);
            if items.iter().any(|&item| counts[item as usize] == 1) {
                needed.push(arc);
            } else {
                for &item in items {
                    counts[item as usize] -= 1;
                }
            }
        }
        needed
    }
}
