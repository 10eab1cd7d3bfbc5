//! Where a machine is between two steps.

use std::collections::BTreeSet;

use super::machine::Machine;
use super::{Vertex, VertexId, VertexKind};
use crate::features::Expr;

/// All that the machine's future depends on.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Situation {
    /// With each vertex, the states around it. Empty once the machine has terminated.
    pub active: BTreeSet<VertexId>,
    /// The state that a region with history was last in, with itself and with each state within it.
    pub memory: BTreeSet<(VertexId, VertexId)>,
}

impl Situation {
    /// With all that `other` has too.
    pub fn with(&self, other: &Self) -> Self {
        Self { active: &self.active | &other.active, memory: &self.memory | &other.memory }
    }
}

impl Machine {
    /// The active vertices right inside `owner`, region by region.
    pub(super) fn active_in(&self, at: &Situation, owner: VertexId) -> Vec<VertexId> {
        if self.role(owner).regions.is_empty() {
            return Vec::new();
        }
        let is_inside =
            |&vertex: &VertexId| vertex != VertexId::ROOT && self.chart[vertex].region.owner == owner;
        let mut inside: Vec<_> = at.active.iter().copied().filter(is_inside).collect();
        inside.sort_by_key(|&vertex| self.chart[vertex].region);
        inside
    }

    /// `top` and the active vertices within it, each before those that it holds.
    pub(super) fn active_from(&self, at: &Situation, top: VertexId) -> Vec<VertexId> {
        let (mut found, mut stack) = (Vec::new(), vec![top]);
        while let Some(vertex) = stack.pop() {
            found.push(vertex);
            stack.extend(self.active_in(at, vertex).into_iter().rev());
        }
        found
    }

    /// The products in which the machine has terminated, or rests in its final states.
    pub(super) fn ended_when(&self, at: &Situation) -> Expr {
        if at.active.is_empty() { Expr::True } else { self.ended_within(at, VertexId::ROOT) }
    }

    /// Whether `state` is the only one of its region, and is never left.
    pub(super) fn frames_the_picture(&self, state: VertexId) -> bool {
        self.role(state).outgoing.is_empty() && self.region(self.chart[state].region).state_count == 1
    }

    /// A final state inside a composite state does not end the machine, unless that state just frames the picture.
    fn ended_within(&self, at: &Situation, owner: VertexId) -> Expr {
        let mut conditions = Vec::new();
        for vertex in self.active_in(at, owner) {
            let Vertex { kind, final_when, .. } = &self.chart[vertex];
            let ended = match kind {
                VertexKind::Final => Expr::True,
                _ if self.frames_the_picture(vertex) => final_when.clone() | self.ended_within(at, vertex),
                _ => final_when.clone(),
            };
            if ended == Expr::False {
                return Expr::False;
            }
            conditions.push(ended);
        }
        if conditions.is_empty() { Expr::False } else { Expr::all(conditions) }
    }
}
