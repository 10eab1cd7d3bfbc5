//! A model's traces against a property: all short ones in order of length, then random long ones.

use std::collections::VecDeque;

use super::{Breach, Search};
use crate::features::Product;
use crate::model::ActionId;
use crate::run::oracle::{NodeId, Oracle};
use crate::run::product::ProductModel;
use crate::run::{Outcome, Verdict};
use crate::suite::{Ending, Test};
use crate::{Result, tuning};

type Trace = Vec<ActionId>;

impl Search<'_> {
    /// Looks for a trace of visible actions, by their labels, that does not satisfy `property`.
    /// The one that it gives is a shortest one, unless the steps do not suffice to list all that
    /// are shorter; then no stretch can be cut out of it.
    ///
    /// # Errors
    /// If no product satisfies the condition, or a limit is reached.
    pub fn traces(&self, mut property: impl FnMut(&Product, &[&str]) -> bool) -> Result<Option<Breach>> {
        self.smallest(|product, larger| {
            let oracle = Oracle::new(ProductModel::new(self.model, product, &self.limits)?)?;
            let mut search = TraceSearch { oracle, holds: |trace: &[&str]| property(product, trace) };
            let known = search.trace_of(larger.and_then(|breach| breach.test.as_ref()));
            let found = if let Some(shortest) = search.in_order(self.steps)? {
                Some(shortest)
            } else if search.is_breach(&known)? {
                Some(search.shrunk(known)?)
            } else if let Some(trace) = search.at_random(self.steps, self.seed)? {
                Some(search.shrunk(trace)?)
            } else {
                None
            };
            self.limits.check()?;
            let Some(trace) = found else { return Ok(None) };
            let test =
                Test::new(trace.into_iter().map(|action| search.oracle.step(Some(action))), Ending::Open);
            let outcome = Outcome::new(&test.id, Verdict::Failed, Some("the property does not hold".into()));
            Ok(Some(Breach { product: product.clone(), test: Some(test), outcome }))
        })
    }
}

struct TraceSearch<'a, F> {
    oracle: Oracle<'a>,
    /// The property, for this product.
    holds: F,
}

impl<F: FnMut(&[&str]) -> bool> TraceSearch<'_, F> {
    fn trace_of(&mut self, test: Option<&Test>) -> Trace {
        let Some(test) = test else { return Trace::new() };
        let explorer = self.oracle.product.walker().explorer;
        test.actions().filter_map(|action| explorer.action_id(action)).collect()
    }

    fn actions_at(&self, node: NodeId) -> Vec<ActionId> {
        self.oracle.node(node).moves().flatten().collect()
    }

    fn violates(&mut self, trace: &[ActionId]) -> bool {
        let graph = self.oracle.graph();
        !(self.holds)(&Vec::from_iter(trace.iter().map(|&action| graph.action(action).label())))
    }

    /// The first that violates the property among the `most` shortest traces.
    fn in_order(&mut self, most: usize) -> Result<Option<Trace>> {
        let (mut queue, mut listed) = (VecDeque::from([(Trace::new(), NodeId::START)]), 1);
        while let Some((trace, node)) = queue.pop_front() {
            if self.violates(&trace) {
                return Ok(Some(trace));
            }
            for action in self.actions_at(node).into_iter().take(most - listed) {
                if let Some(next) = self.oracle.after(node, Some(action))? {
                    queue.push_back(([&trace[..], &[action]].concat(), next));
                    listed += 1;
                }
            }
        }
        Ok(None)
    }

    fn at_random(&mut self, steps: usize, seed: u64) -> Result<Option<Trace>> {
        let (mut random, mut trace, mut node) = (fastrand::Rng::with_seed(seed), Trace::new(), NodeId::START);
        for _ in 0..steps {
            match random.choice(self.actions_at(node)) {
                Some(action) if trace.len() < tuning::LONGEST_RANDOM_TRACE => {
                    node = self.oracle.after(node, Some(action))?.unwrap_or(node);
                    trace.push(action);
                    if self.violates(&trace) {
                        return Ok(Some(trace));
                    }
                }
                _ => {
                    node = self.oracle.restart_if_large(NodeId::START)?;
                    trace.clear();
                }
            }
        }
        Ok(None)
    }

    /// Whether `trace` is one of the product's, and violates the property.
    fn is_breach(&mut self, trace: &[ActionId]) -> Result<bool> {
        let mut node = self.oracle.restart_if_large(NodeId::START)?;
        for &action in trace {
            let Some(next) = self.oracle.after(node, Some(action))? else { return Ok(false) };
            node = next;
        }
        Ok(self.violates(trace))
    }

    fn shrunk(&mut self, mut trace: Trace) -> Result<Trace> {
        'cut: loop {
            for size in (1..=trace.len()).rev() {
                for from in 0..=trace.len() - size {
                    let shorter = [&trace[..from], &trace[from + size..]].concat();
                    if self.is_breach(&shorter)? {
                        trace = shorter;
                        continue 'cut;
                    }
                }
            }
            return Ok(trace);
        }
    }
}
