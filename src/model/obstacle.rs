//! Why a state has no step with some action: the written transitions that come nearest, and what stops each.

use std::fmt;

use super::hide::Hiding;
use super::system::Behaviour;
use super::{Action, ActionKind, Binding, OriginId, StateGraph, StateId, Transition, TransitionId};
use crate::distinct::once_each;
use crate::features::Product;
use crate::text::{cut_short, listed};
use crate::{Location, tuning};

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
    /// A conjunct of its `when` is false, and so are `others`. `values` are those that the conjunct reads.
    Condition { conjunct: String, values: Vec<Binding>, others: usize },
    /// It is an `else`, and another transition applies.
    Overruled { by: Location, values: Vec<Binding> },
    /// Its arguments have other values, which make it this action.
    Arguments { action: String, values: Vec<Binding> },
    /// It leaves another state than the one that its component is in.
    Elsewhere { state: Binding },
    /// Its component has taken its input, and has yet to give its reply.
    Replying,
    /// The step is its reply, and its input has not come.
    Unasked,
    /// No line of its component has these arguments.
    NoSuchArguments { action: String },
}

/// A step that is missed.
#[derive(Clone, Copy)]
pub(crate) struct Missed<'a> {
    pub action: &'a Action,
    /// If given, the step is missed after this one, which the state can take. What is asked for is then what
    /// stops the other lines with this action, that would have led to the step.
    pub after: Option<&'a Action>,
    pub product: &'a Product,
    /// Whether steps with an action may come first without being seen.
    pub is_unseen: &'a dyn Fn(&Action) -> bool,
}

impl Obstacle {
    /// Whether the transition leaves the present state, so that it says more than where its component is.
    pub fn is_at_hand(&self) -> bool {
        !matches!(
            self.reason,
            Reason::Elsewhere { .. } | Reason::Replying | Reason::Unasked | Reason::NoSuchArguments { .. }
        )
    }
}

impl StateGraph {
    /// What keeps `product` from taking `action` in `state`, or after hidden steps if `is_weak`. `after` is as in
    /// [`Missed`]. Only a
    /// model with components or data tells: in any other, all that can be in the way is a transition's guard.
    pub(crate) fn obstacles(
        &self,
        state: StateId,
        action: &Action,
        after: Option<&Action>,
        product: &Product,
        is_weak: bool,
    ) -> Vec<Obstacle> {
        let (Some((description, words)), Behaviour::Described(described)) =
            (self.tables.described(state), &self.model.behaviour)
        else {
            return Vec::new();
        };
        let is_hidden = |action: &Action| {
            let visible = Hiding::after_all(&described.hidings, action.clone());
            visible.kind() == ActionKind::Internal
        };
        if is_hidden(action) {
            return Vec::new();
        }
        description
            .obstacles(words, Missed { action, after, product, is_unseen: &|it| is_weak && is_hidden(it) })
    }

    /// How far a state with these `obstacles` is from taking the step. The least is the one to explain.
    pub(crate) fn distance(&self, obstacles: &[Obstacle]) -> impl Ord + Copy + use<> {
        let sends = |obstacle: &Obstacle| {
            let written = self.as_written(obstacle.origin);
            written.reply.is_some() || Action::new(&written.action).kind() == ActionKind::Output
        };
        let false_conjuncts = |obstacle: &Obstacle| match obstacle.reason {
            Reason::Condition { others, .. } => others,
            _ => 0,
        };
        (
            obstacles.is_empty(),
            // Listeners are asked only once a sender is ready.
            obstacles.iter().any(sends),
            !obstacles.iter().any(Obstacle::is_at_hand),
            !obstacles.iter().all(Obstacle::is_at_hand),
            once_each(obstacles.iter().map(|obstacle| self.component_of(obstacle.origin))).count(),
            obstacles.iter().map(false_conjuncts).min(),
        )
    }

    /// The lines whose guards keep `step` from `product`, or all of its lines if no one of them is known to.
    pub(crate) fn lacking_origins(&self, step: TransitionId, product: Option<&Product>) -> Vec<OriginId> {
        let is_lacking = |&origin: &OriginId| {
            let written = self.as_written(origin);
            product.is_some_and(|product| {
                !product.satisfies(&written.presence) || !product.satisfies(&written.guard)
            })
        };
        let mut origins = Vec::from_iter(self.origins(step));
        if origins.iter().any(is_lacking) {
            origins.retain(is_lacking);
        }
        origins
    }

    /// The variables that decide that `origin` takes part in `step`, with their values.
    pub(crate) fn deciding_values(
        &self,
        step: Transition,
        origin: OriginId,
        product: &Product,
    ) -> Vec<Binding> {
        let Some((description, words)) = self.tables.described(step.source) else { return Vec::new() };
        description.deciding_values(words, origin, self.unhidden_action(step.id), product)
    }

    /// How many states may be asked for their obstacles. Each may look at every written transition.
    pub(crate) fn states_to_ask(&self) -> usize {
        let lines = self.model.outline.as_ref().map_or(0, |outline| outline.transitions.len());
        (tuning::LINES_TO_LOOK_FOR_OBSTACLES / (lines + 1)).clamp(1, tuning::STATES_TO_LOOK_FOR_OBSTACLES)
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
            Self::Condition { conjunct, .. } => write!(f, "`{}` is false", cut_short(conjunct)),
            Self::Overruled { by, .. } => write!(f, "{by} applies instead"),
            Self::Arguments { action, .. } => write!(f, "here that is {action}"),
            Self::Elsewhere { state } => write!(f, "the state is {state}"),
            Self::Replying => f.write_str("its reply comes first"),
            Self::Unasked => f.write_str("its input has not come"),
            Self::NoSuchArguments { action } => write!(f, "the component never has {action}"),
        }?;
        match self.values() {
            [] => Ok(()),
            values => write!(f, ": {}", list_values(values)),
        }
    }
}
