//! The guard and effect text of a state diagram's steps, and how two diagrams are compared on it.
//!
//! Text is never evaluated, so all that can be known is whether it is the same. Where both diagrams
//! have guard text on an action, or both have effect text, that text becomes part of the action's
//! labels, and any relation then sees it. What is left cannot be judged.

mod unjudged;

pub(crate) use unjudged::{no_verdict_on_text, require_no_rival_inputs, require_text_judged};

use std::sync::Arc;

use hashbrown::{HashMap, HashSet};

use super::{Action, ActionId, ActionKind, Model, StateGraph, Transition, TransitionId};
use crate::features::Scope;
use crate::features::parse::is_word_char;
use crate::{Limits, Result};

/// What a step says beyond its trigger, its features and its outputs. Either part may be empty.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct StepText {
    pub guard: String,
    pub effect: String,
}

static NO_TEXT: StepText = StepText { guard: String::new(), effect: String::new() };

/// What the label of an input with text was made from.
#[derive(Clone, Debug)]
pub(super) struct InputOrigin {
    trigger: ActionId,
    /// The guard in the label, in its canonical form.
    guard: String,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Part {
    Guard,
    Effect,
}

impl StepText {
    /// The parts that are not empty.
    fn parts(&self) -> impl Iterator<Item = (Part, &str)> {
        [(Part::Guard, &*self.guard), (Part::Effect, &*self.effect)].into_iter().filter(|it| !it.1.is_empty())
    }

    /// The same text with just the parts that `wanted` accepts.
    fn keeping(&self, wanted: impl Fn(Part) -> bool) -> Self {
        let kept = |part, text: &str| if wanted(part) { text.to_owned() } else { String::new() };
        Self { guard: kept(Part::Guard, &self.guard), effect: kept(Part::Effect, &self.effect) }
    }

    /// Equal for texts that say the same.
    pub fn canonical(&self) -> [String; 2] {
        [canonical(&self.guard), canonical(&self.effect)]
    }

    /// `action [guard] / effect`, as an action that is of the same kind unless `action` is `tau`.
    fn label_of(&self, action: &Action) -> Action {
        let mut label = format!("{}{}", action.kind().mark(), action.name());
        if !self.guard.is_empty() {
            label += &format!(" [{}]", self.guard);
        }
        // In braces, no sign is taken for the action's mark or for the bar of a multi-action.
        if self.effect.contains(['?', '!', '|']) {
            label += &format!(" / {{{}}}", self.effect);
        } else if !self.effect.is_empty() {
            label += &format!(" / {}", self.effect);
        }
        Action::new(&label)
    }
}

/// `text` without what is only a matter of spelling: the blanks that part no two words, the second
/// sign of `&&` and `||`, and the single quotes that mark a whole guard as text.
pub(crate) fn canonical(text: &str) -> String {
    let quoted = text.strip_prefix('\'').and_then(|text| text.strip_suffix('\''));
    let text = quoted.filter(|inside| !inside.contains('\'')).unwrap_or(text).replace('’', "'");
    let mut canonical = String::new();
    // Every second piece is in double quotes.
    for (at, piece) in text.split_inclusive('"').enumerate() {
        if at % 2 == 1 {
            canonical += piece;
            continue;
        }
        for word in piece.replace("&&", "&").replace("||", "|").split_whitespace() {
            if canonical.ends_with(is_word_char) && word.starts_with(is_word_char) {
                canonical.push(' ');
            }
            canonical += word;
        }
    }
    canonical
}

impl Model {
    /// The model for a comparison that leaves out a diagram's guard and effect text.
    #[must_use]
    pub fn ignoring_text(mut self) -> Self {
        if let Some(drawn) = &mut self.drawn {
            drawn.ignores_text = true;
        }
        self
    }

    /// The text of the effects with which a state diagram starts.
    pub(crate) fn start_effect(&self) -> &str {
        self.chart().map_or("", |chart| &chart.start_effect)
    }

