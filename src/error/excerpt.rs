//! The piece of the input that an error shows, with a mark on the part that is wrong.
//!
//! The code that finds a mistake knows the wrong part, but seldom the line around it. So an excerpt
//! starts as just that part, and the callers that know more of the text widen it.

use std::num::NonZeroU32;
use std::ops::Range;

use super::{Error, ErrorKind, Location};

/// As with its place, the first part that an error is given is the most exact, and it stays.
impl Error {
    /// Says which part of the input is wrong. A slice of the text that is read gets an exact mark.
    /// Any other text, such as a name, gets one if it stands just once in the error's line.
    pub(crate) fn about(mut self, part: &str) -> Self {
        if self.0.excerpt.is_none() && self.0.location.is_none() {
            self.0.excerpt = Some(Excerpt::of(part));
        }
        self
    }

    /// Says that the wrong part is in `text`, which need not be a slice of the file: an expression
    /// may have lost its escapes, or come from the command line.
    pub(crate) fn within(mut self, text: &str) -> Self {
        if let Some(line) = self.0.excerpt.as_ref().and_then(|excerpt| excerpt.widened(text)) {
            self.0.excerpt = Some(line);
        }
        self
    }

    /// Gives the error a line and a column, unless it has a place. `text` is whole lines, from `start` on.
    pub(crate) fn in_text(mut self, text: &str, start: &Location) -> Self {
        if self.0.location.is_some() {
            return self;
        }
        let found = Excerpt::found_or_all(self.0.excerpt.as_ref(), text);
        let column = u32::try_from(found.column()).ok().and_then(NonZeroU32::new);
        let in_file = |line: Option<usize>| Some(start.line? + line? - 1);
        let location = Location { line: in_file(found.line), column, ..start.clone() };
        // After the last line break there is nothing to see, so the end of the last line is shown.
        let end = text.trim_end().len();
        let shown = if found.text.trim().is_empty() { Excerpt::line_at(text, end..end) } else { found };
        self.0.excerpt = Some(Excerpt { line: in_file(shown.line), ..shown });
        self.at(location)
    }

    /// Like [`Self::in_text`], with all the text of a file. The wrong part must be a slice of it.
    pub(crate) fn in_file(self, file: &str, text: &str) -> Self {
        self.in_text(text, &Location::new(file, 1))
    }

    /// The line to show with the error. If no part of it is known to be wrong, all of it is marked.
    /// Without [`track_files`](crate::track_files), only errors with an exact mark have one.
    pub fn excerpt(&self) -> Option<Excerpt> {
        let own = self.0.excerpt.as_ref();
        let excerpt = match self.0.location {
            // That is a finding about the model, and its line is not wrong.
            _ if matches!(self.kind(), ErrorKind::Inconclusive(_)) => return None,
            Some(Location { column: Some(_), .. }) => own?.clone(),
            Some(Location { line: Some(line), .. }) => Excerpt {
                line: Some(line),
                ..Excerpt::found_or_all(own, self.0.source.as_ref()?.line(line)?)
            },
            _ => Excerpt { line: None, ..own.filter(|own| own.line.is_some())?.clone() },
        };
        Some(excerpt).filter(|excerpt| !excerpt.text.trim().is_empty())
    }
}

/// A line of the input, with a mark on the part that is wrong.
#[derive(Clone, Debug)]
pub struct Excerpt {
    /// The line.
    pub text: String,
    /// The bytes of `text` that are wrong. It is empty where something is missing.
    pub mark: Range<usize>,
    /// Which line of a text this is, counted from 1. It is `None` if that is not known, or the text is no file.
    pub line: Option<usize>,
    /// Where in memory `text` was copied from. That tells the position of a slice in its text.
    address: usize,
}

impl Excerpt {
    fn of(part: &str) -> Self {
        Self { text: part.into(), mark: 0..part.len(), line: None, address: part.as_ptr().addr() }
    }

    /// The line of `outer` on which the mark starts, or `None` if the excerpt cannot be found in `outer`.
    fn widened(&self, outer: &str) -> Option<Self> {
        let offset = self.offset_in(outer)?;
        Some(Self::line_at(outer, offset + self.mark.start..offset + self.mark.end))
    }

    /// Like [`Self::widened`], where the fallback is to mark all of `outer` but the blanks around it.
    fn found_or_all(excerpt: Option<&Self>, outer: &str) -> Self {
        let start = outer.len() - outer.trim_start().len();
        let all = || Self::line_at(outer, start..start + outer.trim().len());
        excerpt.and_then(|excerpt| excerpt.widened(outer)).unwrap_or_else(all)
    }

    fn line_at(outer: &str, Range { start, end }: Range<usize>) -> Self {
        let line_start = outer[..start].rfind('\n').map_or(0, |at| at + 1);
        let after = outer[start..].split('\n').next().unwrap_or_default().trim_end_matches('\r');
        let line = &outer[line_start..start + after.len()];
        let mark = start - line_start..line.len().min(end - line_start);
        let lines_before = memchr::memchr_iter(b'\n', &outer.as_bytes()[..line_start]).count();
        Self { mark, line: Some(lines_before + 1), ..Self::of(line) }
    }

    /// The column at which the mark starts, counted in characters from 1.
    fn column(&self) -> usize {
        self.text[..self.mark.start].chars().count() + 1
    }

    /// A slice of `outer` has an exact position. Any other text must stand there just once, and not
    /// inside a word, since a mark in the wrong place is worse than none.
    fn offset_in(&self, outer: &str) -> Option<usize> {
        let offset = self.address.wrapping_sub(outer.as_ptr().addr());
        if outer.get(offset..).is_some_and(|rest| rest.starts_with(&self.text)) {
            return Some(offset);
        }
        let is_word_char = |c: char| c.is_alphanumeric() || c == '_';
        let joins = |left: &str, right: &str| left.ends_with(is_word_char) && right.starts_with(is_word_char);
        let stands_apart = |&at: &usize| {
            !joins(&outer[..at], &self.text) && !joins(&self.text, &outer[at + self.text.len()..])
        };
        let mut offsets = outer.match_indices(&self.text).map(|(at, _)| at).filter(stands_apart);
        offsets.next().filter(|_| offsets.next().is_none())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn place(part: &str, outer: &str) -> Option<(usize, usize)> {
        Excerpt::of(part).widened(outer).map(|found| (found.line.unwrap(), found.column()))
    }

    #[test]
    fn a_slice_is_placed_exactly_even_if_it_is_repeated_or_empty() {
        let text = "a\r\né a a\r\n";
        assert_eq!(place(&text[8..9], text), Some((2, 5)));
        assert_eq!(place(&text[9..9], text), Some((2, 6)));
        assert_eq!(Excerpt::of(&text[6..]).widened(text).unwrap().text, "é a a");
    }

    #[test]
    fn a_copy_is_placed_only_if_there_is_no_doubt() {
        let copy = String::from("Tea");
        assert_eq!(place(&copy, "Teapot [Tea]"), Some((1, 9)));
        assert_eq!(place(&copy, "Tea [Tea]"), None);
    }
}
