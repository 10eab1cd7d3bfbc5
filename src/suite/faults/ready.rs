//! Comparing ready sets in all products at once, for the tests that end in one.

use std::collections::BTreeMap;

use super::automaton::{Automaton, NodeId};
use super::row::{Outcome, Shown};
use crate::features::{Set, Space};
use crate::model::ActionId;
use crate::model::fault::Fault;
use crate::model::walker::ReadySet;
use crate::{Result, tuning};

impl Automaton<'_> {
    /// The ready sets that the model with `fault` can have in `node`.
    pub(super) fn ready_sets(&mut self, node: NodeId, fault: Option<Fault>) -> Result<Vec<ReadySet<Set>>> {
        self.spend(tuning::WORK_OF_NEW_OUTCOMES)?;
        let states = self.closure(node, fault)?;
        self.walker(fault).ready_sets(&states)
    }

    /// The products in which one of the `shown` ready sets is none of the `allowed` ones.
    pub(super) fn with_other_ready_set(
        &mut self,
        shown: &[ReadySet<Set>],
        allowed: &[ReadySet<Set>],
    ) -> Result<Set> {
        let mut forbidden = Set::FALSE;
        for own in shown {
            let mut unmatched = own.products;
            for other in allowed {
                let alike = agreeing(&mut self.space, other, &own.actions)?;
                unmatched = self.space.minus(unmatched, alike)?;
            }
            forbidden = self.space.or(forbidden, unmatched)?;
        }
        Ok(forbidden)
    }

    /// Where a model with these `ready_sets` is once it has shown that just the `wanted` actions are enabled.
    pub(super) fn ready_for(
        &mut self,
        ready_sets: &[ReadySet<Set>],
        wanted: &[ActionId],
    ) -> Result<Vec<Outcome>> {
        let wanted = wanted.iter().map(|&action| (action, Set::TRUE)).collect();
        let (mut resting, mut outcomes) = (Vec::new(), Vec::new());
        for ready in ready_sets {
            resting.push((ready.state, agreeing(&mut self.space, ready, &wanted)?));
        }
        resting.sort_unstable();
        self.add_cases(Shown::Refusal, resting.into_iter(), &mut outcomes)?;
        Ok(outcomes)
    }
}

/// The products of `ready` in which it has the same actions as `other` gives them.
fn agreeing(space: &mut Space, ready: &ReadySet<Set>, other: &BTreeMap<ActionId, Set>) -> Result<Set> {
    let mut products = ready.products;
    for action in ready.actions.keys().chain(other.keys()) {
        let [own, theirs] =
            [&ready.actions, other].map(|actions| actions.get(action).copied().unwrap_or(Set::FALSE));
        let alike = space.bdd.choice(own, theirs, !theirs)?;
        products = space.and(products, alike)?;
    }
    Ok(products)
}
