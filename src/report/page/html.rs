//! The pieces that the page is made of.
//!
//! `html!` escapes all text. Only `PreEscaped` lets markup in, and it is for what refam itself has written.

use maud::{Markup, html};

use crate::features::{Expr, FeatureModel, Product, Readable, Wording};
use crate::text::grouped;

/// The rows of a table that is only read.
const MOST_ROWS: usize = 200;

/// How a result is to be taken.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Tone {
    Good,
    Bad,
    Doubtful,
    Neutral,
}

impl Tone {
    pub fn class(self) -> &'static str {
        match self {
            Self::Good => "good",
            Self::Bad => "bad",
            Self::Doubtful => "doubtful",
            Self::Neutral => "neutral",
        }
    }
}

/// A part of the page, with the card that sums it up at the top.
pub(super) struct Section {
    pub id: &'static str,
    pub title: &'static str,
    pub tone: Tone,
    /// The result in a few words, and a line on it.
    pub figure: String,
    pub detail: String,
    pub body: Markup,
}

impl Section {
    pub fn card(&self) -> Markup {
        html! {
            a class={ "card " (self.tone.class()) } href={ "#" (self.id) } {
                span { (self.title) } " " b { (self.figure) } " " span { (self.detail) }
            }
        }
    }

    pub fn markup(&self) -> Markup {
        html! {
            section id=(self.id) aria-labelledby={ (self.id) "-title" } {
                h2 id={ (self.id) "-title" } { (self.title) }
                (self.body)
            }
        }
    }
}

/// The paragraph with a section's result.
pub(super) fn answer(tone: Tone, text: &str) -> Markup {
    html! { p class={ "answer " (tone.class()) } { (text) } }
}

/// A remark, or nothing if there is no text.
pub(super) fn note(text: &str) -> Markup {
    html! { @if !text.trim().is_empty() { p.note { (text.trim()) } } }
}

pub(super) fn text(text: impl ToString) -> Markup {
    html! { (text.to_string()) }
}

pub(super) fn code(text: &str) -> Markup {
    html! { code { (text) } }
}

/// The products that satisfy `when`, as text.
pub(super) fn condition(when: &Expr) -> String {
    Readable::without_cases(when).to_string()
}

/// The same for a condition that was computed, and so may be long.
pub(super) fn products(wording: &Wording, when: &Expr) -> Markup {
    code(&wording.of(when).to_string())
}

/// A table under a heading, or nothing if it has no rows.
pub(super) fn table<const N: usize>(
    heading: &str,
    columns: [&str; N],
    rows: impl ExactSizeIterator<Item = [Markup; N]>,
) -> Markup {
    let count = rows.len();
    html! {
        @if count > 0 {
            details open[count <= 12] {
                summary { (heading) " " span.count { (grouped(count)) } }
                table.rows {
                    thead { tr { @for column in columns { th scope="col" { (column) } } } }
                    tbody {
                        @for row in rows.take(MOST_ROWS) {
                            tr { @for (cell, column) in row.iter().zip(columns) { td data-column=(column) { (cell) } } }
                        }
                    }
                }
                @if count > MOST_ROWS { p.note { "These are the first " (MOST_ROWS) "." } }
            }
        }
    }
}

/// The positions in `features` of those that `product` selects.
pub(super) fn selection(features: &FeatureModel, product: &Product) -> String {
    Vec::from_iter(product.features().filter_map(|name| Some(features.id(name)?.index().to_string())))
        .join(" ")
}

/// A button that sets the switches to `product`.
pub(super) fn product_button(features: &FeatureModel, product: &Product) -> Markup {
    html! {
        button.chip data-product=(selection(features, product)) title="Show this product" { (product.label()) }
    }
}
