//! What endless `tau` steps mean for a state, in all products at once: divergence, livelocks and hangs.
//!
//! Divergence is a greatest fixpoint. For the other two, the states that can get out are a least fixpoint.
//! Both are computed backwards along `tau` edges.
//!
//! The invariant, for a graph that is known only in part: whatever is recorded is true of the whole graph.
//! A state that has not been expanded has no edges, so it counts as stable, and as a way out. What is
//! recorded of a state is also complete, in a product, once all that `tau` steps lead to is expanded.

use std::collections::{BTreeMap, VecDeque};

use hashbrown::HashMap;

use super::algebra::Algebra;
use super::graph::{Edge, Graph, Label, State, TAU};
use super::lts::Lts;
use super::{check_size, menus};
use crate::model::ActionKind;
use crate::{Limits, Result};

/// A set of products for each state. A state that is left out has the empty set.
type ByState<A> = HashMap<State, <A as Algebra>::Set>;

/// The ways in which `tau` steps can be endless. A question is about one of them at most.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Endless {
    /// `tau` steps can go on for ever.
    Divergence,
    /// They reach neither a stable state nor an output.
    Livelock,
    /// They reach neither a stable state nor any visible action.
    Hang,
}

/// The states of one side that are endless in one of these ways.
pub(crate) struct Cycles<A: Algebra> {
    products: ByState<A>,
    offers: HashMap<State, Vec<(Label, A::Set)>>,
}

impl<A: Algebra> Cycles<A> {
    pub fn none() -> Self {
        Self { products: HashMap::new(), offers: HashMap::new() }
    }

    /// Those among the expanded states of `graph`. `kind` gives the kind of a label's action.
    pub fn new(
        algebra: &mut A,
        graph: &impl Lts<Guard = A::Guard>,
        endless: Endless,
        kind: impl Fn(Label) -> ActionKind,
        limits: &Limits,
    ) -> Result<Self> {
        if !graph.has_tau() {
            return Ok(Self::none());
        }
        let backwards = graph.silent_backwards();
        let products = match endless {
            Endless::Divergence => divergent(algebra, graph, &backwards, limits)?,
            Endless::Hang => trapped(algebra, graph, &backwards, |_| true, limits)?,
            Endless::Livelock => {
                trapped(algebra, graph, &backwards, |label| kind(label) == ActionKind::Output, limits)?
            }
        };
        let mut cycles = Self { products, offers: HashMap::new() };
        if endless == Endless::Livelock {
            cycles.find_offers(algebra, graph, &backwards, limits)?;
        }
        Ok(cycles)
    }

    /// Passes the visible actions of each livelock backwards, to the livelocks that lead there.
    fn find_offers(
        &mut self,
        algebra: &mut A,
        graph: &impl Lts<Guard = A::Guard>,
        backwards: &Graph<A::Guard>,
        limits: &Limits,
    ) -> Result<()> {
        let mut enabling = BTreeMap::<Label, Vec<_>>::new();
        for state in self.states() {
            for edge in graph.edges(state).iter().filter(|edge| edge.label != TAU) {
                let enabled = algebra.and(self.at(state), algebra.guard(edge.guard))?;
                enabling.entry(edge.label).or_default().push((state, enabled));
            }
        }
        let mut stored = 0;
        for (label, goals) in enabling {
            for (state, offering) in reaching(algebra, backwards, goals, |state| self.at(state), limits)? {
                self.offers.entry(state).or_default().push((label, offering));
                stored += 1;
            }
            check_size(limits, self.offers.len(), stored * size_of::<(Label, A::Set)>())?;
        }
        Ok(())
    }

