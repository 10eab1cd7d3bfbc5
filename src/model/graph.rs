//! The states and transitions of a model, once they are known.

use std::borrow::Cow;
use std::sync::Arc;

use super::outline::Written;
use super::system::Behaviour;
use super::tables::{DescribedStates, StateNames, StoredLabel, Tables, UNEXPANDED};
use super::{Action, ActionId, ActionKind, GuardId, Model, OriginId, StateId, TransitionId};
use crate::Location;
use crate::distinct::Distinct;
use crate::features::{Expr, FeatureModel};

/// One transition of a [`StateGraph`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Transition {
    /// Its position in the graph.
    pub id: TransitionId,
    /// The state that it leaves.
    pub source: StateId,
    /// What happens.
    pub action: ActionId,
    /// The state that it enters.
    pub target: StateId,
    pub(crate) guard: GuardId,
}

/// The states and transitions of a [`Model`], as [`Model::state_graph`] gives them.
#[derive(Clone, Debug)]
pub struct StateGraph {
    pub(crate) model: Model,
    pub(super) tables: Arc<Tables>,
}

impl Model {
    pub(super) fn graph_of(&self, tables: Arc<Tables>) -> StateGraph {
        StateGraph { model: self.clone(), tables }
    }
}

impl StateGraph {
    /// The model that this is the graph of.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// A flat model with just these states and transitions.
    pub(crate) fn into_model(self) -> Model {
        debug_assert!(!self.tables.is_growing);
        Model { behaviour: Behaviour::Flat(self.tables), ..self.model }
    }

    /// As [`Model::name`].
    pub fn name(&self) -> &str {
        self.model.name()
    }

    /// As [`Model::features`].
    pub fn features(&self) -> &FeatureModel {
        self.model.features()
    }

    /// The state in which every run starts.
    pub fn initial(&self) -> StateId {
        self.tables.initial
    }

    /// All states. A flat model may have some that cannot be reached.
    pub fn states(&self) -> impl ExactSizeIterator<Item = StateId> + use<> {
        (0..self.tables.state_count).map(StateId::new)
    }

