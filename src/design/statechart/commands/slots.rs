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
use super::parts::PartState;
use super::trail::{Share, Time};
use crate::distinct::once_each;
use crate::features::Expr;
use crate::model::OriginId;
use crate::model::commands::Slot;
use crate::model::compose::{Operator, Term};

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
    /// By part: the values of its two slots.
    pub states: Vec<Vec<PartState>>,
    pub shares: Vec<Shares>,
}

/// The values of one part's slot for shares.
#[derive(Clone, Default)]
pub(super) struct Shares {
    pub list: Vec<Share>,
    /// How many of `list` the right machine has. These come first, sorted by their next outputs: those with no output
    /// come last, and the very last is empty. A faulty machine's own shares follow them.
    ordered: usize,
    positions: HashMap<Share, i64>,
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

impl Shares {
    /// Adds those that `part` has in the `joints`, and what is left of them after each output.
    fn add_from(&mut self, joints: &[Joint], part: usize) {
        let moves =
            joints.iter().filter(|joint| joint.has_outputs()).filter_map(|joint| joint.parts.get(&part));
        let mut new = Vec::new();
        for mut share in moves.flatten().map(|own| own.share.clone()).chain([Share::default()]) {
            while !self.positions.contains_key(&share) {
                let rest = share.rest();
                self.positions.insert(share.clone(), 0);
                new.push(std::mem::replace(&mut share, rest));
            }
        }
        new.sort_by_cached_key(|it| (it.due.is_empty(), it.due.clone(), Reverse(it.origins.clone())));
        self.positions.extend(new.iter().cloned().zip(self.list.len() as i64..));
        self.list.append(&mut new);
    }
}

impl Layout {
    /// For parts with these `states`, whose steps are these `joints`.
    pub fn new(states: Vec<Vec<PartState>>, joints: &[Joint]) -> Self {
        let empty = Self { shares: vec![Shares::default(); states.len()], states: Vec::new() };
        let mut layout = empty.extended(states, joints);
        layout.shares.iter_mut().for_each(|shares| shares.ordered = shares.list.len());
        layout
    }

    /// The same with the `states` and the `joints` of a faulty machine. Each value keeps its meaning.
    pub fn extended(&self, states: Vec<Vec<PartState>>, joints: &[Joint]) -> Self {
        let mut shares = self.shares.clone();
        shares.iter_mut().enumerate().for_each(|(part, shares)| shares.add_from(joints, part));
        Self { states, shares }
    }

    /// Whether the `slots` have enough values.
    pub fn fits(&self, slots: &[Slot]) -> bool {
        (0..self.states.len()).all(|part| {
            self.states[part].len() <= slots[state_slot(part)].values.len()
                && self.shares[part].list.len() <= slots[share_slot(part)].values.len()
        })
    }

    pub fn value_of(&self, part: usize, share: &Share) -> i64 {
        self.shares[part].positions[share]
    }

    /// The conditions under which the next output of `part` is not an unwanted one. If `is_unwanted` holds for an
    /// output, it must hold for all earlier ones.
    pub fn avoiding(&self, part: usize, is_unwanted: impl Fn(&(Time, usize)) -> bool) -> Vec<Term> {
        let Shares { list, ordered, .. } = &self.shares[part];
        let is_unwanted = |share: &Share| share.due.first().is_some_and(&is_unwanted);
        let first = list[..*ordered].partition_point(is_unwanted) as i64;
        let from_first =
            Term::binary(Operator::AtLeast, Term::Variable(share_slot(part)), Term::Value(first));
        let further = (*ordered..list.len()).filter(|&value| is_unwanted(&list[value]));
        let not_further = further.map(|value| Term::slot_is(share_slot(part), value as i64).negated());
        (first > 0).then_some(from_first).into_iter().chain(not_further).collect()
    }

    /// The values of the slots where the machine rests in `at`. `None` if a part has no such state.
    pub fn values_at_rest(&self, at: &Situation, partition: &Partition) -> Option<Vec<i64>> {
        let mut values = vec![Phase::Resting as i64];
        for (part, states) in self.states.iter().enumerate() {
            let own = PartState::new(at, part, partition);
            values.push(states.iter().position(|state| *state == own)? as i64);
            values.push(self.value_of(part, &Share::default()));
        }
        Some(values)
    }

    pub fn slots(&self, nesting: &Nesting, partition: &Partition, initial: Phase) -> Vec<Slot> {
        let slot = |name, count: usize, initial| Slot {
            name,
            values: (0..count as i64).collect(),
            initial,
            is_partial: false,
            may_grow: true,
        };
        let mut slots = vec![Slot {
            may_grow: false,
            ..slot("phase".into(), Phase::Unstarted as usize + 1, initial as i64)
        }];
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
            slots.push(slot(name.clone(), self.states[part].len(), 0));
            slots.push(slot(name, self.shares[part].list.len(), self.value_of(part, &Share::default())));
        }
        slots
    }

    /// By vertex: where it is active. There are `count` vertices.
    pub fn active_vertices(&self, count: usize) -> Vec<Term> {
        let mut states = vec![Vec::new(); count];
        for (part, own) in self.states.iter().enumerate() {
            for (value, state) in (0..).zip(own) {
                for vertex in &state.situation.active {
                    states[vertex.index()].push(Term::slot_is(state_slot(part), value));
                }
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
        for part in 0..self.states.len() {
            let own = &self.states[part][values[state_slot(part)] as usize].situation;
            situation.active.extend(&own.active);
            situation.memory.extend(&own.memory);
            let share = &self.shares[part].list[values[share_slot(part)] as usize];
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
