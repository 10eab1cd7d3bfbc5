//! Why a test or its result does not carry over, down to the feature or the transition.

use std::sync::Arc;

use crate::Result;
use crate::features::{Expr, FeatureId, Product};
use crate::model::walker::{ProductWalker, Reading, Walker};
use crate::model::{ActionId, GuardId, OriginId, StateGraph, Transition};
use crate::suite::script::{Script, is_spontaneous};
use crate::suite::walk::written_features;

/// The most transitions that one reason names.
const SHOWN: usize = 3;

/// What keeps a test, or its result, from carrying over.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Cause {
    /// The test does not apply to the product that it would come from.
    NotInSource,
    /// It does not apply to the product that it would go to.
    NotInTarget,
    /// It applies to neither.
    NotInEither,
    /// It applies to both, but not to all that lie between them.
    NotMust,
    /// The user forbids reusing its results.
    Forbidden,
    /// It belongs to another runner, so the model says nothing about it.
    External,
    /// The products differ in a sensitive feature.
    Sensitive,
    /// They differ in its footprint.
    Footprint,
    /// The implementation can give it other verdicts.
    Verdicts,
}

/// A test whose result does not carry over.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Blocked {
    /// The test's id.
    pub test: Arc<str>,
    /// What kind of thing prevents it.
    pub cause: Cause,
    /// The same in words.
    pub reason: String,
    /// The features that prevent it.
    pub features: Vec<Arc<str>>,
    /// Some of the transitions that prevent it, each after its place in the model.
    pub transitions: Vec<String>,
}

impl Cause {
    /// Whether the test itself still carries over, and must be run again.
    pub fn keeps_case(self) -> bool {
        !matches!(self, Self::NotInSource | Self::NotInTarget | Self::NotInEither | Self::NotMust)
    }
}

/// The transitions whose absence or presence keeps `walker` from showing `script`. If the `other` product
/// shows it, they are ones that it treats otherwise.
pub(super) fn obstructing<R: Reading<Set = bool>>(
    walker: &mut Walker<R>,
    other: Option<&Product>,
    script: &Script,
) -> Result<Vec<Transition>> {
    let (mut moves_made, mut last_states, mut met) = (0, Vec::new(), Vec::new());
    walker.follow(script, true, |graph, done, states| {
        (moves_made, last_states) = (done, states.states().collect());
        for state in states.states() {
            script.met(graph, done, state, &mut |step| met.push(step));
        }
    })?;
    let (graph, reading) = (walker.graph(), &walker.reading);
    let is_in_the_way = |step: Transition| match script.moves.get(moves_made) {
        Some(&Some(next)) => !reading.follows(step) && [next, ActionId::TAU].contains(&step.action),
        Some(None) => reading.blocks(step) && is_spontaneous(graph, step.action),
        None if script.end.forbids(step.action) => reading.blocks(step),
        None => !reading.follows(step) && script.end.demands().contains(&step.action),
    };
    let makes_a_difference = |step: Transition| match other {
        Some(other) => {
            let other_has_it = other.satisfies(graph.guard(step));
            reading.follows(step) != other_has_it || reading.blocks(step) != other_has_it
        }
        None => step.guard != GuardId::TRUE,
    };
    let last_steps = last_states.iter().flat_map(|&state| graph.outgoing(state));
    let steps = Vec::from_iter(last_steps.filter(|&step| is_in_the_way(step) && makes_a_difference(step)));
    if !steps.is_empty() {
        return Ok(steps);
    }
    // The run that would have shown it was cut off earlier: a step is missing, or rules out a quiescence.
    met.retain(|&step| makes_a_difference(step));
    if other.is_none() || met.iter().any(|&step| !reading.follows(step)) {
        met.retain(|&step| !reading.follows(step));
    }
    met.reverse();
    Ok(met)
}

/// Some written transitions that `script` can meet, and that put one of `features` in its footprint.
pub(super) fn naming(
    walker: &mut ProductWalker,
    script: &Script,
    features: &[FeatureId],
) -> Result<Vec<OriginId>> {
    let (mut steps, mut written) = (Vec::new(), std::collections::BTreeSet::new());
    walker.follow_every_order(script, true, |graph, done, states| {
        let names_one = |condition: &Expr| {
            condition.features().any(|name| features.iter().any(|&id| graph.features().name(id) == name))
        };
        for state in states.states() {
            script.met(graph, done, state, &mut |step| {
                if steps.len() < SHOWN && !steps.contains(&step) && names_one(graph.guard(step)) {
                    steps.push(step);
                }
                if graph.model().outline.is_some() {
                    written.extend(graph.origins(step.id));
                }
            });
            written.extend(script.met_as_written(graph, done, state));
        }
    })?;
    let graph = walker.graph();
    written.retain(|&origin| written_features(graph.model(), origin).any(|it| features.contains(&it)));
    // Of the components in a joint step, those come first whose own lines name a feature.
    let mut origins = Vec::from_iter(steps.iter().flat_map(|step| graph.origins(step.id)));
    origins.sort_by_key(|origin| !written.contains(origin));
    origins.extend(written);
    Ok(origins)
}

/// The first few distinct `origins`, each after its place.
pub(super) fn as_written(graph: &StateGraph, origins: &[OriginId]) -> Vec<String> {
    let mut shown = Vec::new();
    for &origin in origins {
        if shown.len() < SHOWN && !shown.contains(&origin) {
            shown.push(origin);
        }
    }
    shown.into_iter().map(|it| format!("{}: {}", graph.location(it), graph.as_written(it).show())).collect()
}
