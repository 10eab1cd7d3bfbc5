//! Tests with oracles from sequence diagrams (Reales, Polo and Pérez Lamancha, 2009).
//!
//! The line's template has a call for each message that enters one lifeline (figure 3). A product's
//! template follows from it (figure 4), and its tests from combining the test values.

mod answer;
mod build;
mod cases;
mod framework;
mod groups;
mod oracles;
mod show;

use std::sync::Arc;

pub use answer::TemplateOverview;
pub(crate) use cases::Case;
pub use cases::Combination;
pub use framework::Framework;
pub(crate) use groups::Group;
pub(crate) use oracles::{Conventions, Oracles, Value};

use super::Guard;
use super::interaction::{Fragment, Operand, Step};
use crate::distinct::once_each;
use crate::features::{Expr, FeatureModel, Product};
use crate::{Location, Warning};

/// The calls that a sequence diagram makes on one lifeline, each with its test values and its oracle.
///
/// ```
/// use refam::formats::{Framework, Reader};
///
/// let line = Reader::new().template("models/board-games/piece-movement.puml", "Game", Some(Framework::Junit))?;
/// let chess = line.for_product(&line.features().product(["BoardGame", "Chess"])?);
/// let calls = chess.calls().map(|call| (call.operation(), call.conditions().len()));
/// assert!(calls.eq([("move", 6), ("takePiece", 6)]));
/// # Ok::<(), refam::Error>(())
/// ```
#[derive(Clone, Debug, serde::Serialize)]
pub struct Template {
    #[serde(rename = "diagram")]
    pub(crate) name: String,
    #[serde(flatten)]
    pub(crate) location: Location,
    pub(crate) lifeline: String,
    pub(crate) class: String,
    /// Makes the object under test. Its operation is the class.
    pub(crate) builder: Call,
    pub(crate) calls: Vec<Call>,
    #[serde(skip)]
    pub(crate) conventions: Arc<Conventions>,
    /// Each `operation(argument)` that has values, from which a slip gets its suggestion.
    #[serde(skip)]
    valued: Arc<[String]>,
    /// The order of the calls, by their events.
    #[serde(skip)]
    flow: Vec<Step>,
    #[serde(skip)]
    features: Arc<FeatureModel>,
    #[serde(skip)]
    pub(crate) warnings: Vec<Warning>,
}

/// One message to the object under test.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Call {
    /// Its position in the line's template.
    #[serde(skip)]
    event: usize,
    pub(crate) operation: String,
    /// The message's label.
    pub(crate) message: String,
    #[serde(flatten)]
    pub(crate) location: Location,
    /// The products in which it can occur.
    pub(crate) when: Expr,
    pub(crate) alternative: bool,
    pub(crate) arguments: Vec<Argument>,
    pub(crate) state: Option<String>,
    pub(crate) conditions: Vec<Guarded<String>>,
}

#[derive(Clone, Debug, serde::Serialize)]
pub(crate) struct Argument {
    pub name: String,
    pub values: Vec<Guarded<Value>>,
}

/// A condition or a test value, and the products that have it.
#[derive(Clone, Debug, serde::Serialize)]
pub(crate) struct Guarded<T> {
    #[serde(rename = "value")]
    pub item: T,
    pub when: Expr,
    #[serde(flatten)]
    pub location: Location,
}

impl Call {
    /// The name of the operation that is called.
    pub fn operation(&self) -> &str {
        &self.operation
    }

    /// The conditions that must hold afterwards, as the user wrote them.
    pub fn conditions(&self) -> impl ExactSizeIterator<Item = &str> {
        self.conditions.iter().map(|condition| condition.item.as_str())
    }

    fn for_product(&self, product: &Product) -> Self {
        fn settle<T>(items: &mut Vec<Guarded<T>>, product: &Product) {
            items.retain(|item| product.satisfies(&item.when));
            for item in items.iter_mut() {
                item.when = Expr::True;
            }
        }
        let mut call = Self { when: Expr::True, alternative: false, ..self.clone() };
        settle(&mut call.conditions, product);
        for argument in call.arguments.iter_mut() {
            settle(&mut argument.values, product);
        }
        call
    }
}

impl Template {
    /// The calls, in the order of the diagram. The one that makes the object is not among them.
    pub fn calls(&self) -> impl ExactSizeIterator<Item = &Call> {
        self.calls.iter()
    }

    /// The feature model of the line.
    pub fn features(&self) -> &FeatureModel {
        &self.features
    }

    /// What the user should know about the diagram and its oracles.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    /// The template of one product: an optional call, condition or test value stays only if its
    /// guard holds, and an alternative call always stays.
    #[must_use]
    pub fn for_product(&self, product: &Product) -> Self {
        let calls = self.calls.iter().filter(|call| product.satisfies(&call.when));
        Self {
            builder: self.builder.for_product(product),
            calls: calls.map(|call| call.for_product(product)).collect(),
            flow: settled(&self.flow, product),
            ..self.clone()
        }
    }

    pub(crate) fn builder_and_calls(&self) -> impl Iterator<Item = &Call> {
        [&self.builder].into_iter().chain(&self.calls)
    }

    /// Every condition on products that the template depends on, once.
    pub(crate) fn guards(&self) -> Vec<&Expr> {
        let mut guards = Vec::new();
        let mut pending = vec![&self.flow];
        while let Some(steps) = pending.pop() {
            for step in steps {
                let Step::Fragment(fragment) = step else { continue };
                for Operand { guard, steps } in &fragment.operands {
                    guards.extend([&guard.possible, &guard.certain]);
                    pending.push(steps);
                }
            }
        }
        guards.extend(
            self.builder_and_calls().flat_map(|call| &call.conditions).map(|condition| &condition.when),
        );
        let arguments = self.builder_and_calls().flat_map(|call| &call.arguments);
        guards.extend(arguments.flat_map(|argument| &argument.values).map(|value| &value.when));
        once_each(guards).filter(|guard| guard.features().next().is_some()).collect()
    }
}

/// `steps` with the feature part of each guard evaluated.
fn settled(steps: &[Step], product: &Product) -> Vec<Step> {
    let value = |condition| if product.satisfies(condition) { Expr::True } else { Expr::False };
    let mut copy = Vec::new();
    for step in steps {
        let Step::Fragment(Fragment { operator, operands, location }) = step else {
            copy.push(step.clone());
            continue;
        };
        let operands = operands.iter().map(|Operand { guard, steps }| Operand {
            guard: Guard {
                possible: value(&guard.possible),
                certain: value(&guard.certain),
                text: guard.text.clone(),
            },
            steps: settled(steps, product),
        });
        copy.push(Step::Fragment(Fragment {
            operator: *operator,
            operands: operands.collect(),
            location: location.clone(),
        }));
    }
    copy
}
