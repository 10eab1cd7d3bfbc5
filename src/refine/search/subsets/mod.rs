//! The subset construction, on demand, with a product set for each member.
//!
//! The invariant: after a trace, a product is listed with a state exactly if one of its runs along that
//! trace ends there. A step keeps it, since a product follows an edge exactly if it is at the source and
//! satisfies the guard. [`Subsets::narrow`] keeps it only for the products that the caller names.
//!
//! Subsets are interned. The *singleton* that holds just state `t`, in all products, has the number `t`,
//! so a deterministic graph is followed without any hashing. This file stores and compares them, and `steps` follows edges.

mod steps;

use std::cell::Cell;
use std::collections::VecDeque;
use std::hash::BuildHasher;

use hashbrown::{DefaultHashBuilder, HashMap, HashTable};
use prefetch_index::prefetch_index;

use super::algebra::Algebra;
use super::graph::{Graph, Label, State};
use super::lts::Lts;
use crate::{Result, tuning};

pub(crate) type Subset = u32;

/// The subset with no member. The singletons have lower numbers, and all others higher ones.
pub(crate) const EMPTY: Subset = 1 << 31;

/// A state, and the products that can be in it.
pub(crate) type Member<A> = (State, <A as Algebra>::Set);

#[derive(Clone, Copy)]
struct Span<S> {
    start: usize,
    end: usize,
    /// Bloom filters of the members that are there in all products, and of all members.
    sure: u64,
    maybe: u64,
    /// The products in which the subset is not empty.
    inhabited: S,
}

pub(crate) struct Subsets<'a, A: Algebra, G = Graph<<A as Algebra>::Guard>> {
    graph: &'a G,
    /// Whether steps end with any number of `tau` steps.
    weak: bool,
    /// By state, unless it is empty: a `tau` step is taken only within one component.
    component_of: Vec<u32>,
    /// By state.
    singletons: Vec<Member<A>>,
    /// Of the other subsets, one after another.
    members: Vec<Member<A>>,
    /// Where each of those has its members, from the empty one on.
    spans: Vec<Span<A::Set>>,
    table: HashTable<(u32, Subset)>,
    hasher: DefaultHashBuilder,
    successors: HashMap<(Subset, Label), Subset>,
    closures: HashMap<(Subset, A::Set), Subset>,
    /// The subset under construction: its states, and a set for each state of the graph.
    touched: Vec<State>,
    gathered: Vec<A::Set>,
    buffer: Vec<Member<A>>,
    unclosed: VecDeque<State>,
    /// How many members [`Subsets::included`] may have read.
    compared: Cell<usize>,
}

#[inline]
fn is_singleton(subset: Subset) -> bool {
    subset < EMPTY
}

#[inline]
fn bloom(state: State) -> u64 {
    1 << (state % 64)
}

impl<'a, A: Algebra, G: Lts<Guard = A::Guard>> Subsets<'a, A, G> {
    pub fn new(graph: &'a G, weak: bool) -> Self {
        Self {
            graph,
            weak,
            component_of: Vec::new(),
            singletons: (0..graph.states() as State).map(|state| (state, A::ALL)).collect(),
            members: Vec::new(),
            spans: vec![Span { start: 0, end: 0, sure: 0, maybe: 0, inhabited: A::NONE }],
            table: HashTable::new(),
            hasher: DefaultHashBuilder::default(),
            successors: HashMap::new(),
            closures: HashMap::new(),
            touched: Vec::new(),
            gathered: vec![A::NONE; graph.states()],
            buffer: Vec::new(),
            unclosed: VecDeque::new(),
            compared: Cell::new(0),
        }
    }

    /// Subsets whose `tau` steps never leave a component.
    pub fn within_components(graph: &'a G, component_of: Vec<u32>) -> Self {
        Self { component_of, ..Self::new(graph, true) }
    }

    #[inline]
    pub fn is_together(&self, source: State, target: State) -> bool {
        self.component_of.get(source as usize) == self.component_of.get(target as usize)
    }

    /// What the subsets have cost so far, in units of about one node of a search.
    pub fn work(&self) -> usize {
        self.members.len() / tuning::MEMBERS_STORED_PER_NODE
            + self.compared.get() / tuning::MEMBERS_COMPARED_PER_NODE
    }

    pub fn bytes(&self) -> usize {
        self.members.len() * size_of::<Member<A>>()
            + self.spans.len() * size_of::<Span<A::Set>>()
            + (self.successors.len() + self.closures.len()) * 16
    }

    #[inline]
    fn span(&self, subset: Subset) -> Span<A::Set> {
        match subset.checked_sub(EMPTY) {
            Some(at) => self.spans[at as usize],
            None => Span { start: 0, end: 0, sure: bloom(subset), maybe: bloom(subset), inhabited: A::ALL },
        }
    }

