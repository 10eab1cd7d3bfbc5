//! Two models that are explored only as far as each search takes them.

use std::cell::RefCell;

use crate::features::bdd::Bdd;
use crate::features::{Expr, Product, Scope, Set, Space};
use crate::model::action::Alphabet;
use crate::model::{Explorer, Model};
use crate::refine::evidence::Grounds;
use crate::refine::evidence::finding::{Finding, explore_along};
use crate::refine::query::Query;
use crate::refine::search::algebra::{Algebra, Plain};
use crate::refine::search::decorated::{Goal, Search};
use crate::refine::search::family::Attempt;
use crate::refine::search::on_demand::{Budget, OnDemand, Shared};
use crate::refine::search::plain::Witness;
use crate::refine::search::{Failing, Question, Wanted};
use crate::refine::{Relation, Tuning};
use crate::{Limits, Result, tuning};

pub(super) struct OnDemandPair<'a> {
    pub models: [&'a Model; 2],
    /// The products of each model that may be asked about.
    pub scopes: [Scope; 2],
    pub tuning: Tuning,
    /// The actions that the searches for failing products have met.
    pub alphabet: Alphabet,
    /// The steps that those searches have taken.
    pub steps: usize,
}

/// What a search in one product of each model comes to.
pub(super) enum Outcome {
    Holds,
    Fails(Box<Finding>),
    OverBudget,
}

