//! The subset construction, on demand, with a product set for each member.
//!
//! The invariant: after a trace, a product is listed with a state exactly if one of its runs along that
//! trace ends there. A step keeps it, since a product follows an edge exactly if it is at the source and
//! satisfies the guard. [`Subsets::narrow`] keeps it only for the products that the caller names.
//!
//! Subsets are interned. The *singleton* that holds just state `t`, in all products, has the number `t`,
//! so a deterministic graph is followed without any hashing.

use std::cell::Cell;
use std::collections::VecDeque;
use std::hash::BuildHasher;

use hashbrown::{DefaultHashBuilder, HashMap, HashTable};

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

    /// Where `state` can be, in `products`, before any visible step.
    pub fn start(&mut self, algebra: &mut A, state: State, products: A::Set) -> Result<Subset> {
        self.gather(algebra, state, products)?;
        self.close(algebra)
    }

    /// Where `label` leads from `subset`.
    fn after(&mut self, algebra: &mut A, subset: Subset, label: Label) -> Result<Subset> {
        let size = self.members(subset).len();
        let is_kept = !A::PLAIN || self.weak || size > tuning::MEMBERS_QUICKER_TO_STEP;
        if is_kept && let Some(&known) = self.successors.get(&(subset, label)) {
            return Ok(known);
        }
        for at in 0..size {
            let (state, products) = self.members(subset)[at];
            for edge in self.graph.labelled(state, label) {
                let moving = algebra.and(products, algebra.guard(edge.guard))?;
                self.gather(algebra, edge.target, moving)?;
            }
        }
        let next = self.close(algebra)?;
        if is_kept {
            self.successors.insert((subset, label), next);
        }
        Ok(next)
    }

    /// Where `state` can be after any number of `tau` steps.
    pub fn closure(&mut self, algebra: &mut A, state: State) -> Result<Subset> {
        if let Some(&known) = self.successors.get(&(state, Label::MAX)) {
            return Ok(known);
        }
        let closure = self.start(algebra, state, A::ALL)?;
        self.successors.insert((state, Label::MAX), closure);
        Ok(closure)
    }

    /// Where `tau` steps lead from `subset` in `products`, narrowed to those. It expands every member, and
    /// no state that these products cannot be in.
    pub fn closure_in(&mut self, algebra: &mut A, subset: Subset, products: A::Set) -> Result<Subset> {
        if is_singleton(subset) {
            self.expand(subset)?;
            if self.graph.silent(subset).is_empty() {
                return Ok(subset);
            }
        }
        if let Some(&known) = self.closures.get(&(subset, products)) {
            return Ok(known);
        }
        self.gather_members(algebra, subset, products)?;
        self.gather_silently(algebra)?;
        for &state in &self.touched {
            if self.gathered[state as usize] == products {
                self.gathered[state as usize] = A::ALL;
            }
        }
        let closure = self.finish(algebra)?;
        self.closures.insert((subset, products), closure);
        Ok(closure)
    }

    /// Expands `state`, and makes room for the states that this finds.
    #[inline]
    pub fn expand(&mut self, state: State) -> Result<()> {
        if G::ON_DEMAND {
            self.graph.expand(state)?;
            let found = self.singletons.len() as State..self.graph.states() as State;
            self.singletons.extend(found.map(|state| (state, A::ALL)));
            self.gathered.resize(self.singletons.len(), A::NONE);
        }
        Ok(())
    }

    /// Where `label` leads from `subset`, and in which of `products` it leads anywhere.
    #[inline]
    pub fn advance(
        &mut self,
        algebra: &mut A,
        subset: Subset,
        label: Label,
        products: A::Set,
    ) -> Result<(Subset, A::Set)> {
        if A::POINTWISE
            && is_singleton(subset)
            && let [edge] = self.graph.labelled(subset, label)
            && (!self.weak || self.graph.silent(edge.target).is_empty())
        {
            return Ok((edge.target, algebra.and(products, algebra.guard(edge.guard))?));
        }
        let next = self.after(algebra, subset, label)?;
        self.narrow(algebra, next, products)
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

    /// The subset that is each of `parts` in its products, which are disjoint.
    pub fn join(&mut self, algebra: &mut A, parts: [(Subset, A::Set); 2]) -> Result<Subset> {
        for (subset, products) in parts {
            self.gather_members(algebra, subset, products)?;
        }
        let (joined, products) = (self.finish(algebra)?, algebra.or(parts[0].1, parts[1].1)?);
        Ok(self.narrow(algebra, joined, products)?.0)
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

    /// Adds to the subset under construction, and says whether it grew.
    #[inline]
    fn gather(&mut self, algebra: &mut A, state: State, products: A::Set) -> Result<bool> {
        let before = self.gathered[state as usize];
        let after = algebra.or(before, products)?;
        if before == A::NONE && after != A::NONE {
            self.touched.push(state);
        }
        self.gathered[state as usize] = after;
        Ok(before != after)
    }

    fn gather_members(&mut self, algebra: &mut A, subset: Subset, products: A::Set) -> Result<()> {
        for at in 0..self.members(subset).len() {
            let (state, there) = self.members(subset)[at];
            let there = algebra.and(there, products)?;
            self.gather(algebra, state, there)?;
        }
        Ok(())
    }

    /// Adds all that `tau` steps lead to from the subset under construction.
    fn gather_silently(&mut self, algebra: &mut A) -> Result<()> {
        self.unclosed.extend(&self.touched);
        while let Some(state) = self.unclosed.pop_front() {
            self.expand(state)?;
            for edge in self.graph.silent(state) {
                let moving = algebra.and(self.gathered[state as usize], algebra.guard(edge.guard))?;
                if self.is_together(state, edge.target) && self.gather(algebra, edge.target, moving)? {
                    self.unclosed.push_back(edge.target);
                }
            }
        }
        Ok(())
    }

    /// Ends a step, and with it the subset under construction.
    fn close(&mut self, algebra: &mut A) -> Result<Subset> {
        if self.weak {
            self.gather_silently(algebra)?;
        }
        self.finish(algebra)
    }

    fn finish(&mut self, algebra: &mut A) -> Result<Subset> {
        self.touched.sort_unstable();
        self.buffer.clear();
        let take = |state: State| (state, std::mem::replace(&mut self.gathered[state as usize], A::NONE));
        self.buffer.extend(self.touched.drain(..).map(take));
        self.intern(algebra)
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
