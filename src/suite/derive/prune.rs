//! Dropping the tests that the others make redundant, and the tails that add nothing.

use std::cmp::Reverse;

use super::rounds::Rounds;
use crate::Result;
use crate::features::{Expr, Set};
use crate::suite::cover::hits::Hit;
use crate::suite::script::{End, Script};

/// How readily a test is given up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Standing {
    /// It may be dropped or shortened.
    New,
    /// It is in the suite already, so it may be dropped, but shortening would change its id.
    Old,
    /// It kills faults that no other test does.
    Killing,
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
    /// The user's further condition on the products.
    pub only_when: Option<Expr>,
}

impl Draft {
    pub fn new(script: Script, hits: Vec<Hit>) -> Self {
        Self { script, hits, standing: Standing::New, only_when: None }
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

impl Rounds<'_> {
    /// `drafts` with the same coverage, in the same order, and without a test that can be spared.
    pub fn prune(&mut self, mut drafts: Vec<Draft>) -> Result<Vec<Draft>> {
        // A shorter test applies more widely, so it may make one redundant that was not.
        while self.sweep(&mut drafts)? {}
        Ok(drafts)
    }

    /// Compares each test with those that stay and those still to come. Says whether one was shortened.
    fn sweep(&mut self, drafts: &mut Vec<Draft>) -> Result<bool> {
        let mut order = Vec::from_iter(0..drafts.len());
        order.sort_by_key(|&at| (drafts[at].standing, Reverse(drafts[at].length())));
        // For each hit, last first: the products in which the tests after it cover its item.
        let mut covered_later = Vec::new();
        let mut covered = vec![Set::FALSE; self.goals.len()];
        for hit in order.iter().rev().flat_map(|&at| drafts[at].hits.iter().rev()) {
            covered_later.push(covered[hit.item.index()]);
            covered[hit.item.index()] = self.space.or(covered[hit.item.index()], hit.products)?;
        }

        covered.fill(Set::FALSE);
        let (mut stays, mut has_shortened) = (vec![true; drafts.len()], false);
        for at in order {
            let draft = &mut drafts[at];
            let later = covered_later.drain(covered_later.len() - draft.hits.len()..).rev();
            match self.needed_steps(draft, &covered, later)? {
                None if draft.standing < Standing::Killing => {
                    stays[at] = false;
                    continue;
                }
                Some(steps) if steps < draft.length() && draft.standing == Standing::New => {
                    if let Some(shorter) = self.shortened(draft, steps)? {
                        *draft = shorter;
                        has_shortened = true;
                    }
                }
                _ => {}
            }
            for hit in &draft.hits {
                covered[hit.item.index()] = self.space.or(covered[hit.item.index()], hit.products)?;
            }
        }
        let mut stays = stays.into_iter();
        drafts.retain(|_| stays.next() == Some(true));
        Ok(has_shortened)
    }

    /// A shorter test that covers what the first `steps` of `draft` do, if there is one.
    fn shortened(&mut self, draft: &Draft, steps: usize) -> Result<Option<Draft>> {
        let (scope, start) = (self.space.scope(), draft.script.moves[..steps].to_vec());
        let start = Script { moves: start, end: End::Open };
        if !self.can_race() {
            return self.draft(start, scope).map(Some);
        }
        // The start may end in a burst, or apply to further products in which it races.
        let products = self.survey.family.walker(&mut self.space).condition(&draft.script, scope)?;
        let script = self.avoiding_races(start, products)?;
        if script.moves.len() >= draft.length() {
            return Ok(None);
        }
        let shorter = self.draft(script, scope)?;
        for hit in draft.hits.iter().filter(|hit| hit.steps as usize <= steps) {
            let kept = shorter.hits.binary_search_by_key(&hit.item, |kept| kept.item);
            let covering = kept.map_or(Set::FALSE, |at| shorter.hits[at].products);
            if covering != hit.products && !self.space.is_subset(hit.products, covering)? {
                return Ok(None);
            }
        }
        Ok(Some(shorter))
    }

    /// How much of `draft` covers something that no other test does, if any of it does. The others cover
    /// each item `earlier` in some products, and that of each hit `later`.
    fn needed_steps(
        &mut self,
        draft: &Draft,
        earlier: &[Set],
        later: impl Iterator<Item = Set>,
    ) -> Result<Option<usize>> {
        let mut needed = None;
        for (hit, later) in draft.hits.iter().zip(later) {
            if Some(hit.steps as usize) > needed && later != Set::TRUE {
                let own = self.space.minus(hit.products, later)?;
                if self.space.meet(own, !earlier[hit.item.index()])? {
                    needed = Some(hit.steps as usize);
                }
            }
        }
        Ok(needed)
    }
}
