//! How people know a situation: by its innermost active states.

use hashbrown::HashMap;

use super::machine::Machine;
use super::situation::Situation;
use super::{Region, VertexId, VertexKind};
use crate::distinct::Distinct;
use crate::model::Binding;
use crate::model::valuation::INACTIVE;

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
        Self([INACTIVE.to_owned()].into_iter().chain(names).map(|name| taken.name(name)).collect())
    }

    pub fn describe(&self, machine: &Machine, at: &Situation) -> String {
        if at.active.is_empty() {
            return "(terminated)".into();
        }
        let active = self.innermost(machine, at, VertexId::ROOT);
        match self.history(machine, at) {
            history if history.is_empty() => active,
            history => format!("{active} (history: {history})"),
        }
    }

    /// The parts of a situation that can change on their own: the machine, each parallel region, and the
    /// history if it has any. `at` is `None` before the machine has started.
    pub fn by_region(&self, machine: &Machine, at: Option<&Situation>) -> Vec<Binding> {
        let within = |region: Region, otherwise: &str| {
            let names = at.map_or(Vec::new(), |at| self.innermost_of_region(machine, at, region));
            if names.is_empty() { otherwise.to_owned() } else { names.join(", ") }
        };
        let (not_running, mut parts) = (if at.is_some() { "(terminated)" } else { "(start)" }, Vec::new());
        if !is_parallel(machine, VertexId::ROOT) {
            parts.push(Binding::state(within(Region::default(), not_running)));
        }
        let owners = [VertexId::ROOT].into_iter().chain(machine.chart.vertices());
        for region in
            owners.filter(|&owner| is_parallel(machine, owner)).flat_map(|owner| machine.regions(owner))
        {
            let (owner, otherwise) = match region.owner {
                VertexId::ROOT => ("region", not_running),
                owner => (&*self.0[owner.index()], INACTIVE),
            };
            let name = format!("{owner}#{}", region.number + 1);
            parts.push(Binding { name, value: within(region, otherwise), is_variable: false });
        }
        if machine.chart.vertices.iter().any(|vertex| matches!(vertex.kind, VertexKind::History { .. })) {
            let history = at.map(|at| self.history(machine, at)).filter(|history| !history.is_empty());
            parts.push(Binding {
                name: "history".into(),
                value: history.unwrap_or("(none)".into()),
                is_variable: true,
            });
        }
        parts
    }

    /// The innermost active states of `region`, but for those in further parallel regions.
    fn innermost_of_region(&self, machine: &Machine, at: &Situation, region: Region) -> Vec<&str> {
        let mut stack = machine.active_in(at, region.owner);
        stack.retain(|&vertex| machine.chart[vertex].region == region);
        stack.reverse();
        let mut names = Vec::new();
        while let Some(vertex) = stack.pop() {
            let inside = machine.active_in(at, vertex);
            if inside.is_empty() || is_parallel(machine, vertex) {
                names.push(&*self.0[vertex.index()]);
            } else {
                stack.extend(inside.into_iter().rev());
            }
        }
        names
    }

    /// The states that are remembered.
    fn history(&self, machine: &Machine, at: &Situation) -> String {
        let remembered = at.memory.iter().filter(|(state, inner)| state == inner).map(|&(state, _)| {
            let within = at.memory.iter().filter(|entry| entry.0 == state).map(|entry| entry.1);
            self.innermost(machine, &Situation { active: within.collect(), ..Situation::default() }, state)
        });
        remembered.collect::<Vec<_>>().join(", ")
    }

    fn innermost(&self, machine: &Machine, at: &Situation, top: VertexId) -> String {
        let leaves = machine
            .active_from(at, top)
            .into_iter()
            .filter(|&vertex| machine.active_in(at, vertex).is_empty());
        leaves.map(|leaf| self.0[leaf.index()].as_str()).collect::<Vec<_>>().join(", ")
    }
}

fn is_parallel(machine: &Machine, state: VertexId) -> bool {
    machine.role(state).regions.len() > 1
}
