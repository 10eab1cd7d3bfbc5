//! Automata that look like transition systems in DOT, but mean more. Each is refused by name.

use hashbrown::HashSet;

use super::drawing::{Arrow, Convention, Drawing};
use super::text::split_first;
use crate::{Error, Result, Setting};

fn refusal(drawing: &Drawing, arrow: &Arrow, what: &str) -> Error {
    Error::input(format!("the label `{:.60}` {what}, which is not read", arrow.label.trim()))
        .about(arrow.label.trim())
        .with_help(format!(
            "if the label is just the name of an action, {} keeps it whole",
            Setting::Format.set_to("dot")
        ))
        .at(drawing.at(arrow.line))
}

/// AALpy writes `0.3`, `input:0.3` or `input/output:0.3`, and VIBeS `action/0.3`.
pub(super) fn probabilities(drawing: &Drawing) -> Result<()> {
    let separator = if drawing.convention == Convention::Vibes { '/' } else { ':' };
    // The probability at the end of a label, and whether it is written as a fraction.
    let probability = |arrow: &Arrow| {
        let written = arrow.label.rsplit(separator).next()?.trim();
        let value = written.parse::<f64>().ok().filter(|value| (0.0..=1.0).contains(value))?;
        Some((value, written.contains(['.', '-'])))
    };
    // `1.0` may well be a version, unless every label has such a number.
    let all_have_one = drawing.arrows.iter().all(|arrow| probability(arrow).is_some());
    let found = drawing.arrows.iter().find(|arrow| {
        probability(arrow)
            .is_some_and(|(value, is_fraction)| is_fraction && (all_have_one || value.fract() > 0.0))
    });
    match found {
        Some(arrow) => {
            Err(refusal(drawing, arrow, "has a probability, as in a Markov or other probabilistic model"))
        }
        None => Ok(()),
    }
}

/// AALpy writes `a / push(x)`, `b / pop(x)` or `b / ('q0', 'a')`, and AutomataLib `b/(L0,a)`.
pub(super) fn stacks(drawing: &Drawing) -> Result<()> {
    let uses_stack = |arrow: &&Arrow| {
        let Some((_, operation)) = arrow.label.split_once('/') else { return false };
        let operation = operation.trim();
        let is_return =
            ["('", "(L"].iter().any(|start| operation.starts_with(start)) && operation.contains(',');
        operation.ends_with(')')
            && (is_return || operation.starts_with("push(") || operation.starts_with("pop("))
    };
    // A Mealy machine may have such an output too, but then it has others, and has one on every edge.
    let has_other_output = |arrow: &Arrow| !uses_stack(&arrow) && split_first(&arrow.label, '/').is_some();
    match drawing.arrows.iter().find(uses_stack) {
        Some(arrow) if !drawing.arrows.iter().any(has_other_output) => {
            Err(refusal(drawing, arrow, "uses a stack, as in a visibly pushdown automaton (VPA)"))
        }
        _ => Ok(()),
    }
}

/// AutomataLib draws a call of a procedure as a bold edge. In a procedural automaton the states have
/// labels such as `F 0`, after their procedure, and a process graph starts in an octagon.
pub(super) fn procedures(drawing: &Drawing) -> Result<()> {
    if drawing.convention != Convention::Learner {
        return Ok(());
    }
    let mut starts = drawing.starts.iter().map(|&(state, _)| &drawing.states[state]);
    let octagon = starts.find(|state| {
        state.attributes.has_shape(&["octagon"])
            && (state.caption.is_empty() || state.caption.starts_with('['))
    });
    if let Some(state) = octagon {
        return Err(Error::input(
            "this is one of AutomataLib's procedural modal process graphs, which is not read",
        )
        .with_help(format!(
            "use {} if the octagon and the styles of the edges mean nothing",
            Setting::Format.set_to("dot")
        ))
        .at(drawing.at(state.line)));
    }
    let captions = drawing.states.iter().filter_map(|state| state.caption.rsplit_once(' '));
    let procedures: HashSet<_> =
        captions.filter(|(_, number)| number.parse::<u32>().is_ok()).map(|(name, _)| name).collect();
    let is_call = |arrow: &&Arrow| {
        let input = split_first(&arrow.label, '/').map_or(&*arrow.label, |(input, _)| input);
        arrow.attributes.has_style("bold") && procedures.contains(input)
    };
    match drawing.arrows.iter().find(is_call) {
        Some(arrow) => {
            Err(refusal(drawing, arrow, "calls a procedure, as in a system of procedural automata"))
        }
        None => Ok(()),
    }
}

/// The error for outputs on both the edges and the states.
pub(super) fn subsequential_transducer(drawing: &Drawing) -> Error {
    let line = drawing.connected_states().next().map_or(1, |state| state.line);
    Error::input("both states and edges have outputs, as in a subsequential transducer, which is not read")
        .with_help(format!(
            "use {} if the labels of the states are captions",
            Setting::Format.set_to("mealy")
        ))
        .at(drawing.at(line))
}
