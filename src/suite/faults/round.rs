//! Tests that kill every open fault that one product can show.
//!
//! This is greedy. It takes a few faults that already differ from the right model, or else the nearest open ones,
//! finds a cheapest way to kill each, and goes the way that kills the most faults for its cost. Each way kills
//! at least its own fault, so the round ends.

use hashbrown::HashSet;

use super::automaton::{NodeId, Shown, showing};
use super::killer::Killer;
use super::list::{FaultId, FaultList};
use super::search::{Bounds, Reach, Suffix};
use super::simulation::{Branch, Ignoring, Run, Simulation, with_runs_of};
use crate::features::Set;
use crate::model::walker::Move;
use crate::model::{ActionId, ActionKind, OriginId};
use crate::suite::procedure::Stimulus;
use crate::suite::script::{End, Script};
use crate::{Result, tuning};

pub(super) struct Round<'a, 'k, 'm> {
    killer: &'a mut Killer<'k, 'm>,
    product: Set,
    /// The faults that are open in the product. Those that the test so far kills are closed here at once, and in
    /// the killer's list when the test is complete.
    list: FaultList,
    /// The test so far, and where it has led.
    moves: Vec<Move>,
    branch: Branch,
    /// The length from which the test ends where no fault differs, so that its failure can still be read.
    enough_moves: usize,
    /// If tests are kept broad: products to which the test so far applies.
    breadth: Set,
}

/// A way to go on.
#[derive(Clone, PartialEq, Eq)]
struct Way {
    /// Whether it starts a new test.
    resets: bool,
    suffix: Suffix,
}

/// A fault to go for, and the way to a node in which it differs from the right model or is about to.
struct Candidate {
    fault: FaultId,
    resets: bool,
    moves: Vec<Move>,
    node: NodeId,
}

/// A node of the search for the nearest faults.
struct Stop {
    node: NodeId,
    /// The stop before, and the move from there.
    parent: Option<(usize, Move)>,
    resets: bool,
    cost: usize,
}

impl Way {
    fn cost(&self) -> usize {
        self.suffix.cost() + cost_of_reset(self.resets)
    }
}

fn cost_of_reset(resets: bool) -> usize {
    if resets { tuning::COST_OF_A_RESET } else { 0 }
}

impl<'a, 'k, 'm> Round<'a, 'k, 'm> {
    pub fn new(killer: &'a mut Killer<'k, 'm>, product: Set) -> Result<Self> {
        let list = killer.list.restricted(&mut killer.automaton.space, product)?;
        Ok(Self {
            killer,
            product,
            list,
            moves: Vec::new(),
            branch: Branch::start(product),
            enough_moves: usize::MAX,
            breadth: Set::TRUE,
        })
    }

    pub fn run(mut self) -> Result<()> {
        loop {
            let mut candidates = self.differing()?;
            if candidates.is_empty() {
                if self.moves.len() >= self.enough_moves {
                    self.end_test(None)?;
                }
                candidates = self.nearest()?;
            }
            if candidates.is_empty() {
                return self.end_test(None);
            }
            let mut ways = Vec::new();
            for candidate in candidates {
                match self.way_to_kill(&candidate)? {
                    Some(way) if !ways.contains(&way) => ways.push(way),
                    Some(_) => {}
                    None => self.give_up(candidate.fault)?,
                }
            }
            if let Some(way) = self.best(ways)? {
                self.go(&way)?;
            }
        }
    }

    fn simulation(&mut self) -> Simulation<'_, 'm> {
        Simulation {
            automaton: self.killer.automaton,
            list: &mut self.list,
            ignoring: Ignoring::UnlessRacing,
        }
    }

    /// Whether the product can show `fault`. If not, it is closed for this round.
    fn is_killable(&mut self, fault: FaultId) -> Result<bool> {
        if self.list.open(fault) != Set::FALSE && !self.killer.is_killable_in(fault, self.product)? {
            self.list.set_open(fault, Set::FALSE);
        }
        Ok(self.list.open(fault) != Set::FALSE)
    }

    fn give_up(&mut self, fault: FaultId) -> Result<()> {
        self.list.set_open(fault, Set::FALSE);
        self.killer.note_out_of_reach(fault, self.product)
    }

    /// Some killable faults that differ from the right model now, drawn at random.
    fn differing(&mut self) -> Result<Vec<Candidate>> {
        let runs = self.branch.runs.iter().filter(|run| run.products != Set::FALSE);
        let (mut faults, mut candidates) = (Vec::from_iter(runs.map(|run| run.fault)), Vec::new());
        faults.dedup();
        while !faults.is_empty() && candidates.len() < self.killer.candidates {
            let fault = faults.swap_remove(self.killer.random.usize(..faults.len()));
            if self.is_killable(fault)? {
                candidates.push(Candidate {
                    fault,
                    resets: false,
                    moves: Vec::new(),
                    node: self.branch.judge,
                });
            }
        }
        Ok(candidates)
    }

