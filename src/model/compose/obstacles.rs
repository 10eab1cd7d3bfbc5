//! Why one product of a network cannot take a step in one state.
//!
//! A step needs a sender if it is an output, and every listener that is present. Each of them that is not ready
//! answers with its lines that come nearest: those that leave its state, and else those that leave others. For
//! the latter, it also says what stops the hidden steps that would take it there.

use hashbrown::{HashMap, HashSet};

use super::composition::Composition;
use super::snapshot::Snapshot;
use super::{Phase, Rule};
use crate::distinct::once_each;
use crate::model::obstacle::{Missed, Obstacle, Reason};
use crate::model::{Action, ActionKind};

/// Of the lines that a component has in other states, this many are named.
const LINES_ELSEWHERE: usize = 2;
/// A hidden step may wait for another. At most this many are followed up.
const HIDDEN_STEPS: usize = 32;

/// A step on one channel.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Wanted {
    channel: usize,
    /// With its arguments, but without its mark.
    name: Action,
    is_output: bool,
}

struct Inquiry<'a> {
    composition: &'a Composition,
    now: Snapshot<'a>,
    is_unseen: &'a dyn Fn(&Action) -> bool,
    followed_up: HashSet<Wanted>,
}

impl Composition {
    /// See [`crate::model::description::Description::obstacles`].
    pub(super) fn obstacles_to(&self, state: &[u64], missed: Missed) -> Vec<Obstacle> {
        let Missed { action, after, product, is_unseen } = missed;
        let now = Snapshot::new(self, state, product);
        let mut inquiry = Inquiry { composition: self, now, is_unseen, followed_up: HashSet::new() };
        let (name, mut obstacles) = (Action::new(action.name()), Vec::new());
        for (channel, own) in self.network.channels.iter().enumerate() {
            if action.name().strip_prefix(own).is_some_and(|rest| rest.is_empty() || rest.starts_with('(')) {
                let wanted =
                    Wanted { channel, name: name.clone(), is_output: action.kind() == ActionKind::Output };
                obstacles.extend(match after {
                    None => inquiry.of_step(&wanted),
                    Some(first) => inquiry.of_alternatives(&Action::new(first.name()), &wanted),
                });
            }
        }
        obstacles
    }
}

impl<'a> Inquiry<'a> {
    /// Empty if the step can be taken, or if no line has it.
    fn of_step(&mut self, wanted: &Wanted) -> Vec<Obstacle> {
        let channel = &self.composition.channels[wanted.channel];
        if !wanted.is_output {
            return match channel.listeners.iter().any(|&listener| self.now.has(listener)) {
                _ if !channel.is_open => Vec::new(),
                true => self.of_listeners(wanted, None),
                false => self.of_absent(&channel.listeners, wanted, true),
            };
        }
        let present = Vec::from_iter(channel.senders.iter().copied().filter(|&sender| self.now.has(sender)));
        let ready =
            Vec::from_iter(present.iter().copied().filter(|&sender| self.is_ready(sender, wanted, false)));
        if let Some(fewest) =
            ready.into_iter().map(|it| self.of_listeners(wanted, Some(it))).min_by_key(Vec::len)
        {
            return fewest;
        }
        let mut obstacles =
            Vec::from_iter(present.into_iter().flat_map(|it| self.of_component(it, wanted, false)));
        obstacles.extend(self.of_absent(&channel.senders, wanted, false));
        obstacles
    }

    fn of_listeners(&mut self, wanted: &Wanted, sender: Option<usize>) -> Vec<Obstacle> {
        let mut listeners = self.composition.channels[wanted.channel].listeners.clone();
        listeners.retain(|&it| Some(it) != sender && self.now.has(it) && !self.is_ready(it, wanted, true));
        listeners.into_iter().flat_map(|listener| self.of_component(listener, wanted, true)).collect()
    }

    /// A line of each of the `components` that the product lacks.
    fn of_absent(&self, components: &[usize], wanted: &Wanted, listens: bool) -> Vec<Obstacle> {
        let line = |&component: &usize| {
            let rule = self.rules_of(component).find(|rule| self.may_fit(rule, wanted, listens))?;
            let component = self.composition.network.components[component].name.clone();
            Some(Obstacle { origin: rule.origin?, reason: Reason::Absent { component } })
        };
        components.iter().filter(|&&component| !self.now.has(component)).filter_map(line).collect()
    }

    fn rules_of(&self, component: usize) -> impl Iterator<Item = &'a Rule> + use<'a> {
        let composition = self.composition;
        composition.leaving[component].iter().flatten().map(move |&rule| composition.rule(rule))
    }

    /// Whether `rule` can play this part in the step in some state.
    fn may_fit(&self, rule: &Rule, wanted: &Wanted, listens: bool) -> bool {
        let is_named = |arguments: Vec<i64>| self.now.name_with(rule, &arguments) == wanted.name;
        rule.channel == wanted.channel
            && rule.listens() == listens
            && rule.constant_arguments().is_none_or(is_named)
    }

    fn is_ready(&self, component: usize, wanted: &Wanted, listens: bool) -> bool {
        let mut rules = self.now.leaving(component).filter(|rule| self.may_fit(rule, wanted, listens));
        rules.any(|rule| self.now.enables(rule) && self.now.name_of(rule).as_ref() == Some(&wanted.name))
    }

