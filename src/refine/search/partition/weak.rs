//! Weak bisimilarity, by splitting against one block at a time (Kanellakis and Smolka, 1990).
//!
//! The graph of weak steps can have the square of the states as edges, so it is never built. For a *splitter*,
//! a backward search finds the states that reach it silently, and one more for each label those that reach it
//! by that label. Each of these sets splits every block. A block is a splitter again whenever it has shrunk.
//!
//! At first a round takes all splitters, which parts two states by a formula of least depth. But where each
//! round takes a few states off a large block, that is quadratic. So after a budget of steps, a round takes
//! just the smallest splitter, and a large block is not used until the small ones are done with it.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use super::Partition;
use crate::refine::search::closure::Closure;
use crate::refine::search::graph::{Graph, State, TAU};
use crate::{Limits, Result, tuning};

struct Refinement {
    partition: Partition,
    /// Blocks with the size that they had when they were added. One that has shrunk since is there twice.
    splitters: BinaryHeap<Reverse<(usize, u32)>>,
    round: u32,
    steps: usize,
}

impl Partition {
    /// Refines until nothing changes, or until the two states `apart` are in different blocks.
    pub fn weak(graph: &Graph<()>, apart: Option<[State; 2]>, limits: &Limits) -> Result<Self> {
        let (backwards, mut closure) = (graph.reversed(), Closure::new(graph.states()));
        let splitters = [Reverse((graph.states(), 0))].into();
        let mut work = Refinement { partition: Self::whole(graph.states()), splitters, round: 0, steps: 0 };
        let budget = tuning::PASSES_OF_WHOLE_ROUNDS * graph.size();
        let labels = graph.all().map(|(_, edge)| edge.label as usize + 1).max().unwrap_or(0);
        let (mut sources, mut found) = (vec![Vec::new(); labels], Vec::new());
        while !work.splitters.is_empty() && !work.partition.are_parted(apart) {
            work.round += 1;
            let most = if work.steps < budget { usize::MAX } else { 1 };
            let splitters = Vec::from_iter(std::iter::from_fn(|| work.next_splitter()).take(most));
            for span in splitters {
                let reaching = closure.of(&backwards, work.partition.members[span].iter().copied());
                for edge in reaching.iter().flat_map(|&state| backwards.edges(state)) {
                    if edge.label != TAU {
                        let sources = &mut sources[edge.label as usize];
                        found.extend(sources.is_empty().then_some(edge.label));
                        sources.push(edge.target);
                    }
                }
                work.split_off(reaching, limits)?;
                for label in found.drain(..) {
                    work.split_off(closure.of(&backwards, sources[label as usize].drain(..)), limits)?;
                }
            }
        }
        Ok(work.partition)
    }
}

impl Refinement {
    fn next_splitter(&mut self) -> Option<Range<usize>> {
        let is_current = |&(size, block): &(usize, u32)| self.partition.span(block).len() == size;
        let (_, block) = std::iter::from_fn(|| Some(self.splitters.pop()?.0)).find(is_current)?;
        Some(self.partition.span(block))
    }

    /// Parts `states` from all others.
    fn split_off(&mut self, states: &[State], limits: &Limits) -> Result<()> {
        let Self { partition, splitters, .. } = self;
        for &state in states {
            self.steps += 1;
            limits.tick(self.steps)?;
            partition.mark(state);
        }
        while let Some(block) = partition.touched.pop() {
            let (marked, new) = (partition.marked(block), partition.len());
            partition.split(
                block,
                &[(partition.span(block).start..marked.start, 0), (marked, 0)],
                self.round,
            );
            if partition.len() > new {
                splitters.extend([block, new as u32].map(|part| Reverse((partition.span(part).len(), part))));
            }
        }
        Ok(())
    }
}
