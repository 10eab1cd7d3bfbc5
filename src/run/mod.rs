//! Running tests against real systems, judging them against the model, and keeping the results.

mod adapter;
mod answer;
mod control;
mod driver;
mod explain;
pub(crate) mod import;
mod lines;
mod observation;
mod oracle;
mod outcome;
mod perform;
mod process;
mod product;
#[cfg(feature = "proptest")]
pub mod property;
mod protocol;
mod requirements;
mod runner;
mod shard;
mod simulate;
mod store;
mod system;
mod walk;

pub use adapter::Adapter;
pub use answer::{ProductRun, RunSummary};
pub use control::{Stop, Timeouts};
pub use import::{Imported, Reported, UnmatchedCase};
pub use outcome::{Deviation, Origin, Outcome, Tally, Verdict};
pub use requirements::{
    Evidence, EvidenceKind, RequirementMatrix, RequirementRow, RequirementStatus, Untested,
};
pub use runner::Runner;
pub use shard::Share;
pub use simulate::{Simulator, serve};
pub use store::{BuildResults, Cell, Conflict, Decision, Gate, Journal, Matrix, Merged, Objection, Store};
pub use system::{Reply, System};
pub use walk::{Walk, WalkReport};
