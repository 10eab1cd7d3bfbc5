//! An append-only file of JSON lines, which several processes may share.
//!
//! After the header, each line is `{"crc":"…",` and the rest of an object. The checksum covers
//! that rest and continues the one before it, so a line that is changed, lost or moved shows.
//! Only a last line that is cut short is forgiven: that is all that a kill can leave.
//!
//! A kill can also come between two lines. So records that must be whole or absent are added to a copy
//! of the file, which then replaces it. Each process looks for such a new file whenever it takes the lock.

use std::fs::{File, OpenOptions};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use same_file::Handle;
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::record::Record;
use crate::output;
use crate::run::Verdict;
use crate::{Error, Location, Result, Setting};

const HEADER: &str = r#"{"format":2,"kind":"refam results"}"#;
const OPENING: &[u8] = br#"{"crc":""#;
/// The opening, eight digits, a quote and a comma.
pub(super) const PREFIX: usize = OPENING.len() + 10;
/// What the operating system has taken survives a kill. This bounds what a power cut can cost.
const SYNC_EVERY: Duration = Duration::from_secs(1);

/// What a file is opened or locked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Access {
    Read,
    Write,
}

/// Records that are to be appended together.
#[derive(Default)]
pub(super) struct Batch {
    /// With room for their checksums.
    lines: Vec<u8>,
    /// Whether to wait for the disk.
    has_failure: bool,
    /// Whether even a kill must leave all of them or none.
    pub is_atomic: bool,
}

impl Batch {
    pub fn push(&mut self, record: &Record) {
        self.lines.extend(OPENING.iter().chain(b"00000000\""));
        let brace = self.lines.len();
        serde_json::to_writer(&mut self.lines, record).expect("a record has only string keys");
        self.lines[brace] = b',';
        self.lines.push(b'\n');
        self.has_failure |= record.verdict == Some(Verdict::Failed);
    }

    pub fn is_empty(&self) -> bool {
        self.lines.is_empty()
    }
}

#[derive(Debug)]
pub(super) struct Log {
    path: PathBuf,
    handle: Handle,
    access: Access,
    /// Where the header of a file in format 1 has that digit.
    old_format_at: Option<u64>,
    /// The bytes and the lines that have been read.
    offset: u64,
    lines: usize,
    /// The last checksum, once the header has been read.
    chain: Option<u32>,
    lacks_line_break: bool,
    /// Whether a line that is cut short follows.
    pub is_torn: bool,
    synced: Instant,
    is_dirty: bool,
}

impl Log {
    pub fn open(path: &Path, access: Access) -> Result<Self> {
        // A pipe has no length, and would be taken for an empty file.
        if path.metadata().is_ok_and(|it| !it.is_file()) {
            let error = Error::input("results are kept in a regular file, and this is none");
            return Err(error.with_help("name a file").at(Location::whole(path.display().to_string())));
        }
        crate::overwrite::note_input(path);
        Ok(Self {
            path: path.into(),
            handle: open(path, access).map_err(|cause| Error::io(path, "open it", &cause))?,
            access,
            old_format_at: None,
            offset: 0,
            lines: 0,
            chain: None,
            lacks_line_break: false,
            is_torn: false,
            synced: Instant::now(),
            is_dirty: false,
        })
    }

    pub fn name(&self) -> String {
        self.path.display().to_string()
    }

    /// Where reading has come to.
    pub fn place(&self) -> Location {
        Location::new(self.name(), self.lines + 1)
    }

    /// Runs `work` while no other process writes. To write, it also waits until no other reads.
    pub fn locked<T>(&mut self, access: Access, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.lock(access).map_err(|cause| Error::io(&self.path, "lock it", &cause))?;
        let result = work(self);
        self.file().unlock().map_err(|cause| Error::io(&self.path, "unlock it", &cause)).and(result)
    }

    fn lock(&mut self, access: Access) -> io::Result<()> {
        loop {
            match access {
                Access::Read => self.file().lock_shared()?,
                Access::Write => self.file().lock()?,
            }
            let current = open(&self.path, self.access).inspect_err(|_| _ = self.file().unlock())?;
            if current == self.handle {
                return Ok(());
            }
            // Another process has replaced the file by one that starts with the same records.
            self.handle = current;
        }
    }

    fn file(&self) -> &File {
        self.handle.as_file()
    }

