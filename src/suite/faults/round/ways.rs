//! Finding ways to kill the candidates, and choosing one.

use super::Round;
use super::candidates::Candidate;
use crate::features::Set;
use crate::suite::faults::automaton::NodeId;
use crate::suite::faults::row::Shown;
use crate::suite::faults::search::{Bounds, Reach, Suffix};
use crate::suite::faults::simulation::{Branch, Run};
use crate::suite::procedure::Stimulus;
use crate::{Result, tuning};

/// A way to go on.
#[derive(Clone, PartialEq, Eq)]
pub(super) struct Way {
    /// Whether it starts a new test.
    pub resets: bool,
    pub suffix: Suffix,
}

impl Way {
    pub fn cost(&self) -> usize {
        self.suffix.cost() + cost_of_reset(self.resets)
    }
}

fn cost_of_reset(resets: bool) -> usize {
    if resets { tuning::COST_OF_A_RESET } else { 0 }
}

impl Round<'_, '_, '_> {
    /// A cheap way to kill the candidate's fault. It is a cheapest one, unless faults are too many for comparing ways.
    pub(super) fn way_to_kill(&mut self, candidate: &Candidate) -> Result<Option<Way>> {
        let mut best = self.way_by(candidate)?;
        if best.is_some() && self.killer.candidates == 1 {
            return Ok(best);
        }
        let fresh = Branch::start(self.product);
        for resets in [false, true] {
            if resets && self.moves.is_empty() {
                break;
            }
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
    pub(super) fn room(&self, resets: bool) -> usize {
        if resets { self.killer.longest } else { self.killer.longest.saturating_sub(self.moves.len()) }
    }

    /// `way`, unless tests are kept broad and it would take products from the test so far.
    pub(super) fn unless_narrow(&mut self, way: Way) -> Result<Option<Way>> {
        let is_free = way.resets || self.moves.is_empty() || !self.killer.keeps_tests_broad;
        let is_broad =
            is_free || self.narrowed(self.branch.judge, &way.suffix, self.breadth)? == self.breadth;
        Ok(is_broad.then_some(way))
    }

    /// Those of `products` that take the same way along `suffix` from `node` as the round's product.
    pub(super) fn narrowed(&mut self, mut node: NodeId, suffix: &Suffix, mut products: Set) -> Result<Set> {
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
    pub(super) fn best(&mut self, mut ways: Vec<Way>) -> Result<Option<Way>> {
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
}
