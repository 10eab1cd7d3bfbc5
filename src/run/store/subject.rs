//! What was attempted, with all of the model that its verdict depends on.

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use super::record::{Kind, Subject, short};
use crate::model::Model;
use crate::suite::Test;
use crate::suite::digest::Digest;
use crate::suite::script::Script;
use crate::suite::view::View;

/// What an outcome is of.
#[derive(Clone, Copy)]
pub(in crate::run) enum Attempted<'t> {
    Test(&'t Test),
    Walk {
        steps: usize,
    },
    /// Something in an imported report that is no test of the product. The outcome's id names it.
    Unmatched,
}

/// Makes the subjects of one model's tests, in any product.
pub(super) struct Subjects<'a> {
    pub model: &'a Model,
    /// Each guard's text, once a test has met it.
    guards: Vec<OnceLock<String>>,
}

impl<'a> Subjects<'a> {
    pub fn new(model: &'a Model) -> Self {
        Self { model, guards: vec![OnceLock::new(); model.guards().len()] }
    }

    /// The subject of an outcome with this `id`.
    pub fn of(&self, view: &View, attempted: Attempted, id: Arc<str>) -> Subject {
        let (kind, content) = match attempted {
            Attempted::Test(test) => return Subject { id, ..self.of_test(view, test) },
            // All walks share one history, in which a later one can replace an error.
            Attempted::Walk { steps } => (Kind::Walk(steps), "walk".into()),
            Attempted::Unmatched => (Kind::Unmatched, format!("unmatched {id}")),
        };
        Subject { id, content, model: String::new(), footprint: None, kind }
    }

    /// Its digest of the model has, for each state that the test can be in, the actions and guards
    /// that it can meet there. Names and order play no part.
    pub fn of_test(&self, view: &View, test: &Test) -> Subject {
        let (model, script) = (self.model, Script::new(test, self.model));
        let mut digest = Digest::default();
        view.walk(&script, |done, states| {
            let met = |&state: &_| {
                let mut steps = BTreeSet::new();
                script.met(model, done, state, &mut |step| {
                    let guard = self.guards[step.guard.index()].get_or_init(|| model.guard(step).to_string());
                    steps.insert([model.action(step.action).key(), guard]);
                });
                steps
            };
            let layer: BTreeSet<_> = states.iter().map(met).collect();
            digest.number(layer.len());
            layer.iter().for_each(|state| digest.texts(state.iter().flatten()));
        });
        let names = view.footprint(&script).into_iter().map(|id| model.features().name(id).clone());
        Subject {
            id: test.id.clone(),
            content: short(&test.digest()).into(),
            model: short(&digest.finish()).into(),
            footprint: test.external.is_none().then(|| names.collect()),
            kind: Kind::Test,
        }
    }
}