    /// Adds what can be learnt from the edges of just the states in `region`, which is sorted.
    pub fn extend(
        &mut self,
        algebra: &mut A,
        graph: &impl Lts<Guard = A::Guard>,
        region: &[State],
        endless: Endless,
        kind: impl Fn(Label) -> ActionKind,
        limits: &Limits,
    ) -> Result<()> {
        // One further state, with no edges, stands for all those outside.
        let position = |state| region.binary_search(&state).unwrap_or(region.len()) as State;
        let edges = region.iter().zip(0..).flat_map(|(&state, source)| {
            graph
                .edges(state)
                .iter()
                .map(move |edge| (source, Edge { target: position(edge.target), ..*edge }))
        });
        let local = Self::new(algebra, &Graph::new(region.len() + 1, edges), endless, kind, limits)?;
        for at in local.states() {
            let state = region[at as usize];
            self.products.insert(state, algebra.or(self.at(state), local.at(at))?);
            for &(label, offering) in local.offers(at) {
                let known = self.offers.entry(state).or_default();
                match known.binary_search_by_key(&label, |&(known_label, _)| known_label) {
                    Ok(place) => known[place].1 = algebra.or(known[place].1, offering)?,
                    Err(place) => known.insert(place, (label, offering)),
                }
            }
        }
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.products.is_empty()
    }

    /// The states that are endless in some product, in order.
    pub fn states(&self) -> Vec<State> {
        let mut states = Vec::from_iter(self.products.keys().copied());
        states.sort_unstable();
        states
    }

    /// The products in which `state` is endless.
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

/// Whether some state of `graph` hangs in some product.
pub(crate) fn can_hang<A: Algebra>(
    algebra: &mut A,
    graph: &Graph<A::Guard>,
    limits: &Limits,
) -> Result<bool> {
    Ok(!Cycles::new(algebra, graph, Endless::Hang, |_| ActionKind::Plain, limits)?.is_empty())
}

/// The products in which each state can take `tau` steps for ever. A state starts with all products, and
/// keeps those in which it has a `tau` step to a state that has kept them.
fn divergent<A: Algebra>(
    algebra: &mut A,
    graph: &impl Lts<Guard = A::Guard>,
    backwards: &Graph<A::Guard>,
    limits: &Limits,
) -> Result<ByState<A>> {
    let mut is_queued = before_tau_cycles(graph, backwards);
    let mut divergent =
        Vec::from_iter(is_queued.iter().map(|&can_loop| if can_loop { A::ALL } else { A::NONE }));
    let mut queue =
        VecDeque::from_iter((0..graph.states() as State).filter(|&state| is_queued[state as usize]));
    let mut steps = 0;
    while let Some(state) = queue.pop_front() {
        steps += 1;
        limits.tick(steps)?;
        is_queued[state as usize] = false;
        let mut goes_on = A::NONE;
        for edge in graph.silent(state) {
            let this_way = algebra.and(algebra.guard(edge.guard), divergent[edge.target as usize])?;
            goes_on = algebra.or(goes_on, this_way)?;
        }
        if divergent[state as usize] == goes_on {
            continue;
        }
        divergent[state as usize] = goes_on;
        for source in backwards.edges(state).iter().map(|edge| edge.target) {
            if !is_queued[source as usize] {
                is_queued[source as usize] = true;
                queue.push_back(source);
            }
        }
    }
    Ok((0..).zip(divergent).filter(|&(_, products)| products != A::NONE).collect())
}

/// The products in which `tau` steps lead from each state neither to a stable state nor to an exit.
fn trapped<A: Algebra>(
    algebra: &mut A,
    graph: &impl Lts<Guard = A::Guard>,
    backwards: &Graph<A::Guard>,
    is_exit: impl Fn(Label) -> bool,
    limits: &Limits,
) -> Result<ByState<A>> {
    let can_loop = before_tau_cycles(graph, backwards);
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
    let free = reaching(algebra, backwards, goals, |_| A::ALL, limits)?;
    let trapped = candidates.map(|state| (state, A::not(free.get(&state).copied().unwrap_or(A::NONE))));
    Ok(trapped.filter(|&(_, products)| products != A::NONE).collect())
}

/// For each state, whether `tau` edges lead from it to a cycle of them, whatever their guards.
/// Most models have no such state, and then no product set needs to be computed.
fn before_tau_cycles<G: Lts>(graph: &G, backwards: &Graph<G::Guard>) -> Vec<bool> {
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
    // The products that a state has gained, and that have not yet been passed on to its predecessors.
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
