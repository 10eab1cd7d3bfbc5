//! A test, with all of the model that its verdict depends on.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use super::record::{Subject, short};
use crate::features::FeatureId;
use crate::model::{Model, Transition};
use crate::suite::Test;
use crate::suite::digest::Digest;
use crate::suite::script::Script;
use crate::suite::view::View;

/// Makes the subjects of one model's tests, in any product.
pub(super) struct Subjects<'a> {
    pub model: &'a Model,
    /// Each guard's text and features, once a test has met it.
    guards: Vec<OnceLock<(String, Vec<FeatureId>)>>,
}

impl<'a> Subjects<'a> {
    pub fn new(model: &'a Model) -> Self {
        Self { model, guards: vec![OnceLock::new(); model.guards.len()] }
    }

    /// Its digest of the model has, for each state that the test can be in, the actions and guards
    /// that it can meet there. Names and order play no part.
    pub fn of(&self, view: &View, test: &Test) -> Subject {
        let (model, script) = (self.model, Script::new(test, self.model));
        let (mut digest, mut footprint) = (Digest::default(), BTreeSet::new());
        view.walk(&script, |done, states| {
            let met = |&state: &_| {
                let mut steps = BTreeSet::new();
                script.met(model, done, state, &mut |step| {
                    let (guard, features) = self.guard(step);
                    footprint.extend(features.iter().copied());
                    steps.insert([model.action(step.action).key(), guard]);
                });
                steps
            };
            let layer: BTreeSet<_> = states.iter().map(met).collect();
            digest.number(layer.len());
            layer.iter().for_each(|state| digest.texts(state.iter().flatten()));
        });
        let names = footprint.into_iter().map(|id| model.features().name(id).clone());
        Subject {
            id: test.id.clone(),
            content: short(&test.digest()).into(),
            model: short(&digest.finish()).into(),
            footprint: test.external.is_none().then(|| names.collect()),
        }
    }

    fn guard(&self, step: Transition) -> &(String, Vec<FeatureId>) {
        self.guards[step.guard.index()].get_or_init(|| {
            let (guard, features) = (self.model.guard(step), self.model.features());
            (guard.to_string(), guard.features().filter_map(|name| features.id(name)).collect())
        })
    }
}
