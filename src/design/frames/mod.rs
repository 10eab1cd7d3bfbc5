//! Test frames: combinations of one choice from each category (Ostrand and Balcer, 1988).

mod combine;
mod parameters;
mod specification;

use std::sync::Arc;

pub(crate) use combine::{Request, SeedRow};
pub(crate) use parameters::{Parameter, Parameters, Submodel, Value};
pub(crate) use specification::{Category, Choice, Effect, Specification};

use crate::{BigUint, Limit, Limits, Result, Warning};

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

/// Fails if a list of `frames` frames, each with so many `categories`, is too long.
fn check_frames(frames: usize, categories: usize) -> Result<()> {
    Limit::Frames.check(frames)?;
    Limit::FrameChoices.check(frames.saturating_mul(categories))
}
