//! The product that is under test.

use super::PlannedProduct;
use super::plan::has_changed;
use crate::Result;
use crate::features::{FeatureModel, Product};

/// A product under test, which the user may have named only as far as the tests depend on it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Target {
    /// A product that fits what the user said.
    pub product: Product,
    /// The features that the user left open, and on which nothing depends.
    pub open: Vec<String>,
}

impl From<Product> for Target {
    fn from(product: Product) -> Self {
        Self { product, open: Vec::new() }
    }
}

impl PlannedProduct {
    /// It as a product of `features`. It must have the features of a `namesake` in today's list of products.
    pub(crate) fn product_like(
        &self,
        features: &FeatureModel,
        namesake: Option<&Product>,
    ) -> Result<Product> {
        if namesake.is_some_and(|namesake| !self.is(namesake)) {
            return Err(has_changed(&format!("product `{}`", self.name)));
        }
        Ok(features.product(self.product.iter())?.named(self.name.clone()))
    }
}
