//! A network as guarded [`Commands`]. The events follow the rules of synchronisation in [`super::steps`].

use std::collections::BTreeMap;

use super::channels::Channel;
use super::{Domain, Network, Operation, Operator, Rule, Term, UNSET, Update, Variable};
use crate::features::Expr;
use crate::model::commands::{Command, Commands, Event, Slot};
use crate::model::{Action, ActionKind};
use crate::{Limit, Limits, Result, tuning};

/// By the values of their arguments, and then by component: the rules that can have those values.
type ByArguments<'a> = BTreeMap<Vec<i64>, BTreeMap<usize, Vec<&'a Rule>>>;

/// Makes events of the rules of a network.
pub(super) struct Translator<'a> {
    network: &'a Network,
    slots: &'a [Slot],
    limits: &'a Limits,
    events: Vec<Event>,
}

impl Network {
    pub(super) fn commands(
        &self,
        channels: &[Channel],
        near_values: usize,
        limits: &Limits,
    ) -> Result<Commands> {
        let slots = self.slots(near_values);
        let mut by_channel = vec![Vec::new(); channels.len()];
        for rule in &self.rules {
            by_channel[rule.channel].push(rule);
        }
        let mut events = Vec::new();
        for (channel, rules) in channels.iter().zip(by_channel) {
            events.extend(Translator::new(self, &slots, limits).events(channel, &rules)?);
        }
        let mut sources = vec![Term::FALSE; self.written.len()];
        for rule in self.rules.iter().rev() {
            if let Some(origin) = rule.origin {
                sources[origin.index()] = self.is_in_written_state(rule.component, rule.source);
            }
        }
        let mut waiting = Vec::from_iter(
            self.rules.iter().filter(|it| it.origin.is_some()).map(|it| (it.component, it.source)),
        );
        waiting.sort_unstable();
        waiting.dedup();
        let is_waiting =
            Term::any(waiting.into_iter().map(|(component, local)| self.is_in(component, local)));
        Ok(Commands { is_waiting, sources, ..Commands::new(slots, events, self.is_final()) })
    }

    fn slots(&self, near_values: usize) -> Vec<Slot> {
        let mut is_written = vec![false; self.variables.len()];
        for variable in self.rules.iter().flat_map(Rule::writes) {
            is_written[variable] = true;
        }
        let variables = self.variables.iter().zip(is_written).map(|(variable, is_written)| {
            // A fault may change a variable that no rule writes, so it keeps a range that is easy to list.
            let listed = variable.domain.values(near_values * tuning::GROWTH_OF_RANGES);
            let is_partial = listed.is_none() && is_written;
            let mut values = listed
                .unwrap_or_else(|| variable.values_near_initial(if is_written { near_values } else { 0 }));
            values.push(variable.initial);
            values.sort_unstable();
            values.dedup();
            Slot {
                name: variable.name.clone(),
                values,
                initial: variable.initial,
                is_partial,
                may_grow: false,
            }
        });
        let components = self.components.iter().map(|component| Slot {
            name: format!("component {}", component.name),
            values: (0..component.local_state_count() as i64).collect(),
            initial: component.initial as i64,
            is_partial: false,
            may_grow: false,
        });
        variables.chain(components).collect()
    }

    fn is_in(&self, component: usize, local: usize) -> Term {
        Term::slot_is(self.variables.len() + component, local as i64)
    }

    fn is_in_written_state(&self, component: usize, state: usize) -> Term {
        let own = &self.components[component];
        let replying =
            (own.states.len()..own.local_state_count()).filter(|&it| own.written_state(it) == state);
        Term::any(std::iter::once(state).chain(replying).map(|local| self.is_in(component, local)))
    }

    /// Some component is present, and each that is present is in a final state.
    fn is_final(&self) -> Term {
        if self.finals.is_empty() {
            return Term::FALSE;
        }
        let presences = Vec::from_iter(self.components.iter().map(|it| Term::guard(it.presence.clone())));
        let has_ended = |(component, presence): (usize, &Term)| {
            let finals = self.finals.range((component, 0)..(component + 1, 0));
            let finals =
                finals.map(|(&(_, local), when)| self.is_in(component, local).and(Term::guard(when.clone())));
            presence.clone().negated().or(Term::any(finals))
        };
        Term::all(presences.iter().enumerate().map(has_ended)).and(Term::any(presences.iter().cloned()))
    }

    /// What `update` does, as values for single slots.
    fn assignments(&self, update: &Update) -> Vec<(usize, Term)> {
        let Update { operation, place, width, value } = update;
        let mut assignments = Vec::new();
        for first in place.among.clone().step_by(*width) {
            let offset = Term::Value((first - place.among.start) as i64);
            let is_here = Term::binary(Operator::Equal, place.offset.clone(), offset).folded();
            for slot in first..first + width {
                let new = match operation {
                    Operation::Assign => self.variables[slot].saturated(value.clone()),
                    _ => self.in_queue(update, first, slot),
                };
                assignments.push((slot, Term::choice(is_here.clone(), new, Term::Variable(slot)).folded()));
            }
        }
        assignments
    }

