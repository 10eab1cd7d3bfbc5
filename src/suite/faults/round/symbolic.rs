//! A round whose ways come from sets of states.
//!
//! Each such way costs as much as many steps of a simulation. So these ways are not compared, and a test goes on for as
//! long as it can: most faults that differ by then die in the next step, or on the way to another.

use super::Round;
use super::ways::Way;
use crate::features::Set;
use crate::suite::cover::pacing::Pacing;
use crate::suite::faults::list::{FaultId, Finding, Wanted};
use crate::suite::faults::search::{Bounds, Reach};
use crate::suite::faults::simulation::Ignoring;
use crate::suite::faults::symbolic::{FaultDiagrams, FaultyModel, Request, Seeds};
use crate::{Result, tuning};

impl Round<'_, '_, '_> {
    pub fn run_on(mut self, diagrams: &FaultDiagrams) -> Result<()> {
        loop {
            let differing = self.some_differing();
            if let Some(way) = self.best_next_step(&differing)? {
                self.go(&way)?;
                continue;
            }
            let fault = match differing.first() {
                Some(&fault) => fault,
                None => match self.near_fault()? {
                    Some(fault) => fault,
                    None => return self.end_test(None),
                },
            };
            if let Some(way) = self.way_on(diagrams, fault)? {
                self.go(&way)?;
                if self.list.open(fault) != Set::FALSE {
                    self.killer.close(fault, Finding::Undecided);
                }
            }
            self.list.set_open(fault, Set::FALSE);
        }
    }

    /// Open faults that differ from the right model now, drawn at random. None, if the test is too long for more.
    fn some_differing(&mut self) -> Vec<FaultId> {
        if self.moves.len() / tuning::EXCESS_OF_A_LONG_TEST
            >= self.enough_moves.max(tuning::MOVES_OF_A_LONG_TEST)
        {
            return Vec::new();
        }
        let runs = self.branch.runs.iter().filter(|run| run.products != Set::FALSE);
        let open = runs.map(|run| run.fault).filter(|&fault| self.list.open(fault) != Set::FALSE);
        let mut faults = self.killer.random.choose_multiple(open, tuning::MOST_CANDIDATES);
        self.killer.random.shuffle(&mut faults);
        faults
    }

    /// The best of the steps that kill one of `faults` at once.
    fn best_next_step(&mut self, faults: &[FaultId]) -> Result<Option<Way>> {
        let (bounds, mut ways) =
            (Bounds { moves: self.room(false), cost: 1, reach: Reach::Nowhere }, Vec::new());
        for &fault in faults {
            let (runs, node) = (self.branch.runs_or_reference(fault), self.branch.judge);
            if let Some(suffix) = self.killer.search.cheapest(self.killer.automaton, &runs, node, bounds)?
                && let Some(way) = self.unless_narrow(Way { resets: false, suffix })?
                && !ways.contains(&way)
            {
                ways.push(way);
            }
        }
        self.best(ways)
    }

    /// An open fault of a transition that can come next, or else any. The test ends first if it is long enough.
    fn near_fault(&mut self) -> Result<Option<FaultId>> {
        if self.moves.len() >= self.enough_moves {
            self.end_test(None)?;
        }
        let row = self.killer.automaton.row(self.branch.judge)?;
        let mut origins = row.met.iter().copied().chain(self.killer.automaton.faults.origins());
        // Wrong targets come first, since the tests that kill them mostly kill the other faults too.
        Ok(origins.find_map(|origin| self.list.open_faults(origin).last()))
    }

    /// A way to kill `fault`. If there is none, the killer learns what is known of it.
    fn way_on(&mut self, diagrams: &FaultDiagrams, fault: FaultId) -> Result<Option<Way>> {
        // The waiting that was added to an earlier test may have killed it.
        if !self.is_left_in_product(fault)? {
            return Ok(None);
        }
        if let Some(mut faulty) = diagrams.with_fault(fault, self.killer.automaton)? {
            if let Some(way) = self.fitting_way(&faulty)? {
                return Ok(Some(way));
            }
            if self.put_off(&faulty, fault)? {
                return Ok(None);
            }
            for seeds in [Seeds::EqualStates, Seeds::Start] {
                if !self.narrow_to_suspects(&mut faulty, fault, seeds)? {
                    break;
                }
                if !self.is_left_in_product(fault)? {
                    return Ok(None);
                }
                if let Some(way) = self.fitting_way(&faulty)? {
                    return Ok(Some(way));
                }
            }
        }
        self.killer.close(fault, Finding::Undecided);
        Ok(None)
    }

    fn is_left_in_product(&mut self, fault: FaultId) -> Result<bool> {
        self.killer.automaton.space.meet(self.killer.list.open(fault), self.product)
    }

    /// Leaves `fault` to a later round if it shows soon in other products, and to the next pass if it cannot show without
    /// a race. Either is far quicker to see than all that the faulty model can do.
    fn put_off(&mut self, faulty: &FaultyModel, fault: FaultId) -> Result<bool> {
        let (automaton, list) = (&mut *self.killer.automaton, &mut *self.killer.list);
        let (open, pacing) = (list.open(fault), self.killer.search.region.pacing);
        let (is_for_each, may_race) = (list.wanted == Wanted::InEach, pacing == Pacing::AtOnce);
        if is_for_each && may_race {
            return Ok(false);
        }
        let wanted = if is_for_each { self.product } else { open };
        match faulty.showing_soon(automaton, wanted, pacing)? {
            Some(Set::FALSE) if !may_race => {
                list.note(fault, Finding::Undecided);
                list.set_open(fault, automaton.space.minus(open, wanted)?);
            }
            Some(showing) if showing != Set::FALSE && !automaton.space.meet(showing, self.product)? => {
                list.set_open(fault, showing);
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// Leaves `fault` open only where a test may kill it. False if that costs too much to find out.
    fn narrow_to_suspects(&mut self, faulty: &mut FaultyModel, fault: FaultId, seeds: Seeds) -> Result<bool> {
        let (automaton, list) = (&mut *self.killer.automaton, &mut *self.killer.list);
        // The products that a fault was put off to need not be all that can show it.
        let wanted = if list.wanted == Wanted::InSome {
            automaton.faults.present(fault.origin)
        } else {
            list.open(fault)
        };
        let Some(suspects) = faulty.explore(automaton, wanted, seeds)? else { return Ok(false) };
        let may_race = self.killer.search.region.pacing == Pacing::AtOnce;
        let left = if may_race { suspects.products } else { suspects.without_races };
        let left = automaton.space.and(left, list.open(fault))?;
        let is_none_left = automaton.space.is_empty(left)?;
        if (is_none_left || list.wanted == Wanted::InEach)
            && !automaton.space.is_subset(suspects.products, left)?
        {
            list.note(fault, Finding::Undecided);
        }
        list.set_open(fault, if is_none_left { Set::FALSE } else { left });
        Ok(true)
    }

    /// A way for which the test has room, and that keeps it as broad as it must be.
    fn fitting_way(&mut self, faulty: &FaultyModel) -> Result<Option<Way>> {
        for goes_on in [!self.moves.is_empty(), false] {
            let branch = goes_on.then_some(&self.branch);
            let request = Request { product: self.product, branch, ignoring: Ignoring::UnlessRacing };
            let Some((resets, suffix)) =
                faulty.way(self.killer.automaton, &mut self.killer.search, &request)?
            else {
                break;
            };
            if suffix.moves.len() <= self.room(resets)
                && let Some(way) = self.unless_narrow(Way { resets, suffix })?
            {
                return Ok(Some(way));
            }
            if resets {
                break;
            }
        }
        Ok(None)
    }
}
