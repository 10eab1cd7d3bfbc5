//! A run of a model as people follow it: each step under its written name, with its lines and with
//! what it changes.

mod answer;
mod path;

pub(crate) use path::{Path, Route};

use super::{Action, ActionKind, Binding, OriginId, StateGraph, Transition};
use crate::Location;
use crate::distinct::Distinct;

/// The word for observing that no output comes.
pub(crate) const QUIESCENCE: &str = "quiescence";

/// A run of one product from the start, hidden steps included. Its `Display` is a table for people.
///
/// ```
/// use refam::formats::Reader;
/// use refam::refine::{Check, Relation};
///
/// let text = "var n : 0..1 = 0 \n initial s \n s -> s : wind do n = 1 \n s -> s : ring when n == 1";
/// let clock = Reader::new().parse("clock.fam", text)?.hide(["wind"]);
/// let silent = Reader::new().parse("silent.fam", "initial s \n s -> s : tau")?;
/// let verdict = Check::new(&clock, &silent).relation(Relation::WeakTrace).run()?;
///
/// let wind = &verdict.counterexamples[0].run.as_ref().unwrap().steps[0];
/// assert!(wind.is_hidden() && wind.action.label() == "wind");
/// assert_eq!(wind.sources[0].location.to_string(), "clock.fam:3");
/// assert_eq!(wind.changes[0].to_string(), "n=1");
/// # Ok::<(), refam::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Run {
    /// Every component and variable, as it is before the first step.
    pub start: Vec<Binding>,
    /// All steps, in order.
    pub steps: Vec<RunStep>,
    /// If the run goes on for ever: the index of the step from which `steps` repeats.
    pub loop_start: Option<usize>,
    is_unfolded: bool,
}

/// One step of a [`Run`]. Where a trace has `quiescence`, so has its run, as a step that changes nothing.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RunStep {
    /// The action as it was before any of it was hidden.
    pub action: Action,
    /// What hiding has left of it: the same, `tau`, or some parts of a multi-action.
    pub observed: Action,
    /// The written transitions that take part.
    pub sources: Vec<SourceLine>,
    /// The components and variables that it changes, with their new values.
    pub changes: Vec<Binding>,
    /// In the graph that the run was made from. `None` for quiescence.
    pub(crate) transition: Option<Transition>,
}

/// A transition as it is written, and where.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct SourceLine {
    /// Its file and line.
    #[serde(flatten)]
    pub location: Location,
    /// As `.fam` would write it, up to its updates.
    pub transition: String,
    #[serde(skip)]
    pub(crate) origin: OriginId,
}

impl Run {
    pub(crate) fn new(graph: &StateGraph, path: &Path) -> Self {
        let start = with_distinct_names(graph.valuation(path.start));
        let mut current = start.clone();
        let mut step = |transition: Option<Transition>| {
            let Some(step @ Transition { id, action, target, .. }) = transition else {
                return RunStep::quiescence();
            };
            let mut changes = Vec::new();
            for (part, new) in current.iter_mut().zip(graph.valuation(target)) {
                if part.value != new.value {
                    part.value = new.value;
                    changes.push(part.clone());
                }
            }
            RunStep {
                action: graph.unhidden_action(id).clone(),
                observed: graph.action(action).clone(),
                sources: graph
                    .telling_origins(step)
                    .into_iter()
                    .map(|origin| graph.source_line(origin))
                    .collect(),
                changes,
                transition,
            }
        };
        let steps = path.steps.iter().map(|&transition| step(transition)).collect();
        Self { start, steps, loop_start: path.loop_start, is_unfolded: false }
    }

    /// Makes its `Display` show every step and every change, however many they are.
    pub fn unfold(&mut self) {
        self.is_unfolded = true;
    }

    pub(crate) fn is_unfolded(&self) -> bool {
        self.is_unfolded
    }
}

impl RunStep {
    fn quiescence() -> Self {
        let action = Action::new(QUIESCENCE);
        Self { observed: action.clone(), action, sources: Vec::new(), changes: Vec::new(), transition: None }
    }

    /// Whether it is a `tau` step, as it was written or by hiding.
    pub fn is_hidden(&self) -> bool {
        self.observed.kind() == ActionKind::Internal
    }
}

impl StateGraph {
    /// The origins of `step`, without the initial transitions that a state diagram adds to its first steps.
    pub(crate) fn telling_origins(&self, step: Transition) -> Vec<OriginId> {
        let is_first = step.source == self.initial() || self.owes_output(step.source);
        let starting = self.model.chart().filter(|_| is_first).map_or(&[][..], |chart| &chart.start);
        let own = Vec::from_iter(self.origins(step.id).filter(|origin| !starting.contains(origin)));
        if own.is_empty() { self.origins(step.id).collect() } else { own }
    }

    pub(crate) fn source_line(&self, origin: OriginId) -> SourceLine {
        let written = self.as_written(origin);
        let transition = format!("{} -> {} : {}", written.source, written.target, written.label());
        SourceLine { location: self.location(origin), transition, origin }
    }
}

/// The names are keys in JSON, so a component gets a number if a variable has its name.
fn with_distinct_names(mut parts: Vec<Binding>) -> Vec<Binding> {
    let mut taken = Distinct::default();
    for part in parts.iter_mut().rev() {
        part.name = taken.name(std::mem::take(&mut part.name));
    }
    parts
}
