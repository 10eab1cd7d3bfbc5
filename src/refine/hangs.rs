//! Why a default relation gives no verdict on a system that hangs.
//!
//! A state hangs if it is a livelock that enables nothing. It is not stable, so it has no failures,
//! and weak failures refinement holds whatever the specification asks for there. A user who names
//! that relation gets its verdict. One who names none must not be told that such a system conforms.

use super::Relation;
use super::evidence::confirm::Observer;
use super::evidence::{unconfirmed, words};
use super::pair::{Pair, Query};
use super::search::decorated::Path;
use super::search::plain::Witness;
use crate::features::Product;
use crate::model::replay::Variant;
use crate::model::{Action, ActionId, Model};
use crate::{Error, Inconclusive, Location, Result};

/// Why there is no verdict, if the refining one of `products` can hang after a trace after which
/// the other cannot. `names` are what people call the two models of `pair`.
pub(super) fn between(
    pair: &mut Pair,
    products: [&Product; 2],
    query: Query,
    names: [&str; 2],
) -> Result<Option<Error>> {
    let Some(Witness::Path(path)) = pair.witness(products, query)? else { return Ok(None) };
    let [own, other] = query.sides();
    describe(pair.models[own], products[own], &pair.actions, &path, [names[own], names[other]]).map(Some)
}

/// Says that `product` of `model` hangs at the end of `path`, whose labels are positions in `actions`.
pub(super) fn describe(
    model: &Model,
    product: &Product,
    actions: &[Action],
    path: &Path,
    [own, other]: [&str; 2],
) -> Result<Error> {
    let trace = Vec::from_iter(path.labels.iter().map(|&label| actions[label as usize].clone()));
    let variant = Variant::new(model, product);
    let states = Observer::of(&variant, Relation::WeakFailures).after(&trace);
    let hanging = variant.trapped(&states, |action| action != ActionId::TAU);
    let step = hanging.first().and_then(|&state| variant.successors(state).next()).ok_or_else(unconfirmed)?;
    let place = model.locations(step.id).into_iter().next().unwrap_or_else(|| Location::whole(model.name()));
    let product = if product.is_plain() { String::new() } else { format!(" in the product {product}") };
    let message = format!(
        "{own} can hang{product}, which weak-failures does not see\n  \
         {}\n  it can take nothing but internal steps, for ever, from state {}; {other} cannot",
        words::after(&trace),
        model.describe(step.source),
    );
    let help = "give the internal steps a way out; or name a relation: \
                failures-divergences fails endless internal steps, and weak-failures accepts them";
    Ok(Error::inconclusive(Inconclusive::Livelock, message).at(place).with_help(help))
}