    /// The value of `slot` after `update` of the queue that starts at `first`. Too many or too few items take
    /// the length out of its range.
    fn in_queue(&self, update: &Update, first: usize, slot: usize) -> Term {
        let length_plus = |change| Term::binary(Operator::Add, Term::Variable(first), Term::Value(change));
        match update.operation {
            Operation::Push if slot == first => length_plus(1),
            Operation::Push => Term::choice(
                Term::slot_is(first, (slot - first - 1) as i64),
                update.value.clone(),
                Term::Variable(slot),
            ),
            Operation::Pop if slot == first => length_plus(-1),
            Operation::Pop if slot + 1 < first + update.width => Term::Variable(slot + 1),
            _ if slot == first => Term::Value(0),
            _ => Term::Value(self.variables[first + 1].initial),
        }
    }
}

impl Variable {
    fn values_near_initial(&self, count: usize) -> Vec<i64> {
        let (low, high) = self.domain.bounds();
        let middle = if self.initial == UNSET { 0 } else { self.initial };
        let first = middle.saturating_sub(count as i64 / 2).max(low).max(UNSET + 1);
        (first..=high).take(count).collect()
    }

    fn saturated(&self, value: Term) -> Term {
        if self.saturates {
            Term::binary(Operator::Min, value, Term::Value(self.domain.bounds().1))
        } else {
            value
        }
    }
}

impl<'a> Translator<'a> {
    pub fn new(network: &'a Network, slots: &'a [Slot], limits: &'a Limits) -> Self {
        Self { network, slots, limits, events: Vec::new() }
    }

    /// The events of `channel`, if these are its `rules`.
    pub fn events(mut self, channel: &Channel, rules: &[&'a Rule]) -> Result<Vec<Event>> {
        let (mut senders, mut listeners) = (ByArguments::new(), ByArguments::new());
        for &rule in rules {
            let is_alone =
                rule.kind == ActionKind::Internal || channel.listeners.iter().all(|&it| it == rule.component);
            if rule.listens() && !channel.is_open {
                self.add_evaluation(rule);
            }
            for arguments in self.possible_arguments(rule)? {
                if is_alone && (channel.is_open || !rule.listens()) {
                    self.add(rule, &arguments, vec![vec![self.command(rule, &arguments)]], Term::TRUE)?;
                } else {
                    let side = if rule.listens() { &mut listeners } else { &mut senders };
                    side.entry(arguments).or_default().entry(rule.component).or_default().push(rule);
                }
            }
        }
        let nobody = BTreeMap::new();
        for (arguments, senders) in &senders {
            let listening = listeners.get(arguments).unwrap_or(&nobody);
            for (&sender, rules) in senders {
                let mut parts = vec![self.taking_part(rules.iter().copied(), arguments)];
                for &partner in channel.listeners.iter().filter(|&&it| it != sender) {
                    parts.push(self.listening(partner, listening, arguments, |_| true));
                }
                self.add(rules[0], arguments, parts, Term::TRUE)?;
            }
        }
        for (arguments, listening) in listeners.iter().filter(|_| channel.is_open) {
            self.add_open(channel, listening, arguments)?;
        }
        Ok(self.events)
    }

    /// Adds the events that the environment starts. One listener with a `?` makes the action an input.
    fn add_open(
        &mut self,
        channel: &Channel,
        listening: &BTreeMap<usize, Vec<&Rule>>,
        arguments: &[i64],
    ) -> Result<()> {
        let presences = channel.listeners.iter().map(|&it| self.network.components[it].presence.clone());
        let somebody_is_there = Term::guard(Expr::any(presences));
        let rules = || listening.values().flatten().copied();
        let is_plain = |rule: &Rule| rule.kind == ActionKind::Plain;
        // The first event has just plain rules, if there are any.
        let Some(first) = rules().find(|rule| is_plain(rule)).or(rules().next()) else { return Ok(()) };
        let is_alike = |rule: &Rule| rule.kind == first.kind;
        let parts = channel.listeners.iter().map(|&it| self.listening(it, listening, arguments, is_alike));
        self.add(first, arguments, parts.collect(), somebody_is_there)?;
        if !is_plain(first) {
            return Ok(());
        }
        for (&first_with_input, own) in listening {
            let inputs = own.iter().copied().filter(|rule| !is_plain(rule));
            let Some(input) = inputs.clone().next() else { continue };
            let part = |&listener: &usize| match listener.cmp(&first_with_input) {
                std::cmp::Ordering::Less => self.listening(listener, listening, arguments, is_plain),
                std::cmp::Ordering::Equal => self.taking_part(inputs.clone(), arguments),
                std::cmp::Ordering::Greater => self.listening(listener, listening, arguments, |_| true),
            };
            let parts = channel.listeners.iter().map(part).collect();
            self.add(input, arguments, parts, Term::TRUE)?;
        }
        Ok(())
    }

    /// Adds an event that never happens, in which the terms of a listener are evaluated. If they go wrong, that
    /// is an error even where nobody sends.
    fn add_evaluation(&mut self, rule: &Rule) {
        if rule.observed().all(|term| matches!(term, Term::Value(_))) {
            return;
        }
        let mut command = self.command(rule, &[]);
        let arguments =
            rule.arguments.iter().map(|(it, _)| Term::binary(Operator::Equal, it.clone(), Term::Value(0)));
        command.condition = command.condition.and(Term::any(arguments.map(|it| it.and(Term::FALSE))));
        let command = Command { guard: command.guard, ..Command::when(command.condition) };
        self.events.push(Event::new(Action::new("tau"), vec![vec![command]]));
    }

    /// Adds an event whose label is that of `rule`.
    fn add(
        &mut self,
        rule: &Rule,
        arguments: &[i64],
        parts: Vec<Vec<Command>>,
        condition: Term,
    ) -> Result<()> {
        self.limits.spend(parts.iter().map(Vec::len).sum::<usize>() * tuning::STEPS_OF_A_COMMAND)?;
        Limit::Events.check(self.events.len() + 1)?;
        let action = Action::new(&self.network.label(&[rule], arguments));
        let unhidden =
            self.network.unhidden_label(&[rule], arguments).map_or(action.clone(), |it| Action::new(&it));
        self.events.push(Event { action, unhidden, condition, parts, needed: 0 });
        Ok(())
    }

    /// The ways in which `listener` can join in: by one of its `wanted` rules, or by being absent.
    fn listening(
        &self,
        listener: usize,
        listening: &BTreeMap<usize, Vec<&Rule>>,
        arguments: &[i64],
        wanted: impl Fn(&Rule) -> bool,
    ) -> Vec<Command> {
        let rules = listening.get(&listener).into_iter().flatten().copied().filter(|rule| wanted(rule));
        let (mut commands, own) = (self.taking_part(rules, arguments), &self.network.components[listener]);
        if own.presence != Expr::True {
            let is_absent = Term::guard(!own.presence.clone()).and(self.network.is_in(listener, own.initial));
            let target = Some((self.network.variables.len() + listener, own.initial as i64));
            commands.push(Command { target, ..Command::when(is_absent) });
        }
        commands
    }

    /// The commands by which `rules` take part in a joint step, which needs their component to be present.
    fn taking_part<'r>(&self, rules: impl Iterator<Item = &'r Rule>, arguments: &[i64]) -> Vec<Command> {
        let of_rule = |rule: &Rule| {
            let presence = Term::guard(self.network.components[rule.component].presence.clone());
            let command = self.command(rule, arguments);
            Command { condition: presence.and(command.condition).folded(), ..command }
        };
        rules.map(of_rule).collect()
    }

