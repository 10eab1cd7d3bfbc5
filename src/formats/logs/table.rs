//! A table with the actions in one column.
//!
//! The crate `csv` reads any text without complaint: a quote that is never closed swallows the rows after it.
//! Their events would go unchecked, so rows are split here, and strictly.

use std::borrow::Cow;
use std::ops::Range;

use super::LogReader;
use super::columns::{missing, position, with_arguments};
use crate::text::counted;
use crate::{Error, Result, Setting};

/// Where several give a row equally many cells, the first is taken: an action's arguments may have commas.
const SEPARATORS: [u8; 4] = *b"\t;,|";

/// It is in no line, so a table of one column is not split.
const NO_SEPARATOR: u8 = b'\n';

/// The cells of one row, as places in its text.
#[derive(Default)]
pub(super) struct Cells {
    places: Vec<Range<usize>>,
    separator: u8,
}

impl Cells {
    /// Splits `row` at the `given` separator, or else at the one that makes the most cells.
    pub fn of_first_row(row: &str, given: Option<u8>) -> Self {
        let split_at = |separator| {
            let mut cells = Self { places: Vec::new(), separator };
            matches!(cells.split(row), Ok(true)).then_some(cells)
        };
        let candidates = given.map_or(SEPARATORS.to_vec(), |separator| vec![separator]);
        let widest = candidates.into_iter().filter_map(split_at).rev().max_by_key(Self::len);
        let whole = || Self { places: std::iter::once(0..row.len()).collect(), separator: NO_SEPARATOR };
        widest.filter(|cells| cells.len() > 1).unwrap_or_else(whole)
    }

    pub fn len(&self) -> usize {
        self.places.len()
    }

    /// Finds the cells of `row`. False if it ends within quotes.
    pub fn split(&mut self, row: &str) -> Result<bool> {
        let (bytes, separator, mut start) = (row.as_bytes(), self.separator, 0);
        let after_blanks =
            |from: usize| from + bytes[from..].iter().take_while(|&&byte| byte == b' ').count();
        self.places.clear();
        loop {
            let mut end = after_blanks(start);
            if bytes.get(end) == Some(&b'"') {
                // A doubled quote closes the text and opens it again.
                while bytes.get(end) == Some(&b'"') {
                    let Some(length) = memchr::memchr(b'"', &bytes[end + 1..]) else { return Ok(false) };
                    end += length + 2;
                }
                end = after_blanks(end);
                if bytes.get(end).is_some_and(|&next| next != separator) && !row[end..].trim().is_empty() {
                    return Err(Error::input("the cell goes on after its closing quote")
                        .with_help("double each quote within a quoted cell")
                        .about(&row[end..]));
                }
            }
            end += bytes[end..].iter().take_while(|&&byte| byte != separator).count();
            self.places.push(start..end);
            if end == bytes.len() {
                return Ok(true);
            }
            start = end + 1;
        }
    }

    /// The text of a cell, without its quotes and the blanks around it. Beyond the row's end it is empty.
    pub fn get<'a>(&self, row: &'a str, at: usize) -> Cow<'a, str> {
        let cell = self.places.get(at).map_or("", |place| row[place.clone()].trim());
        match cell.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).map(str::trim) {
            Some(text) if text.contains('"') => text.replace("\"\"", "\"").into(),
            quoted => quoted.unwrap_or(cell).into(),
        }
    }

    pub fn all<'a>(&self, row: &'a str) -> Vec<Cow<'a, str>> {
        (0..self.len()).map(|at| self.get(row, at)).collect()
    }
}

pub(super) struct Table {
    pub cells: Cells,
    width: usize,
    pub action: usize,
    arguments: Vec<usize>,
    /// Whether the row that it was made from has the names of the columns. If not, they go by number.
    pub is_named: bool,
}

impl Table {
    /// The table that starts with `row`, if that has the column of the actions.
    pub fn new(row: &str, separator: Option<u8>, reader: &LogReader) -> Result<Option<Self>> {
        let cells = Cells::of_first_row(row, separator);
        let names = cells.all(row);
        let numbered = |name: &str| name.parse::<usize>().ok()?.checked_sub(1).filter(|&at| at < names.len());
        let find = |name: Option<&str>| {
            name.and_then(numbered).map_or_else(|| position(&names, name), |at| Ok(Some(at)))
        };
        let wanted = reader.column.as_deref();
        let Some(action) = find(wanted)? else { return Ok(None) };
        let argument = |name: &String| find(Some(name))?.ok_or_else(|| missing("column", Some(name), &names));
        let arguments = reader.arguments.iter().map(argument).collect::<Result<_>>()?;
        let is_named = wanted.and_then(numbered).is_none();
        Ok(Some(Self { width: cells.len(), cells, action, arguments, is_named }))
    }

    /// Whether the row that was split last has as many cells as the first.
    pub fn is_full(&self) -> bool {
        self.cells.len() == self.width
    }

    /// The event in `row`, which was split last, unless all its cells are empty.
    pub fn event<'a>(&self, row: &'a str, is_ended: bool) -> Result<Option<Cow<'a, str>>> {
        let cells = &self.cells;
        let is_empty_from = |first| (first..cells.len()).all(|at| cells.get(row, at).is_empty());
        let action = cells.get(row, self.action);
        if action.is_empty() && is_empty_from(0) {
            return Ok(None);
        }
        // Some writers leave out the empty cells at the end of a row.
        if !is_empty_from(self.width) || cells.len() < self.width && !is_ended {
            let (own, usual) = (counted(cells.len(), "cell"), self.width);
            return Err(Error::input(format!("this row has {own}, and the first has {usual}"))
                .with_help("put quotes around a cell that has the separator in it"));
        }
        if action.is_empty() {
            return Err(Error::input(format!("this row has no action in column {}", self.action + 1))
                .with_help(format!("leave the row out, or choose another {}", Setting::Column)));
        }
        if self.arguments.is_empty() {
            return Ok(Some(action));
        }
        let arguments = Vec::from_iter(self.arguments.iter().map(|&at| cells.get(row, at)));
        Ok(Some(with_arguments(&action, &arguments).into()))
    }
}