    /// Whether the model is a state diagram with guard or effect text.
    fn has_text(&self) -> bool {
        self.chart().is_some_and(|chart| chart.has_text)
    }

    /// Whether the action of some input has taken up text.
    pub(crate) fn has_inputs_with_text(&self) -> bool {
        matches!(&self.behaviour, super::system::Behaviour::Flat(tables) if !tables.inputs_with_text.is_empty())
    }
}

impl StateGraph {
    /// The text of a state diagram's step. Other transitions have none.
    pub(crate) fn step_text(&self, transition: TransitionId) -> &StepText {
        self.tables.label(transition).text.as_deref().unwrap_or(&NO_TEXT)
    }

    fn input_origin(&self, action: ActionId) -> Option<&InputOrigin> {
        self.tables.inputs_with_text.get(&action)
    }

    /// One transition for each label that has text.
    fn steps_with_text(&self) -> Vec<Transition> {
        let mut seen = HashSet::new();
        let with_text = self.transitions().filter(|step| *self.step_text(step.id) != NO_TEXT);
        with_text.filter(|step| seen.insert(self.tables.transitions[step.id.index()].label)).collect()
    }

    /// Which parts of text occur on which actions.
    fn parts_with_text(&self) -> HashSet<(Action, Part)> {
        let parts = |step: Transition| {
            self.step_text(step.id).parts().map(move |(part, _)| (self.action(step.action).clone(), part))
        };
        self.steps_with_text().into_iter().flat_map(parts).collect()
    }

    /// The model whose actions have the `shared` parts of its text. `spellings` has those so far.
    fn with_text_in_actions(mut self, shared: &HashSet<(Action, Part)>, spellings: &mut Spellings) -> Model {
        let tables = Arc::make_mut(&mut self.tables);
        for label in &mut tables.labels {
            let (Some(text), action) = (&mut label.text, tables.alphabet[label.action].clone()) else {
                continue;
            };
            let is_shared = |part| shared.contains(&(action.clone(), part));
            let moved = text.keeping(is_shared);
            if moved == NO_TEXT {
                continue;
            }
            **text = text.keeping(|part| !is_shared(part));
            let spelling = spellings
                .entry((action.clone(), moved.canonical()))
                .or_insert_with(|| moved.label_of(&action));
            let trigger = std::mem::replace(&mut label.action, tables.alphabet.intern(spelling));
            if action.kind() == ActionKind::Input {
                tables
                    .inputs_with_text
                    .insert(label.action, InputOrigin { trigger, guard: canonical(&moved.guard) });
            }
        }
        tables.by_action.take();
        self.into_model()
    }
}

/// The label for an action and a canonical text, so that both diagrams spell it alike.
type Spellings = HashMap<(Action, [String; 2]), Action>;

/// Whether the two are diagrams of one kind, whose text counts.
pub(crate) fn is_text_compared(models: [&Model; 2]) -> bool {
    let [Some(first), Some(second)] = models.map(|model| model.drawn.as_ref()) else { return false };
    std::mem::discriminant(&first.kind) == std::mem::discriminant(&second.kind)
        && !first.ignores_text
        && !second.ignores_text
}

/// Two state diagrams with the text that both have on an action as part of its labels, or `None` if
/// there is no such text.
pub(crate) fn with_shared_text(models: [&Model; 2], limits: &Limits) -> Result<Option<[Model; 2]>> {
    if !is_text_compared(models) || !models.iter().all(|model| model.has_text()) {
        return Ok(None);
    }
    let graphs =
        [models[0].state_graph(&Scope::all(), limits)?, models[1].state_graph(&Scope::all(), limits)?];
    let shared = &graphs[0].parts_with_text() & &graphs[1].parts_with_text();
    if shared.is_empty() {
        return Ok(None);
    }
    let mut spellings = Spellings::new();
    Ok(Some(graphs.map(|graph| graph.with_text_in_actions(&shared, &mut spellings))))
}