    /// One killable fault of each of the nearest transitions that have one. The search is breadth first, and takes in
    /// the initial node at the cost of a reset.
    fn nearest(&mut self) -> Result<Vec<Candidate>> {
        let mut stops = vec![Stop { node: self.branch.judge, parent: None, resets: false, cost: 0 }];
        let (mut seen, mut tried) = (HashSet::from([self.branch.judge]), HashSet::new());
        let (mut candidates, mut at) = (Vec::new(), 0);
        while candidates.len() < self.killer.candidates {
            let is_as_dear = stops.get(at).is_none_or(|stop| stop.cost + 1 >= tuning::COST_OF_A_RESET);
            if is_as_dear && seen.insert(NodeId::INITIAL) {
                stops.push(Stop {
                    node: NodeId::INITIAL,
                    parent: None,
                    resets: true,
                    cost: tuning::COST_OF_A_RESET,
                });
            }
            let Some(&Stop { node, resets, .. }) = stops.get(at) else { break };
            let row = self.killer.automaton.row(node)?;
            for &origin in row.all_met().iter().chain(&row.waiting) {
                let is_wanted = candidates.len() < self.killer.candidates && self.list.has_open(origin);
                if is_wanted
                    && tried.insert(origin)
                    && let Some(fault) = self.killable_fault(origin)?
                {
                    let parents =
                        std::iter::successors(stops[at].parent, |&(before, _)| stops[before].parent);
                    let mut moves = Vec::from_iter(parents.map(|(_, next)| next));
                    moves.reverse();
                    candidates.push(Candidate { fault, resets, moves, node });
                }
            }
            if candidates.len() < self.killer.candidates {
                self.add_stops_after(at, &mut stops, &mut seen)?;
            }
            at += 1;
        }
        Ok(candidates)
    }

    /// Wrong targets come first, since the tests that kill them mostly kill the other faults too.
    fn killable_fault(&mut self, origin: OriginId) -> Result<Option<FaultId>> {
        for fault in self.killer.automaton.faults.of(origin).rev() {
            if self.is_killable(fault)? {
                return Ok(Some(fault));
            }
        }
        Ok(None)
    }

    fn add_stops_after(
        &mut self,
        at: usize,
        stops: &mut Vec<Stop>,
        seen: &mut HashSet<NodeId>,
    ) -> Result<()> {
        let (Killer { automaton, search, .. }, Stop { node, resets, cost, .. }) =
            (&mut *self.killer, &stops[at]);
        let (row, resets, cost) = (automaton.row(*node)?, *resets, cost + 1);
        for entry in row.entries(automaton.observes) {
            let permitted =
                automaton.space.and(self.product, row.permitting(entry.stimulus, search.region.pacing))?;
            for outcome in row.outcomes(entry) {
                if let Shown::Did(next) = outcome.shown
                    && search.region.reached.get(outcome.next) != Set::FALSE
                    && automaton.space.bdd.meet(permitted, outcome.products)?
                    && seen.insert(outcome.next)
                {
                    stops.push(Stop { node: outcome.next, parent: Some((at, next)), resets, cost });
                }
            }
        }
        automaton.spend(row.all_met().len())
    }

    /// A cheap way to kill the candidate's fault. It is a cheapest one, unless faults are too many for comparing ways.
    fn way_to_kill(&mut self, candidate: &Candidate) -> Result<Option<Way>> {
        let mut best = self.way_by(candidate)?;
        if best.is_some() && self.killer.candidates == 1 {
            return Ok(best);
        }
        for resets in [false, true].into_iter().take(if self.moves.is_empty() { 1 } else { 2 }) {
            let fresh = Branch::start(self.product);
            let start = if resets { &fresh } else { &self.branch };
            let (runs, node) = (start.runs_or_reference(candidate.fault), start.judge);
            let bounds = Bounds {
                moves: self.room(resets),
                cost: best
                    .as_ref()
                    .map_or(usize::MAX, |best| best.cost().saturating_sub(cost_of_reset(resets) + 1)),
                reach: Reach::Anywhere,
            };
            if let Some(suffix) = self.killer.search.cheapest(self.killer.automaton, &runs, node, bounds)? {
                best = self.unless_narrow(Way { resets, suffix })?.or(best);
            }
        }
        Ok(best)
    }

    /// A way that kills the candidate's fault by what it does in the candidate's node, which is quick to find.
    fn way_by(&mut self, &Candidate { fault, resets, ref moves, node }: &Candidate) -> Result<Option<Way>> {
        let Some(room) = self.room(resets).checked_sub(moves.len()) else { return Ok(None) };
        let runs = match self.branch.runs_of(fault) {
            runs if resets || runs.is_empty() => vec![Run { fault, node, products: self.product }],
            runs if moves.is_empty() => runs.to_vec(),
            _ => return Ok(None),
        };
        let bounds = Bounds { moves: room, cost: usize::MAX, reach: Reach::WhileApart };
        let Some(mut suffix) = self.killer.search.cheapest(self.killer.automaton, &runs, node, bounds)?
        else {
            return Ok(None);
        };
        suffix.moves.splice(..0, moves.iter().copied());
        self.unless_narrow(Way { resets, suffix })
    }

