//! What the JSON files that users keep have in common: a format number, errors with a line, and a
//! layout with one record on each line.

mod mistake;

use std::io::{self, Write};

use serde::{Deserialize, Serialize};
use serde_json::ser::Formatter;

use super::scan::after_comments;
use crate::answer::joined;
use crate::limits::{MAX_DEPTH, too_deep};
use crate::{Error, Location, Result, Setting};

/// The format number of all files but plans.
pub(in crate::formats) const FORMAT: u64 = 1;

/// Parses a whole file, which is to hold a `kind` such as "suite".
pub(in crate::formats) fn document<'a, T: Deserialize<'a>>(
    name: &str,
    text: &'a str,
    kind: &str,
) -> Result<T> {
    document_up_to(FORMAT, name, text, kind)
}

/// As [`document`], for a kind that has each format from 1 to the `newest`.
pub(in crate::formats) fn document_up_to<'a, T: Deserialize<'a>>(
    newest: u64,
    name: &str,
    text: &'a str,
    kind: &str,
) -> Result<T> {
    #[derive(Deserialize)]
    struct Head {
        format: Option<u64>,
    }

    // A comment is a mistake too, but the parser has a better message for it.
    if !after_comments(text).starts_with('{') {
        return Err(Error::input(format!("this is not a {kind}, which is a JSON object"))
            .with_help(format!(
                "check the order of the arguments; a command prints JSON only with {}",
                Setting::Json
            ))
            .at(Location::whole(name)));
    }
    check_depth(name, text)?;
    // A newer format explains any other fault, so it is looked at first.
    let format = part::<Head>(name, text, text)?.format.unwrap_or(1);
    if (1..=newest).contains(&format) {
        return part(name, text, text);
    }
    Err(Error::input(format!("this {kind} has format {format}, and the newest that refam reads is {newest}"))
        .with_help(if format > newest { "use a newer version of refam" } else { "correct the number" })
        .at(Location::whole(name)))
}

/// The parser would pass over any depth under a key that is not read.
pub(in crate::formats) fn check_depth(name: &str, text: &str) -> Result<()> {
    let (mut depth, mut in_string, mut bytes) = (0_usize, false, text.bytes().enumerate());
    while let Some((at, byte)) = bytes.next() {
        match byte {
            b'"' => in_string = !in_string,
            b'\\' => _ = bytes.next(),
            _ if in_string => {}
            b'[' | b'{' if depth == MAX_DEPTH => {
                return Err(too_deep().about(&text[at..=at]).in_file(name, text));
            }
            b'[' | b'{' => depth += 1,
            b']' | b'}' => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    Ok(())
}

/// Parses a `piece` of the `text` of the file `name`.
pub(in crate::formats) fn part<'a, T: Deserialize<'a>>(name: &str, text: &str, piece: &'a str) -> Result<T> {
    serde_json::from_str(piece)
        .map_err(|cause| mistake::explain::<T>(piece, &cause).about(piece).in_file(name, text))
}

/// `value` as JSON in which only the outer `levels` of lists and objects take several lines.
pub(in crate::formats) fn laid_out(value: &impl Serialize, levels: usize) -> String {
    let mut bytes = Vec::new();
    let layout = Layout { levels, depth: 0, is_empty: true };
    value
        .serialize(&mut serde_json::Serializer::with_formatter(&mut bytes, layout))
        .expect("keys are strings, and writing to memory cannot fail");
    String::from_utf8(bytes).expect("JSON is UTF-8") + "\n"
}

/// As [`laid_out`], for the object `answer` between the format's number and the `warnings`.
pub(in crate::formats) fn laid_out_answer(
    answer: impl Serialize,
    warnings: &[String],
    levels: usize,
) -> String {
    let (first, last) = (serde_json::json!({"format": FORMAT}), serde_json::json!({"warnings": warnings}));
    laid_out(&joined(first, joined(answer, last)), levels)
}

struct Layout {
    levels: usize,
    depth: usize,
    is_empty: bool,
}

impl Layout {
    fn open<W: Write + ?Sized>(&mut self, out: &mut W, bracket: &[u8]) -> io::Result<()> {
        (self.depth, self.is_empty) = (self.depth + 1, true);
        out.write_all(bracket)
    }

    fn item<W: Write + ?Sized>(&mut self, out: &mut W, first: bool) -> io::Result<()> {
        self.is_empty = false;
        match (self.depth <= self.levels, first) {
            (true, _) => out.write_all(if first { b"" } else { b"," }).and_then(|()| self.new_line(out)),
            (false, true) => Ok(()),
            (false, false) => out.write_all(b", "),
        }
    }

    fn close<W: Write + ?Sized>(&mut self, out: &mut W, bracket: &[u8]) -> io::Result<()> {
        self.depth -= 1;
        if !std::mem::take(&mut self.is_empty) && self.depth < self.levels {
            self.new_line(out)?;
        }
        out.write_all(bracket)
    }

    fn new_line<W: Write + ?Sized>(&self, out: &mut W) -> io::Result<()> {
        out.write_all(b"\n")?;
        (0..self.depth).try_for_each(|_| out.write_all(b"  "))
    }
}

impl Formatter for Layout {
    fn begin_array<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        self.open(out, b"[")
    }

    fn begin_array_value<W: Write + ?Sized>(&mut self, out: &mut W, first: bool) -> io::Result<()> {
        self.item(out, first)
    }

    fn end_array<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        self.close(out, b"]")
    }

    fn begin_object<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        self.open(out, b"{")
    }

    fn begin_object_key<W: Write + ?Sized>(&mut self, out: &mut W, first: bool) -> io::Result<()> {
        self.item(out, first)
    }

    fn begin_object_value<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        out.write_all(b": ")
    }

    fn end_object<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        self.close(out, b"}")
    }
}
