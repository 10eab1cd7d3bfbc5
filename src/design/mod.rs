//! Diagrams and requirements, what they mean as models, and the test-design methods on them.
//!
//! | to | read with | and then |
//! |---|---|---|
//! | list the paths through requirements | [`Reader::requirements`] | [`Requirements::scenarios`] |
//! | get tests with oracles from a sequence diagram | [`Reader::template`] | [`Template::for_product`] |
//! | combine the choices of categories | [`FrameSyntax::read`] | [`FrameDesign::frames`] |
//! | share a number of tests by weight | [`Reader::design`] | [`budget`] |
//!
//! [`Reader::requirements`]: crate::formats::Reader::requirements
//! [`Reader::template`]: crate::formats::Reader::template
//! [`FrameSyntax::read`]: crate::formats::FrameSyntax::read
//! [`Reader::design`]: crate::formats::Reader::design

pub(crate) mod activity;
pub mod budget;
pub(crate) mod frames;
mod guard;
pub(crate) mod interaction;
pub(crate) mod requirements;
pub(crate) mod scenarios;
pub(crate) mod statechart;
pub(crate) mod template;
pub(crate) mod usecase;

pub use frames::{FrameCount, FrameDesign, FrameList, FrameRequest, SeedRow};
pub(crate) use guard::Guard;
pub use interaction::Interaction;
pub use requirements::Requirements;
pub use scenarios::{Criterion, Scenario, Scenarios};
pub use template::{Call, Combination, Template, TemplateOverview};
