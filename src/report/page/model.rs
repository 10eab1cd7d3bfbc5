//! The model with its switches, and its faults.

use maud::{Markup, PreEscaped, html};
use serde_json::{Value, json};

use super::Report;
use super::html::{
    Section, Tone, code, condition, figure, legend_of_arrows, note, product_button, table, text,
};
use crate::features::{Expr, Scope};
use crate::model::outline::Written;
use crate::model::{Action, Deadlock, Explored, Finding, Inspection, StateGraph};
use crate::report::picture::model::legend;
use crate::text::{counted, grouped};
use crate::{Result, Setting};

/// A model with more states or transitions than this cannot be walked through in the page.
const MOST_EMBEDDED: usize = 100_000;

/// The graph that the page can walk through, if there is one.
fn embedded(explored: &Explored) -> Option<&StateGraph> {
    let Explored::Whole(graph) = explored else { return None };
    (graph.states().len().max(graph.transitions().len()) <= MOST_EMBEDDED).then_some(graph)
}

/// What `script/data.mjs` calls a `Model`.
pub(super) fn data(explored: &Explored) -> Value {
    let Some(graph) = embedded(explored) else { return Value::Null };
    let row = |state| {
        let steps = graph.outgoing(state).map(|it| [it.action.index(), it.guard.index(), it.target.index()]);
        json!(Vec::from_iter(steps))
    };
    let guard = |guard: &Expr| if *guard == Expr::True { String::new() } else { condition(guard) };
    json!({
        "initial": graph.initial().index(),
        "states": Value::from_iter(graph.states().map(|state| graph.describe(state))),
        "actions": graph.actions(),
        "guards": Value::from_iter(graph.guards().iter().map(guard)),
        "outgoing": Value::from_iter(graph.states().map(row)),
    })
}

impl Report<'_> {
    pub(super) fn model_section(
        &self,
        explored: &Explored,
        inspection: Option<&Inspection>,
    ) -> Result<Section> {
        let model = self.model;
        // The switches reach every product, listed or not, so the picture starts with them all.
        let drawing =
            self.view.draw(explored, &Scope::all().when(self.scope.condition().clone()), &self.limits)?;
        let has_features = model.features().len() > 0;
        let body = html! {
            div.workbench {
                @if has_features { (self.switches()) }
                div.stage {
                    p #selection role="status" {}
                    div #drawing { (figure(&drawing, &format!("The states and transitions of {}", model.name()))) }
                    @if has_features { (legend_of_arrows(&legend())) }
                    @if embedded(explored).is_some() {
                        (PreEscaped(include_str!("explorer.html")))
                    } @else {
                        (note(&format!("The model is too large to walk through here; {} draws another part of it.", Setting::Around)))
                    }
                }
            }
        };
        let figure = match inspection.and_then(|inspection| inspection.product_count.as_ref()) {
            Some(count) if count.bits() <= 50 => counted(count, "product"),
            Some(count) => format!("Over 10{} products", superscript(count.to_string().len() - 1)),
            None => counted(model.features().len(), "feature"),
        };
        let (states, transitions) = explored.graph().drawn_counts();
        let detail = format!("{}, {}", counted(states, "state"), counted(transitions, "transition"));
        Ok(Section { id: "model", title: "Model", tone: Tone::Neutral, figure, detail, body })
    }

    pub(super) fn faults_section(&self, inspection: &Inspection) -> Section {
        let Inspection { dead, false_optional, deadlocks, deadlock_states, .. } = inspection;
        let columns = ["Place", "Transition", "Its state is reached by"];
        let deadlock = |Deadlock { location, state, when, product, trace, .. }: &Deadlock| {
            let trace = Vec::from_iter(trace.iter().flatten().map(Action::to_string)).join(" ");
            let example = html! {
                (product_button(self.model.features(), product))
                @if !trace.is_empty() { " after " (code(&trace)) }
            };
            [text(location), code(state), code(&condition(when)), example]
        };
        let count = dead.len() + deadlock_states + false_optional.len();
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
            @if count == 0 { p { "No dead or false-optional transition, and no deadlock." } }
        };
        let (tone, figure) = match count {
            0 => (Tone::Good, "None".into()),
            count => (Tone::Doubtful, counted(count, "finding")),
        };
        let kinds =
            [(dead, "dead"), (false_optional, "false optional")].into_iter().filter(|it| !it.0.is_empty());
        let deadlocks = (*deadlock_states > 0).then(|| counted(deadlock_states, "deadlock"));
        let kinds = kinds.map(|(findings, kind)| format!("{} {kind}", grouped(findings.len())));
        let detail = Vec::from_iter(kinds.chain(deadlocks)).join(", ");
        let detail = if detail.is_empty() { "nothing is dead or stuck".into() } else { detail };
        Section { id: "faults", title: "Faults of the model", tone, figure, detail, body }
    }
}

fn finding(finding: &Finding) -> [Markup; 3] {
    let written = Written::new(&finding.source, &finding.action, &finding.target);
    let written = Written { guard: finding.guard.clone(), ..written };
    let reached = html! {
        (code(&condition(&finding.reached)))
        @if finding.blocked { ", but data or another component always blocks it" }
    };
    [text(&finding.location), code(&written.show()), reached]
}

fn superscript(number: usize) -> String {
    number
        .to_string()
        .bytes()
        .filter_map(|digit| "⁰¹²³⁴⁵⁶⁷⁸⁹".chars().nth(usize::from(digit - b'0')))
        .collect()
}
