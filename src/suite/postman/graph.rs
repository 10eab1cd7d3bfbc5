//! The postman's graph. It is strongly connected, since every node has an arc to the hub.

use std::ops::Range;

/// The node at which every test starts and ends. Its only arc is the first, and is the reset.
pub(crate) const HUB: u32 = 0;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Arc {
    pub from: u32,
    pub to: u32,
    /// 0 or 1.
    pub cost: u8,
    /// Where its items end in [`Graph::items`].
    end: u32,
}

/// Arcs in the order of their sources, each with distinct items. Items are numbered without gaps.
#[derive(Default)]
pub(crate) struct Graph {
    pub arcs: Vec<Arc>,
    /// By node: where its arcs end.
    ends: Vec<u32>,
    items: Vec<u32>,
    pub item_count: usize,
}

impl Graph {
    /// Adds an arc from the node that is being described.
    pub fn push(&mut self, to: u32, cost: u8, items: &[u32]) {
        self.items.extend(items);
        self.item_count = items.iter().fold(self.item_count, |count, &item| count.max(item as usize + 1));
        self.arcs.push(Arc { from: self.ends.len() as u32, to, cost, end: self.items.len() as u32 });
    }

    /// Goes on to describe the next node. Each but the hub must end with a free arc to the hub.
    pub fn end_node(&mut self) {
        self.ends.push(self.arcs.len() as u32);
    }

    pub fn node_count(&self) -> usize {
        self.ends.len()
    }

    pub fn arc(&self, arc: u32) -> Arc {
        self.arcs[arc as usize]
    }

    pub fn leaving(&self, node: u32) -> Range<u32> {
        node.checked_sub(1).map_or(0, |before| self.ends[before as usize])..self.ends[node as usize]
    }

    pub fn items(&self, arc: u32) -> &[u32] {
        let start = arc.checked_sub(1).map_or(0, |before| self.arc(before).end);
        &self.items[start as usize..self.arc(arc).end as usize]
    }

    pub fn cost(&self, arcs: &[u32]) -> usize {
        arcs.iter().map(|&arc| usize::from(self.arc(arc).cost)).sum()
    }

    /// On how many of `arcs` each item lies.
    pub(super) fn tally(&self, arcs: &[u32]) -> Vec<u32> {
        let mut counts = vec![0; self.item_count];
        for &item in arcs.iter().flat_map(|&arc| self.items(arc)) {
            counts[item as usize] += 1;
        }
        counts
    }
}
