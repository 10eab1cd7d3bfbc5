//! The transitions that a user wrote, where they are not those of the state graph.

use std::sync::Arc;

use hashbrown::HashMap;

use super::compose::WrittenSteps;
use super::{Model, OriginId};
use crate::Location;
use crate::features::Expr;

/// A transition as it was written.
#[derive(Clone, Debug)]
pub(crate) struct Written {
    pub source: String,
    pub action: String,
    pub target: String,
    pub guard: Expr,
    /// The rest of a diagram's guard, which is not evaluated.
    pub guard_text: Option<String>,
    /// The output that answers its input, in a model that writes the two apart.
    pub reply: Option<String>,
    /// What it asks of the data, such as `when n > 0` or `else`.
    pub condition: Option<String>,
    /// Such as `n = n - 1`.
    pub updates: Vec<String>,
    /// The features that its condition, its updates and its arguments name.
    pub features: Vec<Arc<str>>,
    /// Whether its `when` names one, so that it may be there for only some products, as with a guard.
    pub condition_names_features: bool,
    /// What its `when` or its `else` asks of the product, whatever the data.
    pub implied_guard: Expr,
    /// The products that have its component.
    pub presence: Expr,
    pub requirements: Vec<String>,
    /// How often a random walk should take it, as a probability.
    pub weight: Option<f64>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Outline {
    pub state_count: usize,
    /// By their origins.
    pub transitions: Vec<Written>,
    pub locations: Vec<Location>,
    /// For each origin, its component and the state of that component which it leaves.
    pub sources: Vec<Option<(usize, usize)>>,
    pub written_steps: WrittenSteps,
    /// Those of a model with data that was explored to become a component. Its steps do not show where a line
    /// that names them could be met.
    pub features_in_every_footprint: Vec<Arc<str>>,
    /// What a test should verify in each state of the first component.
    pub checks: Vec<Option<String>>,
    /// By a state of the first component and a written transition: the state that it jumps to first.
    pub landings: HashMap<(usize, OriginId), usize>,
}

impl Written {
    pub fn new(source: &str, action: &str, target: &str) -> Self {
        let [source, action, target] = [source, action, target].map(String::from);
        let (guard, presence) = (Expr::True, Expr::True);
        Self {
            source,
            action,
            target,
            guard,
            guard_text: None,
            reply: None,
            condition: None,
            updates: Vec::new(),
            features: Vec::new(),
            condition_names_features: false,
            implied_guard: Expr::True,
            presence,
            requirements: Vec::new(),
            weight: None,
        }
    }

    /// The products that have it, as far as its text tells.
    pub fn modal_guard(&self) -> Expr {
        self.presence.clone() & self.guard.clone() & self.implied_guard.clone()
    }

    /// The features that it names anywhere, and those on which its component depends.
    pub fn all_features(&self) -> impl Iterator<Item = &Arc<str>> {
        self.presence.features().chain(self.guard.features()).chain(&self.features)
    }

    /// As `.fam` would write it.
    pub fn show(&self) -> String {
        format!("{} -> {} : {}", self.source, self.target, self.guarded_label())
    }

    /// The same with its condition.
    pub fn show_with_condition(&self) -> String {
        format!("{} -> {} : {}", self.source, self.target, self.label())
    }

    /// Its action and its reply, with its guard.
    fn guarded_label(&self) -> String {
        let mut parts = vec![self.action.clone()];
        parts.extend(self.reply.iter().map(|reply| format!("/ {reply}")));
        parts.extend((self.guard != Expr::True).then(|| format!("[{}]", self.guard)));
        parts.extend(self.guard_text.iter().map(|text| format!("[{text}]")));
        parts.join(" ")
    }

    /// What follows the colon, up to its updates, such as `siren? [Alarm] when disturbed`.
    pub fn label(&self) -> String {
        let condition = self.condition.as_ref().map_or(String::new(), |condition| format!(" {condition}"));
        self.guarded_label() + &condition
    }
}

impl Outline {
    pub fn new(state_count: usize, written: impl IntoIterator<Item = (Location, Written)>) -> Self {
        let (locations, transitions) = written.into_iter().unzip();
        Self { state_count, transitions, locations, ..Self::default() }
    }
}

impl Model {
    /// Whether a test checks each vertex that it comes to, as one of a GraphWalker model does.
    pub(crate) fn checks_vertices(&self) -> bool {
        self.outline.as_ref().is_some_and(|outline| !outline.checks.is_empty())
    }

    /// The features that a test's footprint may have, although no step that it meets names them.
    pub(crate) fn features_beyond_steps(&self) -> Vec<&Arc<str>> {
        let Some(outline) = &self.outline else { return Vec::new() };
        let written = outline.transitions.iter().filter(|_| self.has_written_steps());
        written.flat_map(Written::all_features).chain(&outline.features_in_every_footprint).collect()
    }

    /// How a transition was written, if the model has an outline.
    pub(crate) fn written(&self, origin: OriginId) -> Option<&Written> {
        self.outline.as_ref().map(|outline| &outline.transitions[origin.index()])
    }
}