impl<'a> OnDemandPair<'a> {
    pub fn new(models: [&'a Model; 2], scopes: [Scope; 2], tuning: Tuning) -> Self {
        Self { models, scopes, tuning, alphabet: Alphabet::default(), steps: 0 }
    }

    /// Those of `products` in which the answer is no, as far as the budget and the limits let them be found.
    pub fn failing(
        &mut self,
        space: &mut Space,
        products: Set,
        query: Query,
        budget: Budget,
        wanted: Wanted,
        limits: &Limits,
    ) -> Result<Attempt<Set>> {
        let (space, shared) = (RefCell::new(space), Shared::new(budget, limits));
        let read_guard = |guard: &Expr| {
            let mut space = space.borrow_mut();
            let set = space.function(guard)?;
            if !space.bdd.meet(products, set)? {
                return Ok(None);
            }
            Ok(Some(if space.bdd.meet(products, !set)? { set } else { Set::TRUE }))
        };
        let graph = |side: usize| -> Result<_> {
            let explorer = Explorer::new(self.models[side], &self.scopes[side], limits)?;
            Ok(OnDemand::new(explorer, &shared, &read_guard))
        };
        let graphs = [graph(0)?, graph(1)?];
        let question = Question {
            wanted,
            ..query.question(&graphs, graphs.each_ref().map(OnDemand::initial), &shared, self.tuning, limits)
        };
        let mut algebra = SharedDiagrams { space: &space, shared: &shared };
        let mut search = Search::new(question, &mut algebra, Goal::AllFailures)?;
        let (outcome, failing) = (search.run(products, Set::TRUE), search.failing());
        drop(search);

        self.steps += shared.steps();
        for action in shared.actions() {
            self.alphabet.intern(&action);
        }
        let is_over_budget = outcome.as_ref().is_err_and(|error| shared.has_caused(error));
        let checked = graphs.iter().try_for_each(OnDemand::require_no_error);
        let limit = checked.err().or(outcome.err().filter(|_| !is_over_budget));
        Ok(Attempt { failing: Failing { products: failing, limit }, is_over_budget })
    }

    /// Fails if a short search of each model against itself comes to a step that goes wrong. A check that
    /// holds may have left most of a model unexplored, and should not pass one that is plainly broken.
    pub fn look_for_errors(&self, space: &mut Space, products: Set, limits: &Limits) -> Result<()> {
        for (&model, scope) in self.models.iter().zip(&self.scopes).filter(|(model, _)| !model.is_flat()) {
            let mut alone = OnDemandPair::new([model; 2], [scope.clone(), scope.clone()], self.tuning);
            let (query, budget) =
                (Query::of(Relation::Trace), Budget::Steps(tuning::STEPS_TO_LOOK_FOR_ERRORS));
            alone
                .failing(space, products, query, budget, Wanted::default(), limits)?
                .failing
                .despite_limits()?;
        }
        Ok(())
    }

    /// Searches one product of each model for any failure, or for the shortest.
    pub fn refute(
        &self,
        products: [&Product; 2],
        query: Query,
        goal: Goal,
        budget: Budget,
        limits: &Limits,
    ) -> Result<Outcome> {
        let shared = Shared::new(budget, limits);
        let read_guards = products.map(|product| |guard: &Expr| Ok(product.satisfies(guard).then_some(())));
        let graph = |side: usize| -> Result<_> {
            let explorer = Explorer::of_product(self.models[side], products[side], limits)?;
            Ok(OnDemand::new(explorer, &shared, &read_guards[side]))
        };
        let graphs = [graph(0)?, graph(1)?];
        let initial = graphs.each_ref().map(OnDemand::initial);
        let question = query.question(&graphs, initial, &shared, self.tuning, limits);
        let find_path = || {
            let mut algebra = Plain;
            let mut search = Search::new(question, &mut algebra, goal)?;
            search.run(true, true)?;
            shared.lift_budget();
            search.path(true)
        };
        let mut path = match find_path() {
            Err(error) if shared.has_caused(&error) => return Ok(Outcome::OverBudget),
            path => path?,
        };
        // The first search learnt of IMPL's cycles late, and so may have passed a shorter failure.
        let sees_cycles = query.only_hangs
            || matches!(query.relation, Relation::IoFailures | Relation::FailuresDivergences);
        if path.is_some() && goal == Goal::ShortestFailure && sees_cycles {
            path = find_path()?;
        }
        graphs.iter().try_for_each(OnDemand::require_no_error)?;
        let Some(path) = path else { return Ok(Outcome::Holds) };

        let (actions, [own, other]) = (shared.actions(), query.sides());
        let mut graphs = graphs.map(|graph| graph.into_explorer().into_part());
        let trace = path.trace(&actions);
        graphs[other] = explore_along(self.models[other], products[other], &trace, query.relation, limits)?;
        let grounds = Grounds::of_run(graphs, own, &path.states);
        let products = products.map(Product::clone);
        Ok(Outcome::Fails(Box::new(Finding {
            witness: Witness::Path(path),
            actions,
            query,
            products,
            grounds,
        })))
    }
}

/// Decision diagrams in a space that the two sides use too, to read the guards that they find.
struct SharedDiagrams<'a, 'b, 's> {
    space: &'a RefCell<&'b mut Space<'s>>,
    shared: &'a Shared,
}

impl Algebra for SharedDiagrams<'_, '_, '_> {
    type Set = Bdd;
    type Guard = Bdd;

    const NONE: Bdd = Bdd::FALSE;
    const ALL: Bdd = Bdd::TRUE;
    const DIAGRAMS: bool = true;

    #[inline]
    fn guard(&self, guard: Bdd) -> Bdd {
        guard
    }

    #[inline]
    fn and(&mut self, a: Bdd, b: Bdd) -> Result<Bdd> {
        let bdd = &mut self.space.borrow_mut().bdd;
        let before = bdd.steps();
        let both = bdd.and(a, b);
        self.shared.add_steps((bdd.steps() - before) / tuning::DIAGRAM_STEPS_PER_STEP);
        both
    }

    #[inline]
    fn not(a: Bdd) -> Bdd {
        !a
    }

    #[inline]
    fn meet(&mut self, a: Bdd, b: Bdd) -> Result<bool> {
        self.space.borrow_mut().bdd.meet(a, b)
    }

    fn check_reserve(&self) -> Result<()> {
        self.space.borrow().bdd.check_reserve()
    }
}
