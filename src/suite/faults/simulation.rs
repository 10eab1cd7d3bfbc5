//! Concurrent fault simulation (Ulrich and Baker, 1974): one walk along a test runs it against every faulty model,
//! in every product.
//!
//! A faulty model behaves like the right one until its transition plays a part, and often does so again soon
//! after. So only the faults that differ are listed, each with the nodes that it can be in. The invariant: in the
//! products in which a fault is open, its model can be in just its listed nodes while the test goes on, or in just
//! the reference node if it is not listed. A step keeps that, since it follows every listed fault and every fault
//! that it touches, and takes a fault off the list only if it has arrived in the new reference node alone.

use std::collections::BTreeMap;

use super::automaton::{Automaton, NodeId};
use super::list::{FaultId, FaultList};
use super::row::{Outcome, Row, Shown, showing};
use crate::Result;
use crate::features::Set;
use crate::model::walker::Move;
use crate::model::{ActionId, ActionKind};
use crate::suite::procedure::Stimulus;
use crate::suite::script::{End, Script};

/// Where a faulty model can be. With no products, it only says that the fault is listed.
#[derive(Clone, Copy)]
pub(super) struct Run {
    pub fault: FaultId,
    pub node: NodeId,
    pub products: Set,
}

/// The products that the test so far leads to one node, and the faults that differ in them.
#[derive(Clone)]
pub(super) struct Branch {
    /// The node by which reactions are judged.
    pub judge: NodeId,
    /// Where a system without a fault can be. Only refusals narrow that down to less than the judge has.
    reference: NodeId,
    products: Set,
    /// In the order of their faults.
    pub runs: Vec<Run>,
}

impl Branch {
    pub fn start(products: Set) -> Self {
        Self { judge: NodeId::INITIAL, reference: NodeId::INITIAL, products, runs: Vec::new() }
    }

    pub fn runs_of(&self, fault: FaultId) -> &[Run] {
        let rest = &self.runs[self.runs.partition_point(|run| run.fault < fault)..];
        &rest[..rest.iter().take_while(|run| run.fault == fault).count()]
    }

    /// Where the model with `fault` can be.
    pub fn runs_or_reference(&self, fault: FaultId) -> Vec<Run> {
        match self.runs_of(fault) {
            [] => vec![Run { fault, node: self.reference, products: self.products }],
            runs => runs.to_vec(),
        }
    }

    /// The same without the other faults.
    pub fn of_one(&self, fault: FaultId) -> Self {
        Self { runs: self.runs_of(fault).to_vec(), ..*self }
    }

    /// Adds the products and the runs of `other`, which has the same nodes.
    fn merge(&mut self, other: Self, automaton: &mut Automaton) -> Result<()> {
        let mut faults = Vec::from_iter(self.runs.iter().chain(&other.runs).map(|run| run.fault));
        faults.sort_unstable();
        faults.dedup();
        automaton.spend(faults.len())?;
        let both = |fault| [self.runs_or_reference(fault), other.runs_or_reference(fault)].concat();
        self.runs = faults.into_iter().flat_map(both).collect();
        self.products = automaton.space.or(self.products, other.products)?;
        Ok(())
    }

    pub fn restricted(mut self, products: Set, automaton: &mut Automaton) -> Result<Self> {
        self.products = automaton.space.and(self.products, products)?;
        for run in &mut self.runs {
            run.products = automaton.space.and(run.products, products)?;
        }
        Ok(self)
    }
}

/// When a faulty model ignores an input that it does not enable.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Ignoring {
    /// As the definition of a fault has it.
    Always,
    /// Not while it has an output pending that it should not have. A real system would then leave the test
    /// inconclusive, so derived tests do not count on it.
    UnlessRacing,
}

pub(super) struct Simulation<'a, 'm> {
    pub automaton: &'a mut Automaton<'m>,
    pub list: &'a mut FaultList,
    pub ignoring: Ignoring,
}

/// One step of a test.
#[derive(Clone, Copy)]
struct Probe {
    stimulus: Stimulus,
    wanted: Shown,
}

impl Simulation<'_, '_> {
    /// Runs `script` in `products`, to which it applies, with its outputs in the written order. Returns how much of
    /// it killed something: the number of moves, and one more for the ending.
    pub fn run(&mut self, script: &Script, products: Set) -> Result<Option<usize>> {
        let (mut branches, mut needed, mut kills) = (vec![Branch::start(products)], None, self.list.kills);
        for (done, &next) in script.moves.iter().enumerate() {
            branches = self.advance_all(branches, next)?;
            if self.list.kills > std::mem::replace(&mut kills, self.list.kills) {
                needed = Some(done + 1);
            }
        }
        self.finish(branches, script)?;
        Ok(if self.list.kills > kills { Some(script.moves.len() + 1) } else { needed })
    }

    pub fn advance_all(&mut self, branches: Vec<Branch>, next: Move) -> Result<Vec<Branch>> {
        let mut after = Vec::new();
        for branch in &branches {
            after.extend(self.advance(branch, next)?);
        }
        self.merged(after)
    }

