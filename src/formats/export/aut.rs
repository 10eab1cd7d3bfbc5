//! Writing Aldebaran `.aut`.

use super::{Export, Spellings, cannot_hold};
use crate::features::Expr;
use crate::formats::models::aut::holds_a_transition;
use crate::model::StateGraph;
use crate::text::quote;
use crate::{Result, Setting};

pub(super) fn write(graph: &StateGraph, out: &mut Export) -> Result<()> {
    let spellings = Spellings::new(graph, |state| Ok(state.index().to_string()), label, no_guard)?;
    let counts = [graph.initial().index(), graph.transitions().len(), graph.states().len()];
    out.line(&["des (", &counts.map(|count| count.to_string()).join(","), ")"]);
    for transition in graph.transitions() {
        let [source, action, target, _] = spellings.of(graph, transition)?;
        out.line(&["(", source, ",\"", action, "\",", target, ")"]);
    }
    out.leaves_out_features(graph, ".aut");
    Ok(())
}

fn label(label: &str) -> Result<String> {
    if label == "i" {
        Err(cannot_hold(".aut", "a visible action `i`, which tools read as internal"))
    } else if label.contains(['\n', '\r']) || holds_a_transition(label) {
        Err(cannot_hold(".aut", &format!("the action {}", quote(label))))
    } else {
        Ok(label.into())
    }
}

fn no_guard(guard: &Expr) -> Result<String> {
    if *guard == Expr::True {
        return Ok(String::new());
    }
    Err(cannot_hold(".aut", &format!("the guard `{guard}`")).with_help(format!(
        "choose one product with {}, or keep the family with {}, dot or vibes",
        Setting::Product,
        Setting::To.set_to("fam")
    )))
}
