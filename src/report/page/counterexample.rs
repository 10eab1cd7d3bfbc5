//! A counterexample to step through, on the pictures of both sides.

use maud::{Markup, html};
use serde_json::{Value, json};

use super::html::note;
use super::{drawing, walk};
use crate::Result;
use crate::distinct::once_each;
use crate::model::{StateGraph, StateId};
use crate::refine::{Check, Counterexample, Stop};
use crate::report::picture::counterexample::{Replay, Side, Step, details, steps};
use crate::report::picture::legend;
use crate::text::{counted, grouped, listed};

/// Of a longer counterexample, the last steps are shown.
const MOST_STEPS: usize = 200;
/// If a side may be in more states than this, their values are not shown.
const MOST_STATES: usize = 500;
/// The values that are named for one part of a state.
const MOST_VALUES: usize = 3;

pub(super) fn counterexample(check: &Check, found: &Counterexample, is_open: bool) -> Result<Markup> {
    let [run, sources] = details(found);
    Ok(html! {
        details.counterexample open[is_open] {
            summary { (found.heading()) }
            p.story { (found.story()) }
            @if !run.is_empty() { pre.run { (run) } }
            @if !sources.is_empty() { pre { (sources) } }
            (stepper(check, found)?)
        }
    })
}

/// The steps of a counterexample on the pictures of both sides, if it has steps.
fn stepper(check: &Check, found: &Counterexample) -> Result<Markup> {
    let Some(sides) = Side::checked(found) else { return Ok(Markup::default()) };
    let replays = [sides[0].replay(found, 0, &check.limits)?, sides[1].replay(found, 1, &check.limits)?];
    let (first, buttons) = step_buttons(&steps(found), found.run.as_ref().and_then(|run| run.loop_start));
    Ok(html! {
        (buttons)
        div.sides { @for (own, replay) in sides.iter().zip(&replays) { (side(own, replay, first)) } }
        (drawing::legend(&legend::of_counterexample(false)))
    })
}

/// How many of the `steps` are left out at the start, and a button for each of the others.
pub(super) fn step_buttons(steps: &[Step], loop_start: Option<usize>) -> (usize, Markup) {
    let first = steps.len().saturating_sub(MOST_STEPS);
    let sequel =
        if loop_start == Some(steps.len()) { "and there it stays" } else { "and then, again and again:" };
    let buttons = html! {
        div.stepper.scripted role="toolbar" aria-label="Steps; the arrow keys move between them" {
            @for number in first..=steps.len() {
                @let step = number.checked_sub(1).map(|at| &steps[at]);
                button.hidden[step.is_some_and(|step| step.is_hidden)] data-step=(number) {
                    @if let Some(step) = step { (number) ": " (step.name) } @else { "start" }
                }
                " "
                @if loop_start == Some(number) { span.note { (sequel) } " " }
            }
        }
        @if first > 0 { (note(&format!("It starts with {} that are left out.", counted(first, "step")))) }
    };
    (first, buttons)
}

/// One side, with what `script/stepper.mjs` calls its `Stops` from the `first` on.
pub(super) fn side(own: &Side, Replay { heading, sheet, stops }: &Replay, first: usize) -> Markup {
    let graph = own.graph;
    let parts = walk::parts(graph, &[]);
    let has_parts = parts.as_array().is_some_and(|parts| parts.len() > 1);
    let stop = |Stop { states, .. }: &Stop| match states.len() {
        _ if !has_parts => json!({"text": whereabouts(graph, states)}),
        1 => json!({"text": "is in this state", "values": values(own, states)}),
        count => {
            json!({"text": format!("is in one of {} states", grouped(count)), "values": values(own, states)})
        }
    };
    let stops = json!({"parts": parts, "stops": Value::from_iter(stops.iter().skip(first).map(stop))});
    // The sides share the page's width as their pictures do, so both shrink alike.
    let widths = sheet.components.iter().map(|instances| instances.figures[0].panel.width);
    // Components scroll in their frame, so they need not push the other side out of view.
    let width = if sheet.components.len() > 1 { 600.0 } else { widths.fold(400.0, f64::max) };
    html! {
        div.side style=(format!("flex:{width:.0} 1 {:.0}px", width * 0.7 + 70.0)) data-stops=(stops) {
            h3 { (heading) }
            p.whereabouts role="status" {}
            @if has_parts { dl.values.scripted {} }
            (drawing::sheet(sheet, heading))
        }
    }
}

fn whereabouts(graph: &StateGraph, states: &[StateId]) -> String {
    let names = listed(states.iter().map(|&state| format!("“{}”", graph.describe(state))), 6);
    format!("is in {}{names}", if states.len() > 1 { "one of " } else { "" })
}

/// For each part, the values that it has in these `states`.
fn values(side: &Side, states: &[StateId]) -> Option<Vec<String>> {
    if states.len() > MOST_STATES {
        return None;
    }
    let valuations = Vec::from_iter(states.iter().map(|&state| side.graph.valuation(state)));
    let of_part = |at: usize| {
        if side.lacks(at) {
            return "(absent)".into();
        }
        let values = valuations.iter().filter_map(|parts| Some(&*parts.get(at)?.value));
        let values = Vec::from_iter(once_each(values));
        if values.len() <= MOST_VALUES {
            values.join(" or ")
        } else {
            format!("one of {}", grouped(values.len()))
        }
    };
    Some((0..valuations.first()?.len()).map(of_part).collect())
}
