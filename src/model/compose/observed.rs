//! What properties can see of a network: its states, its variables, and its actions before they are hidden.

use super::signature::Signature;
use super::{Component, Network, Operator, Rule, Term, UNSET};
use crate::distinct::once_each;
use crate::model::Action;
use crate::model::property::Pattern;
use crate::text::split_list;

impl Component {
    /// The condition that it is in a written `state`, if its local state is in `slot`.
    pub fn is_in(&self, slot: usize, state: usize) -> Term {
        let replying =
            (self.states.len()..self.local_state_count()).filter(|&local| self.written_state(local) == state);
        let is = |local| Term::binary(Operator::Equal, Term::Variable(slot), Term::Value(local as i64));
        Term::joined([state].into_iter().chain(replying).map(is).collect(), Term::or).unwrap_or(Term::FALSE)
    }
}

impl Network {
    /// The states of its only component, or else of the one called `main`, each with the condition of being there.
    pub fn main_states(&self, main: &str) -> Vec<(String, Term)> {
        let is_main =
            |(_, component): &(usize, &Component)| self.components.len() == 1 || component.name == main;
        let Some((at, component)) = self.components.iter().enumerate().find(is_main) else {
            return Vec::new();
        };
        let named = |(state, name): (usize, &String)| {
            (name.clone(), component.is_in(self.variables.len() + at, state))
        };
        component.states.iter().enumerate().map(named).collect()
    }

    /// For an explored `component`: the condition that it is in a state with this `part`, as `Idle, On (before beep!)`
    /// has the parts `Idle` and `On`.
    pub fn in_state_with(&self, component: usize, part: &str) -> Option<Term> {
        let own = self.explored_components.contains(&component).then(|| &self.components[component])?;
        let is_part = |item: &str| {
            item.strip_prefix(part).is_some_and(|rest| {
                rest.is_empty() || [" (before ", " (history: ", " #"].iter().any(|it| rest.starts_with(it))
            })
        };
        let states = (0..own.states.len()).filter(|&state| split_list(&own.states[state]).any(is_part));
        Term::joined(
            states.map(|state| own.is_in(self.variables.len() + component, state)).collect(),
            Term::or,
        )
    }

    /// What the steps are called before they are hidden. One that listens to a sender shows as the sender's output.
    fn unhidden_signatures(&self) -> Vec<Signature> {
        let channels = self.connect();
        let starts_steps = |rule: &&Rule| !rule.listens() || channels[rule.channel].is_open;
        let signature = |rule: &Rule| match self.hidden_names.get(&rule.channel) {
            Some(name) => self.signature(rule).called(name),
            None => self.signature(rule),
        };
        once_each(self.rules.iter().filter(starts_steps).map(signature)).collect()
    }

    /// See [`crate::model::Model::unhidden_actions`].
    pub fn unhidden_actions(&self) -> Vec<Action> {
        once_each(self.unhidden_signatures().iter().flat_map(|it| it.examples(&self.symbols))).collect()
    }

    /// Whether the arguments of some rule can be those of `pattern`.
    pub fn may_match(&self, pattern: &Pattern) -> bool {
        self.unhidden_signatures().iter().any(|signature| signature.may_match(pattern, &self.symbols))
    }

    pub fn may_be_unset(&self, term: &Term) -> bool {
        term.variables()
            .into_iter()
            .any(|slot| self.variables.get(slot).is_some_and(|it| it.initial == UNSET))
    }

    /// The network as it was before its data was bounded, with `terms` as further readers. `None` if nothing was
    /// bounded.
    pub fn observed_by<'t>(&self, terms: impl Iterator<Item = &'t Term>) -> Option<Self> {
        Some(Self { observers: terms.cloned().collect(), ..self.before_bounding.as_deref()?.clone() })
    }
}
