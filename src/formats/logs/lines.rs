//! The lines of a stream, one at a time.

use std::io::Read;
use std::path::Path;

use encoding_rs::UTF_8;

use crate::files::{binary, decode_in_pieces, lone_return};
use crate::verify::Stop;
use crate::{Limit, Location, Result};

#[derive(Clone, Copy)]
pub(super) struct Line<'a> {
    /// Without its line end.
    pub text: &'a str,
    pub number: usize,
    /// False for a last line that has no line end. Its writer may have been stopped in the middle of it.
    pub is_ended: bool,
}

/// Hands `take` each line as soon as it is whole. An error without a place is about the current line.
pub(super) fn for_each(
    path: &Path,
    input: impl Read,
    mut take: impl FnMut(Line) -> Result<(), Stop>,
) -> Result<(), Stop> {
    let place = |number| Location::new(path.display().to_string(), number);
    let mut take_checked = |text: &str, number, is_ended| {
        // Logs that were joined have a byte order mark where each began.
        let text = text.trim_end_matches('\r').trim_start_matches('\u{feff}');
        let taken =
            require_text(text).map_err(Stop::from).and_then(|()| take(Line { text, number, is_ended }));
        taken.map_err(|stop| stop.map_error(|error| error.in_text(text, &place(number))))
    };
    // The line that the last piece ended in.
    let (mut open_line, mut number) = (String::new(), 1);
    let read = decode_in_pieces(path, input, UTF_8, |piece| -> Result<(), Stop> {
        let mut start = 0;
        for end in memchr::memchr_iter(b'\n', piece.as_bytes()) {
            if start == 0 {
                open_line.push_str(&piece[..end]);
                take_checked(&open_line, number, true)?;
                open_line.clear();
            } else {
                take_checked(&piece[start..end], number, true)?;
            }
            (start, number) = (end + 1, number + 1);
        }
        open_line.push_str(&piece[start..]);
        require_text(piece[start..].trim_matches('\r'))?;
        Ok(Limit::LogLine.check(open_line.len())?)
    });
    read.map_err(|stop| stop.map_error(|error| error.at(place(number))))?;
    if open_line.is_empty() { Ok(()) } else { take_checked(&open_line, number, false) }
}

#[inline]
fn require_text(line: &str) -> Result<()> {
    match memchr::memchr2(0, b'\r', line.as_bytes()).map(|at| line.split_at(at)) {
        None => Ok(()),
        Some((_, rest)) if rest.contains('\0') => Err(binary()),
        Some((before, rest)) if before.trim().is_empty() || rest.trim().is_empty() => Ok(()),
        Some(_) => Err(lone_return()),
    }
}

/// Whether a trimmed line is a comment, unless it is something better.
#[inline]
pub(super) fn looks_like_a_comment(text: &str) -> bool {
    text.starts_with('#') || text.starts_with("//")
}
