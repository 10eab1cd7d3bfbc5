//! What a formula can say of a model in any format, and how that is read from a state or a step.
//!
//! A state is a row of *slots*. A network has one for each variable and component, a state diagram one for each
//! vertex, and a flat model just one, with the number of the state.

use std::path::Path;

use super::{Pattern, StepTest};
use crate::Result;
use crate::distinct::once_each;
use crate::model::compose::{Domain, Network, Term};
use crate::model::description::Description;
use crate::model::system::Behaviour;
use crate::model::tables::{StateNames, StoredLabel};
use crate::model::{Action, Model, Slip, SlipKind, StateGraph, StateId, Transition, TransitionId};

/// What `state.idle` starts with: answers call the only component so.
const ONLY_COMPONENT: &str = "state";

impl Model {
    pub(crate) fn network(&self) -> Option<&Network> {
        self.description()?.network()
    }

    /// The name of the component that the transitions outside any other form.
    pub(crate) fn stem(&self) -> &str {
        Path::new(self.name()).file_stem().and_then(|stem| stem.to_str()).unwrap_or_default()
    }

    /// The condition that it is in a state of its main or only component. The `name` may start with that of
    /// the component.
    pub(crate) fn state_called(&self, name: &str) -> Option<Term> {
        let unqualified = |owner| name.strip_prefix(owner)?.strip_prefix('.');
        let mut names =
            [Some(name), unqualified(ONLY_COMPONENT), unqualified(self.stem())].into_iter().flatten();
        if let Some(description) = self.description() {
            let states = self.named_states(description);
            return names.find_map(|name| {
                let namesakes = states.iter().filter(|state| state.0 == name).map(|state| state.1.clone());
                Term::joined(namesakes.collect(), Term::or)
            });
        }
        let Behaviour::Flat(tables) = &self.behaviour else { return None };
        // Between an input and its reply, the model counts as being in the target.
        let is_called = |(at, own): (usize, &str), name: &str| {
            let owes_output = tables.resting.is_some_and(|resting| at >= resting);
            own.strip_prefix(name)
                .is_some_and(|rest| rest.is_empty() || owes_output && rest.starts_with(" (before "))
        };
        names.find_map(|name| {
            let states = match &tables.state_names {
                StateNames::Named(all) => {
                    Vec::from_iter((0..all.len()).filter(|&at| is_called((at, &all[at]), name)))
                }
                _ => Vec::from_iter(name.parse().ok().filter(|&number| number < tables.state_count)),
            };
            Term::joined(states.into_iter().map(|state| Term::slot_is(0, state as i64)).collect(), Term::or)
        })
    }

    fn named_states(&self, description: &dyn Description) -> Vec<(String, Term)> {
        description.network().map_or_else(|| description.named_states(), |it| it.main_states(self.stem()))
    }

    /// The names that [`Self::state_called`] knows, unless they are numbers.
    pub(crate) fn state_names(&self) -> Vec<String> {
        match (self.description(), &self.behaviour) {
            (Some(description), _) => {
                self.named_states(description).into_iter().map(|state| state.0).collect()
            }
            (None, Behaviour::Flat(tables)) => match &tables.state_names {
                StateNames::Named(names) => names.iter().map(|name| name.to_string()).collect(),
                _ => Vec::new(),
            },
            _ => Vec::new(),
        }
    }

    /// The variable with this full `name`, in a format that declares none.
    pub(crate) fn variable_called(&self, name: &str) -> Option<(Term, Domain)> {
        let network = self.network().filter(|network| network.declarations.is_empty())?;
        let slot = network.variables.iter().position(|variable| variable.name == name)?;
        Some((Term::Variable(slot), network.variables[slot].domain.clone()))
    }

    /// Its actions as they are before any is hidden. Where arguments can be very many, some stand for all.
    pub(crate) fn unhidden_actions(&self) -> Vec<Action> {
        match &self.behaviour {
            Behaviour::Flat(tables) => {
                let unhidden = |label: &StoredLabel| {
                    label.unhidden.as_deref().unwrap_or(&tables.alphabet[label.action]).clone()
                };
                once_each(tables.labels.iter().map(unhidden)).collect()
            }
            Behaviour::Described(described) => match described.description.network() {
                Some(network) => network.unhidden_actions(),
                None => {
                    let written_tau = self.outline.is_none() && self.may_show_tau();
                    let mut actions = described.description.example_actions();
                    actions.extend(written_tau.then(|| Action::new("tau")));
                    actions
                }
            },
        }
    }

