//! Dropping the tests that the others make redundant, and the tails that add nothing.

use std::cmp::Reverse;

use super::rounds::Rounds;
use crate::Result;
use crate::features::Set;
use crate::suite::cover::hits::Hit;
use crate::suite::script::{End, Script};

/// How readily a test is given up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Standing {
    /// It may be dropped or shortened.
    New,
    /// It is in the suite already, so it may be dropped, but shortening would change its id.
    Old,
    /// The user wrote or annotated it.
    Pinned,
}

/// A test on its way into a suite.
#[derive(Clone)]
pub(super) struct Draft {
    pub script: Script,
    /// Within the goals. If one product is enough for an item, any hit has all assignments.
    pub hits: Vec<Hit>,
    pub standing: Standing,
}

impl Draft {
    pub fn new(script: Script, hits: Vec<Hit>) -> Self {
        Self { script, hits, standing: Standing::New }
    }

    /// In the measure of [`Hit::steps`].
    fn length(&self) -> usize {
        self.script.moves.len() + usize::from(self.script.end != End::Open)
    }
}

/// The steps of all tests, and one for each reset.
pub(super) fn steps(drafts: &[Draft]) -> usize {
    drafts.iter().map(|draft| draft.script.moves.len() + 1).sum()
}

impl Rounds<'_, '_> {
    /// `drafts` with the same coverage, in the same order, and without a test that can be spared.
    pub fn prune(&mut self, mut drafts: Vec<Draft>) -> Result<Vec<Draft>> {
        // A shorter test applies more widely, so it may make one redundant that was not.
        while self.sweep(&mut drafts)? {}
        Ok(drafts)
    }

    /// Holds each test against those that stay and those still to come. Says whether one was shortened.
    fn sweep(&mut self, drafts: &mut Vec<Draft>) -> Result<bool> {
        let mut order: Vec<_> = (0..drafts.len()).collect();
        order.sort_by_key(|&at| (drafts[at].standing, Reverse(drafts[at].length())));
        let (mut union, mut to_come) = (vec![Set::FALSE; self.goals.len()], Vec::new());
        for hit in order.iter().rev().flat_map(|&at| drafts[at].hits.iter().rev()) {
            to_come.push(union[hit.item.index()]);
            union[hit.item.index()] = self.space.or(union[hit.item.index()], hit.products)?;
        }
        union.fill(Set::FALSE);
        let (mut stays, mut shortened) = (vec![true; drafts.len()], false);
        for at in order {
            let (draft, mut needed) = (&mut drafts[at], None);
            for (hit, later) in draft.hits.iter().zip(std::iter::from_fn(|| to_come.pop())) {
                if Some(hit.steps) > needed && later != Set::TRUE {
                    let own = self.space.minus(hit.products, later)?;
                    needed = if self.space.meet(own, !union[hit.item.index()])? {
                        Some(hit.steps)
                    } else {
                        needed
                    };
                }
            }
            match needed.map(|steps| steps as usize) {
                None if draft.standing != Standing::Pinned => stays[at] = false,
                Some(steps) if steps < draft.length() && draft.standing == Standing::New => {
                    let script = Script { moves: draft.script.moves[..steps].to_vec(), end: End::Open };
                    (*draft, shortened) = (self.draft(script, self.space.scope())?, true);
                }
                _ => {}
            }
            for hit in draft.hits.iter().filter(|_| stays[at]) {
                union[hit.item.index()] = self.space.or(union[hit.item.index()], hit.products)?;
            }
        }
        let mut stays = stays.into_iter();
        drafts.retain(|_| stays.next() == Some(true));
        Ok(shortened)
    }
}
