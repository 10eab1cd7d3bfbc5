//! Far too many products for bitsets: decision diagrams and the SAT solver take turns, with growing budgets.
//!
//! Diagrams are quick while their sets stay small. If the diagram of the products in question is large, it
//! makes every set large, so the first turn searches all assignments, valid or not. If the sets grow large by
//! themselves, a circuit takes their place. That decides all products too, but gives just a few cases of
//! those that fail.

use super::algebra::{Algebra, Diagrams};
use super::family::search;
use super::graph::Graph;
use super::{Failing, Question, Tuning, Wanted};
use crate::features::bdd::{Bdd, Manager};
use crate::features::circuit::{Circuit, Gate, Variables};
use crate::{Limit, Result, tuning};

struct Gates<'a> {
    circuit: Circuit<'a>,
    guards: Vec<Gate>,
}

impl Algebra for Gates<'_> {
    type Set = Gate;
    type Guard = u32;

    const NONE: Gate = Gate::FALSE;
    const ALL: Gate = Gate::TRUE;
    const DIAGRAMS: bool = true;

    fn guard(&self, guard: u32) -> Gate {
        self.guards[guard as usize]
    }

    fn and(&mut self, a: Gate, b: Gate) -> Result<Gate> {
        self.circuit.and(a, b)
    }

    fn not(a: Gate) -> Gate {
        !a
    }
}

/// Those of `products` that fail, by decision diagrams alone.
pub(super) fn with_diagrams(
    question: Question<Graph<u32>>,
    bdd: &mut Manager,
    guards: &[Bdd],
    products: Bdd,
) -> Result<Failing<Bdd>> {
    Ok(search(question, &mut Diagrams::<false> { bdd, guards }, products, usize::MAX)?.failing)
}

/// Those of `products` that fail, and perhaps other assignments that do. The guards name so many `features`.
pub(super) fn failing(
    question: Question<Graph<u32>>,
    (bdd, guards): (&mut Manager, &[Bdd]),
    products: Bdd,
    variables: &Variables,
    features: usize,
) -> Result<Failing<Bdd>> {
    // Breadth first, the products would arrive in waves, whose sets are far larger than their union.
    let sweeps = question.tuning.sweeps || features > tuning::FEW_FEATURES;
    let question = Question { tuning: Tuning { sweeps, ..question.tuning }, ..question };
    // Sets that have a few nodes for each feature are not too large.
    let usual = question.size().saturating_mul(2 * features).saturating_add(tuning::STEPS_OF_A_FIRST_TURN);
    let mut steps = question.tuning.budget.unwrap_or(usual).max(1);
    let nodes = bdd.descendants(products).len();
    let are_costly = nodes > 4 * features && nodes.saturating_mul(4 * guards.len()) > steps;
    loop {
        if are_costly || question.tuning.budget.is_some() && !question.tuning.solver {
            // What fails here may be no product, so it must not end the search.
            let question = Question { wanted: Wanted::default(), ..question };
            let attempt = bdd.attempt(steps, |bdd| with_diagrams(question, bdd, guards, Bdd::TRUE))?;
            if let Some(failing) = attempt.filter(|failing| failing.limit.is_none()) {
                return Ok(failing);
            }
        }
        if !question.tuning.solver
            && let Some(failing) = bdd.attempt(steps, |bdd| with_diagrams(question, bdd, guards, products))?
        {
            return Ok(failing);
        }
        match with_solver(question, (bdd, guards), products, variables, steps)? {
            // Over few features, the diagrams may yet come to an end, and with a condition that people can use.
            Some(Failing { products: some, limit: Some(_) })
                if features <= tuning::FEW_FEATURES && !question.wanted.first =>
            {
                let open = bdd.and(products, !some)?;
                let more = with_diagrams(question, bdd, guards, open)?;
                return Ok(Failing { products: bdd.or(some, more.products)?, ..more });
            }
            Some(failing) => return Ok(failing),
            None => steps = steps.saturating_mul(tuning::GROWTH_OF_BUDGETS),
        }
    }
}

/// Those of `products` that fail, or some of them. `None` if none is found with so many `decisions`.
fn with_solver(
    question: Question<Graph<u32>>,
    (bdd, guards): (&mut Manager, &[Bdd]),
    products: Bdd,
    variables: &Variables,
    decisions: usize,
) -> Result<Option<Failing<Bdd>>> {
    let Some(mut circuit) = Circuit::new(variables, (bdd, products), decisions, question.limits)? else {
        return Ok(Some(Failing::exactly(Bdd::FALSE)));
    };
    let imported = guards.iter().map(|&guard| circuit.import(bdd, guard)).collect::<Result<_>>();
    let mut gates = Gates { circuit, guards: Vec::new() };
    let attempt = imported.and_then(|guards| {
        gates.guards = guards;
        search(question, &mut gates, Gate::TRUE, usize::MAX)
    });
    let mut found =
        attempt.map_or_else(|error| Failing { products: Gate::FALSE, limit: Some(error) }, |it| it.failing);
    if gates.circuit.is_over_budget() && found.limit.is_some() {
        if found.products == Gate::FALSE {
            return Ok(None);
        }
        found.limit = Some(Limit::DiagramSteps.reached());
    }
    let most = if found.limit.is_some() { 1 } else { tuning::CASES_FROM_THE_SOLVER };
    let (cubes, are_all) = gates.circuit.into_cubes(found.products, most, tuning::STEPS_OF_A_FIRST_TURN)?;
    let union = |bdd: &mut Manager| {
        let cases = cubes.iter().map(|cube| bdd.cube(cube.iter().copied())).collect::<Result<_>>()?;
        bdd.any(cases)
    };
    if are_all && let Some(products) = bdd.attempt(tuning::STEPS_OF_A_FIRST_TURN, union)? {
        return Ok(Some(Failing { products, limit: found.limit }));
    }
    let shortest = cubes.into_iter().min_by_key(Vec::len);
    let products = shortest.map_or(Ok(Bdd::FALSE), |cube| bdd.cube(cube))?;
    Ok(Some(Failing { products, limit: found.limit.or_else(|| Some(Limit::DiagramSteps.reached())) }))
}
