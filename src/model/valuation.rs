//! A state as its author thinks of it: where each component is, and what each variable holds.

use std::fmt;

use super::{StateGraph, StateId};

/// The name of the only component.
const STATE: &str = "state";
/// The value of a region whose state is not active.
pub(crate) const INACTIVE: &str = "(inactive)";

/// One part of a state, with its value. It prints as in the names of states: `Door(1).ajar` or `uses=2`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Binding {
    /// Such as `Door(1)`, `Door(1).uses` or `call[2]`. The only component of a model is `state`.
    pub name: String,
    /// Such as `ajar`, `true` or, for a queue, `[1, 0]`.
    pub value: String,
    /// Whether it is a variable, and not the state of a component.
    pub is_variable: bool,
}

impl Binding {
    /// The state of a model that has just one component.
    pub(crate) fn state(value: String) -> Self {
        Self { name: STATE.into(), value, is_variable: false }
    }
}

impl fmt::Display for Binding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self { name, value, is_variable: true } => write!(f, "{name}={value}"),
            Self { name, value, .. } if name == STATE => f.write_str(value),
            Self { name, value, .. } => write!(f, "{name}.{value}"),
        }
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
