//! Backbones: the literals that hold in every solution (Janota, Lynce and Marques-Silva, 2015).

use super::cnf::Lit;
use super::propagate::Propagator;
use super::simplify::Simplifier;
use super::{FeatureModel, Sat};
use crate::{Limits, Result};

impl Sat<'_> {
    /// Those of the `candidates` that hold in every product that satisfies the `assumptions`.
    pub fn implied(&mut self, assumptions: &[Lit], mut candidates: Vec<Lit>) -> Result<Vec<Lit>> {
        let mut stride = 0;
        while !candidates.is_empty() {
            // A solution tends to refute just one candidate. Asking for ever more spares most rounds.
            let wishes = candidates.iter().rev().take(stride).map(|&candidate| !candidate);
            if stride > 0 && self.solve(&Vec::from_iter(assumptions.iter().copied().chain(wishes)))? {
                candidates.retain(|&literal| self.value(literal));
                stride *= 2;
                continue;
            }
            stride = stride / 4 + 2;
            let switch = self.pending.fresh();
            self.pending.clauses.push(candidates.iter().chain([&switch]).map(|&literal| !literal).collect());
            let is_refuted = self.solve(&[assumptions, &[switch]].concat())?;
            if is_refuted {
                candidates.retain(|&literal| self.value(literal));
            }
            self.pending.clauses.push(vec![!switch]);
            if !is_refuted {
                break;
            }
        }
        Ok(candidates)
    }
}

/// Adds to the clauses their backbone, or finds them void.
pub(super) fn fix(simplifier: &mut Simplifier, limits: &Limits) -> Result<()> {
    /// How many more dead ends than solutions it takes to leave all the rest to the SAT solver.
    const DEAD_ENDS: usize = 4;
    let (none, variables) = (FeatureModel::default(), simplifier.eliminated.len());
    let mut sat = Sat::scattering(&none, limits, 0);
    sat.pending.variables = variables;
    sat.pending.clauses = simplifier.clauses().cloned().collect();
    if simplifier.is_void || !sat.solve(&[])? {
        simplifier.is_void = true;
        return Ok(());
    }
    let open =
        (0..variables).filter(|&variable| simplifier.occurs(variable)).map(|at| Lit::positive(at as u32));
    let solution: Vec<_> = open.map(|literal| if sat.value(literal) { literal } else { !literal }).collect();
    let mut propagator = Propagator::new(variables, simplifier.clauses());
    let (mut candidates, mut credit) = (solution.clone(), DEAD_ENDS);
    while let Some(candidate) = candidates.pop() {
        limits.check()?;
        let root = propagator.trail.len();
        if propagator.attempt(!candidate) {
            // The solver's solutions refute few candidates each where there are large alternative groups.
            if credit > 0 && refute_many(&mut propagator, &candidates, &solution) {
                candidates.retain(|&literal| propagator.holds(literal));
                propagator.undo(root);
                credit += 1;
                continue;
            }
            propagator.undo(root);
            credit = credit.saturating_sub(1);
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
    let mut wishes = candidates.iter().map(|&candidate| !candidate).chain(solution.iter().copied());
    wishes.all(|literal| propagator.attempt(literal) || propagator.attempt(!literal))
}
