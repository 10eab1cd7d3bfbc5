//! Which kind of automaton a drawing shows. DOT does not say, so its labels and shapes must tell.

use super::drawing::{Convention, Drawing, State};
use super::labels::{Form, has_output};
use super::text::{split_all, split_first};
use super::{captions, unsupported};
use crate::model::{Action, ActionKind};
use crate::{Error, Result, Setting, Warning};

/// What the user asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Request {
    /// Nothing: the content tells the kind, and a doubt is an error.
    Any,
    /// Labels stay whole.
    Dot,
    Mealy,
    Moore,
    Dfa,
}

/// What the system says on entering a state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum StateOutputs {
    None,
    /// The second part of its label.
    AfterName,
    /// All of its label.
    WholeLabel,
    /// `accept` or `reject`.
    Acceptance,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Kind {
    pub labels: Form,
    pub state_outputs: StateOutputs,
}

impl Kind {
    pub fn of(drawing: &Drawing, request: Request, warnings: &mut Vec<Warning>) -> Result<Self> {
        if matches!(request, Request::Any | Request::Dot) && is_featured_transition_system(drawing) {
            return Ok(Self { labels: Form::Fts4vmc, state_outputs: StateOutputs::None });
        }
        if request != Request::Dot {
            unsupported::probabilities(drawing)?;
        }
        if request == Request::Any {
            if drawing.convention == Convention::Vibes {
                let is_featured = drawing.arrows.iter().all(has_output);
                return Ok(Self { labels: Form::Vibes { is_featured }, state_outputs: StateOutputs::None });
            }
            unsupported::stacks(drawing)?;
            unsupported::procedures(drawing)?;
        }

        let is_mealy = !drawing.arrows.is_empty()
            && drawing.arrows.iter().all(has_output)
            && !marks_whole_labels(drawing);
        let is_moore = drawing.connected_states().all(|state| state.output().is_some());
        let action = form_of_actions(drawing, request, is_mealy);
        let mealy =
            Form::Mealy { guard_may_follow: drawing.states.iter().any(|state| state.guard.is_some()) };
        let (labels, state_outputs) = match request {
            Request::Dfa => (action, StateOutputs::Acceptance),
            Request::Moore if drawing.connected_states().all(|state| state.possible_output().is_some()) => {
                (action, StateOutputs::AfterName)
            }
            Request::Moore => (action, StateOutputs::WholeLabel),
            Request::Dot if is_moore && drawing.convention == Convention::Learner => {
                (action, StateOutputs::AfterName)
            }
            Request::Dot => (action, StateOutputs::None),
            Request::Any | Request::Mealy if is_moore && !is_mealy => (action, StateOutputs::AfterName),
            Request::Mealy => (mealy, StateOutputs::None),
            Request::Any if is_mealy && is_moore => {
                return Err(unsupported::subsequential_transducer(drawing));
            }
            Request::Any if is_mealy => {
                require_no_lists(drawing)?;
                warnings.extend(slashes_may_start_paths(drawing));
                (mealy, StateOutputs::None)
            }
            Request::Any => {
                require_no_acceptance(drawing)?;
                warnings.extend(captions::check(drawing)?);
                warnings.extend(nearly_mealy(drawing));
                (action, StateOutputs::None)
            }
        };
        Ok(Self { labels, state_outputs })
    }

    pub fn has_outputs(self) -> bool {
        matches!(self.labels, Form::Mealy { .. }) || self.state_outputs != StateOutputs::None
    }

    pub fn output_of<'s>(self, state: &'s State) -> &'s str {
        match self.state_outputs {
            StateOutputs::None => "",
            StateOutputs::AfterName => state.possible_output().unwrap_or_default(),
            StateOutputs::WholeLabel => state.text(),
            StateOutputs::Acceptance if state.is_accepting() => "accept",
            StateOutputs::Acceptance => "reject",
        }
    }
}

/// Everything that refam exports has `FM`, so its labels are never taken for another tool's.
fn is_featured_transition_system(drawing: &Drawing) -> bool {
    let has_guards = || drawing.arrows.iter().any(|arrow| !arrow.is_html && arrow.label.contains('|'));
    drawing.attributes.get("FM").is_some() || drawing.convention == Convention::Fts4vmc && has_guards()
}

