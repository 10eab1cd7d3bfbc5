//! The written transitions that leave a composed state, whether or not their `when` holds.
//!
//! A composed model has no transition where a `when` is false. The real system may still evaluate
//! that transition's guard, and may get the `when` wrong, so a test's footprint needs it.

use hashbrown::HashSet;

use super::{Component, Network, Term};
use crate::features::Expr;
use crate::model::hide::Hiding;
use crate::model::outline::Written;
use crate::model::{Action, ActionKind, Model, OriginId, StateGraph, StateId};

/// A written transition that depends on features, for one choice of its parameters.
#[derive(Clone, Debug)]
struct Step {
    origin: OriginId,
    action: Action,
    /// Whether its arguments depend on variables, and are therefore left out of `action`.
    has_variable_arguments: bool,
    /// The channel on which it listens, if another component sends on that.
    awaits: Option<usize>,
}

/// What leaves one state of one component.
#[derive(Clone, Debug, Default)]
struct Place {
    steps: Vec<Step>,
    sends: HashSet<usize>,
}

/// By the places of the control graph. Empty for a model without data, or without features.
#[derive(Clone, Debug, Default)]
pub(crate) struct WrittenSteps(Vec<Place>);

/// A written transition as it is in one composed state.
pub(crate) struct WrittenStep<'a> {
    pub origin: OriginId,
    /// Whether the system would take it by itself: as `tau`, or as part of an output.
    pub is_spontaneous: bool,
    step: &'a Step,
}

impl WrittenSteps {
    pub(super) fn new(network: &Network) -> Self {
        let has_data = !network.variables.is_empty()
            || network.rules.iter().any(|rule| rule.condition != Term::TRUE)
            || network.written.iter().any(|(_, written)| !written.features.is_empty());
        if !has_data || !network.written.iter().any(|(_, written)| is_guarded(written)) {
            return Self::default();
        }
        let first_places = Vec::from_iter(network.first_places());
        let mut places =
            vec![Place::default(); network.components.iter().map(Component::local_state_count).sum()];
        let mut senders = vec![HashSet::new(); network.channels.len()];
        for rule in network.rules.iter().filter(|rule| rule.kind == ActionKind::Output) {
            senders[rule.channel].insert(rule.component);
            places[first_places[rule.component] + rule.source].sends.insert(rule.channel);
        }
        for rule in &network.rules {
            let guarded = rule.origin.filter(|origin| is_guarded(&network.written[origin.index()].1));
            let Some(origin) = guarded else { continue };
            let has_sender = senders[rule.channel].iter().any(|&sender| sender != rule.component);
            let arguments = rule.constant_arguments();
            places[first_places[rule.component] + rule.source].steps.push(Step {
                origin,
                action: Action::new(&network.label(&[rule], arguments.as_deref().unwrap_or_default())),
                has_variable_arguments: arguments.is_none(),
                awaits: (rule.listens() && has_sender).then_some(rule.channel),
            });
        }
        Self(places)
    }

    pub(in crate::model) fn hide(&mut self, hiding: &Hiding) {
        for step in self.0.iter_mut().flat_map(|place| &mut place.steps) {
            let may_be_hidden = step.has_variable_arguments && hiding.may_name(&step.action);
            step.action = if may_be_hidden { Action::new("tau") } else { hiding.of(&step.action) };
        }
    }
}

fn is_guarded(written: &Written) -> bool {
    written.guard != Expr::True || written.presence != Expr::True || !written.features.is_empty()
}

impl WrittenStep<'_> {
    /// Whether giving or offering `action` can make the system take it.
    pub fn answers(&self, action: &Action) -> bool {
        let own = &self.step.action;
        if action.kind() == ActionKind::Output {
            return false;
        }
        if self.step.has_variable_arguments {
            own.gate() == action.gate()
        } else {
            own.name() == action.name()
        }
    }
}

impl Model {
    /// Whether [`StateGraph::written_steps`] can have any.
    pub(crate) fn has_written_steps(&self) -> bool {
        self.outline.as_ref().is_some_and(|outline| !outline.written_steps.0.is_empty())
    }
}

impl StateGraph {
    /// In a model with data, the written transitions that depend on features, and that leave the
    /// states which the components have in `state`.
    pub(crate) fn written_steps(&self, state: StateId) -> Vec<WrittenStep<'_>> {
        let Some(outline) = &self.model.outline else { return Vec::new() };
        let places = self.position(state).places.into_iter();
        let places = Vec::from_iter(places.filter_map(|place| outline.written_steps.0.get(place)));
        let is_spontaneous = |step: &Step| match step.awaits {
            Some(channel) => places.iter().any(|place| place.sends.contains(&channel)),
            None => !step.action.is_refusable(),
        };
        let steps = places.iter().flat_map(|place| &place.steps);
        steps
            .map(|step| WrittenStep { origin: step.origin, is_spontaneous: is_spontaneous(step), step })
            .collect()
    }
}
