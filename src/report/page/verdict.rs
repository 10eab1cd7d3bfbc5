//! The verdict, the products that fail, and counterexamples to step through.

use maud::{Markup, html};

use super::Report;
use super::html::{Section, Tone, answer, code, condition, figure, legend_of_arrows, product_button};
use crate::Result;
use crate::features::{Product, Sat};
use crate::model::StateGraph;
use crate::refine::{Check, Counterexample, FamilyVerdict, Stop};
use crate::report::picture::counterexample::{Side, legend};
use crate::report::picture::{MOST_COUNTEREXAMPLES, label};
use crate::text::{counted, grouped, listed};

/// The failing products that are named: of all, and of a list.
const MOST_FOUND: usize = 12;
const MOST_LISTED: usize = 500;
/// Of a longer counterexample, the last steps are shown.
const MOST_STEPS: usize = 200;

/// Some of the products that fail.
fn failing(check: &Check, verdict: &FamilyVerdict) -> Result<Vec<Product>> {
    if let Some(products) = &verdict.failing_products {
        return Ok(products.iter().take(MOST_LISTED).cloned().collect());
    }
    let (mut sat, mut products) = (Sat::new(check.models[0].features(), &check.limits), Vec::new());
    sat.require(&(check.scope.condition().clone() & verdict.failing_when.clone()));
    while products.len() < MOST_FOUND && sat.solve(&[])? {
        let product = sat.product();
        sat.require(&!product.condition());
        products.push(product);
    }
    products.sort_by_key(|product| product.features().count());
    Ok(products)
}

impl Report<'_> {
    /// The verdict, if it says of each product that the switches can choose whether it conforms.
    pub(super) fn linked_verdict(&self) -> Option<&FamilyVerdict> {
        let (check, verdict) = self.verdict?;
        let has_same_products = check.models[0].features().same_as(self.model.features());
        (has_same_products && verdict.cut_short.is_none()).then_some(verdict)
    }

    pub(super) fn verdict_section(&self, check: &Check, verdict: &FamilyVerdict) -> Result<Section> {
        let tone = if verdict.holds { Tone::Good } else { Tone::Bad };
        let words = verdict.to_string();
        let [implementation, specification] = check.models.map(|model| code(model.name()));
        let body = html! {
            (answer(tone, words.split("\n\n").next().unwrap_or_default()))
            p.note { "The implementation is " (implementation) ", and the specification " (specification) "." }
            @if !verdict.holds && check.models[0].features().len() > 0 { (self.failing_products(check, verdict)?) }
            @for (at, found) in verdict.counterexamples.iter().take(MOST_COUNTEREXAMPLES).enumerate() {
                (counterexample(check, found, at == 0)?)
            }
        };
        let figure = match (&verdict.failing_count, &verdict.product_count) {
            _ if verdict.holds => "Holds".into(),
            (Some(failing), Some(all)) if (2..40).contains(&all.bits()) && failing.bits() > 0 => {
                format!("Fails for {} of {}", verdict.how_many(failing), grouped(all))
            }
            _ => "Fails".into(),
        };
        Ok(Section { id: "verdict", title: "Conformance", tone, figure, detail: verdict.question(), body })
    }

    fn failing_products(&self, check: &Check, verdict: &FamilyVerdict) -> Result<Markup> {
        let products = failing(check, verdict)?;
        if products.is_empty() {
            return Ok(Markup::default());
        }
        let chips = html! {
            @for product in &products {
                " "
                @if self.linked_verdict().is_some() {
                    (product_button(self.model.features(), product))
                } @else {
                    span.chip { (label(product)) }
                }
            }
        };
        let which = if verdict.cut_short.is_some() { "All that were found" } else { "All of them" };
        Ok(html! {
            @if verdict.failing_count == Some(products.len().into()) {
                p.chips { b { "Failing products" } (chips) }
            } @else {
                details {
                    summary { (grouped(products.len())) " of the failing products" }
                    p.chips { (chips) }
                    p { (which) ": " (code(&condition(&verdict.failing_when))) }
                }
            }
        })
    }
}

fn counterexample(check: &Check, found: &Counterexample, is_open: bool) -> Result<Markup> {
    let mut sources = String::new();
    found.write_sources(&mut sources).expect("a string takes any text");
    Ok(html! {
        details.counterexample open[is_open] {
            summary { (found.heading()) }
            p.story { (found.story()) }
            (stepper(check, found)?)
            @if !sources.trim().is_empty() { pre { (sources.trim()) } }
        }
    })
}

/// The steps of a counterexample on the pictures of both sides, if it has steps.
fn stepper(check: &Check, found: &Counterexample) -> Result<Markup> {
    let Some(sides) = Side::checked(found) else { return Ok(Markup::default()) };
    let replays = [sides[0].replay(found, 0, &check.limits)?, sides[1].replay(found, 1, &check.limits)?];
    let steps = found.steps();
    let first = steps.len().saturating_sub(MOST_STEPS);
    let place = |side: usize, step: usize| whereabouts(sides[side].graph, replays[side].stops.get(step));
    // The sides share the page's width as their pictures do, so both shrink alike.
    let flex = |width: f64| format!("flex:{width:.0} 1 {:.0}px", width * 0.7 + 40.0);
    Ok(html! {
        div.stepper.scripted role="toolbar" aria-label="Steps; the arrow keys move between them" {
            @for step in first..=steps.len() {
                button data-step=(step) data-first=(place(0, step)) data-second=(place(1, step)) {
                    @if step == 0 { "start" } @else { (step) ": " (steps[step - 1].label()) }
                }
                " "
            }
        }
        @if first > 0 { p.note { "It starts with " (counted(first, "step")) " that are left out." } }
        div.sides {
            @for replay in &replays {
                div.side style=(flex(replay.drawing.panel.width.max(400.0))) {
                    h3 { (replay.heading) }
                    p.place role="status" {}
                    (figure(&replay.drawing, &replay.heading))
                }
            }
        }
        (legend_of_arrows(&legend(false)))
    })
}

fn whereabouts(graph: &StateGraph, stop: Option<&Stop>) -> String {
    let Some(Stop { states, .. }) = stop else { return "cannot take this step".into() };
    let names = listed(states.iter().map(|&state| format!("“{}”", graph.describe(state))), 6);
    format!("is in {}{names}", if states.len() > 1 { "one of " } else { "" })
}
