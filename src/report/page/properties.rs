//! A row for each property, and the runs that break them.

use maud::{Markup, html};

use super::counterexample::{side, step_buttons};
use super::html::{Section, Tone, answer, code, condition, note, product_button};
use super::{Report, drawing};
use crate::Result;
use crate::features::Expr;
use crate::report::picture::counterexample::Step;
use crate::report::picture::violation::{keys, replay, shown};
use crate::text::{counted, grouped};
use crate::verify::{PropertyVerdict, Verification, Violation};

pub(super) fn tone_of(holds: Option<bool>) -> Tone {
    holds.map_or(Tone::Doubtful, |holds| if holds { Tone::Good } else { Tone::Bad })
}

impl Report<'_> {
    pub(super) fn properties_section(&self, verification: &Verification) -> Result<Section> {
        let Verification { properties, fairness, holds, .. } = verification;
        let (tone, shown) = (tone_of(*holds), shown(verification));
        let left_out =
            properties.iter().map(|verdict| verdict.counterexamples.len()).sum::<usize>() - shown.len();
        let has_ids = properties.iter().any(|verdict| !verdict.property.requirements.is_empty());
        let body = html! {
            (answer(tone, &format!("{}.", verification.summary())))
            table.rows.properties {
                thead { tr {
                    th scope="col" { "Property" }
                    @if has_ids { th scope="col" { "Requirement" } }
                    th scope="col" { "Verdict" }
                } }
                tbody { @for verdict in properties { (row(verdict, has_ids)) } }
            }
            @if !fairness.is_empty() {
                p.note { "Assuming" @for line in fairness { " " (code(&format!("fair {line}"))) } }
            }
            @for (at, (_, violation)) in shown.iter().enumerate() { (self.violation(violation, at == 0)?) }
            @if left_out > 0 { (note(&format!("Left out: {}.", counted(left_out, "more counterexample")))) }
        };
        let count = |holds| properties.iter().filter(|verdict| verdict.holds == holds).count();
        let (number, one, many) = match holds {
            Some(true) => (count(*holds), "holds", "hold"),
            Some(false) => (count(*holds), "fails", "fail"),
            None => (count(*holds), "is open", "are open"),
        };
        let figure = format!(
            "{} of {} {}",
            grouped(number),
            grouped(properties.len()),
            if number == 1 { one } else { many }
        );
        Ok(Section {
            id: "properties",
            title: "Properties",
            tone,
            figure,
            detail: "verified on the model".into(),
            body,
        })
    }

    fn violation(&self, violation: &Violation, is_open: bool) -> Result<Markup> {
        let ((own, replay), run) = (replay(violation, &self.limits)?, &violation.run);
        let steps = Vec::from_iter(run.steps.iter().map(Step::of_run));
        let (first, buttons) = step_buttons(&steps, run.loop_start);
        Ok(html! {
            details.counterexample open[is_open] {
                summary { (violation.heading()) }
                p.story {
                    (violation.story())
                    @if !violation.product.is_plain() { "  " (product_button(self.model.features(), &violation.product)) }
                }
                @if !run.steps.is_empty() { pre.run { (run.to_string()) } }
                (buttons)
                div.sides { (side(&own, &replay, first)) }
                (drawing::legend(&keys(violation)))
            }
        })
    }
}

fn row(verdict: &PropertyVerdict, has_ids: bool) -> Markup {
    let property = &verdict.property;
    html! {
        tr {
            td data-column="Property" title=(property.location.to_string()) {
                @if property.name != property.text { b { (property.name) } " " }
                @if property.guard != Expr::True { (code(&format!("[{}]", condition(&property.guard)))) }
                div { (code(&property.text)) }
            }
            @if has_ids { td data-column="Requirement" { (property.requirements.join(", ")) } }
            td data-column="Verdict" {
                span class={ "outcome " (tone_of(verdict.holds).class()) } { (verdict.summary()) }
                @for remark in verdict.remarks() { div.note { (remark) } }
            }
        }
    }
}
