//! The order in which a search on demand visits its nodes, so that it finds failures early.
//!
//! Breadth first alone drowns in the interleavings of components that have nothing to do with the fault.
//! So three orders take turns, and each finds what the others miss:
//!
//! - *Breadth first* finds shallow faults, however rare they are.
//! - *Most novel first* finds faults deep inside a few components. It prefers the steps that give a variable
//!   or a component a value that it has seldom been given (Lipovetzky and Geffner, 2012).
//! - *Depth first*, with random choices, finds faults that need many components to have made progress.
//!
//! Every node also waits in the breadth-first queue, so the order never changes what is visited in the end.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::graph::State;
use super::lts::Lts;
use super::subsets::Subset;
use crate::tuning;

/// The table of counts has two to the power of this many entries. A collision only hides some novelty.
const TABLE_BITS: u32 = 20;

/// What goes first.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Order {
    Breadth,
    Novelty,
    Depth,
}

/// How often the like of a step has been seen before. The lowest goes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Rarity {
    /// The count of its rarest change, or nearly that of `step` if that is lower.
    overall: u8,
    /// The count of all its changes together.
    step: u8,
}

pub(crate) struct Guide {
    order: Order,
    turns: usize,
    /// How often each change has been seen, by its hash.
    counts: Vec<u8>,
    novel: BinaryHeap<Reverse<(Rarity, u32)>>,
    /// The successors of the nodes that depth first has visited.
    stack: Vec<u32>,
    /// Where the successors of the last of those start.
    youngest: usize,
    random: fastrand::Rng,
    /// The values of IMPL before and after a step.
    source: Vec<u64>,
    target: Vec<u64>,
}

impl Guide {
    pub fn new() -> Self {
        Self {
            order: Order::Breadth,
            turns: 0,
            counts: vec![0; 1 << TABLE_BITS],
            novel: BinaryHeap::new(),
            stack: Vec::new(),
            youngest: 0,
            random: fastrand::Rng::with_seed(0),
            source: Vec::new(),
            target: Vec::new(),
        }
    }

    /// Notes that the steps which follow start from IMPL's `state`.
    pub fn leave(&mut self, state: State, graph: &impl Lts) {
        self.source.clear();
        graph.write_values(state, &mut self.source);
    }

    /// Notes that a step has led to `node`, which waits for a visit.
    pub fn add(
        &mut self,
        node: u32,
        state: State,
        subset: Subset,
        [implementation, specification]: [&impl Lts; 2],
    ) {
        if self.order == Order::Depth {
            self.stack.push(node);
        }
        self.target.clear();
        implementation.write_values(state, &mut self.target);
        // Against a large SPEC nearly every subset is new, which would make every step novel.
        let is_small = specification.states() <= tuning::STATES_OF_A_SMALL_SPECIFICATION;
        let rarity = self.count_changes(if is_small { subset } else { 0 });
        if rarity.step < u8::MAX {
            self.novel.push(Reverse((rarity, node)));
        }
    }

    /// Counts the changes from `source` to `target`, each alone and all together, apart for each `subset`.
    fn count_changes(&mut self, subset: Subset) -> Rarity {
        let mix = |hash: u64, value: u64| (hash.rotate_left(26) ^ value).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        let mut count = |hash: u64| {
            let entry = &mut self.counts[(hash >> (u64::BITS - TABLE_BITS)) as usize];
            std::mem::replace(entry, entry.saturating_add(1))
        };
        let context = mix(1, subset.into());
        let (mut change, mut step) = (u8::MAX, context);
        for (place, &value) in self.target.iter().enumerate() {
            if self.source.get(place) != Some(&value) {
                let hash = mix(mix(context, place as u64), value);
                change = change.min(count(hash));
                step = mix(step, hash);
            }
        }
        let step = count(step);
        Rarity { overall: change.min(step.saturating_add(1)), step }
    }

    /// Hands the turn to the next order.
    pub fn next_turn(&mut self) {
        self.turns += 1;
        self.order = match self.order {
            Order::Breadth => Order::Novelty,
            Order::Novelty if self.turns < tuning::VISITS_BEFORE_DEPTH_FIRST => Order::Breadth,
            Order::Novelty => Order::Depth,
            Order::Depth => Order::Breadth,
        };
    }

    /// The next node of the order whose turn it is. Another order may have visited it meanwhile.
    /// `None` leaves the turn to the breadth-first queue.
    pub fn pop(&mut self) -> Option<u32> {
        match self.order {
            Order::Breadth => None,
            Order::Novelty => self.novel.pop().map(|Reverse((_, node))| node),
            Order::Depth => {
                self.random.shuffle(&mut self.stack[self.youngest..]);
                let node = self.stack.pop();
                self.youngest = self.stack.len();
                node
            }
        }
    }
}
