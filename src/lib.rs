//! Conformance checking and testing for whole software product lines.
//!
//! A [`model::Model`] is a transition system whose transitions carry guards over the features of a
//! [`features::FeatureModel`]. Each question about it is answered for all products at once.
//!
//! ```
//! use refam::formats::Reader;
//! use refam::refine::Check;
//!
//! let specification = Reader::new().model("models/vending.fam")?;
//! let implementation = Reader::new().model("models/vending-faulty.fam")?;
//! let verdict = Check::new(&implementation, &specification).run()?;
//! assert_eq!(verdict.failing_count, Some(3_u8.into()));
//! # Ok::<(), refam::Error>(())
//! ```
//!
//! | to | start at |
//! |---|---|
//! | read or build a model | [`formats::Reader`], [`model::ModelBuilder`] |
//! | find the products that do not conform | [`refine::Check`] |
//! | find the products that break a property | [`verify::Verifier`] |
//! | derive tests, and decide what carries over | [`suite::Deriver`], [`suite::Reuser`], [`suite::Planner`] |
//! | test a real system | [`run::Runner`] |
//! | get tests from requirements and UML | [`design`] |
//! | draw pictures, or write a report | [`report`] |
//!
//! Bad input and exhausted [`Limits`] are an [`Error`], never a panic or a verdict.

mod answer;
mod cursor;
mod distinct;
mod error;
mod files;
mod huge_pages;
mod index;
mod limits;
mod output;
mod overwrite;
mod setting;
mod shard;
mod starter;
mod text;
mod tuning;

pub mod features;

pub mod model;

mod symbolic;

pub mod refine;

pub mod verify;

pub mod design;
pub mod suite;

pub mod run;

pub mod formats;

pub mod report;

#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;

pub use error::{Error, ErrorKind, Excerpt, Inconclusive, Location, Result, Warning};
pub use files::track_files;
#[doc(hidden)]
pub use limits::Projection;
pub use limits::{Engine, Limit, Limits, Progress, Statistics};
/// The type of exact product counts, which outgrow every machine integer.
pub use num_bigint::BigUint;
pub use setting::Setting;
pub use shard::Shard;
pub use starter::Starter;