    /// Whether the file has just what has been read. Needs no lock.
    pub fn is_read(&self) -> bool {
        self.path.metadata().is_ok_and(|file| file.len() == self.offset)
    }

    /// Hands each new record to `take`, which says what is wrong with it. Needs a lock.
    pub fn read(&mut self, take: impl FnMut(&str) -> Result<(), String>) -> Result<()> {
        let length = self.file().metadata().map_err(|cause| self.unreadable(&cause))?.len();
        self.is_torn = false;
        if length <= self.offset {
            return if length == self.offset {
                Ok(())
            } else {
                Err(damaged("the file has shrunk").at(self.place()))
            };
        }
        let rest = self.file().seek(SeekFrom::Start(self.offset)).and_then(|_| self.file().try_clone());
        let rest = rest.map_err(|cause| self.unreadable(&cause))?;
        self.scan(BufReader::with_capacity(1 << 16, rest), take)
    }

    fn unreadable(&self, cause: &io::Error) -> Error {
        Error::io(&self.path, "read it", cause)
    }

    /// Reads on in `rest`, which holds what follows the offset.
    fn scan(
        &mut self,
        mut rest: impl BufRead,
        mut take: impl FnMut(&str) -> Result<(), String>,
    ) -> Result<()> {
        let mut line = Vec::new();
        while rest.read_until(b'\n', &mut line).map_err(|cause| self.unreadable(&cause))? > 0 {
            let is_whole = line.ends_with(b"\n");
            // An editor may have put a byte order mark first. Records stay bytes, for their checksums.
            let first_line = if self.offset == 0 { crate::files::decode_line(&line) } else { None };
            let text = first_line.as_ref().map_or(&line[..], String::as_bytes).trim_ascii();
            if !is_whole && self.is_cut_short(text) {
                self.is_torn = true;
                break;
            }
            match self.chain {
                _ if text.is_empty() => {}
                None => {
                    if self.format(text)? == 1 {
                        self.old_format_at = memchr::memchr(b'1', &line).map(|at| self.offset + at as u64);
                    }
                    self.chain = Some(0);
                }
                Some(chain) => {
                    let (record, chain) =
                        checked(text, chain).map_err(|why| self.in_record(damaged(why), text))?;
                    take(record).map_err(|why| self.in_record(damaged(&why), text))?;
                    self.chain = Some(chain);
                }
            }
            self.offset += line.len() as u64;
            self.lines += usize::from(is_whole);
            self.lacks_line_break = !is_whole;
            line.clear();
        }
        Ok(())
    }

    fn is_cut_short(&self, text: &[u8]) -> bool {
        if self.chain.is_none() {
            return text.len() < HEADER.len() && HEADER.as_bytes().starts_with(text);
        }
        // A whole record with something after it has lost its line break, and may be a failure.
        let mut values = serde_json::Deserializer::from_slice(text).into_iter::<IgnoredAny>();
        !(text.starts_with(b"{") && values.next().is_some_and(|value| value.is_ok()))
    }

    /// The number in the header. Every record of format 1 is also one of format 2.
    fn format(&self, text: &[u8]) -> Result<u64> {
        #[derive(Deserialize)]
        struct Header {
            format: u64,
            kind: String,
        }

        let error = match serde_json::from_slice::<Header>(text).ok().filter(|h| h.kind == "refam results") {
            Some(Header { format: format @ (1 | 2), .. }) => return Ok(format),
            Some(Header { format, .. }) => Error::input(format!("these results are in format {format}"))
                .with_help("this refam reads formats 1 and 2: use a newer one"),
            None if text.contains(&0) => crate::files::not_utf8(),
            None if text.contains(&b'\r') => crate::files::lone_return(),
            None => Error::input("this is not a file of refam's results, or its first line is damaged")
                .with_help(format!("name a file that {} wrote, or a new one", Setting::RunResults)),
        };
        Err(self.in_record(error, text))
    }

    /// Places `error` in the line that is being read, whose `text` it then shows.
    fn in_record(&self, error: Error, text: &[u8]) -> Error {
        error.in_text(&crate::files::decode_line(text).unwrap_or_default(), &self.place())
    }

