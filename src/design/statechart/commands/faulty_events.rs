//! The faults of a chart as changes to its commands.
//!
//! The faulty machine is translated with the same parts, and its slots keep the values of the right one's. States and
//! shares that only it has get spare values. Most events then come out as they were.

use hashbrown::HashMap;

use super::super::description::Behaviour;
use super::super::machine::Machine;
use super::super::partition::Nesting;
use super::super::state::State;
use super::super::{Link, VertexKind};
use super::parts::Parts;
use super::{Translation, with_and_without_outputs};
use crate::model::commands::{Event, Slot};
use crate::model::fault::{Change, ChangedEvents, Fault, FaultyCommands};
use crate::{Limits, Result};

impl FaultyCommands for Behaviour {
    fn changed_events(&self, fault: Fault, slots: &[Slot], limits: &Limits) -> Result<Option<ChangedEvents>> {
        let Some(right) = self.translation.get().filter(|_| !self.may_change_start(fault)) else {
            return Ok(None);
        };
        let translate = |faulty: &Machine| self.faulty_events(faulty, right, slots, limits);
        let events = self.machine.clone().with_fault(fault, &self.outputs, translate)?;
        Ok(events.map(|events| ChangedEvents {
            removed: without(&right.commands.events, &events),
            added: without(&events, &right.commands.events),
        }))
    }

    /// While outputs are due, the state does not tell which part each of them comes from.
    fn slot_values(&self, state: &[u64]) -> Option<Vec<i64>> {
        let Translation { commands, layout, partition, .. } = self.translation.get()?;
        match State::from_words(state) {
            None => Some(commands.slots.iter().map(|slot| slot.initial).collect()),
            Some(state) if state.due.is_empty() => layout.values_at_rest(&state.situation, partition),
            Some(_) => None,
        }
    }
}

impl Behaviour {
    /// Whether the faulty machine may start elsewhere. A machine rests at a pseudostate only if one of its links has a
    /// trigger, so it may pass through once that link is missing.
    fn may_change_start(&self, fault: Fault) -> bool {
        let chart = &self.machine.chart;
        let Link { source, label, .. } = &chart.links[fault.origin.index()];
        fault.change == Change::Missing
            && chart[*source].kind != VertexKind::State
            && !label.triggers.is_empty()
    }

    /// All events of the `faulty` machine. `None` if the fault ties parts together, or needs more values than the `slots` have.
    fn faulty_events(
        &self,
        faulty: &Machine,
        right: &Translation,
        slots: &[Slot],
        limits: &Limits,
    ) -> Result<Option<Vec<Event>>> {
        let (nesting, partition) = (Nesting::new(faulty), &right.partition);
        if !nesting.allows(partition) {
            return Ok(None);
        }
        let mut parts =
            Parts::new(&nesting, partition, self.start.situation.as_ref(), &self.outputs, limits)?;
        if !parts.add_states(&right.layout.states)? {
            return Ok(None);
        }
        let Some((joints, _)) = self.joints(&mut parts, limits)? else { return Ok(None) };
        let joints = with_and_without_outputs(joints)?;
        let layout = right.layout.extended(parts.into_states(), &joints);
        Ok(layout.fits(slots).then(|| self.writer(&layout, partition).faulty_events(&joints, &right.joints)))
    }
}

/// Those of `events` that are not among the `others`.
fn without(events: &[Event], others: &[Event]) -> Vec<Event> {
    let mut by_action = HashMap::<_, Vec<_>>::new();
    others.iter().for_each(|other| by_action.entry(&other.action).or_default().push(other));
    let is_among = |event: &Event| by_action.get(&event.action).is_some_and(|alike| alike.contains(&event));
    events.iter().filter(|event| !is_among(event)).cloned().collect()
}
