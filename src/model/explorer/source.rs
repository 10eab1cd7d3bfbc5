//! Taking the steps of one state from a description, and storing them.

use std::sync::OnceLock;

use hashbrown::HashSet;

use crate::model::description::{Label, Steps, Successors, Target};
use crate::model::fault::Fault;
use crate::model::hide::Hiding;
use crate::model::states::{StateIndex, StateWords};
use crate::model::step_text::StepText;
use crate::model::system::Described;
use crate::model::tables::{
    BySource, DescribedStates, LabelId, StateNames, StoredLabel, StoredTransition, Tables, UNEXPANDED,
};
use crate::model::{Action, ActionId, StateId, Transition, TransitionId};
use crate::{Error, Limit, Limits, Result};

/// Transitions are limited too: to this many for each state that may be stored.
const TRANSITIONS_PER_STATE: usize = 4;

/// Where new states come from.
pub(super) struct Source<'m> {
    pub described: &'m Described,
    successors: Box<dyn Successors + 'm>,
    pub steps: Steps,
    pub index: StateIndex,
    /// By label: where its steps are written.
    lines: Vec<usize>,
    /// The target of all steps that go wrong, once there is one. Expanding it reports the error.
    pub error_state: Option<StateId>,
    pub errors: Vec<(TransitionId, Error)>,
    pub expansions: usize,
    /// The actions that were given a position before they occurred, perhaps in another spelling.
    pub foreseen: HashSet<ActionId>,
    /// The states that were taken over from another explorer, without the way to them.
    pub adopted: Vec<StateId>,
    pub most_transitions: usize,
}

impl<'m> Source<'m> {
    /// A source, and the tables that it fills. So far they have just the initial state.
    pub fn new(
        described: &'m Described,
        successors: Box<dyn Successors + 'm>,
        limits: &Limits,
    ) -> (Self, Tables) {
        let description = described.description.clone();
        let (initial, words) = (description.initial(), StateWords::new(description.width()));
        let mut tables = Tables {
            state_names: StateNames::Described(DescribedStates {
                description,
                words,
                numbered_names: OnceLock::new(),
            }),
            is_growing: true,
            by_source: BySource::default().into(),
            ..Tables::default()
        };
        let most_transitions = Limits::DEFAULT_MAX_STATES.max(limits.max_states) * TRANSITIONS_PER_STATE;
        let mut source = Self {
            described,
            successors,
            steps: Steps::default(),
            index: StateIndex::default(),
            lines: Vec::new(),
            error_state: None,
            errors: Vec::new(),
            expansions: 0,
            foreseen: HashSet::new(),
            adopted: Vec::new(),
            most_transitions: most_transitions.min(u32::MAX as usize / 2),
        };
        source.index.intern(&mut tables, &initial);
        (source, tables)
    }

    /// Adds the transitions from `state`, and the states that they find. With `rules`, just those of these.
    pub fn expand(
        &mut self,
        tables: &mut Tables,
        state: StateId,
        rules: Option<&[usize]>,
        has_outline: bool,
        limits: &Limits,
    ) -> Result<()> {
        self.fetch_steps(tables, state, limits, |successors, words, steps| match rules {
            Some(rules) => successors.by_rules(words, rules, steps),
            None => successors.of(words, steps),
        })?;
        let Steps { list, words, .. } = &self.steps;
        self.index.prefetch(list.iter().filter_map(|(_, target)| match target {
            Target::State(place) => Some(&words[place.clone()]),
            Target::Error(_) => None,
        }));
        let first = tables.transitions.len();
        for &(label, ref target) in list {
            let target = match target {
                Target::State(place) => self.index.intern(tables, &words[place.clone()]),
                Target::Error(error) => {
                    self.errors.push((TransitionId::new(tables.transitions.len()), error.clone()));
                    let initial = || self.described.description.initial();
                    *self.error_state.get_or_insert_with(|| tables.add_state(&initial(), 0..0))
                }
            };
            if !has_outline {
                tables.lines.push(tables.transitions.len(), self.lines[label.index()]);
            }
            tables.transitions.push(StoredTransition { source: state, label, target });
        }
        if let Some(index) = tables.by_source.get_mut() {
            index.spans[state.index()] = first as u32..tables.transitions.len() as u32;
        }
        Ok(())
    }

