//! From lines to events. The first lines of a log settle its format.

use std::path::Path;

use super::columns::{is_usual, missing};
use super::json::JsonLines;
use super::lines::{Line, looks_like_a_comment};
use super::table::{Cells, Table};
use super::{LogFormat, LogReader};
use crate::formats::syntax::source::has_extension;
use crate::verify::{Events, Stop};
use crate::{Error, ErrorKind, Limit, Location, Result, Setting, Warning};

/// At most this many lines of text may stand above a table's first row.
const TITLE_LINES: usize = 30;

/// A quoted cell with more lines than this is taken to lack its closing quote.
const LINES_OF_A_CELL: usize = 1000;

pub(super) struct Parser<'p> {
    reader: &'p LogReader,
    path: &'p Path,
    events: &'p mut dyn Events,
    state: State<'p>,
    /// The start of a row whose quoted cell goes on, and its first line.
    open_row: Option<(String, usize)>,
}

enum State<'p> {
    Start(Preamble),
    Lines,
    Json(JsonLines<'p>),
    Table(Table),
}

/// What has come before the first record.
#[derive(Default)]
struct Preamble {
    /// From a line such as `sep=;`, which spreadsheets read and write.
    separator: Option<u8>,
    titles: usize,
    /// The number of cells in the widest of those titles, and the error that is due if it was the header.
    widest: Option<(usize, Error)>,
}

impl<'p> Parser<'p> {
    pub fn new(reader: &'p LogReader, path: &'p Path, events: &'p mut dyn Events) -> Self {
        let state = match reader.format {
            Some(LogFormat::Lines) => State::Lines,
            Some(LogFormat::JsonLines) => State::Json(JsonLines::new(reader)),
            Some(LogFormat::Csv) | None => State::Start(Preamble::default()),
        };
        Self { reader, path, events, state, open_row: None }
    }

    fn place(&self, line: usize) -> Location {
        Location::new(self.path.display().to_string(), line)
    }

    pub fn take(&mut self, line: Line) -> Result<(), Stop> {
        let taken = self.take_whole(line);
        if line.is_ended { taken } else { taken.map_err(|stop| stop.map_error(perhaps_torn)) }
    }

    fn take_whole(&mut self, line: Line) -> Result<(), Stop> {
        let text = line.text.trim();
        if text.is_empty() {
            return Ok(());
        }
        match &mut self.state {
            State::Start(_) => self.take_first(line),
            State::Lines => match self.without_comment(text) {
                "" => Ok(()),
                event => self.add(line, event),
            },
            State::Json(_) if looks_like_a_comment(text) => Ok(()),
            State::Json(json) => self.events.add(line.number, &json.event(text)?),
            State::Table(_) => self.take_row(line),
        }
    }

