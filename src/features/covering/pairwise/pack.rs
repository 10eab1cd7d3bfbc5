//! One valid row with many missing pairs, after the density algorithm (Bryce and Colbourn, 2007).
//!
//! Each clique in turn gives the value that makes the most missing pairs with those that the row has so far.
//! All else is copied from the row before, so a row costs little once few pairs are missing.

use std::ops::Range;

use fastrand::Rng;

use super::cliques::Cliques;
use super::gains::Gains;
use super::missing::Missing;
use crate::features::cnf::Lit;
use crate::features::covering::solver::Solver;
use crate::features::covering::table::{bits, bits_below};

/// What makes a value worth a decision.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Merit {
    /// It adds a missing pair to the row.
    Gain,
    /// Or else it has missing pairs, which later decisions may complete.
    GainOrPartners,
}

/// Its steps give `None` once the row has lost a required value, or the conflicts are too many.
pub(super) struct Packer<'a> {
    solver: &'a mut Solver,
    cliques: &'a Cliques,
    missing: &'a Missing,
    gains: &'a mut Gains,
    /// By the first position of a clique, whether it has given its value.
    is_settled: Vec<bool>,
    /// How much of the solver's trail the gains count. They are not corrected when a conflict takes values back.
    counted: usize,
}

impl<'a> Packer<'a> {
    pub fn new(
        solver: &'a mut Solver,
        cliques: &'a Cliques,
        missing: &'a Missing,
        gains: &'a mut Gains,
    ) -> Self {
        gains.clear();
        let is_settled = vec![false; cliques.values.len()];
        Self { solver, cliques, missing, gains, is_settled, counted: 0 }
    }

    /// A valid row with the `required` values. May fail although there is one, and leaves its decisions behind.
    pub fn row(mut self, required: &[Lit], before: Option<&[u64]>, random: &mut Rng) -> Option<Vec<u64>> {
        self.solver.decisions.require(&mut self.solver.propagator, required)?;
        self.count_gains();
        self.decide_cliques(Merit::Gain)?;
        self.decide_cliques(Merit::GainOrPartners)?;
        if let Some(mut row) = before.map(<[u64]>::to_vec) {
            let mark = self.solver.propagator.trail.len();
            if self.solver.repair(&mut row, &mut Vec::new(), random) {
                return Some(row);
            }
            self.solver.propagator.undo(mark);
        }
        self.solver.decide_rest(before)
    }

    /// Decides each clique that has a value of some `merit`.
    fn decide_cliques(&mut self, merit: Merit) -> Option<()> {
        let mut next = 0;
        while let Some(position) = self.first_of(merit, next) {
            let Range { start, end } = self.cliques.members[position];
            while !self.is_settled[start]
                && let Some(best) = self.best_open(position..end, merit)
            {
                if let Err(refuted) = self.decide(best) {
                    // The conflict is met again, now to learn from it.
                    self.solver.decisions.prefer(&mut self.solver.propagator, refuted)?;
                }
                self.count_gains();
                self.is_settled[start] = self.solver.propagator.holds(self.cliques.values[best]);
            }
            next = end;
        }
        Some(())
    }

    /// The first position from `start` on that has some `merit`.
    fn first_of(&self, merit: Merit, start: usize) -> Option<usize> {
        (start / 64..self.gains.nonzero.len()).find_map(|at| {
            let unfinished = if merit == Merit::Gain { 0 } else { self.missing.unfinished[at] };
            bits(at, (self.gains.nonzero[at] | unfinished) & !bits_below(start, at)).next()
        })
    }

    fn best_open(&self, positions: Range<usize>, merit: Merit) -> Option<usize> {
        let open = positions.filter(|&at| self.solver.propagator.is_open(self.cliques.values[at].vidx()));
        let partners = |at: usize| if merit == Merit::Gain { 0 } else { self.missing.counts[at] };
        let ranked = open.map(|at| (u64::from(self.gains.of(at)) << 32 | u64::from(partners(at)), at));
        ranked.max_by_key(|&(rank, _)| rank).filter(|&(rank, _)| rank > 0).map(|(_, at)| at)
    }

    /// Decides on the open value at `position`, or on one with more gain that it would exclude: to leave out a
    /// parent would otherwise shut out all that its subtree has to gain. Fails with a value that propagation refutes.
    fn decide(&mut self, mut position: usize) -> Result<(), Lit> {
        let propagator = &mut self.solver.propagator;
        let mark = propagator.trail.len();
        loop {
            let value = self.cliques.values[position];
            if !propagator.try_assume(value) {
                return Err(value);
            }
            let (mut best, mut best_gain) = (position, self.gains.of(position));
            for excluded in
                propagator.trail[mark..].iter().filter_map(|&implied| self.cliques.position(!implied))
            {
                if self.gains.of(excluded) > best_gain {
                    (best, best_gain) = (excluded, self.gains.of(excluded));
                }
            }
            if best == position {
                self.solver.decisions.accept(value, mark);
                return Ok(());
            }
            propagator.undo(mark);
            position = best;
        }
    }

    /// Adds the missing pairs of the values that the row has just got to the gains of their partners.
    fn count_gains(&mut self) {
        let trail = &self.solver.propagator.trail;
        let added = trail.get(self.counted..).unwrap_or_default();
        for excluded in added.iter().filter_map(|&value| self.cliques.position(!value)) {
            self.gains.exclude(excluded);
        }
        let held = added.iter().filter_map(|&value| self.cliques.position(value));
        for position in held.filter(|&position| self.missing.counts[position] > 0) {
            // A value of a large clique is in few rows, so its pairs have few chances.
            let weight = self.cliques.members[position].len().try_into().unwrap_or(u16::MAX);
            self.gains.add(self.missing, position, weight);
        }
        self.counted = trail.len();
    }
}
