//! Strong and branching bisimilarity on a plain LTS, by signature refinement (Blom and Orzan, 2003).
//!
//! A state's *signature* is the set of its steps, each as a label and the block of its target. Under
//! branching bisimilarity it includes those of the states that `tau` steps reach within its block.
//!
//! The invariant: bisimilar states are in one block. They then have equal signatures, so splitting by
//! signature keeps it. When no block splits, the partition is a bisimulation, and so the coarsest.
//!
//! A round looks only at states whose successors changed block, and the largest part of a block
//! keeps its number (Jacobs and Wißmann, 2023). So a long chain costs no more than its length.

use std::hash::BuildHasher;
use std::ops::Range;

use hashbrown::{DefaultHashBuilder, HashTable};

use super::check_size;
use super::graph::{ABSENT, Graph, State, TAU};
use super::lts::Lts;
use crate::{Limits, Result};

/// Its states are `members[start..end]`. Those from `dirty` on need a new signature.
struct Block {
    start: u32,
    dirty: u32,
    end: u32,
    /// The block that it was split from, and in which round.
    parent: u32,
    round: u32,
    /// That of the clean states, for those that reach them silently.
    signature: Box<[u64]>,
}

pub(crate) struct Partition {
    pub block_of: Vec<u32>,
    blocks: Vec<Block>,
    members: Vec<State>,
    /// By state: where it is in `members`.
    position: Vec<u32>,
    /// The blocks that have dirty states.
    touched: Vec<u32>,
}

/// The dirty states of one round, grouped by block and signature.
#[derive(Default)]
struct Groups {
    /// Signatures, back to back. An item is a label and a block, and the last is the own block.
    items: Vec<u64>,
    spans: Vec<Range<usize>>,
    table: HashTable<(u64, u32)>,
    hasher: DefaultHashBuilder,
    /// By state: its group.
    of: Vec<u32>,
}

impl Groups {
    fn signature(&self, group: u32) -> &[u64] {
        let span = &self.spans[group as usize];
        &self.items[span.start..span.end - 1]
    }

    fn intern(&mut self, keyed: &[u64]) -> u32 {
        let hash = self.hasher.hash_one(keyed);
        let same = |known: &(u64, u32)| {
            known.0 == hash && self.items[self.spans[known.1 as usize].clone()] == *keyed
        };
        if let Some(known) = self.table.find(hash, same) {
            return known.1;
        }
        let group = self.spans.len() as u32;
        self.spans.push(self.items.len()..self.items.len() + keyed.len());
        self.items.extend(keyed);
        self.table.insert_unique(hash, (hash, group), |known| known.0);
        group
    }
}

impl Partition {
    /// Refines until nothing changes, or until the two states `apart` are in different blocks.
    ///
    /// If `branching`, each `tau` edge must lead to a state with a smaller number.
    pub fn new(
        graph: &Graph<()>,
        branching: bool,
        apart: Option<[State; 2]>,
        limits: &Limits,
    ) -> Result<Self> {
        let states = graph.states() as u32;
        let mut partition = Self {
            block_of: vec![0; states as usize],
            blocks: vec![Block {
                start: 0,
                dirty: 0,
                end: states,
                parent: ABSENT,
                round: 0,
                signature: Box::default(),
            }],
            members: (0..states).collect(),
            position: (0..states).collect(),
            touched: vec![0],
        };
        let backwards = graph.reversed();
        let mut groups = Groups { of: vec![0; states as usize], ..Groups::default() };
        let (mut round, mut steps, mut signature) = (0, 0, Vec::new());
        while !partition.touched.is_empty() && apart.is_none_or(|states| partition.parted(states).is_none()) {
            round += 1;
            let touched = std::mem::take(&mut partition.touched);
            groups.table = HashTable::new();
            groups.items.clear();
            groups.spans.clear();
            for &block in &touched {
                let dirty = partition.dirty(block);
                if branching {
                    partition.rearrange(dirty.clone(), |state| state);
                }
                for at in dirty {
                    steps += 1;
                    limits.tick(steps)?;
                    check_size(limits, states as usize, groups.items.len() * 8)?;
                    let state = partition.members[at];
                    partition.write_signature(graph, branching, &groups, state, &mut signature);
                    groups.of[state as usize] = groups.intern(&signature);
                }
            }
            let first_new = partition.blocks.len();
            for block in touched {
                partition.split(block, &groups, round, branching);
            }
            partition.mark_predecessors(first_new, &backwards, branching);
        }
        Ok(partition)
    }

