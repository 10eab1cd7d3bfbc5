//! For each two states, the products in which they are alike, in one of two senses:
//!
//! - *compatible*: no test can tell them apart, since they agree wherever both say what happens;
//! - *equivalent*: they also specify the same inputs, at once and after any stimuli.
//!
//! Each is a greatest fixpoint. A pair starts with the products that reach both states, and in which no one
//! stimulus shows a difference. It loses a product once a stimulus leads that product to a pair that has
//! lost it. So a product is lost only if some sequence of stimuli shows a difference, and in the end each is
//! lost for which one does.

use std::collections::VecDeque;

use super::machine::{Edge, JointStep, Machine, State, with_key};
use crate::features::Set;
use crate::features::bdd::Manager;
use crate::{Limits, Result};

#[derive(Clone, Copy, Default)]
struct Entry {
    alike: Set,
    /// How many stimuli it takes to show a difference in some product. It is 0 if none do.
    distance: u32,
    is_queued: bool,
}

#[derive(Clone)]
pub(super) struct Likeness {
    /// One for each two different states: see [`position`].
    entries: Vec<Entry>,
}

fn position([one, other]: [State; 2]) -> usize {
    let (lesser, greater) = (one.min(other).index(), one.max(other).index());
    greater * (greater - 1) / 2 + lesser
}

/// Each two different states, in the order of their positions.
fn pairs(machine: &Machine) -> impl Iterator<Item = [State; 2]> + use<> {
    let states = machine.states();
    states
        .clone()
        .flat_map(move |greater| states.clone().take(greater.index()).map(move |lesser| [lesser, greater]))
}

impl Likeness {
    pub fn compatible(machine: &Machine, bdd: &mut Manager, limits: &Limits) -> Result<Self> {
        let mut entries = Vec::new();
        for pair in pairs(machine) {
            limits.tick(entries.len())?;
            let mut entry = Entry::default();
            let [one, other] = pair.map(|state| machine.reached(state));
            if bdd.meet(one, other)? {
                let differing = with_step(machine, pair, |step| machine.tells_apart(step), bdd)?;
                let agreeing = bdd.and(one, !differing)?;
                let differs = differing != Set::FALSE;
                entry =
                    Entry { alike: bdd.and(agreeing, other)?, distance: differs.into(), is_queued: differs };
            }
            entries.push(entry);
        }
        Self { entries }.propagated(machine, bdd, limits)
    }

    /// Narrows compatibility to equivalence.
    pub fn equivalent(mut self, machine: &Machine, bdd: &mut Manager, limits: &Limits) -> Result<Self> {
        for (pair, entry) in pairs(machine).zip(&mut self.entries) {
            limits.tick(position(pair))?;
            if entry.alike != Set::FALSE {
                let one_sided = with_step(machine, pair, |step| step.edges.contains(&None), bdd)?;
                entry.is_queued = bdd.meet(entry.alike, one_sided)?;
                entry.alike = bdd.and(entry.alike, !one_sided)?;
            }
        }
        self.propagated(machine, bdd, limits)
    }

    /// Passes the differences of the queued pairs backwards, breadth first.
    fn propagated(mut self, machine: &Machine, bdd: &mut Manager, limits: &Limits) -> Result<Self> {
        let mut queue =
            VecDeque::from_iter(pairs(machine).filter(|&pair| self.entries[position(pair)].is_queued));
        let (incoming, mut visits) = (incoming(machine), 0);
        while let Some(pair) = queue.pop_front() {
            visits += 1;
            limits.tick(visits)?;
            self.entries[position(pair)].is_queued = false;
            let after = self.entries[position(pair)];
            for (one, edge) in &incoming[pair[0].index()] {
                let label = |edge: &Edge| (edge.stimulus, edge.response);
                let twins = with_key(&incoming[pair[1].index()], label(edge), |(_, twin)| label(twin));
                for (other, twin) in twins.iter().filter(|(other, _)| other != one) {
                    let before = &mut self.entries[position([*one, *other])];
                    if before.learn(after, [edge.guard, twin.guard], bdd)? && !before.is_queued {
                        before.is_queued = true;
                        queue.push_back([*one, *other]);
                    }
                }
            }
        }
        Ok(self)
    }

    /// Those of the products that reach both states in which they are alike.
    #[inline]
    pub fn alike(&self, pair: [State; 2]) -> Set {
        if pair[0] == pair[1] { Set::TRUE } else { self.entries[position(pair)].alike }
    }

    /// How many stimuli it takes, at least, to tell two different states apart.
    pub fn distance(&self, pair: [State; 2]) -> usize {
        self.entries[position(pair)].distance as usize
    }
}

impl Entry {
    /// Drops the products that two edges with these `guards` lead to states that differ. Tells if there were any.
    fn learn(&mut self, after: Self, guards: [Set; 2], bdd: &mut Manager) -> Result<bool> {
        if self.alike == Set::FALSE {
            return Ok(false);
        }
        let taking = bdd.and(guards[0], guards[1])?;
        let differing = bdd.and(taking, !after.alike)?;
        if !bdd.meet(self.alike, differing)? {
            return Ok(false);
        }
        self.alike = bdd.and(self.alike, !differing)?;
        if self.distance == 0 {
            self.distance = after.distance + 1;
        }
        Ok(true)
    }
}

/// The products in which `pair` has a joint step that is `wanted`.
fn with_step(
    machine: &Machine,
    pair: [State; 2],
    wanted: impl Fn(&JointStep) -> bool,
    bdd: &mut Manager,
) -> Result<Set> {
    let steps = machine.joint_steps(pair, bdd)?;
    steps.into_iter().filter(wanted).try_fold(Set::FALSE, |products, step| bdd.or(products, step.guard))
}

/// By state: the edges into it with their sources, sorted by stimulus and response.
fn incoming(machine: &Machine) -> Vec<Vec<(State, Edge)>> {
    let mut incoming = vec![Vec::new(); machine.states().len()];
    for source in machine.states() {
        for &edge in machine.edges(source) {
            incoming[edge.target.index()].push((source, edge));
        }
    }
    for edges in &mut incoming {
        edges.sort_unstable_by_key(|&(source, edge)| (edge, source));
    }
    incoming
}
