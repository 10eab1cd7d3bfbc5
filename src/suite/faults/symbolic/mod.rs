//! Faults on sets of states, for models in which a search gets nowhere near all nodes.
//!
//! The `pairs` of states that the right model and a faulty one can be in prove the fault equivalent, or give `traces`
//! to where it shows. A simulation then confirms each trace. The `twins` hold what all faults share.

mod pairs;
mod side;
mod survivors;
mod traces;
mod twins;

use std::cell::Cell;

use super::automaton::{Automaton, NodeId};
use super::list::{FaultId, FaultList, Wanted};
use super::search::{Bounds, Reach, Search, Suffix};
use super::simulation::{Branch, Ignoring, Simulation};
use crate::features::{Set, Space};
use crate::model::fault::Change;
use crate::suite::cover::pacing::Pacing;
use crate::symbolic::{States, System, Values};
use crate::{Result, tuning};
use pairs::{Pairs, passing};
pub(super) use survivors::Findings;
use traces::{Start, Trace};
use twins::Twins;

/// The diagrams for the faults of one model.
pub(super) struct FaultDiagrams<'m> {
    twins: Twins<'m>,
    is_deterministic: bool,
    /// What the budgets of steps are divided by.
    divisor: u64,
    /// How many faults have been worked on, and how often that work has passed its budget.
    faults: Cell<usize>,
    overruns: Cell<usize>,
    /// No work on a fault starts after this step.
    last_step: u64,
}

/// The diagrams for one fault.
pub(super) struct FaultyModel<'d, 'm> {
    diagrams: &'d FaultDiagrams<'m>,
    fault: FaultId,
    pairs: Pairs<'d, 'm>,
    /// The pairs that traces lead to, once they are [explored](Self::explore).
    reachable: Option<States>,
}

/// The products in which a test may kill a fault. It is equivalent in the others.
pub(super) struct Suspects {
    pub products: Set,
    /// Those in which that may take no race.
    pub without_races: Set,
    /// Whether a test can kill it in each of the `products`.
    pub is_exact: bool,
}

/// Where pairs are explored from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Seeds {
    /// Each reachable state with itself. That saves finding those states again, but the fault may keep the two models
    /// from getting there together. So it can prove only that the fault is equivalent.
    EqualStates,
    Start,
}

/// A way to kill a fault, for the test so far or for a new one.
pub(super) struct Request<'a> {
    pub product: Set,
    /// Where the test so far has led, if it may go on.
    pub branch: Option<&'a Branch>,
    pub ignoring: Ignoring,
}

impl<'m> FaultDiagrams<'m> {
    /// `None` if they cost too much.
    pub fn new(automaton: &mut Automaton<'m>, ignored_inputs: bool) -> Result<Option<Self>> {
        let (model, limits) = (automaton.model, automaton.family.explorer.limits().clone());
        let Some(systems) = System::copies(model, Values::WithSpares, &mut automaton.space, &limits)? else {
            return Ok(None);
        };
        let Some(twins) = Twins::new(systems, automaton.observes, ignored_inputs)? else { return Ok(None) };
        let is_deterministic =
            twins.right.encoding.attempt(tuning::STEPS_FOR_A_FAULT, || twins.is_deterministic())?;
        let divisor =
            if twins.knows_confusable_states() { 1 } else { tuning::DIVISOR_OF_STEPS_FOR_COSTLY_PAIRS };
        let (is_deterministic, last_step) =
            (is_deterministic == Some(true), tuning::STEPS_FOR_ALL_FAULTS / divisor);
        Ok(Some(Self {
            twins,
            is_deterministic,
            divisor,
            faults: Cell::new(0),
            overruns: Cell::new(0),
            last_step,
        }))
    }

    fn renew_work(&mut self) {
        self.overruns.set(0);
        self.last_step = self.twins.right.limits().steps() + tuning::STEPS_FOR_ALL_FAULTS / self.divisor;
    }

