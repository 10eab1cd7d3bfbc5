//! A worklist: the order in which product sets are spread over a graph.
//!
//! Breadth first is best while paths to a state are about equally long. Where they are not, as in a
//! row of optional steps, the products arrive in waves: "those with just k of the features", for each
//! k. Sweeps in reverse postorder (Kam and Ullman, 1976) let all of them arrive before they move on.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use crate::tuning;

/// Items that wait for their turn, each at a state. The caller numbers both.
#[derive(Default)]
pub(crate) struct Agenda {
    queue: VecDeque<u32>,
    turns: usize,
    /// Of each state. Empty until sweeps begin.
    ranks: Vec<u32>,
    sweeps: BinaryHeap<Reverse<(Position, u32)>>,
    position: Position,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Position {
    sweep: u32,
    rank: u32,
}

impl Agenda {
    #[inline]
    pub fn push(&mut self, item: u32, state: u32) {
        match self.ranks.get(state as usize) {
            None => self.queue.push_back(item),
            Some(&rank) => {
                // An item behind the current position waits for the next sweep.
                let sweep = self.position.sweep + u32::from(rank < self.position.rank);
                self.sweeps.push(Reverse((Position { sweep, rank }, item)));
            }
        }
    }

    #[inline]
    pub fn pop(&mut self) -> Option<u32> {
        self.turns += 1;
        self.queue.pop_front().or_else(|| {
            let Reverse((position, item)) = self.sweeps.pop()?;
            self.position = position;
            Some(item)
        })
    }

    /// The item that comes after so many `turns`, while the order is breadth first.
    #[inline]
    pub fn upcoming(&self, turns: usize) -> Option<u32> {
        self.queue.get(turns).copied()
    }

    /// Whether it is time for [`Agenda::sweep`], when there have been this many different items.
    pub fn is_repetitive(&self, items: usize) -> bool {
        self.ranks.is_empty() && self.turns > tuning::TURNS_BEFORE_SWEEPS * items
    }

    /// From now on, goes by the `ranks` of the items' states.
    pub fn sweep(&mut self, ranks: Vec<u32>, state_of: impl Fn(u32) -> u32) {
        self.ranks = ranks;
        for item in std::mem::take(&mut self.queue) {
            self.push(item, state_of(item));
        }
    }
}

/// For each state, its rank in reverse postorder. Ranks rise along every edge that closes no cycle.
pub(crate) fn ranks<I: Iterator<Item = u32>>(
    states: usize,
    initial: u32,
    successors: impl Fn(u32) -> I,
) -> Vec<u32> {
    let (mut ranks, mut seen, mut next) = (vec![0; states], vec![false; states], states as u32);
    let mut stack = vec![(initial, successors(initial))];
    seen[initial as usize] = true;
    while let Some((state, targets)) = stack.last_mut() {
        match targets.find(|&target| !std::mem::replace(&mut seen[target as usize], true)) {
            Some(target) => stack.push((target, successors(target))),
            None => {
                next -= 1;
                ranks[*state as usize] = next;
                stack.pop();
            }
        }
    }
    ranks
}
