//! The text of a state diagram's steps, whose change is a change of the step.

use crate::model::step_text::canonical;
use crate::model::{StateGraph, Transition};

#[derive(PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Text {
    guard_and_effect: [String; 2],
    /// The effects of starting count with the first steps.
    start_effect: Option<String>,
}

pub(super) fn text_of(graph: &StateGraph, step: Transition) -> Text {
    let start_effect = (step.source == graph.initial()).then(|| canonical(graph.model().start_effect()));
    Text { guard_and_effect: graph.step_text(step.id).canonical(), start_effect }
}
