//! The nodes that a search has met, and which of them still wait (De Wulf, Doyen, Henzinger and
//! Raskin, 2006).
//!
//! A node says: in these products IMPL can be in this state while SPEC is in this subset.
//!
//! The invariant: each product of each arrival is in a node of the same state whose subset, in that
//! product, is part of the arrival's. What fails against a subset fails against a smaller one too, so
//! visiting that node is enough. Without pruning, the two subsets are equal in that product.
//!
//! In a search of one product, an arrival also replaces a waiting node with a larger subset. The two must be equally
//! far from the start, or the first failure would not be a shortest one.

use hashbrown::HashMap;
use prefetch_index::prefetch_index;

use super::Tuning;
use super::algebra::Algebra;
use super::graph::{ABSENT, Label, State};
use super::lts::Lts;
use super::subsets::{EMPTY, Subset, Subsets};
use crate::Result;
use crate::model::agenda::Agenda;
use crate::refine::Relation;
use crate::tuning::{CROWDED_NODES, NODES_SCANNED_AT_FIRST, SCANS_IN_VAIN, SCANS_PER_SAMPLE};

/// The node and the label by which a node was first reached.
pub(crate) type Step = (u32, Label);

#[derive(Clone, Copy)]
pub(crate) struct Node<S> {
    pub state: State,
    pub subset: Subset,
    pub from: Step,
    /// The products that have arrived, and those of them that have not had their visit.
    seen: S,
    waiting: S,
    /// The previous node of the same state, and about how many there are.
    older: u32,
    siblings: u8,
}

pub(crate) struct Antichain<A: Algebra> {
    pub nodes: Vec<Node<A::Set>>,
    /// For each state its last node, and the last subset that was new there: often all that an arrival needs.
    newest: Vec<(u32, Subset)>,
    /// For crowded states: the products that have arrived with just this subset.
    met: HashMap<(State, Subset), A::Set>,
    agenda: Agenda,
    scan: Scan,
    /// Whether `tau` steps count towards the distance from the start.
    counts_tau: bool,
    /// The waiting nodes from this one on are as far from the start as an arrival is. Unless `tau` counts, all are.
    last_layer: u32,
    /// If not, only an equal subset makes a node needless.
    prunes: bool,
    /// Whether nodes of one state with disjoint products become one.
    joins: bool,
}

/// How many nodes of a state an arrival is compared with. A full scan is quadratic on incomparable subsets.
struct Scan {
    /// It grows only while far nodes turn out to be of use.
    most: usize,
    /// How many scans of crowded states there have been since one subset last included another.
    in_vain: usize,
}

impl Scan {
    /// The length of the next scan of a crowded state. After many in vain, most are left out.
    fn next_length(&mut self) -> usize {
        self.in_vain += 1;
        if self.in_vain < SCANS_IN_VAIN || self.in_vain.is_multiple_of(SCANS_PER_SAMPLE) {
            self.most
        } else {
            0
        }
    }

    /// Notes that a comparison was of use after so many others.
    fn note_use(&mut self, scanned: usize) {
        self.in_vain = 0;
        if scanned > self.most / 2 {
            self.most *= 2;
        }
    }
}

impl<A: Algebra> Antichain<A> {
    pub fn new(states: usize, relation: Relation, tuning: Tuning) -> Self {
        Self {
            nodes: Vec::with_capacity(if A::PLAIN { states } else { 0 }),
            newest: vec![(ABSENT, ABSENT); states],
            met: HashMap::new(),
            agenda: Agenda::default(),
            scan: Scan { most: NODES_SCANNED_AT_FIRST, in_vain: 0 },
            counts_tau: !relation.is_weak(),
            last_layer: 0,
            // Under ioco a smaller subset leaves more inputs unspecified, so it stands for no larger one.
            prunes: !relation.sees_quiescence() && !tuning.no_pruning,
            joins: !tuning.no_joining && A::POINTWISE && !A::PLAIN,
        }
    }

    pub fn bytes(&self) -> usize {
        self.nodes.len() * size_of::<Node<A::Set>>() + self.met.len() * 2 * size_of::<(u64, A::Set)>()
    }

    /// The node whose turn it is, and the products that are new in it.
    #[inline]
    pub fn pop(&mut self) -> Option<(u32, A::Set)> {
        let at = self.agenda.pop()?;
        if A::PLAIN && self.counts_tau && at >= self.last_layer {
            self.last_layer = self.nodes.len() as u32;
        }
        Some((at, self.take_waiting(at)))
    }

    /// The products that are new in a node, for a visit out of turn. Its own turn then brings none.
    #[inline]
    pub fn take_waiting(&mut self, at: u32) -> A::Set {
        std::mem::replace(&mut self.nodes[at as usize].waiting, A::NONE)
    }

    /// Lets a node wait again, in those of `products` that it has seen.
    pub fn revisit(&mut self, algebra: &mut A, at: u32, products: A::Set) -> Result<()> {
        let node = &mut self.nodes[at as usize];
        let again = algebra.and(node.seen, products)?;
        if node.waiting == A::NONE && again != A::NONE {
            self.agenda.push(at, node.state);
        }
        node.waiting = algebra.or(node.waiting, again)?;
        Ok(())
    }

    /// For a graph that has grown to this many states.
    pub fn make_room(&mut self, states: usize) {
        self.newest.resize(states, (ABSENT, ABSENT));
    }

    /// Gives up the breadth-first order if it brings the same nodes up again and again, or else `at_once`.
    pub fn reconsider_order(&mut self, at_once: bool, ranks: impl FnOnce() -> Vec<u32>) {
        if self.agenda.is_repetitive(if at_once { 0 } else { self.nodes.len() }) {
            self.agenda.sweep(ranks(), |at| self.nodes[at as usize].state);
        }
    }

