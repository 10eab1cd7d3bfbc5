//! Complete suites.

mod answer;

pub use answer::{Guarantee, Lookalikes};
