//! Text that was written for another tool.

use crate::Warning;

/// The text of a file for another tool. It serialises as what is known about the text, without the text.
#[derive(Clone, Debug, Default, serde::Serialize)]
#[non_exhaustive]
pub struct Generated {
    /// The name of its format or its framework.
    pub to: String,
    /// How many tests it has, if it is code.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tests: Option<usize>,
    /// How many of them it skips as reused, if it is a suite's code.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reused: Option<usize>,
    /// The text.
    #[serde(skip)]
    pub text: String,
    /// What the user should know about it.
    #[serde(skip)]
    pub warnings: Vec<Warning>,
}

impl Generated {
    /// A `text` in the format called `to`.
    pub fn new(to: impl ToString, text: impl Into<String>) -> Self {
        Self { to: to.to_string(), text: text.into(), ..Self::default() }
    }
}
