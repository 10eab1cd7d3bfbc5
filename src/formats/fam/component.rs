//! One instance of a component: its states, its variables, and its transitions as rules.

use std::collections::BTreeSet;
use std::rc::Rc;

use hashbrown::HashMap;

use super::assembly::{Renaming, renamed, unknown};
use super::cursor::Cursor;
use super::document::Template;
use super::effect::{Effect, Label};
use super::finals::FinalLines;
use super::names::{Meaning, Names};
use super::{Initial, TRANSITION_HELP, stuck_at_start, unknown_line};
use crate::features::Expr;
use crate::features::parse::REFAM;
use crate::formats::syntax::data::{Typed, type_name};
use crate::model::ActionKind;
use crate::model::compose::{Component, Network, Rule};
use crate::model::outline::Written;
use crate::{Error, Limit, Location, Result, Warning};

/// Given the states of a component that has no `initial` line, the one in which it starts.
type UnmarkedStart<'a> = &'a mut dyn FnMut(&[String]) -> Result<String>;

pub(super) struct Instance<'a> {
    pub name: String,
    pub template: &'a Template,
    pub arguments: Vec<Typed>,
    /// What the `instance` line adds to the component's own condition.
    pub presence: Expr,
    pub renamings: Rc<[Renaming]>,
    pub here: Location,
}

/// The channels by name, each with the types of its arguments and the place that fixed them.
#[derive(Default)]
pub(super) struct Channels(HashMap<String, (usize, Vec<&'static str>, Location)>);

impl Channels {
    /// Components that disagree on an action's arguments would never meet, and silently so.
    fn find(&mut self, name: &str, effect: &Effect, here: &Location, network: &mut Network) -> Result<usize> {
        let types = effect.arguments.iter().filter(|_| name != "tau").map(|(_, domain)| type_name(domain));
        let types = Vec::from_iter(types);
        let (channel, first_types, first) = self.0.entry_ref(name).or_insert_with(|| {
            network.channels.push(name.into());
            (network.channels.len() - 1, types.clone(), here.clone())
        });
        if *first_types == types {
            return Ok(*channel);
        }
        let show = |types: &[&str]| if types.is_empty() { "nothing".into() } else { types.join(" and ") };
        Err(Error::input(format!(
            "`{name}` carries {} here, but {} at {first}",
            show(&types),
            show(first_types)
        ))
        .with_help("give it the same types of arguments everywhere, or use two names"))
    }
}

impl Instance<'_> {
    pub fn add_to(
        &self,
        network: &mut Network,
        channels: &mut Channels,
        names: &mut Names,
        warnings: &mut Vec<Warning>,
        unmarked_start: UnmarkedStart,
    ) -> Result<()> {
        if network.components.iter().any(|other| other.name == self.name) {
            let help = format!("name each, as in `instance left = {}`", self.template.name);
            return Err(Error::input(format!("a second instance `{}`", self.name))
                .with_help(help)
                .at(self.here.clone()));
        }
        let component =
            Component { name: self.name.clone(), presence: Expr::True, states: Vec::new(), initial: 0 };
        let (states, written_names) = Default::default();
        names.scoped(|names| {
            Body { instance: self, network, channels, names, warnings, component, states, written_names }
                .read(unmarked_start)
        })
    }
}

struct Body<'a> {
    instance: &'a Instance<'a>,
    network: &'a mut Network,
    channels: &'a mut Channels,
    names: &'a mut Names,
    warnings: &'a mut Vec<Warning>,
    component: Component,
    states: HashMap<String, usize>,
    /// The actions and features that could be renamed.
    written_names: BTreeSet<String>,
}