    /// The result of `job`. `None` if it passes its budget, or if that of all faults is used up.
    fn attempt<T>(&self, job: impl FnOnce() -> Result<T>) -> Result<Option<T>> {
        let right = &self.twins.right;
        let tolerated = tuning::FEWEST_OVERRUNS_OF_FAULTS + self.faults.get() / tuning::FAULTS_PER_OVERRUN;
        if self.overruns.get() >= tolerated.min(tuning::MOST_OVERRUNS_OF_FAULTS)
            || right.limits().steps() > self.last_step
        {
            return Ok(None);
        }
        let result = right.encoding.attempt(tuning::STEPS_FOR_A_FAULT / self.divisor, job)?;
        self.overruns.set(self.overruns.get() + usize::from(result.is_none()));
        Ok(result)
    }

    /// The model with a fault. `None` if diagrams cannot tell about it.
    pub fn with_fault(&self, id: FaultId, automaton: &Automaton) -> Result<Option<FaultyModel<'_, 'm>>> {
        let (fault, right) = (automaton.faults.get(id), &self.twins.right);
        // A test that checks each vertex sees more than actions.
        let shows_in_states = matches!(fault.change, Change::Target(_)) && right.model.checks_vertices();
        let Some(commands) = automaton.faults.mutations.as_commands().filter(|_| !shows_in_states) else {
            return Ok(None);
        };
        let pairs = self.attempt(|| {
            self.faults.update(|faults| faults + 1);
            let changes = commands.changed_events(fault, &right.commands.slots, right.limits())?;
            changes.map(|changes| self.twins.pairs(changes)).transpose()
        })?;
        Ok(pairs.flatten().map(|pairs| FaultyModel { diagrams: self, fault: id, pairs, reachable: None }))
    }
}

impl FaultyModel<'_, '_> {
    /// Some of the `wanted` products in which the fault seems to show within a few steps, with this `pacing`. It is none
    /// only if more steps would not help, and `None` if they might.
    pub fn showing_soon(
        &self,
        automaton: &mut Automaton,
        wanted: Set,
        pacing: Pacing,
    ) -> Result<Option<Set>> {
        let (encoding, space) = (&self.pairs.twins.right.encoding, &mut automaton.space);
        let products = self.diagrams.attempt(|| {
            let equal = self.pairs.equal_states(&encoding.of_products(space, wanted)?, pacing)?;
            let nearby = self.pairs.nearby(equal, pacing, tuning::STEPS_OF_A_BRIEF_TRY)?;
            let products = encoding.products_with(&nearby.failing, space)?;
            Ok(if space.is_empty(products)? {
                nearby.is_closed.then_some(Set::FALSE)
            } else {
                Some(products)
            })
        })?;
        Ok(products.flatten())
    }

    /// Works out all pairs that the `wanted` products can reach from some `seeds`. `None` if that costs too much.
    pub fn explore(
        &mut self,
        automaton: &mut Automaton,
        wanted: Set,
        seeds: Seeds,
    ) -> Result<Option<Suspects>> {
        let diagrams = self.diagrams;
        diagrams.attempt(|| self.explore_at_any_cost(&mut automaton.space, wanted, seeds))
    }

    fn explore_at_any_cost(&mut self, space: &mut Space, wanted: Set, seeds: Seeds) -> Result<Suspects> {
        let (pairs, twins) = (&self.pairs, self.pairs.twins);
        let (encoding, race_free) = (&twins.right.encoding, Pacing::race_free(twins.right.model));
        let first = if seeds == Seeds::Start { pairs.initial()? } else { twins.diagonal.clone() };
        let reachable = pairs.reachable(first.and(&encoding.of_products(space, wanted)?)?)?;
        let doubted = encoding.products_with(&passing(&pairs.doubts, &reachable)?, space)?;
        let mut suspects = |pacing| -> Result<Set> {
            let failing = pairs.failing(&pairs.paced_part(&reachable, pacing)?, pacing)?;
            let failing = encoding.products_with(&failing, space)?;
            let products = space.or(failing, doubted)?;
            Ok(if space.is_empty(products)? { Set::FALSE } else { products })
        };
        let products = suspects(Pacing::AtOnce)?;
        let without_races = if products == Set::FALSE || race_free == Pacing::AtOnce {
            products
        } else {
            suspects(race_free)?
        };
        let is_exact = products == Set::FALSE
            || seeds == Seeds::Start && self.diagrams.is_deterministic && space.is_empty(doubted)?;
        self.reachable = Some(reachable);
        Ok(Suspects { products, without_races, is_exact })
    }

