//! How the user knows a state of a network.

use super::{Network, Role, UNSET, Variable};
use crate::model::valuation::Binding;
use crate::text::quote;

impl Network {
    /// Such as `Door.open, Lamp.off, count=2, call=[false, true]`.
    pub(super) fn name_of(&self, slots: &[i64]) -> String {
        let mut parts = Vec::new();
        for (component, &local) in self.components.iter().zip(&slots[self.variables.len()..]) {
            let name = match component.replying_in(local as usize) {
                Some(replying) => &replying.name,
                None => &component.states[local as usize],
            };
            let name = if slots.len() > 1 && name.contains([',', '"']) { quote(name) } else { name.clone() };
            parts.push(if self.components.len() > 1 { format!("{}.{name}", component.name) } else { name });
        }
        let values = Vec::from_iter(self.values(slots).filter(|&(at, _)| slots[at] != UNSET));
        let array = |at: usize| self.variables[at].name.split_once('[').map(|(array, _)| array);
        for run in values.chunk_by(|first, next| array(first.0).is_some() && array(first.0) == array(next.0))
        {
            let (at, value) = &run[0];
            let Variable { name, domain, saturates, .. } = &self.variables[*at];
            parts.push(match array(*at) {
                Some(array) => format!("{array}={}", bracketed(run.iter().map(|(_, value)| value.clone()))),
                None if *saturates && slots[*at] == domain.bounds().1 => format!("{name}>={value}"),
                None => format!("{name}={value}"),
            });
        }
        parts.join(", ")
    }

    /// See [`crate::model::description::Description::valuation`].
    pub(super) fn valuation(&self, slots: &[i64]) -> Vec<Binding> {
        let mut bindings = Vec::new();
        for (component, &local) in self.components.iter().zip(&slots[self.variables.len()..]) {
            let binding = Binding::state(component.states[component.written_state(local as usize)].clone());
            let name = if self.components.len() > 1 { component.name.clone() } else { binding.name };
            bindings.push(Binding { name, ..binding });
        }
        let binding = |(at, value): (usize, String)| Binding {
            name: self.variables[at].name.clone(),
            value,
            is_variable: true,
        };
        bindings.extend(self.values(slots).map(binding));
        bindings
    }

    /// Each variable with its value as text. The length of a queue stands for all of it.
    fn values(&self, slots: &[i64]) -> impl Iterator<Item = (usize, String)> {
        let show = |at: usize| match slots[at] {
            UNSET => "unset".into(),
            value => self.variables[at].domain.show(value, &self.symbols),
        };
        self.variables.iter().enumerate().filter_map(move |(at, variable)| match variable.role {
            Role::Scalar => Some((at, show(at))),
            Role::Length => Some((at, bracketed((at + 1..=at + slots[at] as usize).map(show)))),
            Role::Item { .. } => None,
        })
    }
}

fn bracketed(items: impl Iterator<Item = String>) -> String {
    format!("[{}]", Vec::from_iter(items).join(", "))
}