    pub fn len(&self) -> usize {
        self.blocks.len()
    }

    /// The round in which two states were parted, if they were.
    pub fn parted(&self, states: [State; 2]) -> Option<u32> {
        let ([mut a, mut b], mut round) = (states.map(|state| self.block_of[state as usize]), None);
        while a != b {
            let younger = &self.blocks[a.max(b) as usize];
            (a, b, round) = (a.min(b), younger.parent, Some(younger.round));
        }
        round
    }

    fn dirty(&self, block: u32) -> Range<usize> {
        let block = &self.blocks[block as usize];
        block.dirty as usize..block.end as usize
    }

    fn rearrange(&mut self, range: Range<usize>, key: impl Fn(State) -> u32) {
        self.members[range.clone()].sort_unstable_by_key(|&state| key(state));
        for at in range {
            self.position[self.members[at] as usize] = at as u32;
        }
    }

    /// Replaces `signature` with that of `state`, followed by its own block.
    fn write_signature(
        &self,
        graph: &Graph<()>,
        branching: bool,
        groups: &Groups,
        state: State,
        signature: &mut Vec<u64>,
    ) {
        let (own, mut inherited) = (self.block_of[state as usize], None);
        signature.clear();
        for edge in graph.edges(state) {
            let block = self.block_of[edge.target as usize];
            if !(branching && edge.label == TAU && block == own) {
                signature.push(u64::from(edge.label) << 32 | u64::from(block));
                continue;
            }
            let is_dirty = self.dirty(own).contains(&(self.position[edge.target as usize] as usize));
            let group = is_dirty.then(|| groups.of[edge.target as usize]);
            if inherited.replace(group) != Some(group) {
                signature.extend(
                    group.map_or(&*self.blocks[own as usize].signature, |group| groups.signature(group)),
                );
            }
        }
        signature.sort_unstable();
        signature.dedup();
        signature.push(own.into());
    }

    /// Splits `block` by signature. That of a dirty state names a new block, so it differs from that of the
    /// clean states.
    fn split(&mut self, block: u32, groups: &Groups, round: u32, branching: bool) {
        let group = |state: State| groups.of[state as usize];
        let dirty = self.dirty(block);
        self.rearrange(dirty.clone(), group);
        let clean = self.blocks[block as usize].start..dirty.start as u32;
        let mut parts = vec![clean.clone()];
        for run in self.members[dirty].chunk_by(|&a, &b| group(a) == group(b)) {
            let start = parts[parts.len() - 1].end;
            parts.push(start..start + run.len() as u32);
        }
        let largest = parts.iter().max_by_key(|part| part.len()).cloned().unwrap_or_default();
        for part in parts.into_iter().filter(|part| !part.is_empty() && *part != largest) {
            let new = self.blocks.len() as u32;
            for at in part.clone() {
                self.block_of[self.members[at as usize] as usize] = new;
            }
            let (start, end) = (part.start, part.end);
            self.blocks.push(Block {
                start,
                dirty: end,
                end,
                parent: block,
                round,
                signature: Box::default(),
            });
        }
        let kept = &mut self.blocks[block as usize];
        (kept.start, kept.dirty, kept.end) = (largest.start, largest.end, largest.end);
        if branching && largest != clean {
            kept.signature = groups.signature(group(self.members[largest.start as usize])).into();
        }
    }

