//! Why a default relation gives no verdict on a system that hangs.
//!
//! A state hangs if it is a livelock that enables nothing. It is not stable, so it has no failures,
//! and weak failures refinement holds whatever the specification asks for there. A user who names
//! that relation gets its verdict. One who names none must not be told that such a system conforms.

use super::confirm::Observer;
use super::variant::Variant;
use super::{unconfirmed, words};
use crate::features::Product;
use crate::model::{Action, ActionId};
use crate::refine::Relation;
use crate::{Error, Inconclusive, Result};

/// Says that `variant`, which is that of `product`, hangs after `trace`. `own` and `other` are what people
/// call it and the side that does not hang.
pub(in crate::refine) fn describe(
    variant: &Variant,
    product: &Product,
    trace: &[Action],
    [own, other]: [&str; 2],
) -> Result<Error> {
    let states = Observer::of(variant, Relation::WeakFailures).after(trace);
    let hanging = variant.trapped(&states, |action| action != ActionId::TAU);
    let step = hanging.first().and_then(|&state| variant.successors(state).next()).ok_or_else(unconfirmed)?;
    let place = variant.graph.first_location(step.id);
    let product = if product.is_plain() { String::new() } else { format!(" in the product {product}") };
    let message = format!(
        "{own} can hang{product}, which weak-failures does not see\n  \
         {}\n  it can take nothing but internal steps, for ever, from state {}; {other} cannot",
        words::after(trace),
        variant.graph.describe(step.source),
    );
    let help = "give the internal steps a way out; or name a relation: \
                failures-divergences fails endless internal steps, and weak-failures accepts them";
    Ok(Error::inconclusive(Inconclusive::Livelock, message).at(place).with_help(help))
}
