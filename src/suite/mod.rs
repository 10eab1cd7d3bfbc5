//! Tests: deriving them, what they cover, and what carries over between products and versions.

mod answer;
mod case;
mod collection;
pub(crate) mod compile;
mod complete;
mod conditions;
mod conform;
mod cover;
mod derive;
pub(crate) mod digest;
mod faults;
mod impact;
pub(crate) mod plan;
mod postman;
pub(crate) mod procedure;
mod recorded;
pub(crate) mod requirements;
mod reuse;
pub(crate) mod script;
mod select;
mod target;
mod violation;
mod walk;

pub use case::{Ending, Step, Test};
pub use collection::Suite;
pub use complete::{Guarantee, Lookalikes};
pub use cover::{Cover, Coverage, Criteria, Gap, Obstacle, ProductCoverage, Refusals};
pub use derive::{Derived, Deriver};
pub use faults::{Mutation, Mutator, Score, Survivor};
pub use impact::{Affected, Impact, TestImpact};
pub use plan::{
    Grounds, Inputs, Names, NewPlan, Obsolete, Plan, PlannedProduct, Planner, Since, Skip, SomeProducts,
};
#[cfg(feature = "cli")]
pub(crate) use recorded::FromLogs;
pub use requirements::{RequirementCoverage, Tested, Traceability, TracedTest};
pub use reuse::{Blocked, Cause, Method, Reuse, Reuser};
pub use target::Target;
