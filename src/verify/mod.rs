//! Properties, and recorded runs.

mod replay;

pub use replay::{Departure, Keep, Log, LogVerdict, Replay, Replayed};
pub(crate) use replay::{Events, Stop};
