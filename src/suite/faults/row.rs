//! What each stimulus does in one node of the right model, and which faults can change that.
//!
//! A fault *touches* a stimulus in a node if its transition can play a part there. Everywhere else the faulty model has
//! the outcomes of the right one.

use std::ops::Range;

use super::automaton::NodeId;
use crate::Result;
use crate::features::{Set, Space};
use crate::model::OriginId;
use crate::model::fault::Fault;
use crate::model::walker::Move;
use crate::suite::cover::pacing::Pacing;
use crate::suite::procedure::Stimulus;
use crate::suite::script::ABSENT;

/// How a model reacts to a stimulus.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Shown {
    Did(Move),
    Refusal,
    /// A GraphWalker test checks the vertex after each edge, and finds another.
    WrongVertex,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Outcome {
    pub shown: Shown,
    pub products: Set,
    pub next: NodeId,
}

/// The products that can show `shown`.
#[inline]
pub(super) fn showing(space: &mut Space, outcomes: &[Outcome], shown: Shown) -> Result<Set> {
    let mut own = outcomes.iter().filter(|outcome| outcome.shown == shown);
    own.try_fold(Set::FALSE, |all, outcome| space.or(all, outcome.products))
}

/// What one stimulus does in one node of the right model.
pub(super) struct Entry {
    pub stimulus: Stimulus,
    /// Its places in the lists of its [`Row`].
    pub outcomes: Range<u32>,
    pub met: Range<u32>,
    /// Whether the node has one state, without `tau` and with at most one step that the stimulus awaits.
    pub is_simple: bool,
}

impl Entry {
    fn shape(&self) -> (Stimulus, usize) {
        (self.stimulus, self.outcomes.len())
    }
}

/// All that can happen in one node of the right model.
#[derive(Default)]
pub(super) struct Row {
    /// In the order of [`rank`]: for each action that has a step, for all other actions, and for observing.
    pub entries: Vec<Entry>,
    /// Those of all entries, one after the other.
    pub outcomes: Vec<Outcome>,
    pub met: Vec<OriginId>,
    /// See [`crate::model::fault::Mutations::waiting`]. In order.
    pub waiting: Vec<OriginId>,
    /// The products that can be in a state without `tau`, as a test of a refusal needs.
    pub stable: Set,
    /// The products in which no output can be pending.
    pub quiet: Set,
}

/// Stands for each action that has no step in a node.
pub(super) const ANY_OTHER: Stimulus = Stimulus::Offer(ABSENT);

#[inline]
fn rank(stimulus: Stimulus) -> u64 {
    match stimulus {
        Stimulus::Offer(action) | Stimulus::Input(action) => action.0.into(),
        Stimulus::Observe | Stimulus::AskEnabled => u64::MAX,
    }
}

impl Row {
    /// The entries of the stimuli that can lead somewhere. Observing does so only in a model with outputs.
    pub fn entries(&self, observes: bool) -> impl Iterator<Item = &Entry> {
        let (actions, last) = self.entries.split_at(self.entries.len() - 2);
        actions.iter().chain(last.last().filter(|_| observes))
    }

    #[inline]
    pub fn entry(&self, stimulus: Stimulus) -> &Entry {
        let found = self.entries.binary_search_by_key(&rank(stimulus), |entry| rank(entry.stimulus));
        &self.entries[found.unwrap_or(self.entries.len() - 2)]
    }

    #[inline]
    pub fn outcomes(&self, entry: &Entry) -> &[Outcome] {
        &self.outcomes[entry.outcomes.start as usize..entry.outcomes.end as usize]
    }

    /// The written transitions of the `tau` steps, and of the steps that the entry's stimulus awaits, in any product.
    #[inline]
    pub fn met(&self, entry: &Entry) -> &[OriginId] {
        &self.met[entry.met.start as usize..entry.met.end as usize]
    }

    /// The products in which a test with this `pacing` may apply `stimulus`.
    #[inline]
    pub fn permitting(&self, stimulus: Stimulus, pacing: Pacing) -> Set {
        if stimulus == Stimulus::Observe { Set::TRUE } else { self.offering(pacing) }
    }

    /// The products in which a test with this `pacing` may offer an action, or give an input.
    #[inline]
    pub fn offering(&self, pacing: Pacing) -> Set {
        if pacing == Pacing::AtOnce { Set::TRUE } else { self.quiet }
    }

    #[inline]
    pub fn is_touched(&self, entry: &Entry, fault: Fault) -> bool {
        self.met(entry).contains(&fault.origin) || self.may_gain_steps(fault)
    }

    /// Whether the model with `fault` may accept an action that has no entry.
    pub fn may_gain_stimuli(&self, fault: Fault) -> bool {
        self.is_touched(&self.entries[self.entries.len() - 2], fault)
    }

    /// Whether `fault` touches any stimulus.
    pub fn is_touched_at_all(&self, fault: Fault) -> bool {
        self.met.contains(&fault.origin) || self.may_gain_steps(fault)
    }

    /// Whether every stimulus has the same outcomes in both rows, but for where a refusal leaves each.
    pub fn is_alike(&self, other: &Self, observes: bool) -> bool {
        let is_alike = |(own, other): (&Outcome, &Outcome)| {
            let goes_on = own.shown != Shown::Refusal && (observes || own.shown != Shown::Did(None));
            own.shown == other.shown && own.products == other.products && (own.next == other.next || !goes_on)
        };
        self.entries.iter().map(Entry::shape).eq(other.entries.iter().map(Entry::shape))
            && self.outcomes.iter().zip(&other.outcomes).all(is_alike)
    }

    #[inline]
    fn may_gain_steps(&self, fault: Fault) -> bool {
        fault.change.can_add_steps() && self.waiting.binary_search(&fault.origin).is_ok()
    }
}
