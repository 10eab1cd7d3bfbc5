//! From a formula to an automaton that accepts just the runs which satisfy it: a generalised Büchi automaton with
//! acceptance on its edges, built by a tableau (Couvreur, 1999).
//!
//! A state is a set of formulas that the rest of the run must satisfy. An edge says what must hold at the position
//! itself, what is left for the next one, and which `until`s it puts off. No accepted run puts one off for ever.
//!
//! `always eventually p` would double the edges, and fairness has one such formula for each component. So a state
//! just lists those `p`, and a run that stays among such states is accepted only if each holds again and again.

mod tableau;

use crate::Result;
use crate::model::property::Formula;

/// Names a formula within the one that the automaton is of.
pub(super) type NodeId = usize;

/// A position in [`Automaton::literals`]. A condition is even, and its negation is the odd one after it.
pub(super) type Literal = usize;

/// Its first state is the initial one.
pub(super) struct Automaton {
    /// None is temporal.
    pub literals: Vec<Formula>,
    pub states: Vec<State>,
}

pub(super) struct State {
    pub edges: Vec<Edge>,
    /// Each must hold again and again. All later states have them too.
    pub recurring: Vec<Literal>,
}

pub(super) struct Edge {
    /// All hold at the position that it reads.
    pub literals: Vec<Literal>,
    pub target: usize,
    postponed: Vec<NodeId>,
}

/// What an accepted run must do again and again.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Acceptance {
    /// Take an edge that does not put this `until` off.
    Fulfil(NodeId),
    Satisfy(Literal),
}

impl Edge {
    pub fn postpones(&self, until: NodeId) -> bool {
        self.postponed.contains(&until)
    }
}

impl Automaton {
    pub fn of(formula: &Formula) -> Result<Self> {
        tableau::automaton_of(formula)
    }

    /// The literals that its edges and states name, in order.
    pub fn used_literals(&self) -> Vec<Literal> {
        let of_state = |state: &State| {
            Vec::from_iter(state.edges.iter().flat_map(|it| &it.literals).chain(&state.recurring).copied())
        };
        sorted(self.states.iter().flat_map(of_state).collect())
    }

    /// What a run must do to be accepted, if from some point on it takes just these `edges`, which form cycles.
    pub fn acceptance<'e>(&self, edges: impl Iterator<Item = &'e Edge>) -> Vec<Acceptance> {
        let of_edge = |edge: &'e Edge| {
            let recurring =
                self.states[edge.target].recurring.iter().map(|&literal| Acceptance::Satisfy(literal));
            edge.postponed.iter().map(|&until| Acceptance::Fulfil(until)).chain(recurring)
        };
        sorted(edges.flat_map(of_edge).collect())
    }
}

fn sorted<T: Ord>(mut items: Vec<T>) -> Vec<T> {
    items.sort_unstable();
    items.dedup();
    items
}
