//! Activity 12: the plan, with its test cases and procedures.

use std::sync::Arc;

use serde::Serialize;

use super::answer::DesignSize;
use super::{CategoryKind, Node, NodeKind, Strategy};
use crate::features::Expr;
use crate::{Location, Warning};

/// A weighted test plan. It serialises with its trees and procedures, and its alternate form, `{:#}`,
/// shows the trees too.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Budget {
    pub(super) design: DesignSize,
    #[serde(skip)]
    pub(super) strategy: Strategy,
    /// Whether one tree was asked for by its name.
    #[serde(skip)]
    pub(super) is_one_tree: bool,
    /// The integration stage, from 1.
    pub stage: usize,
    /// The deepest stage of the trees.
    pub last_stage: usize,
    /// The number of tests, which the leaves' shares add up to.
    pub tests: usize,
    /// The sum of the weights of the leaves that get a test, from 0 to 1.
    pub coverage: f64,
    /// The leaves of the stage. One that is reused is listed once.
    pub leaves: Vec<Leaf>,
    /// The weighted trees in preorder, cut at the stage.
    pub(crate) nodes: Vec<Node>,
    /// The roots of all main trees.
    pub(crate) main_trees: Vec<Mention>,
    /// The roots of the design trees that have a diagram.
    pub(crate) design_trees: Vec<Mention>,
    /// Actors and use cases with no link, and diagrams that belong to no use case.
    pub(crate) unlinked: Vec<Mention>,
    /// What drops out of the trees, since no product in scope has it.
    pub(crate) out_of_scope: Vec<Mention>,
    /// What the user should know about the plan.
    #[serde(skip)]
    pub warnings: Vec<Warning>,
}

/// An element of the design.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Mention {
    pub name: String,
    pub kind: NodeKind,
    /// Where it is declared.
    #[serde(flatten)]
    pub location: Location,
}

/// A diagram, or a use case or package that has none in this stage.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Leaf {
    /// What it stands for.
    #[serde(flatten)]
    pub(crate) element: Mention,
    /// The name of its first parent.
    pub(crate) parent: Option<String>,
    /// Its final weight, with those of its copies.
    pub weight: f64,
    /// Its number of tests.
    pub share: usize,
    /// How many procedures a diagram has at most.
    pub capacity: Option<usize>,
    /// The products that have it, among those in scope.
    pub when: Expr,
    /// What the alternative variation points of its use case stand for, and in which products.
    pub(crate) variants: Vec<(Expr, String)>,
    /// A diagram's test cases, also those that get no procedure.
    pub(crate) cases: Vec<TestCase>,
}

/// A message sequence, or one of its subcases.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct TestCase {
    /// The number of the message sequence in its diagram, from 1.
    pub sequence: usize,
    /// The number of the subcase, if the sequence has several.
    pub subcase: Option<usize>,
    /// The test unit that the first message enters.
    pub unit: Option<String>,
    /// What must hold of the data for these messages to be sent.
    pub conditions: Vec<String>,
    /// The messages, replies included.
    pub messages: Vec<Exchange>,
    /// Its part of the diagram's share.
    pub procedures: Vec<Procedure>,
}

/// A message of a test case.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Exchange {
    /// The sender, unless it is the diagram's edge.
    pub from: Option<String>,
    /// The receiver, unless it is the diagram's edge.
    pub to: Option<String>,
    pub message: String,
    pub reply: bool,
    /// The line on which it is drawn.
    pub line: Option<usize>,
}

/// A test case with one choice for each of its categories.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Procedure {
    /// Its number in the plan, from 1.
    pub number: usize,
    /// The products in which it can be run, among those in scope.
    pub when: Expr,
    /// `single` or `error`, if it is there for one choice that is marked so.
    pub marking: Option<&'static str>,
    /// The choices. A marked procedure has only its own, and leaves the others to the tester.
    pub choices: Vec<Chosen>,
}

/// The choice for one category.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Chosen {
    /// `Unit.operation()` or `Unit.setting`.
    pub category: Arc<str>,
    /// Which of those two it is.
    pub kind: CategoryKind,
    /// The choice, or `<n/a>` if the selectors leave none.
    pub choice: Arc<str>,
}

impl Leaf {
    /// The name of the diagram, the use case or the package.
    pub fn name(&self) -> &str {
        &self.element.name
    }

    /// Its name, with that of its use case if it is a diagram.
    pub(crate) fn title(&self) -> String {
        let name = &self.element.name;
        match self.parent.as_ref().filter(|parent| self.capacity.is_some() && !name.starts_with(*parent)) {
            Some(parent) => format!("{parent} > {name}"),
            None => name.clone(),
        }
    }

    /// Its procedures, each with its test case.
    pub(crate) fn procedures(&self) -> impl Iterator<Item = (&TestCase, &Procedure)> {
        self.cases.iter().flat_map(|case| case.procedures.iter().map(move |procedure| (case, procedure)))
    }
}
