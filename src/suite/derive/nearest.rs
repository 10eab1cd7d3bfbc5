//! The arcs of a postman's graph that have items, nearest first.
//!
//! This is Dijkstra's algorithm from the hub. Arcs leave the heap in the order of the penalty and then the
//! length of the path that they end, so the first arc into a node ends a best path to it.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::suite::postman::{Graph, HUB};

/// The order of the fields is that of their importance.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct PathEnd {
    penalty: usize,
    length: usize,
    arc: u32,
}

pub(super) struct NearestFirst<'g, P> {
    graph: &'g Graph,
    /// Gives the penalty of an arc.
    penalty: P,
    /// By node: the last arc of a best path to it.
    entered: Vec<Option<u32>>,
    heap: BinaryHeap<Reverse<PathEnd>>,
}

impl<'g, P: Fn(u32) -> usize> NearestFirst<'g, P> {
    pub fn new(graph: &'g Graph, penalty: P) -> Self {
        let reset = PathEnd::default();
        Self { graph, penalty, entered: vec![None; graph.node_count()], heap: [Reverse(reset)].into() }
    }

    /// The arcs of a best path that ends with `arc`, which has been given out.
    pub fn path_to(&self, arc: u32) -> Vec<u32> {
        let before = |&arc: &u32| self.entered[self.graph.arc(arc).from as usize];
        let mut path = Vec::from_iter(std::iter::successors(Some(arc), before));
        path.reverse();
        path
    }

    /// The path to the next arc with items. It is empty if there is none.
    pub fn next_path(&mut self) -> Vec<u32> {
        self.next().map_or_else(Vec::new, |arc| self.path_to(arc))
    }

    fn enter(&mut self, end: PathEnd) {
        let (graph, node) = (self.graph, self.graph.arc(end.arc).to);
        if node == HUB || self.entered[node as usize].is_some() {
            return;
        }
        self.entered[node as usize] = Some(end.arc);
        for arc in graph.leaving(node) {
            if self.entered[graph.arc(arc).to as usize].is_none() || !graph.items(arc).is_empty() {
                let penalty = end.penalty + (self.penalty)(arc);
                let length = end.length + usize::from(graph.arc(arc).cost);
                self.heap.push(Reverse(PathEnd { penalty, length, arc }));
            }
        }
    }
}

impl<P: Fn(u32) -> usize> Iterator for NearestFirst<'_, P> {
    type Item = u32;

    fn next(&mut self) -> Option<u32> {
        while let Some(Reverse(end)) = self.heap.pop() {
            self.enter(end);
            if !self.graph.items(end.arc).is_empty() {
                return Some(end.arc);
            }
        }
        None
    }
}
