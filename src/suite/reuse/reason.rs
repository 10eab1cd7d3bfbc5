//! Why a test or its result does not carry over, down to the feature or the transition.

use std::sync::Arc;

use super::footprint::written_features;
use crate::features::FeatureId;
use crate::model::{ActionId, GuardId, Model, OriginId, Transition};
use crate::suite::script::{Script, is_spontaneous};
use crate::suite::view::View;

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

/// The transitions whose absence or presence keeps `view` from showing the script. If `other`
/// shows it, they are ones that it treats otherwise.
pub(super) fn culprits(view: &View, other: Option<&View>, script: &Script) -> Vec<Transition> {
    let (model, mut last) = (view.model, (0, Vec::new()));
    view.walk(script, |done, states| last = (done, states.to_vec()));
    let (done, states) = last;
    let stands_in_the_way = |step: &Transition| match script.moves.get(done) {
        Some(&Some(next)) => !view.follows(*step) && [next, ActionId::TAU].contains(&step.action),
        Some(None) => view.blocks(*step) && is_spontaneous(model, step.action),
        None if script.end.forbids(step.action) => view.blocks(*step),
        None => !view.follows(*step) && script.end.demands().contains(&step.action),
    };
    let mut steps: Vec<_> =
        states.iter().flat_map(|&state| model.outgoing(state)).filter(stands_in_the_way).collect();
    let is_telling = |step: Transition| match other {
        Some(other) => view.follows(step) != other.follows(step) || view.blocks(step) != other.blocks(step),
        None => step.guard != GuardId::TRUE,
    };
    steps.retain(|&step| is_telling(step));
    if steps.is_empty() {
        // The run that would have shown it was cut off earlier: a step is missing, or spoils a quiescence.
        view.meet(script, |step| steps.extend(is_telling(step).then_some(step)));
        if other.is_none() || steps.iter().any(|&step| !view.follows(step)) {
            steps.retain(|&step| !view.follows(step));
        }
        steps.reverse();
    }
    steps
}

/// Some written transitions that the script can meet, and whose guards name one of `features`.
pub(super) fn naming(view: &View, script: &Script, features: &[FeatureId]) -> Vec<OriginId> {
    let (model, mut steps) = (view.model, Vec::new());
    let is_named = |name: &Arc<str>| features.iter().any(|&feature| model.features().name(feature) == name);
    view.meet(script, |step| {
        if steps.len() < SHOWN && !steps.contains(&step) && model.guard(step).features().any(is_named) {
            steps.push(step);
        }
    });
    let written = view.meet_written(script).into_iter();
    let written = written.filter(|&origin| written_features(model, origin).any(|it| features.contains(&it)));
    steps.iter().flat_map(|step| model.origins(step.id)).chain(written).collect()
}

/// The first few distinct `origins`, as they were written.
pub(super) fn written(model: &Model, origins: &[OriginId]) -> Vec<String> {
    let mut shown = Vec::new();
    for origin in origins {
        if shown.len() < SHOWN && !shown.contains(origin) {
            shown.push(*origin);
        }
    }
    let written = shown.into_iter().map(|origin| (model.location(origin), model.as_written(origin)));
    written.map(|(place, written)| format!("{place}: {}", written.show())).collect()
}