    /// Marks the states whose signatures the blocks from `first_new` on have changed.
    fn mark_predecessors(&mut self, first_new: usize, backwards: &Graph<()>, branching: bool) {
        let spans = self.blocks[first_new..].iter().map(|block| block.start as usize..block.end as usize);
        let moved: Vec<_> = spans.flat_map(|span| self.members[span].iter().copied()).collect();
        let mut marked = Vec::new();
        for state in moved {
            if branching {
                self.mark(state);
            }
            for source in backwards.edges(state).iter().map(|edge| edge.target) {
                if self.mark(source) && branching {
                    marked.push(source);
                }
            }
        }
        while let Some(state) = marked.pop() {
            for edge in backwards.silent(state) {
                if self.block_of[edge.target as usize] == self.block_of[state as usize]
                    && self.mark(edge.target)
                {
                    marked.push(edge.target);
                }
            }
        }
    }

    /// Makes `state` dirty. Says whether it was clean, and in a block that can still split.
    #[inline]
    fn mark(&mut self, state: State) -> bool {
        let (number, at) = (self.block_of[state as usize], self.position[state as usize]);
        let block = &mut self.blocks[number as usize];
        if at >= block.dirty || block.end - block.start == 1 {
            return false;
        }
        if block.dirty == block.end {
            self.touched.push(number);
        }
        block.dirty -= 1;
        self.members.swap(at as usize, block.dirty as usize);
        self.position[self.members[at as usize] as usize] = at;
        self.position[state as usize] = block.dirty;
        true
    }
}

#[cfg(test)]
mod tests {
    use super::super::graph::Edge;
    use super::*;

    /// The largest relation in which each step is answered, after inert `tau` steps if `branching`.
    fn bisimilarity(graph: &Graph<()>, branching: bool) -> Vec<Vec<bool>> {
        let states = graph.states();
        let silently = |state: usize| {
            let mut reached = vec![false; states];
            reached[state] = true;
            for source in (0..states).rev().filter(|_| branching) {
                for edge in graph.silent(source as State) {
                    reached[edge.target as usize] |= reached[source];
                }
            }
            Vec::from_iter((0..states).filter(|&other| reached[other]))
        };
        let (closures, mut related) =
            (Vec::from_iter((0..states).map(silently)), vec![vec![true; states]; states]);
        loop {
            let answers = |own: usize, other: usize| {
                graph.edges(own as State).iter().all(|step| {
                    let after = &related[step.target as usize];
                    let vias = closures[other].iter().filter(|&&via| related[own][via]);
                    let mut replies = vias.flat_map(|&via| graph.labelled(via as State, step.label));
                    branching && step.label == TAU && after[other]
                        || replies.any(|reply| after[reply.target as usize])
                })
            };
            let row =
                |a: usize| (0..states).map(|b| related[a][b] && answers(a, b) && answers(b, a)).collect();
            let next: Vec<Vec<_>> = (0..states).map(row).collect();
            if std::mem::replace(&mut related, next) == related {
                return related;
            }
        }
    }

    #[test]
    fn two_states_share_a_block_just_if_they_are_bisimilar() {
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..400 {
            let (states, branching) = (random.u32(2..24), random.u8(..4) > 0);
            let edge = |_| {
                let source = random.u32(1..states);
                let (label, near) = (random.u32(..5).saturating_sub(2), source.saturating_sub(4));
                (
                    source,
                    Edge::plain(
                        label,
                        random.u32(near..if label == TAU { source } else { states.min(source + 2) }),
                    ),
                )
            };
            let edges = Vec::from_iter((0..states * 3 / 2).map(edge));
            let graph = Graph::new(states as usize, edges.iter().copied());
            let blocks = Partition::new(&graph, branching, None, &Limits::default()).unwrap().block_of;
            let shared = blocks.iter().map(|own| Vec::from_iter(blocks.iter().map(|other| own == other)));
            assert_eq!(Vec::from_iter(shared), bisimilarity(&graph, branching), "{edges:?}");
        }
    }
}
