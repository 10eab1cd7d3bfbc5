//! A source of events, and what it hands them to.

use crate::{Error, Location, Warning};

/// A recorded run that has not been read yet. [`LogReader`](crate::formats::LogReader) makes one of a file.
pub struct Log<'a> {
    pub(super) name: String,
    pub(super) read: Box<Read<'a>>,
}

type Read<'a> = dyn FnOnce(&mut dyn Events) -> Result<(), Stop> + 'a;

impl<'a> Log<'a> {
    /// `read` gives its errors their places.
    pub(crate) fn new(name: &str, read: impl FnOnce(&mut dyn Events) -> Result<(), Stop> + 'a) -> Self {
        Self { name: name.into(), read: Box::new(read) }
    }

    /// The log with these events, which count as its lines.
    pub fn of_events(name: &'a str, events: impl IntoIterator<Item = impl AsRef<str>> + 'a) -> Self {
        Self::new(name, move |sink| {
            (1..).zip(events).try_for_each(|(line, event)| {
                let added = sink.add(line, event.as_ref());
                added.map_err(|stop| stop.map_error(|error| error.at(Location::new(name, line))))
            })
        })
    }
}

/// Takes the events of a log, in order.
pub(crate) trait Events {
    /// Takes the next event, which is on this `line`.
    fn add(&mut self, line: usize, event: &str) -> Result<(), Stop>;

    /// Whether `text` is an action of the model. It must then not be taken for a comment or a heading.
    fn is_action(&self, text: &str) -> bool;

    /// A longer action that starts with `event`, and of which that could be a torn rest.
    fn completion(&self, event: &str) -> Option<String>;

    fn warn(&mut self, warning: Warning);
}

/// Why a log is not read to its end.
pub(crate) enum Stop {
    /// The rest cannot change the answer.
    Settled,
    Error(Error),
}

impl Stop {
    pub fn map_error(self, change: impl FnOnce(Error) -> Error) -> Self {
        match self {
            Self::Settled => self,
            Self::Error(error) => Self::Error(change(error)),
        }
    }
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Error(error)
    }
}
