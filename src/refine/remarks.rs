//! Warnings about a question that may not be the one that the user means.

use super::pair::Pair;
use super::query::Query;
use super::vocabulary::Vocabulary;
use super::{Check, Evidence, Relation, Tuning};
use crate::features::{Expr, Scope, Space};
use crate::model::{ActionKind, ModelBuilder};
use crate::text::listed;
use crate::{Location, Result, Warning};

/// Where `relation` does not suit the actions of the models.
pub(super) fn about(sides: [Vocabulary; 2], relation: Relation) -> Vec<Warning> {
    let mut warnings = Vec::new();
    if let Some(weak) = relation.weak_counterpart()
        && let Some(side) = sides.iter().find(|side| side.has(ActionKind::Internal))
    {
        let message = format!(
            "tau occurs, and {relation} takes it for an ordinary action; {weak} treats it as internal"
        );
        warnings.push(Warning::new(message).at(Location::whole(side.model.name())));
    }
    if relation.judges_only_outputs()
        && let Some(side) = sides.iter().find(|side| side.has(ActionKind::Plain))
    {
        let unmarked = listed(side.actions().iter().filter(|action| action.kind() == ActionKind::Plain), 5);
        let message = format!(
            "{relation} judges only outputs, so it never objects to {unmarked}; \
             mark inputs with ? and outputs with !, or use io-failures"
        );
        warnings.push(Warning::new(message).at(Location::whole(side.model.name())));
    }
    warnings
}

/// A warning if the implementation is not input-enabled, as ioco assumes.
///
/// That is weak failures refinement of a model that does anything and never refuses an input.
/// Unless `checked` has whole graphs, only the states near the start are looked at.
pub(super) fn refused_input(check: &Check, checked: &Pair) -> Result<Option<Warning>> {
    let mut builder = ModelBuilder::new("input-enabled", "any");
    builder.transition("any", "tau", "stable", Expr::True);
    for action in checked.actions() {
        let source = if action.kind() == ActionKind::Input { "stable" } else { "any" };
        let target = if action.kind() == ActionKind::Internal { "stable" } else { "any" };
        builder.transition(source, action.label(), target, Expr::True);
    }
    let (implementation, input_enabled, query) =
        (check.models[0], builder.build()?, Query::of(Relation::WeakFailures));
    let mut space =
        Space::new(check.features()[0], &check.scope, implementation.conditions(), &check.limits)?;
    let [scope, _] = check.scopes()?;
    let tuning = Tuning { on_demand: !checked.is_whole(), ..Tuning::default() };
    let mut pair = Pair::new([implementation, &input_enabled], [scope, Scope::all()], tuning, &check.limits)?;
    let products = space.scope();
    let refusing = pair.search_briefly(&mut space, products, query)?;
    let Some(product) = space.pick(refusing)? else { return Ok(None) };
    let Some(found) = pair.counterexample([&product; 2], &[query])? else { return Ok(None) };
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