/// Whether each label is an input or an output as a whole, as `?GET /a` and `!200/OK` are. The slashes
/// are then part of the names. `coin? / tea!` has a mark on each side, and is a Mealy machine's.
fn marks_whole_labels(drawing: &Drawing) -> bool {
    let kind = |text: &str| Action::new(text.trim()).kind();
    let is_one_action = |label: &str| {
        let has_plain_part = split_first(label, '/')
            .is_some_and(|(first, second)| [first, second].map(kind).contains(&ActionKind::Plain));
        kind(label) != ActionKind::Plain && has_plain_part
    };
    let occurs = |wanted| drawing.arrows.iter().any(|arrow| kind(&arrow.label) == wanted);
    drawing.arrows.iter().all(|arrow| is_one_action(&arrow.label))
        && occurs(ActionKind::Input)
        && occurs(ActionKind::Output)
}

/// The form of labels that have no output.
fn form_of_actions(drawing: &Drawing, request: Request, is_mealy: bool) -> Form {
    if request != Request::Dot && drawing.arrows.iter().any(|arrow| arrow.label.contains("@[")) {
        Form::Featured
    } else if drawing.convention == Convention::Learner || is_mealy {
        Form::Whole
    } else {
        Form::Fts4vmc
    }
}

/// No relation observes a final state, so two DFAs with different languages would be called equal.
/// Where the double lines just mark the states in which nothing can follow, they add nothing to observe.
fn require_no_acceptance(drawing: &Drawing) -> Result<()> {
    let Some(accepting) = drawing.connected_states().find(|state| state.is_accepting()) else {
        return Ok(());
    };
    let mut is_end = vec![true; drawing.states.len()];
    for arrow in &drawing.arrows {
        is_end[arrow.source] = false;
    }
    let mut connected = drawing.states.iter().zip(is_end).filter(|(state, _)| state.is_connected);
    let marks_the_ends = connected.all(|(state, is_end)| state.is_accepting() == is_end);
    if marks_the_ends && drawing.convention != Convention::Learner {
        return Ok(());
    }
    Err(Error::input(format!("the state `{}` is accepting, as in a DFA", accepting.name))
        .with_help(format!(
            "with {}, each state answers `accept!` or `reject!`; with {}, accepting \
             states are final states, which `check` does not compare",
            Setting::Format.set_to("dfa"),
            Setting::Format.set_to("dot")
        ))
        .at(drawing.at(accepting.line)))
}

/// `0/1, 1/1` is two transitions in a textbook, and one output with a comma to AALpy.
fn require_no_lists(drawing: &Drawing) -> Result<()> {
    let is_list = |line: &str| {
        let items = split_all(line, ',');
        items.len() > 1 && items.iter().all(|item| split_all(item, '/').len() == 2)
    };
    let mut plain = drawing.arrows.iter().filter(|arrow| !arrow.is_html);
    let Some(arrow) = plain.find(|arrow| arrow.label.lines().any(is_list)) else { return Ok(()) };
    Err(Error::input(format!("`{:.60}` may be one transition or several", arrow.label))
        .about(&arrow.label)
        .with_help(format!(
            "part several with `\\n` in place of the comma; use {} if it is one",
            Setting::Format.set_to("mealy")
        ))
        .at(drawing.at(arrow.line)))
}

/// Labels that all look like `GET /orders` are more likely requests than inputs with their outputs.
fn slashes_may_start_paths(drawing: &Drawing) -> Option<Warning> {
    let starts_path = |label: &str| {
        label.split_once(" /").is_some_and(|(method, path)| {
            method.chars().all(|c| c.is_ascii_uppercase()) && path.starts_with(char::is_lowercase)
        })
    };
    let first =
        drawing.arrows.first().filter(|_| drawing.arrows.iter().all(|arrow| starts_path(&arrow.label)))?;
    let note = format!(
        "`{:.60}` is read as an input and its output; use {} to keep each label whole, or {}",
        first.label,
        Setting::Format.set_to("dot"),
        Setting::Format.set_to("mealy")
    );
    Some(Warning::new(note).at(drawing.at(first.line)))
}

/// One label without an output changes how all the others are read, which deserves a word.
fn nearly_mealy(drawing: &Drawing) -> Option<Warning> {
    let (with, without): (Vec<_>, Vec<_>) = drawing.arrows.iter().partition(|arrow| has_output(arrow));
    let first = without.first().filter(|_| with.len() >= without.len())?;
    let note = format!(
        "`{0:.60}` has no output, so this is no Mealy machine, and each label is one action; \
         write `{0:.60} /` for an input with no reply, or use {1}",
        first.label,
        Setting::Format.set_to("dot")
    );
    Some(Warning::new(note).at(drawing.at(first.line)))
}