    #[inline]
    fn without_comment<'a>(&self, text: &'a str) -> &'a str {
        let starts_comment = |&at: &usize| {
            looks_like_a_comment(&text[at..]) && (at == 0 || text[..at].ends_with(char::is_whitespace))
        };
        match memchr::memchr2_iter(b'#', b'/', text.as_bytes()).find(starts_comment) {
            Some(at) if !self.events.is_action(text) => text[..at].trim_end(),
            _ => text,
        }
    }

    /// Adds an event that does not show by itself whether it is whole.
    #[inline]
    fn add(&mut self, line: Line, event: &str) -> Result<(), Stop> {
        if !line.is_ended
            && line.text.ends_with(event)
            && let Some(longer) = self.events.completion(event).filter(|_| self.events.is_action(event))
        {
            let message =
                format!("the last line has no line end, so `{event}` may be what is left of `{longer}`");
            self.events.warn(Warning::new(message).at(self.place(line.number)));
        }
        self.events.add(line.number, event)
    }

    /// Takes a line while the format is open, or a table's first row is still to come.
    fn take_first(&mut self, line: Line) -> Result<(), Stop> {
        let (reader, text) = (self.reader, line.text.trim());
        let is_action = self.events.is_action(self.without_comment(text));
        let has_extension = |extensions: &[&str]| extensions.iter().any(|it| has_extension(self.path, it));
        let has_columns = reader.column.is_some() || !reader.arguments.is_empty();
        let is_json = text.starts_with('{') || has_extension(&["jsonl", "ndjson", "json"]);
        let State::Start(preamble) = &mut self.state else { return Ok(()) };
        let is_open = reader.format.is_none() && preamble.titles == 0;
        let must_be_table = !is_open || has_columns || has_extension(&["csv", "tsv"]);

        if is_json && is_open && (!is_action || text.starts_with('"')) {
            self.state = State::Json(JsonLines::new(reader));
        } else if is_action && !has_columns && preamble.titles == 0 {
            self.state = State::Lines;
        } else if let Some(&[separator]) = line.text.strip_prefix("sep=").map(str::as_bytes) {
            preamble.separator = Some(separator);
            return Ok(());
        } else {
            // A header may start with `#`, but what is neither a table nor a header is a comment.
            let is_comment = looks_like_a_comment(text);
            let table = if is_comment && !must_be_table {
                None
            } else {
                Table::new(line.text, preamble.separator, reader)?
            };
            match table.filter(|table| table.is_named || !is_comment) {
                Some(table) => {
                    let first = table.cells.get(line.text, table.action);
                    let is_header = table.is_named || is_usual(&first) && !self.events.is_action(&first);
                    self.state = State::Table(table);
                    if is_header {
                        return Ok(());
                    }
                }
                None if is_comment => return Ok(()),
                None if must_be_table => return Ok(self.take_title(line)?),
                None => self.state = State::Lines,
            }
        }
        let is_like_a_row = matches!(self.state, State::Lines) && Cells::of_first_row(text, None).len() > 1;
        self.take_whole(line)
            .map_err(|stop| stop.map_error(|error| if is_like_a_row { perhaps_a_row(error) } else { error }))
    }

    /// Passes over a line above a table, unless that would lose an event.
    fn take_title(&mut self, line: Line) -> Result<()> {
        let place = self.place(line.number);
        let State::Start(preamble) = &mut self.state else { return Ok(()) };
        let names = Cells::of_first_row(line.text, preamble.separator).all(line.text);
        let width = names.iter().filter(|name| !name.is_empty()).count();
        if preamble.widest.as_ref().is_none_or(|(widest, _)| width > *widest) {
            let error = missing("column", self.reader.column.as_deref(), &names).in_text(line.text, &place);
            preamble.widest = Some((width, error));
        }
        preamble.titles += 1;
        let has_event = names.iter().any(|name| self.events.is_action(name));
        match &preamble.widest {
            Some((_, error)) if has_event || preamble.titles > TITLE_LINES => Err(error.clone()),
            _ => Ok(()),
        }
    }

    fn take_row(&mut self, line: Line) -> Result<(), Stop> {
        let Some((mut row, first)) = self.open_row.take() else { return self.take_cells(line) };
        row.extend(["\n", line.text]);
        Limit::LogLine.check(row.len())?;
        if line.number - first > LINES_OF_A_CELL {
            return Err(self.unclosed(&row, first).into());
        }
        if !line.text.contains('"') {
            self.open_row = Some((row, first));
            return Ok(());
        }
        let taken = self.take_cells(Line { text: &row, number: first, ..line });
        taken.map_err(|stop| stop.map_error(|error| error.in_text(&row, &self.place(first))))
    }

    /// Takes a `row` that may be several lines.
    fn take_cells(&mut self, row: Line) -> Result<(), Stop> {
        let State::Table(table) = &mut self.state else { return Ok(()) };
        let is_closed = table.cells.split(row.text);
        // A row may start with an id such as `#1`.
        if looks_like_a_comment(row.text.trim_start()) {
            let action = table.cells.get(row.text, table.action);
            let is_row = table.action > 0 && table.is_full() && matches!(is_closed, Ok(true));
            if !is_row && !self.events.is_action(&action) {
                return Ok(());
            }
        }
        if !is_closed? {
            self.open_row = Some((row.text.into(), row.number));
            return Ok(());
        }
        match table.event(row.text, row.is_ended)? {
            Some(event) => self.add(row, &event),
            None => Ok(()),
        }
    }

    fn unclosed(&self, row: &str, first: usize) -> Error {
        Error::input("a quote in this row is never closed")
            .with_help("close it, and double each quote within a quoted cell")
            .in_text(row, &self.place(first))
    }

    /// Fails if the log has ended in the middle of something.
    pub fn finish(self) -> Result<()> {
        if let Some((row, first)) = &self.open_row {
            return Err(self.unclosed(row, *first));
        }
        match self.state {
            State::Start(Preamble { widest: Some((_, error)), .. }) => return Err(error),
            State::Json(json) => {
                for key in json.unmet_keys() {
                    let place = Location::whole(self.path.display().to_string());
                    self.events.warn(Warning::new(format!("no line has the key `{key}`")).at(place));
                }
            }
            _ => {}
        }
        Ok(())
    }
}

fn perhaps_torn(error: Error) -> Error {
    with_hint(
        error,
        "this last line has no line end: if its writer was stopped in the middle of it, delete it".into(),
    )
}

fn perhaps_a_row(error: Error) -> Error {
    with_hint(
        error,
        format!("if the log is a table, name the column of the actions with {}", Setting::Column),
    )
}

/// Adds a line to the way out of a mistake in the log.
fn with_hint(error: Error, hint: String) -> Error {
    if error.kind() != ErrorKind::Input || error.location().is_some() {
        return error;
    }
    let help = error.help().map_or(hint.clone(), |help| format!("{help}\n  {hint}"));
    error.with_help(help)
}
