//! The test frameworks that code is written for.

use crate::{Error, Result};

/// A test framework that refam writes code for.
///
/// ```
/// use refam::formats::Framework;
///
/// assert_eq!("JUnit5".parse::<Framework>()?, Framework::Junit);
/// # Ok::<(), refam::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Framework {
    /// JUnit 5, in Java.
    Junit,
    /// pytest, in Python.
    Pytest,
    /// Rust's `#[test]`.
    Rust,
    /// A feature file for Cucumber and its kin.
    Gherkin,
}

impl Framework {
    /// The framework for the programming language that the extension of `path` stands for.
    pub fn of_file(path: &std::path::Path) -> Option<Self> {
        match path.extension()?.to_str()? {
            "java" => Some(Self::Junit),
            "py" => Some(Self::Pytest),
            "rs" => Some(Self::Rust),
            _ => None,
        }
    }
}

impl std::str::FromStr for Framework {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match &*name.to_lowercase() {
            "junit" | "junit5" | "java" => Ok(Self::Junit),
            "pytest" | "python" => Ok(Self::Pytest),
            "rust" => Ok(Self::Rust),
            "gherkin" | "cucumber" => Ok(Self::Gherkin),
            _ => Err(Error::input("expected junit, pytest, rust or gherkin")),
        }
    }
}

impl std::fmt::Display for Framework {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(match self {
            Self::Junit => "junit",
            Self::Pytest => "pytest",
            Self::Rust => "rust",
            Self::Gherkin => "gherkin",
        })
    }
}
