//! Keeps a command from writing over one of its inputs, or over another of its outputs.
//!
//! Imports and includes are opened deep inside the readers, so only the places that open files know all
//! inputs. They report here, to one record for the whole process. It is kept only once the program has
//! called [`crate::track_files`]: any other may write whatever it likes.

use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::output::{folder_of, is_stream, link_target};
use crate::{Error, Location, Result};

static FILES: Mutex<Option<Files>> = Mutex::new(None);

#[derive(Default)]
struct Files {
    used: HashMap<Identity, Use>,
    /// The outputs that were checked ahead, and are not yet written.
    reserved: HashSet<PathBuf>,
}

struct Use {
    /// The path by which the command knows the file.
    path: PathBuf,
    /// Completes "this file is also ...".
    role: &'static str,
}

/// What two names of one file have in common.
#[derive(PartialEq, Eq, Hash)]
enum Identity {
    /// Where its symbolic links end. A file has this before it exists.
    Path(PathBuf),
    /// A hash of its device and inode, which hard links share.
    Inode(u64),
}

fn identities(path: &Path) -> Vec<Identity> {
    if is_stream(path) {
        return Vec::new();
    }
    let resolved = link_target(path).ok().and_then(|target| {
        Some(Identity::Path(folder_of(&target).canonicalize().ok()?.join(target.file_name()?)))
    });
    let inode = same_file::Handle::from_path(path)
        .ok()
        .map(|handle| Identity::Inode(BuildHasherDefault::<DefaultHasher>::new().hash_one(handle)));
    resolved.into_iter().chain(inode).collect()
}

fn files() -> MutexGuard<'static, Option<Files>> {
    FILES.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Starts the record for a command.
pub(crate) fn start() {
    *files() = Some(Files::default());
}

/// Notes that the command reads the file at `path`.
pub(crate) fn note_input(path: &Path) {
    if let Some(files) = &mut *files() {
        for identity in identities(path) {
            files.used.entry(identity).or_insert(Use { path: path.into(), role: "an input" });
        }
    }
}

/// Checks an output ahead: before long work, or before the command reads the file in order to update it.
pub(crate) fn reserve(path: &Path) -> Result<()> {
    let Some(files) = &mut *files() else { return Ok(()) };
    files.add_output(path)?;
    files.reserved.insert(path.into());
    Ok(())
}

/// Checks an output that is about to be written, unless it was reserved.
pub(crate) fn note_output(path: &Path) -> Result<()> {
    let Some(files) = &mut *files() else { return Ok(()) };
    if files.reserved.remove(path) { Ok(()) } else { files.add_output(path) }
}

impl Files {
    fn add_output(&mut self, path: &Path) -> Result<()> {
        let identities = identities(path);
        if let Some(Use { path: other, role }) =
            identities.iter().find_map(|identity| self.used.get(identity))
        {
            let alias = if other == path { String::new() } else { format!(", as {}", other.display()) };
            return Err(Error::input(format!("this file would be overwritten, but is also {role}{alias}"))
                .with_help("write to another file")
                .at(Location::whole(path.display().to_string())));
        }
        for identity in identities {
            self.used.insert(identity, Use { path: path.into(), role: "another output" });
        }
        Ok(())
    }
}
