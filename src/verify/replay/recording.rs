//! Keeping the events of a log, or just enough of them to cover the same transitions.
//!
//! A *certain* move takes each product to a single state. All runs along the log pass through that, so the
//! certain moves cut the log into segments, and what a segment covers depends only on its moves and on the
//! node where it starts. A cycle of segments that have all occurred before can thus be left out. What
//! remains is a trace of the same products, and its length is bounded by the model and not by the log.

use hashbrown::{HashMap, HashSet};

use super::follower::{Edge, NodeId};
use crate::model::walker::Move;
use crate::model::{Action, StateGraph};
use crate::{Limit, Result};

/// Which events of its logs a [`Replay`](super::Replay) keeps.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Keep {
    /// None, so that memory does not depend on the logs.
    #[default]
    Nothing,
    /// As many as it takes to measure their coverage. Most repetitions are dropped.
    ForCoverage,
    /// All, so that the logs can also become tests.
    All,
}

/// `None` is quiescence.
pub(crate) type Trace = Vec<Option<Action>>;

pub(super) struct Recording {
    keep: Keep,
    /// The events that other logs have kept, which count towards the limit.
    earlier: usize,
    /// What is certain to be kept.
    kept: Trace,
    /// The moves since then: known segments without a cycle, and then the segment that is under way.
    pending: Vec<Move>,
    /// Where each of those segments starts: at which node, and at which position in `pending`.
    starts: Vec<(NodeId, usize)>,
    /// The position of each node in `starts`.
    positions: HashMap<NodeId, usize>,
    /// By the node where they start.
    segments: HashMap<NodeId, HashSet<Vec<Move>>>,
}

impl Recording {
    pub fn new(keep: Keep, earlier: usize) -> Self {
        let (kept, pending, starts, positions, segments) = Default::default();
        Self { keep, earlier, kept, pending, starts, positions, segments }
    }

    fn len(&self) -> usize {
        self.earlier + self.kept.len() + self.pending.len()
    }

    #[inline]
    pub fn add(&mut self, next: Move, edge: Edge, graph: &StateGraph) {
        if self.keep == Keep::Nothing || self.len() > Limit::KeptEvents.most() {
            return;
        }
        self.pending.push(next);
        if self.keep == Keep::ForCoverage && edge.is_certain {
            self.end_segment(edge.target, graph);
        }
    }

    fn end_segment(&mut self, end: NodeId, graph: &StateGraph) {
        let is_known = self.starts.last().is_some_and(|&(start, at)| {
            let (known, moves) = (self.segments.entry(start).or_default(), &self.pending[at..]);
            known.contains(moves) || !known.insert(moves.into())
        });
        if !is_known {
            self.keep_pending(graph);
        }
        match self.positions.get(&end) {
            Some(&cycle) => {
                self.pending.truncate(self.starts[cycle].1);
                self.drop_starts(cycle + 1);
            }
            None => {
                self.positions.insert(end, self.starts.len());
                self.starts.push((end, self.pending.len()));
            }
        }
    }

    fn drop_starts(&mut self, first: usize) {
        for (node, _) in self.starts.drain(first..) {
            self.positions.remove(&node);
        }
    }

    fn keep_pending(&mut self, graph: &StateGraph) {
        self.kept.extend(self.pending.drain(..).map(|next| next.map(|action| graph.action(action).clone())));
        self.drop_starts(0);
    }

    /// Must be called before the nodes and the actions are numbered anew.
    pub fn forget_nodes(&mut self, graph: &StateGraph) {
        self.keep_pending(graph);
        self.segments.clear();
    }

    /// Fails if there was too much to keep.
    pub fn finish(mut self, graph: &StateGraph) -> Result<Trace> {
        Limit::KeptEvents.check(self.len())?;
        self.keep_pending(graph);
        Ok(self.kept)
    }
}