    /// False if no step can match `pattern`. `actions` are the [`Self::unhidden_actions`].
    pub(crate) fn may_match(&self, pattern: &Pattern, actions: &[Action]) -> bool {
        actions.iter().any(|action| pattern.matches(action))
            || self.network().is_some_and(|network| network.may_match(pattern))
    }

    /// Whether evaluating `term` can go wrong in some state, as far as its text tells.
    pub(crate) fn can_go_wrong(&self, term: &Term) -> bool {
        self.network().is_some_and(|network| network.may_be_unset(term))
            || term.subterms().any(|part| match part {
                Term::Binary(operator, _) => !operator.compares(),
                _ => matches!(part, Term::Index(_)),
            })
    }

    /// The model with exact values for all that `terms` read. Where data is unbounded, it otherwise keeps only
    /// what bears on its steps.
    pub(crate) fn observed_by<'t>(&self, terms: impl Iterator<Item = &'t Term>) -> Result<Self> {
        let mut model = self.clone();
        if let Some(exact) = self.network().and_then(|network| network.observed_by(terms)) {
            let exact = exact.into_model(crate::model::ModelBuilder::empty(self.name()))?;
            if let (Behaviour::Described(own), Behaviour::Described(exact)) =
                (&mut model.behaviour, exact.behaviour)
            {
                own.description = exact.description;
            }
            model.forget_explored();
        }
        Ok(model)
    }

    /// How many of its states may be explored.
    pub(crate) fn most_states(&self, limits: &crate::Limits) -> usize {
        let usual = self.description().and_then(Description::default_max_states);
        usual.map_or(limits.max_states, |states| limits.with_default_max_states(states).max_states)
    }

    /// Whether `slip` is about a variable that a property or a `fair` line reads.
    pub(crate) fn is_read_by_a_property(&self, slip: &Slip) -> bool {
        let Some(network) = self.network().filter(|_| slip.kind == SlipKind::UnreadVariable) else {
            return false;
        };
        let own = Vec::from_iter(network.declarations.iter().filter(|it| it.location == slip.location));
        let mut slots =
            self.specification.formulas().flat_map(|formula| formula.terms()).flat_map(Term::variables);
        slots.any(|slot| own.iter().any(|declaration| declaration.variables.contains(&slot)))
    }
}

impl StateGraph {
    /// Replaces `slots` by those of `state`.
    pub(crate) fn write_slots(&self, state: StateId, slots: &mut Vec<i64>) {
        slots.clear();
        match self.tables.described(state) {
            Some((description, words)) => description.write_slots(words, slots),
            None => slots.push(state.0.into()),
        }
    }

    /// Whether `state` is the one that stands for all those which no product reaches. It has no slots.
    pub(crate) fn stands_for_unreached(&self, state: StateId) -> bool {
        matches!(self.tables.state_names, StateNames::Described(_)) && self.tables.described(state).is_none()
    }

    pub(crate) fn passes(&self, step: Transition, test: &StepTest) -> bool {
        self.label_passes(self.tables.label(step.id), test)
    }

    /// [`Self::passes`] for many steps of a graph that no longer grows.
    pub(crate) fn step_filter(&self, test: &StepTest) -> impl Fn(TransitionId) -> bool {
        let by_label = Vec::from_iter(self.tables.labels.iter().map(|label| self.label_passes(label, test)));
        move |step| by_label[self.tables.transitions[step.index()].label.index()]
    }

    fn label_passes(&self, label: &StoredLabel, test: &StepTest) -> bool {
        match test {
            StepTest::Any => true,
            StepTest::Action(pattern) => {
                pattern.matches(label.unhidden.as_deref().unwrap_or(self.action(label.action)))
            }
            StepTest::Component(component) => {
                label.origins.iter().any(|&origin| self.component_of(origin) == Some(*component))
            }
        }
    }

    /// Whether `pattern` means some steps, and would mean just those if hidden actions lost their names.
    pub(crate) fn shows_all_of(&self, pattern: &Pattern) -> bool {
        let test = StepTest::Action(pattern.clone());
        let is_seen = |label: &StoredLabel| pattern.matches(self.action(label.action));
        let labels = &self.tables.labels;
        labels.iter().all(|label| is_seen(label) == self.label_passes(label, &test))
            && self.transitions().map(|step| step.id).any(self.step_filter(&test))
    }
}
