//! Many products: which kind of product set to search with.
//!
//! Decision diagrams win where guards have structure, and bitsets where they have none. Nobody
//! knows which beforehand, so diagrams get about as many steps as bitsets would need.

use super::algebra::{Algebra, Diagrams};
use super::cycles::can_hang;
use super::decorated::{Goal, Search};
use super::game::Game;
use super::graph::Graph;
use super::lts::Lts;
use super::reduce::{Rooted, guarded_quotient};
use super::{Failing, Question, blocks, turns};
use crate::features::bdd::{Bdd, Manager, Var};
use crate::features::circuit::Variables;
use crate::{Result, tuning};

/// What a search with a budget has found.
pub(crate) struct Attempt<S> {
    pub failing: Failing<S>,
    /// Whether it gave up, in which case the products that have not failed are undecided.
    pub is_over_budget: bool,
}

/// Those of `products` that fail, in any algebra.
pub(crate) fn search<A: Algebra>(
    question: Question<Graph<A::Guard>>,
    algebra: &mut A,
    products: A::Set,
    budget: usize,
) -> Result<Attempt<A::Set>> {
    let (outcome, found) = if question.relation.is_game() {
        let mut game = Game::new(question, algebra, products);
        (game.run(budget), game.failing()?)
    } else {
        let mut search = Search::new(question, algebra, Goal::AllFailures)?;
        search.budget = budget;
        (search.run(products, A::ALL), search.failing())
    };
    let is_over_budget = matches!(outcome, Ok(None));
    Ok(Attempt { failing: Failing { products: found, limit: outcome.err() }, is_over_budget })
}

/// Those of `products` that fail. An edge's guard is its position in `guards`.
///
/// Given what the variables stand for, the SAT `solver` can take over from diagrams that grow too large.
pub(crate) fn failing(
    question: Question<Graph<u32>>,
    bdd: &mut Manager,
    guards: &[Bdd],
    products: Bdd,
    solver: Option<&Variables>,
) -> Result<Failing<Bdd>> {
    if question.only_hangs
        && !can_hang(&mut Diagrams::<false> { bdd, guards }, question.graphs[0], question.limits)?
    {
        return Ok(Failing::exactly(Bdd::FALSE));
    }
    let reduced = [reduced(question, 0, guards)?, reduced(question, 1, guards)?];
    let question = Question {
        graphs: [0, 1].map(|side| reduced[side].as_ref().map_or(question.graphs[side], |it| &it.graph)),
        initial: [0, 1].map(|side| reduced[side].as_ref().map_or(question.initial[side], |it| it.roots[0])),
        ..question
    };
    let mut variables: Vec<Var> = guards.iter().flat_map(|&guard| bdd.support(guard)).collect();
    variables.sort_unstable();
    variables.dedup();
    let assignments = bdd.exists(products, |var| variables.binary_search(&var).is_err())?;
    let count = usize::try_from(bdd.count(assignments, variables.len()))
        .ok()
        .filter(|&count| count <= tuning::PRODUCTS_IN_BITSETS);
    let with_diagrams = |bdd: &mut Manager| turns::with_diagrams(question, bdd, guards, assignments);
    let failing = match (count, question.tuning.bitsets) {
        (None, _) | (_, Some(false)) => match solver {
            Some(solver) => turns::failing(question, (bdd, guards), products, solver, variables.len())?,
            None => with_diagrams(bdd)?,
        },
        (Some(count), bitsets) => {
            let size = question.graphs[0].size() + question.graphs[1].size();
            let steps = (count / blocks::WIDTH)
                .saturating_mul(size / 2)
                .min(tuning::STEPS_OF_A_TRIAL_WITH_DIAGRAMS + 2 * size);
            let tries_diagrams = bitsets.is_none() && count > 2 * blocks::WIDTH;
            let attempt = if tries_diagrams { bdd.attempt(steps, with_diagrams)? } else { None };
            match attempt {
                Some(failing) => failing,
                None => blocks::failing(question, bdd, guards, assignments, &variables)?,
            }
        }
    };
    Ok(Failing { products: bdd.and(failing.products, products)?, ..failing })
}

/// One side's quotient, if the search would take closures under `tau` there: they are large unreduced.
fn reduced(question: Question<Graph<u32>>, side: usize, guards: &[Bdd]) -> Result<Option<Rooted<1, u32>>> {
    let Question { graphs, initial, relation, limits, .. } = question;
    let takes_closures = relation.is_weak() && (side == 1 || relation.is_symmetric());
    let pays = question.tuning.reduce.unwrap_or_else(|| takes_closures && graphs[side].has_tau());
    pays.then(|| guarded_quotient(graphs[side], initial[side], guards, relation, limits)).transpose()
}
