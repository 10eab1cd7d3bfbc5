//! What the text of an event means: which action of the model it is, and whether that is hidden.

use std::collections::BTreeSet;

use crate::model::{Action, ActionKind, Hiding, Model};
use crate::text::{listed, nearest, unquote};
use crate::{Error, Location, Result, Setting};

/// The event for "no output came", unless the model has such an action.
pub(super) const QUIESCENCE: &str = "quiescence";

/// `A` stands for an action.
#[derive(Clone, Copy)]
pub(super) enum Meaning<A> {
    Hidden,
    Quiescence,
    Action(A),
    /// The event has no mark, and the model has both an input and an output of its name.
    Either([A; 2]),
}

pub(super) struct Vocabulary<'m> {
    /// With nothing hidden.
    model: &'m Model,
    /// In the order in which they apply.
    hidings: Vec<Hiding>,
    hidden: Vec<Action>,
    only: Vec<Action>,
    /// Those of the `hidden` names that the model lacks, and that no log has had so far.
    unmet: Vec<Action>,
}

impl<'m> Vocabulary<'m> {
    /// The vocabulary, and the model in which the same actions are hidden.
    pub fn new(model: &'m Model, hidden: &[String], only: &[String]) -> (Self, Model) {
        let (mut hidings, mut visible) = (Vec::new(), model.clone());
        for hiding in [Hiding::new(only, true), Hiding::new(hidden, false)] {
            if !hiding.patterns.is_empty() {
                visible = visible.with_hiding(hiding.clone());
                hidings.push(hiding);
            }
        }
        let [hidden, only] =
            [hidden, only].map(|names| Vec::from_iter(names.iter().map(|it| Action::new(it))));
        let unmet = hidden.iter().filter(|pattern| !model.has_action_like(pattern)).cloned().collect();
        (Self { model, hidings, hidden, only, unmet }, visible)
    }

    /// Fails if the event is neither the model's nor hidden.
    pub fn meaning(&mut self, event: &str) -> Result<Meaning<Action>> {
        let actions = self.actions(event);
        let count = actions.len();
        if count == 0 {
            return self.meaning_of_unknown(event);
        }
        let mut visible = actions.into_iter().filter_map(|action| self.visible(action));
        match (visible.next(), visible.next()) {
            (None, _) => Ok(Meaning::Hidden),
            (Some(action), None) if count == 1 => Ok(Meaning::Action(action)),
            (Some(_), None) => Err(ambiguous(event, "of which just one is hidden")),
            (Some(input), Some(output)) => Ok(Meaning::Either([input, output])),
        }
    }

    /// The actions that `event` spells, with or without its mark.
    pub fn actions(&self, event: &str) -> Vec<Action> {
        let spelt = |text: &str| {
            let action = Action::new(text);
            match action.kind() {
                ActionKind::Internal => Vec::new(),
                _ if self.model.may_have(&action) => vec![action],
                ActionKind::Plain => {
                    let marked = ['?', '!'].into_iter().map(|mark| Action::new(&format!("{text}{mark}")));
                    marked.filter(|action| self.model.may_have(action)).collect()
                }
                _ => Vec::new(),
            }
        };
        let exact = spelt(event);
        if exact.is_empty() { spelt(&tidied(event)) } else { exact }
    }

    /// What is left of `action`, unless it is hidden.
    fn visible(&self, action: Action) -> Option<Action> {
        let left = Hiding::after_all(&self.hidings, action);
        (left.kind() != ActionKind::Internal).then_some(left)
    }

    fn meaning_of_unknown(&mut self, event: &str) -> Result<Meaning<Action>> {
        let action = Action::new(&tidied(event));
        self.unmet.retain(|pattern| !action.matches(pattern));
        let is_named = self.hidden.iter().any(|pattern| action.matches(pattern));
        if action.label() == QUIESCENCE {
            return Ok(if is_named { Meaning::Hidden } else { Meaning::Quiescence });
        }
        // A wanted action with a wrong argument, mark or letter case is a mistake, and not another event.
        let is_wanted = |part: &str| {
            self.only.iter().any(|pattern| pattern.gate().eq_ignore_ascii_case(Action::new(part).gate()))
        };
        // So is one with something around it, such as the time of day.
        let words = event.split('(').take(1).flat_map(|head| head.split([' ', '\t', ',', ';']));
        let is_other = !self.only.is_empty() && !action.parts().into_iter().chain(words).any(is_wanted);
        let is_internal = action.kind() == ActionKind::Internal;
        match self.visible(action.clone()) {
            None if is_other || is_named => Ok(Meaning::Hidden),
            // The other parts of a multi-action remain.
            Some(rest) if !is_internal && self.model.may_have(&rest) => Ok(Meaning::Action(rest)),
            _ => Err(self.unknown(event, &action)),
        }
    }

