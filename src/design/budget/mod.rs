//! Weighted test plans from a UML design: the Cow_Suite method.
//!
//! Use cases and their diagrams become trees, weights decide each leaf's share of the tests, and
//! each diagram's share is filled with test procedures by the category-partition method.
//!
//! ```
//! use refam::design::budget::{Request, Strategy};
//!
//! let text = "@startuml
//! User --> (Pay)
//! User --> (Browse)
//! note right of (Pay) : WGH 9
//! note right of (Browse) : WGH 1
//! @enduml";
//! let design = refam::formats::Reader::new().parse_design("shop.puml", text)?;
//! let budget = design.budget(&Request::new(Strategy::Count(20)), &refam::Limits::default())?;
//! let shares = budget.leaves.iter().map(|leaf| (leaf.name(), leaf.share));
//! assert!(shares.eq([("Pay", 18), ("Browse", 2)]));
//! # Ok::<(), refam::Error>(())
//! ```

mod answer;
mod branches;
mod categories;
mod forest;
mod graph;
mod plan;
mod procedures;
mod sequences;
mod shares;
mod suite;
mod tree;
mod weights;

pub use categories::TestSpecification;
pub(crate) use categories::{Catalogue, Category, CategoryKind};
pub use graph::Design;
pub(crate) use graph::{Names, NodeKind, Tie, folded};
pub use suite::{Budget, Leaf};
pub(crate) use suite::{Chosen, Exchange, Mention, Procedure, TestCase};
pub(crate) use tree::Node;

use crate::features::Scope;
use crate::{Error, Limit, Result};

/// What is fixed in advance.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Strategy {
    /// Nothing: the plan has just the weighted trees and the test cases.
    NoTests,
    /// The number of tests.
    Count(usize),
    /// The functional coverage, in percent.
    Coverage(f64),
}

/// Which plan is wanted.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Request {
    /// What is fixed in advance.
    pub strategy: Strategy,
    /// The integration stage, from 1. The default is the last.
    pub stage: Option<usize>,
    /// The root of the one tree to plan. The default is all main trees.
    pub tree: Option<String>,
    /// The products to plan for. What none of them has drops out.
    pub scope: Scope,
    /// Whether message sequences are those of each test unit (UIT), not of each diagram (UIT_sd).
    pub per_unit: bool,
    /// Whether use cases that lead to no diagram get no tests.
    pub diagrams_only: bool,
    /// The user's choices, which replace the defaults.
    pub specification: TestSpecification,
}

impl Request {
    /// All main trees at their last stage, for every product, with the default choices.
    pub fn new(strategy: Strategy) -> Self {
        let (stage, tree, scope, per_unit, diagrams_only, specification) = Default::default();
        Self { strategy, stage, tree, scope, per_unit, diagrams_only, specification }
    }

    fn check(&self) -> Result<()> {
        match self.strategy {
            Strategy::Count(count) if count > Limit::Tests.most() => Err(Limit::Tests.reached()),
            Strategy::Coverage(percent) if !(percent > 0.0 && percent <= 100.0) => {
                Err(Error::input(format!("{percent} is no coverage"))
                    .with_help("give a percentage above 0, up to 100"))
            }
            _ if self.stage == Some(0) => {
                Err(Error::input("there is no stage 0").with_help("stages count from 1"))
            }
            _ => Ok(()),
        }
    }
}
