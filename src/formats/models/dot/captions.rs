//! Labels of states that may be a Moore machine's outputs, or just captions.
//!
//! To take outputs for captions would make different machines equal, so a real doubt is an error.

use hashbrown::{HashMap, HashSet};

use super::drawing::{Convention, Drawing, State};
use crate::{Error, Result, Setting, Warning};

fn help() -> String {
    format!(
        "use {} if the labels of states hold outputs, or {} if they are captions",
        Setting::Format.set_to("moore"),
        Setting::Format.set_to("dot")
    )
}

/// Checks a drawing that is about to be read without outputs.
pub(super) fn check(drawing: &Drawing) -> Result<Option<Warning>> {
    refuse_some_outputs(drawing)?;
    let refusal = |message: String, state: &State| {
        Err(Error::input(format!("{message}, as in a Moore machine"))
            .with_help(help())
            .at(drawing.at(state.line)))
    };
    let mut states = drawing.connected_states();
    let (Some(first), Some(_)) = (states.next(), states.next()) else { return Ok(None) };
    let (is_learned, is_trivial) = (drawing.convention == Convention::Learner, is_trivial(drawing));

    let all_have_two_parts = drawing.connected_states().all(|state| state.possible_output().is_some());
    if all_have_two_parts && (is_trivial || drawing.connected_states().all(State::shows_its_name)) {
        return refusal(format!("`{}` may be a state with its output", first.text().escape_debug()), first);
    }
    let repeated = repeated_caption(drawing);
    if let Some((earlier, state)) = repeated.filter(|_| is_learned || is_trivial) {
        let message = format!(
            "the states `{}` and `{}` both have the label `{}`",
            earlier.name, state.name, state.caption
        );
        return refusal(message, state);
    }
    let captioned = drawing.connected_states().find(|state| !is_name(state, is_trivial));
    let Some(state) = captioned else { return Ok(None) };
    if is_learned && is_trivial {
        let message = format!("the states differ only in labels such as `{}`", state.caption.escape_debug());
        return refusal(message, state);
    }
    Ok((is_learned || is_trivial || repeated.is_some()).then(|| {
        Warning::new(format!("the label `{}` is read as a caption; {}", help(), state.caption.escape_debug()))
            .at(drawing.at(state.line))
    }))
}

/// In a hand-made drawing, a few labels such as `I/O error` are just captions.
fn refuse_some_outputs(drawing: &Drawing) -> Result<()> {
    let (with, without): (Vec<_>, Vec<_>) =
        drawing.connected_states().partition(|state| state.output().is_some());
    let (Some(first), Some(other)) = (with.first(), without.first()) else { return Ok(()) };
    if drawing.convention != Convention::Learner && with.len() < without.len() {
        return Ok(());
    }
    let message = format!(
        "the state `{}` has an output, as in a Moore machine, but `{}` has none",
        first.name, other.name
    );
    Err(Error::input(message)
        .with_help(format!(
            "give each state one, as in `idle / dark`; or use {} if the labels are captions",
            Setting::Format.set_to("dot")
        ))
        .at(drawing.at(first.line)))
}

/// Whether every state has every action, as most Moore machines do. Without outputs, all such states
/// are bisimilar, so the edges alone say nothing.
fn is_trivial(drawing: &Drawing) -> bool {
    let labels: HashSet<_> = drawing.arrows.iter().map(|arrow| arrow.label.trim()).collect();
    let moves: HashSet<_> = drawing.arrows.iter().map(|arrow| (arrow.source, arrow.label.trim())).collect();
    let is_modal = drawing.arrows.iter().any(|arrow| !arrow.attributes.value("modality").is_empty());
    !is_modal && moves.len() == labels.len() * drawing.connected_states().count()
}

/// Two states with the same caption, which therefore is no name.
fn repeated_caption<'d>(drawing: &'d Drawing) -> Option<(&'d State<'d>, &'d State<'d>)> {
    let mut owners = HashMap::new();
    let mut captioned = drawing.connected_states().filter(|state| !state.caption.is_empty());
    captioned.find_map(|state| Some((owners.insert(&state.caption, state)?, state)))
}

/// Whether a state's caption just names it. Learners number their states, though not always in the
/// order of the nodes. Outputs may be numbers too, so `needs_own_number` accepts only that of the node.
fn is_name(state: &State, needs_own_number: bool) -> bool {
    let letters = |text: &str| text.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
    let number = number_at_end(&state.caption);
    state.caption.is_empty()
        || letters(&state.caption) == letters(&state.name)
        || !number.is_empty() && (!needs_own_number || number == number_at_end(&state.name))
}

fn number_at_end(text: &str) -> &str {
    &text[text.trim_end_matches(|c: char| c.is_ascii_digit()).len()..]
}
