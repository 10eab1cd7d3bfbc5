//! How the slots of a chart's commands spell a state of its model.
//!
//! The first slot has the [`Phase`]. Then each part has two: one for its state, and one for its share of the step
//! whose outputs are due.

use std::cmp::Reverse;

use hashbrown::HashMap;

use super::super::partition::{Nesting, Partition, TRUNK};
use super::super::situation::Situation;
use super::super::state::State;
use super::super::{VertexId, VertexKind};
use super::joint::Joint;
use super::trail::Share;
use crate::distinct::once_each;
use crate::features::Expr;
use crate::model::OriginId;
use crate::model::commands::Slot;
use crate::model::compose::Term;

pub(super) const PHASE: usize = 0;

#[derive(Clone, Copy)]
pub(super) enum Phase {
    Resting,
    /// Outputs are due.
    Answering,
    /// The same after a step from the initial situation, which also counts as taking the links of the start.
    AnsweringFirst,
    Unstarted,
}

pub(super) struct Layout {
    /// By part: the values of its two slots. Shares are in the order of their next outputs. Those that have none
    /// come last, and the very last is empty.
    pub situations: Vec<Vec<Situation>>,
    pub shares: Vec<Vec<Share>>,
    positions: Vec<HashMap<Share, i64>>,
}

pub(super) fn state_slot(part: usize) -> usize {
    1 + 2 * part
}

pub(super) fn share_slot(part: usize) -> usize {
    2 + 2 * part
}

impl Phase {
    pub fn holds(self) -> Term {
        Term::slot_is(PHASE, self as i64)
    }
}

impl Layout {
    /// For parts with these `situations`, whose steps are these `joints`.
    pub fn new(situations: Vec<Vec<Situation>>, joints: &[Joint]) -> Self {
        let mut positions = vec![HashMap::from([(Share::default(), 0)]); situations.len()];
        for (part, own) in joints.iter().filter(|joint| joint.has_outputs()).flat_map(Joint::moves) {
            let mut share = own.share.clone();
            while !positions[part].contains_key(&share) {
                let rest = share.rest();
                positions[part].insert(std::mem::replace(&mut share, rest), 0);
            }
        }
        let numbered = |positions: &mut HashMap<Share, i64>| {
            let mut shares = Vec::from_iter(positions.keys().cloned());
            shares.sort_by_cached_key(|it| (it.due.is_empty(), it.due.clone(), Reverse(it.origins.clone())));
            positions.extend(shares.iter().cloned().zip(0..));
            shares
        };
        Self { situations, shares: positions.iter_mut().map(numbered).collect(), positions }
    }

    pub fn value_of(&self, part: usize, share: &Share) -> i64 {
        self.positions[part][share]
    }

    pub fn slots(&self, nesting: &Nesting, partition: &Partition, initial: Phase) -> Vec<Slot> {
        let slot = |name, count: usize, initial| Slot {
            name,
            values: (0..count as i64).collect(),
            initial,
            is_partial: false,
        };
        let mut slots = vec![slot("phase".into(), Phase::Unstarted as usize + 1, initial as i64)];
        let chart = &nesting.machine.chart;
        for (part, &region) in partition.regions.iter().enumerate() {
            // The name of a state finds the same region in another diagram, even if their numbers differ.
            let states = nesting.members(region).iter().filter(|&&it| chart[it].kind == VertexKind::State);
            let first = states.map(|&state| &*chart[state].key).min().unwrap_or_default();
            let name = if part == TRUNK {
                "trunk".into()
            } else {
                format!("region of {}.{first}", chart[region.owner].key)
            };
            // Slots with one name stay together.
            slots.push(slot(name.clone(), self.situations[part].len(), 0));
            slots.push(slot(name, self.shares[part].len(), self.value_of(part, &Share::default())));
        }
        slots
    }

    /// By vertex: where it is active. There are `count` vertices.
    pub fn active_vertices(&self, count: usize) -> Vec<Term> {
        let mut states = vec![Vec::new(); count];
        for (part, situations) in self.situations.iter().enumerate() {
            for (value, situation) in (0..).zip(situations) {
                situation
                    .active
                    .iter()
                    .for_each(|vertex| states[vertex.index()].push(Term::slot_is(state_slot(part), value)));
            }
        }
        states.into_iter().map(Term::any).collect()
    }

    /// The words of the state whose slots have these `values`. The machine starts by the links `starting`.
    pub fn state_with(&self, values: &[i64], starting: &[OriginId]) -> Vec<u64> {
        if values[PHASE] == Phase::Unstarted as i64 {
            return Vec::new();
        }
        let (mut situation, mut due, mut origins) = (Situation::default(), Vec::new(), Vec::new());
        for part in 0..self.situations.len() {
            let own = &self.situations[part][values[state_slot(part)] as usize];
            situation.active.extend(&own.active);
            situation.memory.extend(&own.memory);
            let share = &self.shares[part][values[share_slot(part)] as usize];
            due.extend(&share.due);
            origins.extend(&share.origins);
        }
        due.sort_by_key(|(time, _)| time);
        origins.sort_by_key(|(time, _)| time);
        let starting = starting.iter().filter(|_| values[PHASE] == Phase::AnsweringFirst as i64);
        let origins =
            once_each(origins.into_iter().map(|(_, origin)| origin).chain(starting)).copied().collect();
        State { situation, due: due.into_iter().map(|(_, output)| *output).collect(), origins }.words()
    }
}

impl Nesting<'_> {
    /// What `Machine::ended_when` says of one situation, for all at once.
    pub(super) fn has_ended(&self, is_active: &impl Fn(VertexId) -> Term) -> Term {
        Term::any([is_active(VertexId::ROOT).negated(), self.has_ended_within(VertexId::ROOT, is_active)])
    }

    fn has_ended_within(&self, owner: VertexId, is_active: &impl Fn(VertexId) -> Term) -> Term {
        let machine = self.machine;
        let inside = || machine.regions(owner).flat_map(|region| self.members(region)).copied();
        let ends = Vec::from_iter(inside().map(|vertex| {
            let declared = &machine.chart[vertex].final_when;
            let declared = (*declared != Expr::False).then(|| Term::guard(declared.clone()));
            let within = machine.frames_the_picture(vertex).then(|| self.has_ended_within(vertex, is_active));
            let is_final = machine.chart[vertex].kind == VertexKind::Final;
            if is_final { Term::TRUE } else { Term::any(declared.into_iter().chain(within)) }
        }));
        if ends.iter().all(|end| *end == Term::FALSE) {
            return Term::FALSE;
        }
        let each = inside().zip(ends).map(|(vertex, end)| Term::choice(is_active(vertex), end, Term::TRUE));
        Term::all(each).and(Term::any(inside().map(is_active)))
    }
}
