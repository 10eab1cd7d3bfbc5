//! Backbones: the literals that hold in every solution (Janota, Lynce and Marques-Silva, 2015).

use super::Sat;
use super::cnf::Lit;
use super::propagate::Propagator;
use super::simplify::Simplifier;
use crate::{Limits, Result, tuning};

impl Sat<'_> {
    /// Those of the `candidates` that hold in every product that satisfies the `assumptions`.
    pub fn implied(&mut self, assumptions: &[Lit], mut candidates: Vec<Lit>) -> Result<Vec<Lit>> {
        let mut batch = 0;
        while !candidates.is_empty() {
            // A solution tends to refute just one candidate. Asking it to refute ever more saves most rounds.
            let preferred = candidates.iter().rev().take(batch).map(|&candidate| !candidate);
            if batch > 0 && self.solve(&Vec::from_iter(assumptions.iter().copied().chain(preferred)))? {
                candidates.retain(|&literal| self.value(literal));
                batch *= 2;
                continue;
            }
            batch = batch / 4 + 2;
            // Otherwise, ask for a solution that refutes any one of them.
            let selector = self.pending.fresh();
            self.pending
                .clauses
                .push(candidates.iter().chain([&selector]).map(|&literal| !literal).collect());
            let is_refuted = self.solve(&[assumptions, &[selector]].concat())?;
            if is_refuted {
                candidates.retain(|&literal| self.value(literal));
            }
            self.pending.clauses.push(vec![!selector]);
            if !is_refuted {
                break;
            }
        }
        Ok(candidates)
    }
}

/// Adds the backbone of the clauses to them as units, or finds them unsatisfiable.
///
/// Every literal of the backbone is a candidate or a unit, since only a solution without it removes one.
pub(super) fn add_as_units(simplifier: &mut Simplifier, limits: &Limits) -> Result<()> {
    let variables = simplifier.eliminated.len();
    let mut sat = Sat::of_clauses(variables, simplifier.clauses().cloned().collect(), limits).randomised(0);
    if simplifier.is_unsatisfiable || !sat.solve(&[])? {
        simplifier.is_unsatisfiable = true;
        return Ok(());
    }
    let open =
        (0..variables).filter(|&variable| simplifier.occurs(variable)).map(|at| Lit::positive(at as u32));
    let solution: Vec<_> = open.map(|literal| if sat.value(literal) { literal } else { !literal }).collect();
    let mut propagator = Propagator::new(variables, simplifier.clauses());
    let (mut candidates, mut dead_ends_left) = (solution.clone(), tuning::BACKBONE_DEAD_ENDS);
    while let Some(candidate) = candidates.pop() {
        limits.check()?;
        let root = propagator.trail.len();
        if propagator.try_assume(!candidate) {
            // The solver's solutions refute few candidates each where there are large alternative groups.
            if dead_ends_left > 0 && refute_many(&mut propagator, &candidates, &solution) {
                candidates.retain(|&literal| propagator.holds(literal));
                propagator.undo(root);
                dead_ends_left += 1;
                continue;
            }
            propagator.undo(root);
            dead_ends_left = dead_ends_left.saturating_sub(1);
            if sat.solve(&[!candidate])? {
                candidates.retain(|&literal| sat.value(literal));
                continue;
            }
        }
        propagator.assume(candidate);
        sat.pending.clauses.push(vec![candidate]);
        simplifier.add(vec![candidate]);
    }
    simplifier.propagate();
    Ok(())
}

/// Extends the assumptions to a solution that goes against all the `candidates` that it can, and
/// otherwise stays close to `solution`. As it never backtracks, it may find none.
fn refute_many(propagator: &mut Propagator, candidates: &[Lit], solution: &[Lit]) -> bool {
    let mut preferred = candidates.iter().map(|&candidate| !candidate).chain(solution.iter().copied());
    preferred.all(|literal| propagator.try_assume(literal) || propagator.try_assume(!literal))
}
