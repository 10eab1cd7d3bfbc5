//! The orders in which the outputs of a test can come.
//!
//! A *burst* is a run of outputs in a trace, with no other step between them. The system may give them in
//! any order that the model allows.
//!
//! The invariant: two beginnings of a burst lead to the same [`Point`] exactly if they owe the same outputs
//! and leave the model in the same states. Nothing else bears on what may follow. So the n! orders of n
//! independent outputs share 2^n points.

use std::hash::Hash;
use std::ops::Range;

use hashbrown::HashMap;

use crate::model::walker::{Move, Reading, StateSet, Walker};
use crate::model::{ActionId, ActionKind, StateGraph};
use crate::suite::script::{Script, is_output};
use crate::suite::{Step, Test};
use crate::{ErrorKind, Limit, Result};

/// The moves of a burst that have come ahead of one that is still owed, by their places in the trace and in
/// order. With the number of moves that are `done`, that tells which are owed.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Early(Vec<usize>);

impl Early {
    pub const NONE: &'static Self = &Self(Vec::new());

    pub fn first_owed(&self, done: usize) -> usize {
        done - self.0.len()
    }

    /// The place of the first move of the burst that is `output`, and is still owed.
    pub fn owed(&self, graph: &StateGraph, moves: &[Move], done: usize, output: ActionId) -> Option<usize> {
        let mut rest = (self.first_owed(done)..moves.len()).take_while(|&at| is_output(graph, moves[at]));
        rest.find(|at| moves[*at] == Some(output) && self.0.binary_search(at).is_err())
    }

    /// What is early once the owed move at `place` has come too.
    pub fn after(&self, done: usize, place: usize) -> Self {
        let mut come = self.0.clone();
        come.insert(come.partition_point(|&at| at < place), place);
        let in_turn = come.iter().zip(self.first_owed(done)..).take_while(|&(&at, due)| at == due).count();
        Self(come.split_off(in_turn))
    }
}

/// All ways in which the model can begin one burst, whether or not it can then complete it.
pub(crate) struct Orders<S> {
    /// The places of its moves in the trace.
    pub burst: Range<usize>,
    /// The first is the start. Their order depends only on the test and on what the model can do.
    pub points: Vec<Point<S>>,
}

/// Where some outputs of a burst have led.
pub(crate) struct Point<S> {
    /// The moves since the start of the trace.
    pub done: usize,
    pub states: StateSet<S>,
    /// The owed outputs that can come next, each with the point that it leads to.
    pub next: Vec<(ActionId, usize)>,
}

impl<S> Orders<S> {
    /// The points at which some output is still owed. They come before all others.
    pub fn owing(&self) -> impl Iterator<Item = &Point<S>> {
        self.points.iter().take_while(|point| point.done < self.burst.end)
    }
}

impl Test {
    /// Whether two different outputs follow one another. Only then can a model allow another order.
    pub(crate) fn has_burst(&self) -> bool {
        let is_output = |step: &Step| step.action().is_some_and(|action| action.kind() == ActionKind::Output);
        self.trace.windows(2).any(|pair| pair.iter().all(is_output) && pair[0] != pair[1])
    }
}

/// The bursts among `moves` that have two different outputs.
pub(crate) fn bursts(graph: &StateGraph, moves: &[Move]) -> Vec<Range<usize>> {
    let (mut bursts, mut start) = (Vec::new(), 0);
    for run in moves.chunk_by(|&one, &next| is_output(graph, one) && is_output(graph, next)) {
        if run.iter().any(|&next| next != run[0]) {
            bursts.push(start..start + run.len());
        }
        start += run.len();
    }
    bursts
}

impl<R: Reading<Set: Hash>> Walker<'_, '_, R> {
    /// The orders of a `burst` of `moves` that begins in `start`, unless there is just the test's own.
    pub(crate) fn orders(
        &mut self,
        moves: &[Move],
        burst: Range<usize>,
        start: StateSet<R::Set>,
    ) -> Result<Option<Orders<R::Set>>> {
        let mut points = vec![Point { done: burst.start, states: start, next: Vec::new() }];
        let (mut layer, mut has_others) = (vec![(0, Early::default())], false);
        for done in burst.clone() {
            let mut known = HashMap::new();
            for (source, early) in std::mem::take(&mut layer) {
                self.explorer.limits().tick(source)?;
                let outputs = self.responses(&points[source].states)?.into_keys().flatten();
                let place = |output| Some((early.owed(self.graph(), moves, done, output)?, output));
                let mut owed = Vec::from_iter(outputs.filter_map(place));
                owed.sort_unstable();
                for (place, output) in owed {
                    has_others |= place != early.first_owed(done);
                    let key = (early.after(done, place), self.after(&points[source].states, Some(output))?);
                    let target = *known.entry(key).or_insert_with_key(|(early, states)| {
                        layer.push((points.len(), early.clone()));
                        points.push(Point { done: done + 1, states: states.clone(), next: Vec::new() });
                        points.len() - 1
                    });
                    points[source].next.push((output, target));
                }
                Limit::Orders.check(points.len().saturating_sub(burst.len()))?;
            }
        }
        Ok(has_others.then_some(Orders { burst, points }))
    }

    /// As [`Self::follow`], and then shows `visit` each point of another order at which an output is owed.
    /// Gives the bursts that have other orders, or `None` if those are too many to go through.
    pub(crate) fn follow_every_order(
        &mut self,
        script: &Script,
        products: R::Set,
        mut visit: impl FnMut(&StateGraph, usize, &StateSet<R::Set>),
    ) -> Result<Option<Vec<Orders<R::Set>>>> {
        let (bursts, mut starts) = (bursts(self.graph(), &script.moves), Vec::new());
        self.follow(script, products, |graph, done, states| {
            if bursts.get(starts.len()).is_some_and(|burst| burst.start == done) {
                starts.push(states.clone());
            }
            visit(graph, done, states);
        })?;
        let mut all = Vec::new();
        for (burst, start) in bursts.into_iter().zip(starts) {
            match self.orders(&script.moves, burst, start) {
                Ok(orders) => all.extend(orders),
                Err(error) if error.kind() == ErrorKind::Limit(Limit::Orders) => return Ok(None),
                Err(error) => return Err(error),
            }
        }
        for point in all.iter().flat_map(Orders::owing) {
            visit(self.graph(), point.done, &point.states);
        }
        Ok(Some(all))
    }

    /// Whether some of `products` can give the outputs of `script` in another order, or begin to.
    pub(crate) fn has_other_orders(&mut self, script: &Script, products: R::Set) -> Result<bool> {
        if bursts(self.graph(), &script.moves).is_empty() {
            return Ok(false);
        }
        Ok(self.follow_every_order(script, products, |_, _, _| {})?.is_none_or(|all| !all.is_empty()))
    }

    /// Those products of `one` that can be in just the same states in `other`.
    pub(crate) fn agreeing(&mut self, one: &StateSet<R::Set>, other: &StateSet<R::Set>) -> Result<R::Set> {
        let mut agreeing = self.products(one)?;
        for (own, theirs) in [(one, other), (other, one)] {
            for (state, products) in own.iter() {
                let alone = self.reading.minus(products, theirs.get(state).unwrap_or(R::NONE))?;
                agreeing = self.reading.minus(agreeing, alone)?;
            }
        }
        Ok(agreeing)
    }
}
