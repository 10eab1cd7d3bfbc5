//! Sets of states: decision diagrams over the states of a model and its features together.
//!
//! A model gives its [commands](crate::model::commands). Their slots get variables in an order that is worked
//! out here, each event becomes a relation, and saturation gives the reachable states of all products at once.
//! [`with_systems`] does all that, and [`choose_engine`] decides whether it or a search answers a question.

mod budget;
mod deadlocks;
mod diagrams;
mod encoding;
mod engine;
mod events;
mod groups;
mod inspect;
mod items;
mod marks;
mod order;
mod pairs;
mod path;
mod relation;
mod setup;
mod size;
mod system;
mod terms;
mod too_large;
mod trial;

#[cfg(feature = "cli")]
pub(crate) use diagrams::STACK_VARIABLE;
pub(crate) use diagrams::States;
pub(crate) use encoding::Encoding;
pub(crate) use engine::choose_engine;
pub(crate) use events::EventSteps;
pub(crate) use path::{PathFinder, Point, sets_disagree, step_from, step_to};
pub(crate) use relation::{Direction, Relation, Relations};
pub(crate) use setup::{Values, with_systems};
pub(crate) use system::System;
