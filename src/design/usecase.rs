//! Use cases as analysts write them: a heading, a main flow, and the flows that leave it.

use super::Guard;
use super::activity::Marks;
use crate::features::Expr;
use crate::{Error, Location};

/// What a requirement says of itself, whether it is a text or a diagram.
#[derive(Clone, Debug)]
pub(crate) struct Heading {
    pub name: String,
    pub id: Option<String>,
    /// What tells it from others of the same name in a modelling tool's file.
    pub qualified_name: Option<String>,
    /// Whether it is from a modelling tool, where a flow may call itself, as UML lets activities do.
    pub may_recur: bool,
    /// The subsystems around it, outermost first.
    pub package: Vec<String>,
    pub description: Vec<String>,
    pub actors: Vec<String>,
    pub priority: Option<String>,
    /// Cow_Suite's weight, from 1 to 9.
    pub weight: Option<u8>,
    /// The products that have it.
    pub scope: Expr,
    pub trigger: Vec<String>,
    pub preconditions: Vec<String>,
    pub postconditions: Vec<String>,
    /// What holds after a flow that fails.
    pub failure_conditions: Vec<String>,
    pub location: Location,
}

#[derive(Clone, Debug)]
pub(crate) struct UseCase {
    pub heading: Heading,
    pub main: Vec<Step>,
    pub flows: Vec<Flow>,
    /// The use cases that an `Includes` line names. Steps may include more.
    pub includes: Vec<(String, Location)>,
    pub extends: Vec<Extension>,
    /// The names of the sequence diagrams that show its flows.
    pub diagrams: Vec<(String, Location)>,
    /// The features of its `Scope` variation point, of which a product has one.
    pub variants: Vec<String>,
}

#[derive(Clone, Debug)]
pub(crate) struct Step {
    /// What flows call it, such as `3` or `3a1`.
    pub label: String,
    pub text: String,
    pub marks: Marks,
    /// What the step is in certain products. The first that fits is taken.
    pub variants: Vec<(Expr, String)>,
    pub location: Location,
}

/// An alternative or exception flow.
#[derive(Clone, Debug)]
pub(crate) struct Flow {
    /// When it is taken, in words.
    pub condition: String,
    pub guard: Guard,
    pub marks: Marks,
    /// The labels of the steps at which it may start.
    pub at: Vec<String>,
    pub place: Place,
    pub steps: Vec<Step>,
    pub end: FlowEnd,
    pub location: Location,
}

/// Where a flow starts, seen from its step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Place {
    Instead,
    Before,
    After,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum FlowEnd {
    /// It goes on with the first step that it has neither followed nor replaced.
    Rejoin,
    Resume(String, Location),
    Success,
    Failure,
}

/// A use case's claim that it extends another.
#[derive(Clone, Debug)]
pub(crate) struct Extension {
    pub base: String,
    /// The base's step. Without one, the extension follows the last.
    pub at: Option<(Place, String)>,
    pub condition: String,
    pub marks: Marks,
    pub location: Location,
}

/// The error for use cases of which each always includes the next, and the last the first.
pub(crate) fn inclusion_cycle(names: &[&str]) -> Error {
    let cycle = Vec::from_iter(names.iter().chain(names.first()).map(|name| format!("`{name}`")));
    Error::input(format!("these include each other in a cycle: {}", cycle.join(" -> ")))
        .with_help("remove one inclusion, or move it to an alternative flow; to repeat steps, end a flow with `Resume at step N`")
}

impl Heading {
    pub fn new(name: impl Into<String>, location: Location) -> Self {
        Self {
            name: name.into(),
            id: None,
            qualified_name: None,
            may_recur: false,
            package: Vec::new(),
            description: Vec::new(),
            actors: Vec::new(),
            priority: None,
            weight: None,
            scope: Expr::True,
            trigger: Vec::new(),
            preconditions: Vec::new(),
            postconditions: Vec::new(),
            failure_conditions: Vec::new(),
            location,
        }
    }

    /// What tests are traced to: its id, or else its name.
    pub fn key(&self) -> &str {
        self.id.as_ref().or(self.qualified_name.as_ref()).unwrap_or(&self.name)
    }
}

impl UseCase {
    pub fn new(heading: Heading) -> Self {
        Self {
            heading,
            main: Vec::new(),
            flows: Vec::new(),
            includes: Vec::new(),
            extends: Vec::new(),
            diagrams: Vec::new(),
            variants: Vec::new(),
        }
    }

    pub fn steps(&self) -> impl Iterator<Item = &Step> {
        self.main.iter().chain(self.flows.iter().flat_map(|flow| &flow.steps))
    }

    /// The name or id of each use case that this one includes, and where it says so.
    pub fn included(&self) -> impl Iterator<Item = (&str, &Location)> {
        let called = self.steps().filter_map(|step| Some((step.marks.include.as_deref()?, &step.location)));
        called.chain(self.includes.iter().map(|(name, location)| (name.as_str(), location)))
    }
}
