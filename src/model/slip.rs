//! What is valid in a model, and most likely not what its author meant.

use crate::{Location, Warning};

/// A likely slip. See [`Model::slips`](super::Model::slips).
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Slip {
    /// The first transition with the action, or the line that declares the variable.
    #[serde(flatten)]
    pub location: Location,
    /// What is amiss.
    #[serde(flatten)]
    pub kind: SlipKind,
    /// The action or the variable.
    pub name: String,
    /// What is amiss, in words.
    pub message: String,
    /// What to do about it.
    pub suggestion: String,
}

/// The kinds of [`Slip`].
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
#[non_exhaustive]
pub enum SlipKind {
    /// One component listens to an action that no other has, and that is spelt almost like one that others have.
    MisspeltAction {
        /// The action that the others have.
        meant: String,
    },
    /// Nothing reads a variable, but perhaps for its own updates.
    UnreadVariable,
}

impl Slip {
    /// The slip with its suggestion, as a warning.
    pub fn warning(&self) -> Warning {
        Warning::new(format!("{}; {}", self.message, self.suggestion)).at(self.location.clone())
    }
}