    /// Appends records, and reads them as [`Log::read`] would. Needs an exclusive lock, under which
    /// all has been read.
    pub fn append(&mut self, batch: Batch, take: impl FnMut(&str) -> Result<(), String>) -> Result<()> {
        let Batch { mut lines, has_failure, is_atomic } = batch;
        let mut start = String::from(if self.lacks_line_break { "\n" } else { "" });
        if self.chain.is_none() {
            start.extend([HEADER, "\n"]);
        }
        let mut chain = self.chain.unwrap_or(0);
        for line in lines.split_mut(|&byte| byte == b'\n').filter(|line| !line.is_empty()) {
            chain = checksum(chain, &line[PREFIX..]);
            line[OPENING.len()..PREFIX - 2].copy_from_slice(format!("{chain:08x}").as_bytes());
        }
        let parts = [start.as_bytes(), &lines];
        if parts.iter().all(|part| part.is_empty()) {
            return Ok(());
        }
        let written = if is_atomic { self.write_to_copy(parts) } else { self.write(parts, has_failure) };
        written.and_then(|()| self.raise_format()).map_err(|cause| self.unwritable(&cause))?;
        self.scan(parts[0].chain(parts[1]), take)
    }

    fn raise_format(&mut self) -> io::Result<()> {
        if let Some(at) = self.old_format_at.take() {
            self.file().seek(SeekFrom::Start(at))?;
            self.file().write_all(b"2")?;
        }
        Ok(())
    }

    fn write_to_copy(&mut self, parts: [&[u8]; 2]) -> io::Result<()> {
        let copy = output::replace(&self.path, |copy| {
            copy.lock()?;
            self.file().rewind()?;
            io::copy(&mut self.file().take(self.offset), copy)?;
            parts.iter().try_for_each(|part| copy.write_all(part))
        })?;
        self.handle = Handle::from_file(copy)?;
        self.is_torn = false;
        // The new name survives a power cut only once its folder is synced, which not every system allows.
        let _ = File::open(output::folder_of(&self.path)).and_then(|folder| folder.sync_all());
        Ok(())
    }

    fn write(&mut self, parts: [&[u8]; 2], is_urgent: bool) -> io::Result<()> {
        if std::mem::take(&mut self.is_torn) {
            self.file().set_len(self.offset)?;
        }
        self.file().seek(SeekFrom::Start(self.offset))?;
        let mut written = parts.iter().try_for_each(|part| self.file().write_all(part));
        self.is_dirty = true;
        if written.is_ok() && (is_urgent || self.synced.elapsed() >= SYNC_EVERY) {
            written = self.sync();
        }
        if written.is_err() {
            // If only the first records fit on the disk, a failure among the others would be lost.
            let _ = self.file().set_len(self.offset);
        }
        written
    }

    /// Waits for the disk. A file server may only now say that it is full.
    pub fn sync(&mut self) -> io::Result<()> {
        if std::mem::take(&mut self.is_dirty) {
            self.file().sync_data()?;
            self.synced = Instant::now();
        }
        Ok(())
    }

    pub fn unwritable(&self, cause: &io::Error) -> Error {
        Error::io(&self.path, "write it", cause)
    }
}

impl Drop for Log {
    fn drop(&mut self) {
        let _ = self.sync();
    }
}

fn open(path: &Path, access: Access) -> io::Result<Handle> {
    let writable = access == Access::Write;
    Handle::from_file(
        OpenOptions::new().read(true).write(writable).create(writable).truncate(false).open(path)?,
    )
}

fn checksum(chain: u32, bytes: &[u8]) -> u32 {
    let mut hasher = crc32fast::Hasher::new_with_initial(chain);
    hasher.update(bytes);
    hasher.finalize()
}

fn damaged(why: &str) -> Error {
    Error::input(format!("the results are damaged, which may hide a failure: {why}"))
        .with_help("restore the file or start a new one; to join files, use `refam results merge`")
}

/// The line as text, and its checksum, if that follows from `chain`.
fn checked(line: &[u8], chain: u32) -> Result<(&str, u32), &'static str> {
    const NO_RECORD: &str = "this line is no record";
    if !line.starts_with(OPENING) || line.len() < PREFIX {
        return Err(NO_RECORD);
    }
    let text = std::str::from_utf8(line).map_err(|_| NO_RECORD)?;
    let digits = text.get(OPENING.len()..PREFIX - 2).ok_or(NO_RECORD)?;
    let stated = u32::from_str_radix(digits, 16).map_err(|_| NO_RECORD)?;
    if checksum(chain, &line[PREFIX..]) == stated {
        Ok((text, stated))
    } else {
        Err("this record was changed, or one before it is missing")
    }
}
