//! Turning actions into `tau`, as mCRL2's `hide` does: by name, and part by part.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::action::Alphabet;
use super::system::Behaviour;
use super::tables::Tables;
use super::{Action, ActionId, ActionKind, Model};

impl Action {
    /// The name without its arguments: `send` of mCRL2's `send(1)`, and of CADP's `send !1`.
    pub(crate) fn gate(&self) -> &str {
        let name = self.name();
        match name.find(['(', '!', '?']) {
            Some(end) if end > 0 => name[..end].trim_end(),
            _ => name,
        }
    }

    /// Whether `pattern` is this action, or this action without its arguments or its mark.
    fn answers_to(&self, pattern: &Self) -> bool {
        let kind_fits = pattern.kind() == ActionKind::Plain || pattern.kind() == self.kind();
        let wanted = Self::new(pattern.name());
        self == pattern
            || kind_fits && [self.name(), self.gate()].into_iter().any(|name| Self::new(name) == wanted)
    }

    /// Whether `pattern` means this action or one of its parts.
    pub(crate) fn matches(&self, pattern: &Self) -> bool {
        self == pattern || self.parts().into_iter().any(|part| Self::new(part).answers_to(pattern))
    }
}

/// Actions to hide, or the only ones not to.
#[derive(Clone, Debug)]
pub(crate) struct Hiding {
    pub patterns: Vec<Action>,
    hides_others: bool,
}

impl Hiding {
    pub fn new(names: impl IntoIterator<Item = impl AsRef<str>>, hides_others: bool) -> Self {
        Self { patterns: names.into_iter().map(|name| Action::new(name.as_ref())).collect(), hides_others }
    }

    /// What is left of `action`.
    pub fn of(&self, action: &Action) -> Action {
        let is_named_whole = self.patterns.contains(action);
        let is_named =
            |part: &str| is_named_whole || self.patterns.iter().any(|it| Action::new(part).answers_to(it));
        let parts = action.parts();
        let kept: Vec<_> = parts.iter().copied().filter(|part| is_named(part) == self.hides_others).collect();
        match kept.len() {
            0 => Action::new("tau"),
            count if count == parts.len() => action.clone(),
            _ => Action::new(&kept.join("|")),
        }
    }

    /// What is left of `action` after each of `hidings` in turn.
    pub fn after_all(hidings: &[Self], action: Action) -> Action {
        hidings.iter().fold(action, |action, hiding| hiding.of(&action))
    }

    /// Whether `action`, with some arguments, is hidden because a pattern names it.
    pub fn may_name(&self, action: &Action) -> bool {
        !self.hides_others && self.patterns.iter().any(|pattern| pattern.gate() == action.gate())
    }

    /// What `action`, which stands for itself with any arguments, can become.
    fn outcomes(&self, action: &Action) -> Vec<Action> {
        let has_arguments =
            |pattern: &Action| pattern.gate() == action.gate() && pattern.gate() != pattern.name();
        if self.patterns.iter().any(has_arguments) && !self.patterns.iter().any(|it| action.answers_to(it)) {
            return vec![action.clone(), Action::new("tau")];
        }
        vec![self.of(action)]
    }
}

/// As the option that asks for it.
impl std::fmt::Display for Hiding {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let patterns = Vec::from_iter(self.patterns.iter().map(Action::key));
        write!(f, "{} {patterns:?}", if self.hides_others { "only" } else { "hide" })
    }
}

impl Tables {
    fn hide(&mut self, hiding: &Hiding) {
        let mut alphabet = Alphabet::default();
        let renamed = Vec::from_iter(self.alphabet.actions.iter().map(|it| alphabet.intern(&hiding.of(it))));
        for label in &mut self.labels {
            let visible = renamed[label.action.index()];
            if visible == ActionId::TAU && label.action != ActionId::TAU {
                label.text = None;
            }
            let before = &self.alphabet[label.action];
            if label.unhidden.is_none() && alphabet[visible] != *before {
                label.unhidden = Some(before.clone().into());
            }
            label.action = visible;
        }
        self.alphabet = alphabet;
        self.by_action.take();
    }
}

impl Model {
    /// Whether `pattern` means an action of the model, be it one that never occurs.
    pub(crate) fn has_action_like(&self, pattern: &Action) -> bool {
        let with_mark = |mark| Action::new(&format!("{}{mark}", pattern.label()));
        self.written_actions().iter().any(|action| action.matches(pattern))
            || !self.is_flat() && ["", "?", "!"].into_iter().any(|mark| self.may_have(&with_mark(mark)))
    }

    /// Whether each action is hidden by [`Model::hide`] or [`Model::only`]. An action without arguments also
    /// stands for itself with any that are not listed.
    pub(crate) fn hidden_actions(&self) -> BTreeMap<String, bool> {
        let Behaviour::Described(described) = &self.behaviour else { return BTreeMap::new() };
        let (written, hidings) = (described.description.actions(), &described.hidings);
        let named = hidings.iter().flat_map(|hiding| hiding.patterns.iter().chain(&written));
        let marked = named
            .flat_map(|action| ["", "?", "!"].map(|mark| Action::new(&format!("{}{mark}", action.name()))));
        let entry = |action: Action| {
            let visible = Hiding::after_all(hidings, action.clone());
            (action.identity().to_owned(), visible != action && visible.kind() == ActionKind::Internal)
        };
        marked.map(entry).collect()
    }

    /// The model with the named actions turned into `tau`.
    ///
    /// The name `send` also means `send(1)`, `send !1`, `send?` and `send!`. Of a multi-action such
    /// as `send|log`, the other parts remain.
    ///
    /// ```
    /// let text = "initial s \n s -> s : send(1) \n s -> s : send|log";
    /// let model = refam::formats::Reader::new().parse("link.fam", text)?.hide(["send"]);
    /// let graph = model.state_graph(&Default::default(), &Default::default())?;
    /// assert!(graph.transitions().map(|step| graph.action(step.action).label()).eq(["tau", "log"]));
    /// # Ok::<(), refam::Error>(())
    /// ```
    #[must_use]
    pub fn hide(self, names: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        self.with_hiding(Hiding::new(names, false))
    }

    /// The model with all but the named actions turned into `tau`. Names are as in [`Model::hide`].
    #[must_use]
    pub fn only(self, names: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        self.with_hiding(Hiding::new(names, true))
    }

    pub(crate) fn with_hiding(mut self, hiding: Hiding) -> Self {
        self.forget_explored();
        if let Some(outline) = &mut self.outline {
            Arc::make_mut(outline).written_steps.hide(&hiding);
        }
        match &mut self.behaviour {
            Behaviour::Flat(tables) => Arc::make_mut(tables).hide(&hiding),
            Behaviour::Described(described) => {
                described.actions = described.actions.iter().flat_map(|it| hiding.outcomes(it)).collect();
                described.hidings.push(hiding);
            }
        }
        self
    }
}