    /// The node that will be popped after so many `turns`.
    #[inline]
    pub fn upcoming(&self, turns: usize) -> Option<&Node<A::Set>> {
        self.nodes.get(self.agenda.upcoming(turns)? as usize)
    }

    /// Prefetches the number of the newest node of `state`.
    #[inline]
    pub fn prefetch_state(&self, state: State) {
        prefetch_index(&self.newest, state as usize);
    }

    /// Prefetches that node, which is best done a while after [`Antichain::prefetch_state`].
    #[inline]
    pub fn prefetch_newest_node(&self, state: State) {
        prefetch_index(&self.nodes, self.newest[state as usize].0 as usize);
    }

    /// Whether an arrival plainly brings nothing new. It may bring nothing even if not.
    #[inline]
    pub fn has_just_met(&self, state: State, subset: Subset) -> bool {
        A::PLAIN && self.newest.get(state as usize).is_some_and(|newest| newest.1 == subset)
    }

    /// In a search of one product: a state of SPEC that makes needless any arrival at `state` whose subset has it.
    #[inline]
    pub fn covering_state(&self, state: State) -> Option<State> {
        Some(self.newest[state as usize].1).filter(|&subset| subset < EMPTY && self.prunes)
    }

    /// Records an arrival. Unless it brings nothing new, gives the node that now waits.
    #[inline]
    pub fn arrive(
        &mut self,
        algebra: &mut A,
        subsets: &mut Subsets<A, impl Lts<Guard = A::Guard>>,
        (state, subset): (State, Subset),
        products: A::Set,
        from: Step,
    ) -> Result<Option<u32>> {
        if self.has_just_met(state, subset) {
            return Ok(None);
        }
        let (newest, _) = self.newest[state as usize];
        match self.nodes.get(newest as usize) {
            None => Ok(Some(self.push(state, subset, products, from))),
            Some(node) if node.subset == subset => self.grow(algebra, newest, products),
            Some(_) => self.compare(algebra, subsets, (state, subset), products, from),
        }
    }

    fn compare(
        &mut self,
        algebra: &mut A,
        subsets: &mut Subsets<A, impl Lts<Guard = A::Guard>>,
        (state, subset): (State, Subset),
        mut products: A::Set,
        from: Step,
    ) -> Result<Option<u32>> {
        let (mut at, mut length) = (self.newest[state as usize].0, self.scan.most);
        if self.nodes[at as usize].siblings >= CROWDED_NODES {
            let met = self.met.entry((state, subset)).or_insert(A::NONE);
            (products, *met) = (algebra.minus(products, *met)?, algebra.or(products, *met)?);
            // With several products, a scan also finds the nodes that can be joined.
            if A::PLAIN && products != A::NONE {
                length = self.scan.next_length();
            }
        }
        let (mut equal, mut partner, mut scanned) = (None, None, 0);
        while products != A::NONE && at != ABSENT && scanned < length {
            let node = &self.nodes[at as usize];
            let mut known = algebra.and(products, node.seen)?;
            if node.subset == subset {
                equal = Some(at);
            } else if known != A::NONE {
                known = subsets.included(algebra, node.subset, subset, known)?;
                if !self.prunes {
                    known = subsets.included(algebra, subset, node.subset, known)?;
                }
            }
            products = algebra.minus(products, known)?;
            let may_replace = A::PLAIN && self.prunes && node.waiting != A::NONE && at >= self.last_layer;
            if may_replace
                && known == A::NONE
                && subsets.included(algebra, subset, node.subset, products)? == products
            {
                self.scan.note_use(scanned);
                self.newest[state as usize].1 = subset;
                let node = &mut self.nodes[at as usize];
                (node.subset, node.from) = (subset, from);
                return Ok(None);
            }
            // Two singletons stay apart: there are few of them, and they are the fast path.
            let joinable = self.joins && [node.subset, subset].iter().all(|&subset| subset > EMPTY);
            if joinable && partner.is_none() && !algebra.meet(products, node.seen)? {
                partner = Some(at);
            }
            if known != A::NONE && node.subset != subset {
                self.scan.note_use(scanned);
            }
            (at, scanned) = (node.older, scanned + 1);
        }
        match (equal, partner) {
            _ if products == A::NONE => Ok(None),
            (Some(at), _) => self.grow(algebra, at, products),
            (None, Some(at)) => {
                let node = &mut self.nodes[at as usize];
                node.subset = subsets.join(algebra, [(node.subset, node.seen), (subset, products)])?;
                self.grow(algebra, at, products)
            }
            (None, None) => Ok(Some(self.push(state, subset, products, from))),
        }
    }

    #[inline]
    fn grow(&mut self, algebra: &mut A, at: u32, products: A::Set) -> Result<Option<u32>> {
        let node = &mut self.nodes[at as usize];
        if A::PLAIN || !algebra.meet(products, A::not(node.seen))? {
            return Ok(None);
        }
        let new = algebra.minus(products, node.seen)?;
        if node.waiting == A::NONE {
            self.agenda.push(at, node.state);
        }
        (node.seen, node.waiting) = (algebra.or(node.seen, new)?, algebra.or(node.waiting, new)?);
        Ok(Some(at))
    }

    #[inline]
    fn push(&mut self, state: State, subset: Subset, products: A::Set, from: Step) -> u32 {
        let at = self.nodes.len() as u32;
        let (older, _) = std::mem::replace(&mut self.newest[state as usize], (at, subset));
        let siblings = self.nodes.get(older as usize).map_or(0, |older| older.siblings.saturating_add(1));
        self.nodes.push(Node { state, subset, from, seen: products, waiting: products, older, siblings });
        self.agenda.push(at, state);
        at
    }
}