    fn command(&self, rule: &Rule, arguments: &[i64]) -> Command {
        let network = self.network;
        let written = rule.origin.map(|origin| &network.written[origin.index()].1);
        let has_values = rule.arguments.iter().zip(arguments);
        let has_values = has_values
            .map(|((term, _), &value)| Term::binary(Operator::Equal, term.clone(), Term::Value(value)));
        let conditions = [network.is_in(rule.component, rule.source), rule.condition.clone()];
        Command {
            guard: written.map_or(Expr::True, |it| it.presence.clone() & it.guard.clone()),
            condition: Term::all(conditions.into_iter().chain(has_values)),
            assignments: rule.updates.iter().map(|update| network.assignments(update)).collect(),
            target: Some((network.variables.len() + rule.component, rule.target as i64)),
            origins: Vec::from_iter(rule.origin),
            component: Some(rule.component),
            phase: rule.phase,
            marks: 0,
        }
    }

    /// All lists of values that the arguments of `rule` can have, and perhaps more.
    fn possible_arguments(&self, rule: &Rule) -> Result<Vec<Vec<i64>>> {
        let of_slot = |slot: usize| {
            let mut values = self.slots[slot].values.iter().copied().filter(|&value| value != UNSET);
            let low = values.next().unwrap_or(0);
            (low, values.next_back().unwrap_or(low))
        };
        let mut lists = vec![Vec::new()];
        for (term, domain) in &rule.arguments {
            let (low, high) = term.bounds(&of_slot);
            let values = Domain::Range(low, high.max(low)).values(Limit::Events.most() / lists.len());
            let mut values = values.ok_or_else(|| Limit::Events.reached())?;
            values.retain(|&value| {
                !matches!(domain, Domain::Symbols(_)) || (value as usize) < self.network.symbols.len()
            });
            lists = lists
                .iter()
                .flat_map(|list| values.iter().map(|&value| [&list[..], &[value]].concat()))
                .collect();
        }
        self.limits.spend(lists.len())?;
        Ok(lists)
    }
}
