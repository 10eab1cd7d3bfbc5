//! A run that breaks a property.

use std::fmt;

use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};

use super::engine::Witness;
use crate::features::Product;
use crate::model::property::Formula;
use crate::model::run::Path;
use crate::model::{Action, Property, Run, StateGraph, StateId};
use crate::text::{counted, cut_short};

/// A counterexample to a property: a product, and a run of it. Its `Display` explains it to people.
///
/// Each was confirmed by evaluating the formula on that run, with code that shares nothing with the search.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Violation {
    /// The name of the property.
    pub property: String,
    /// The product.
    pub product: Product,
    /// For an invariant, and for what is `possibly` so, it leads to where the condition fails. Any other goes on for
    /// ever. If it then stays in a state with no step, its `loop_start` is the number of its steps.
    pub run: Run,
    /// After how many steps the property is broken whatever follows, if there is such a point. That may be in
    /// the second round of the loop.
    pub broken_after: Option<usize>,
    /// Whether it has no loop, and the product surely has no shorter one.
    pub is_shortest: bool,
    /// What it was confirmed on, which pictures draw: the part of the product's graph around the run.
    pub(crate) graph: StateGraph,
    pub(crate) path: Path,
    misses_a_possibility: bool,
}

impl Violation {
    pub(super) fn new(
        property: &Property,
        product: Product,
        witness: Witness,
        broken_after: Option<usize>,
    ) -> Self {
        let Witness { explorer, path, is_shortest } = witness;
        let graph = explorer.into_part();
        let (run, misses_a_possibility) =
            (Run::new(&graph, &path), asks_for_a_possibility(&property.formula, true));
        Self {
            property: property.name.clone(),
            product,
            run,
            broken_after,
            is_shortest,
            graph,
            path,
            misses_a_possibility,
        }
    }

    /// The visible actions of its run, with one round of its loop.
    pub fn trace(&self) -> Vec<Action> {
        self.trace_of(self.run.steps.len())
    }

    /// The visible actions up to [`Violation::broken_after`].
    pub fn finite_trace(&self) -> Option<Vec<Action>> {
        self.broken_after.map(|length| self.trace_of(length))
    }

    fn trace_of(&self, length: usize) -> Vec<Action> {
        let again = &self.run.steps[self.run.loop_start.unwrap_or(self.run.steps.len())..];
        let steps = self.run.steps.iter().chain(again).take(length);
        steps.filter(|step| !step.is_hidden()).map(|step| step.observed.clone()).collect()
    }

    /// Whether the run ends in a state with no step, and stays there.
    pub fn stops(&self) -> bool {
        self.run.loop_start == Some(self.run.steps.len())
    }

    pub(crate) fn end(&self) -> StateId {
        self.path.end()
    }

    /// What it is a counterexample for.
    pub(crate) fn heading(&self) -> String {
        let product = if self.product.is_plain() {
            String::new()
        } else {
            format!(" for the product {}", self.product)
        };
        format!("Counterexample to {}{product}", super::answer::title(&self.property))
    }

    /// What the run shows, in a line.
    pub(crate) fn story(&self) -> String {
        let place = match self.broken_after {
            Some(0) => "at the start".into(),
            length => format!("after {}", counted(length.unwrap_or_default(), "step")),
        };
        let shorter = if self.is_shortest { "" } else { " (there may be a shorter way)" };
        match (self.run.loop_start, self.broken_after) {
            (None, _) if self.misses_a_possibility => {
                format!("{place}{shorter}, what should be possible cannot happen")
            }
            (None, _) => format!("it fails {place}{shorter}"),
            (Some(_), Some(length)) if length < self.run.steps.len() || !self.stops() => {
                format!("it fails {place}, whatever follows")
            }
            (Some(_), _) if self.stops() => {
                let is_final = self.product.satisfies(&self.graph.final_when(self.end()));
                let end = if is_final { "ends in a final state" } else { "ends in a deadlock" };
                format!("it fails on this run, which {end} and stays there")
            }
            (Some(_), _) => "it fails on this run, which goes on for ever".into(),
        }
    }
}

impl fmt::Display for Violation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:\n  {}", self.heading(), self.story())?;
        let mut run = self.run.clone();
        if let Some(length) = self.broken_after.filter(|&length| length <= run.steps.len()) {
            run.steps.truncate(length);
            run.loop_start = None;
        }
        if run.steps.is_empty() {
            return write!(f, "\n  in the state {}", cut_short(&self.graph.describe(self.path.start)));
        }
        write!(f, "\n    {}", run.to_string().replace('\n', "\n    "))
    }
}

impl Serialize for Violation {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("product", &self.product)?;
        if let Some(name) = self.product.name() {
            map.serialize_entry("name", name)?;
        }
        map.serialize_entry("trace", &self.trace())?;
        self.run.serialize_entries(&mut map)?;
        map.serialize_entry("broken_after", &self.broken_after)?;
        if self.run.loop_start.is_none() {
            map.serialize_entry("shortest", &self.is_shortest)?;
        }
        map.end()
    }
}

/// Whether `formula` has the `wanted` value as soon as something is `possibly` so.
fn asks_for_a_possibility(formula: &Formula, wanted: bool) -> bool {
    let in_an_operand =
        |wanted| formula.operands().iter().any(|operand| asks_for_a_possibility(operand, wanted));
    match formula {
        Formula::Possibly(_) => wanted,
        Formula::Not(_) => in_an_operand(!wanted),
        Formula::Always(_) => in_an_operand(wanted),
        Formula::And(_) => !wanted && in_an_operand(wanted),
        Formula::Or(_) => wanted && in_an_operand(wanted),
        _ => false,
    }
}

/// The same endless run with fewer steps: its loop is not repeated, and starts as early as it can.
pub(super) fn tightened(mut path: Path) -> Path {
    let Some(mut first) = path.loop_start.filter(|&first| first < path.steps.len()) else { return path };
    let cycle = &path.steps[first..];
    let is_period = |&length: &usize| {
        cycle.len().is_multiple_of(length) && cycle[length..] == cycle[..cycle.len() - length]
    };
    let period = (1..cycle.len()).find(is_period).unwrap_or(cycle.len());
    path.steps.truncate(first + period);
    while first > 0 && path.steps.last() == Some(&path.steps[first - 1]) {
        path.steps.pop();
        first -= 1;
    }
    Path { loop_start: Some(first), ..path }
}
