//! The verdict, and the products that fail.

use maud::{Markup, html};

use super::Report;
use super::counterexample::counterexample;
use super::html::{Section, Tone, answer, code, product_button};
use crate::Result;
use crate::features::{Product, Sat};
use crate::refine::{Check, FamilyVerdict};
use crate::report::picture::MOST_COUNTEREXAMPLES;
use crate::text::grouped;

/// The failing products that are named: of all, and of a list.
const MOST_FOUND: usize = 12;
const MOST_LISTED: usize = 500;
/// If their names are longer than this together, they are folded away.
const FEW_CHARACTERS: usize = 400;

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
                    span.chip { (product.label()) }
                }
            }
        };
        let which = if verdict.cut_short.is_some() { "All that were found" } else { "All of them" };
        Ok(html! {
            @if verdict.failing_count == Some(products.len().into()) {
                details open[products.iter().map(|it| it.label().len()).sum::<usize>() <= FEW_CHARACTERS] {
                    summary { "Failing products " span.count { (grouped(products.len())) } }
                    p.chips { (chips) }
                }
            } @else {
                details {
                    summary { (grouped(products.len())) " of the failing products" }
                    p.chips { (chips) }
                    p { (which) ": " (code(&verdict.failing().to_string())) }
                }
            }
        })
    }
}
