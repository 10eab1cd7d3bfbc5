//! Property tests for specifications and systems, with the `proptest` feature.
//!
//! - [`products`], [`traces`], [`tests`] and [`Families`] are strategies whose values stay valid as
//!   they shrink.
//! - [`Search`] finds the smallest product and trace on which a system breaks its model, or a model
//!   breaks a property.
//! - [`assert_conforms`], [`assert_traces`], [`assert_property`], [`assert_refines`] and [`assert_equivalent`]
//!   panic with what a reader needs.

mod breach;
mod conformance;
mod families;
mod search;
mod strategies;
mod traces;

pub use breach::Breach;
pub use families::Families;
pub use search::Search;
pub use strategies::{products, tests, traces};

use super::System;
use crate::Result;
use crate::features::Product;
use crate::model::{FormulaText, Model};
use crate::refine::{Check, Relation};
use crate::verify::Verifier;

/// Tests the system that `build` gives for each of many products against `model`.
///
/// ```
/// use refam::run::{Simulator, property::assert_conforms};
///
/// let model = refam::formats::Reader::new().parse("m.fam", "features Tea \n initial s \n s -> s : tea [Tea]")?;
/// assert_conforms(&model, |product| Simulator::new(&model, product, 0));
/// # Ok::<(), refam::Error>(())
/// ```
///
/// # Panics
/// If [`Search::conformance`] finds a breach, or has no answer.
#[track_caller]
pub fn assert_conforms<S: System>(model: &Model, build: impl FnMut(&Product) -> S) {
    require(Search::new(model).conformance(build));
}

/// Tests that many traces of many products satisfy `property`, which gets the actions' labels.
///
/// ```
/// let text = "features Free \n initial s \n s -> t : pay [!Free] \n s -> t : start [Free] \n t -> s : drink";
/// let model = refam::formats::Reader::new().parse("drinks.fam", text)?;
/// refam::run::property::assert_traces(&model, |product, trace| {
///     let count = |action| trace.iter().filter(|&&step| step == action).count();
///     product.has("Free") || count("drink") <= count("pay")
/// });
/// # Ok::<(), refam::Error>(())
/// ```
///
/// # Panics
/// If [`Search::traces`] finds a breach, or has no answer.
#[track_caller]
pub fn assert_traces(model: &Model, property: impl FnMut(&Product, &[&str]) -> bool) {
    require(Search::new(model).traces(property));
}

/// Verifies a `property` for every run of every product, under the model's `fair` lines. It is a formula, or the name
/// of one of the model's own properties.
///
/// ```
/// let text = "features Free \n initial s \n s -> t : pay [!Free] \n s -> t : start [Free] \n t -> s : drink";
/// let model = refam::formats::Reader::new().parse("drinks.fam", text)?;
/// refam::run::property::assert_property(&model, "always (on(pay) => eventually on(drink))");
/// # Ok::<(), refam::Error>(())
/// ```
///
/// # Panics
/// With the failing products and a counterexample; or if the formula is wrong, or there is no verdict.
#[track_caller]
pub fn assert_property(model: &Model, property: &(impl FormulaText + ?Sized)) {
    let verification = if model.properties().iter().any(|own| own.name == property.as_ref()) {
        Verifier::new(model).names([property]).run()
    } else {
        property.added_to(model.clone().without_properties()).and_then(|model| Verifier::new(&model).run())
    };
    require(verification.map(|verification| (verification.holds != Some(true)).then_some(verification)));
}

/// Checks that `implementation` refines `specification` in every product. With `None` for the
/// `relation`, it is that of [`Relation::default_for`], and a system that hangs does not pass.
///
/// # Panics
/// With the failing products and a counterexample, or if there is no verdict.
#[track_caller]
pub fn assert_refines(implementation: &Model, specification: &Model, relation: impl Into<Option<Relation>>) {
    require_holding(Check::new(implementation, specification), relation.into());
}

/// Checks that each model refines the other in every product, with `relation` as in [`assert_refines`].
///
/// # Panics
/// As [`assert_refines`].
#[track_caller]
pub fn assert_equivalent(left: &Model, right: &Model, relation: impl Into<Option<Relation>>) {
    require_holding(Check::new(left, right).equivalence(true), relation.into());
}

#[track_caller]
fn require_holding(mut check: Check, relation: Option<Relation>) {
    if let Some(relation) = relation {
        check = check.relation(relation);
    }
    let verdict = check.run();
    require(verdict.map(|verdict| (!verdict.holds).then_some(verdict)));
}

#[track_caller]
fn require(fault: Result<Option<impl std::fmt::Display>>) {
    match fault {
        Ok(None) => {}
        Ok(Some(fault)) => panic!("{fault}"),
        Err(error) => panic!("no verdict: {error}"),
    }
}