    /// A way to kill the fault, and whether it starts a new test. Until the pairs are [explored](Self::explore), one is
    /// found only for a fault that shows soon. The way has the pacing of `search`.
    pub fn way(
        &self,
        automaton: &mut Automaton,
        search: &mut Search,
        request: &Request,
    ) -> Result<Option<(bool, Suffix)>> {
        let trace = self.diagrams.attempt(|| {
            let product = self.pairs.twins.right.encoding.of_products(&automaton.space, request.product)?;
            let current =
                request.branch.map(|branch| self.pair_of(branch, &product, automaton)).transpose()?;
            let start = Start { product, current: current.flatten(), pacing: search.region.pacing };
            match &self.reachable {
                Some(reachable) => self.pairs.trace_within(reachable, &start),
                None => self.pairs.short_trace(&start),
            }
        })?;
        let Some(trace) = trace.flatten() else { return Ok(None) };
        match self.confirmed(&trace, automaton, search, request)? {
            // In a model that is not deterministic, the current pair is just one of several.
            None if !trace.resets => self.way(automaton, search, &Request { branch: None, ..*request }),
            suffix => Ok(suffix.map(|suffix| (trace.resets, suffix))),
        }
    }

    /// One pair that the two models can be in at the end of `branch`.
    fn pair_of(&self, branch: &Branch, product: &States, automaton: &Automaton) -> Result<Option<States>> {
        let (right, runs) = (&self.pairs.twins.right, branch.runs_or_reference(self.fault));
        let (encoding, slots) = (&right.encoding, &right.commands.slots);
        let values = |node: NodeId| {
            let commands = automaton.faults.mutations.as_commands()?;
            commands.slot_values(automaton.graph().words(automaton.states(node)[0]))
        };
        let reachable = right.reachable.and(product)?;
        let point = || {
            let run = runs.iter().find(|run| run.products != Set::FALSE)?;
            let (own, mut faulty) = (values(branch.judge)?, values(run.node)?);
            // In the explorer, components that the product lacks may have moved along. Here they stay put.
            let point = encoding.with_values(encoding.pick(product)?, 0, slots, &own)?;
            let point = encoding.pick_near(&reachable, &point)?;
            for (slot, value) in
                right.values(&point).into_iter().enumerate().filter(|&(at, it)| it != own[at])
            {
                faulty[slot] = value;
            }
            encoding.with_values(point, 1, slots, &faulty)
        };
        point().map(|point| encoding.only(&point)).transpose()
    }

    /// Simulates `trace`, and lets `search` find how the test ends. `None` if the fault does not show there.
    fn confirmed(
        &self,
        trace: &Trace,
        automaton: &mut Automaton,
        search: &mut Search,
        &Request { product, branch, ignoring }: &Request,
    ) -> Result<Option<Suffix>> {
        let mut list = FaultList::of_one(&automaton.faults, Wanted::InSome, self.fault, product);
        let mut branch =
            branch.filter(|_| !trace.resets).map_or(Branch::start(product), |it| it.of_one(self.fault));
        let mut moves = Vec::new();
        for action in &trace.actions {
            let next = Some(automaton.family.explorer.add_action(action));
            let mut simulation = Simulation { automaton, list: &mut list, ignoring };
            let Some(after) = simulation.advance(&branch, next)?.pop() else { return Ok(None) };
            branch = after;
            moves.push(next);
            if list.is_settled() {
                return Ok(Some(Suffix { moves, refusal: None }));
            }
        }
        let runs = branch.runs_or_reference(self.fault);
        for reach in [Reach::Nowhere, Reach::Anywhere] {
            let bounds = Bounds { moves: usize::MAX, cost: usize::MAX, reach };
            if let Some(mut suffix) = search.cheapest(automaton, &runs, branch.judge, bounds)? {
                suffix.moves.splice(..0, moves);
                return Ok(Some(suffix));
            }
        }
        Ok(None)
    }
}
