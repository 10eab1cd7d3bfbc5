//! Adding instances to the network: their states, their variables, and their transitions as rules.

use std::collections::BTreeSet;

use hashbrown::HashMap;

use super::effect::{Effect, effects, wording};
use super::instances::{Instance, Instances};
use super::lexer::Line;
use super::mistakes::unknown;
use super::scope::{Scope, members};
use super::states::{StateLines, stuck_at_start};
use super::tree::{Guard, Label, Member, Transition};
use crate::features::Expr;
use crate::formats::syntax::typing::type_name;
use crate::model::compose::{Component, Network, Rule};
use crate::model::outline::Written;
use crate::model::{Action, ActionKind};
use crate::{Error, Limit, Limits, Location, Result, Warning};

/// Given the states of a component that has no `initial` line, the one in which it starts.
type UnmarkedStart<'l> = &'l mut dyn FnMut(&[String]) -> Result<String>;

pub(super) struct Lowering<'l> {
    pub network: Network,
    channels: HashMap<String, Channel>,
    warnings: &'l mut Vec<Warning>,
    unmarked_start: UnmarkedStart<'l>,
}

struct Channel {
    position: usize,
    argument_types: Vec<&'static str>,
    /// The transition that fixed those types.
    first_use: Location,
}

impl<'l> Lowering<'l> {
    pub fn new(warnings: &'l mut Vec<Warning>, unmarked_start: UnmarkedStart<'l>) -> Self {
        Self { network: Network::default(), channels: HashMap::new(), warnings, unmarked_start }
    }

    /// Adds the instances of one line, and notes their mistakes in the scope.
    pub fn add(&mut self, instances: &Instances, scope: &mut Scope, limits: &Limits) -> Result<()> {
        let mut renamable = BTreeSet::new();
        for instance in &instances.each {
            limits.check()?;
            if self.network.components.iter().any(|other| other.name == instance.name) {
                let help = format!("name each, as in `instance left = {}`", instances.component.name());
                let error = Error::input(format!("a second instance `{}`", instance.name)).with_help(help);
                return scope.mistakes.note(instances.line, error);
            }
            let name = instance.name.clone();
            let component = Component { name, presence: Expr::True, states: Vec::new(), initial: 0 };
            let (states, lines) = Default::default();
            scope.nested(|scope| {
                Body { lowering: self, instances, scope, renamable: &mut renamable, component, states, lines }
                    .add(instance)
            })?;
        }
        match instances.renamings.iter().find(|renaming| !renamable.contains(&renaming.old)) {
            Some(unused) if scope.mistakes.is_empty() => {
                let error = unknown("action or feature", &unused.old, renamable.iter().map(String::as_str));
                scope.mistakes.note(instances.line, error.about(unused.span))
            }
            _ => Ok(()),
        }
    }

    /// Components that disagree on an action's arguments would never meet, and silently so.
    fn channel(&mut self, name: &str, effect: &Effect, here: &Location) -> Result<usize> {
        let types = effect.arguments.iter().filter(|_| name != "tau").map(|(_, domain)| type_name(domain));
        let types = Vec::from_iter(types);
        let Channel { position, argument_types, first_use } =
            self.channels.entry_ref(name).or_insert_with(|| {
                self.network.channels.push(name.into());
                Channel {
                    position: self.network.channels.len() - 1,
                    argument_types: types.clone(),
                    first_use: here.clone(),
                }
            });
        if *argument_types == types {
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
}

/// One instance, while it is lowered.
struct Body<'a, 'b, 'l> {
    lowering: &'b mut Lowering<'l>,
    instances: &'b Instances<'a>,
    scope: &'b mut Scope,
    /// The actions and features that have occurred, as they are written.
    renamable: &'b mut BTreeSet<String>,
    component: Component,
    states: HashMap<String, usize>,
    lines: StateLines<'a>,
}

impl<'a> Body<'a, '_, '_> {
    fn add(mut self, instance: &Instance) -> Result<()> {
        let (written, first_rule) = (self.instances.component, self.lowering.network.rules.len());
        let header = self.header(instance);
        let mut is_whole = self.scope.mistakes.checked(&written.line, header)?.is_some();
        for (line, member) in &written.body {
            let added = self.member(line, member);
            is_whole &= self.scope.mistakes.checked(line, added)?.is_some();
        }
        if is_whole {
            let start = self.start(first_rule);
            is_whole = self.scope.mistakes.checked(&written.line, start)?.is_some();
        }
        let network = &mut self.lowering.network;
        if is_whole {
            for (state, when) in self.lines.finals_among(&self.component.states, &mut self.scope.mistakes)? {
                let known = network.finals.entry((network.components.len(), state));
                known.and_modify(|known| *known = known.clone() | when.clone()).or_insert(when);
            }
        }
        network.components.push(self.component);
        Ok(())
    }

    fn header(&mut self, instance: &Instance) -> Result<()> {
        let header = &self.instances.component.header;
        for (parameter, argument) in header.parameters.iter().zip(&instance.arguments) {
            self.scope.bind(parameter, argument.clone())?;
        }
        self.component.presence = self.guard(header.presence.as_ref())? & self.instances.presence.clone();
        Ok(())
    }

