//! The version of the model by which results are judged, and which failures still count under it.

use std::cell::RefCell;

use hashbrown::HashMap;

use super::index::{Attempt, Index};
use crate::model::Model;
use crate::run::observation::{Observation, allows};
use crate::run::product::ProductModel;
use crate::{Limits, Result};

pub(super) struct CurrentModel<'m> {
    pub model: &'m Model,
    pub digest: String,
    pub limits: Limits,
    /// The failures that were judged again, by the position of their attempt.
    is_allowed: RefCell<HashMap<usize, bool>>,
}

impl<'m> CurrentModel<'m> {
    /// `digest` is that of `model`.
    pub fn new(model: &'m Model, digest: String, limits: Limits) -> Self {
        Self { model, digest, limits, is_allowed: RefCell::default() }
    }

    pub fn has_judged(&self, index: &Index, attempt: &Attempt) -> bool {
        index.run(attempt).header.model == self.digest
    }

    /// Whether the model has changed since `failure`, and is known to allow what the system did then.
    pub fn sets_aside(&self, index: &Index, failure: &Attempt) -> bool {
        let Some(steps) = &failure.steps else { return false };
        if self.has_judged(index, failure) {
            return false;
        }
        let mut is_allowed = self.is_allowed.borrow_mut();
        // A failure that cannot be judged again still counts.
        *is_allowed
            .entry(failure.position)
            .or_insert_with(|| self.allows(index, failure, steps).unwrap_or(false))
    }

    fn allows(&self, index: &Index, failure: &Attempt, steps: &[Observation]) -> Result<bool> {
        let product = self.model.features().product(index.run(failure).header.product.iter())?;
        allows(&mut ProductModel::new(self.model, &product, &self.limits)?.walker(), steps)
    }
}
