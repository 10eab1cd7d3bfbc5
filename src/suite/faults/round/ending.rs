//! Ending a test, with the refusals that kill something there.

use super::Round;
use crate::Result;
use crate::features::Set;
use crate::model::{ActionId, ActionKind};
use crate::suite::faults::automaton::NodeId;
use crate::suite::faults::killer::Killer;
use crate::suite::faults::row::{Shown, showing};
use crate::suite::faults::search::Suffix;
use crate::suite::faults::simulation::{Branch, Run, with_runs_of};
use crate::suite::procedure::Stimulus;
use crate::suite::script::{End, Script};

impl Round<'_, '_, '_> {
    /// Completes the test so far with a `refusal`, and with any further ones that kill something.
    pub(super) fn end_test(&mut self, refusal: Option<ActionId>) -> Result<()> {
        if self.moves.is_empty() && refusal.is_none() {
            return Ok(());
        }
        let branch = std::mem::replace(&mut self.branch, Branch::start(self.product));
        let mut refused = Vec::from_iter(refusal);
        if let Some(action) = refusal {
            self.refuse(&branch, action)?;
        }
        if refusal.is_none_or(|action| self.is_plain(action)) {
            self.add_refusals(&branch, &mut refused)?;
        }
        refused.sort_unstable();
        self.breadth = Set::TRUE;
        let end = if refused.is_empty() { End::Open } else { End::Refuses(refused) };
        let script = Script { moves: std::mem::take(&mut self.moves), end };
        self.killer.add_test(script, self.product)
    }

    fn is_plain(&self, action: ActionId) -> bool {
        self.killer.automaton.graph().action(action).kind() == ActionKind::Plain
    }

    /// Adds to `refused` plain actions that only faulty models accept in `branch`. They cost no reset.
    fn add_refusals(&mut self, branch: &Branch, refused: &mut Vec<ActionId>) -> Result<()> {
        let Killer { automaton, search, has_plain_actions, .. } = &mut *self.killer;
        let row = automaton.row(branch.judge)?;
        let permitted = automaton.space.and(row.stable, row.offering(search.region.pacing))?;
        if !*has_plain_actions || !automaton.space.bdd.meet(self.product, permitted)? {
            return Ok(());
        }
        let origins = row.met.iter().chain(&row.waiting);
        let touched = origins.flat_map(|&origin| self.killer.automaton.faults.adding_steps(origin)).collect();
        for run in with_runs_of(branch, touched) {
            if run.products == Set::FALSE || self.list.open(run.fault) == Set::FALSE {
                continue;
            }
            let Some(action) = self.wrongly_accepted(run, branch.judge)? else { continue };
            let suffix = Suffix { moves: Vec::new(), refusal: Some(action) };
            if !self.killer.keeps_tests_broad
                || self.narrowed(branch.judge, &suffix, self.breadth)? == self.breadth
            {
                self.refuse(branch, action)?;
                refused.push(action);
            }
        }
        Ok(())
    }

    /// A plain action that the model of `run` can accept, and the right one cannot in `node`.
    fn wrongly_accepted(&mut self, run: Run, node: NodeId) -> Result<Option<ActionId>> {
        let automaton = &mut *self.killer.automaton;
        let (right, faulty, fault) =
            (automaton.row(node)?, automaton.row(run.node)?, automaton.faults.get(run.fault));
        let mut outcomes = Vec::new();
        for stimulus in automaton.faulty_stimuli(run.node, fault)? {
            let Stimulus::Offer(action) = stimulus else { continue };
            let allowing = showing(
                &mut automaton.space,
                right.outcomes(right.entry(stimulus)),
                Shown::Did(Some(action)),
            )?;
            if !automaton.space.bdd.meet(self.product, allowing)? {
                automaton.faulty_outcomes((run.node, &faulty), stimulus, fault, &mut outcomes)?;
                let accepting = showing(&mut automaton.space, &outcomes, Shown::Did(Some(action)))?;
                if automaton.space.bdd.meet(self.product, accepting)? {
                    return Ok(Some(action));
                }
            }
        }
        Ok(None)
    }
}
