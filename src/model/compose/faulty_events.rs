//! The faults of a network as changes to its [commands](crate::model::commands).

use std::collections::{BTreeMap, BTreeSet};

use super::Rule;
use super::commands::Translator;
use super::composition::Composition;
use crate::model::commands::Slot;
use crate::model::fault::{ChangedEvents, Fault, FaultyCommands};
use crate::{Limits, Result};

impl FaultyCommands for Composition {
    /// An event has just one channel. So only those change on which a changed rule is, or should be.
    fn changed_events(&self, fault: Fault, slots: &[Slot], limits: &Limits) -> Result<Option<ChangedEvents>> {
        let rules = &self.network.rules;
        let changed = (0..rules.len()).filter(|&at| self.is_changed_by(at, fault));
        let mutants = BTreeMap::from_iter(changed.map(|at| (at, self.mutant_rule(at, fault))));
        // The slot of a wide variable that only a fault writes has just its initial value.
        let lacks_values = |variable: usize| {
            let Slot { values, is_partial, .. } = &slots[variable];
            !is_partial && self.network.variables[variable].domain.values(values.len()).is_none()
        };
        if mutants.values().flatten().flat_map(Rule::writes).any(lacks_values) {
            return Ok(None);
        }

        let faulty = |at: usize| mutants.get(&at).map_or(Some(&rules[at]), Option::as_ref);
        let changed = mutants.keys().map(|&at| &rules[at]).chain(mutants.values().flatten());
        let mut changes = ChangedEvents::default();
        for channel in BTreeSet::from_iter(changed.map(|rule| rule.channel)) {
            let events = |mut rules: Vec<_>| {
                rules.retain(|rule: &&Rule| rule.channel == channel);
                Translator::new(&self.network, slots, limits).events(&self.channels[channel], &rules)
            };
            let mut old = events(rules.iter().collect())?;
            let mut new = events((0..rules.len()).filter_map(faulty).collect())?;
            while !old.is_empty() && old.last() == new.last() {
                old.pop();
                new.pop();
            }
            let alike = old.iter().zip(&new).take_while(|(old, new)| old == new).count();
            changes.removed.extend(old.drain(alike..));
            changes.added.extend(new.drain(alike..));
        }
        Ok(Some(changes))
    }

    fn slot_values(&self, state: &[u64]) -> Option<Vec<i64>> {
        Some(self.layout.slots(state).collect())
    }
}