    /// In the order of their states.
    #[inline]
    pub fn members(&self, subset: Subset) -> &[Member<A>] {
        match subset.checked_sub(EMPTY) {
            Some(at) => &self.members[self.spans[at as usize].start..self.spans[at as usize].end],
            None => std::slice::from_ref(&self.singletons[subset as usize]),
        }
    }

    #[inline]
    pub fn first_members(&self, subset: Subset) -> [Option<State>; 2] {
        if is_singleton(subset) {
            return [Some(subset), None];
        }
        let mut states = self.members(subset).iter().map(|member| member.0);
        [states.next(), states.next()]
    }

    /// Prefetches what [`Subsets::members`] reads first.
    #[inline]
    pub fn prefetch(&self, subset: Subset) {
        match subset.checked_sub(EMPTY) {
            Some(at) => prefetch_index(&self.spans, at as usize),
            None => prefetch_index(&self.singletons, subset as usize),
        }
    }

    /// Whether a brief look finds a member of `subset` with an edge to `target` that has `label`.
    #[inline]
    pub fn has_step(&self, subset: Subset, label: Label, target: State) -> bool {
        for state in self.first_members(subset) {
            let Some(state) = state else { break };
            let (edges, mut is_found) = (self.graph.edges(state), false);
            for edge in edges.iter().take(tuning::EDGES_QUICKER_TO_SCAN) {
                is_found |= (edge.label == label) & (edge.target == target);
            }
            if is_found {
                return true;
            }
        }
        false
    }

    /// The simplest subset that agrees with `subset` in `products`, and where it is not empty.
    #[inline]
    pub fn narrow(&mut self, algebra: &mut A, subset: Subset, products: A::Set) -> Result<(Subset, A::Set)> {
        let inside = algebra.and(products, self.span(subset).inhabited)?;
        if A::PLAIN || !A::POINTWISE || self.members(subset).iter().all(|member| member.1 == A::ALL) {
            return Ok((subset, inside));
        }
        let narrowed =
            self.filter(algebra, subset, |algebra, _, there| match algebra.and(there, inside)? {
                both if both == inside && inside != A::NONE => Ok(A::ALL),
                both => Ok(both),
            })?;
        Ok((narrowed, inside))
    }

    /// `subset` with each member's products replaced.
    pub fn filter(
        &mut self,
        algebra: &mut A,
        subset: Subset,
        mut replace: impl FnMut(&mut A, State, A::Set) -> Result<A::Set>,
    ) -> Result<Subset> {
        self.buffer.clear();
        for at in 0..self.members(subset).len() {
            let (state, there) = self.members(subset)[at];
            let products = replace(algebra, state, there)?;
            if products != A::NONE {
                self.buffer.push((state, products));
            }
        }
        self.intern(algebra)
    }

    /// Those of `products` in which `small` is a subset of `large`.
    #[inline]
    pub fn included(
        &self,
        algebra: &mut A,
        small: Subset,
        large: Subset,
        mut products: A::Set,
    ) -> Result<A::Set> {
        let (few, many) = (self.span(small), self.span(large));
        self.compared.update(|compared| compared + 1);
        if few.sure & !many.maybe != 0 || A::PLAIN && few.end - few.start > many.end - many.start {
            return Ok(A::NONE);
        }
        self.compared.update(|compared| compared + (many.end - many.start));
        let mut rest = self.members(large);
        for &(state, there) in self.members(small) {
            rest = &rest[rest.iter().take_while(|member| member.0 < state).count()..];
            let also = rest.first().filter(|member| member.0 == state).map_or(A::NONE, |member| member.1);
            let missing = algebra.minus(there, also)?;
            let missing = algebra.some(missing)?;
            products = algebra.minus(products, missing)?;
            if products == A::NONE {
                break;
            }
        }
        Ok(products)
    }

    fn intern(&mut self, algebra: &mut A) -> Result<Subset> {
        match self.buffer[..] {
            [] => return Ok(EMPTY),
            [(state, products)] if products == A::ALL => return Ok(state),
            _ => {}
        }
        let short = self.hasher.hash_one(&self.buffer) as u32;
        let spread = |short: u32| u64::from(short).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        let same = |known: &(u32, Subset)| known.0 == short && self.members(known.1) == self.buffer;
        if let Some(known) = self.table.find(spread(short), same) {
            return Ok(known.1);
        }
        let (start, subset) = (self.members.len(), EMPTY + self.spans.len() as Subset);
        let mut span = Span { start, end: start + self.buffer.len(), sure: 0, maybe: 0, inhabited: A::NONE };
        for &(state, products) in &self.buffer {
            span.maybe |= bloom(state);
            span.sure |= if products == A::ALL { bloom(state) } else { 0 };
            span.inhabited = algebra.or(span.inhabited, products)?;
        }
        span.inhabited = algebra.some(span.inhabited)?;
        self.members.extend(&self.buffer);
        self.spans.push(span);
        self.table.insert_unique(spread(short), (short, subset), |known| spread(known.0));
        Ok(subset)
    }
}
