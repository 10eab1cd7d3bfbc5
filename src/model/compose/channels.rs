//! Which components send and listen on each channel, and which can move along where they are absent.

use super::Network;
use crate::model::ActionKind;

#[derive(Clone, Debug, Default)]
pub(super) struct Channel {
    /// In ascending order.
    pub listeners: Vec<usize>,
    pub senders: Vec<usize>,
    /// Whether the environment starts its steps, since no component sends to another on it.
    pub is_open: bool,
}

impl Channel {
    fn is_shared(&self) -> bool {
        self.listeners.len() > 1 || !self.is_open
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
    /// They could tell if they read its state, if it wrote a variable that another component uses, or if it
    /// turned a plain action into an input, which one listener with a `?` is enough to do.
    pub(super) fn can_move_along(&self, channels: &[Channel]) -> Vec<bool> {
        let mut first_user = vec![None; self.variables.len()];
        first_user.extend((0..self.components.len()).map(Some));
        let mut is_shared = vec![false; first_user.len()];
        let mut has_plain_listener = vec![false; channels.len()];
        for rule in &self.rules {
            for slot in rule.reads().chain(rule.writes()) {
                is_shared[slot] |= *first_user[slot].get_or_insert(rule.component) != rule.component;
            }
            has_plain_listener[rule.channel] |= rule.kind == ActionKind::Plain;
        }
        let mut joins = vec![false; self.components.len()];
        let mut is_noticed = is_shared[self.variables.len()..].to_vec();
        for rule in self.rules.iter().filter(|rule| rule.listens() && channels[rule.channel].is_shared()) {
            joins[rule.component] = true;
            is_noticed[rule.component] |= rule.writes().any(|variable| is_shared[variable])
                || rule.kind == ActionKind::Input && has_plain_listener[rule.channel];
        }
        joins.into_iter().zip(is_noticed).map(|(joins, is_noticed)| joins && !is_noticed).collect()
    }
}
