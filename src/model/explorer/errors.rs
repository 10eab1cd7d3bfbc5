//! Steps that go wrong, such as one that takes a variable out of its range. Such a step is an error in
//! the model only if some product can take it.

use std::sync::Arc;

use super::Explorer;
use crate::features::{Scope, Space};
use crate::model::{StateGraph, StateId, TransitionId};
use crate::text::last_steps;
use crate::{Error, Limits, Result};

impl Explorer<'_> {
    /// Fails if a product in the scope can take one of the steps found so far that go wrong.
    pub(crate) fn require_no_error(&self) -> Result<()> {
        let Some(source) = self.source.as_ref().filter(|source| !source.errors.is_empty()) else {
            return Ok(());
        };
        let mut graph = self.graph.clone();
        // A selective explorer has not stored the ways to its states. The latest step is the likeliest.
        let unconnected = source.errors.iter().rev().filter(|_| self.selection.is_some());
        let unconnected = unconnected.map(|(id, _)| self.graph.transition(*id).source);
        for start in unconnected.chain([graph.initial()]).chain(source.adopted.iter().copied()) {
            if start != graph.initial() {
                Arc::make_mut(&mut graph.tables).initial = start;
            }
            if let Some(error) = first_error(&graph, &source.errors, &self.scope, &self.limits)? {
                return Err(error);
            }
        }
        Ok(())
    }
}

/// The first of `errors` whose transition a product in `scope` can take, with that product's way to it
/// from the graph's start, which may be an adopted state.
fn first_error(
    graph: &StateGraph,
    errors: &[(TransitionId, Error)],
    scope: &Scope,
    limits: &Limits,
) -> Result<Option<Error>> {
    let mut space = Space::new(graph.features(), scope, graph.guards(), limits)?;
    let products = space.scope();
    let reached = graph.reachable(&mut space, products, limits)?;
    for (id, error) in errors {
        let transition = graph.transition(*id);
        let guard = space.function(graph.guard(transition))?;
        let taking = space.and(reached[transition.source.index()], guard)?;
        let Some(product) = space.pick(taking)? else { continue };

        let mut trace = graph.traces_to(&product, &[transition.source]).concat();
        trace.push(graph.action(transition.action).clone());
        let earlier = if graph.initial() == StateId(0) { "" } else { "... " };
        let mut details = format!("\n  trace:   {earlier}{}", last_steps(&trace));
        details += &format!("\n  state:   {}", graph.describe(transition.source));
        if graph.features().len() > 0 {
            details += &format!("\n  product: {product}");
        }
        return Ok(Some(error.clone().with_message(error.message().to_owned() + &details)));
    }
    Ok(None)
}
