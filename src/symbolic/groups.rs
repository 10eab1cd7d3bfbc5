//! The events of a system that are near each other in the order of the variables.

use std::collections::BTreeMap;

use super::System;

impl System<'_> {
    /// The events that can happen, in groups that have the same first slot or feature. From the root down.
    pub fn events_by_level(&self) -> Vec<Vec<usize>> {
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for (event, steps) in self.events.iter().enumerate().filter(|(_, steps)| !steps.enabled.is_empty()) {
            groups.entry(self.encoding.top_group(&steps.relation.steps)).or_default().push(event);
        }
        groups.into_values().collect()
    }
}
