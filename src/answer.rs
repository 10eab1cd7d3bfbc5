//! What the answers of all layers share, as JSON and as text.

use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use crate::text::grouped;
use crate::{BigUint, Error, Setting};

/// How many tests, gaps or results a text lists under one heading. JSON has them all.
const LINES_SHOWN: usize = 20;

/// A count as JSON: a decimal string, or `null` if counting was too costly.
pub(crate) fn count_json(count: Option<&BigUint>) -> Value {
    json!(count.map(ToString::to_string))
}

/// The value of the key `limit`, for an error that stands in the way of a verdict.
pub(crate) fn limit_json(error: &Error) -> Value {
    json!({"name": error.kind().name(), "message": error.message()})
}

/// Serialises as one object with the keys of both.
#[derive(Serialize)]
pub(crate) struct Joined<A, B> {
    #[serde(flatten)]
    first: A,
    #[serde(flatten)]
    second: B,
}

pub(crate) fn joined<A, B>(first: A, second: B) -> Joined<A, B> {
    Joined { first, second }
}

/// A list whose items are made one at a time as it is written, since there may be millions.
pub(crate) struct Lazy<F>(pub F);

impl<F: Fn() -> I, I: Iterator<Item: Serialize>> Serialize for Lazy<F> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq((self.0)())
    }
}

/// The first few of `lines`, each after `indent`, and how many more there are.
pub(crate) fn first_lines(indent: &str, lines: impl ExactSizeIterator<Item = String>) -> String {
    let more = lines.len().saturating_sub(LINES_SHOWN);
    let mut text: String = lines.take(LINES_SHOWN).map(|line| format!("{indent}{line}\n")).collect();
    if more > 0 {
        text += &format!("{indent}and {} more, which {} lists\n", grouped(more), Setting::Json);
    }
    text
}

/// A heading and the first few of its lines, after a blank line. Nothing if there are no lines.
pub(crate) fn section(heading: &str, lines: impl ExactSizeIterator<Item = String>) -> String {
    if lines.len() == 0 { String::new() } else { format!("\n{heading}:\n{}", first_lines("  ", lines)) }
}

/// The width of each column of `rows`, with a `gap` after it.
pub(crate) fn column_widths(rows: &[Vec<String>], gap: usize) -> Vec<usize> {
    let widest = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    (0..rows.first().map_or(0, Vec::len)).map(|column| widest(column) + gap).collect()
}

/// A line for each row, with its cells padded to `widths`.
pub(crate) fn aligned(rows: &[Vec<String>], widths: &[usize]) -> String {
    let line = |row: &Vec<String>| {
        let padded: String = row.iter().zip(widths).map(|(cell, width)| format!("{cell:width$}")).collect();
        format!("{}\n", padded.trim_end())
    };
    rows.iter().map(line).collect()
}
