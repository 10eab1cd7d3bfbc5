//! How people know a situation: by its innermost active states.

use hashbrown::HashMap;

use super::machine::Machine;
use super::run::Situation;
use super::{VertexId, VertexKind};
use crate::distinct::Distinct;

/// A name for each vertex that no other has.
pub(super) struct Names(Vec<String>);

impl Names {
    pub fn new(machine: &Machine) -> Self {
        let chart = &machine.chart;
        let own = |vertex: VertexId| chart[vertex].caption.as_ref().unwrap_or(&chart[vertex].key).as_str();
        let qualified = |vertex: VertexId, name: &str| match chart[vertex].region.owner {
            VertexId::ROOT => name.to_owned(),
            owner => format!("{}.{name}", own(owner)),
        };
        let mut uses: HashMap<_, usize> = HashMap::new();
        chart.vertices().for_each(|vertex| *uses.entry(own(vertex)).or_default() += 1);
        let names = chart.vertices().map(|vertex| match (chart[vertex].kind, own(vertex)) {
            (VertexKind::Initial, "[*]") => qualified(vertex, "(start)"),
            (VertexKind::Final, "[*]") => qualified(vertex, "(end)"),
            (_, name) if uses[name] > 1 => qualified(vertex, name),
            (_, name) => name.to_owned(),
        });
        let mut taken = Distinct::default();
        Self(["(inactive)".to_owned()].into_iter().chain(names).map(|name| taken.name(name)).collect())
    }

    pub fn describe(&self, machine: &Machine, at: &Situation) -> String {
        if at.active.is_empty() {
            return "(terminated)".into();
        }
        let active = self.innermost(machine, at, VertexId::ROOT);
        let remembered = at.memory.iter().filter(|(state, inner)| state == inner).map(|&(state, _)| {
            let within = at.memory.iter().filter(|entry| entry.0 == state).map(|entry| entry.1);
            self.innermost(machine, &Situation { active: within.collect(), ..Situation::default() }, state)
        });
        match remembered.collect::<Vec<_>>().join(", ") {
            history if history.is_empty() => active,
            history => format!("{active} (history: {history})"),
        }
    }

    fn innermost(&self, machine: &Machine, at: &Situation, top: VertexId) -> String {
        let leaves = machine
            .active_from(at, top)
            .into_iter()
            .filter(|&vertex| machine.active_in(at, vertex).is_empty());
        leaves.map(|leaf| self.0[leaf.index()].as_str()).collect::<Vec<_>>().join(", ")
    }
}
