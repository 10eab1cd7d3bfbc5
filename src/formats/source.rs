//! An input that is open: a look at its start to tell the format, then all of it, once.
//!
//! Nothing is read twice, so a pipe serves as well as a file.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use super::{features, merc};
use crate::files::{decode, refuse_binary, require_content, require_line_feeds, unreadable, without_bom};
use crate::{Location, Result};

/// Small enough to stay in the processor's cache, and long enough for any licence header.
const BLOCK: usize = 64 << 10;

pub(crate) struct Source<'a> {
    path: PathBuf,
    /// The length in bytes, or 0 if it is not known.
    pub size: usize,
    /// A folder has no content of its own, and only requirements are read from one.
    is_folder: bool,
    /// The first block.
    head: Vec<u8>,
    rest: Box<dyn Read + 'a>,
}

impl<'a> Source<'a> {
    pub fn open(path: &Path) -> Result<Self> {
        Self::open_any(path)?.legible()
    }

    /// Opens a file that was not asked for by name, and may be a picture or anything else.
    pub fn open_any(path: &Path) -> Result<Self> {
        if path.is_dir() {
            return Ok(Self { is_folder: true, ..Self::new(path, 0, Box::new(std::io::empty()))? });
        }
        let file = File::open(path).map_err(|cause| unreadable(path, &cause))?;
        let size = file.metadata().map_or(0, |metadata| metadata.len() as usize);
        Self::new(path, size, Box::new(file))
    }

    pub fn of_text(name: &str, text: &'a str) -> Result<Self> {
        // The mark says that this is UTF-8 by now, whatever encoding the text declares.
        let marked = "\u{feff}".as_bytes().chain(text.trim_start_matches('\u{feff}').as_bytes());
        Self::new(Path::new(name), text.len(), Box::new(marked))
    }

    pub fn of_bytes(path: &Path, bytes: &'a [u8]) -> Result<Self> {
        Self::new(path, bytes.len(), Box::new(bytes))
    }

    fn new(path: &Path, size: usize, mut rest: Box<dyn Read + 'a>) -> Result<Self> {
        let mut head = Vec::with_capacity(size.min(BLOCK));
        rest.by_ref().take(BLOCK as u64).read_to_end(&mut head).map_err(|cause| unreadable(path, &cause))?;
        Ok(Self { path: path.into(), size, is_folder: false, head, rest })
    }

    /// Names what would keep every format from recognising the input.
    pub fn legible(self) -> Result<Self> {
        let head = self.head();
        if !self.is_folder && head.len() < BLOCK / 2 {
            require_content(&self.path, head.as_bytes())?;
        }
        refuse_binary(&self.path, head.as_bytes())?;
        require_line_feeds(&self.path, head.as_bytes()).map(|()| self)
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
    pub fn head(&self) -> std::borrow::Cow<'_, str> {
        encoding_rs::UTF_8.decode_with_bom_removal(&self.head).0
    }

    /// Whether the input holds a feature model, and no behaviour.
    pub fn is_feature_model(&self) -> bool {
        merc::is_feature_diagram(&self.path)
            || !has_extension(&self.path, "fam") && features::recognises(&self.head())
    }

    pub fn bytes(mut self) -> Result<Vec<u8>> {
        if self.is_folder {
            return Err(unreadable(&self.path, &std::io::ErrorKind::IsADirectory.into()));
        }
        self.head.reserve_exact(self.size.saturating_sub(self.head.len()));
        self.rest.read_to_end(&mut self.head).map_err(|cause| unreadable(&self.path, &cause))?;
        Ok(self.head)
    }

    pub fn text(self) -> Result<String> {
        let path = self.path.clone();
        let text = decode(&path, without_bom(self.bytes()?))?;
        require_line_feeds(&path, text.as_bytes()).map(|()| text)
    }

    /// Hands the input to `take` in blocks of whole lines, and never holds all of it.
    pub fn blocks(mut self, mut take: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
        let mut buffer = without_bom(self.head);
        let (mut filled, mut searched) = (buffer.len(), 0);
        loop {
            if let Some(last) = memchr::memrchr(b'\n', &buffer[searched..filled]) {
                let end = searched + last + 1;
                take(&buffer[..end])?;
                buffer.copy_within(end..filled, 0);
                filled -= end;
            }
            searched = filled;
            buffer.resize(buffer.len().max(filled + BLOCK), 0);
            match self.rest.read(&mut buffer[filled..]) {
                Ok(0) => return take(&buffer[..filled]),
                Ok(read) => filled += read,
                Err(cause) if cause.kind() == std::io::ErrorKind::Interrupted => {}
                Err(cause) => return Err(unreadable(&self.path, &cause)),
            }
        }
    }
}

/// The file that `name` means when it is written at `here`.
pub(super) fn beside(here: &Location, name: &str) -> PathBuf {
    Path::new(here.file()).parent().unwrap_or(Path::new("")).join(name)
}

pub(super) fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension))
}
