//! What a feature tree demands (Batory, 2005), for every format that draws one.

use crate::features::feature_model::{Feature, Rule};
use crate::features::{Expr, FeatureId, FeatureModel};
use crate::{Limit, Location, Result};

/// Declares a feature. The root is in every product, and any other feature needs its parent.
pub(super) fn add(model: &mut FeatureModel, feature: Feature, place: &Location) -> Result<FeatureId> {
    let (own, parent) = (Expr::feature(feature.name.clone()), feature.parent);
    let id = model.declare(feature).map_err(|error| error.at(place.clone()))?;
    let rule = match parent {
        Some(parent) => own.implies(Expr::feature(model.name(parent).clone())),
        None => own,
    };
    model.constrain(Rule::Formula(rule), place.clone())?;
    Ok(id)
}

/// Makes `child` come with its parent.
pub(super) fn mandate(model: &mut FeatureModel, child: FeatureId, place: &Location) -> Result<()> {
    let Some(parent) = model.features()[child.index()].parent else { return Ok(()) };
    let [parent, child] = [parent, child].map(|feature| Expr::feature(model.name(feature).clone()));
    model.constrain(Rule::Formula(parent.implies(child)), place.clone())
}

/// How many members of a group come with their parent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Cardinality {
    min: usize,
    max: usize,
}

impl Cardinality {
    pub const OR: Self = Self { min: 1, max: usize::MAX };
    pub const ALTERNATIVE: Self = Self { min: 1, max: 1 };

    /// From two bounds as written, of which the upper may be `*`.
    pub fn between(min: &str, max: &str) -> Option<Self> {
        let max = if max.trim() == "*" { usize::MAX } else { max.trim().parse().ok()? };
        min.trim().parse().ok().filter(|&min| min <= max).map(|min| Self { min, max })
    }

    pub fn rule(self, parent: FeatureId, members: Vec<FeatureId>) -> Rule {
        Rule::Group { parent, min: self.min, max: self.max.min(members.len().max(self.min)), members }
    }
}

/// Counting `k` of `n` members takes `n` times `k` variables, or `n - k` if that is less.
pub(super) fn check_group_sizes(model: &FeatureModel) -> Result<()> {
    let mut counters = 0;
    for constraint in &model.constraints {
        let Rule::Group { members, min, max, .. } = &constraint.rule else { continue };
        let beyond_one = |bound: &usize| members.len().saturating_sub(*bound).min(*bound).saturating_sub(1);
        counters += members.len() * (beyond_one(min) + beyond_one(max));
        Limit::GroupCounters.check(counters).map_err(|limit| limit.at(constraint.location.clone()))?;
    }
    Ok(())
}
