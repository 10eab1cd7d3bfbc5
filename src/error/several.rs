//! Several errors at once, from parts of an input that do not depend on each other.

use super::{Error, Location, Result};

impl Error {
    /// How many errors are reported together at most. More would push the first, which often explains the
    /// others, off the screen.
    pub const MAX_REPORTED: usize = 10;
}

/// The errors so far, at most one for each line.
#[derive(Default)]
pub(crate) struct Errors(Vec<Error>);

impl Errors {
    /// Notes an error that has a place. Fails, as [`Self::finish`] does, if reading should stop.
    pub fn add(&mut self, mut error: Error) -> Result<()> {
        // Wrong input says more than a limit that was reached after it.
        if error.kind().name().is_some() {
            return self.finish().and(Err(error));
        }
        let further = std::mem::take(&mut error.0.further);
        for error in [error].into_iter().chain(further) {
            if self.0.len() < Error::MAX_REPORTED
                && !self.0.iter().any(|known| line_of(known) == line_of(&error))
            {
                self.0.push(error);
            }
        }
        if self.0.len() < Error::MAX_REPORTED { Ok(()) } else { self.finish() }
    }

    /// The value of `result`, or else `None` once its error is noted. Fails as [`Self::add`] does.
    pub fn check<T>(&mut self, result: Result<T>) -> Result<Option<T>> {
        match result {
            Ok(value) => Ok(Some(value)),
            Err(error) => self.add(error).map(|()| None),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// If there are errors, fails with the first, which carries the others. Each file's are sorted by line.
    pub fn finish(&mut self) -> Result<()> {
        let mut errors = std::mem::take(&mut self.0);
        let files = Vec::from_iter(errors.iter().map(|error| line_of(error).0.to_owned()));
        errors.sort_by_key(|error| {
            let (file, line) = line_of(error);
            (files.iter().position(|known| known == file), line)
        });
        let mut errors = errors.into_iter();
        let Some(mut first) = errors.next() else { return Ok(()) };
        first.0.further = errors.collect();
        Err(first)
    }
}

fn line_of(error: &Error) -> (&str, Option<usize>) {
    (error.location().map_or("", Location::file), error.location().and_then(Location::line))
}
