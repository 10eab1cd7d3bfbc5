//! How states and transitions are stored, be they read from a file or found by exploring.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use hashbrown::HashMap;

use super::action::Alphabet;
use super::description::Description;
use super::labelled::ByAction;
use super::origins::Lines;
use super::states::StateWords;
use super::step_text::{InputOrigin, StepText};
use super::{Action, ActionId, OriginId};
use crate::features::Expr;
use crate::index::index;

index! {
    /// A state's position in its graph.
    pub StateId
}

index! {
    /// A transition's position in its graph, in the order in which they were written or found.
    pub TransitionId
}

index! {
    /// A guard's position among the distinct guards of its graph.
    pub(crate) GuardId
}

impl GuardId {
    pub const TRUE: Self = Self(0);
}

index! {
    /// A label's position in its graph.
    pub(crate) LabelId
}

/// All that transitions may have in common.
#[derive(Clone, Debug)]
pub(super) struct StoredLabel {
    pub action: ActionId,
    /// The action before any of it was hidden, if some was.
    pub unhidden: Option<Box<Action>>,
    pub guard: GuardId,
    /// Empty unless the model has an outline.
    pub origins: Box<[OriginId]>,
    pub text: Option<Box<StepText>>,
    /// As in a description's label.
    pub marks: Box<[usize]>,
}

impl StoredLabel {
    pub fn new(action: ActionId, guard: GuardId, origins: Box<[OriginId]>) -> Self {
        Self { action, unhidden: None, guard, origins, text: None, marks: Box::default() }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct StoredTransition {
    pub source: StateId,
    pub label: LabelId,
    pub target: StateId,
}

/// How people know the states, kept apart from their indices.
#[derive(Clone, Debug)]
pub(super) enum StateNames {
    /// By their indices.
    Numbered,
    Named(Vec<Box<str>>),
    Described(DescribedStates),
}

#[derive(Clone, Debug)]
pub(super) struct DescribedStates {
    pub description: Arc<dyn Description>,
    /// A last state that has no words stands for all those that no product reaches.
    pub words: StateWords,
    /// If the description repeats names: each state's name, with a number where it needs one.
    pub numbered_names: OnceLock<Vec<Box<str>>>,
}

#[derive(Clone, Debug)]
pub(super) struct Tables {
    pub initial: StateId,
    pub state_count: usize,
    pub state_names: StateNames,
    /// Of listed states, the final ones, each with the products in which it is final.
    pub finals: BTreeMap<StateId, Expr>,
    /// If transitions are listed with their outputs: the model can rest in this many states. In
    /// those after them, it owes an output.
    pub resting: Option<usize>,
    pub alphabet: Alphabet,
    /// As written. The first is `true`.
    pub guards: Vec<Expr>,
    pub guard_ids: HashMap<Expr, GuardId>,
    /// Each action here is that of some transition.
    pub labels: Vec<StoredLabel>,
    pub transitions: Vec<StoredTransition>,
    /// Empty if the model has an outline.
    pub lines: Lines,
    /// The inputs of a state diagram whose actions have taken up text.
    pub inputs_with_text: HashMap<ActionId, InputOrigin>,
    /// Whether an explorer may still add to them.
    pub is_growing: bool,
    pub by_source: OnceLock<BySource>,
    pub by_action: OnceLock<ByAction>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct BySource {
    /// For each state, where its transitions are in `order`.
    pub spans: Vec<Range<u32>>,
    /// Empty if the transitions of each state are next to each other already.
    pub order: Vec<TransitionId>,
}

/// The span of a state whose transitions are not known yet.
pub(super) const UNEXPANDED: Range<u32> = u32::MAX..u32::MAX;

impl Default for Tables {
    fn default() -> Self {
        Self {
            initial: StateId(0),
            state_count: 0,
            state_names: StateNames::Numbered,
            finals: BTreeMap::new(),
            resting: None,
            alphabet: Alphabet::default(),
            guards: vec![Expr::True],
            guard_ids: [(Expr::True, GuardId::TRUE)].into(),
            labels: Vec::new(),
            transitions: Vec::new(),
            lines: Lines::default(),
            inputs_with_text: HashMap::new(),
            is_growing: false,
            by_source: OnceLock::new(),
            by_action: OnceLock::new(),
        }
    }
}

impl Tables {
    pub fn intern_guard(&mut self, guard: Expr) -> GuardId {
        *self.guard_ids.entry(guard).or_insert_with_key(|guard| {
            self.guards.push(guard.clone());
            GuardId::new(self.guards.len() - 1)
        })
    }

    pub fn add_label(&mut self, label: StoredLabel) -> LabelId {
        self.labels.push(label);
        LabelId::new(self.labels.len() - 1)
    }

    /// The description and the words of `state`, if it was found by exploring.
    pub fn described(&self, state: StateId) -> Option<(&dyn Description, &[u64])> {
        match &self.state_names {
            StateNames::Described(states) if state.index() < states.words.len() => {
                Some((&*states.description, states.words.of(state)))
            }
            _ => None,
        }
    }

    #[inline]
    pub fn by_source(&self) -> &BySource {
        self.by_source.get_or_init(|| self.sort_by_source())
    }

    /// A counting sort, which keeps the order among the transitions of one state.
    fn sort_by_source(&self) -> BySource {
        let mut spans = vec![0..0_u32; self.state_count];
        for transition in &self.transitions {
            spans[transition.source.index()].end += 1;
        }
        let mut start = 0;
        for span in &mut spans {
            *span = start..start + span.end;
            start = span.end;
        }
        if self.transitions.is_sorted_by_key(|transition| transition.source) {
            return BySource { spans, order: Vec::new() };
        }
        let mut free = Vec::from_iter(spans.iter().map(|span| span.start as usize));
        let mut order = vec![TransitionId(0); self.transitions.len()];
        for (at, transition) in self.transitions.iter().enumerate() {
            let slot = &mut free[transition.source.index()];
            order[*slot] = TransitionId::new(at);
            *slot += 1;
        }
        BySource { spans, order }
    }
}
