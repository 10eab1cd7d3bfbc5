//! The one cursor with which scanners move through text.
//!
//! What it hands out are slices of that text. A slice also serves as a span: see [`Error::about`].

use crate::text::unquote;
use crate::{Error, Result};

/// What a [`Cursor`] must know of a language.
#[derive(Clone, Copy)]
pub(crate) struct Lexicon {
    /// A keyword is only seen where no such character follows it.
    pub is_word_char: fn(char) -> bool,
    /// What follows the blanks and comments that start a text.
    pub skip: fn(&str) -> &str,
    pub ignores_case: bool,
    /// What a message calls the end of the text.
    pub end: &'static str,
}

impl Lexicon {
    /// For a line with blanks between its tokens, and keywords in any letter case.
    pub const fn new(is_word_char: fn(char) -> bool) -> Self {
        Self { is_word_char, skip: str::trim_start, ignores_case: true, end: "the end of the line" }
    }

    /// For text in which blanks and letter case count, and a token may end anywhere.
    pub const VERBATIM: Self = Self { skip: |text| text, ignores_case: false, ..Self::new(|_| false) };
}

/// A position in a text. It moves past blanks and comments by itself. To look ahead, copy it.
#[derive(Clone, Copy)]
pub(crate) struct Cursor<'a> {
    lexicon: Lexicon,
    /// From the end of the last token.
    after_last: &'a str,
    /// From the start of the next token.
    rest: &'a str,
    line: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str, lexicon: Lexicon) -> Self {
        let mut cursor = Self { lexicon, after_last: text, rest: text, line: 1 };
        cursor.take(0);
        cursor
    }

    /// The text from the next token on.
    pub fn rest(&self) -> &'a str {
        self.rest
    }

    pub fn is_at_end(&self) -> bool {
        self.rest.is_empty()
    }

    /// The line of the next token, counted from 1.
    pub fn line(&self) -> usize {
        self.line
    }

    /// The blanks and comments between the last token and the next.
    pub fn gap(&self) -> &'a str {
        &self.after_last[..self.after_last.len() - self.rest.len()]
    }

    /// The tokens that were taken since [`Self::rest`] was `start`.
    pub fn since(&self, start: &'a str) -> &'a str {
        &start[..start.len().saturating_sub(self.after_last.len())]
    }

    /// Takes the next `length` bytes as a token.
    #[inline]
    pub fn take(&mut self, length: usize) -> &'a str {
        let (token, after) = self.rest.split_at(length);
        let rest = (self.lexicon.skip)(after);
        let passed = &self.rest[..self.rest.len() - rest.len()];
        self.line += passed.bytes().filter(|&byte| byte == b'\n').count();
        (self.after_last, self.rest) = (after, rest);
        token
    }

    /// Takes all that comes before `after`, which is an end of [`Self::rest`].
    pub fn take_up_to(&mut self, after: &str) -> &'a str {
        self.take(self.rest.len() - after.len())
    }

    /// Takes the characters that are `wanted`, which may be none.
    pub fn take_while(&mut self, wanted: impl FnMut(char) -> bool) -> &'a str {
        self.take_up_to(self.rest.trim_start_matches(wanted))
    }

    /// Takes the word that comes next, which may be empty.
    pub fn word(&mut self) -> &'a str {
        self.take_while(self.lexicon.is_word_char)
    }

    /// Takes text in double quotes if that comes next, and undoes the escapes of [`crate::text::quote`].
    pub fn quoted(&mut self) -> Result<Option<String>> {
        let Some(inside) = self.rest.strip_prefix('"') else { return Ok(None) };
        let (text, after) = unquote(inside).ok_or_else(|| self.unexpected("text with a closing `\"`"))?;
        self.take_up_to(after);
        Ok(Some(text))
    }

    /// Whether this sign or keyword comes next.
    #[inline]
    pub fn sees(&self, token: &str) -> bool {
        let Some((head, tail)) = self.rest.split_at_checked(token.len()) else { return false };
        let is_same =
            if self.lexicon.ignores_case { head.eq_ignore_ascii_case(token) } else { head == token };
        is_same && !(token.ends_with(char::is_alphanumeric) && tail.starts_with(self.lexicon.is_word_char))
    }

    /// Takes this sign or keyword if it comes next, and says whether it did.
    #[inline]
    pub fn eat(&mut self, token: &str) -> bool {
        let is_next = self.sees(token);
        if is_next {
            self.take(token.len());
        }
        is_next
    }

    /// Takes the first of `tokens` that comes next.
    pub fn eat_any<'t>(&mut self, tokens: &[&'t str]) -> Option<&'t str> {
        tokens.iter().copied().find(|token| self.eat(token))
    }

    pub fn expect(&mut self, token: &str) -> Result<()> {
        if self.eat(token) { Ok(()) } else { Err(self.unexpected(&format!("`{token}`"))) }
    }

    pub fn expect_end(&self) -> Result<()> {
        if self.is_at_end() { Ok(()) } else { Err(self.unexpected(self.lexicon.end)) }
    }

    /// One item or more, with commas between them.
    pub fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(",") {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// The word or the character that comes next. At the end, the empty text after the last token.
    pub fn next_token(&self) -> &'a str {
        let Some(first) = self.rest.chars().next() else { return &self.after_last[..0] };
        let word = self.rest.len() - self.rest.trim_start_matches(self.lexicon.is_word_char).len();
        &self.rest[..word.max(first.len_utf8())]
    }

    /// The error for finding the next token where something else is `wanted`.
    #[cold]
    pub fn unexpected(&self, wanted: &str) -> Error {
        let found = match self.rest.lines().next() {
            Some(line) => format!("`{:.40}`", line.trim_end()),
            None => self.lexicon.end.into(),
        };
        Error::input(format!("expected {wanted}, found {found}")).about(self.next_token())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const WORDS: Lexicon = Lexicon::new(char::is_alphanumeric);

    #[test]
    fn a_keyword_is_no_prefix_of_a_word_and_a_sign_may_be() {
        let mut cursor = Cursor::new(" NOT notable!x", WORDS);
        assert!(cursor.eat("not") && !cursor.sees("not"));
        assert_eq!(cursor.word(), "notable");
        assert!(cursor.eat("!"));
    }

    #[test]
    fn spans_and_lines_leave_out_the_blanks_around_them() {
        let mut cursor = Cursor::new("\n a,\n b \n\n", WORDS);
        let start = cursor.rest();
        assert_eq!(cursor.line(), 2);
        assert_eq!(cursor.list(|cursor| Ok(cursor.word())).unwrap(), ["a", "b"]);
        assert_eq!((cursor.since(start), cursor.gap(), cursor.line()), ("a,\n b", " \n\n", 5));
    }
}
