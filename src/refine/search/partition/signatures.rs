//! Strong and branching bisimilarity, by signature refinement (Blom and Orzan, 2003).
//!
//! A state's *signature* is the set of its steps, each as a label and the block of its target. Bisimilar
//! states have equal signatures, and after `r` rounds a block is a class of `r`-step strong bisimilarity.
//!
//! A round looks only at the *marked* states, whose successors changed block (Jacobs and Wißmann, 2023). Their
//! signatures name a new block, so they differ from the unmarked states. A long chain costs just its length.
//!
//! Under branching bisimilarity, signatures are inductive (Martens and Laveaux): a `tau` step within a block
//! names the signature of its target, and a state that adds nothing to such a signature takes it for its own.
//! So a signature is no longer than its state has edges, and one round settles a whole chain of `tau` steps.

use std::hash::BuildHasher;
use std::ops::Range;

use hashbrown::{DefaultHashBuilder, HashTable};

use super::Partition;
use crate::refine::search::check_size;
use crate::refine::search::graph::{Graph, State, TAU};
use crate::refine::search::lts::Lts;
use crate::{Limits, Result};

/// In an item of a signature, this sets a group apart from a block.
const GROUP: u32 = 1 << 31;

/// The marked states of one round, grouped by block and signature.
#[derive(Default)]
struct Groups {
    /// Signatures, back to back. An item is a label with a block or a group, and the last is the own block.
    items: Vec<u64>,
    spans: Vec<Range<usize>>,
    table: HashTable<(u64, u32)>,
    hasher: DefaultHashBuilder,
    /// By state: its group.
    of: Vec<u32>,
}

fn item(label: u32, target: u32) -> u64 {
    u64::from(label) << 32 | u64::from(target)
}

impl Groups {
    fn clear(&mut self) {
        self.table = HashTable::new();
        self.items.clear();
        self.spans.clear();
    }

    /// Whether `signature` is that of `group` or less, apart from its `tau` steps into that group.
    fn absorbs(&self, group: u32, signature: &[u64]) -> bool {
        let span = &self.spans[group as usize];
        let known = &self.items[span.start..span.end - 1];
        signature.iter().all(|step| *step == item(TAU, GROUP | group) || known.binary_search(step).is_ok())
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
    pub fn by_signatures(
        graph: &Graph<()>,
        branching: bool,
        apart: Option<[State; 2]>,
        limits: &Limits,
    ) -> Result<Self> {
        let mut partition = Self::whole(graph.states());
        (partition.blocks[0].marked, partition.touched) = (0, vec![0]);
        let backwards = graph.reversed();
        let mut groups = Groups { of: vec![0; graph.states()], ..Groups::default() };
        let (mut round, mut steps, mut signature, mut parts) = (0, 0, Vec::new(), Vec::new());
        while !partition.touched.is_empty() && !partition.are_parted(apart) {
            round += 1;
            let touched = std::mem::take(&mut partition.touched);
            groups.clear();
            for &block in &touched {
                let marked = partition.marked(block);
                if branching {
                    // Only the order of members changes here. Their positions are set when the block is split.
                    partition.members[marked.clone()].sort_unstable();
                }
                for &state in &partition.members[marked] {
                    steps += 1;
                    limits.tick(steps)?;
                    groups.of[state as usize] =
                        partition.group(graph, branching, &mut groups, state, &mut signature);
                }
                check_size(limits, graph.states(), groups.items.len() * 8)?;
            }
            let first_new = partition.len();
            for block in touched {
                partition.sort_into_parts(block, &groups, branching, &mut parts);
                partition.split(block, &parts, round);
            }
            partition.mark_predecessors(first_new, &backwards, branching);
        }
        Ok(partition)
    }

    /// The group of a marked state. `signature` is only a buffer.
    #[inline]
    fn group(
        &self,
        graph: &Graph<()>,
        branching: bool,
        groups: &mut Groups,
        state: State,
        signature: &mut Vec<u64>,
    ) -> u32 {
        let own = self.block_of[state as usize];
        // A signature names only earlier groups, so just the latest one below the state can absorb it.
        let mut latest = None;
        signature.clear();
        for edge in graph.edges(state) {
            let target = edge.target as usize;
            let mut class = self.block_of[target];
            if branching
                && edge.label == TAU
                && class == own
                && self.position[target] >= self.blocks[own as usize].marked
            {
                latest = latest.max(Some(groups.of[target]));
                class = GROUP | groups.of[target];
            }
            signature.push(item(edge.label, class));
        }
        if let Some(group) = latest.filter(|&group| groups.absorbs(group, signature)) {
            return group;
        }
        signature.sort_unstable();
        signature.dedup();
        signature.push(own.into());
        groups.intern(signature)
    }

    /// Replaces `parts` with those of `block`: the unmarked states, and then each group.
    fn sort_into_parts(
        &mut self,
        block: u32,
        groups: &Groups,
        branching: bool,
        parts: &mut Vec<(Range<usize>, u32)>,
    ) {
        let (marked, group) = (self.marked(block), |state: State| groups.of[state as usize]);
        self.members[marked.clone()].sort_unstable_by_key(|&state| group(state));
        for at in marked.clone() {
            self.position[self.members[at] as usize] = at as u32;
        }
        let mut start = marked.start;
        parts.clear();
        parts.push((self.span(block).start..start, 0));
        for run in self.members[marked].chunk_by(|&a, &b| group(a) == group(b)) {
            parts.push((start..start + run.len(), if branching { group(run[0]) + 1 } else { 0 }));
            start += run.len();
        }
    }

    /// Marks the states whose signatures the blocks from `first_new` on have changed.
    fn mark_predecessors(&mut self, first_new: usize, backwards: &Graph<()>, branching: bool) {
        let new = first_new as u32..self.len() as u32;
        let moved: Vec<_> = new.flat_map(|block| self.members[self.span(block)].iter().copied()).collect();
        let together = |it: &Self, a: State, b: State| it.block_of[a as usize] == it.block_of[b as usize];
        let mut unclosed = Vec::new();
        for state in moved {
            for edge in backwards.edges(state) {
                let is_inert = branching && edge.label == TAU && together(self, edge.target, state);
                if !is_inert && self.mark(edge.target) && branching {
                    unclosed.push(edge.target);
                }
            }
        }
        while let Some(state) = unclosed.pop() {
            for edge in backwards.silent(state) {
                if together(self, edge.target, state) && self.mark(edge.target) {
                    unclosed.push(edge.target);
                }
            }
        }
    }
}
