//! Backbones: the literals that hold in every solution (Janota, Lynce and Marques-Silva, 2015).

use super::Sat;
use super::cnf::Lit;
use super::decisions::Decisions;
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

/// Adds a unit clause for each core and each dead feature, or finds the clauses unsatisfiable. The features are the
/// variables below the number `features`.
///
/// Every literal of the backbone is a candidate or a unit, since only a solution without it removes one.
pub(super) fn add_as_units(simplifier: &mut Simplifier, features: usize, limits: &Limits) -> Result<()> {
    let variables = simplifier.eliminated.len();
    let mut sat = Sat::of_clauses(variables, simplifier.clauses().cloned().collect(), limits);
    if simplifier.is_unsatisfiable || !sat.solve(&[])? {
        simplifier.is_unsatisfiable = true;
        return Ok(());
    }
    let open =
        (0..variables).filter(|&variable| simplifier.occurs(variable)).map(|at| Lit::positive(at as u32));
    let solution: Vec<_> = open.map(|literal| if sat.value(literal) { literal } else { !literal }).collect();
    // Files name a feature before those that depend on it, which then follow by propagation.
    let candidates = solution.iter().rev().copied().filter(|literal| literal.vidx() < features).collect();
    let propagator = Propagator::new(variables, simplifier.clauses());
    let mut search = Search { propagator, decisions: Decisions::new(variables), solution, candidates };
    while let Some(candidate) = search.candidates.pop() {
        limits.check()?;
        let is_open = search.propagator.is_open(candidate.vidx());
        if is_open && search.refutes(candidate) {
            continue;
        }
        if !search.propagator.holds(candidate) && sat.solve(&[!candidate])? {
            search.candidates.retain(|&literal| sat.value(literal));
            continue;
        }
        search.propagator.assume(candidate);
        sat.pending.clauses.push(vec![candidate]);
        simplifier.add(vec![candidate]);
    }
    simplifier.propagate();
    Ok(())
}

/// Looks for solutions that refute many candidates at once. One of the SAT solver's own refutes few.
struct Search {
    propagator: Propagator,
    decisions: Decisions,
    /// The first solution.
    solution: Vec<Lit>,
    /// Its literals that every solution has had so far, and that are yet to be looked at.
    candidates: Vec<Lit>,
}

impl Search {
    /// Whether it finds a solution without `candidate`. If so, it drops the other candidates that this lacks.
    fn refutes(&mut self, candidate: Lit) -> bool {
        let is_found = self.solution_with(!candidate).is_some();
        if is_found {
            self.candidates.retain(|&literal| self.propagator.holds(literal));
        }
        self.decisions.restart(&mut self.propagator);
        is_found
    }

    /// Makes the trail a solution that has `required`, goes against many candidates, and is else near the first one.
    fn solution_with(&mut self, required: Lit) -> Option<()> {
        let Self { propagator, decisions, solution, candidates } = self;
        decisions.require(propagator, &[required])?;
        let mut allowance = (tuning::STEPS_ON_UNREFUTED_CANDIDATES * solution.len()) as u64;
        for &candidate in candidates.iter().rev() {
            let before = propagator.steps;
            decisions.prefer(propagator, !candidate)?;
            if propagator.holds(candidate) {
                let Some(left) = allowance.checked_sub(propagator.steps - before) else { break };
                allowance = left;
            }
        }
        decisions.decide_all(propagator, solution.iter().copied())
    }
}