impl Body<'_> {
    fn read(mut self, unmarked_start: UnmarkedStart) -> Result<()> {
        let (template, first_rule) = (self.instance.template, self.network.rules.len());
        self.header().map_err(|error| error.at(template.here.clone()))?;
        let (mut initial, mut finals) = (Initial::default(), FinalLines::default());
        for line in &template.body {
            self.line(&line.text, &line.here, &mut initial, &mut finals)
                .map_err(|error| error.at(line.here.clone()))?;
        }
        let (name, place) = match initial.0 {
            Some(marked) => marked,
            None if self.component.states.is_empty() && !finals.is_empty() => {
                return Err(Error::input("this `final` line has no transitions beside it")
                    .with_help("put it inside the component whose states it names")
                    .at(template.here.clone()));
            }
            None => {
                let given = unmarked_start(&self.component.states);
                (given.map_err(|error| error.at(template.here.clone()))?, template.here.clone())
            }
        };
        self.component.initial = self.state(name.clone());
        for (state, when) in finals.among(&self.component.states)? {
            let known = self.network.finals.entry((self.network.components.len(), state));
            known.and_modify(|known| *known = known.clone() | when.clone()).or_insert(when);
        }
        let rules = &self.network.rules[first_rule..];
        if !rules.is_empty() && rules.iter().all(|rule| rule.source != self.component.initial) {
            let is_entered = rules.iter().any(|rule| rule.target == self.component.initial);
            self.warnings.push(
                stuck_at_start(&name, is_entered, self.component.states.iter().map(String::as_str)).at(place),
            );
        }
        if let Some(unused) = self.instance.renamings.iter().find(|renaming| !renaming.is_used.get()) {
            let error =
                unknown("action or feature", &unused.old, self.written_names.iter().map(String::as_str));
            return Err(error.at(self.instance.here.clone()));
        }
        self.network.components.push(self.component);
        Ok(())
    }

    fn header(&mut self) -> Result<()> {
        let Instance { template, arguments, presence, .. } = self.instance;
        for (parameter, argument) in template.parameters.iter().zip(arguments) {
            self.names.declare(parameter, Meaning::Value(argument.clone()))?;
        }
        let own = template.presence.as_deref().map(|text| self.names.interpolate(text)).transpose()?;
        self.component.presence = self.guard(own.as_deref(), &template.here)? & presence.clone();
        Ok(())
    }

    fn line(
        &mut self,
        text: &str,
        here: &Location,
        initial: &mut Initial,
        finals: &mut FinalLines,
    ) -> Result<()> {
        let text = self.names.interpolate(text)?;
        let mut line = Cursor { rest: &text };
        if line.is_transition() {
            self.transition(line, here).map_err(|error| error.or_help(TRANSITION_HELP))
        } else if line.eat("initial") {
            initial.read(line, here).map(drop)
        } else if line.eat("final") {
            finals.read(line, here, |text| self.guard(Some(text), here))
        } else if self.names.declaration(line, &format!("{}.", self.instance.name))? {
            Ok(())
        } else if super::keywords().any(|keyword| { line }.eat(keyword)) {
            Err(Error::input(format!(
                "this line cannot stand inside the component `{}`",
                self.instance.template.name
            ))
            .with_help("move it out, or close the component with `}`"))
        } else {
            Err(unknown_line(line))
        }
    }

    fn state(&mut self, name: String) -> usize {
        *self.states.entry(name).or_insert_with_key(|name| {
            self.component.states.push(name.clone());
            self.component.states.len() - 1
        })
    }

    fn guard(&mut self, text: Option<&str>, here: &Location) -> Result<Expr> {
        let text = text.unwrap_or("true");
        let guard = self.renamed_guard(text, here);
        if guard.is_err() || self.names.features.is_none() {
            self.names.refuse_data_in(text)?;
        }
        guard
    }

    fn renamed_guard(&mut self, text: &str, here: &Location) -> Result<Expr> {
        let guard = REFAM.parse_at(text, here, self.warnings)?;
        self.written_names.extend(guard.features().map(|name| name.to_string()));
        let guard = guard.substitute(&|name| Expr::feature(renamed(name, &self.instance.renamings)));
        self.names.features.iter().try_for_each(|features| features.check_names(&guard))?;
        Ok(guard)
    }

    fn transition(&mut self, mut line: Cursor, here: &Location) -> Result<()> {
        let source = line.state()?;
        let target = line.expect("->").and_then(|()| line.state())?;
        let mut label = line.expect(":").and_then(|()| Label::read(&mut line))?;
        let guard = self.guard(line.bracketed()?, here)?;
        self.written_names.insert(label.name.clone());
        label.name = renamed(&label.name, &self.instance.renamings).into();
        let kind = if label.name == "tau" { ActionKind::Internal } else { label.kind };

        let owned = |state: &str| {
            if self.instance.template.is_main {
                state.into()
            } else {
                format!("{}.{state}", self.instance.name)
            }
        };
        let written = Written::new(&owned(&source), &label.to_string(), &owned(&target));
        let written = Written { guard, presence: self.component.presence.clone(), ..written };
        let origin = Some(self.network.add_written(here.clone(), written));
        let (component, source, target) =
            (self.network.components.len(), self.state(source), self.state(target));
        for effect in label.effects(line, self.names)? {
            let channel = self.channels.find(&label.name, &effect, here, self.network)?;
            let Effect { arguments, condition, updates } = effect;
            self.network.rules.push(Rule {
                component,
                source,
                target,
                channel,
                kind,
                arguments,
                condition,
                updates,
                origin,
            });
        }
        Limit::Rules.check(self.network.rules.len())
    }
}
