//! The second search, in one product of each model, and the counterexample that it gives.

use super::Pair;
use super::on_demand::Outcome;
use crate::features::Product;
use crate::refine::evidence::Grounds;
use crate::refine::evidence::finding::{Finding, explore_along};
use crate::refine::query::Query;
use crate::refine::search::decorated::Goal;
use crate::refine::search::on_demand::Budget;
use crate::refine::symbolic;
use crate::refine::{Counterexample, Evidence};
use crate::{Error, Result, tuning};

impl Pair<'_> {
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
        // A wrong output is one more step after the trace.
        let has_output = |found: &Counterexample| matches!(found.evidence, Evidence::Output { .. });
        let shortest =
            found.into_iter().min_by_key(|found| found.trace.len() + usize::from(has_output(found)));
        let shortest = shortest.map(|found| found.shortened(products, limits));
        Ok(shortest.map(|found| Counterexample { relation: queries[0].relation, is_shortest, ..found }))
    }

    /// Why there is no verdict, if the refining one of `products` can hang after a trace after which the
    /// other cannot. `names` are what people call the two models.
    pub fn hang(&mut self, products: [&Product; 2], query: Query, names: [&str; 2]) -> Result<Option<Error>> {
        let limits = self.limits;
        Ok(self.findings(products, &[query], |finding| finding.hang(names, limits))?.0.into_iter().next())
    }

    /// What `explain` makes of the shortest failure of each query, and whether all those were found. On
    /// demand, the failure that was found first follows them.
    fn findings<T>(
        &mut self,
        products: [&Product; 2],
        queries: &[Query],
        explain: impl Fn(Finding) -> Result<T>,
    ) -> Result<(Vec<T>, bool)> {
        if self.uses_diagrams(queries) {
            match symbolic::findings(self.on_demand.models, products, queries, self.limits) {
                // One product is often small enough for the search.
                Err(limit) if limit.is_limit() && !self.limits.expired() => {}
                Err(error) => return Err(error),
                Ok(None) => {}
                Ok(Some(findings)) => {
                    return Ok((findings.into_iter().map(explain).collect::<Result<_>>()?, true));
                }
            }
        }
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
                Err(limit) if limit.is_limit() && (first.is_some() || !found.is_empty()) => {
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

    /// `found`, which no search has found, with its product, its run and the source lines of both sides.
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
        Ok(grounds.locate(found, products, self.limits))
    }
}