    fn unknown(&self, event: &str, action: &Action) -> Error {
        let gate = action.gate();
        let is_word = gate.chars().all(|c| c.is_alphanumeric() || "_-.".contains(c));
        let hide =
            if is_word { Setting::Hide.set_to(gate) } else { format!("its name to {}", Setting::Hide) };
        if action.kind() == ActionKind::Internal {
            return Error::input("`tau` is a step that nobody can see").with_help(format!(
                "leave it out, or give {hide}: internal steps may come anywhere in a log"
            ));
        }
        let examples = self.examples();
        let alike = Vec::from_iter(examples.iter().filter(|it| it.gate() == gate).map(Action::label));
        let names = examples.iter().flat_map(|it| [it.label(), it.name()]).chain([QUIESCENCE]);
        let gates = || BTreeSet::from_iter(examples.iter().map(Action::gate));
        let help = match nearest(action.label(), names) {
            _ if !alike.is_empty() => format!("the model has {}", listed(alike, 6)),
            Some(near) => format!("did you mean `{near}`? To pass over this event, give {hide}"),
            None => format!(
                "to pass over it, give {hide}, or name the events that count with {}\n  the actions are {}",
                Setting::Only,
                listed(gates(), 12)
            ),
        };
        Error::input(format!("the model has no action `{event}`")).with_help(help)
    }

    fn examples(&self) -> Vec<Action> {
        let mut examples = self.model.example_actions();
        examples.retain(|action| action.kind() != ActionKind::Internal);
        examples
    }

    /// See [`super::Events::completion`].
    pub fn completion(&self, event: &str) -> Option<String> {
        let own = self.actions(event);
        let is_longer = |action: &&Action| action.label().starts_with(event) && !own.contains(action);
        self.examples().iter().find(is_longer).map(|action| action.label().into())
    }

    /// Whether it is still open that each hidden name means something.
    pub fn has_unmet_names(&self) -> bool {
        !self.unmet.is_empty()
    }

    /// Fails if a hidden name is neither in the model nor in the events so far.
    pub fn require_hidden_names(&self) -> Result<()> {
        let Some(name) = self.unmet.first().map(Action::label) else { return Ok(()) };
        let help = match nearest(name, self.examples().iter().flat_map(|it| [it.label(), it.gate()])) {
            Some(near) => format!("did you mean `{near}`?"),
            None => format!("leave it out, or name the events that count with {}", Setting::Only),
        };
        Err(Error::input(format!("neither the model nor a log has an action `{name}`"))
            .with_help(help)
            .at(Location::of(Setting::Hide)))
    }
}

/// The error for an event without a mark that is both an input and an output. `why` ends the sentence.
pub(super) fn ambiguous(event: &str, why: &str) -> Error {
    Error::input(format!("`{event}` may be an input or an output, {why}"))
        .with_help(format!("write `{event}?` or `{event}!`"))
}

/// `event` without its quotes, and without blanks before its arguments and its mark. A mark that comes
/// before the arguments, as in `send!(1)`, goes to the end.
fn tidied(event: &str) -> String {
    let quoted = event.strip_prefix('"').and_then(unquote).filter(|(_, rest)| ["", "?", "!"].contains(rest));
    if let Some((name, mark)) = quoted {
        return name + mark;
    }
    let (name, mark) = split_mark(event);
    let Some((gate, arguments)) = name.split_once('(') else { return format!("{name}{mark}") };
    let (gate, early_mark) = split_mark(gate.trim_end());
    let arguments = if arguments.trim() == ")" { String::new() } else { format!("({arguments}") };
    format!("{gate}{arguments}{early_mark}{mark}")
}

fn split_mark(text: &str) -> (&str, &str) {
    text.strip_suffix(['?', '!']).map_or((text, ""), |name| (name.trim_end(), &text[name.len()..]))
}
