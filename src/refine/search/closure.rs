//! Sets of states of a plain graph, for searches that make very many and keep few.

use super::graph::{Graph, State};
use super::lts::Lts;

/// Room for one set at a time. Making a set takes no longer than it is large.
pub(crate) struct Closure {
    members: Vec<State>,
    /// By state.
    is_member: Vec<bool>,
}

impl Closure {
    pub fn new(states: usize) -> Self {
        Self { members: Vec::new(), is_member: vec![false; states] }
    }

    /// Each of `states` once.
    pub fn distinct(&mut self, states: impl IntoIterator<Item = State>) -> &[State] {
        for state in self.members.drain(..) {
            self.is_member[state as usize] = false;
        }
        states.into_iter().for_each(|state| self.insert(state));
        &self.members
    }

    /// `states`, and then all that `tau` steps lead to, the nearest first.
    pub fn of(&mut self, graph: &Graph<()>, states: impl IntoIterator<Item = State>) -> &[State] {
        self.within(graph, states, |_| true)
    }

    /// As [`Closure::of`], with only the steps to states that it `admits`.
    #[inline]
    pub fn within(
        &mut self,
        graph: &Graph<()>,
        states: impl IntoIterator<Item = State>,
        admits: impl Fn(State) -> bool,
    ) -> &[State] {
        self.distinct(states);
        let mut next = 0;
        while let Some(&state) = self.members.get(next) {
            next += 1;
            for edge in graph.silent(state).iter().filter(|edge| admits(edge.target)) {
                self.insert(edge.target);
            }
        }
        &self.members
    }

    #[inline]
    fn insert(&mut self, state: State) {
        if !std::mem::replace(&mut self.is_member[state as usize], true) {
            self.members.push(state);
        }
    }
}
