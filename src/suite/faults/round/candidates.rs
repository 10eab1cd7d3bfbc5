//! Which faults a round goes for next.

use hashbrown::HashSet;

use super::Round;
use crate::features::Set;
use crate::model::OriginId;
use crate::model::walker::Move;
use crate::suite::faults::automaton::NodeId;
use crate::suite::faults::killer::Killer;
use crate::suite::faults::list::FaultId;
use crate::suite::faults::row::Shown;
use crate::{Result, tuning};

/// A fault to go for, and the way to a node in which it differs from the right model or is about to.
pub(super) struct Candidate {
    pub fault: FaultId,
    pub resets: bool,
    pub moves: Vec<Move>,
    pub node: NodeId,
}

/// A node of the search for the nearest faults.
struct Stop {
    node: NodeId,
    /// The stop before, and the move from there.
    parent: Option<(usize, Move)>,
    resets: bool,
    cost: usize,
}

impl Round<'_, '_, '_> {
    /// Some killable faults that differ from the right model now, drawn at random.
    pub(super) fn differing(&mut self) -> Result<Vec<Candidate>> {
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
    pub(super) fn nearest(&mut self) -> Result<Vec<Candidate>> {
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
            for &origin in row.met.iter().chain(&row.waiting) {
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
        automaton.spend(row.met.len())
    }

    /// Whether the product can show `fault`. If not, it is closed for this round.
    fn is_killable(&mut self, fault: FaultId) -> Result<bool> {
        if self.list.open(fault) != Set::FALSE && !self.killer.is_killable_in(fault, self.product)? {
            self.list.set_open(fault, Set::FALSE);
        }
        Ok(self.list.open(fault) != Set::FALSE)
    }
}
