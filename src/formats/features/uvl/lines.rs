//! UVL's logical lines: without comments, and joined where a bracket is open.

use std::sync::Arc;

use super::syntax::is_name_char;
use crate::cursor::{Cursor, Lexicon};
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
    let mut cursor = Cursor::new(text, Lexicon::VERBATIM);
    let mut lines = Vec::new();
    while !cursor.is_at_end() {
        let line = line(file, &mut cursor).map_err(|error| error.in_file(file, text))?;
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

fn unclosed(what: &str, opening: &str) -> Error {
    Error::input(format!("{what} is never closed"))
        .with_help("close it; if the file is cut short, get the whole of it")
        .about(opening)
}

fn line(file: &Arc<str>, cursor: &mut Cursor) -> Result<Line> {
    let blanks = cursor.take_while(|c| c.is_whitespace() && c != '\n');
    let indent = blanks.chars().fold(0, |column, blank| match blank {
        '\t' => (column / TAB_STOP + 1) * TAB_STOP,
        _ => column + 1,
    });
    let (mut text, mut number, mut open_brackets) = (String::new(), cursor.line(), Vec::new());
    while let Some(next) = cursor.rest().chars().next() {
        let rest = cursor.rest();
        if next.is_alphanumeric() {
            text.push_str(cursor.take_while(char::is_alphanumeric));
        } else if rest.starts_with("//") {
            cursor.take_while(|c| c != '\n');
        } else if let Some(comment) = rest.strip_prefix("/*") {
            let (_, after) = comment.split_once("*/").ok_or_else(|| unclosed("`/*`", &rest[..2]))?;
            cursor.take_up_to(after);
            text.push(' ');
            if text.trim().is_empty() {
                number = cursor.line();
            }
        } else if let Some(length) = quoted_length(&text, rest) {
            text.push_str(cursor.take(length.ok_or_else(|| unclosed("a quote", &rest[..1]))?));
        } else {
            let sign = cursor.take(next.len_utf8());
            match next {
                '\n' if open_brackets.is_empty() => break,
                '(' | '[' | '{' if open_brackets.len() == MAX_DEPTH => return Err(too_deep().about(sign)),
                '(' | '[' | '{' => open_brackets.push(sign),
                ')' | ']' | '}' => _ = open_brackets.pop(),
                _ => {}
            }
            text.push(if next.is_whitespace() { ' ' } else { next });
        }
    }
    if let Some(bracket) = open_brackets.first() {
        return Err(unclosed("a bracket", bracket));
    }
    Ok(Line { indent, text: text.trim().to_owned(), place: Location::new(file.clone(), number) })
}
