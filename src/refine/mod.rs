//! Which products conform to their specification, and why not.
//!
//! [`Check`] sets two models against each other, product by product. [`Compare`] does so for two
//! configurations of one model, and [`Order`] for all of its products.

mod answer;
mod check;
mod compare;
mod evidence;
pub(crate) mod family;
mod hierarchy;
mod order;
mod pair;
mod query;
mod relation;
mod remarks;
mod search;
pub(crate) mod spelling;
mod symbolic;
mod unjudged;
mod verdict;
mod vocabulary;

pub use check::Check;
pub use compare::{Compare, Comparison, Semantics};
pub use evidence::formula::Formula;
pub use evidence::sources::{Role, Source};
pub(crate) use evidence::variant::Variant;
pub(crate) use evidence::walk::Stop;
pub use evidence::{Counterexample, Evidence};
pub use hierarchy::Hierarchy;
pub use order::{Class, Order, Ordering};
pub use relation::Relation;
pub(crate) use search::Failing;
#[doc(hidden)]
pub use search::Tuning;
pub use verdict::{FamilyVerdict, MissingProducts};
