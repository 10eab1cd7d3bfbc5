//! A network and a component while their rules are collected.

use hashbrown::HashMap;

use super::effect::Arguments;
use crate::distinct::Distinct;
use crate::formats::syntax::typing::{ANY_TYPE, type_name};
use crate::model::ActionKind;
use crate::model::compose::{Component, Network, Phase, Replying, Rule};
use crate::{Error, Limit, Location, Result};

/// The type of what another instance holds is not known until the second lowering.
const UNKNOWN_TYPE: &str = "a value";

#[derive(Default)]
pub(super) struct NetworkDraft {
    pub network: Network,
    channels: HashMap<String, Channel>,
    hidden_channels: HashMap<String, usize>,
    /// How many operands all `else`s stand for.
    else_operands: usize,
}

struct Channel {
    position: usize,
    argument_types: Vec<&'static str>,
    /// The transition that fixed those types.
    first_use: Location,
}

pub(super) struct ComponentDraft {
    pub component: Component,
    /// Until it is added, the states before replies are numbered from 0, as the written ones are.
    pub rules: Vec<Rule>,
    states: HashMap<String, usize>,
    replying_names: Distinct,
}

impl ComponentDraft {
    pub fn new(name: String) -> Self {
        let (rules, states, replying_names) = Default::default();
        Self { component: Component::new(name, Vec::new()), rules, states, replying_names }
    }

    pub fn state(&mut self, name: String) -> usize {
        *self.states.entry(name).or_insert_with_key(|name| {
            self.component.states.push(name.clone());
            self.component.states.len() - 1
        })
    }

    /// Adds a state from which only `reply` leads on, to the state `target`.
    pub fn replying(&mut self, target: usize, reply: &str) -> usize {
        let name = self.replying_names.name(format!("{} (before {reply})", self.component.states[target]));
        self.component.replying.push(Replying { target, name });
        self.component.replying.len() - 1
    }
}

impl NetworkDraft {
    /// Fails if an instance has that `name` already.
    pub fn check_new(&self, name: &str, component: &str) -> Result<()> {
        if self.network.components.iter().all(|other| other.name != name) {
            return Ok(());
        }
        let help = format!("name each, as in `instance left = {component}`");
        Err(Error::input(format!("a second instance `{name}`")).with_help(help))
    }

    /// A rule of the component that will be added next, with no origin, no condition and no updates.
    pub fn rule(
        &mut self,
        ends: [usize; 2],
        (name, kind): &(String, ActionKind),
        arguments: Arguments,
        here: &Location,
    ) -> Result<Rule> {
        let channel = self.channel(name, &arguments, here)?;
        let kind = if name == "tau" { ActionKind::Internal } else { *kind };
        Ok(Rule { arguments, ..Rule::new(self.network.components.len(), ends, channel, kind) })
    }

    /// A channel for steps that another file has hidden, and that had this `label` there.
    pub fn hidden_channel(&mut self, label: &str) -> usize {
        *self.hidden_channels.entry_ref(label).or_insert_with(|| {
            self.network.hidden_names.insert(self.network.channels.len(), label.into());
            self.network.channels.push("tau".into());
            self.network.channels.len() - 1
        })
    }

    /// Components that disagree on an action's arguments would never meet, and silently so.
    fn channel(&mut self, name: &str, arguments: &Arguments, here: &Location) -> Result<usize> {
        let type_of =
            |(_, domain): &(_, _)| if *domain == ANY_TYPE { UNKNOWN_TYPE } else { type_name(domain) };
        let types = Vec::from_iter(arguments.iter().filter(|_| name != "tau").map(type_of));
        let Channel { position, argument_types, first_use } =
            self.channels.entry_ref(name).or_insert_with(|| {
                self.network.channels.push(name.into());
                Channel {
                    position: self.network.channels.len() - 1,
                    argument_types: types.clone(),
                    first_use: here.clone(),
                }
            });
        let fits =
            |(&first, &own): (&&str, &&str)| first == own || first == UNKNOWN_TYPE || own == UNKNOWN_TYPE;
        if argument_types.len() == types.len() && argument_types.iter().zip(&types).all(fits) {
            return Ok(*position);
        }
        let show = |types: &[&str]| if types.is_empty() { "nothing".into() } else { types.join(" and ") };
        Err(Error::input(format!(
            "`{name}` carries {} here, but {} at {first_use}",
            show(&types),
            show(argument_types)
        ))
        .with_help("give it the same types of arguments everywhere, or use two names"))
    }

    /// Fails if the network has too many rules, with those of `component`.
    pub fn check_size(&self, component: &ComponentDraft) -> Result<()> {
        Limit::Rules.check(self.network.rules.len() + component.rules.len())
    }

    pub fn add(&mut self, ComponentDraft { component, mut rules, .. }: ComponentDraft) -> Result<()> {
        for rule in &mut rules {
            match rule.phase {
                Phase::Input => rule.target += component.states.len(),
                Phase::Reply => rule.source += component.states.len(),
                Phase::Whole => {}
            }
        }
        let first = self.network.rules.len();
        self.network.components.push(component);
        self.network.rules.extend(rules);
        self.network.settle_elses(first, &mut self.else_operands)
    }
}
