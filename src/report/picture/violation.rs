//! A run that breaks a property, on the model of its product.

use super::counterexample::{Replay, SIDE_ROOM, Side, Stops};
use super::legend;
use super::panel::{Drawing, Panel};
use crate::model::OriginId;
use crate::verify::{PropertyVerdict, Verification, Violation};
use crate::{Limits, Result};

/// The counterexamples that there is room for, each with its property. Every property has one before any has two.
pub(in crate::report) fn shown(verification: &Verification) -> Vec<(&PropertyVerdict, &Violation)> {
    let mut all = Vec::new();
    for (position, verdict) in verification.properties.iter().enumerate() {
        all.extend(
            verdict.counterexamples.iter().enumerate().map(|(rank, own)| (rank, position, verdict, own)),
        );
    }
    all.sort_by_key(|&(rank, ..)| rank);
    all.truncate(super::MOST_COUNTEREXAMPLES);
    all.sort_by_key(|&(_, position, ..)| position);
    all.into_iter().map(|(_, _, verdict, violation)| (verdict, violation)).collect()
}

/// The model of its product, and its run on that. The lines of the loop are the ones that tell.
pub(in crate::report) fn replay<'v>(violation: &'v Violation, limits: &Limits) -> Result<(Side<'v>, Replay)> {
    let Violation { graph, product, run, .. } = violation;
    let (side, stops) = (Side::product(graph, product, graph.name().into()), Stops::of_run(graph, run));
    let repeated = run.steps[run.loop_start.unwrap_or(run.steps.len())..].iter();
    let mut lines = Vec::new();
    for step in repeated.filter_map(|step| step.transition) {
        // A diagram's initial transition counts as part of its first step, but does not repeat.
        let written = graph.telling_origins(step).into_iter().map(OriginId::index);
        lines.extend(if side.schematic.is_graph() { vec![step.id.index()] } else { written.collect() });
    }
    let mut sheet = side.paint(&side.marks(&stops, lines), &[], limits)?;
    if side.is_compiled() {
        sheet.note += " The model was explored just along the run.";
    }
    let heading = side.subject.clone();
    Ok((side, Replay { heading, sheet, stops }))
}

/// What the marks in the picture of `violation` mean.
pub(in crate::report) fn keys(violation: &Violation) -> Vec<Panel> {
    let steps = violation.run.loop_start.map(|first| first + 1..=violation.run.steps.len());
    legend::of_violation(steps.filter(|steps| !steps.is_empty()))
}

/// Its property, what it shows and its steps, above the model.
pub(super) fn panel(verdict: &PropertyVerdict, violation: &Violation, limits: &Limits) -> Result<Panel> {
    let Drawing { panel, note } = replay(violation, limits)?.1.sheet.drawing(SIDE_ROOM);
    let (room, property) = (panel.width.max(super::LEAST_ROOM), &verdict.property);
    let formula = if property.text == property.name { "" } else { &property.text };
    let words = [
        Panel::words("heading", &violation.heading(), room),
        Panel::words("note", formula, room),
        Panel::words("story", &violation.story(), room),
    ];
    let parts = [
        Panel::column(words, 4.0),
        Panel::table(&violation.run.to_string()),
        panel,
        Panel::words("note", note.trim(), room),
        Panel::row(keys(violation), 20.0),
    ];
    Ok(Panel::column(parts, 20.0))
}
