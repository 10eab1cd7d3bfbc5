//! What `on(..)` and `enabled(..)` say of an action.

use std::fmt;

use crate::model::{Action, ActionKind};
use crate::text::split_list;

/// An action's name, perhaps with its mark and with some of its arguments.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Pattern {
    /// The name and the mark. A name in quotes may be a whole label.
    pub head: Action,
    /// As labels spell them, with `None` for `_`. Without a list, any arguments will do.
    pub arguments: Option<Vec<Option<String>>>,
}

impl Pattern {
    /// Whether it means `action`, or one part of that multi-action.
    pub fn matches(&self, action: &Action) -> bool {
        let Some(wanted) = &self.arguments else { return action.matches(&self.head) };
        action.parts().into_iter().map(Action::new).any(|part| {
            let given = arguments_of(&part);
            let fits = |(wanted, given): (&Option<String>, &&str)| {
                wanted.as_ref().is_none_or(|wanted| without_blanks(wanted).eq(without_blanks(given)))
            };
            self.has_head(part.gate(), part.kind())
                && wanted.len() == given.len()
                && wanted.iter().zip(&given).all(fits)
        })
    }

    pub fn has_head(&self, name: &str, kind: ActionKind) -> bool {
        self.head.name() == name && [ActionKind::Plain, kind].contains(&self.head.kind())
    }
}

fn without_blanks(text: &str) -> impl Iterator<Item = char> {
    text.chars().filter(|c| !c.is_whitespace())
}

/// The arguments of mCRL2's `send(1, true)`, or of CADP's `send !1 !true`.
pub(crate) fn arguments_of(action: &Action) -> Vec<&str> {
    let rest = action.name()[action.gate().len()..].trim();
    match (rest.strip_prefix('(').and_then(|list| list.strip_suffix(')')), rest.strip_prefix('!')) {
        (Some(list), _) if !list.trim().is_empty() => split_list(list).collect(),
        (_, Some(offers)) => offers.split(" !").map(str::trim).collect(),
        _ => Vec::new(),
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(arguments) = &self.arguments else { return f.write_str(self.head.label()) };
        let list = Vec::from_iter(arguments.iter().map(|argument| argument.as_deref().unwrap_or("_")));
        write!(f, "{}({}){}", self.head.name(), list.join(", "), self.head.kind().mark())
    }
}
