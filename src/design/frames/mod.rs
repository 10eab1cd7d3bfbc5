//! Test frames: combinations of one choice from each category (Ostrand and Balcer, 1988).

mod answer;
mod combine;
mod parameters;
mod specification;

use std::sync::Arc;

pub use answer::{FrameCount, FrameList};
pub use combine::{FrameRequest, SeedRow};
pub(crate) use parameters::{Parameter, Parameters, Submodel, Value};
pub(crate) use specification::{Category, Choice, Effect, Specification};

use crate::{Limit, Limits, Location, Result, Warning};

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

/// The categories and choices, or the parameters and values, that frames are made from.
/// [`FrameSyntax::read`](crate::formats::FrameSyntax::read) reads one.
pub struct FrameDesign {
    pub(crate) file: String,
    pub(crate) notation: Notation,
    pub(crate) warnings: Vec<Warning>,
}

pub(crate) enum Notation {
    Categories(Specification),
    Parameters(Parameters),
}

impl FrameDesign {
    /// What the user should know about the file.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    /// The frames that `request` asks for.
    ///
    /// # Errors
    /// If the constraints leave no frame, a seed row has a mistake, or a limit is reached.
    pub fn frames(&self, request: &FrameRequest, limits: &Limits) -> Result<FrameList> {
        let frames = self.in_file(match &self.notation {
            Notation::Categories(specification) => specification.frames(request, limits),
            Notation::Parameters(parameters) => parameters.frames(request, limits),
        })?;
        Ok(FrameList { count: FrameCount::new(self, request, frames.frames.len().into()), frames })
    }

    /// How many frames those are. All frames of a TSL specification are counted without listing them.
    ///
    /// # Errors
    /// As [`FrameDesign::frames`].
    pub fn count(&self, request: &FrameRequest, limits: &Limits) -> Result<FrameCount> {
        match &self.notation {
            Notation::Categories(specification) if request.strength.is_none() => {
                Ok(FrameCount::new(self, request, self.in_file(specification.count(limits))?))
            }
            _ => Ok(self.frames(request, limits)?.count),
        }
    }

    fn in_file<T>(&self, result: Result<T>) -> Result<T> {
        result.map_err(|error| error.at(Location::whole(&*self.file)))
    }
}

/// Fails if a list of `frames` frames, each with so many `categories`, is too long.
fn check_frames(frames: usize, categories: usize) -> Result<()> {
    Limit::Frames.check(frames)?;
    Limit::FrameChoices.check(frames.saturating_mul(categories))
}
