//! The fault model: small changes to one transition as the user wrote it.
//!
//! A flat model can have millions of wrong targets. So the faults of a transition are numbered and not
//! listed, and a faulty model is never built: an [`super::Explorer`] works out its steps where asked.

use std::fmt;

use super::commands::{Event, Slot};
use super::outline::Written;
use super::{
    ActionId, ActionKind, Explorer, GuardId, OriginId, StateGraph, StateId, Transition, TransitionId,
};
use crate::features::Expr;
use crate::{Limits, Result};

/// The ways in which a system can get one transition of its model wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum FaultKind {
    /// It is not there: a plain action is refused, an output never comes, an input is ignored.
    Missing,
    /// It gives another of the model's outputs, or another value of an argument.
    Output,
    /// It leads to another state of its component.
    Target,
    /// An update is dropped, or one variable ends at the next value of its range.
    Value,
    /// It is also there where its guard, or one conjunct of its `when`, is false.
    Guard,
}

/// What a fault does to its transition. States, outputs and variables are numbered by the model's
/// [`Mutations`], and updates, arguments and conjuncts in the order in which they were written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Change {
    Missing,
    /// It is missing, so that an `else` applies in its place.
    LeftToElse,
    Target(u32),
    /// A transition of a state diagram can have several outputs, of which this is the `nth`.
    Output {
        nth: u32,
        other: u32,
    },
    FixedArgument {
        nth: u32,
        value: i64,
    },
    NextArgument {
        nth: u32,
    },
    DroppedUpdate(u32),
    NextValue(u32),
    Unguarded,
    DroppedConjunct(u32),
}

impl Change {
    pub fn kind(self) -> FaultKind {
        match self {
            Self::Missing | Self::LeftToElse => FaultKind::Missing,
            Self::Target(_) => FaultKind::Target,
            Self::Output { .. } | Self::FixedArgument { .. } | Self::NextArgument { .. } => FaultKind::Output,
            Self::DroppedUpdate(_) | Self::NextValue(_) => FaultKind::Value,
            Self::Unguarded | Self::DroppedConjunct(_) => FaultKind::Guard,
        }
    }

    /// Whether it can add a step in a state where the transition has none. A changed output, or an `else`, may
    /// find the listeners ready that held up the right one.
    pub fn can_add_steps(self) -> bool {
        self == Self::LeftToElse || matches!(self.kind(), FaultKind::Guard | FaultKind::Output)
    }
}

/// One change to one written transition.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Fault {
    pub origin: OriginId,
    pub change: Change,
}

/// The numbers below `count`, without the `right` one.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Others {
    pub count: usize,
    pub right: usize,
}

impl Others {
    fn len(self) -> usize {
        self.count.saturating_sub(1)
    }

    fn get(self, at: usize) -> u32 {
        (at + usize::from(at >= self.right)) as u32
    }
}

/// All changes to one transition. Wrong targets and outputs are given as ranges where they can be many.
#[derive(Clone, Debug, Default)]
pub(crate) struct Changes {
    pub listed: Vec<Change>,
    pub outputs: Others,
    pub targets: Others,
}

impl Changes {
    pub fn len(&self) -> usize {
        self.before_targets() + self.targets.len()
    }

    /// How many changes come before the range of wrong targets.
    pub fn before_targets(&self) -> usize {
        self.listed.len() + self.outputs.len()
    }

    #[inline]
    pub fn get(&self, at: usize) -> Change {
        if at >= self.before_targets() {
            Change::Target(self.targets.get(at - self.before_targets()))
        } else if at >= self.listed.len() {
            Change::Output { nth: 0, other: self.outputs.get(at - self.listed.len()) }
        } else {
            self.listed[at]
        }
    }
}

/// The faults of one kind of model.
pub(crate) trait Mutations {
    fn changes(&self, origin: OriginId) -> Changes;

    /// The name of what `fault` leads to, gives instead, drops or leaves wrong.
    fn name_of_part(&self, fault: Fault) -> String;

    /// The written transitions that a fault could give a step from `state`, beyond the steps that it has.
    fn waiting(&self, _state: &[u64]) -> Vec<OriginId> {
        Vec::new()
    }

    /// The same faults as changes to the model's commands, if they can be given in that form.
    fn as_commands(&self) -> Option<&dyn FaultyCommands> {
        None
    }
}

/// The faults of a model that has [commands](super::commands).
pub(crate) trait FaultyCommands {
    /// What `fault` does to the events of the commands with these `slots`. `None` if the slots cannot hold its states.
    fn changed_events(&self, fault: Fault, slots: &[Slot], limits: &Limits) -> Result<Option<ChangedEvents>>;

    /// The value of each slot in `state`, if they can be told from it.
    fn slot_values(&self, state: &[u64]) -> Option<Vec<i64>>;
}

/// How the events of a faulty model differ from the right ones, before the user hides anything.
#[derive(Default)]
pub(crate) struct ChangedEvents {
    pub removed: Vec<Event>,
    pub added: Vec<Event>,
}

