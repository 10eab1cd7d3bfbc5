//! Warnings about a question that may not be the one that the user means.

use super::pair::{Pair, Query};
use super::{Check, Evidence, Relation, Tuning};
use crate::features::{Expr, FeatureModel, Space};
use crate::model::{ActionKind, Model, ModelBuilder};
use crate::text::listed;
use crate::{Location, Result, Warning};

/// Where `relation` does not suit the actions of the models.
pub(crate) fn about(models: [&Model; 2], relation: Relation) -> Vec<Warning> {
    let mut warnings = Vec::new();
    if let Some(weak) = relation.weak_counterpart()
        && let Some(model) = models.iter().find(|model| model.has(ActionKind::Internal))
    {
        let message = format!(
            "tau occurs, and {relation} takes it for an ordinary action; {weak} treats it as internal"
        );
        warnings.push(Warning::new(message).at(Location::whole(model.name())));
    }
    if relation.judges_only_outputs()
        && let Some(model) = models.iter().find(|model| model.has(ActionKind::Plain))
    {
        let unmarked = listed(model.actions().iter().filter(|action| action.kind() == ActionKind::Plain), 5);
        let message = format!(
            "{relation} judges only outputs, so it never objects to {unmarked}; \
             mark inputs with ? and outputs with !, or use io-failures"
        );
        warnings.push(Warning::new(message).at(Location::whole(model.name())));
    }
    warnings
}

/// A warning if the implementation is not input-enabled, as ioco assumes.
///
/// That is weak failures refinement of a model that does anything and never refuses an input.
pub(super) fn refused_input(check: &Check, features: &FeatureModel) -> Result<Option<Warning>> {
    let implementation = check.models[0];
    let mut builder = ModelBuilder::new("input-enabled", "any");
    builder.transition("any", "tau", "stable", Expr::True);
    for action in check.models.iter().flat_map(|model| model.actions()) {
        let source = if action.kind() == ActionKind::Input { "stable" } else { "any" };
        builder.transition(
            source,
            action.label(),
            if action.kind() == ActionKind::Internal { "stable" } else { "any" },
            Expr::True,
        );
    }
    let (willing, query) = (builder.build()?, Query::of(Relation::WeakFailures));
    let mut space = Space::new(features, &check.scope, implementation.guards(), &check.limits)?;
    let guards = [implementation.guard_sets(&mut space)?, willing.guard_sets(&mut space)?].concat();
    let (mut pair, scope) =
        (Pair::new([implementation, &willing], Tuning::default(), &check.limits)?, space.scope());
    let refusing = pair.failing(&mut space.bdd, &guards, scope, query)?;
    let Some(product) = space.pick(refusing)? else { return Ok(None) };
    let found = pair.refutation([&product; 2], query)?;
    let (Evidence::Refusal(inputs), Some(source)) = (&found.evidence, found.sources.first()) else {
        return Ok(None);
    };
    let place = if product.is_plain() { String::new() } else { format!(" of the product {product}") };
    let message = format!(
        "the implementation is not input-enabled: state {}{place} does not accept {}; \
         traces that it cannot perform constrain nothing, so consider io-failures",
        source.state,
        listed(inputs, 5)
    );
    Ok(Some(Warning::new(message).at(source.location.clone())))
}
