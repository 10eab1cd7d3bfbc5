//! Reading on after a wrong line, without reporting what only follows from it.
//!
//! A wrong line may have been meant to declare any word on it, so none of those is called unknown
//! later. If it could have meant more than that, the checks that depend on it are left out.

use hashbrown::HashSet;

use super::lexer::{self, Line};
use super::parser::keyword_near;
use crate::error::Errors;
use crate::features::parse::is_word_char;
use crate::text::{listed, nearest, normalise};
use crate::{Error, Result};

#[derive(Default)]
pub(super) struct Mistakes {
    errors: Errors,
    /// The words of the wrong lines, with their holes.
    words: HashSet<String>,
    /// Set once a line could not be parsed, so that it is not known which states there are.
    pub lacks_lines: bool,
    /// Set once it is not known which features there are.
    pub lacks_features: bool,
}

impl Mistakes {
    /// Notes what is wrong with the syntax of `line`. Fails with all errors so far if reading must stop.
    pub fn parsed<T>(&mut self, line: &Line, result: Result<T>) -> Result<Option<T>> {
        let value = self.checked(line, result)?;
        if value.is_none() {
            self.lacks_lines = true;
            let code = line.code;
            let opens_or_closes =
                code.ends_with('{') || code.matches('}').count() > code.matches('{').count();
            if opens_or_closes || matches!(meant_keyword(code), Some("component" | "import")) {
                self.finish()?;
            }
        }
        Ok(value)
    }

    /// Notes what is wrong with the meaning of `line`. Fails with all errors so far if there are too many.
    pub fn checked<T>(&mut self, line: &Line, result: Result<T>) -> Result<Option<T>> {
        match result {
            Ok(value) => Ok(Some(value)),
            Err(error) => self.note(line, error).map(|()| None),
        }
    }

    /// Like [`Self::checked`], for a sure error.
    pub fn note(&mut self, line: &Line, error: Error) -> Result<()> {
        self.words.extend(lexer::pieces(line.code).into_iter().map(|word| normalise(word).into_owned()));
        self.lacks_features |= meant_keyword(line.code) == Some("features");
        self.errors.add(line.place(error))
    }

    /// Fails with `error`, after which nothing can be trusted, and with all before it.
    pub fn fatal(&mut self, line: &Line, error: Error) -> Result<()> {
        self.note(line, error).and_then(|()| self.finish())
    }

    /// Whether a mistake that was already noted may be the reason why `name` is unknown.
    pub fn explain(&self, name: &str) -> bool {
        let is_word = |word: &&String| word.starts_with(is_word_char);
        self.words.contains(name) || self.words.iter().filter(is_word).any(|word| may_be_equal(word, name))
    }

    pub fn is_empty(&self) -> bool {
        self.errors.is_empty()
    }

    /// Fails with all errors so far, if there are any.
    pub fn finish(&mut self) -> Result<()> {
        self.errors.finish()
    }
}

fn meant_keyword(code: &str) -> Option<&'static str> {
    keyword_near(code).filter(|_| !code.contains("->"))
}

/// Whether two names can be the same once the holes that they still have are filled.
pub(super) fn may_be_equal(first: &str, second: &str) -> bool {
    let may_become =
        |name: &str, other: &str| name.split_once('{').is_some_and(|(stem, _)| other.starts_with(stem));
    first == second || may_become(first, second) || may_become(second, first)
}

/// The error for a `name` that is none of the `known` ones. `what` says what it should have named.
pub(super) fn unknown<'a>(what: &str, name: &str, known: impl Iterator<Item = &'a str> + Clone) -> Error {
    let help = match nearest(name, known.clone()) {
        Some(near) => format!("did you mean `{near}`?"),
        None => format!("the names here are: {}", listed(known, 12)),
    };
    Error::input(format!("unknown {what} `{name}`")).with_help(help)
}
