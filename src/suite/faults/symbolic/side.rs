//! The steps of the right model or of a faulty one by their labels, and where that model can rest.

use crate::Result;
use crate::model::commands::Event;
use crate::model::{Action, ActionKind};
use crate::symbolic::{Direction, EventSteps, Relation, Relations, States, System};

/// Steps of the two models are taken together if they have the same label.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Label {
    pub action: Action,
    /// For a hidden step: its action before hiding, and its component if that is `tau` too.
    hidden: Option<(Action, Option<usize>)>,
}

impl Label {
    pub fn of(event: &Event) -> Self {
        let is_tau = |action: &Action| action.kind() == ActionKind::Internal;
        let component = event.commands().find_map(|it| it.component).filter(|_| is_tau(&event.unhidden));
        let hidden = is_tau(&event.action).then(|| (event.unhidden.clone(), component));
        Self { action: event.action.clone(), hidden }
    }

    pub fn kind(&self) -> ActionKind {
        self.action.kind()
    }
}

/// All steps of one model that have one label.
#[derive(Clone)]
pub(super) struct Steps {
    pub relation: Relation,
    pub enabled: States,
    /// Where the relation may be wrong about a step that goes wrong, which a faulty model must not have.
    pub doubtful: States,
}

impl Steps {
    /// `staying` is the step that changes nothing.
    pub fn of<'e>(
        events: impl IntoIterator<Item = (&'e Event, &'e EventSteps)>,
        system: &System,
        staying: &Relation,
    ) -> Result<Self> {
        let nothing = system.everything().complement();
        let mut all =
            Self { relation: staying.starting_in(&nothing)?, enabled: nothing.clone(), doubtful: nothing };
        for (event, steps) in events {
            let enabled = steps.relation.image(&system.everything(), Direction::Backwards)?;
            // A value that a slot does not list may still be in its range. And a step that goes wrong stays in the
            // relation if a later update overwrites the bad value.
            let mut writes = event.commands().flat_map(|command| command.writes());
            let may_lack_values = writes.any(|slot| system.commands.slots[slot].is_partial);
            let doubtful = if may_lack_values { steps.wrong.clone() } else { steps.wrong.and(&enabled)? };
            all = Self {
                relation: all.relation.or(&steps.relation)?,
                enabled: all.enabled.or(&enabled)?,
                doubtful: all.doubtful.or(&doubtful)?,
            };
        }
        Ok(all)
    }
}

/// What one model does by itself. The words are those of the [walker](crate::model::walker).
#[derive(Clone)]
pub(super) struct Rest {
    pub hidden: Relations,
    pub stable: States,
    /// The states from which hidden steps reach no stable one.
    never_stable: States,
    pub quiescent: States,
}

impl Rest {
    pub fn new<'s>(
        steps: impl Iterator<Item = (&'s Label, &'s Steps)> + Clone,
        system: &System,
    ) -> Result<Self> {
        let of_kind =
            |kind| steps.clone().filter(move |(label, _)| label.kind() == kind).map(|(_, steps)| steps);
        let enabling = |kind| system.encoding.diagrams.any(of_kind(kind).map(|steps| steps.enabled.clone()));
        let hidden =
            of_kind(ActionKind::Internal).map(|steps| (super::pairs::HIDDEN, steps.relation.clone()));
        let (hidden, stable) =
            (Relations::new(hidden, &system.encoding), enabling(ActionKind::Internal)?.complement());
        let never_stable = hidden.reach(&stable, &system.everything(), Direction::Backwards)?.complement();
        let rest = Self { hidden, never_stable, quiescent: stable.clone(), stable };
        Ok(Self { quiescent: rest.resting_outside(&enabling(ActionKind::Output)?)?, ..rest })
    }

    /// The states in which the model can rest without an action that is `enabled` in these.
    pub fn resting_outside(&self, enabled: &States) -> Result<States> {
        let getting_there = self.hidden.reach(enabled, &self.never_stable, Direction::Backwards)?;
        self.stable.minus(enabled)?.or(&self.never_stable.minus(&getting_there)?)
    }

    /// The states from which hidden steps lead to one of `states`.
    pub fn leading_to(&self, states: &States) -> Result<States> {
        self.hidden.reach(states, &states.diagrams().constant(true), Direction::Backwards)
    }
}