/// A fault in words, as in "`s -> t : a` could be missing unnoticed".
pub(crate) struct FaultInWords<'a> {
    pub change: Change,
    pub written: &'a Written,
    /// As [`Mutations::name_of_part`] gives it.
    pub part: String,
}

impl fmt::Display for FaultInWords<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Written { source, target, action, reply, guard, .. }, part) = (self.written, &self.part);
        // A diagram's arrow without a label has its ends for an action.
        let transition = if *action == format!("{source}->{target}") {
            format!("`{source} -> {target}`")
        } else {
            let reply = reply.as_ref().map_or(String::new(), |reply| format!(" / {reply}"));
            format!("`{source} -> {target} : {action}{reply}`")
        };
        match self.change {
            Change::Missing | Change::LeftToElse => write!(f, "{transition} could be missing"),
            Change::Target(_) => write!(f, "{transition} could lead to `{part}`"),
            Change::Output { .. } => write!(f, "{transition} could give `{part}`"),
            Change::FixedArgument { nth, .. } => {
                write!(f, "argument {} of {transition} could always be `{part}`", nth + 1)
            }
            Change::NextArgument { nth } => {
                write!(f, "argument {} of {transition} could be one too high", nth + 1)
            }
            Change::DroppedUpdate(_) => write!(f, "`{part}` could be dropped"),
            Change::NextValue(_) => write!(f, "{transition} could leave `{part}` at its next value"),
            Change::Unguarded => write!(f, "{transition} could ignore its guard `{guard}`"),
            Change::DroppedConjunct(_) => write!(f, "{transition} could ignore `{part}`"),
        }?;
        f.write_str(" unnoticed")
    }
}

impl<'m> Explorer<'m> {
    /// The faults of the model. It must be flat, or have a list of written transitions.
    pub(crate) fn mutations(&self) -> Box<dyn Mutations + 'm> {
        match self.description().and_then(|description| description.mutations()) {
            Some(mutations) => mutations,
            None => Box::new(FlatMutations::new(self.graph().clone())),
        }
    }
}

/// The faults of a model that lists its transitions. States are numbered as in its graph, and outputs in the
/// order of its actions.
struct FlatMutations {
    graph: StateGraph,
    outputs: Vec<ActionId>,
    /// The states in which no output is due come first.
    resting_states: usize,
    /// By origin, if transitions were written with their outputs: the last step that each has.
    last_steps: Vec<Option<TransitionId>>,
}

impl FlatMutations {
    fn new(graph: StateGraph) -> Self {
        let mut last_steps = Vec::new();
        if graph.model().outline.is_some() {
            last_steps.resize(graph.origin_count(), None);
            for step in graph.transitions().filter(|step| !graph.owes_output(step.target)) {
                for origin in graph.origins(step.id) {
                    last_steps[origin.index()] = Some(step.id);
                }
            }
        }
        let resting_states = graph.states().take_while(|&state| !graph.owes_output(state)).count();
        Self { outputs: graph.outputs(), resting_states, last_steps, graph }
    }
}

impl Mutations for FlatMutations {
    fn changes(&self, origin: OriginId) -> Changes {
        let last = self.last_steps.get(origin.index()).copied().unwrap_or(Some(TransitionId(origin.0)));
        let Some(last) = last.map(|id| self.graph.transition(id)) else { return Changes::default() };
        let is_guarded = match self.graph.model().written(origin) {
            Some(written) => written.guard != Expr::True,
            None => last.guard != GuardId::TRUE,
        };
        let mut changes = Changes::default();
        if is_guarded {
            changes.listed.push(Change::Unguarded);
        }
        changes.listed.push(Change::Missing);
        if let Ok(right) = self.outputs.binary_search(&last.action) {
            changes.outputs = Others { count: self.outputs.len(), right };
        }
        changes.targets = Others { count: self.resting_states, right: last.target.index() };
        changes
    }

    fn name_of_part(&self, fault: Fault) -> String {
        match fault.change {
            Change::Target(state) => self.graph.describe(StateId(state)).into(),
            Change::Output { other, .. } => self.graph.action(self.outputs[other as usize]).label().into(),
            _ => String::new(),
        }
    }
}

impl StateGraph {
    /// The outputs among its actions, in order.
    pub(super) fn outputs(&self) -> Vec<ActionId> {
        let actions = (0..self.actions().len()).map(ActionId::new);
        actions.filter(|&action| self.action(action).kind() == ActionKind::Output).collect()
    }

    /// What `fault` makes of a `step` of a flat model that has these `outputs`.
    pub(super) fn mutated(&self, step: Transition, fault: Fault, outputs: &[ActionId]) -> Option<Transition> {
        debug_assert!(self.model.is_flat());
        if self.origins(step.id).all(|origin| origin != fault.origin) {
            return Some(step);
        }
        let is_last = !self.owes_output(step.target);
        match fault.change {
            Change::Missing => None,
            Change::Unguarded => Some(Transition { guard: GuardId::TRUE, ..step }),
            Change::Target(state) if is_last => Some(Transition { target: StateId(state), ..step }),
            Change::Output { other, .. } if is_last => {
                Some(Transition { action: outputs[other as usize], ..step })
            }
            _ => Some(step),
        }
    }
}
