//! Livelocks, in all products at once.
//!
//! A livelock is a state from which `tau` steps reach neither an output nor a stable state. The
//! states that do reach one are a least fixpoint, which is computed backwards along `tau` edges.

use std::collections::{BTreeMap, VecDeque};

use hashbrown::HashMap;

use super::algebra::Algebra;
use super::graph::{Graph, Label, State, TAU};
use super::{check_size, menus};
use crate::model::{Action, ActionKind};
use crate::{Limits, Result};

/// A set of products for each state. A state that is left out has the empty set.
pub(crate) type ByState<A> = HashMap<State, <A as Algebra>::Set>;

/// The livelocks of one graph.
pub(crate) struct Livelocks<A: Algebra> {
    products: ByState<A>,
    offers: HashMap<State, Vec<(Label, A::Set)>>,
}

impl<A: Algebra> Livelocks<A> {
    /// For a relation that does not see livelocks.
    pub fn none() -> Self {
        Self { products: HashMap::new(), offers: HashMap::new() }
    }

    pub fn new(
        algebra: &mut A,
        graph: &Graph<A::Guard>,
        actions: &[Action],
        limits: &Limits,
    ) -> Result<Self> {
        let is_output = |label: Label| actions[label as usize].kind() == ActionKind::Output;
        let products = trapped(algebra, graph, is_output, limits)?;
        if products.is_empty() {
            return Ok(Self::none());
        }
        let mut enabling = BTreeMap::<Label, Vec<_>>::new();
        for (state, edge) in graph.all().filter(|(_, edge)| edge.label != TAU) {
            if let Some(&livelocked) = products.get(&state) {
                let enabled = algebra.and(livelocked, algebra.guard(edge.guard))?;
                enabling.entry(edge.label).or_default().push((state, enabled));
            }
        }
        let backwards = graph.reversed(|edge| edge.label == TAU);
        let livelocked = |state| products.get(&state).copied().unwrap_or(A::NONE);
        let (mut offers, mut stored) = (HashMap::<_, Vec<_>>::new(), 0);
        for (label, goals) in enabling {
            for (state, offering) in reaching(algebra, &backwards, goals, livelocked, limits)? {
                offers.entry(state).or_default().push((label, offering));
                stored += 1;
            }
            check_size(limits, offers.len(), stored * size_of::<(Label, A::Set)>())?;
        }
        Ok(Self { products, offers })
    }

    /// The products in which `state` is a livelock.
    #[inline]
    pub fn at(&self, state: State) -> A::Set {
        self.products.get(&state).copied().unwrap_or(A::NONE)
    }

    /// The labels that the `tau` steps of `state` lead to, in order, each with the products in
    /// which they do so and `state` is a livelock.
    #[inline]
    pub fn offers(&self, state: State) -> &[(Label, A::Set)] {
        self.offers.get(&state).map_or(&[], Vec::as_slice)
    }
}

/// The products in which each state hangs: it is a livelock that enables nothing.
pub(crate) fn hanging<A: Algebra>(
    algebra: &mut A,
    graph: &Graph<A::Guard>,
    limits: &Limits,
) -> Result<ByState<A>> {
    trapped(algebra, graph, |label| label != TAU, limits)
}

/// The products in which `tau` steps lead from each state neither to a stable state nor to an exit.
fn trapped<A: Algebra>(
    algebra: &mut A,
    graph: &Graph<A::Guard>,
    is_exit: impl Fn(Label) -> bool,
    limits: &Limits,
) -> Result<ByState<A>> {
    if !graph.has_tau() {
        return Ok(HashMap::new());
    }
    let backwards = graph.reversed(|edge| edge.label == TAU);
    let can_loop = before_tau_cycles(graph, &backwards);
    let candidates = (0..graph.states() as State).filter(|&state| can_loop[state as usize]);
    let mut goals = Vec::new();
    for state in candidates.clone() {
        let stable = A::not(menus::enabling(algebra, graph.silent(state))?);
        let exits = graph.edges(state).iter().filter(|edge| match edge.label {
            TAU => !can_loop[edge.target as usize],
            label => is_exit(label),
        });
        let exiting = menus::enabling(algebra, exits)?;
        goals.push((state, algebra.or(stable, exiting)?));
    }
    let free = reaching(algebra, &backwards, goals, |_| A::ALL, limits)?;
    let trapped = candidates.map(|state| (state, A::not(free.get(&state).copied().unwrap_or(A::NONE))));
    Ok(trapped.filter(|entry| entry.1 != A::NONE).collect())
}

/// For each state, whether `tau` edges lead from it to a cycle of them, whatever their guards.
/// Most models have no such state, and then no product set needs to be computed.
fn before_tau_cycles<G: Copy + Default + Ord>(graph: &Graph<G>, backwards: &Graph<G>) -> Vec<bool> {
    let states = 0..graph.states() as State;
    let mut open_edges = Vec::from_iter(states.clone().map(|state| graph.silent(state).len()));
    let mut finite = Vec::from_iter(states.filter(|&state| open_edges[state as usize] == 0));
    while let Some(state) = finite.pop() {
        for source in backwards.edges(state).iter().map(|edge| edge.target) {
            open_edges[source as usize] -= 1;
            if open_edges[source as usize] == 0 {
                finite.push(source);
            }
        }
    }
    open_edges.into_iter().map(|open| open > 0).collect()
}

/// The products in which `tau` steps lead from each state to one of the `goals`. A state counts
/// only in the products that are `wanted` for it.
fn reaching<A: Algebra>(
    algebra: &mut A,
    backwards: &Graph<A::Guard>,
    goals: Vec<(State, A::Set)>,
    wanted: impl Fn(State) -> A::Set,
    limits: &Limits,
) -> Result<ByState<A>> {
    let (mut reached, mut queue) = (ByState::<A>::new(), VecDeque::new());
    // The products that a state has gained, and that its predecessors have not yet heard of.
    let mut waiting = ByState::<A>::new();
    let mut arrivals = goals;
    for step in 0.. {
        for (state, products) in arrivals.drain(..) {
            let known = reached.get(&state).copied().unwrap_or(A::NONE);
            let new = algebra.minus(products, known)?;
            if new == A::NONE {
                continue;
            }
            reached.insert(state, algebra.or(known, new)?);
            let gained = waiting.entry(state).or_insert_with(|| {
                queue.push_back(state);
                A::NONE
            });
            *gained = algebra.or(*gained, new)?;
        }
        limits.tick(step)?;
        let Some((state, gained)) = queue.pop_front().and_then(|state| waiting.remove_entry(&state)) else {
            break;
        };
        for edge in backwards.edges(state) {
            let moving = algebra.and(gained, algebra.guard(edge.guard))?;
            arrivals.push((edge.target, algebra.and(moving, wanted(edge.target))?));
        }
    }
    Ok(reached)
}
