//! The schematic of a network of components.

use hashbrown::HashSet;

use super::{Component, Place, Schematic};
use crate::Location;
use crate::model::compose::{Network, Wording};
use crate::model::outline::Written;

impl Schematic {
    pub fn of_network(network: &Network) -> Self {
        let mut schematic =
            Self::new(network.written.iter().zip(&network.wordings).map(with_condition).collect());
        for (at, own) in network.components.iter().enumerate() {
            let first = schematic.places.len();
            let states = own.states.iter().enumerate();
            let is_final = |state| network.finals.contains_key(&(at, state));
            schematic.places.extend(states.map(|(state, name)| Place::state(name, is_final(state))));
            let component = Component {
                name: if network.components.len() > 1 { own.name.clone() } else { String::new() },
                presence: schematic.add_guard(own.presence.clone()),
                places: first..schematic.places.len(),
                initial: first + own.initial,
                ..Component::default()
            };
            schematic.components.push(component);
        }
        for (component, text) in &network.definitions {
            let own = component.and_then(|at| schematic.components.get_mut(at));
            own.map_or(&mut schematic.declarations, |own| &mut own.declarations).push(text.clone());
        }
        // A written transition has a rule for each value of its parameters. In a GraphWalker model it also has one
        // for each vertex that jumps to its source, which is drawn only for the start.
        let mut drawn = HashSet::new();
        for rule in &network.rules {
            let Some(origin) = rule.origin else { continue };
            let is_first = drawn.insert((origin, false));
            let starts =
                rule.source == network.components[rule.component].initial && drawn.insert((origin, true));
            if !is_first && !starts {
                continue;
            }
            let first = schematic.components[rule.component].places.start;
            let place = |local| first + network.components[rule.component].written_state(local);
            let line = schematic.line(origin, place(rule.source), place(rule.target));
            schematic.components[rule.component].lines.push(line);
        }
        schematic
    }
}

/// Of a GraphWalker edge, only the wording has the condition.
fn with_condition(((location, written), wording): (&(Location, Written), &Wording)) -> (Location, Written) {
    let spelt =
        || (!wording.conjuncts.is_empty()).then(|| format!("when {}", wording.conjuncts.join(" && ")));
    (location.clone(), Written { condition: written.condition.clone().or_else(spelt), ..written.clone() })
}
