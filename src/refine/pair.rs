//! Two models that are set against each other, and the choice between whole graphs and exploring on demand.
//!
//! Whole graphs can be reduced, and searched with bitsets, so they are the fast case. But they may be far
//! too large, while a failure is near or the question concerns a small part of them. Nobody knows that
//! beforehand, so a search goes through stages, each with a budget of steps:
//!
//! 1. Tiny graphs are built at once, and nothing else happens.
//! 2. A short search on demand *probes* for failures, so that a limit in a later stage still leaves a verdict.
//! 3. Whole graphs are built, if they are small.
//! 4. If no failure is known, a longer probe follows: in all products together, and in single ones.
//! 5. The search on demand runs to its end. If it takes far more steps than it finds edges, reductions
//!    might help, so it takes turns with attempts at ever larger whole graphs.
//!
//! Where the first failure will do, the longer probe takes the place of the short one. Simulations and
//! bisimulations need whole graphs, and their probes look for a difference in traces.

use std::sync::atomic::{AtomicBool, Ordering};

use super::evidence::Grounds;
use super::evidence::finding::{Finding, explore_along};
use super::on_demand_pair::{OnDemandPair, Outcome};
use super::query::Query;
use super::search::decorated::Goal;
use super::search::on_demand::Budget;
use super::search::{Failing, Wanted, ends_search, stopped_at_first};
use super::vocabulary::Vocabulary;
use super::whole_pair::WholePair;
use super::{Counterexample, Tuning};
use crate::features::{Expr, Product, Scope, Set, Space};
use crate::model::{Action, Model, StateGraph};
use crate::{Error, ErrorKind, Limit, Limits, Result, tuning};

pub(super) struct Pair<'a> {
    on_demand: OnDemandPair<'a>,
    whole: Option<WholePair<'a>>,
    /// The transitions allowed to each side in the next attempt at whole graphs. `None` once an attempt has
    /// reached a limit.
    next_attempt: Option<usize>,
    limits: &'a Limits,
}

/// What a search for failing products asks for.
#[derive(Clone, Copy, Default)]
pub(super) struct Request {
    /// Whether it ends with the first failure.
    pub first: bool,
    /// Whether the caller knows of a failure already, so that time must be left to explain that.
    pub has_failure: bool,
}

/// How far a search for failing products has come.
struct Progress {
    first: bool,
    /// The products that have not failed.
    open: Set,
    failing: Set,
    failure_found: AtomicBool,
}

impl Progress {
    fn wanted(&self) -> Wanted<'_> {
        Wanted { first: self.first, failure_found: Some(&self.failure_found) }
    }

    fn has_failure(&self) -> bool {
        self.failure_found.load(Ordering::Relaxed)
    }

    /// Takes note of what one stage has found. Fails with what ended that stage, if the search ends too.
    fn add(&mut self, space: &mut Space, found: Failing<Set>) -> Result<()> {
        self.failing = space.or(self.failing, found.products)?;
        self.open = space.minus(self.open, found.products)?;
        self.failure_found.fetch_or(self.failing != Set::FALSE, Ordering::Relaxed);
        found.complete()?;
        if self.first && self.failing != Set::FALSE && self.open != Set::FALSE {
            return Err(stopped_at_first());
        }
        Ok(())
    }
}