    /// For a component that is present, and not ready.
    fn of_component(&mut self, component: usize, wanted: &Wanted, listens: bool) -> Vec<Obstacle> {
        let fitting =
            Vec::from_iter(self.now.leaving(component).filter(|rule| self.may_fit(rule, wanted, listens)));
        if !fitting.is_empty() {
            // A line with parameters has many rules. The one with the most right arguments stands for it.
            let right_arguments = |rule: &&&Rule| {
                let own = self.now.name_of(rule).map_or(String::new(), |name| name.identity().to_owned());
                own.split(',')
                    .zip(wanted.name.identity().split(','))
                    .filter(|(own, other)| own == other)
                    .count()
            };
            let nearest = fitting
                .chunk_by(|a, b| a.origin == b.origin)
                .filter_map(|it| it.iter().max_by_key(right_arguments));
            let stopped = |rule: &&Rule| self.now.obstacle(rule).or_else(|| self.now.other_arguments(rule));
            return nearest.filter_map(stopped).collect();
        }

        let elsewhere =
            Vec::from_iter(self.rules_of(component).filter(|rule| self.may_fit(rule, wanted, listens)));
        if elsewhere.is_empty() {
            let has_channel = |rule: &&Rule| rule.channel == wanted.channel && rule.listens() == listens;
            let origin = self
                .now
                .leaving(component)
                .chain(self.rules_of(component))
                .find(has_channel)
                .and_then(|it| it.origin);
            let reason = Reason::NoSuchArguments { action: wanted.name.to_string() };
            return Vec::from_iter(origin.map(|origin| Obstacle { origin, reason }));
        }
        let mut obstacles = self.of_hidden_ways(component, &elsewhere);
        if let Some(origin) =
            self.now.leaving(component).find(|it| it.phase == Phase::Reply).and_then(|it| it.origin)
        {
            obstacles.push(Obstacle { origin, reason: Reason::Replying });
            return obstacles;
        }
        let lines =
            once_each(elsewhere.iter().filter_map(|rule| Some((rule.origin?, rule.phase == Phase::Reply))));
        obstacles.extend(lines.take(LINES_ELSEWHERE).map(|(origin, is_reply)| {
            let reason = if is_reply {
                Reason::Unasked
            } else {
                Reason::Elsewhere { state: self.now.state_of(component) }
            };
            Obstacle { origin, reason }
        }));
        obstacles
    }

    /// What stops the hidden steps that lead towards `goals`. Empty if one of them can be taken.
    fn of_hidden_ways(&mut self, component: usize, goals: &[&Rule]) -> Vec<Obstacle> {
        let (nearer, mut obstacles) = (self.leading_to(component, goals), Vec::<Obstacle>::new());
        let is_way =
            |rule: &&Rule| rule.target != rule.source && nearer.contains(&rule.target) && self.hides(rule);
        for rule in Vec::from_iter(self.now.leaving(component).filter(is_way)) {
            let found = self.now.obstacle(rule).map_or_else(|| self.of_partners(rule), |own| vec![own]);
            if found.is_empty() {
                return found;
            }
            for obstacle in found {
                if obstacles.iter().all(|known| known.origin != obstacle.origin) {
                    obstacles.push(obstacle);
                }
            }
        }
        obstacles
    }

    /// What keeps the other components from joining in `rule`, which is enabled.
    fn of_partners(&mut self, rule: &Rule) -> Vec<Obstacle> {
        let Some(name) = self.now.name_of(rule).filter(|_| rule.kind != ActionKind::Internal) else {
            return Vec::new();
        };
        let is_output = !rule.listens() || !self.composition.channels[rule.channel].is_open;
        let wanted = Wanted { channel: rule.channel, name, is_output };
        let is_new = self.followed_up.len() < HIDDEN_STEPS && self.followed_up.insert(wanted.clone());
        if is_new { self.of_step(&wanted) } else { Vec::new() }
    }

    /// What stops the lines with the action `first` after which their component would be ready for the step.
    fn of_alternatives(&self, first: &Action, wanted: &Wanted) -> Vec<Obstacle> {
        let channel = &self.composition.channels[wanted.channel];
        let senders = channel.senders.iter().filter(|_| wanted.is_output).map(|&sender| (sender, false));
        let mut obstacles = Vec::new();
        for (component, listens) in senders.chain(channel.listeners.iter().map(|&listener| (listener, true)))
        {
            let goals =
                Vec::from_iter(self.rules_of(component).filter(|rule| self.may_fit(rule, wanted, listens)));
            let nearer = self.leading_to(component, &goals);
            let is_way = |rule: &&Rule| {
                nearer.contains(&rule.target) && self.now.name_of(rule).as_ref() == Some(first)
            };
            obstacles.extend(
                self.now.leaving(component).filter(is_way).filter_map(|rule| self.now.obstacle(rule)),
            );
        }
        obstacles
    }

    fn hides(&self, rule: &Rule) -> bool {
        let network = &self.composition.network;
        (self.is_unseen)(&Action::new(
            &network.label(&[rule], &rule.constant_arguments().unwrap_or_default()),
        ))
    }

    /// The local states from which `component` can come to one of `goals` by hidden steps, whatever its data.
    fn leading_to(&self, component: usize, goals: &[&Rule]) -> HashSet<usize> {
        let (mut hidden_channels, mut sources) = (HashMap::new(), HashMap::<_, Vec<_>>::new());
        for rule in self.rules_of(component) {
            if *hidden_channels.entry(rule.channel).or_insert_with(|| self.hides(rule)) {
                sources.entry(rule.target).or_default().push(rule.source);
            }
        }
        let (mut stack, mut found) = (Vec::from_iter(goals.iter().map(|rule| rule.source)), HashSet::new());
        while let Some(state) = stack.pop() {
            found.insert(state);
            stack.extend(sources.remove(&state).unwrap_or_default());
        }
        found
    }
}
