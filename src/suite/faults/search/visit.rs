//! One step of the search: what each stimulus does to a pair of nodes.

use super::{Kill, Last, Search, Until, Visit};
use crate::Result;
use crate::features::Set;
use crate::model::fault::Fault;
use crate::suite::faults::automaton::{Automaton, NodeId};
use crate::suite::faults::row::{Outcome, Row, Shown, showing};
use crate::suite::procedure::Stimulus;

/// The rows of a visit's two nodes.
#[derive(Clone, Copy)]
struct Rows<'a> {
    faulty: &'a Row,
    right: &'a Row,
}

impl Search {
    /// Queues `visit` for those of its products that are new to its pair.
    #[inline]
    pub(super) fn add(&mut self, automaton: &mut Automaton, mut visit: Visit) -> Result<()> {
        automaton.count_work();
        let space = &mut automaton.space;
        if visit.faulty == visit.right {
            let is_outside = visit.parent.is_some() && self.region.reached.get(visit.right) == Set::FALSE;
            if is_outside || space.bdd.implies(visit.products, self.known.get(visit.right))? {
                return Ok(());
            }
            visit.products = space.minus(visit.products, self.known.get(visit.right))?;
        }
        if visit.products == Set::FALSE {
            return Ok(());
        }
        let seen = self.seen.entry((visit.faulty, visit.right)).or_default();
        visit.products = space.minus(visit.products, *seen)?;
        if visit.products != Set::FALSE {
            *seen = space.or(*seen, visit.products)?;
            self.visits.push(visit);
        }
        Ok(())
    }

    /// Finds the kills of a visit, and adds the visits that follow it. If the first kill is enough, it stops at one that
    /// needs no refusal, since a test can go on after that.
    pub(super) fn visit(
        &mut self,
        automaton: &mut Automaton,
        fault: Fault,
        at: usize,
        until: Until,
    ) -> Result<()> {
        let Visit { faulty, right, products, .. } = self.visits[at];
        self.kills.clear();
        let is_too_new =
            automaton.row_count >= self.most_rows && !(automaton.has_row(faulty) && automaton.has_row(right));
        self.is_exact &= !is_too_new;
        if products == Set::FALSE || is_too_new {
            return Ok(());
        }
        let rows = Rows { faulty: &*automaton.row(faulty)?, right: &*automaton.row(right)? };
        automaton.spend(1)?;
        // What follows a known node without the fault's help is known too. That also goes for a node that is just like it.
        let is_known = automaton.space.bdd.implies(products, self.known.get(right))?;
        if is_known
            && !rows.faulty.is_touched_at_all(fault)
            && !rows.right.is_touched_at_all(fault)
            && rows.faulty.is_alike(rows.right, automaton.observes)
        {
            return Ok(());
        }
        for entry in rows.right.entries(automaton.observes) {
            if faulty != right || rows.right.is_touched(entry, fault) {
                self.compare(automaton, fault, at, rows, entry.stimulus)?;
                if until == Until::First && self.kills.iter().any(|kill| kill.moves() > 0) {
                    return Ok(());
                }
            } else if !is_known {
                let permitted = automaton
                    .space
                    .and(products, rows.right.permitting(entry.stimulus, self.region.pacing))?;
                for outcome in rows.right.outcomes(entry) {
                    self.add_after(automaton, at, outcome, outcome.next, permitted)?;
                }
            }
        }
        if faulty == right && !rows.right.may_gain_stimuli(fault) {
            return Ok(());
        }
        for stimulus in automaton.faulty_stimuli(faulty, fault)? {
            let is_over = until == Until::First && !self.kills.is_empty();
            if !is_over && rows.right.entry(stimulus).stimulus != stimulus {
                self.compare(automaton, fault, at, rows, stimulus)?;
            }
        }
        Ok(())
    }

    /// Adds the visit after the right model's `outcome`, with the faulty model in `faulty`.
    #[inline]
    fn add_after(
        &mut self,
        automaton: &mut Automaton,
        at: usize,
        outcome: &Outcome,
        faulty: NodeId,
        products: Set,
    ) -> Result<()> {
        let Shown::Did(next) = outcome.shown else { return Ok(()) };
        let (products, length) =
            (automaton.space.and(products, outcome.products)?, self.visits[at].length + 1);
        self.add(
            automaton,
            Visit { faulty, right: outcome.next, products, length, parent: Some((at as u32, next)) },
        )
    }

