//! Fault simulation of a test whose outputs may come in any order, as its procedure allows.

use super::simulation::{Branch, Simulation};
use crate::features::Set;
use crate::model::walker::Move;
use crate::suite::procedure::Orders;
use crate::suite::script::Script;
use crate::{Limit, Result};

impl Simulation<'_, '_> {
    /// Runs `script` in `products`, to which it applies.
    pub(super) fn run_in_any_order(&mut self, script: &Script, products: Set) -> Result<()> {
        let bursts = self.automaton.walker(None).follow_every_order(script, products, |_, _, _| {})?;
        let mut bursts = bursts.ok_or_else(|| Limit::Orders.reached())?.into_iter().peekable();
        let (mut branches, mut done) = (vec![Branch::start(products)], 0);
        while let Some(&next) = script.moves.get(done) {
            (branches, done) = match bursts.next_if(|orders| orders.burst.start == done) {
                Some(orders) => (self.burst(branches, &orders, &script.moves)?, orders.burst.end),
                None => (self.advance_all(branches, next)?, done + 1),
            };
        }
        self.finish(branches, script)
    }

    /// Observes a burst of `moves` in all its `orders`. The test goes on where they lead to the same states as the
    /// written one.
    fn burst(&mut self, branches: Vec<Branch>, orders: &Orders<Set>, moves: &[Move]) -> Result<Vec<Branch>> {
        let (mut walker, mut written) = (self.automaton.walker(None), orders.points[0].states.clone());
        for &next in &moves[orders.burst.clone()] {
            written = walker.after(&written, next)?;
        }
        let (mut arriving, mut going_on) = (vec![Vec::new(); orders.points.len()], Vec::new());
        arriving[0] = branches;
        for (at, point) in orders.points.iter().enumerate() {
            let branches = self.merged(std::mem::take(&mut arriving[at]))?;
            if point.done == orders.burst.end {
                let agreeing = self.automaton.walker(None).agreeing(&point.states, &written)?;
                for branch in branches {
                    going_on.push(branch.restricted(agreeing, self.automaton)?);
                }
                continue;
            }
            // The response is judged even where the model can give none of the owed outputs.
            for branch in &branches {
                self.observe(branch)?;
            }
            for &(output, target) in &point.next {
                arriving[target].extend(self.advance_all(branches.clone(), Some(output))?);
            }
        }
        self.merged(going_on)
    }
}
