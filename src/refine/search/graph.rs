//! Transitions in flat arrays, sorted by source and then by label.

use prefetch_index::prefetch_index;

use crate::huge_pages;
use crate::tuning::{SCATTERED_EDGES, STATES_IN_A_BUCKET};

pub(crate) type State = u32;
/// An action's position in the alphabet that both sides share.
pub(crate) type Label = u32;

pub(crate) const TAU: Label = 0;
/// Stands for no state, node or subset.
pub(crate) const ABSENT: u32 = u32::MAX;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Edge<G> {
    pub label: Label,
    pub target: State,
    pub guard: G,
}

impl Edge<()> {
    pub fn plain(label: Label, target: State) -> Self {
        Self { label, target, guard: () }
    }

    pub fn guarded(self, guard: u32) -> Edge<u32> {
        Edge { label: self.label, target: self.target, guard }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Graph<G> {
    starts: Vec<u32>,
    edges: Vec<Edge<G>>,
}

impl<G: Copy + Default + Ord> Graph<G> {
    pub fn new(states: usize, edges: impl Iterator<Item = (State, Edge<G>)> + Clone) -> Self {
        let mut graph =
            Self::in_order(states, edges.clone()).unwrap_or_else(|| Self::by_source(states, edges));
        for span in graph.starts.windows(2) {
            sort_by_label(&mut graph.edges[span[0] as usize..span[1] as usize]);
        }
        graph
    }

    /// One pass is enough if the edges come by source, as most do.
    fn in_order(states: usize, mut edges: impl Iterator<Item = (State, Edge<G>)>) -> Option<Self> {
        let (mut kept, mut starts) = (Vec::new(), vec![0; states + 1]);
        huge_pages::reserve(&mut kept, edges.size_hint().1.unwrap_or(0));
        let mut last = 0;
        edges.try_for_each(|(source, edge)| {
            kept.push(edge);
            starts[source as usize + 1] = kept.len() as u32;
            (std::mem::replace(&mut last, source) <= source).then_some(())
        })?;
        for state in 0..states {
            starts[state + 1] = starts[state + 1].max(starts[state]);
        }
        kept.shrink_to_fit();
        Some(Self { starts, edges: kept })
    }

    /// A counting sort.
    fn by_source(states: usize, edges: impl Iterator<Item = (State, Edge<G>)> + Clone) -> Self {
        let mut starts = vec![0_u32; states + 2];
        let (mut jumps, mut last) = (0, 0);
        edges.clone().for_each(|(source, _)| {
            starts[source as usize + 2] += 1;
            jumps += usize::from(
                std::mem::replace(&mut last, source).abs_diff(source) as usize > STATES_IN_A_BUCKET,
            );
        });
        for state in 2..starts.len() {
            starts[state] += starts[state - 1];
        }
        let (mut sorted, count) = (Vec::new(), starts[states + 1] as usize);
        huge_pages::reserve(&mut sorted, count);
        sorted.resize(count, Edge::default());
        if jumps > SCATTERED_EDGES {
            place_by_buckets(&mut sorted, &mut starts[1..], edges);
        } else {
            edges.for_each(|(source, edge)| sorted[take(&mut starts[source as usize + 1])] = edge);
        }
        starts.pop();
        Self { starts, edges: sorted }
    }

    /// The same graph with each edge once.
    pub fn deduplicated(mut self) -> Self {
        let (mut kept, mut start) = (0, 0);
        for state in 0..self.states() {
            let (first, end) = (kept, self.starts[state + 1] as usize);
            self.edges[start..end].sort_unstable();
            for at in start..end {
                if kept == first || self.edges[kept - 1] != self.edges[at] {
                    self.edges[kept] = self.edges[at];
                    kept += 1;
                }
            }
            (self.starts[state + 1], start) = (kept as u32, end);
        }
        self.edges.truncate(kept);
        self
    }

    /// The same graph with each edge turned around.
    pub fn reversed(&self) -> Self {
        Self::new(
            self.states(),
            self.all().map(|(source, edge)| (edge.target, Edge { target: source, ..edge })),
        )
    }

    pub fn states(&self) -> usize {
        self.starts.len() - 1
    }

    /// States and edges together.
    pub fn size(&self) -> usize {
        self.states() + self.edges.len()
    }

    pub fn all(&self) -> impl Iterator<Item = (State, Edge<G>)> + Clone {
        (0..self.states() as State).flat_map(|state| self.edges(state).iter().map(move |&edge| (state, edge)))
    }

    #[inline]
    pub fn edges(&self, state: State) -> &[Edge<G>] {
        &self.edges[self.starts[state as usize] as usize..self.starts[state as usize + 1] as usize]
    }

    /// Prefetches where the edges of `state` are.
    #[inline]
    pub fn prefetch_state(&self, state: State) {
        prefetch_index(&self.starts, state as usize);
    }

    /// Prefetches the first and the last edge of `state`.
    #[inline]
    pub fn prefetch_edges(&self, state: State) {
        prefetch_index(&self.edges, self.starts[state as usize] as usize);
        prefetch_index(&self.edges, (self.starts[state as usize + 1] as usize).wrapping_sub(1));
    }

    pub fn is_deterministic(&self) -> bool {
        (0..self.states() as State).all(|state| self.edges(state).is_sorted_by(|a, b| a.label < b.label))
    }
}

/// The edges with `label` at the start of `edges`.
#[inline]
pub(crate) fn leading<G>(edges: &[Edge<G>], label: Label) -> &[Edge<G>] {
    &edges[..edges.iter().take_while(|edge| edge.label == label).count()]
}

/// A stable sort. Few edges are each put at their rank, which takes no branch that could be mispredicted.
#[inline]
fn sort_by_label<G: Copy + Default>(edges: &mut [Edge<G>]) {
    const FEW: usize = 16;
    if edges.len() < 3 || edges.len() > FEW || edges.iter().fold(0, |all, edge| all | edge.label) >> 24 != 0 {
        return edges.sort_by_key(|edge| edge.label);
    }
    let (mut keys, mut ranks, mut copy) = ([0; FEW], [0_u32; FEW], [Edge::default(); FEW]);
    for (at, edge) in edges.iter().enumerate() {
        (keys[at], copy[at]) = ((edge.label as usize * FEW + at) as i32, *edge);
    }
    for &key in &keys[..edges.len()] {
        for (rank, &own) in ranks.iter_mut().zip(&keys) {
            *rank += u32::from(key < own);
        }
    }
    for (&rank, &edge) in ranks.iter().zip(&copy[..edges.len()]) {
        edges[rank as usize] = edge;
    }
}

/// The next free position, which is then taken.
#[inline]
fn take(next: &mut u32) -> usize {
    *next += 1;
    *next as usize - 1
}

/// Moves each edge to its source's `next` position, by way of that source's bucket.
fn place_by_buckets<G: Copy>(
    sorted: &mut [Edge<G>],
    next: &mut [u32],
    edges: impl Iterator<Item = (State, Edge<G>)>,
) {
    let mut ends: Vec<_> = next.iter().copied().step_by(STATES_IN_A_BUCKET).collect();
    let (mut offsets, mut copy) = (vec![0_u16; sorted.len()], Vec::new());
    edges.for_each(|(source, edge)| {
        let at = take(&mut ends[source as usize / STATES_IN_A_BUCKET]);
        (sorted[at], offsets[at]) = (edge, (source as usize % STATES_IN_A_BUCKET) as u16);
    });
    for (next, end) in next.chunks_mut(STATES_IN_A_BUCKET).zip(ends) {
        let span = next[0] as usize..end as usize;
        sorted[span.clone()].clone_into(&mut copy);
        for (&edge, &offset) in copy.iter().zip(&offsets[span]) {
            sorted[take(&mut next[offset as usize])] = edge;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn edges_in_any_order_come_out_by_source_and_label() {
        let mut random = fastrand::Rng::with_seed(1);
        for states in 1..40 {
            let edge = |target| (random.u32(..states), Edge::plain(random.u32(..3), target));
            let mut edges = Vec::from_iter((0..3 * states).map(edge));
            let graph = Graph::new(states as usize, edges.iter().copied());
            edges.sort_unstable();
            assert_eq!(Vec::from_iter(graph.all()), edges);
            assert_eq!(Vec::from_iter(Graph::new(states as usize, edges.iter().copied()).all()), edges);
        }
    }
}
