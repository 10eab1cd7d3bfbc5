//! Action labels, and which of them mean the same.

use std::fmt;

use crate::index::index;
use crate::text::{normalise, quote};

index! {
    /// An action's position in its model.
    pub ActionId
}

impl ActionId {
    /// The internal action, which every model has.
    pub const TAU: Self = Self(0);
}

/// Who causes an action.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ActionKind {
    /// `tau`, which nobody sees.
    Internal,
    /// `coin?` or `?coin`: the environment gives it.
    Input,
    /// `tea!` or `!tea`: the system emits it.
    Output,
    /// Offered by the environment, and accepted or refused by the system.
    Plain,
}

impl ActionKind {
    /// The sign that an action of this kind has beside its name.
    pub(crate) fn mark(self) -> &'static str {
        match self {
            Self::Input => "?",
            Self::Output => "!",
            Self::Internal | Self::Plain => "",
        }
    }
}

/// An action. Two are equal if they mean the same, however they are spelt.
///
/// ```
/// use refam::model::{Action, ActionKind};
///
/// assert_eq!(Action::new("?coin"), Action::new("coin?"));
/// assert_eq!(Action::new("a|b"), Action::new("b|a"));
/// assert_eq!(Action::new("c(1, true)"), Action::new("c(1,true)"));
/// assert_eq!(Action::new("tea!").kind(), ActionKind::Output);
/// ```
#[derive(Clone, Debug)]
pub struct Action {
    label: Box<str>,
    key: Box<str>,
    /// The key without the blanks between arguments, if it has any.
    compact_key: Option<Box<str>>,
    kind: ActionKind,
}

impl Action {
    /// The action with this label.
    pub fn new(label: &str) -> Self {
        let text = normalise(label);
        let marked =
            |mark| text.strip_suffix(mark).or(text.strip_prefix(mark)).filter(|name| !name.is_empty());
        let ends_as_output = text.len() > 1 && text.ends_with('!');
        let (key, kind) = match (marked('?'), marked('!')) {
            _ if text == "tau" => (text.to_string(), ActionKind::Internal),
            (Some(name), _) if !ends_as_output => (format!("{name}?"), ActionKind::Input),
            (_, Some(name)) => (format!("{name}!"), ActionKind::Output),
            _ => (multi_action(&text), ActionKind::Plain),
        };
        let compact = without_blanks_between_arguments(&key);
        let compact_key = (compact.len() < key.len())
            .then(|| if kind == ActionKind::Plain { multi_action(&compact) } else { compact }.into());
        Self { label: label.into(), key: key.into(), compact_key, kind }
    }

    /// The label as it was written.
    pub fn label(&self) -> &str {
        &self.label
    }

    /// Who causes the action.
    pub fn kind(&self) -> ActionKind {
        self.kind
    }

    /// Whether the environment starts the action, so that a system can refuse it.
    pub(crate) fn is_refusable(&self) -> bool {
        matches!(self.kind, ActionKind::Input | ActionKind::Plain)
    }

    /// The label without its mark as an input or an output.
    pub fn name(&self) -> &str {
        match self.kind {
            ActionKind::Input | ActionKind::Output => &self.key[..self.key.len() - 1],
            _ => &self.label,
        }
    }

    /// The spelling that stored digests and generated code use: the mark comes last, and the parts of
    /// a multi-action are sorted. It keeps its blanks, since the ids of stored tests depend on them.
    pub(crate) fn key(&self) -> &str {
        &self.key
    }

    /// The one spelling that all equal actions share.
    pub(crate) fn identity(&self) -> &str {
        self.compact_key.as_deref().unwrap_or(&self.key)
    }

    /// The parts of a multi-action such as `a|b(1)`. Any other action is its own only part.
    pub(crate) fn parts(&self) -> Vec<&str> {
        // CADP has no multi-actions, so a bar after an offer belongs to a value.
        let parts = parts(&self.label);
        if parts[0].contains(" !") { vec![&self.label] } else { parts }
    }
}

/// Drops the blanks beside the commas and the brackets of an argument list, as in mCRL2's `c(1, true)`,
/// and those before an offer, as in CADP's `C !1 !TRUE`. Text in quotes stays as it is.
fn without_blanks_between_arguments(label: &str) -> String {
    let mut compact = String::with_capacity(label.len());
    let (mut depth, mut quote, mut rest) = (0_usize, None, label);
    while let Some(c) = rest.chars().next() {
        if c.is_whitespace() && quote.is_none() {
            let after = rest.trim_start();
            let is_beside_sign =
                compact.ends_with([',', '(', '[', '{']) || after.starts_with([',', ')', ']', '}']);
            let is_before_offer = after.len() > 1 && after.starts_with('!') && !compact.is_empty();
            if !(depth > 0 && is_beside_sign || is_before_offer) {
                compact.push_str(&rest[..rest.len() - after.len()]);
            }
            rest = after;
            continue;
        }
        match c {
            _ if quote == Some(c) => quote = None,
            _ if quote.is_some() => {}
            '"' => quote = Some(c),
            '\'' if !compact.ends_with(char::is_alphanumeric) => quote = Some(c),
            '(' | '[' | '{' => depth += 1,
            ')' | ']' | '}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        compact.push(c);
        rest = &rest[c.len_utf8()..];
    }
    compact
}

fn multi_action(label: &str) -> String {
    let mut parts = parts(label);
    parts.sort_unstable();
    parts.join("|")
}

/// Splits at bars outside brackets. A double bar belongs to an expression, not to a multi-action.
fn parts(label: &str) -> Vec<&str> {
    let mut depth = 0_usize;
    let is_bar = |c| {
        match c {
            '(' | '[' | '{' => depth += 1,
            ')' | ']' | '}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        c == '|' && depth == 0
    };
    let parts: Vec<_> = label.split(is_bar).map(str::trim).collect();
    if parts.len() < 2 || parts.contains(&"") { vec![label] } else { parts }
}

impl PartialEq for Action {
    fn eq(&self, other: &Self) -> bool {
        self.identity() == other.identity()
    }
}

impl Eq for Action {}

impl std::hash::Hash for Action {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.identity().hash(state);
    }
}

/// Quotes a label that could be taken for several in a trace.
impl fmt::Display for Action {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.label.is_empty()
            || self.label.contains(|c: char| c.is_whitespace() || c.is_control() || c == '"')
        {
            f.write_str(&quote(&self.label))
        } else {
            f.write_str(&self.label)
        }
    }
}

impl serde::Serialize for Action {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.label)
    }
}

/// Distinct actions, numbered in the order in which they were met, after `tau`.
#[derive(Clone, Debug)]
pub(crate) struct Alphabet {
    pub actions: Vec<Action>,
    ids: hashbrown::HashMap<String, ActionId>,
}

impl Default for Alphabet {
    fn default() -> Self {
        Self { actions: vec![Action::new("tau")], ids: [("tau".into(), ActionId::TAU)].into() }
    }
}

impl Alphabet {
    pub fn intern(&mut self, action: &Action) -> ActionId {
        *self.ids.entry_ref(action.identity()).or_insert_with(|| {
            self.actions.push(action.clone());
            ActionId::new(self.actions.len() - 1)
        })
    }

    pub fn id(&self, action: &Action) -> Option<ActionId> {
        self.ids.get(action.identity()).copied()
    }
}

impl std::ops::Index<ActionId> for Alphabet {
    type Output = Action;

    fn index(&self, id: ActionId) -> &Action {
        &self.actions[id.index()]
    }
}
