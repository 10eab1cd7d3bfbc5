//! What the trail of a run tells: which leaves it bears on, and when each part does what.

use std::collections::BTreeSet;

use hashbrown::HashMap;

use super::super::focus::{Deed, Entry};
use super::super::machine::Machine;
use super::super::partition::{Partition, TRUNK};
use super::super::run::Run;
use super::super::{VertexId, VertexKind};
use crate::distinct::once_each;
use crate::model::OriginId;

/// When something happens within a step. Times of different parts are never equal, and they compare as they would
/// in one run of all parts, although each comes from a run that saw few.
pub(super) type Time = Vec<i64>;

/// What one part adds to a step: outputs, by their positions among the chart's, and links. Both are in order.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Share {
    pub due: Vec<(Time, usize)>,
    pub origins: Vec<(Time, OriginId)>,
}

/// How a run relates to the other runs of its step.
#[derive(Clone, Copy)]
pub(super) struct View {
    /// The leaf that it saw besides those that all see, or else the trunk.
    pub follower: usize,
    /// Whether none of them fires a second transition.
    pub fires_alone: bool,
}

/// Between two ticks of a [`Clock`], things happen in this order.
#[derive(Clone, Copy)]
enum Stage {
    Effect,
    Exit,
    Entry,
    Pseudostate,
    DefaultEntry,
}

impl Share {
    pub fn links(&self) -> impl Iterator<Item = OriginId> {
        self.origins.iter().map(|(_, origin)| *origin)
    }

    /// What is left after its first output.
    pub fn rest(&self) -> Self {
        Self { due: self.due.iter().skip(1).cloned().collect(), origins: self.origins.clone() }
    }

    /// Adds the links that it lacks.
    pub fn add_origins(&mut self, origins: impl IntoIterator<Item = (Time, OriginId)>) {
        for (time, origin) in origins {
            if self.links().all(|own| own != origin) {
                self.origins.push((time, origin));
            }
        }
    }
}

impl Partition {
    /// The hidden leaves that the run with this `trail` would leave, enter, or make forget their history.
    pub(super) fn touched_by(&self, trail: &[Entry], machine: &Machine) -> BTreeSet<usize> {
        let mut touched = BTreeSet::new();
        for entry in trail {
            match entry.deed {
                Deed::Exited(vertex) => touched.extend(self[vertex].leaves.clone()),
                Deed::Entered(vertex) => {
                    let region = machine.chart[vertex].region;
                    touched.extend(self[vertex].leaves.clone());
                    if vertex != VertexId::ROOT && machine.region(region).has_deep_history {
                        touched.extend(self.leaves_in(region));
                    }
                }
                Deed::Passed(vertex) if matches!(machine.chart[vertex].kind, VertexKind::History { .. }) => {
                    touched
                        .extend(machine.remembered_by(vertex).into_iter().flat_map(|it| self.leaves_in(it)));
                }
                Deed::Aimed(vertex) => touched.extend([self.part_of(vertex)]),
                Deed::Assumed { join, is_complete: true } => touched.extend(self.waiting_at(join, machine)),
                Deed::Terminated => touched.extend(self.leaves()),
                _ => {}
            }
        }
        touched
    }

    /// The leaves from which branches come to `join`.
    pub(super) fn waiting_at(&self, join: VertexId, machine: &Machine) -> impl Iterator<Item = usize> {
        once_each(machine.role(join).ports.iter().map(|&port| self.part_of(port)))
            .filter(|&part| part != TRUNK)
    }

    /// The deeds of all parts but `leaf`. If that is the trunk, they are all deeds.
    pub(super) fn deeds_beside(&self, trail: &[Entry], leaf: usize) -> impl Iterator<Item = Deed> {
        let is_beside = move |part| part != leaf || leaf == TRUNK;
        trail
            .iter()
            .map(|entry| entry.deed)
            .filter(move |&deed| self.part_of_deed(deed).is_some_and(is_beside))
    }

    /// Whether a transition of `leaf` leads out of it.
    pub(super) fn escapes(&self, trail: &[Entry], leaf: usize) -> bool {
        by_transition(trail).any(|own| self.part_that_fires(own) == leaf && self.leads_out(own))
    }

    fn part_that_fires(&self, trail: &[Entry]) -> usize {
        if let Deed::Fired(source) = trail[0].deed { self.part_of(source) } else { TRUNK }
    }

    fn leads_out(&self, trail: &[Entry]) -> bool {
        let leaf = self.part_that_fires(trail);
        leaf != TRUNK && self.deeds_beside(trail, leaf).next().is_some()
    }

