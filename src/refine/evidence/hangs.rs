//! Why a default relation gives no verdict on a system that hangs.
//!
//! A state hangs if it is a livelock that enables nothing. It is not stable, so it has no failures,
//! and weak failures refinement holds whatever the specification asks for there. A user who names
//! that relation gets its verdict. One who names none must not be told that such a system conforms.

use super::confirm::Observer;
use super::variant::Variant;
use super::{unconfirmed, words};
use crate::features::Product;
use crate::model::run::Path;
use crate::model::{Action, ActionId, Run};
use crate::refine::Relation;
use crate::text::listed;
use crate::{Error, Inconclusive, Limits, Result};

const STEPS_SHOWN: usize = 8;

/// Says that `variant`, which is that of `product`, hangs after `trace`. `own` and `other` are what people
/// call it and the side that does not hang.
pub(in crate::refine) fn describe(
    variant: &Variant,
    product: &Product,
    trace: &[Action],
    [own, other]: [&str; 2],
    limits: &Limits,
) -> Result<Error> {
    let side = Observer::of(variant, Relation::WeakFailures);
    let hanging = side.on_tau_cycles(&variant.trapped(&side.after(trace), |action| action != ActionId::TAU));
    let start = *hanging.first().ok_or_else(unconfirmed)?;
    let cycle = side.with_loop(Path { start, steps: Vec::new(), loop_start: None }, limits)?;
    let cycle = Run::new(variant.graph, &cycle.ok_or_else(unconfirmed)?);
    let step = cycle.steps[0].transition.ok_or_else(unconfirmed)?;
    let place = variant.graph.first_location(step.id);
    let steps = cycle.steps.iter().map(|step| {
        format!("{} ({})", step.action, listed(step.sources.iter().map(|line| &line.location), STEPS_SHOWN))
    });
    let product = if product.is_plain() { String::new() } else { format!(" in the product {product}") };
    let message = format!(
        "{own} can hang{product}, which weak-failures does not see\n  \
         {}\n  it can take nothing but internal steps, for ever, from state {}; {other} cannot\n  \
         its loop is {}",
        words::after(trace, words::STEPS_SHOWN),
        variant.graph.describe(start),
        listed(steps, STEPS_SHOWN),
    );
    let help = "give the internal steps a way out; or name a relation: \
                failures-divergences fails endless internal steps, and weak-failures accepts them";
    Ok(Error::inconclusive(Inconclusive::Livelock, message).at(place).with_help(help))
}