    /// How the user knows `state`.
    pub fn describe(&self, state: StateId) -> Cow<'_, str> {
        match &self.tables.state_names {
            StateNames::Numbered => state.0.to_string().into(),
            StateNames::Named(names) => Cow::Borrowed(&names[state.index()]),
            StateNames::Described(states)
                if self.tables.is_growing || states.description.has_distinct_names() =>
            {
                states.name_of(state).into()
            }
            StateNames::Described(states) => {
                let names = states.numbered_names.get_or_init(|| {
                    let mut distinct = Distinct::default();
                    self.states().map(|state| distinct.name(states.name_of(state)).into()).collect()
                });
                Cow::Borrowed(&names[state.index()])
            }
        }
    }

    /// Whether the states have no names but their numbers.
    pub(crate) fn has_numbered_states(&self) -> bool {
        matches!(self.tables.state_names, StateNames::Numbered)
    }

    /// Adds to `values` those of the variables and components in `state`, or else its number.
    pub(crate) fn write_values(&self, state: StateId, values: &mut Vec<u64>) {
        match self.tables.described(state) {
            Some((description, words)) => description.write_values(words, values),
            None => values.push(state.0.into()),
        }
    }

    /// Which of its own states each component is in. Empty if the model has no components.
    pub(crate) fn local_states(&self, state: StateId) -> Vec<usize> {
        self.tables
            .described(state)
            .map_or(Vec::new(), |(description, words)| description.local_states(words))
    }

    /// The component that `origin` belongs to, if the model has components.
    pub(crate) fn component_of(&self, origin: OriginId) -> Option<usize> {
        self.model.outline.as_ref()?.sources.get(origin.index())?.map(|(component, _)| component)
    }

    /// Whether `origin` leaves the state in which its component starts, or belongs to no component.
    pub(crate) fn leaves_initial_local_state(&self, origin: OriginId) -> bool {
        let source = self.model.outline.as_ref().and_then(|outline| *outline.sources.get(origin.index())?);
        source
            .is_none_or(|(component, state)| self.local_states(self.initial()).get(component) == Some(&state))
    }

    /// The first written transition that leaves a component's state, be it enabled or not.
    pub(crate) fn first_waiting(&self, state: StateId) -> Option<OriginId> {
        self.tables.described(state).and_then(|(description, words)| description.first_waiting(words))
    }

    /// Where the first transition from `state` is written, be it one that its condition rules out there.
    pub(crate) fn first_transition_from(&self, state: StateId) -> Option<Location> {
        match self.outgoing(state).next() {
            Some(transition) => Some(self.first_location(transition.id)),
            None => self.first_waiting(state).map(|origin| self.location(origin)),
        }
    }

    /// How the model's description spells `state`. Empty for a flat model.
    pub(crate) fn words(&self, state: StateId) -> &[u64] {
        self.tables.described(state).map_or(&[], |(_, words)| words)
    }

    /// The products in which `state` is final: a run may end there, and that is no deadlock.
    ///
    /// A composed state is final if some component is present, and each that is present is in a final state.
    pub fn final_when(&self, state: StateId) -> Expr {
        match self.tables.described(state) {
            Some((description, words)) => description.final_when(words),
            None => self.tables.finals.get(&state).cloned().unwrap_or(Expr::False),
        }
    }

    /// The states that may be final, each with the products in which it is.
    pub(crate) fn final_states(&self) -> impl Iterator<Item = (StateId, Expr)> {
        self.states().map(|state| (state, self.final_when(state))).filter(|(_, when)| *when != Expr::False)
    }

    /// Whether `state` lies between the trigger of a written transition and its last output.
    pub(crate) fn owes_output(&self, state: StateId) -> bool {
        match self.tables.described(state) {
            Some((description, words)) => description.owes_output(words),
            None => self.tables.resting.is_some_and(|resting| state.index() >= resting),
        }
    }

    /// Whether the component of `origin` is between an input and its reply in `state`.
    pub(crate) fn awaits_reply(&self, state: StateId, origin: OriginId) -> bool {
        let source = self.model.outline.as_ref().and_then(|outline| *outline.sources.get(origin.index())?);
        let described = self.tables.described(state).zip(source);
        described
            .is_some_and(|((description, words), (component, _))| description.is_replying(words, component))
    }

    /// Whether `step` is the last of those that its `origin` consists of.
    pub(crate) fn finishes(&self, step: Transition, origin: OriginId) -> bool {
        !self.owes_output(step.target) && !self.awaits_reply(step.target, origin)
    }

    /// All transitions, in the order in which they were written or found.
    pub fn transitions(&self) -> impl ExactSizeIterator<Item = Transition> + DoubleEndedIterator + Clone {
        let tables = &*self.tables;
        (0..tables.transitions.len()).map(|at| tables.transition(TransitionId::new(at)))
    }

    /// The transition at a position.
    #[inline]
    pub fn transition(&self, id: TransitionId) -> Transition {
        self.tables.transition(id)
    }

    /// The transitions that leave `state`, in the order in which they were written.
    #[inline]
    pub fn outgoing(&self, state: StateId) -> impl ExactSizeIterator<Item = Transition> + Clone {
        debug_assert!(self.is_expanded(state), "an explorer expands a state before its transitions are read");
        let (tables, index) = (&*self.tables, self.tables.by_source());
        let id = |at: u32| index.order.get(at as usize).copied().unwrap_or(TransitionId(at));
        index.spans[state.index()].clone().map(move |at| tables.transition(id(at)))
    }

    /// Whether the transitions from `state` are known. Only in the graph of an explorer may they not be.
    #[inline]
    pub(crate) fn is_expanded(&self, state: StateId) -> bool {
        !self.tables.is_growing || self.tables.by_source().spans[state.index()] != UNEXPANDED
    }

    /// The actions, by their indices. The first is `tau`, whether it occurs or not.
    pub fn actions(&self) -> &[Action] {
        &self.tables.alphabet.actions
    }

    /// The action at a position.
    pub fn action(&self, id: ActionId) -> &Action {
        &self.tables.alphabet[id]
    }

    /// The action of `transition` before any of it was hidden, by the model or by the user.
    pub(crate) fn unhidden_action(&self, transition: TransitionId) -> &Action {
        let label = self.tables.label(transition);
        label.unhidden.as_deref().unwrap_or_else(|| self.action(label.action))
    }

    /// The position of `action`, if the graph has it.
    pub(crate) fn action_id(&self, action: &Action) -> Option<ActionId> {
        self.tables.alphabet.id(action)
    }

    /// The action that `label` spells, if the graph has it.
    pub fn find_action(&self, label: &str) -> Option<ActionId> {
        self.action_id(&Action::new(label))
    }

    /// Whether some transition has an action of this kind.
    pub fn has(&self, kind: ActionKind) -> bool {
        self.tables.labels.iter().any(|label| self.action(label.action).kind() == kind)
    }

    /// The distinct guards, by their `GuardId`s. The first is `true`.
    pub(crate) fn guards(&self) -> &[Expr] {
        &self.tables.guards
    }

    /// A transition's guard, as written.
    pub fn guard(&self, transition: Transition) -> &Expr {
        &self.tables.guards[transition.guard.index()]
    }

    /// The written transitions that `transition` was made from.
    pub fn origins(&self, transition: TransitionId) -> impl Iterator<Item = OriginId> {
        let own = self.model.outline.is_none().then_some(OriginId(transition.0));
        own.into_iter().chain(self.tables.label(transition).origins.iter().copied())
    }

    /// How many transitions the user wrote.
    pub fn origin_count(&self) -> usize {
        self.model.outline.as_ref().map_or(self.tables.transitions.len(), |outline| outline.transitions.len())
    }

    /// Where a transition was written.
    pub fn location(&self, origin: OriginId) -> Location {
        match (&self.model.outline, self.tables.lines.of(origin)) {
            (Some(outline), _) => outline.locations[origin.index()].clone(),
            (None, Some(line)) => Location::new(self.model.name.clone(), line),
            (None, None) => Location::whole(self.model.name.clone()),
        }
    }

    /// Every place that `transition` comes from.
    pub fn locations(&self, transition: TransitionId) -> Vec<Location> {
        self.origins(transition).map(|origin| self.location(origin)).collect()
    }

    /// The first of its [`Self::locations`], or else the file.
    pub(crate) fn first_location(&self, transition: TransitionId) -> Location {
        let origin = self.origins(transition).next();
        origin.map_or_else(|| Location::whole(self.model.name.clone()), |origin| self.location(origin))
    }

    /// How a transition was written.
    pub(crate) fn as_written(&self, origin: OriginId) -> Cow<'_, Written> {
        if let Some(written) = self.model.written(origin) {
            return Cow::Borrowed(written);
        }
        let transition = self.transition(TransitionId(origin.0));
        let [source, target] = [transition.source, transition.target].map(|state| self.describe(state));
        let written = Written::new(&source, self.unhidden_action(transition.id).label(), &target);
        Cow::Owned(Written { guard: self.guard(transition).clone(), ..written })
    }

    /// A transition as `.fam` would write it, for messages.
    pub fn show(&self, transition: Transition) -> String {
        let (source, target) = (self.describe(transition.source), self.describe(transition.target));
        let step = format!("{source} -> {target} : {}", self.action(transition.action));
        if transition.guard == GuardId::TRUE { step } else { format!("{step} [{}]", self.guard(transition)) }
    }

    /// What a test should verify on reaching `state`: the name of a GraphWalker vertex.
    pub(crate) fn check_in(&self, state: StateId) -> Option<&str> {
        let checks = Some(&self.model.outline.as_ref()?.checks).filter(|checks| !checks.is_empty())?;
        checks.get(*self.local_states(state).first()?)?.as_deref()
    }

    /// What a test should verify before `step`: the name of the GraphWalker vertex that it jumps to first.
    pub(crate) fn check_before(&self, step: Transition) -> Option<&str> {
        let outline = self.model.outline.as_ref().filter(|outline| !outline.landings.is_empty())?;
        let jump = (*self.local_states(step.source).first()?, self.origins(step.id).next()?);
        outline.checks.get(*outline.landings.get(&jump)?)?.as_deref()
    }
}

impl Tables {
    #[inline]
    pub(super) fn label(&self, transition: TransitionId) -> &StoredLabel {
        &self.labels[self.transitions[transition.index()].label.index()]
    }

    #[inline]
    fn transition(&self, id: TransitionId) -> Transition {
        let (stored, label) = (self.transitions[id.index()], self.label(id));
        Transition {
            id,
            source: stored.source,
            action: label.action,
            target: stored.target,
            guard: label.guard,
        }
    }
}

impl DescribedStates {
    fn name_of(&self, state: StateId) -> String {
        if state.index() < self.words.len() {
            self.description.name_of(self.words.of(state))
        } else {
            "(unreachable)".into()
        }
    }
}
