//! What a suite is to cover.

use crate::features::Scope;
use crate::{Error, Result};

/// The parts of a model that tests should exercise.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Cover {
    /// Each state.
    States,
    /// Each transition, as it was written.
    #[default]
    Transitions,
    /// Each two transitions that can follow one another.
    TransitionPairs,
    /// Each transition, and each fault that a test can kill. In a given suite, a [`Mutator`](crate::suite::Mutator)
    /// counts the faults.
    Faults,
    /// All that it takes for a [`Guarantee`](crate::suite::Guarantee). Such a suite can be derived, but there is
    /// nothing to count in another.
    Complete,
}

/// The absent actions that tests should look for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Refusals {
    /// None, so a feature that is left in by mistake goes unseen.
    None,
    /// The action of each guarded transition, where its state does not enable it.
    #[default]
    Optional,
    /// In each state, every action of the model that it does not enable.
    All,
}

/// What a suite is to cover. By default: each transition and each optional refusal, in some product.
///
/// ```
/// use refam::suite::{Cover, Criteria, Refusals};
///
/// let thorough = Criteria::new(Cover::TransitionPairs, Refusals::All).each_product(true);
/// assert_ne!(thorough, Criteria::default());
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Criteria {
    pub(crate) cover: Cover,
    pub(crate) refusals: Refusals,
    each_product: bool,
    pub(crate) ignored_inputs: bool,
}

impl Criteria {
    /// Each of these items, in some product.
    pub fn new(cover: Cover, refusals: Refusals) -> Self {
        Self { cover, refusals, ..Self::default() }
    }

    /// Whether an item counts only once it is covered in every product that can reach it.
    /// For a list of products that is always so.
    #[must_use]
    pub fn each_product(mut self, each: bool) -> Self {
        self.each_product = each;
        self
    }

    /// Whether the system ignores an input that its state does not enable. If so, that is tested.
    /// If not, nothing can test that an input is absent.
    #[must_use]
    pub fn ignored_inputs(mut self, ignored: bool) -> Self {
        self.ignored_inputs = ignored;
        self
    }

    /// Fails if the criteria have no items that a given suite could cover or miss.
    pub(crate) fn require_countable(&self) -> Result<()> {
        if self.cover != Cover::Complete {
            return Ok(());
        }
        let help = "derive a complete suite, which says what it guarantees; or count transitions or states";
        Err(Error::input("whether a given suite is complete cannot be measured").with_help(help))
    }

    pub(crate) fn is_for_each(&self, scope: &Scope) -> bool {
        self.each_product || scope.products().is_some()
    }
}