    pub fn merged(&mut self, branches: Vec<Branch>) -> Result<Vec<Branch>> {
        if branches.len() < 2 {
            return Ok(branches);
        }
        let mut by_nodes = BTreeMap::<_, Branch>::new();
        for branch in branches {
            match by_nodes.get_mut(&(branch.judge, branch.reference)) {
                Some(known) => known.merge(branch, self.automaton)?,
                None => drop(by_nodes.insert((branch.judge, branch.reference), branch)),
            }
        }
        Ok(by_nodes.into_values().collect())
    }

    /// Makes the move `next`.
    pub fn advance(&mut self, branch: &Branch, next: Move) -> Result<Vec<Branch>> {
        let stimulus = Stimulus::towards(next, self.automaton.graph());
        self.apply(branch, Probe { stimulus, wanted: Shown::Did(next) })
    }

    /// Offers a plain `action` that should be refused, or gives an input that should be ignored.
    pub fn refuse(&mut self, branch: &Branch, action: ActionId) -> Result<Vec<Branch>> {
        let stimulus = Stimulus::towards(Some(action), self.automaton.graph());
        self.apply(branch, Probe { stimulus, wanted: Shown::Refusal })
    }

    /// Judges a response, after which the test is over.
    pub fn observe(&mut self, branch: &Branch) -> Result<()> {
        self.apply(branch, Probe { stimulus: Stimulus::Observe, wanted: Shown::Refusal }).map(drop)
    }

    /// Does what follows the trace of `script`, in the order of the test's procedure.
    pub fn finish(&mut self, mut branches: Vec<Branch>, script: &Script) -> Result<()> {
        let graph = self.automaton.graph();
        let last_kind = script.moves.last().copied().flatten().map(|action| graph.action(action).kind());
        let mut observes = last_kind == Some(ActionKind::Input);
        match &script.end {
            End::Open => {}
            End::Ready(wanted) => {
                let mut ready = Vec::new();
                for branch in branches {
                    ready.extend(self.ask_enabled(branch, wanted)?);
                }
                branches = ready;
            }
            End::Refuses(actions) => {
                let of_kind =
                    |kind| actions.iter().filter(move |&&action| graph.action(action).kind() == kind);
                observes |= of_kind(ActionKind::Plain).count() < actions.len();
                for action in
                    Vec::from_iter(of_kind(ActionKind::Plain).chain(of_kind(ActionKind::Input)).copied())
                {
                    let mut after = Vec::new();
                    for branch in &branches {
                        after.extend(self.refuse(branch, action)?);
                    }
                    branches = self.merged(after)?;
                }
            }
        }
        for branch in branches.iter().filter(|_| observes) {
            self.observe(branch)?;
        }
        Ok(())
    }

    fn apply(&mut self, branch: &Branch, probe: Probe) -> Result<Vec<Branch>> {
        let (judge, reference) = (self.automaton.row(branch.judge)?, self.automaton.row(branch.reference)?);
        let entry = reference.entry(probe.stimulus);
        let mut touched = Vec::new();
        for &origin in reference.met(entry) {
            touched.extend(self.list.open_faults(origin));
        }
        for &origin in reference.waiting.iter().filter(|&&origin| self.list.has_open(origin)) {
            touched.extend(self.automaton.faults.adding_steps(origin));
        }
        let (mut moved, mut outcomes) = (Vec::new(), Vec::new());
        for run in with_runs_of(branch, touched) {
            self.follow(run, probe, &judge, &mut outcomes, &mut moved)?;
        }
        self.automaton.spend(moved.len() + 1)?;

        let mut branches = Vec::new();
        for outcome in reference.outcomes(entry).iter().filter(|outcome| outcome.shown == probe.wanted) {
            let products = self.automaton.space.and(branch.products, outcome.products)?;
            if products != Set::FALSE {
                let judge = if probe.wanted == Shown::Refusal { branch.judge } else { outcome.next };
                let next = Branch { judge, reference: outcome.next, products, runs: Vec::new() };
                branches.push(self.with_differing(next, &moved)?);
            }
        }
        Ok(branches)
    }

    /// Kills the fault of `run` where its model can fail the probe, and adds to `moved` how it can pass it.
    #[inline]
    fn follow(
        &mut self,
        run: Run,
        probe: Probe,
        judge: &Row,
        outcomes: &mut Vec<Outcome>,
        moved: &mut Vec<Run>,
    ) -> Result<()> {
        let (products, first) =
            (self.automaton.space.and(run.products, self.list.open(run.fault))?, moved.len());
        if products != Set::FALSE {
            let fault = self.automaton.faults.get(run.fault);
            self.automaton.outcomes_in_passing(run.node, probe.stimulus, fault, outcomes)?;
            for &Outcome { shown, products: able, next } in outcomes.iter() {
                let space = &mut self.automaton.space;
                let able = space.and(products, able)?;
                if shown == probe.wanted || able == Set::FALSE {
                    moved.push(Run { node: next, products: able, ..run });
                    continue;
                }
                let allowed = showing(space, judge.outcomes(judge.entry(probe.stimulus)), shown)?;
                let forbidden = Run { node: next, products: space.minus(able, allowed)?, ..run };
                match (probe.stimulus, shown) {
                    // Only a later response can show that an input was wrongly ignored, or wrongly taken.
                    (Stimulus::Input(_), Shown::Refusal) => moved.push(self.ignoring(forbidden, judge)?),
                    (Stimulus::Input(_), Shown::Did(_)) => moved.push(forbidden),
                    _ => self.list.kill(space, run.fault, forbidden.products)?,
                }
            }
        }
        if moved.len() == first && self.list.open(run.fault) != Set::FALSE {
            moved.push(Run { products: Set::FALSE, ..run });
        }
        Ok(())
    }