    /// How many more moves the test may have, or a new one.
    fn room(&self, resets: bool) -> usize {
        if resets { self.killer.longest } else { self.killer.longest.saturating_sub(self.moves.len()) }
    }

    /// `way`, unless tests are kept broad and it would take products from the test so far.
    fn unless_narrow(&mut self, way: Way) -> Result<Option<Way>> {
        let is_free = way.resets || self.moves.is_empty() || !self.killer.keeps_tests_broad;
        let is_broad =
            is_free || self.narrowed(self.branch.judge, &way.suffix, self.breadth)? == self.breadth;
        Ok(is_broad.then_some(way))
    }

    /// Those of `products` that take the same way along `suffix` from `node` as the round's product.
    fn narrowed(&mut self, mut node: NodeId, suffix: &Suffix, mut products: Set) -> Result<Set> {
        let automaton = &mut *self.killer.automaton;
        let moves = suffix.moves.iter().map(|&next| (next, Shown::Did(next)));
        for (next, shown) in moves.chain(suffix.refusal.map(|action| (Some(action), Shown::Refusal))) {
            let row = automaton.row(node)?;
            for outcome in row.outcomes(row.entry(Stimulus::towards(next, automaton.graph()))) {
                if outcome.shown == shown && automaton.space.bdd.meet(self.product, outcome.products)? {
                    (node, products) = (outcome.next, automaton.space.and(products, outcome.products)?);
                }
            }
        }
        Ok(products)
    }

    /// The one of `ways` that kills the most faults for its cost.
    fn best(&mut self, mut ways: Vec<Way>) -> Result<Option<Way>> {
        if ways.len() < 2 {
            return Ok(ways.pop());
        }
        let mut best: Option<(usize, Way)> = None;
        for way in ways {
            self.list.begin_trial();
            let start = if way.resets { Branch::start(self.product) } else { self.branch.clone() };
            let end = self.follow(start, &way.suffix.moves)?;
            if let Some(action) = way.suffix.refusal {
                self.refuse(&end, action)?;
            }
            let kills = self.list.end_trial();
            if best.as_ref().is_none_or(|(most, other)| kills * other.cost() > most * way.cost()) {
                best = Some((kills, way));
            }
        }
        Ok(best.map(|(_, way)| way))
    }

    /// In one product, each move has one next node.
    fn follow(&mut self, mut branch: Branch, moves: &[Move]) -> Result<Branch> {
        for &next in moves {
            branch = self.simulation().advance(&branch, next)?.pop().unwrap_or(branch);
        }
        Ok(branch)
    }

    fn refuse(&mut self, branch: &Branch, action: ActionId) -> Result<()> {
        let script = Script { moves: Vec::new(), end: End::Refuses(vec![action]) };
        self.simulation().finish(vec![branch.clone()], &script)
    }

    fn go(&mut self, way: &Way) -> Result<()> {
        if way.resets {
            self.end_test(None)?;
        }
        if self.moves.is_empty() {
            let usual =
                tuning::MOVES_OF_A_LONG_TEST.max(way.cost() * tuning::MOVES_PER_MOVE_TO_THE_FIRST_KILL);
            self.enough_moves = if self.killer.races { 0 } else { usual };
        }
        if self.killer.keeps_tests_broad {
            self.breadth = self.narrowed(self.branch.judge, &way.suffix, self.breadth)?;
        }
        let start = std::mem::replace(&mut self.branch, Branch::start(self.product));
        self.branch = self.follow(start, &way.suffix.moves)?;
        self.moves.extend(&way.suffix.moves);
        if way.suffix.refusal.is_some() {
            self.end_test(way.suffix.refusal)?;
        }
        Ok(())
    }

    /// Completes the test so far with a `refusal`, and with any further ones that kill something.
    fn end_test(&mut self, refusal: Option<ActionId>) -> Result<()> {
        let branch = std::mem::replace(&mut self.branch, Branch::start(self.product));
        let mut refused = Vec::from_iter(refusal);
        if let Some(action) = refusal {
            self.refuse(&branch, action)?;
        }
        if refusal.is_none_or(|action| self.is_plain(action)) && (refusal.is_some() || !self.moves.is_empty())
        {
            self.add_refusals(&branch, &mut refused)?;
        }
        refused.sort_unstable();
        self.breadth = Set::TRUE;
        let end = if refused.is_empty() { End::Open } else { End::Refuses(refused) };
        let script = Script { moves: std::mem::take(&mut self.moves), end };
        if script == Script::default() { Ok(()) } else { self.killer.add_test(script, self.product) }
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
        let origins = row.all_met().iter().chain(&row.waiting);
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
