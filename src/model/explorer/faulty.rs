//! Exploring faulty models beside the right one.
//!
//! All of them share the explorer's states. Its graph keeps the steps of the right model, and the steps of a
//! faulty one are kept apart, until another fault is chosen. A step that goes wrong, such as one that
//! leaves a range, is not enabled in any of them, since a fault may lead to states that the author ruled out.

use std::sync::Arc;

use either::Either;
use hashbrown::HashMap;

use super::Explorer;
use super::selective::RuleIndex;
use crate::Result;
use crate::model::fault::Fault;
use crate::model::walker::Move;
use crate::model::{ActionId, StateId, Transition};

/// The model that walkers see.
pub(super) struct Mutant {
    fault: Option<Fault>,
    /// Of the states that were expanded since the fault was chosen.
    steps: HashMap<StateId, Vec<Transition>>,
    /// The steps of the right model that do not go wrong, for each expanded state in which some do.
    sound_steps: HashMap<StateId, Vec<Transition>>,
    /// Those of a flat model.
    outputs: Vec<ActionId>,
    /// See [`Explorer::focus_on`].
    focus: Option<Move>,
    /// By focus: the rules that its steps need, outputs aside.
    rules: HashMap<Move, Vec<usize>>,
    index: Option<RuleIndex>,
}

impl Explorer<'_> {
    /// From now on, walkers see the model with `fault`, or with none. After a change to a fault, their states must
    /// be expanded anew.
    pub(crate) fn choose_fault(&mut self, fault: Option<Fault>) {
        let new = || Mutant {
            fault,
            steps: HashMap::new(),
            sound_steps: HashMap::new(),
            outputs: self.graph.outputs(),
            focus: None,
            rules: HashMap::new(),
            index: None,
        };
        let mutant = self.mutant.get_or_insert_with(new);
        if mutant.fault != fault {
            mutant.fault = fault;
            mutant.steps = HashMap::new();
        }
    }

    /// With a `focus`, a faulty model may lack all steps but `tau`, outputs and those with the action of that move. A
    /// state of a large model has hundreds, of which a test takes one. After a change, states must be expanded anew.
    pub(crate) fn focus_on(&mut self, focus: Option<Move>) {
        let (Some(mutant), Some(source)) = (&mut self.mutant, &self.source) else { return };
        mutant.focus = focus;
        mutant.steps.clear();
        if let Some(next) = focus {
            let index = mutant.index.get_or_insert_with(|| RuleIndex::new(source.described));
            mutant.rules.entry(next).or_insert_with(|| {
                let named = next.map(|action| index.rules_of(self.graph.action(action)));
                [named.unwrap_or_default(), index.internal.clone()].concat()
            });
        }
    }

    /// Works out the steps from `state` in the chosen model, unless they are known.
    pub(super) fn expand_mutant(&mut self, state: StateId) -> Result<()> {
        let Some(mutant) = &mut self.mutant else { return Ok(()) };
        let Some(fault) = mutant.fault else { return self.expand_without_errors(state) };
        if !mutant.steps.contains_key(&state) {
            let steps = match &mut self.source {
                Some(source) => {
                    let rules = mutant.focus.map(|next| &mutant.rules[&next][..]);
                    source.faulty_steps(
                        Arc::make_mut(&mut self.graph.tables),
                        state,
                        fault,
                        rules,
                        &self.limits,
                    )?
                }
                None => {
                    let steps = self.graph.outgoing(state);
                    steps.filter_map(|step| self.graph.mutated(step, fault, &mutant.outputs)).collect()
                }
            };
            mutant.steps.insert(state, steps);
        }
        Ok(())
    }

    fn expand_without_errors(&mut self, state: StateId) -> Result<()> {
        if self.graph.is_expanded(state) {
            return Ok(());
        }
        self.expand_as_written(state)?;
        let error_state = self.source.as_ref().and_then(|source| source.error_state);
        let is_sound = |step: &Transition| Some(step.target) != error_state;
        if let Some(mutant) = &mut self.mutant
            && !self.graph.outgoing(state).all(|step| is_sound(&step))
        {
            mutant.sound_steps.insert(state, self.graph.outgoing(state).filter(is_sound).collect());
        }
        Ok(())
    }

    /// The steps from `state` that walkers see, unless they are those of the graph.
    #[inline]
    fn mutant_steps(&self, state: StateId) -> Option<impl Iterator<Item = Transition>> {
        let mutant = self.mutant.as_ref()?;
        let steps =
            if mutant.fault.is_some() { &mutant.steps[&state] } else { mutant.sound_steps.get(&state)? };
        Some(steps.iter().copied())
    }

    /// The steps from `state`, which is expanded, in the model that walkers see.
    #[inline]
    pub(crate) fn steps(&self, state: StateId) -> impl Iterator<Item = Transition> {
        match self.mutant_steps(state) {
            None => Either::Left(self.graph.outgoing(state)),
            Some(steps) => Either::Right(steps),
        }
    }

    /// Those of its [`Self::steps`] that have `action`.
    #[inline]
    pub(crate) fn labelled(&self, state: StateId, action: ActionId) -> impl Iterator<Item = Transition> {
        match self.mutant_steps(state) {
            None => Either::Left(self.graph.labelled(state, action)),
            Some(steps) => Either::Right(steps.filter(move |step| step.action == action)),
        }
    }

    /// Those of its [`Self::steps`] that have `tau` or an output.
    #[inline]
    pub(crate) fn spontaneous(&self, state: StateId) -> impl Iterator<Item = Transition> {
        match self.mutant_steps(state) {
            None => Either::Left(self.graph.spontaneous(state)),
            Some(steps) => Either::Right(steps.filter(|step| !self.graph.action(step.action).is_refusable())),
        }
    }
}