    /// The part of `run`, which does not enable an input, that ignores it.
    fn ignoring(&mut self, run: Run, judge: &Row) -> Result<Run> {
        if self.ignoring == Ignoring::Always || run.products == Set::FALSE {
            return Ok(run);
        }
        let (fault, mut responses) = (self.automaton.faults.get(run.fault), Vec::new());
        self.automaton.outcomes_in_passing(run.node, Stimulus::Observe, fault, &mut responses)?;
        let space = &mut self.automaton.space;
        let quiescent = showing(space, &responses, Shown::Did(None))?;
        let racing = space.minus(judge.quiet, quiescent)?;
        Ok(Run { products: space.minus(run.products, racing)?, ..run })
    }

    /// `branch` with those of the `moved` runs that are in its products, and whose faults still differ there.
    fn with_differing(&mut self, mut branch: Branch, moved: &[Run]) -> Result<Branch> {
        let space = &mut self.automaton.space;
        for runs in moved.chunk_by(|first, second| first.fault == second.fault) {
            let (open, first) =
                (space.and(branch.products, self.list.open(runs[0].fault))?, branch.runs.len());
            if open == Set::FALSE {
                continue;
            }
            for run in runs {
                let products = space.and(run.products, open)?;
                match branch.runs[first..].iter_mut().find(|known| known.node == run.node) {
                    Some(known) => known.products = space.or(known.products, products)?,
                    None if products != Set::FALSE => branch.runs.push(Run { products, ..*run }),
                    None => {}
                }
            }
            match branch.runs[first..] {
                [] => branch.runs.push(Run { products: Set::FALSE, ..runs[0] }),
                [only] if only.node == branch.reference && only.products == open => {
                    branch.runs.truncate(first)
                }
                _ => {}
            }
        }
        Ok(branch)
    }
}

/// The runs of `branch`, and one in its reference node for each of the `touched` faults that has none. In order.
pub(super) fn with_runs_of(branch: &Branch, mut touched: Vec<FaultId>) -> Vec<Run> {
    touched.sort();
    touched.dedup();
    let (mut runs, mut listed) = (Vec::with_capacity(branch.runs.len() + touched.len()), &branch.runs[..]);
    for fault in touched {
        let (earlier, rest) = listed.split_at(listed.iter().take_while(|run| run.fault < fault).count());
        runs.extend(earlier);
        listed = rest;
        if listed.first().is_none_or(|run| run.fault != fault) {
            runs.push(Run { fault, node: branch.reference, products: branch.products });
        }
    }
    runs.extend(listed);
    runs
}

impl Simulation<'_, '_> {
    /// Asks what is enabled, and kills the faults whose models can be ready for something that the right one
    /// cannot. Returns where the test goes on, which is where the `wanted` actions are enabled.
    fn ask_enabled(&mut self, branch: Branch, wanted: &[ActionId]) -> Result<Vec<Branch>> {
        let row = self.automaton.row(branch.reference)?;
        let origins = row.met.iter().chain(&row.waiting);
        let touched = origins.flat_map(|&origin| self.list.open_faults(origin)).collect();
        let allowed = self.automaton.ready_sets(branch.judge, None)?;
        let mut moved = Vec::new();
        for run in with_runs_of(&branch, touched) {
            let fault = Some(self.automaton.faults.get(run.fault));
            let shown = self.automaton.ready_sets(run.node, fault)?;
            let forbidden = self.automaton.with_other_ready_set(&shown, &allowed)?;
            let space = &mut self.automaton.space;
            let open = space.and(run.products, self.list.open(run.fault))?;
            let killed = space.and(open, forbidden)?;
            self.list.kill(space, run.fault, killed)?;
            moved.push(Run { products: Set::FALSE, ..run });
            for Outcome { products, next, .. } in self.automaton.ready_for(&shown, wanted)? {
                moved.push(Run { node: next, products: self.automaton.space.and(open, products)?, ..run });
            }
        }
        let mut branches = Vec::new();
        for outcome in self.automaton.ready_for(&allowed, wanted)? {
            let products = self.automaton.space.and(branch.products, outcome.products)?;
            let next = Branch { judge: branch.judge, reference: outcome.next, products, runs: Vec::new() };
            branches.push(self.with_differing(next, &moved)?);
        }
        Ok(branches)
    }
}
