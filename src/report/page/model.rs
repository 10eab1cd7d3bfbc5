//! The model with its switches, and its faults.

use maud::{Markup, html};

use super::Report;
use super::drawing;
use super::html::{Section, Tone, code, product_button, products, table, text};
use crate::features::{Scope, Wording};
use crate::model::outline::Written;
use crate::model::{Action, Deadlock, Finding, Inspection, Slip, StateGraph};
use crate::report::View;
use crate::report::picture::legend;
use crate::report::picture::model::{Medium, Subject};
use crate::text::{counted, grouped};
use crate::{Result, Setting};

/// What stands in for the faults of a model that has too many states to look for them.
pub(super) fn uninspected_section(slips: &[Slip]) -> Section {
    let body = html! {
        p {
            "The model has too many states, so it was not searched for dead transitions and deadlocks. "
            (Setting::MaxStates) " allows more."
        }
        (slips_table(slips))
    };
    let (figure, detail) = ("Unknown".into(), "too many states to look".into());
    Section { id: "faults", title: "Faults of the model", tone: Tone::Neutral, figure, detail, body }
}

fn slips_table(slips: &[Slip]) -> Markup {
    let rows = slips.iter().map(|slip| [text(&slip.location), text(&slip.message), text(&slip.suggestion)]);
    table(
        "Likely slips: the model is valid, but may not say what was meant",
        ["Place", "Slip", "What to do"],
        rows,
    )
}

impl Report<'_> {
    pub(super) fn model_section(
        &self,
        subject: &Subject,
        graph: &StateGraph,
        inspection: Option<&Inspection>,
    ) -> Result<Section> {
        let model = self.model;
        // The switches reach every product, listed or not, so the picture starts with them all.
        let scope = Scope::all().when(self.scope.condition().clone());
        let draw = |view: &View| -> Result<Markup> {
            let sheet = view.draw(subject, &scope, Medium::Page, &self.limits)?;
            Ok(drawing::sheet(&sheet, &format!("The states and transitions of {}", model.name())))
        };
        // The walk is marked on the model as it was written, so states of the whole system are drawn apart.
        let is_composed = self.view.is_of_composed_states(subject);
        let written = if is_composed { draw(&View::default())? } else { draw(&self.view)? };
        let has_features = model.features().len() > 0;
        let body = html! {
            @if has_features { (self.switches()) }
            div.workbench {
                (self.walker(subject))
                div.stage {
                    div #drawing { (written) }
                    @if has_features { (drawing::legend(&legend::of_model())) }
                }
            }
            @if is_composed { details open { summary { "States of the whole system" } (draw(&self.view)?) } }
        };
        let figure = match inspection.and_then(|inspection| inspection.product_count.as_ref()) {
            Some(count) => counted(count, "product"),
            None => counted(model.features().len(), "feature"),
        };
        let ((states, transitions), components) = (graph.drawn_counts(), subject.schematic.components.len());
        let components = (components > 1).then(|| counted(components, "component"));
        let sizes =
            components.into_iter().chain([counted(states, "state"), counted(transitions, "transition")]);
        let detail = Vec::from_iter(sizes).join(", ");
        Ok(Section { id: "model", title: "Model", tone: Tone::Neutral, figure, detail, body })
    }

    pub(super) fn faults_section(&self, inspection: &Inspection, wording: &Wording) -> Section {
        let Inspection { dead, false_optional, deadlocks, deadlock_states, slips, .. } = inspection;
        let columns = ["Place", "Transition", "Its state is reached by"];
        let finding = |it| finding(it, wording);
        let deadlock = |Deadlock { location, state, when, product, trace, .. }: &Deadlock| {
            let trace = Vec::from_iter(trace.iter().flatten().map(Action::to_string)).join(" ");
            let example = html! {
                (product_button(self.model.features(), product))
                @if !trace.is_empty() { " after " (code(&trace)) }
            };
            [text(location), code(state), products(wording, when), example]
        };
        let count = deadlock_states + dead.len() + false_optional.len() + slips.len();
        let is_clean = count == crate::BigUint::ZERO;
        let body = html! {
            (table("Dead transitions: no product can take them", columns, dead.iter().map(finding)))
            (table(
                "Deadlocks: some product gets there and can take no transition, and the state is not final",
                ["Place", "State", "It stops", "For example"],
                deadlocks.iter().map(deadlock),
            ))
            (table(
                "False-optional transitions: every product that gets there satisfies the guard",
                columns,
                false_optional.iter().map(finding),
            ))
            (slips_table(slips))
            @if is_clean { p { "No dead or false-optional transition, and no deadlock." } }
        };
        let (tone, figure) =
            if is_clean { (Tone::Good, "None".into()) } else { (Tone::Doubtful, counted(count, "finding")) };
        let kinds =
            [(dead, "dead"), (false_optional, "false optional")].into_iter().filter(|it| !it.0.is_empty());
        let deadlocks = (!deadlocks.is_empty()).then(|| counted(deadlock_states, "deadlock"));
        let slips = (!slips.is_empty()).then(|| counted(slips.len(), "likely slip"));
        let kinds = kinds.map(|(findings, kind)| format!("{} {kind}", grouped(findings.len())));
        let detail = Vec::from_iter(kinds.chain(deadlocks).chain(slips)).join(", ");
        let detail = if detail.is_empty() { "nothing is dead or stuck".into() } else { detail };
        Section { id: "faults", title: "Faults of the model", tone, figure, detail, body }
    }
}

fn finding(finding: &Finding, wording: &Wording) -> [Markup; 3] {
    let written = Written::new(&finding.source, &finding.action, &finding.target);
    let written = Written { guard: finding.guard.clone(), ..written };
    let reached = html! {
        (products(wording, &finding.reached))
        @if finding.blocked { ", but data or another component always blocks it" }
    };
    [text(&finding.location), code(&written.show()), reached]
}
