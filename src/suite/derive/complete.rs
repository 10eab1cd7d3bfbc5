//! Turning the tests of a complete suite into a derived one.

use super::{Derived, Deriver};
use crate::features::Scope;
use crate::model::Model;
use crate::{Error, Limits, Result};

impl Deriver {
    pub(super) fn derive_complete(&self, _: &Model, _: &Scope, _: &Limits) -> Result<Derived> {
        Err(Error::input("complete suites cannot be derived yet"))
    }

    pub(super) fn require_no_extra_states(&self) -> Result<()> {
        if self.extra_states == 0 {
            Ok(())
        } else {
            Err(Error::input("extra states are only for complete suites"))
        }
    }
}
