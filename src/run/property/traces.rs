//! A model's traces against a property: all short ones in order of length, then random long ones.

use std::collections::VecDeque;

use super::{Breach, Search};
use crate::Result;
use crate::features::Product;
use crate::model::ActionId;
use crate::run::oracle::{NodeId, Oracle, QUIESCENCE};
use crate::run::{Outcome, Verdict};
use crate::suite::{Ending, Test};

/// The most steps of a random trace.
const LONGEST: usize = 100;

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
            let breaks = |trace: &[ActionId]| {
                !property(
                    product,
                    &Vec::from_iter(trace.iter().map(|&action| self.model.action(action).label())),
                )
            };
            let mut search = TraceSearch { oracle: Oracle::new(self.model, product, &self.limits), breaks };
            let known = larger.iter().flat_map(|breach| &breach.test).flat_map(Test::actions);
            let known: Trace = known.filter_map(|action| self.model.action_id(action)).collect();
            let found = match search.in_order(self.steps)? {
                Some(shortest) => Some(shortest),
                None if search.is_breach(&known)? => Some(search.shrunk(known)?),
                None => {
                    search.at_random(self.steps, self.seed)?.map(|trace| search.shrunk(trace)).transpose()?
                }
            };
            self.limits.check()?;
            Ok(found.map(|trace| {
                let test =
                    Test::new(trace.into_iter().map(|action| search.oracle.step(action)), Ending::Open);
                let outcome =
                    Outcome::new(&test.id, Verdict::Failed, Some("the property does not hold".into()));
                Breach { product: product.clone(), test: Some(test), outcome }
            }))
        })
    }
}

struct TraceSearch<'a, F> {
    oracle: Oracle<'a>,
    breaks: F,
}

impl<F: FnMut(&[ActionId]) -> bool> TraceSearch<'_, F> {
    fn options(&self, node: NodeId) -> Vec<ActionId> {
        self.oracle
            .node(node)
            .edges
            .iter()
            .map(|edge| edge.0)
            .filter(|&action| action != QUIESCENCE)
            .collect()
    }

    fn in_order(&mut self, most: usize) -> Result<Option<Trace>> {
        let (mut queue, mut listed) = (VecDeque::from([(Trace::new(), NodeId::START)]), 1);
        while let Some((trace, node)) = queue.pop_front() {
            if (self.breaks)(&trace) {
                return Ok(Some(trace));
            }
            for action in self.options(node).into_iter().take(most - listed) {
                queue.extend(
                    self.oracle.after(node, action)?.map(|next| ([&trace[..], &[action]].concat(), next)),
                );
                listed += 1;
            }
        }
        Ok(None)
    }

    fn at_random(&mut self, steps: usize, seed: u64) -> Result<Option<Trace>> {
        let (mut random, mut trace, mut node) = (fastrand::Rng::with_seed(seed), Trace::new(), NodeId::START);
        for _ in 0..steps {
            let Some(action) = random.choice(self.options(node)).filter(|_| trace.len() < LONGEST) else {
                (trace, node) = (Trace::new(), NodeId::START);
                continue;
            };
            node = self.oracle.after(node, action)?.unwrap_or(node);
            trace.push(action);
            if (self.breaks)(&trace) {
                return Ok(Some(trace));
            }
        }
        Ok(None)
    }

    fn is_breach(&mut self, trace: &[ActionId]) -> Result<bool> {
        let mut node = NodeId::START;
        for &action in trace {
            let Some(next) = self.oracle.after(node, action)? else { return Ok(false) };
            node = next;
        }
        Ok((self.breaks)(trace))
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
