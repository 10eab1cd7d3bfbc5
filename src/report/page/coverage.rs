//! What a suite covers, and misses.

use maud::{Markup, html};

use super::Report;
use super::html::{Section, Tone, code, product_button, products, table};
use crate::features::Wording;
use crate::suite::{Coverage, Criteria, Gap, ProductCoverage};
use crate::text::{counted, grouped, percent};

pub(super) fn meter(label: &str, part: usize, total: usize) -> Markup {
    html! { meter value=(percent(part, total)) max="100" aria-label=(label) {} }
}

/// The row of a gap: its place, its item, and the `remark`.
fn row(gap: &Gap, remark: Markup) -> [Markup; 3] {
    [html! { @if let Some(place) = &gap.location { (place) } }, code(&gap.item), remark]
}

fn missing_row(gap: &Gap, wording: &Wording) -> [Markup; 3] {
    let remark = html! {
        @if let Some(when) = &gap.when { (products(wording, when)) }
        @if let Some(reason) = gap.reason { " (" (reason) ")" }
    };
    row(gap, remark)
}

fn uncoverable_row(gap: &Gap) -> [Markup; 3] {
    let remark = html! {
        @if let Some(reason) = gap.reason { (reason) }
        @if let Some(product) = &gap.product { ", such as " (product) }
    };
    row(gap, remark)
}

impl Report<'_> {
    pub(super) fn coverage_section(
        &self,
        coverage: &Coverage,
        criteria: Criteria,
        wording: &Wording,
    ) -> Section {
        let (items, extent) = (criteria.noun(), criteria.extent(self.model, &self.scope));
        let Coverage { covered, total, missing, uncoverable, products, .. } = coverage;
        let detail = format!("{} of {}", grouped(covered), counted(total, items));
        let product = |ProductCoverage { product, covered, total, .. }: &ProductCoverage| {
            let share =
                html! { (meter("covered", *covered, *total)) " " (grouped(covered)) " of " (grouped(total)) };
            [product_button(self.model.features(), product), share]
        };
        let body = html! {
            p { (meter("covered", *covered, *total)) " " span { "The suite covers " (detail) (extent) "." } }
            (table("By product", ["Product", "Covered"], products.iter().map(product)))
            (table("Missing", ["Place", "Item", "In"], missing.iter().map(|gap| missing_row(gap, wording))))
            (table("Left out of the total", ["Place", "Item", "Why"], uncoverable.iter().map(uncoverable_row)))
        };
        let tone = if missing.is_empty() { Tone::Good } else { Tone::Doubtful };
        Section {
            id: "coverage",
            title: "Coverage",
            tone,
            figure: format!("{}%", percent(*covered, *total)),
            detail,
            body,
        }
    }
}
