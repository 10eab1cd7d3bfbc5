//! What a search finds.

use std::fmt;

use crate::features::Product;
use crate::run::Outcome;
use crate::suite::Test;

/// A product and a trace that show a fault. The search found none with a part of the product's features.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Breach {
    /// The product.
    pub product: Product,
    /// The trace, as a test that applies to the product. An error of the system has none.
    pub test: Option<Test>,
    /// What went wrong.
    pub outcome: Outcome,
}

impl fmt::Display for Breach {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}\nproduct: {}", self.outcome.verdict, self.outcome.details(), self.product)?;
        if let Some(test) = &self.test {
            write!(f, "\ntrace:   {test}")?;
        }
        Ok(())
    }
}
