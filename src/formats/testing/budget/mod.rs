//! The files around a weighted test plan: weights, the test specification, and the plan itself.

mod specification;
mod suite;
mod weights;

pub use specification::{read_specification, update_specification};
pub use weights::read_weights;