    /// The transitions from `state` in the model with `fault`, but for those that go wrong. Only their
    /// targets are added to `tables`, so their ids mean nothing. With `rules`, it may be just outputs and the steps of these.
    pub fn faulty_steps(
        &mut self,
        tables: &mut Tables,
        state: StateId,
        fault: Fault,
        rules: Option<&[usize]>,
        limits: &Limits,
    ) -> Result<Vec<Transition>> {
        let right = tables.by_source().spans[state.index()].clone();
        let changed = self.fetch_steps(tables, state, limits, |successors, words, steps| {
            if let Some(rules) = rules {
                return successors.with_fault_by_rules(fault, words, rules, steps).map(|()| None);
            }
            if right == UNEXPANDED {
                return successors.with_fault(fault, words, steps).map(|()| None);
            }
            successors.changed_by(fault, words, steps)
        })?;
        let mut steps =
            Vec::with_capacity(self.steps.list.len() + changed.as_ref().map_or(0, |_| right.len()));
        let mut add = |tables: &Tables, label: LabelId, target| {
            let StoredLabel { action, guard, .. } = tables.labels[label.index()];
            steps.push(Transition { id: TransitionId::default(), source: state, action, target, guard });
        };
        if let Some(changed) = changed {
            for step in &tables.transitions[right.start as usize..right.end as usize] {
                let is_changed =
                    tables.labels[step.label.index()].origins.iter().any(|it| changed.contains(it));
                if !is_changed && Some(step.target) != self.error_state {
                    add(tables, step.label, step.target);
                }
            }
        }
        for (label, target) in &self.steps.list {
            if let Target::State(place) = target {
                let target = self.index.intern(tables, &self.steps.words[place.clone()]);
                add(tables, *label, target);
            }
        }
        Ok(steps)
    }

    /// Fills `self.steps` by `fetch` with what can happen in `state`, and adds the new labels to `tables`.
    #[inline]
    pub fn fetch_steps<T: Default>(
        &mut self,
        tables: &mut Tables,
        state: StateId,
        limits: &Limits,
        fetch: impl FnOnce(&mut dyn Successors, &[u64], &mut Steps) -> Result<T>,
    ) -> Result<T> {
        self.check_limits(tables, limits)?;
        self.steps.list.clear();
        self.steps.words.clear();
        let fetched = match tables.described(state) {
            Some((_, words)) => fetch(&mut *self.successors, words, &mut self.steps)?,
            None => T::default(),
        };
        for label in std::mem::take(&mut self.steps.new_labels) {
            self.add_label(tables, label);
        }
        Ok(fetched)
    }

    fn check_limits(&mut self, tables: &Tables, limits: &Limits) -> Result<()> {
        self.expansions += 1;
        // The larger of two models gives its advice last.
        if self.expansions.is_power_of_two() {
            limits.advise(self.described.description.advice());
        }
        limits.tick(self.expansions)?;
        if tables.transitions.len() > self.most_transitions {
            let message = format!("the model has more than {} transitions", self.most_transitions);
            return Err(limits.with_advice(Limit::MaxStates.reached().with_message(message)));
        }
        limits.check_states(tables.state_count)
    }

    fn add_label(&mut self, tables: &mut Tables, label: Label) {
        let written = Action::new(&label.action);
        let visible = Hiding::after_all(&self.described.hidings, written.clone());
        let (action, guard) = (tables.alphabet.intern(&visible), tables.intern_guard(label.guard));
        let is_hidden = action == ActionId::TAU && visible != written;
        let unhidden = label.unhidden.as_deref().map(Action::new).or((visible != written).then_some(written));
        if self.foreseen.remove(&action) {
            tables.alphabet.actions[action.index()] = visible;
        }
        let text = (!is_hidden && label.text != StepText::default()).then(|| label.text.into());
        tables.add_label(StoredLabel {
            action,
            unhidden: unhidden.map(Box::new),
            guard,
            origins: label.origins.into(),
            text,
            marks: label.marks.into(),
        });
        self.lines.push(label.line);
    }
}

impl StateIndex {
    /// The state that has these `words`, which is added to `tables` if it is new.
    #[inline]
    pub(super) fn intern(&mut self, tables: &mut Tables, words: &[u64]) -> StateId {
        let new = StateId::new(tables.state_count);
        let StateNames::Described(states) = &tables.state_names else { return new };
        let state = self.find_or_insert(&states.words, words, new);
        if state == new { tables.add_state(words, UNEXPANDED) } else { state }
    }
}

impl Tables {
    /// Adds a state to tables that are being explored. `span` says where its transitions are.
    #[inline]
    fn add_state(&mut self, words: &[u64], span: std::ops::Range<u32>) -> StateId {
        if let (StateNames::Described(states), Some(index)) =
            (&mut self.state_names, self.by_source.get_mut())
        {
            states.words.push(words);
            index.spans.push(span);
        }
        self.state_count += 1;
        StateId::new(self.state_count - 1)
    }
}
