//! From what a search in one product has found to a counterexample that is confirmed.

use std::sync::Arc;

use hashbrown::HashSet;

use super::confirm::{Observer, confirm};
use super::explain::explain;
use super::variant::{States, Variant};
use super::{Counterexample, Grounds, QUIESCENCE, hangs, unconfirmed};
use crate::features::Product;
use crate::model::{Action, ActionId, Explorer, Model, StateGraph, StateId};
use crate::refine::Relation;
use crate::refine::query::Query;
use crate::refine::search::graph::State;
use crate::refine::search::plain::Witness;
use crate::{Error, Limits, Result};

/// A failure as a search reports it.
pub(in crate::refine) struct Finding {
    pub witness: Witness,
    /// By the labels of the witness.
    pub actions: Vec<Action>,
    pub query: Query,
    /// Of the first model, then of the second.
    pub products: [Product; 2],
    pub grounds: Grounds,
}

impl Finding {
    /// The failure in the terms of its relation. Fails unless the definitions confirm it.
    pub fn counterexample(self, limits: &Limits) -> Result<Counterexample> {
        let Self { witness, actions, query, products, grounds } = self;
        let query =
            Query { reversed: query.reversed != matches!(witness, Witness::ReversedPath(_)), ..query };
        let variants = query.sides().map(|side| grounds.variant(side, &products[side]));
        let observers = variants.each_ref().map(|variant| Observer::of(variant, query.relation));
        let found = explain(&witness, &actions, observers[1]);
        confirm(&found, observers, limits)?;
        Ok(grounds.locate(Counterexample { reversed: query.reversed, ..found }, products.each_ref(), limits))
    }

    /// Why there is no verdict, if the query was about hangs. `names` are what people call the two models.
    pub fn hang(self, names: [&str; 2], limits: &Limits) -> Result<Error> {
        let Witness::Path(path) = &self.witness else { return Err(unconfirmed()) };
        let [own, other] = self.query.sides();
        let variant = self.grounds.variant(own, &self.products[own]);
        hangs::describe(
            &variant,
            &self.products[own],
            &path.trace(&self.actions),
            [names[own], names[other]],
            limits,
        )
    }
}

impl Grounds {
    pub fn whole(graphs: [StateGraph; 2]) -> Self {
        Self { graphs, are_whole: true, runs: [None, None] }
    }

    /// For graphs that were explored along a trace.
    pub fn of_trace(graphs: [StateGraph; 2]) -> Self {
        Self { are_whole: false, ..Self::whole(graphs) }
    }

    /// For graphs of which one was explored along a trace, and that of `side` at least in `states`.
    pub fn of_run(graphs: [StateGraph; 2], side: usize, states: &[State]) -> Self {
        let mut grounds = Self::of_trace(graphs);
        grounds.runs[side] = Some(HashSet::from_iter(states.iter().copied().map(StateId)));
        grounds
    }

    fn variant(&self, side: usize, product: &Product) -> Variant<'_> {
        Variant::new(&self.graphs[side], product).within(self.runs[side].as_ref())
    }

    /// `found` with its product, its run and its source lines, if these are the products of the two sides.
    pub fn locate(self, found: Counterexample, products: [&Product; 2], limits: &Limits) -> Counterexample {
        let sides = if found.reversed { [1, 0] } else { [0, 1] };
        let variants = sides.map(|side| self.variant(side, products[side]));
        let observers = variants.each_ref().map(|variant| Observer::of(variant, found.relation));
        let found = found.located(observers, limits);
        Counterexample { product: Some(products[0].clone()), grounds: Some(Arc::new(self)), ..found }
    }
}

/// The part of `model` in which every state is expanded that `product` can be in along `trace`.
pub(in crate::refine) fn explore_along(
    model: &Model,
    product: &Product,
    trace: &[Action],
    relation: Relation,
    limits: &Limits,
) -> Result<StateGraph> {
    let mut explorer = Explorer::of_product(model, product, limits)?;
    let mut states = States::from([explorer.graph().initial()]);
    // Quiescence is no transition, and only leaves fewer states.
    let actions = trace.iter().filter(|action| !relation.sees_quiescence() || action.label() != QUIESCENCE);
    for next in actions.map(Some).chain([None]) {
        let (mut stack, mut targets) = (Vec::from_iter(states.iter().copied()), States::new());
        while let Some(state) = stack.pop() {
            let graph = explorer.expand(state)?;
            for step in graph.outgoing(state).filter(|&step| product.satisfies(graph.guard(step))) {
                if Some(graph.action(step.action)) == next {
                    targets.insert(step.target);
                }
                if step.action == ActionId::TAU && relation.is_weak() && states.insert(step.target) {
                    stack.push(step.target);
                }
            }
        }
        states = targets;
    }
    Ok(explorer.into_part())
}