    /// The share of `part` in `run`. `outputs` are the chart's.
    pub(super) fn share(&self, run: &Run, part: usize, view: View, outputs: &[String]) -> Share {
        let (mut share, mut next) = (Share::default(), 0);
        for trail in by_transition(&run.trail) {
            let rank = match trail[0].deed {
                // All regions that can lead out then leave the others with the same shares.
                Deed::Fired(_) if view.fires_alone && self.leads_out(trail) => 0,
                Deed::Fired(source) => self[source].rank,
                _ => 0,
            };
            // Times are no finer than they need to be, so that equal states get equal shares.
            let stays_in_leaf = self.part_that_fires(trail) != TRUNK && !self.leads_out(trail);
            let mut clock = (self.len() > 1 && !stays_in_leaf).then(|| Clock::new(self, view.follower));
            for entry in trail {
                next += 1;
                let ends = run.trail.get(next).map(|it| (it.outputs, it.origins));
                let ends = ends.unwrap_or((run.outputs.len(), run.origins.len()));
                clock.iter_mut().for_each(|clock| clock.advance(entry.deed));
                if ends == (entry.outputs, entry.origins) || self.part_of_deed(entry.deed) != Some(part) {
                    continue;
                }
                let mut time = Time::from_iter((self.len() > 1).then_some(rank as i64));
                time.extend(clock.iter().flat_map(|clock| clock.now(entry.deed)));
                let position = |output: &&str| outputs.partition_point(|other| **other < **output);
                share
                    .due
                    .extend(run.outputs[entry.outputs..ends.0].iter().map(|it| (time.clone(), position(it))));
                share.add_origins(run.origins[entry.origins..ends.1].iter().map(|&it| (time.clone(), it)));
            }
        }
        share
    }
}

/// The stretches of `trail` that belong to one fired transition each.
fn by_transition(trail: &[Entry]) -> impl Iterator<Item = &[Entry]> {
    trail.chunk_by(|_, next| !matches!(next.deed, Deed::Fired(_)))
}

/// Tells the time while one transition is followed to its end.
///
/// It ticks with the deeds that all runs of the step have. In between, states are left and entered in the order of
/// the picture. Then leaves pass their pseudostates, first in and first out, and start their regions, last in and
/// first out.
struct Clock<'a> {
    partition: &'a Partition,
    follower: usize,
    ticks: i64,
    /// The time of all that the follower does now, if it has gone on by itself since the last tick.
    turn: Option<Time>,
    /// When the follower entered each vertex, and opened each region. That is by the region's owner and number.
    causes: HashMap<(VertexId, Option<usize>), Time>,
}

impl<'a> Clock<'a> {
    fn new(partition: &'a Partition, follower: usize) -> Self {
        Self { partition, follower, ticks: 0, turn: None, causes: HashMap::new() }
    }

    fn advance(&mut self, deed: Deed) {
        if self.follower == TRUNK || self.partition.part_of_deed(deed) != Some(self.follower) {
            if matches!(deed, Deed::Passed(_) | Deed::Filled(_) | Deed::Followed(..) | Deed::Turned(_)) {
                (self.ticks, self.turn) = (self.ticks + 1, None);
            }
            return;
        }
        // A default entry runs to its end before anything else does.
        let is_entering = |time: &Time| time[1] == Stage::DefaultEntry as i64;
        let mut go_on = |stage: Stage, sign: i64, cause| {
            self.turn = self.causes.get(&cause).map(|cause| match is_entering(cause) {
                true => cause.clone(),
                false => {
                    [self.ticks, stage as i64].into_iter().chain(cause.iter().map(|it| sign * it)).collect()
                }
            });
        };
        match deed {
            Deed::Passed(vertex) => go_on(Stage::Pseudostate, 1, (vertex, None)),
            Deed::Filled(region) => go_on(Stage::DefaultEntry, -1, (region.owner, Some(region.number))),
            Deed::Entered(vertex) => drop(self.causes.insert((vertex, None), self.now(deed))),
            Deed::Opened(region) => {
                let mut time = self.now(Deed::Entered(region.owner));
                // A state opens its last region first.
                time.extend((!is_entering(&time)).then_some(-(self.follower as i64)));
                self.causes.insert((region.owner, Some(region.number)), time);
            }
            _ => {}
        }
    }

    fn now(&self, deed: Deed) -> Time {
        // The trunk's vertices lie between the leaves.
        let position = |vertex: VertexId, next_leaf: usize| match self.partition.part_of(vertex) {
            TRUNK => 2 * next_leaf - 1,
            leaf => 2 * leaf,
        };
        let (stage, position) = match deed {
            Deed::Exited(vertex) => (Stage::Exit, position(vertex, self.partition[vertex].leaves.end)),
            Deed::Entered(vertex) => (Stage::Entry, position(vertex, self.partition[vertex].leaves.start)),
            _ => (Stage::Effect, 0),
        };
        self.turn.clone().unwrap_or_else(|| vec![self.ticks, stage as i64, position as i64])
    }
}
