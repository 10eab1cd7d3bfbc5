//! Identifiers for the user's names.

use hashbrown::{HashMap, HashSet};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::Language;

/// Longer identifiers are cut, since some tools make file names of them.
const LONGEST: usize = 80;

/// How the words of a name are joined.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Style {
    /// `log in` gives `log_in`. A name that is an identifier stays as it is.
    Kept,
    /// `logIn` gives `log_in`.
    Snake,
    /// `log in` gives `LogIn`.
    Pascal,
}

impl Style {
    /// `name` in ASCII letters, digits and `_`. It may be a keyword, and other names may give the same.
    pub fn spell(self, name: &str) -> String {
        let (mut text, mut last) = (String::new(), ' ');
        for c in name.nfd().filter(|&c| !is_combining_mark(c)) {
            let is_part = |c: char| c.is_alphanumeric() || c == '_' && self == Self::Kept;
            let is_hump = self == Self::Snake && c.is_uppercase() && last.is_lowercase();
            let starts_word = !is_part(std::mem::replace(&mut last, c)) || is_hump;
            if !is_part(c) {
                continue;
            }
            if starts_word && !text.is_empty() && self != Self::Pascal {
                text.push('_');
            }
            match self {
                _ if !c.is_ascii() => text += &format!("u{:x}", u32::from(c)),
                Self::Snake => text.push(c.to_ascii_lowercase()),
                Self::Pascal if starts_word => text.push(c.to_ascii_uppercase()),
                _ => text.push(c),
            }
        }
        text.truncate(LONGEST);
        if text.starts_with(|c: char| c.is_ascii_digit()) || text.trim_matches('_').is_empty() {
            text.insert(0, if self == Self::Pascal { 'N' } else { 'n' });
        }
        text
    }
}

/// The identifiers of one scope: none is a keyword, and no two are the same.
#[derive(Debug)]
pub(crate) struct Identifiers {
    language: Language,
    style: Style,
    taken: HashSet<String>,
    /// The last number that was put after each spelling.
    numbers: HashMap<String, usize>,
}

impl Identifiers {
    pub fn new(language: Language, style: Style) -> Self {
        Self { language, style, taken: HashSet::new(), numbers: HashMap::new() }
    }

    /// An identifier like `name` that this scope has not given before.
    pub fn fresh(&mut self, name: &str) -> String {
        let mut stem = self.style.spell(name);
        if self.language.reserves(&stem) {
            stem.push('_');
        }
        let mut identifier = stem.clone();
        while !self.taken.insert(identifier.clone()) {
            let number = self.numbers.entry_ref(&stem).or_insert(1);
            *number += 1;
            let joint = if self.style == Style::Pascal || stem.ends_with('_') { "" } else { "_" };
            identifier = format!("{stem}{joint}{number}");
        }
        identifier
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn awkward_names_give_distinct_identifiers() {
        let mut scope = Identifiers::new(Language::Java, Style::Kept);
        let names = ["log-in", "log in", "log_in_2", "class", "2nd", "café", "ы", "*/", "takePiece"];
        let expected =
            ["log_in", "log_in_2", "log_in_2_2", "class_", "n2nd", "cafe", "u44b", "n", "takePiece"];
        assert_eq!(names.map(|name| scope.fresh(name)), expected);
        assert_eq!(
            [Style::Snake, Style::Pascal].map(|style| style.spell("logIn now")),
            ["log_in_now", "LogInNow"]
        );
    }
}
