//! The texts that a command has read, so that an error in any format can show its line.
//!
//! No file is read a second time, since it may be a pipe, and many mistakes come to light long after
//! their reader has returned. So the one place that decodes files reports here, to one record for the
//! whole process. It is kept only once the program has called [`crate::track_files`].

use std::collections::HashMap;
use std::fmt;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use crate::tuning::KEPT_SOURCE_BYTES;

static TEXTS: Mutex<Option<Texts>> = Mutex::new(None);

#[derive(Default)]
struct Texts {
    by_file: HashMap<String, Weak<String>>,
    /// These stay to the end. Any other text is known only as long as its reader holds it.
    kept: HashMap<String, Arc<String>>,
    kept_bytes: usize,
}

fn texts() -> MutexGuard<'static, Option<Texts>> {
    TEXTS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Starts the record for a command.
pub(crate) fn start() {
    *texts() = Some(Texts::default());
}

/// Notes that the file at `path` has this text, or starts with it.
pub(crate) fn note(path: &Path, text: &Arc<String>) {
    let Some(texts) = &mut *texts() else { return };
    let file = path.display().to_string();
    texts.by_file.insert(file.clone(), Arc::downgrade(text));
    if let Some(earlier) = texts.kept.remove(&file) {
        texts.kept_bytes -= earlier.len();
    }
    if texts.kept_bytes + text.len() <= KEPT_SOURCE_BYTES {
        texts.kept_bytes += text.len();
        texts.kept.insert(file, text.clone());
    }
}

/// The text of `file`, if it is still known.
pub(super) fn text_of(file: &str) -> Option<SourceText> {
    texts().as_ref()?.by_file.get(file)?.upgrade().map(SourceText)
}

/// An error holds on to this, so a large file's text lasts until the error is shown.
#[derive(Clone)]
pub(super) struct SourceText(Arc<String>);

impl SourceText {
    /// Lines are counted from 1.
    pub fn line(&self, number: usize) -> Option<&str> {
        self.0.lines().nth(number.checked_sub(1)?)
    }
}

impl fmt::Debug for SourceText {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SourceText").finish_non_exhaustive()
    }
}
