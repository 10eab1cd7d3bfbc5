//! Why a state has no step with some action: the written transitions that come nearest, and what stops each.

use std::fmt;

use super::system::Behaviour;
use super::{Action, ActionKind, Binding, OriginId, StateGraph, StateId};
use crate::Location;
use crate::features::Product;
use crate::text::listed;

const VALUES_SHOWN: usize = 12;

/// A written transition that would have to be taken, and cannot be.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Obstacle {
    pub origin: OriginId,
    pub reason: Reason,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Reason {
    /// The product does not satisfy its guard.
    SwitchedOff,
    /// The product lacks its component.
    Absent { component: String },
    /// A conjunct of its `when` is false. `values` are those that the conjunct reads.
    Condition { conjunct: String, values: Vec<Binding> },
    /// It is an `else`, and another transition applies.
    Overruled { by: Location, values: Vec<Binding> },
    /// Its arguments have other values, which make it this action.
    Arguments { action: String, values: Vec<Binding> },
    /// It leaves another state than the one that its component is in.
    Elsewhere { state: Binding },
    /// Its component has yet to give this reply.
    Replying { reply: String },
}

/// A step that is missed.
#[derive(Clone, Copy)]
pub(crate) struct Missed<'a> {
    pub action: &'a Action,
    pub product: &'a Product,
    /// Whether steps with an action may come first without being seen.
    pub is_unseen: &'a dyn Fn(&Action) -> bool,
}

impl Obstacle {
    /// Whether the transition leaves the present state, so that it says more than where its component is.
    pub fn is_at_hand(&self) -> bool {
        !matches!(self.reason, Reason::Elsewhere { .. } | Reason::Replying { .. })
    }
}

impl StateGraph {
    /// What keeps `product` from taking `action` in `state`, or after hidden steps if `is_weak`. Only a
    /// model with components or data tells: in any other, all that can be in the way is a transition's guard.
    pub(crate) fn obstacles(
        &self,
        state: StateId,
        action: &Action,
        product: &Product,
        is_weak: bool,
    ) -> Vec<Obstacle> {
        let (Some((description, words)), Behaviour::Described(described)) =
            (self.tables.described(state), &self.model.behaviour)
        else {
            return Vec::new();
        };
        let is_hidden = |action: &Action| {
            let visible = described.hidings.iter().fold(action.clone(), |action, hiding| hiding.of(&action));
            visible.kind() == ActionKind::Internal
        };
        if is_hidden(action) {
            return Vec::new();
        }
        description.obstacles(words, Missed { action, product, is_unseen: &|it| is_weak && is_hidden(it) })
    }

    /// The variables that decide whether `origin` applies in `state`, with their values.
    pub(crate) fn deciding_values(
        &self,
        state: StateId,
        origin: OriginId,
        product: &Product,
    ) -> Vec<Binding> {
        let described = self.tables.described(state);
        described
            .map_or(Vec::new(), |(description, words)| description.deciding_values(words, origin, product))
    }
}

/// Such as `n=3, Door.open`.
pub(crate) fn list_values(values: &[Binding]) -> String {
    listed(values, VALUES_SHOWN)
}

impl Reason {
    /// The values that it rests on.
    pub fn values(&self) -> &[Binding] {
        match self {
            Self::Condition { values, .. }
            | Self::Overruled { values, .. }
            | Self::Arguments { values, .. } => values,
            _ => &[],
        }
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::SwitchedOff => f.write_str("switched off"),
            Self::Absent { component } => write!(f, "the product has no {component}"),
            Self::Condition { conjunct, .. } => write!(f, "`{conjunct}` is false"),
            Self::Overruled { by, .. } => write!(f, "{by} applies instead"),
            Self::Arguments { action, .. } => write!(f, "here that is {action}"),
            Self::Elsewhere { state } => write!(f, "the state is {state}"),
            Self::Replying { reply } => write!(f, "its reply {reply} comes first"),
        }?;
        match self.values() {
            [] => Ok(()),
            values => write!(f, ": {}", list_values(values)),
        }
    }
}
