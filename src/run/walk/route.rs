//! Shortest ways between the nodes of an oracle.

use std::collections::VecDeque;

use hashbrown::HashMap;

use crate::model::walker::Move;
use crate::run::oracle::NodeId;

/// How a walk gets from one node to the next.
#[derive(Clone, Copy)]
pub(super) enum Hop {
    Make(Move),
    Reset,
}

/// Hops, each with the node that it leaves. The last comes first.
#[derive(Default)]
pub(super) struct Route(Vec<(NodeId, Hop)>);

impl Route {
    /// The next hop, if the route goes on from `node`. The system may have taken the walk elsewhere.
    #[inline]
    pub fn next_from(&mut self, node: NodeId) -> Option<Hop> {
        self.0.pop_if(|(source, _)| *source == node).map(|(_, hop)| hop)
    }

    /// The route with one more `hop`, from its `end`.
    pub fn followed_by(mut self, end: NodeId, hop: Hop) -> Self {
        self.0.insert(0, (end, hop));
        self
    }

    pub fn hops(&self) -> impl Iterator<Item = Hop> {
        self.0.iter().rev().map(|&(_, hop)| hop)
    }
}

/// A breadth-first search whose caller says which hops there are. Nodes come out in the order of their
/// distance, so the first hop into each is the last of a shortest route.
pub(super) struct BreadthFirst {
    start: NodeId,
    queue: VecDeque<NodeId>,
    entered_by: HashMap<NodeId, (NodeId, Hop)>,
}

impl BreadthFirst {
    pub fn new(start: NodeId) -> Self {
        Self { start, queue: VecDeque::from([start]), entered_by: HashMap::new() }
    }

    pub fn next_node(&mut self) -> Option<NodeId> {
        self.queue.pop_front()
    }

    pub fn add(&mut self, source: NodeId, hop: Hop, target: NodeId) {
        if target != self.start && self.entered_by.try_insert(target, (source, hop)).is_ok() {
            self.queue.push_back(target);
        }
    }

    /// How many nodes it has found besides the start.
    pub fn found(&self) -> usize {
        self.entered_by.len()
    }

    /// It is empty if `goal` was not found.
    pub fn route_to(&self, goal: NodeId) -> Route {
        let hops =
            std::iter::successors(self.entered_by.get(&goal), |(source, _)| self.entered_by.get(source));
        Route(hops.copied().collect())
    }
}