impl<'a> Pair<'a> {
    /// `scopes` hold the products of each model that will be asked about.
    pub fn new(
        models: [&'a Model; 2],
        scopes: [Scope; 2],
        tuning: Tuning,
        limits: &'a Limits,
    ) -> Result<Self> {
        let on_demand = OnDemandPair { models, scopes, tuning, alphabet: Default::default(), steps: 0 };
        let mut pair = Self { on_demand, whole: None, next_attempt: None, limits };
        if !tuning.on_demand {
            pair.next_attempt = Some(pair.budget(tuning::TRANSITIONS_OF_A_TINY_GRAPH));
            pair.try_whole_graphs(limits)?;
            pair.next_attempt =
                pair.next_attempt.and(Some(pair.budget(tuning::TRANSITIONS_OF_A_SMALL_GRAPH)));
        }
        Ok(pair)
    }

    fn budget(&self, usual: usize) -> usize {
        self.on_demand.tuning.budget.unwrap_or(usual)
    }

    pub fn is_whole(&self) -> bool {
        self.whole.is_some()
    }

    pub fn vocabularies(&self) -> [Vocabulary<'_>; 2] {
        match &self.whole {
            Some(whole) => whole.vocabularies(),
            None => self.on_demand.models.map(|model| Vocabulary { model, graph: None }),
        }
    }

    /// The actions that either model is known to have. Some may come twice.
    pub fn actions(&self) -> Vec<&Action> {
        if let Some(whole) = &self.whole {
            return whole.actions.iter().collect();
        }
        let written = self
            .on_demand
            .models
            .into_iter()
            .flat_map(|model| model.written_actions().iter().filter(|action| model.may_have(action)));
        self.on_demand.alphabet.actions.iter().chain(written).collect()
    }

    /// Builds something of each model, at the same time unless there is nothing to explore.
    fn explore_both<T: Send>(&self, explore: impl Fn(&Model, &Scope) -> T + Sync) -> [T; 2] {
        let OnDemandPair { models, scopes, .. } = &self.on_demand;
        let side = |side: usize| explore(models[side], &scopes[side]);
        if models.iter().any(|model| model.is_flat()) || std::ptr::eq(models[0], models[1]) {
            return [side(0), side(1)];
        }
        self.limits.join(|| side(0), || side(1)).into()
    }

    /// Builds the whole graphs, if they fit the budget of the next attempt.
    fn try_whole_graphs(&mut self, limits: &Limits) -> Result<()> {
        let Some(budget) = self.next_attempt.take() else { return Ok(()) };
        let (mut graphs, mut is_hopeless) = (Vec::new(), false);
        for outcome in self.explore_both(|model, scope| model.small_state_graph(budget, scope, limits)) {
            match outcome {
                Ok(graph) => graphs.extend(graph),
                // A search on demand may get by with less, but not with less time.
                Err(limit) if ends_search(&limit) && limit.kind() != ErrorKind::Limit(Limit::Timeout) => {
                    is_hopeless = true;
                }
                Err(error) => return Err(error),
            }
        }
        if !is_hopeless {
            self.next_attempt = Some(budget.max(1).saturating_mul(tuning::GROWTH_OF_BUDGETS));
        }
        if let Ok(graphs) = graphs.try_into() {
            self.use_whole_graphs(graphs);
        }
        Ok(())
    }

    fn require_whole_graphs(&mut self, limits: &Limits) -> Result<()> {
        let [first, second] = self.explore_both(|model, scope| model.state_graph(scope, limits));
        self.use_whole_graphs([first?, second?]);
        Ok(())
    }

    fn use_whole_graphs(&mut self, graphs: [StateGraph; 2]) {
        self.whole = Some(WholePair::new(graphs, self.on_demand.tuning, self.limits));
    }

    /// The limits for the next stage. Once a failure is known, they leave time to explain it.
    fn limits_after(&self, progress: &Progress) -> Limits {
        if progress.has_failure() { self.limits.without_reserve() } else { self.limits.clone() }
    }

    /// Those of `products` in which the answer to one of `queries` is no, as far as the limits let them be
    /// found. `space` must know the conditions of both models.
    pub fn search(
        &mut self,
        space: &mut Space,
        products: Set,
        queries: &[Query],
        request: Request,
    ) -> Result<Failing<Set>> {
        let _phase = self.limits.phase("checking");
        let failure_found = request.has_failure.into();
        let mut progress =
            Progress { first: request.first, open: products, failing: Set::FALSE, failure_found };
        match self.run_stages(space, queries, &mut progress) {
            Ok(()) => Ok(Failing::exactly(progress.failing)),
            Err(error) if !ends_search(&error) => Err(error),
            // Where the feature model could not be projected, the first failure may be that of no product.
            Err(error)
                if error.kind() == ErrorKind::Limit(Limit::First) && space.is_empty(progress.failing)? =>
            {
                self.search(space, progress.open, queries, Request { first: false, ..request })
            }
            Err(limit) => Ok(Failing { products: progress.failing, limit: Some(limit) }),
        }
    }

    /// Only searches on demand, and briefly, unless the graphs are whole. Gives the failures that it finds.
    pub fn search_briefly(&mut self, space: &mut Space, products: Set, query: Query) -> Result<Set> {
        if self.whole.is_some() {
            return self.search(space, products, &[query], Request::default())?.complete();
        }
        let (budget, wanted) = (Budget::Steps(tuning::STEPS_OF_A_SHORT_PROBE), Wanted::default());
        Ok(self.on_demand.failing(space, products, query, budget, wanted, self.limits)?.failing.products)
    }

    fn run_stages(&mut self, space: &mut Space, queries: &[Query], progress: &mut Progress) -> Result<()> {
        if progress.open == Set::FALSE {
            return Ok(());
        }
        queries.iter().try_for_each(|query| query.check_actions(self.vocabularies()))?;
        if self.whole.is_none() && self.search_without_whole_graphs(space, queries, progress)? {
            return Ok(());
        }
        let Some(whole) = &mut self.whole else { unreachable!("an undecided search has built whole graphs") };
        let guards = space.functions(whole.guards())?;
        for &query in queries {
            let found = whole.search(&mut space.bdd, &guards, progress.open, query, progress.wanted())?;
            progress.add(space, found)?;
        }
        Ok(())
    }

    /// Stages 2 to 5. Says whether they have decided every product. If not, the whole graphs are there.
    fn search_without_whole_graphs(
        &mut self,
        space: &mut Space,
        queries: &[Query],
        progress: &mut Progress,
    ) -> Result<bool> {
        let mut is_decided = if progress.first {
            self.probe(space, queries, progress)?
        } else {
            let budget = Budget::Steps(self.budget(tuning::STEPS_OF_A_SHORT_PROBE));
            self.search_on_demand(space, queries, budget, progress)?
        };
        if progress.first && progress.open == Set::FALSE {
            return Ok(true);
        }
        // This is worth a try even if all is decided: whole graphs show every step that goes wrong.
        self.try_whole_graphs(&self.limits_after(progress))?;
        if self.whole.is_none() && !is_decided && !progress.first && !progress.has_failure() {
            is_decided = self.probe(space, queries, progress)?;
        }
        if queries.iter().any(|query| query.relation.is_game()) {
            if self.whole.is_none() && progress.open != Set::FALSE {
                self.require_whole_graphs(&self.limits_after(progress))?;
            }
            return Ok(self.whole.is_none());
        }
        while self.whole.is_none() && !is_decided {
            let budget = self.next_attempt.map_or(Budget::Unlimited, Budget::BeyondLinear);
            is_decided = self.search_on_demand(space, queries, budget, progress)?;
            if !is_decided {
                self.try_whole_graphs(&self.limits_after(progress))?;
            }
        }
        Ok(is_decided)
    }

    /// Searches all open products together. Says whether each query came to its end within the budget.
    fn search_on_demand(
        &mut self,
        space: &mut Space,
        queries: &[Query],
        budget: Budget,
        progress: &mut Progress,
    ) -> Result<bool> {
        self.search_among(space, Set::TRUE, queries, budget, progress)
    }

    /// As [`Self::search_on_demand`], for those open products that are among `products`.
    fn search_among(
        &mut self,
        space: &mut Space,
        products: Set,
        queries: &[Query],
        budget: Budget,
        progress: &mut Progress,
    ) -> Result<bool> {
        let mut is_finished = true;
        for query in queries {
            let (open, limits) = (space.and(products, progress.open)?, self.limits_after(progress));
            if open == Set::FALSE {
                return Ok(true);
            }
            let attempt =
                self.on_demand.failing(space, open, query.on_demand(), budget, progress.wanted(), &limits)?;
            is_finished &= !attempt.is_over_budget;
            progress.add(space, attempt.failing)?;
        }
        Ok(is_finished)
    }

    /// The longer probe. Says whether it has searched all products to the end.
    ///
    /// A small product has few components, and so few states. If the fault is in one written transition,
    /// the smallest product that has that transition is likely to show it.
    fn probe(&mut self, space: &mut Space, queries: &[Query], progress: &mut Progress) -> Result<bool> {
        let steps = self.budget(tuning::STEPS_OF_A_LONG_PROBE);
        if self.search_on_demand(
            space,
            queries,
            Budget::Steps(steps / tuning::GROWTH_OF_BUDGETS),
            progress,
        )? {
            return Ok(true);
        }
        let products = self.small_products(space, progress.open)?;
        for &product in &products {
            if !progress.has_failure() {
                self.search_among(space, product, queries, Budget::Steps(steps / products.len()), progress)?;
            }
        }
        Ok(!progress.has_failure()
            && self.search_on_demand(space, queries, Budget::Steps(steps), progress)?)
    }

    /// For each condition of the models, the one among `products` with the fewest features that satisfies it.
    fn small_products(&self, space: &mut Space, products: Set) -> Result<Vec<Set>> {
        let conditions = self.on_demand.models.into_iter().flat_map(Model::conditions);
        let (variables, mut small) = (space.named(), Vec::new());
        for condition in conditions.filter(|condition| **condition != Expr::True) {
            let satisfying = space.function(condition)?;
            let satisfying = space.and(products, satisfying)?;
            if satisfying == Set::FALSE {
                continue;
            }
            let selected = space.bdd.smallest(satisfying);
            let product = space.bdd.cube(variables.iter().map(|var| (*var, selected.contains(var))))?;
            if product != products && !small.contains(&product) {
                small.push(product);
            }
            if small.len() == tuning::PRODUCTS_OF_A_PROBE {
                break;
            }
        }
        Ok(small)
    }

    /// A counterexample to one of `queries` for one product of each model, if there is one. It is as short as
    /// can be found with about the effort of the search for failing products.
    pub fn counterexample(
        &mut self,
        products: [&Product; 2],
        queries: &[Query],
    ) -> Result<Option<Counterexample>> {
        let _phase = self.limits.phase("finding a counterexample");
        let limits = self.limits;
        let (found, is_shortest) =
            self.findings(products, queries, |finding| finding.counterexample(limits))?;
        let shortest = found.into_iter().min_by_key(|found| found.trace.len());
        Ok(shortest.map(|found| Counterexample { relation: queries[0].relation, is_shortest, ..found }))
    }

    /// Why there is no verdict, if the refining one of `products` can hang after a trace after which the
    /// other cannot. `names` are what people call the two models.
    pub fn hang(&mut self, products: [&Product; 2], query: Query, names: [&str; 2]) -> Result<Option<Error>> {
        Ok(self.findings(products, &[query], |finding| finding.hang(names))?.0.into_iter().next())
    }

    /// What `explain` makes of the shortest failure of each query, and whether all those were found. On
    /// demand, the failure that was found first follows them.
    fn findings<T>(
        &mut self,
        products: [&Product; 2],
        queries: &[Query],
        explain: impl Fn(Finding) -> Result<T>,
    ) -> Result<(Vec<T>, bool)> {
        // It is explained at once, as the time may run out in the search for a shorter one.
        let first = match self.any_finding(products, queries)? {
            Some(finding) => Some(explain(finding)?),
            None if self.whole.is_none() => return Ok((Vec::new(), true)),
            None => None,
        };
        let budget = Budget::Steps(tuning::STEPS_FOR_A_SHORTEST_TRACE + 2 * self.on_demand.steps);
        let (mut found, mut is_shortest) = (Vec::new(), true);
        for &query in queries {
            let outcome = match &mut self.whole {
                Some(whole) => whole
                    .finding(products, query)
                    .map(|found| found.map_or(Outcome::Holds, |found| Outcome::Fails(found.into()))),
                None => self.on_demand.refute(
                    products,
                    query.on_demand(),
                    Goal::ShortestFailure,
                    budget,
                    self.limits,
                ),
            };
            match outcome {
                Ok(Outcome::Holds) => {}
                Ok(Outcome::Fails(finding)) => found.push(explain(*finding)?),
                Ok(Outcome::OverBudget) => is_shortest = false,
                Err(limit) if ends_search(&limit) && (first.is_some() || !found.is_empty()) => {
                    is_shortest = false
                }
                Err(error) => return Err(error),
            }
        }
        found.extend(first);
        Ok((found, is_shortest))
    }

    /// Any failure of one of `queries`, found on demand. `None` if they all hold, or the graphs are whole.
    fn any_finding(&mut self, products: [&Product; 2], queries: &[Query]) -> Result<Option<Finding>> {
        let (mut open, mut steps) = (queries.to_vec(), self.budget(tuning::STEPS_OF_A_LONG_PROBE));
        while self.whole.is_none() && !open.is_empty() {
            // A query that holds may have no end, so two take turns.
            let budget = match self.next_attempt {
                _ if open.len() > 1 => Budget::Steps(steps),
                Some(steps) => Budget::BeyondLinear(steps),
                None => Budget::Unlimited,
            };
            for query in std::mem::take(&mut open) {
                match self.on_demand.refute(
                    products,
                    query.on_demand(),
                    Goal::AnyFailure,
                    budget,
                    self.limits,
                )? {
                    Outcome::Holds => {}
                    Outcome::Fails(finding) => return Ok(Some(*finding)),
                    Outcome::OverBudget => open.push(query),
                }
            }
            if !open.is_empty() {
                self.try_whole_graphs(self.limits)?;
            }
            steps = steps.max(1).saturating_mul(tuning::GROWTH_OF_BUDGETS);
        }
        Ok(None)
    }

    /// Prepares for questions about single products alone, which skip the search for failing ones.
    pub fn prepare_for(&mut self, query: Query) -> Result<()> {
        query.check_actions(self.vocabularies())?;
        match self.whole {
            Some(_) => Ok(()),
            None if query.relation.is_game() => self.require_whole_graphs(self.limits),
            None => self.try_whole_graphs(self.limits),
        }
    }

    /// `found`, which no search has found, with its product and the source lines of both sides.
    pub fn locate(&self, found: Counterexample, products: [&Product; 2]) -> Result<Counterexample> {
        let along = |side: usize| {
            explore_along(
                self.on_demand.models[side],
                products[side],
                &found.trace,
                found.relation,
                self.limits,
            )
        };
        let grounds = match &self.whole {
            Some(whole) => Grounds::whole(whole.graphs.clone()),
            None => Grounds::of_trace([along(0)?, along(1)?]),
        };
        Ok(grounds.locate(found, products))
    }
}
