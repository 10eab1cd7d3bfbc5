//! Properties of all products at once, and recorded runs.
//!
//! A [`Verifier`] finds exactly the products that break each [property](crate::model::Property) of a model. It turns
//! each into questions for an *engine*, which knows the model's states and nothing of verdicts: which products reach
//! a position, and which have a run that an automaton accepts. Each counterexample is then confirmed by evaluating
//! the formula on it, from the definition.

mod answer;
mod automaton;
mod confirm;
mod diagrams;
mod engine;
mod inquiry;
mod replay;
mod search;
mod verdict;
mod verifier;
mod violation;
mod work;

pub use replay::{Departure, Keep, Log, LogVerdict, Replay, Replayed};
pub(crate) use replay::{Events, Stop};
pub use verdict::{PropertyVerdict, Verification};
pub use verifier::Verifier;
pub use violation::Violation;
