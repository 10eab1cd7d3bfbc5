//! A first pairwise array for thousands of parameters, one row at a time.
//!
//! Each row starts with a missing pair of the largest cliques that have one, since those pairs need the most rows.
//! The pairs of smaller cliques are covered on the way.
//!
//! A pair stops being missing only when a valid row has it, or when propagation or the SAT solver refutes it.

mod cliques;
mod gains;
mod missing;
mod pack;

use std::cmp::Reverse;

use fastrand::Rng;

use super::solver::Solver;
use super::table::{bits, literal};
use crate::features::cnf::Lit;
use crate::{Limit, Result, tuning};
use cliques::Cliques;
use gains::Gains;
use missing::Missing;
use pack::Packer;

/// Rows that hold every valid pair of the first `parameters` parameters, which are two or more, and a lower
/// bound on their number. The seeds come first.
pub(super) fn cover(
    solver: &mut Solver,
    parameters: usize,
    seeds: &[Vec<Lit>],
    random: &mut Rng,
) -> Result<(Vec<Vec<u64>>, usize)> {
    let cliques = Cliques::new(solver, parameters)?;
    let missing = Missing::new(solver, &cliques)?;
    let width = missing.unfinished.len();
    let (gains, rows, last) = (Gains::new(width), Vec::new(), vec![0; width]);
    let mut builder = Builder { solver, random, cliques, missing, gains, rows, last };
    for seed in seeds {
        builder.solver.require_seed(seed)?;
        builder.add_row(seed)?;
    }
    while let Some(start) = builder.missing.first_unfinished() {
        let [first, second] = builder.hardest_pair(start);
        if !builder.add_row(&[first, second].map(|position| builder.cliques.values[position]))? {
            builder.missing.remove(first, second);
            // The solver has learnt from the pair, and may now refute others.
            builder.missing.remove_refuted(first, builder.solver, &builder.cliques);
        }
    }
    let lower_bound = builder.cliques.lower_bound(&builder.rows);
    Ok((builder.rows, lower_bound))
}

struct Builder<'a> {
    solver: &'a mut Solver,
    random: &'a mut Rng,
    cliques: Cliques,
    missing: Missing,
    gains: Gains,
    rows: Vec<Vec<u64>>,
    /// The positions of the values of the last row.
    last: Vec<u64>,
}

impl Builder<'_> {
    /// The positions of a missing pair: of the clique of `start`, which has one, and of the first other clique
    /// that it can be.
    fn hardest_pair(&self, start: usize) -> [usize; 2] {
        let (counts, members) = (&self.missing.counts, &self.cliques.members);
        // Values take turns, so that each meets the smaller cliques in rows that are needed anyway.
        let first = members[start].clone().min_by_key(|&at| Reverse(counts[at])).unwrap_or(start);
        let mut partners = self.missing.partners(first).peekable();
        let end = partners.peek().map_or(0, |&partner| members[partner].end);
        let second = partners.take_while(|&partner| partner < end).min_by_key(|&at| Reverse(counts[at]));
        [first, second.expect("an unfinished value has a partner")]
    }

    /// Adds a row with the `required` values, or says that no valid one has them.
    fn add_row(&mut self, required: &[Lit]) -> Result<bool> {
        self.solver.limits.check()?;
        let Some(row) = self.row_with(required)? else { return Ok(false) };
        for (at, word) in row.iter().enumerate().take(self.solver.width) {
            let changed = word ^ self.rows.last().map_or(0, |last| last[at]);
            for position in bits(at, changed).filter_map(|index| self.cliques.position(literal(index))) {
                self.last[position / 64] ^= 1 << (position % 64);
            }
        }
        self.missing.remove_row(&self.last);
        self.rows.push(row);
        Limit::Rows.check(self.rows.len())?;
        if self.rows.len().is_power_of_two() && self.rows.len() >= tuning::ROWS_BEFORE_REFUTING_AGAIN {
            self.missing.remove_all_refuted(self.solver, &self.cliques)?;
        }
        Ok(true)
    }

    fn row_with(&mut self, required: &[Lit]) -> Result<Option<Vec<u64>>> {
        let Self { solver, random, cliques, missing, gains, rows, .. } = self;
        let packer = Packer::new(solver, cliques, missing, gains);
        let packed = packer.row(required, rows.last().map(Vec::as_slice), random);
        solver.undo_decisions();
        if packed.is_some() || !solver.allows(required)? {
            return Ok(packed);
        }
        solver.assume(required);
        solver.complete(required.to_vec(), required.len(), random).map(Some)
    }
}
