//! Logs: one action on each line, JSON lines, or a column of a table.
//!
//! A log is read as a stream, and no more than one of its records is held at a time. Only blank lines, comments
//! and what precedes a table's rows are passed over. Any other line has an event, or is an error.

mod columns;
mod json;
mod lines;
mod parser;
mod table;

use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::files::{require_content, unreadable};
use crate::verify::{Events, Log, Stop};
use parser::Parser;

/// How a log is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LogFormat {
    /// One action on each line.
    Lines,
    /// One JSON object on each line.
    JsonLines,
    /// A table whose cells are separated by commas, semicolons, tabs or bars.
    Csv,
}

/// Makes [`Log`]s of files and streams. They are read when they are replayed.
///
/// ```
/// use refam::formats::{LogReader, Reader};
/// use refam::verify::Replay;
///
/// let model = Reader::new().model("models/vending.fam")?;
/// let table = "time;step \n 9:00;coin \n 9:01;take \n";
/// let reader = LogReader::new().column("step");
/// let replayed = Replay::new(&model).run([reader.stream("day.csv", table.as_bytes())])?;
/// assert_eq!(replayed.logs[0].departure.as_ref().unwrap().allowed, ["cancel", "soda", "tea"]);
/// # Ok::<(), refam::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct LogReader {
    format: Option<LogFormat>,
    column: Option<String>,
    arguments: Vec<String>,
}

impl LogReader {
    /// A reader that tells each log's format from its first lines and its extension.
    pub fn new() -> Self {
        Self::default()
    }

    /// Reads every log in this format.
    pub fn format(self, format: LogFormat) -> Self {
        Self { format: Some(format), ..self }
    }

    /// Takes the actions from this column or key, in place of the one called `action`, `event` or `label`.
    /// A column may be given by its number from 1, and a key within another as `outer.inner`.
    pub fn column(self, name: impl Into<String>) -> Self {
        Self { column: Some(name.into()), ..self }
    }

    /// Takes the arguments of the actions from these columns or keys. An empty one is left out.
    pub fn arguments(self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { arguments: names.into_iter().map(Into::into).collect(), ..self }
    }

    /// The log in the file at `path`.
    pub fn file<'a>(&'a self, path: &'a Path) -> Log<'a> {
        Log::new(&path.display().to_string(), move |events| {
            crate::overwrite::note_input(path);
            self.read(path, File::open(path).map_err(|cause| unreadable(path, &cause))?, events)
        })
    }

    /// The log in `input`, as if it were in a file called `name`. Each line is judged as soon as it arrives.
    pub fn stream<'a>(&'a self, name: &'a str, input: impl Read + 'a) -> Log<'a> {
        Log::new(name, move |events| self.read(Path::new(name), input, events))
    }

    fn read(&self, path: &Path, input: impl Read, events: &mut dyn Events) -> Result<(), Stop> {
        let mut parser = Parser::new(self, path, events);
        let mut is_blank = true;
        lines::for_each(path, input, |line| {
            is_blank = is_blank && line.text.trim().is_empty();
            parser.take(line)
        })?;
        if is_blank {
            require_content(path, "")?;
        }
        Ok(parser.finish()?)
    }
}
