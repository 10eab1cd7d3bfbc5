//! Must, optional and prohibited transitions, by SAT and regardless of reachability.

use crate::features::{Expr, FeatureModel, Sat, Scope};
use crate::{Limits, Result};

/// How many of the products in question have a transition.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Modality {
    /// All of them.
    Must,
    /// Some, but not all.
    Optional,
    /// None.
    Prohibited,
}

/// The modality of each of `guards`.
pub(super) fn modalities(
    features: &FeatureModel,
    scope: &Scope,
    guards: &[Expr],
    limits: &Limits,
) -> Result<Vec<Modality>> {
    let mut sat = Sat::new(features, limits);
    sat.require(scope.condition());
    let decide = |guard: &Expr| {
        if *guard == Expr::True {
            return Ok(Modality::Must);
        }
        let mut can_be = |value| match scope.products() {
            Some(products) => Ok(products.iter().any(|product| product.satisfies(guard) == value)),
            None => {
                let literal = sat.literal(guard);
                sat.solve(&[if value { literal } else { !literal }])
            }
        };
        Ok(match can_be(true)? {
            false => Modality::Prohibited,
            true if can_be(false)? => Modality::Optional,
            true => Modality::Must,
        })
    };
    guards.iter().map(decide).collect()
}

impl crate::model::Model {
    /// The modality of each of `guards`, among the products in `scope`.
    pub(crate) fn modalities_of(
        &self,
        guards: &[Expr],
        scope: &Scope,
        limits: &Limits,
    ) -> Result<Vec<Modality>> {
        modalities(self.features(), scope, guards, limits)
    }
}
