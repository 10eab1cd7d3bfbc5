//! Reading text from files. [`decode_into`] is the one place where bytes become text.
//!
//! Text is UTF-8, unless its format declares another encoding. A byte order mark of UTF-8 or UTF-16
//! overrules both, and is no part of the text. Nothing is guessed.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

use encoding_rs::{Decoder, Encoding, UTF_8};

use crate::error::source_map;
use crate::{Error, Location, Result};

/// Starts a record of the files that this process reads and writes, for a program that does one job.
///
/// From then on, writing over an input or over another output is an error, and every error with a line has
/// an [`excerpt`](Error::excerpt). Each call starts the record anew.
pub fn track_files() {
    crate::overwrite::start();
    crate::error::source_map::start();
}

/// The bytes that are decoded at once: few enough to stay in the processor's cache.
const BLOCK: usize = 64 << 10;

const HOW_TO_SAVE: &str =
    "save the file as UTF-8: in an editor, choose that encoding; in a spreadsheet, the file type `CSV UTF-8`";

/// The text of a file that must have some, and whose lines carry meaning.
pub(crate) fn read_text(path: &Path) -> Result<Arc<String>> {
    let text = read_any_text(path)?;
    require_content(path, &text)?;
    require_line_feeds(path, text.as_bytes())?;
    Ok(text)
}

/// The text of a file. It may be empty, and have any line ends.
pub(crate) fn read_any_text(path: &Path) -> Result<Arc<String>> {
    crate::overwrite::note_input(path);
    let file = File::open(path).map_err(|cause| unreadable(path, &cause))?;
    let text = decode_all(path, file, UTF_8, 0)?;
    refuse_binary(path, &text)?;
    Ok(text)
}

/// All the text of `input`, which is about `size` bytes long. It is shared with the source map.
pub(crate) fn decode_all(
    path: &Path,
    input: impl Read,
    encoding: &'static Encoding,
    size: usize,
) -> Result<Arc<String>> {
    let mut text = String::with_capacity(size);
    let result: Result<()> = decode_in_pieces(path, input, encoding, |piece| {
        text.push_str(piece);
        Ok(())
    });
    result.map_err(|error| error.about(&text[text.len()..]).in_file(&path.display().to_string(), &text))?;
    let text = Arc::new(text);
    source_map::note(path, &text);
    Ok(text)
}

/// Hands the text of `input` to `take` piece by piece, and never holds all of it.
///
/// If some bytes are not text, `take` gets what comes before them. The error then has no place,
/// because only the caller counts lines.
pub(crate) fn decode_in_pieces<E: From<Error>>(
    path: &Path,
    mut input: impl Read,
    encoding: &'static Encoding,
    mut take: impl FnMut(&str) -> Result<(), E>,
) -> Result<(), E> {
    let mut decoder = encoding.new_decoder();
    let (mut block, mut piece) = (vec![0; BLOCK], String::new());
    loop {
        let length = match input.read(&mut block) {
            Ok(length) => length,
            Err(cause) if cause.kind() == io::ErrorKind::Interrupted => continue,
            Err(cause) => return Err(unreadable(path, &cause).into()),
        };
        let is_last = length == 0;
        piece.clear();
        if !decode_into(&mut piece, &mut decoder, &block[..length], is_last) {
            take(piece.split(char::REPLACEMENT_CHARACTER).next().unwrap_or_default())?;
            return Err(not_in(decoder.encoding()).into());
        }
        take(&piece)?;
        if is_last {
            return Ok(());
        }
    }
}

/// The text of one line that another program wrote, or `None` if it is not text.
pub(crate) fn decode_line(bytes: &[u8]) -> Option<String> {
    let mut text = String::new();
    decode_into(&mut text, &mut UTF_8.new_decoder(), bytes, true).then_some(text)
}

/// The start of a file as far as it is legible, for telling its format and the encoding that it declares.
pub(crate) fn preview(start: &[u8]) -> String {
    let mut text = String::new();
    decode_into(&mut text, &mut UTF_8.new_decoder(), start, false);
    text
}

/// Appends the text of `bytes`, and says whether they are well formed. Those that are not become U+FFFD.
fn decode_into(text: &mut String, decoder: &mut Decoder, bytes: &[u8], is_last: bool) -> bool {
    text.reserve(decoder.max_utf8_buffer_length(bytes.len()).expect("the bytes fit in memory"));
    let (_, _, is_malformed) = decoder.decode_to_string(bytes, text, is_last);
    !is_malformed
}

pub(crate) fn require_content(path: &Path, text: &str) -> Result<()> {
    if !text.trim_ascii().is_empty() {
        return Ok(());
    }
    Err(Error::input("the file is empty")
        .with_help("check the path, and whether the program that wrote the file ran to its end")
        .at(place(path, text.as_bytes(), 0)))
}

/// A zero byte is valid UTF-8, but no text has one.
pub(crate) fn refuse_binary(path: &Path, text: &str) -> Result<()> {
    let Some(at) = memchr::memchr(0, text.as_bytes()) else { return Ok(()) };
    Err(binary().at(place(path, text.as_bytes(), at)))
}

pub(crate) fn binary() -> Error {
    let message =
        "this is not UTF-8 text: it has zero bytes, like a binary file, or UTF-16 without a byte order mark";
    Error::input(message).with_help(HOW_TO_SAVE)
}

/// Lines that end in a lone carriage return would be taken for one, and a comment would swallow them.
pub(crate) fn require_line_feeds(path: &Path, bytes: &[u8]) -> Result<()> {
    // XML and JSON take it for a blank.
    if matches!(bytes.trim_ascii_start().first(), Some(b'<' | b'{')) {
        return Ok(());
    }
    let joins_lines = |&at: &usize| {
        let next = bytes[at + 1..].iter().find(|byte| !matches!(byte, b' ' | b'\t'));
        at > 0 && bytes[at - 1] != b'\n' && next.is_some_and(|byte| !matches!(byte, b'\r' | b'\n'))
    };
    match memchr::memchr_iter(b'\r', bytes).find(joins_lines) {
        Some(at) => Err(lone_return().at(place(path, bytes, at))),
        None => Ok(()),
    }
}

pub(crate) fn lone_return() -> Error {
    Error::input("a line ends in a carriage return alone")
        .with_help("save the file with LF or CRLF line ends")
}

pub(crate) fn not_utf8() -> Error {
    not_in(UTF_8)
}

fn not_in(encoding: &'static Encoding) -> Error {
    Error::input(format!("this is not {} text", encoding.name())).with_help(HOW_TO_SAVE)
}

fn place(path: &Path, bytes: &[u8], offset: usize) -> Location {
    let line_ends = memchr::memchr_iter(b'\n', &bytes[..offset]).count();
    Location::new(path.display().to_string(), line_ends + 1)
}

pub(crate) fn unreadable(path: &Path, cause: &io::Error) -> Error {
    Error::io(path, "read it", cause).with_help("check the path and the file's permissions")
}
