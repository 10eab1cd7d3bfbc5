//! Test frames: combinations of one choice from each category (Ostrand and Balcer, 1988).

mod combine;
mod parameters;
mod specification;

use std::sync::Arc;

pub(crate) use combine::{Request, SeedRow};
pub(crate) use parameters::{Parameter, Parameters, Submodel, Value};
pub(crate) use specification::{Category, Choice, Effect, Specification};

use super::Bound;
use crate::features::covering::MAX_ROWS;
use crate::{BigUint, Limits, Result, Warning};

/// What stands for the choice of a category that has none to select.
pub(crate) const NOT_APPLICABLE: &str = "<n/a>";

/// Why a choice is tested once and not combined with others.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Marking {
    Single,
    Error,
}

impl Marking {
    pub fn name(self) -> &'static str {
        match self {
            Self::Single => "single",
            Self::Error => "error",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Frame {
    /// By category. A marked choice's frame leaves the other categories open, which is `None`.
    pub choices: Vec<Option<Arc<str>>>,
    /// A frame with a negative value is an error frame too.
    pub marking: Option<Marking>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Frames {
    pub categories: Vec<Arc<str>>,
    pub frames: Vec<Frame>,
    pub warnings: Vec<Warning>,
}

/// What frames are made from.
pub(crate) enum Design {
    Categories(Specification),
    Parameters(Parameters),
}

impl Design {
    pub fn frames(&self, request: &Request, limits: &Limits) -> Result<Frames> {
        match self {
            Self::Categories(specification) => specification.frames(request, limits),
            Self::Parameters(parameters) => parameters.frames(request, limits),
        }
    }

    pub fn count(&self, request: &Request, limits: &Limits) -> Result<BigUint> {
        match self {
            Self::Categories(specification) if request.strength.is_none() => specification.count(limits),
            _ => Ok(self.frames(request, limits)?.frames.len().into()),
        }
    }
}

/// The bound on a list of all frames, each of which has so many `categories`.
fn frame_bound(categories: usize) -> Bound {
    const MAX_CHOICES: usize = 20_000_000;
    Bound {
        name: "frames",
        most: MAX_ROWS.min(MAX_CHOICES / categories.max(1)),
        unit: "frames",
        help: "cover every pair of choices with --strength 2, or add constraints",
    }
}
