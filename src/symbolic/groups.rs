//! The events of a system that depend on each other, as they change the same slot.

use std::collections::BTreeMap;

use super::System;
use super::encoding::Time;
use crate::model::commands::Command;

impl System<'_> {
    /// The events that can happen, in groups by the last slot in the order that they may change. The system must be
    /// the only one of its encoding.
    pub fn events_by_slot(&self) -> Vec<Vec<usize>> {
        let level = |slot| self.encoding.slot_levels[0].of(slot, Time::Before).next();
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for event in (0..self.events.len()).filter(|&event| !self.events[event].enabled.is_empty()) {
            let written = self.commands.events[event].commands().flat_map(Command::writes);
            groups.entry(written.filter_map(level).max()).or_default().push(event);
        }
        groups.into_values().collect()
    }
}
