//! What the kinds of arrow look like, and what they mean.

use std::ops::RangeInclusive;

use graphlay::Point;

use super::graph::stroke;
use super::panel::{Group, Panel, text};
use super::text::{LINE, width};
use crate::model::Modality;

/// A modality's class, and the sign that tells it where colours and dashes cannot.
pub(super) fn look(modality: Modality) -> (&'static str, &'static str) {
    match modality {
        Modality::Must => ("must", "● "),
        Modality::Optional => ("optional", "○ "),
        Modality::Prohibited => ("prohibited", "× "),
    }
}

/// A sample of an arrow with this class, and what it means.
fn key(class: &str, meaning: &str) -> Panel {
    let sample = stroke(vec![vec![Point::new(0.0, LINE / 2.0), Point::new(40.0, LINE / 2.0)]]);
    let markup =
        Group::new(format!("arrow {class}"), "").around(&sample) + &text("note", 46.0, LINE / 2.0, meaning);
    Panel { width: 46.0 + width(meaning), height: LINE, markup }
}

fn modality_key(modality: Modality, meaning: &str) -> Panel {
    let (class, sign) = look(modality);
    key(class, &format!("{sign}{meaning}"))
}

/// What the three kinds of arrow in a model mean.
pub(in crate::report) fn of_model() -> Vec<Panel> {
    vec![
        modality_key(Modality::Must, "must: in every product"),
        modality_key(Modality::Optional, "optional: in some"),
        modality_key(Modality::Prohibited, "prohibited: in none"),
    ]
}

/// What the arrows of a counterexample mean, if a side `is_partial` or not.
pub(in crate::report) fn of_counterexample(is_partial: bool) -> Vec<Panel> {
    let keys = [
        Some(key("must run", "the run")),
        Some(key("must telling", "the difference")),
        Some(modality_key(Modality::Must, if is_partial { "in every product" } else { "in the product" })),
        is_partial.then(|| modality_key(Modality::Optional, "in some")),
        Some(modality_key(Modality::Prohibited, "switched off")),
    ];
    keys.into_iter().flatten().collect()
}

/// The same for a run that breaks a property, of which the steps with these numbers may be `repeated`.
pub(super) fn of_violation(repeated: Option<RangeInclusive<usize>>) -> Vec<Panel> {
    let repeated = repeated.map(|steps| match steps.into_inner() {
        (first, last) if first == last => format!("the loop: step {first}, for ever"),
        (first, last) => format!("the loop: steps {first} to {last}, for ever"),
    });
    let keys = [
        Some(key("must run", "the run")),
        repeated.map(|meaning| key("must telling", &meaning)),
        Some(modality_key(Modality::Must, "in the product")),
        Some(modality_key(Modality::Prohibited, "switched off")),
    ];
    keys.into_iter().flatten().collect()
}
