//! UVL's logical lines: without comments, and joined where a bracket is open.

use std::sync::Arc;

use super::syntax::is_name_char;
use crate::limits::{MAX_DEPTH, too_deep};
use crate::{Error, Location, Result};

const TAB_STOP: usize = 8;

pub(super) struct Line {
    pub indent: usize,
    pub text: String,
    pub place: Location,
}

/// The lines of `text` that say something.
pub(super) fn split(file: &Arc<str>, text: &str) -> Result<Vec<Line>> {
    let mut scanner = Scanner { file, rest: text, number: 1 };
    let mut lines = Vec::new();
    while !scanner.rest.is_empty() {
        let line = scanner.line()?;
        if !line.text.is_empty() {
            lines.push(line);
        }
    }
    Ok(lines)
}

/// Each line at the margin, with those that are indented below it.
pub(super) fn sections(lines: &[Line]) -> impl Iterator<Item = (&Line, &[Line])> {
    let margin = lines.first().map_or(0, |line| line.indent);
    lines.chunk_by(move |_, next| next.indent > margin).filter_map(<[Line]>::split_first)
}

/// The length of the quoted text that `rest` starts with, if `before` lets one start here.
/// A quote that its line does not close has no length.
pub(super) fn quoted_length(before: &str, rest: &str) -> Option<Option<usize>> {
    let opens = |&quote: &char| quote == '"' || (quote == '\'' && !before.ends_with(is_name_char));
    let quote = rest.chars().next().filter(opens)?;
    Some(rest[1..].find([quote, '\n']).filter(|&end| rest[1 + end..].starts_with(quote)).map(|end| end + 2))
}

struct Scanner<'a> {
    file: &'a Arc<str>,
    rest: &'a str,
    number: usize,
}

impl<'a> Scanner<'a> {
    fn place(&self) -> Location {
        Location::new(self.file.clone(), self.number)
    }

    fn take(&mut self, length: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(length);
        self.number += taken.bytes().filter(|&byte| byte == b'\n').count();
        self.rest = rest;
        taken
    }

    fn unclosed(what: &str, place: Location) -> Error {
        Error::input(format!("{what} is never closed"))
            .with_help("close it; if the file is cut short, get the whole of it")
            .at(place)
    }

    fn line(&mut self) -> Result<Line> {
        let blanks = self.rest.find(|c: char| !c.is_whitespace() || c == '\n').unwrap_or(self.rest.len());
        let indent = self.take(blanks).chars().fold(0, |column, blank| match blank {
            '\t' => (column / TAB_STOP + 1) * TAB_STOP,
            _ => column + 1,
        });
        let (mut text, mut place, mut open) = (String::new(), self.place(), 0_usize);
        while let Some(next) = self.rest.chars().next() {
            if self.rest.starts_with("//") {
                self.take(self.rest.find('\n').unwrap_or(self.rest.len()));
            } else if self.rest.starts_with("/*") {
                let end = self.rest[2..].find("*/").ok_or_else(|| Self::unclosed("`/*`", self.place()))?;
                self.take(end + 4);
                text.push(' ');
                if text.trim().is_empty() {
                    place = self.place();
                }
            } else if let Some(length) = quoted_length(&text, self.rest) {
                text.push_str(self.take(length.ok_or_else(|| Self::unclosed("a quote", self.place()))?));
            } else {
                self.take(next.len_utf8());
                match next {
                    '\n' if open == 0 => break,
                    '(' | '[' | '{' if open == MAX_DEPTH => return Err(too_deep().at(place)),
                    '(' | '[' | '{' => open += 1,
                    ')' | ']' | '}' => open = open.saturating_sub(1),
                    _ => {}
                }
                text.push(if next.is_whitespace() { ' ' } else { next });
            }
        }
        if open > 0 {
            return Err(Self::unclosed("a bracket", place));
        }
        Ok(Line { indent, text: text.trim().to_owned(), place })
    }
}
