//! Components with data that run side by side and synchronise on shared actions.
//!
//! A format fills in a [`Network`], and [`Network::into_model`] makes it the description of a model.

mod cases;
mod channels;
mod commands;
mod composition;
mod control;
mod export;
mod faults;
mod faulty_events;
mod fold;
mod joint;
mod layout;
mod names;
mod observed;
mod obstacles;
mod offers;
mod otherwise;
mod parts;
mod rule;
mod signature;
mod slips;
mod snapshot;
mod steps;
mod term;
mod typos;
mod unbounded;
mod update;
mod variable;
mod written;

pub(crate) use cases::CaseSplitter;
pub(crate) use export::Guards;
pub(crate) use faults::Wording;
pub(crate) use rule::{Phase, Rule};
pub(crate) use term::{Index, Operator, Place, Term};
pub(crate) use update::{Operation, Update};
pub(crate) use variable::{Declaration, Domain, Role, UNSET, Variable};
pub(crate) use written::WrittenSteps;

use std::collections::BTreeMap;
use std::sync::Arc;

use super::outline::Written;
use super::{ActionKind, OriginId};
use crate::Location;
use crate::features::Expr;

#[derive(Clone, Debug, Default)]
pub(crate) struct Network {
    pub components: Vec<Component>,
    pub variables: Vec<Variable>,
    /// Empty in a format whose variables need none.
    pub declarations: Vec<Declaration>,
    /// The text of each line that gives something a name, with its component unless it is shared.
    pub definitions: Vec<(Option<usize>, String)>,
    /// The name that each channel's actions have in the end. Components synchronise by channel,
    /// so two channels may well have one name, and a hidden one is called `tau`.
    pub channels: Vec<String>,
    /// By channel: the name by which the components share it, before the system hides or renames it. Empty in a
    /// format without components.
    pub first_names: Vec<String>,
    /// By hidden channel: the name that it had before.
    pub hidden_names: BTreeMap<usize, String>,
    /// The names of the values of all enumerations.
    pub symbols: Vec<String>,
    pub rules: Vec<Rule>,
    /// By a component and one of its states: the products in which that state is final.
    pub finals: BTreeMap<(usize, usize), Expr>,
    /// By their origins.
    pub written: Vec<(Location, Written)>,
    pub wordings: Vec<Wording>,
    /// See [`super::outline::Outline::features_in_every_footprint`].
    pub features_in_every_footprint: Vec<Arc<str>>,
    /// The components that were explored when they were read, so that the name of a state lists its parts.
    pub explored_components: Vec<usize>,
    /// The terms of properties, whose values must outlast the bounding of its data.
    pub observers: Vec<Term>,
    /// If its data was bounded: what it was before.
    pub before_bounding: Option<Arc<Network>>,
}

#[derive(Clone, Debug)]
pub(crate) struct Component {
    pub name: String,
    /// The products that have it. In the others it takes no step, and holds up nobody.
    pub presence: Expr,
    /// Its local states are these, as they are written, and then the `replying` ones.
    pub states: Vec<String>,
    pub replying: Vec<Replying>,
    pub initial: usize,
}

/// The local state between an input and its reply. To all others, the component is already in the `target`.
#[derive(Clone, Debug)]
pub(crate) struct Replying {
    pub target: usize,
    /// Such as `idle (before ok!)`.
    pub name: String,
}

impl Component {
    /// One that all products have, and that starts in the first of `states`.
    pub fn new(name: String, states: Vec<String>) -> Self {
        Self { name, presence: Expr::True, states, replying: Vec::new(), initial: 0 }
    }

    pub fn local_state_count(&self) -> usize {
        self.states.len() + self.replying.len()
    }

    /// `None` if `local` is a written state.
    pub fn replying_in(&self, local: usize) -> Option<&Replying> {
        self.replying.get(local.checked_sub(self.states.len())?)
    }

    /// The written state that `local` counts as.
    pub fn written_state(&self, local: usize) -> usize {
        self.replying_in(local).map_or(local, |replying| replying.target)
    }
}

impl Network {
    /// The label of the step that `rules` take together, with these values for its arguments.
    fn label(&self, rules: &[&Rule], arguments: &[i64]) -> String {
        match self.channels[rules[0].channel].as_str() {
            "tau" => "tau".into(),
            name => self.label_named(name, rules, arguments),
        }
    }

    /// The label that a hidden step would have if it were visible.
    fn unhidden_label(&self, rules: &[&Rule], arguments: &[i64]) -> Option<String> {
        self.hidden_names.get(&rules[0].channel).map(|name| self.label_named(name, rules, arguments))
    }

    fn label_named(&self, name: &str, rules: &[&Rule], arguments: &[i64]) -> String {
        let has = |kind| rules.iter().any(|rule| rule.kind == kind);
        let mark = match (has(ActionKind::Output), has(ActionKind::Input)) {
            (true, _) => "!",
            (false, true) => "?",
            (false, false) => "",
        };
        if arguments.is_empty() {
            return format!("{name}{mark}");
        }
        let domains = rules[0].arguments.iter().map(|(_, domain)| domain);
        let values = domains.zip(arguments).map(|(domain, &value)| domain.show(value, &self.symbols));
        format!("{name}({}){mark}", Vec::from_iter(values).join(","))
    }

    pub fn add_written(&mut self, location: Location, written: Written, wording: Wording) -> OriginId {
        self.wordings.push(wording);
        self.written.push((location, written));
        OriginId::new(self.written.len() - 1)
    }
}
