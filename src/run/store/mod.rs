//! Stored results: every attempt at every test, in one append-only file.

mod answer;
mod conflict;
mod current_model;
mod decision;
mod evidence;
mod gate;
mod index;
mod journal;
mod log;
mod matrix;
mod merge;
mod record;
mod requirements;
mod session;
mod shards;
mod subject;

use std::path::Path;

pub use answer::{BuildResults, Merged};
pub use conflict::Conflict;
pub use decision::{Decision, Objection};
pub use gate::Gate;
pub use journal::Journal;
pub use matrix::{Cell, Matrix};
pub(super) use session::Session;
pub(super) use subject::Attempted;

use crate::{Result, Warning};
use index::Index;
use log::{Access, Batch, Log};

/// A file of results, which several runs may use at once.
///
/// ```
/// use refam::run::{Journal, Runner, Simulator, Store};
/// use refam::suite::{Ending, Step, Suite, Test};
///
/// let model = refam::formats::Reader::new().parse("door.fam", "initial s \n s -> s : knock")?;
/// let (product, path) = (model.features().product([""; 0])?, tempfile::NamedTempFile::new()?);
/// let suite = Suite::new([Test::new([Step::new("knock")], Ending::Open)])?;
///
/// let mut store = Store::open(&path)?;
/// let mut journal = Journal::new(&mut store, &model, &suite, "4f2a");
/// let mut system = Simulator::new(&model, &product, 0);
/// Runner::new(&model, &product).journal(&mut journal)?.run(suite.tests(), &mut system)?;
/// assert_eq!(Store::read(&path)?.matrix("4f2a", true).tally().passed, 1);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Store {
    log: Log,
    index: Index,
    warnings: Vec<Warning>,
}

impl Store {
    /// Opens the file at `path` for reading and writing, and makes it if there is none.
    ///
    /// # Errors
    /// If the file cannot be used, is in another format, or has any damage but a torn last record.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::over(Log::open(path.as_ref(), Access::Write)?)
    }

    /// Opens the file at `path` just for reading.
    ///
    /// # Errors
    /// As [`Store::open`], and if there is no such file.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        Self::over(Log::open(path.as_ref(), Access::Read)?)
    }

    fn over(log: Log) -> Result<Self> {
        let mut store = Self { log, index: Index::default(), warnings: Vec::new() };
        store.read_on()?;
        if store.log.is_torn {
            let message = "the last record is cut short, as by a kill, and is left out";
            store.warnings.push(Warning::new(message).at(store.log.place()));
        }
        Ok(store)
    }

    /// What opening the file had to say.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    /// The labels of the builds that have results, in the order in which they came.
    pub fn builds(&self) -> Vec<&str> {
        let mut seen = hashbrown::HashSet::new();
        self.index.runs.iter().map(|run| &*run.header.build).filter(|&build| seen.insert(build)).collect()
    }

    /// Whether `build` has a result among the real ones, or among the `simulated` ones.
    pub(crate) fn has_results(&self, build: &str, simulated: bool) -> bool {
        self.index.attempts_in(self.index.build(build, simulated)).next().is_some()
    }

    /// Closes the file once all results are on the disk. Dropping the store does the same, but cannot fail.
    ///
    /// # Errors
    /// If the disk does not take them.
    pub fn close(mut self) -> Result<()> {
        self.log.sync().map_err(|cause| self.log.unwritable(&cause))
    }

    /// Takes in what other processes have added.
    fn read_on(&mut self) -> Result<()> {
        if self.log.is_read() {
            return Ok(());
        }
        self.log.locked(Access::Read, |log| log.read(|line| self.index.add(line)))
    }

    /// Appends the records that `make` gives once all that others have added is known.
    fn append(&mut self, make: impl FnOnce(&Index) -> Result<Batch>) -> Result<()> {
        self.log.locked(Access::Write, |log| {
            log.read(|line| self.index.add(line))?;
            log.append(make(&self.index)?, |line| self.index.add(line))
        })
    }
}
