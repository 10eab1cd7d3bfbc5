//! The tokens of DOT.

use std::borrow::Cow;

use crate::Result;
use crate::cursor::{Cursor, Lexicon};
use crate::limits::{MAX_DEPTH, too_deep};

pub(super) const DOT: Lexicon =
    Lexicon { skip: after_comments, end: "the end of the file", ..Lexicon::new(is_name_char) };

fn is_name_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_' || c == '.' || !(c.is_ascii() || c.is_whitespace())
}

fn after_comments(mut rest: &str) -> &str {
    loop {
        rest = rest.trim_start();
        rest = match rest.as_bytes() {
            [b'#', ..] | [b'/', b'/', ..] => rest.split_once('\n').map_or("", |(_, after)| after),
            [b'/', b'*', ..] => rest[2..].split_once("*/").map_or("", |(_, after)| after),
            _ => return rest,
        };
    }
}

/// A word, a number, text in quotes, or HTML in angle brackets.
pub(super) fn name<'a>(cursor: &mut Cursor<'a>) -> Result<Cow<'a, str>> {
    let rest = cursor.rest();
    let sign = match rest.as_bytes() {
        [b'"', ..] => return quoted_parts(cursor),
        [b'<', ..] => return html(cursor).map(Cow::from),
        [b'-', b'0'..=b'9' | b'.', ..] => 1,
        _ => 0,
    };
    match rest.len() - rest[sign..].trim_start_matches(is_name_char).len() {
        0 => Err(cursor.unexpected("a name")),
        length => Ok(cursor.take(length).into()),
    }
}

fn html<'a>(cursor: &mut Cursor<'a>) -> Result<&'a str> {
    let mut depth = 0;
    for (at, byte) in cursor.rest().bytes().enumerate() {
        match byte {
            b'<' if depth == MAX_DEPTH => return Err(too_deep()),
            b'<' => depth += 1,
            b'>' if depth == 1 => return Ok(&cursor.take(at + 1)[1..at]),
            b'>' => depth -= 1,
            _ => {}
        }
    }
    Err(cursor.unexpected("HTML with a closing `>`"))
}

/// Texts in quotes that are joined by `+`.
fn quoted_parts<'a>(cursor: &mut Cursor<'a>) -> Result<Cow<'a, str>> {
    let mut text = quoted(cursor)?;
    while cursor.eat("+") {
        text.to_mut().push_str(&quoted(cursor)?);
    }
    Ok(text)
}

/// As in Graphviz, a backslash escapes only a quote or a line break here. Labels have more escapes.
fn quoted<'a>(cursor: &mut Cursor<'a>) -> Result<Cow<'a, str>> {
    let Some(mut rest) = cursor.rest().strip_prefix('"') else {
        return Err(cursor.unexpected("text in double quotes"));
    };
    let mut text = Cow::Borrowed("");
    loop {
        let Some(end) = memchr::memchr2(b'"', b'\\', rest.as_bytes()) else {
            return Err(cursor.unexpected("text with a closing `\"`"));
        };
        text += &rest[..end];
        let (length, replacement) = match &rest.as_bytes()[end..] {
            [b'"', ..] => {
                cursor.take_up_to(&rest[end + 1..]);
                return Ok(text);
            }
            [_, b'"', ..] => (2, "\""),
            [_, b'\\', ..] => (2, "\\\\"),
            [_, b'\n', ..] => (2, ""),
            [_, b'\r', b'\n', ..] => (3, ""),
            _ => (1, "\\"),
        };
        text += replacement;
        rest = &rest[end + length..];
    }
}
