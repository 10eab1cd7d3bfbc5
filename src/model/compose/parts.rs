//! A network as a list of parts, each with the products that have it, for comparing two versions.

use super::Network;
use super::composition::Composition;
use crate::features::Expr;

impl Composition {
    /// See [`crate::model::description::Description::parts`]. A rule is a part only of the products that
    /// can take it, and a component only of those that have it.
    pub(super) fn parts_by_product(&self) -> Vec<(String, Expr)> {
        let Network { components, variables, channels, symbols, rules, written, .. } = &self.network;
        let mut parts = vec![(format!("{symbols:?} {variables:?}"), Expr::True)];
        for (at, component) in components.iter().enumerate() {
            parts.push((format!("{at} starts in {}", component.initial), component.presence.clone()));
        }
        // Channels are told apart by name, since a new one changes the positions of those after it.
        let mut namesakes = hashbrown::HashMap::new();
        let mut names = Vec::new();
        for (name, channel) in channels.iter().zip(&self.channels) {
            let number: &mut usize = namesakes.entry(name).or_default();
            *number += 1;
            let name = format!("{name} {number} {}", if channel.is_open { "open" } else { "closed" });
            for &listener in &channel.listeners {
                parts.push((format!("{listener} listens to {name}"), components[listener].presence.clone()));
            }
            names.push(name);
        }
        for rule in rules {
            let super::Rule {
                component, source, target, channel, kind, arguments, condition, updates, ..
            } = rule;
            let text = format!(
                "{component}.{source} -> {target} : {} {kind:?} {arguments:?} {condition:?} {updates:?}",
                names[*channel]
            );
            let written = rule.origin.map(|origin| &written[origin.index()].1);
            parts.push((text, written.map_or(Expr::True, |it| it.presence.clone() & it.guard.clone())));
        }
        parts
    }
}
