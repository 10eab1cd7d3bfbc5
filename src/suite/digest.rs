//! Digests of content, which line endings, comments and the spelling of actions do not change.

use either::Either;
use sha2::{Digest as _, Sha256};

use crate::features::feature_model::Rule;
use crate::features::{Expr, FeatureModel, Product};
use crate::model::{Action, Model};

/// A SHA-256 over numbers, texts and lists, framed so that no two sequences of them run together.
#[derive(Default)]
pub(crate) struct Digest(Sha256);

impl Digest {
    pub fn number(&mut self, number: usize) {
        self.0.update((number as u64).to_le_bytes());
    }

    pub fn text(&mut self, text: &str) {
        self.number(text.len());
        self.0.update(text);
    }

    pub fn texts(&mut self, texts: impl IntoIterator<Item = impl AsRef<str>>) {
        texts.into_iter().for_each(|text| self.text(text.as_ref()));
        self.0.update(u64::MAX.to_le_bytes());
    }

    /// The digest in hexadecimal.
    pub fn finish(self) -> String {
        let digits = self.0.finalize().into_iter().flat_map(|byte| [byte >> 4, byte & 15]);
        digits.filter_map(|digit| char::from_digit(digit.into(), 16)).collect()
    }
}

impl std::io::Write for Digest {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        self.0.update(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

/// The names and the features of the products, in their order.
pub(crate) fn of_products(products: &[Product]) -> String {
    let mut digest = Digest::default();
    for product in products {
        digest.texts(product.name());
        digest.texts(product.features());
    }
    digest.finish()
}

pub(crate) fn of_condition(condition: &Expr) -> String {
    let mut digest = Digest::default();
    digest.text(&condition.to_string());
    digest.finish()
}

/// The behaviour of a model, with its guards as written. The names of the states play no part.
pub(crate) fn of_model(model: &Model) -> String {
    let mut digest = Digest::default();
    match model.essentials() {
        Either::Left(graph) => {
            digest.texts(graph.actions().iter().map(Action::key));
            digest.texts(graph.guards().iter().map(ToString::to_string));
            digest.number(graph.initial().index());
            for step in graph.transitions() {
                let numbers = [step.source.0, step.action.0, step.target.0, step.guard.0];
                digest.0.update(numbers.map(u32::to_le_bytes).as_flattened());
            }
        }
        Either::Right(texts) => digest.texts(texts),
    }
    digest.finish()
}

/// What a file says beyond [`of_model`]: the guards of its written transitions, and what tests verify in
/// each state.
pub(crate) fn of_written(model: &Model) -> Option<String> {
    let (outline, mut digest) = (model.outline.as_ref()?, Digest::default());
    for written in &outline.transitions {
        digest.texts([written.action.clone(), written.guard.to_string(), written.presence.to_string()]);
    }
    for check in &outline.checks {
        digest.texts(check);
    }
    Some(digest.finish())
}

/// A model as it is written, together with its feature model.
pub(crate) fn of_version(model: &Model) -> String {
    let mut digest = Digest::default();
    digest.texts([of_model(model), of_features(model.features())]);
    digest.texts(of_written(model));
    digest.finish()
}

/// The features, their tree and the constraints.
pub(crate) fn of_features(model: &FeatureModel) -> String {
    let mut digest = Digest::default();
    digest.texts(model.names());
    for feature in model.features() {
        digest.number(feature.parent.map_or(0, |parent| parent.index() + 1));
    }
    for constraint in &model.constraints {
        if let Rule::Group { members, .. } = &constraint.rule {
            digest.texts(members.iter().map(|&member| model.name(member)));
        }
        digest.text(&model.describe(&constraint.rule));
    }
    digest.finish()
}
