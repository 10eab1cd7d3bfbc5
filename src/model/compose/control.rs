//! The control flow of a network, whose places are the local states of its components, one after the other.

use std::collections::BTreeMap;

use super::composition::Composition;
use super::{Component, Domain, Network, Phase, Term, Update};
use crate::features::Expr;
use crate::model::ActionKind;
use crate::model::control::{ControlGraph, Position};

impl Network {
    /// By component: the place of its first state.
    pub(super) fn first_places(&self) -> impl Iterator<Item = usize> {
        self.components
            .iter()
            .scan(0, |next, it| Some(std::mem::replace(next, *next + it.local_state_count())))
    }
}

impl Composition {
    /// Each rule is an edge, at the same position. A written transition needs one of its own rules, a
    /// sender if it listens to one, and every listener that all products have.
    pub(super) fn control_flow(&self) -> ControlGraph {
        let Network { components, variables, rules, written, .. } = &self.network;
        let mut graph =
            ControlGraph::new(components.iter().map(Component::local_state_count).sum(), written.len());
        graph.is_enumeration = variables.iter().map(|it| matches!(it.domain, Domain::Symbols(_))).collect();
        graph.is_enumeration.extend(components.iter().map(|_| true));
        graph.is_exhaustive = true;

        let first_places = Vec::from_iter(self.network.first_places());
        let mut of_origin = vec![Vec::new(); written.len()];
        let mut sending = vec![Vec::new(); self.channels.len()];
        let mut by_component = vec![BTreeMap::<_, Vec<_>>::new(); self.channels.len()];
        for rule in rules {
            let first = first_places[rule.component];
            let edge = graph.add_edge(first + rule.source, first + rule.target, rule.origin);
            graph.edges[edge].condition = rule.condition.clone();
            graph.edges[edge].updates.clone_from(&rule.updates);
            // Conditions may read the slot of the component.
            let moves = Update::assign(variables.len() + rule.component, Term::Value(rule.target as i64));
            graph.edges[edge].updates.push(moves);
            match rule.origin {
                Some(origin) if rule.phase == Phase::Reply => {
                    graph.replying[origin.index()].push(first + rule.source)
                }
                Some(origin) => of_origin[origin.index()].push(edge),
                None => {}
            }
            if rule.kind == ActionKind::Output {
                sending[rule.channel].push(edge);
            }
            by_component[rule.channel].entry(rule.component).or_default().push(edge);
        }

        let senders = Vec::from_iter(sending.into_iter().map(|edges| graph.add_need(edges)));
        let mut partners = Vec::new();
        for (channel, mut edges) in self.channels.iter().zip(by_component) {
            let mandatory = channel.listeners.iter().filter(|&&it| components[it].presence == Expr::True);
            let need = |&listener| (listener, graph.add_need(edges.remove(&listener).unwrap_or_default()));
            partners.push(Vec::from_iter(mandatory.map(need)));
        }
        for (origin, edges) in of_origin.into_iter().enumerate() {
            let rule = edges.first().map(|&edge| &rules[edge]);
            let mut needs = vec![graph.add_need(edges)];
            if let Some(rule) = rule.filter(|rule| rule.kind != ActionKind::Internal) {
                let others =
                    partners[rule.channel].iter().filter(|(listener, _)| *listener != rule.component);
                needs.extend(others.map(|&(_, need)| need));
                if rule.listens() && !self.channels[rule.channel].is_open {
                    needs.push(senders[rule.channel]);
                }
            }
            graph.needs_of[origin] = needs;
        }
        graph
    }

    pub(super) fn position_of(&self, state: &[u64]) -> Position {
        let places = self.network.first_places().zip(self.locals(state)).map(|(first, local)| first + local);
        Position { places: places.collect(), values: self.layout.slots(state).collect() }
    }
}