    /// Applies `stimulus` to both models.
    fn compare(
        &mut self,
        automaton: &mut Automaton,
        fault: Fault,
        at: usize,
        rows: Rows,
        stimulus: Stimulus,
    ) -> Result<()> {
        let visit = self.visits[at];
        let products =
            automaton.space.and(visit.products, rows.right.permitting(stimulus, self.region.pacing))?;
        if products == Set::FALSE {
            return Ok(());
        }
        let (allowed, mut outcomes) =
            (rows.right.outcomes(rows.right.entry(stimulus)), std::mem::take(&mut self.outcomes));
        automaton.faulty_outcomes((visit.faulty, rows.faulty), stimulus, fault, &mut outcomes)?;
        for own in &outcomes {
            let space = &mut automaton.space;
            let allowing = showing(space, allowed, own.shown)?;
            if own.shown == Shown::Refusal && space.bdd.implies(own.products, allowing)? {
                continue;
            }
            let able = space.and(products, own.products)?;
            let forbidden =
                if allowing == own.products { Set::FALSE } else { space.minus(able, allowing)? };
            for outcome in allowed.iter().filter(|outcome| outcome.shown == own.shown) {
                self.add_after(automaton, at, outcome, own.next, able)?;
            }
            if forbidden == Set::FALSE {
                continue;
            }
            match (stimulus, own.shown) {
                // The faulty model ignores the input, which only a later response can show.
                (Stimulus::Input(_), Shown::Refusal) => {
                    for outcome in allowed {
                        self.add_after(automaton, at, outcome, own.next, forbidden)?;
                    }
                }
                (Stimulus::Input(input), Shown::Did(_)) if self.ignored_inputs => {
                    let responding = responding_otherwise(automaton, fault, own.next, rows.right)?;
                    let products = automaton.space.and(forbidden, responding)?;
                    self.add_kill(automaton, products, Last::Refusal(input), rows.right)?;
                }
                (Stimulus::Input(_), Shown::Did(_)) => {}
                (Stimulus::Offer(action), Shown::Did(_)) => {
                    self.add_kill(automaton, forbidden, Last::Refusal(action), rows.right)?
                }
                (Stimulus::Offer(action) | Stimulus::Input(action), _) => {
                    let accepting = showing(&mut automaton.space, allowed, Shown::Did(Some(action)))?;
                    let products = automaton.space.and(forbidden, accepting)?;
                    self.add_kill(automaton, products, Last::Acceptance(action), rows.right)?;
                }
                (Stimulus::Observe | Stimulus::AskEnabled, _) => {
                    self.add_kill(automaton, forbidden, Last::Response, rows.right)?
                }
            }
        }
        self.outcomes = outcomes;
        Ok(())
    }

    fn add_kill(
        &mut self,
        automaton: &mut Automaton,
        mut products: Set,
        last: Last,
        right: &Row,
    ) -> Result<()> {
        if let Last::Refusal(_) = last {
            products = automaton.space.and(products, right.stable)?;
        }
        if !automaton.space.is_empty(products)? {
            self.kills.push(Kill { products, last });
        }
        Ok(())
    }
}

/// The products in which the model with `fault` has a response in `node` that `right` forbids.
fn responding_otherwise(automaton: &mut Automaton, fault: Fault, node: NodeId, right: &Row) -> Result<Set> {
    let (row, mut responses, mut products) = (automaton.row(node)?, Vec::new(), Set::FALSE);
    automaton.faulty_outcomes((node, &row), Stimulus::Observe, fault, &mut responses)?;
    for response in responses {
        let space = &mut automaton.space;
        let allowed = showing(space, right.outcomes(right.entry(Stimulus::Observe)), response.shown)?;
        let forbidden = space.minus(response.products, allowed)?;
        products = space.or(products, forbidden)?;
    }
    Ok(products)
}
