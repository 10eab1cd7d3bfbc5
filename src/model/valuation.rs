//! A state as its author thinks of it: where each component is, and what each variable holds.

use super::{StateGraph, StateId};

/// One part of a state, with its value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Binding {
    /// Such as `Door(1)`, `Door(1).uses` or `call[2]`.
    pub name: String,
    /// Such as `ajar`, `true` or, for a queue, `[1, 0]`.
    pub value: String,
    /// Whether it is a variable, and not the state of a component.
    pub is_variable: bool,
}

impl Binding {
    /// The state of a model that has just one component.
    pub fn state(value: String) -> Self {
        Self { name: "state".into(), value, is_variable: false }
    }
}

impl StateGraph {
    /// The components in their order, and then the variables. Every state has the same parts.
    pub(crate) fn valuation(&self, state: StateId) -> Vec<Binding> {
        match self.tables.described(state) {
            Some((description, words)) => description.valuation(words),
            None => vec![Binding::state(self.describe(state).into())],
        }
    }
}
