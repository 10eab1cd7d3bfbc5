//! Which failures still count once the model has changed.

use std::cell::RefCell;

use hashbrown::HashMap;

use super::index::{Attempt, Index};
use crate::Limits;
use crate::model::Model;
use crate::run::oracle::Oracle;

/// Judges the failures in one store again, each once, by the present model.
pub(super) struct Failures<'a> {
    model: &'a Model,
    /// By the position of the attempt.
    is_allowed: RefCell<HashMap<usize, bool>>,
}

impl<'a> Failures<'a> {
    pub fn new(model: &'a Model) -> Self {
        Self { model, is_allowed: RefCell::default() }
    }

    /// Whether the steps of `failure` were stored, and the model is known to allow them on its product.
    pub fn is_allowed(&self, index: &Index, failure: &Attempt) -> bool {
        let Some(steps) = &failure.steps else { return false };
        *self.is_allowed.borrow_mut().entry(failure.position).or_insert_with(|| {
            let product = self.model.features().product(index.run(failure).header.product.iter());
            let allowed = product
                .and_then(|product| Oracle::new(self.model, &product, &Limits::default()).allows(steps));
            allowed.unwrap_or(false)
        })
    }
}
