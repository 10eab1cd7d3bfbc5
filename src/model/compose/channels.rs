//! Which components send and listen on each channel, and which can move along where they are absent.

use super::{Network, Rule, Term};
use crate::model::ActionKind;

#[derive(Clone, Debug, Default)]
pub(super) struct Channel {
    /// In ascending order.
    pub listeners: Vec<usize>,
    senders: Vec<usize>,
    /// Whether the environment starts its steps, since no component sends to another on it.
    pub is_open: bool,
}

impl Channel {
    fn is_shared(&self) -> bool {
        self.listeners.len() > 1 || !self.is_open
    }
}

impl Rule {
    pub(super) fn listens(&self) -> bool {
        matches!(self.kind, ActionKind::Input | ActionKind::Plain)
    }

    /// The variables that it reads or writes, repeats included.
    fn variables(&self) -> impl Iterator<Item = usize> {
        let arguments = self.arguments.iter().map(|(term, _)| term);
        let terms = arguments.chain([&self.condition]).chain(self.updates.iter().map(|(_, term)| term));
        terms.flat_map(Term::variables).chain(self.updates.iter().map(|&(variable, _)| variable))
    }
}

impl Network {
    pub(super) fn connect(&self) -> Vec<Channel> {
        let mut channels = vec![Channel::default(); self.channels.len()];
        for rule in self.rules.iter().filter(|rule| rule.kind != ActionKind::Internal) {
            let Channel { listeners, senders, .. } = &mut channels[rule.channel];
            let side = if rule.listens() { listeners } else { senders };
            if let Err(place) = side.binary_search(&rule.component) {
                side.insert(place, rule.component);
            }
        }
        for Channel { listeners, senders, is_open } in &mut channels {
            *is_open = senders.iter().all(|sender| listeners.iter().all(|listener| listener == sender));
        }
        channels
    }

    /// For each component: whether it listens to others, and nobody could tell if it also did so in the
    /// products that lack it.
    ///
    /// They could tell if it wrote a variable that another component uses, or if it turned a plain
    /// action into an input, which one listener with a `?` is enough to do.
    pub(super) fn can_move_along(&self, channels: &[Channel]) -> Vec<bool> {
        let mut first_user = vec![None; self.variables.len()];
        let mut is_shared = vec![false; self.variables.len()];
        let mut has_plain_listener = vec![false; channels.len()];
        for rule in &self.rules {
            for variable in rule.variables() {
                is_shared[variable] |= *first_user[variable].get_or_insert(rule.component) != rule.component;
            }
            has_plain_listener[rule.channel] |= rule.kind == ActionKind::Plain;
        }
        let mut joins = vec![false; self.components.len()];
        let mut is_noticed = vec![false; self.components.len()];
        for rule in self.rules.iter().filter(|rule| rule.listens() && channels[rule.channel].is_shared()) {
            joins[rule.component] = true;
            is_noticed[rule.component] |= rule.updates.iter().any(|&(variable, _)| is_shared[variable])
                || rule.kind == ActionKind::Input && has_plain_listener[rule.channel];
        }
        joins.into_iter().zip(is_noticed).map(|(joins, is_noticed)| joins && !is_noticed).collect()
    }
}