    fn member(&mut self, line: &Line<'a>, member: &Member<'a>) -> Result<()> {
        match member {
            Member::Declaration(declaration) => {
                self.scope.declare(declaration, &format!("{}.", self.component.name))
            }
            Member::Initial(state) => self.lines.set_initial(line, self.scope.spelling(state)?),
            Member::Final(statement) => {
                let when = self.guard(statement.guard.as_ref())?;
                self.lines.add_final(line, statement, &when, self.scope)
            }
            Member::Transition(transition) => self.transition(transition, &line.here),
        }
    }

    /// Sets the initial state, and warns if none of the rules from `first_rule` on leaves it.
    fn start(&mut self, first_rule: usize) -> Result<()> {
        let (name, place) = match self.lines.initial.take() {
            Some(marked) => marked,
            None if self.component.states.is_empty() && self.lines.has_finals() => {
                return Err(Error::input("this `final` line has no transitions beside it")
                    .with_help("put it inside the component whose states it names"));
            }
            None => (
                (self.lowering.unmarked_start)(&self.component.states)?,
                self.instances.component.line.here.clone(),
            ),
        };
        let initial = self.state(name.clone());
        self.component.initial = initial;
        let rules = &self.lowering.network.rules[first_rule..];
        if !rules.is_empty() && rules.iter().all(|rule| rule.source != initial) {
            let is_entered = rules.iter().any(|rule| rule.target == initial);
            let states = self.component.states.iter().map(String::as_str);
            self.lowering.warnings.push(stuck_at_start(&name, is_entered, states).at(place));
        }
        Ok(())
    }

    fn state(&mut self, name: String) -> usize {
        *self.states.entry(name).or_insert_with_key(|name| {
            self.component.states.push(name.clone());
            self.component.states.len() - 1
        })
    }

    fn guard(&mut self, guard: Option<&Guard>) -> Result<Expr> {
        self.scope.guard(guard, |name| Some(renamed(name, self.instances, self.renamable)))
    }

    fn transition(
        &mut self,
        Transition { source, target, step }: &Transition,
        here: &Location,
    ) -> Result<()> {
        let (source, target) = (self.scope.spelling(source)?, self.scope.spelling(target)?);
        let (name, kind) = self.action(&step.label)?;
        let guard = self.guard(step.guard.as_ref())?;
        let effects = effects(step, self.scope, members)?;
        let label = self.written_label(&name, kind, &step.label);
        let written = Written::new(&self.full_name(&source), &label, &self.full_name(&target));
        let condition = step.condition.as_ref().map(|condition| format!("when {}", condition.span));
        let (presence, updates) = (self.component.presence.clone(), wording(step).updates);
        let written = Written { guard, presence, condition, updates, ..written };
        let origin = Some(self.lowering.network.add_written(here.clone(), written, wording(step)));

        let (component, source, target) =
            (self.lowering.network.components.len(), self.state(source), self.state(target));
        let kind = if name == "tau" { ActionKind::Internal } else { kind };
        for effect in effects {
            let channel = self
                .lowering
                .channel(&name, &effect, here)
                .map_err(|error| error.about(step.label.name.span))?;
            let Effect { arguments, condition, conjuncts, updates } = effect;
            let rule = Rule {
                component,
                source,
                target,
                channel,
                kind,
                arguments,
                condition,
                conjuncts,
                updates,
                origin,
            };
            self.lowering.network.rules.push(rule);
        }
        Limit::Rules.check(self.lowering.network.rules.len())
    }

    /// The name of the label's action in this instance, and what its mark says.
    fn action(&mut self, label: &Label) -> Result<(String, ActionKind)> {
        let action = Action::new(&self.scope.spelling(&label.name)?);
        let kind = if label.kind == ActionKind::Plain { action.kind() } else { label.kind };
        Ok((renamed(action.name(), self.instances, self.renamable), kind))
    }

    /// The label as answers show it. A hole that needs one of the transition's own parameters stays.
    fn written_label(&mut self, name: &str, kind: ActionKind, label: &Label) -> String {
        let mut arguments = String::new();
        for piece in &label.written {
            arguments +=
                &self.scope.spellings(piece).map_or_else(|_| piece.text.to_string(), |all| all.join(", "));
        }
        let mark = match kind {
            ActionKind::Input => "?",
            ActionKind::Output => "!",
            _ => "",
        };
        if arguments.is_empty() { format!("{name}{mark}") } else { format!("{name}({arguments}){mark}") }
    }

    fn full_name(&self, state: &str) -> String {
        if self.instances.component.is_main {
            state.into()
        } else {
            format!("{}.{state}", self.component.name)
        }
    }
}

/// What `instances` call the action or the feature `name`, which is noted as `renamable`.
fn renamed(name: &str, instances: &Instances, renamable: &mut BTreeSet<String>) -> String {
    renamable.insert(name.into());
    instances
        .renamings
        .iter()
        .find(|renaming| renaming.old == name)
        .map_or(name, |renaming| &renaming.new)
        .into()
}
