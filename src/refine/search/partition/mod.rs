//! Bisimilarity on a plain LTS, by refining a partition of its states.
//!
//! The invariant: bisimilar states are in one block. When no block splits any more, the partition is a
//! bisimulation, and so the coarsest. Each block remembers when it was split off, which is all that a
//! distinguishing formula needs.

mod signatures;
#[cfg(test)]
mod tests;
mod weak;

use std::ops::Range;

use super::graph::{ABSENT, State};

/// When two states were told apart. The reason rests only on pairs that were told apart earlier.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Moment {
    pub round: u32,
    /// Under branching bisimilarity, the order within the round: the ranks of the two signatures.
    later: u32,
    earlier: u32,
}

impl Moment {
    pub fn of_round(round: u32) -> Self {
        Self { round, later: 0, earlier: 0 }
    }
}

/// Its states are `members[start..end]`, and those from `marked` on are marked.
struct Block {
    start: u32,
    marked: u32,
    end: u32,
    origin: Origin,
}

/// How a block was split off.
#[derive(Clone, Copy)]
struct Origin {
    parent: u32,
    round: u32,
    /// Of its own signature, and of that of the states which stayed in the parent.
    ranks: [u32; 2],
}

pub(crate) struct Partition {
    pub block_of: Vec<u32>,
    blocks: Vec<Block>,
    members: Vec<State>,
    /// By state: where it is in `members`.
    position: Vec<u32>,
    /// The blocks that have marked states.
    touched: Vec<u32>,
}

impl Partition {
    /// One block, with no state marked.
    fn whole(states: usize) -> Self {
        let (end, origin) = (states as u32, Origin { parent: ABSENT, round: 0, ranks: [0; 2] });
        Self {
            block_of: vec![0; states],
            blocks: vec![Block { start: 0, marked: end, end, origin }],
            members: (0..end).collect(),
            position: (0..end).collect(),
            touched: Vec::new(),
        }
    }

    pub fn len(&self) -> usize {
        self.blocks.len()
    }

    /// When two states were parted, if they were.
    #[inline]
    pub fn parted(&self, [a, b]: [State; 2]) -> Option<Moment> {
        // Both climb to the last block that they shared, and each notes the split by which it left that.
        let (mut a, mut b) = ((self.block_of[a as usize], None), (self.block_of[b as usize], None));
        while a.0 != b.0 {
            if a.0 < b.0 {
                (a, b) = (b, a);
            }
            let origin = &self.blocks[a.0 as usize].origin;
            a = (origin.parent, Some(origin));
        }
        // The last climb was from the oldest block, and so by the first split.
        let Origin { round, ranks: [own, kept], .. } = *a.1?;
        let other = b.1.filter(|origin| origin.round == round).map_or(kept, |origin| origin.ranks[0]);
        Some(Moment { round, later: own.max(other), earlier: own.min(other) })
    }

    /// The block that `state` was in when `round` began.
    pub fn block_before(&self, state: State, round: u32) -> u32 {
        let mut block = self.block_of[state as usize];
        while let origin = self.blocks[block as usize].origin
            && origin.round >= round
        {
            block = origin.parent;
        }
        block
    }

    fn are_parted(&self, states: Option<[State; 2]>) -> bool {
        states.is_some_and(|[a, b]| self.block_of[a as usize] != self.block_of[b as usize])
    }

    /// Where the states of `block` are in `members`. They stay there, however the block is split.
    fn span(&self, block: u32) -> Range<usize> {
        let block = &self.blocks[block as usize];
        block.start as usize..block.end as usize
    }

    fn marked(&self, block: u32) -> Range<usize> {
        let block = &self.blocks[block as usize];
        block.marked as usize..block.end as usize
    }

    /// Says whether `state` was unmarked, and in a block that can still split.
    #[inline]
    fn mark(&mut self, state: State) -> bool {
        let (number, at) = (self.block_of[state as usize], self.position[state as usize]);
        let block = &mut self.blocks[number as usize];
        if at >= block.marked || block.end - block.start == 1 {
            return false;
        }
        if block.marked == block.end {
            self.touched.push(number);
        }
        block.marked -= 1;
        self.members.swap(at as usize, block.marked as usize);
        self.position[self.members[at as usize] as usize] = at;
        self.position[state as usize] = block.marked;
        true
    }

    /// Splits `block` into `parts`, each with its rank, and unmarks it. The largest keeps the block's number, so
    /// a state changes its number only a logarithmic number of times.
    fn split(&mut self, block: u32, parts: &[(Range<usize>, u32)], round: u32) {
        let Some((largest, kept_rank)) = parts.iter().max_by_key(|part| part.0.len()) else { return };
        for (part, rank) in parts.iter().filter(|(part, _)| !part.is_empty() && part != largest) {
            for &state in &self.members[part.clone()] {
                self.block_of[state as usize] = self.blocks.len() as u32;
            }
            let (start, end) = (part.start as u32, part.end as u32);
            let origin = Origin { parent: block, round, ranks: [*rank, *kept_rank] };
            self.blocks.push(Block { start, marked: end, end, origin });
        }
        let kept = &mut self.blocks[block as usize];
        (kept.start, kept.marked, kept.end) = (largest.start as u32, largest.end as u32, largest.end as u32);
    }
}
