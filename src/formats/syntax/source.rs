//! An input that is open: a look at its start to tell the format, then all of it, once.
//!
//! Nothing is read twice, so a pipe serves as well as a file.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use encoding_rs::{Encoding, UTF_8};

use crate::error::source_map;
use crate::files::{
    decode_all, decode_in_pieces, preview, refuse_binary, require_content, require_line_feeds, unreadable,
};
use crate::{Location, Result};

/// The bytes that a format is told from: enough for any licence header.
const HEAD: usize = 64 << 10;

pub(crate) struct Source<'a> {
    path: PathBuf,
    /// The length in bytes, or 0 if it is not known.
    pub size: usize,
    /// A folder has no content of its own, and only requirements are read from one.
    is_folder: bool,
    /// Whether this was text from the start, so that no encoding that it declares applies.
    is_decoded: bool,
    /// The first bytes.
    head: Vec<u8>,
    rest: Box<dyn Read + 'a>,
}

impl<'a> Source<'a> {
    pub fn open(path: &Path) -> Result<Self> {
        Self::open_any(path)?.legible()
    }

    /// Opens an input, which may be a picture or anything else.
    pub fn open_any(path: &Path) -> Result<Self> {
        crate::overwrite::note_input(path);
        Self::peek(path)
    }

    /// Opens a file of a folder to see whether it is an input at all. It may be an earlier output.
    pub fn peek(path: &Path) -> Result<Self> {
        if path.is_dir() {
            return Ok(Self { is_folder: true, ..Self::new(path, 0, Box::new(std::io::empty()))? });
        }
        let file = File::open(path).map_err(|cause| unreadable(path, &cause))?;
        let size = file.metadata().map_or(0, |metadata| metadata.len() as usize);
        Self::new(path, size, Box::new(file))
    }

    pub fn of_text(name: &str, text: &'a str) -> Result<Self> {
        Ok(Self { is_decoded: true, ..Self::of_bytes(Path::new(name), text.as_bytes())? })
    }

    pub fn of_bytes(path: &Path, bytes: &'a [u8]) -> Result<Self> {
        Self::new(path, bytes.len(), Box::new(bytes))
    }

    fn new(path: &Path, size: usize, mut rest: Box<dyn Read + 'a>) -> Result<Self> {
        let mut head = Vec::with_capacity(size.min(HEAD));
        rest.by_ref().take(HEAD as u64).read_to_end(&mut head).map_err(|cause| unreadable(path, &cause))?;
        Ok(Self { path: path.into(), size, is_folder: false, is_decoded: false, head, rest })
    }

    /// Names what would keep every format from recognising the input.
    pub fn legible(self) -> Result<Self> {
        let head = self.head();
        if !self.is_folder && self.head.len() < HEAD {
            require_content(&self.path, &head)?;
        }
        refuse_binary(&self.path, &head)?;
        // A file may be refused for its start alone, and a stream is never held whole.
        let head = Arc::new(head);
        source_map::note(&self.path, &head);
        require_line_feeds(&self.path, head.as_bytes()).map(|()| self)
    }

    /// Reads the rest into memory, for an input that may have to be parsed more than once.
    pub fn keep(mut self) -> Result<KeptSource> {
        self.rest.read_to_end(&mut self.head).map_err(|cause| unreadable(&self.path, &cause))?;
        Ok(KeptSource { path: self.path, is_folder: self.is_folder, bytes: self.head })
    }

    pub fn is_folder(&self) -> bool {
        self.is_folder
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The name for messages.
    pub fn name(&self) -> String {
        self.path.display().to_string()
    }

    /// The start of the input, for telling its format.
    pub fn head(&self) -> String {
        preview(&self.head)
    }

    /// All of the text, for a format whose lines carry meaning.
    pub fn text(self) -> Result<Arc<String>> {
        let path = self.path.clone();
        let text = self.text_in(UTF_8)?;
        refuse_binary(&path, &text)?;
        require_line_feeds(&path, text.as_bytes())?;
        Ok(text)
    }

    /// All of the text, whatever characters it has, in the encoding that its format declares.
    pub fn text_in(self, declared: &'static Encoding) -> Result<Arc<String>> {
        if self.is_folder {
            return Err(unreadable(&self.path, &std::io::ErrorKind::IsADirectory.into()));
        }
        let encoding = if self.is_decoded { UTF_8 } else { declared };
        decode_all(&self.path, self.head.as_slice().chain(self.rest), encoding, self.size)
    }

    /// Hands the text to `take` in blocks of whole lines, and never holds all of it.
    ///
    /// An error that has no place is about the line after the last block.
    pub fn blocks(self, mut take: impl FnMut(&str) -> Result<()>) -> Result<()> {
        // The line that the last piece ended in.
        let mut open_line = String::new();
        decode_in_pieces(&self.path, self.head.as_slice().chain(self.rest), UTF_8, |piece| -> Result<()> {
            let (Some(first), Some(last)) = (piece.find('\n'), piece.rfind('\n')) else {
                open_line.push_str(piece);
                return Ok(());
            };
            open_line.push_str(&piece[..=first]);
            take(&open_line)?;
            take(&piece[first + 1..=last])?;
            open_line.replace_range(.., &piece[last + 1..]);
            Ok(())
        })?;
        take(&open_line)
    }
}

/// An input that has been read to its end.
pub(crate) struct KeptSource {
    path: PathBuf,
    is_folder: bool,
    bytes: Vec<u8>,
}

impl KeptSource {
    pub fn open(&self) -> Result<Source<'_>> {
        Ok(Source { is_folder: self.is_folder, ..Source::of_bytes(&self.path, &self.bytes)? })
    }
}

/// The file that `name` means when it is written at `here`.
pub(in crate::formats) fn beside(here: &Location, name: &str) -> PathBuf {
    Path::new(here.file()).parent().unwrap_or(Path::new("")).join(name)
}

pub(in crate::formats) fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension))
}
