//! Tests that kill every open fault that one product can show.
//!
//! This is greedy. It takes a few faults that already differ from the right model, or else the nearest open ones,
//! finds a cheapest way to kill each, and goes the way that kills the most faults for its cost. Each way kills
//! at least its own fault, so the round ends.

mod candidates;
mod ending;
mod symbolic;
mod ways;

use super::killer::Killer;
use super::list::{FaultId, FaultList};
use super::simulation::{Branch, Ignoring, Simulation};
use crate::features::Set;
use crate::model::ActionId;
use crate::model::walker::Move;
use crate::suite::script::{End, Script};
use crate::{Result, tuning};
use ways::Way;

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

    fn give_up(&mut self, fault: FaultId) -> Result<()> {
        self.list.set_open(fault, Set::FALSE);
        self.killer.note_out_of_reach(fault, self.product)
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
}
