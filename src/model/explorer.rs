//! Working out the states of a model as they are asked for, and remembering them.
//!
//! A state is *found* once it is the target of a known transition, and *expanded* once its own
//! transitions are known. Indices never change, so whatever a caller has learnt stays true.

use std::sync::{Arc, OnceLock};

use hashbrown::HashSet;

use super::description::{Absent, Label, Request, Steps, Successors, Target};
use super::states::{StateIndex, StateWords};
use super::step_text::StepText;
use super::system::{Behaviour, Described};
use super::tables::{
    BySource, DescribedStates, StateNames, StoredLabel, StoredTransition, Tables, UNEXPANDED,
};
use super::{Action, ActionId, ActionKind, Model, StateGraph, StateId, Transition, TransitionId};
use crate::features::{Product, Scope, Space};
use crate::text::last_steps;
use crate::{Error, ErrorKind, Limit, Limits, Location, Result, Setting, tuning};

/// Transitions are limited too: to this many for each state that may be stored.
const TRANSITIONS_PER_STATE: usize = 4;

/// The part of a model's state graph that has been needed so far. Of a flat model, that is all of it.
///
/// Its actions and guards grow with its states.
///
/// ```
/// use refam::{Limits, features::Scope, formats::Reader, model::Explorer};
///
/// let text = "var n : 0..1000000000000 = 0 \n initial s \n s -> s : tick do n = n + 1";
/// let clock = Reader::new().parse("clock.fam", text)?;
/// let mut explorer = Explorer::new(&clock, &Scope::all(), &Limits::default())?;
/// let start = explorer.graph().initial();
/// let tick = explorer.outgoing(start)?.next().unwrap();
/// assert_eq!(explorer.graph().describe(tick.target), "s, n=1");
/// # Ok::<(), refam::Error>(())
/// ```
pub struct Explorer<'m> {
    graph: StateGraph,
    /// `None` for a flat model.
    source: Option<Source<'m>>,
    scope: Scope,
    limits: Limits,
    may_have_tau: bool,
}

/// Where new states come from.
struct Source<'m> {
    described: &'m Described,
    successors: Box<dyn Successors + 'm>,
    steps: Steps,
    index: StateIndex,
    /// By label: where its steps are written.
    lines: Vec<usize>,
    /// The target of all steps that go wrong, once there is one. Expanding it reports the error.
    error_state: Option<StateId>,
    errors: Vec<(TransitionId, Error)>,
    expansions: usize,
    /// The actions that were given a position before they occurred, perhaps in another spelling.
    foreseen: HashSet<ActionId>,
    /// The states that were taken over from another explorer, without the way to them.
    adopted: Vec<StateId>,
    most_transitions: usize,
}

impl<'m> Explorer<'m> {
    /// An explorer for the products in `scope`. It may lack transitions that none of them can take.
    ///
    /// Where many optional components share actions, those that a product lacks move along with the
    /// others. So a product takes one of a transition's origins only if it has that origin's component.
    ///
    /// # Errors
    /// If a limit is reached while the products are worked out.
    pub fn new(model: &'m Model, scope: &Scope, limits: &Limits) -> Result<Self> {
        Self::with(model, scope, Absent::MayMoveAlong, limits)
    }

    /// An explorer for one product, in which the components that it lacks stay in their initial states.
    ///
    /// # Errors
    /// As [`Explorer::new`].
    pub fn of_product(model: &'m Model, product: &Product, limits: &Limits) -> Result<Self> {
        Self::with(model, &Scope::listed([product.clone()]), Absent::StaysPut, limits)
    }

    pub(super) fn with(model: &'m Model, scope: &Scope, absent: Absent, limits: &Limits) -> Result<Self> {
        let (scope, mut limits) = (scope.clone(), limits.clone());
        let described = match &model.behaviour {
            Behaviour::Flat(tables) => return Ok(Self::of_graph(model.graph_of(tables.clone()), &limits)),
            Behaviour::Described(described) => described,
        };
        let description = &described.description;
        if let Some(states) = description.default_max_states() {
            limits = limits.with_default_max_states(states);
        }
        let request = Request { features: model.features(), scope: &scope, absent, limits: &limits };
        let mut source = Source {
            described,
            successors: description.successors(request)?,
            steps: Steps::default(),
            index: StateIndex::default(),
            lines: Vec::new(),
            error_state: None,
            errors: Vec::new(),
            expansions: 0,
            foreseen: HashSet::new(),
            adopted: Vec::new(),
            most_transitions: Limits::DEFAULT_MAX_STATES.max(limits.max_states) * TRANSITIONS_PER_STATE,
        };
        let (initial, mut words) = (description.initial(), StateWords::new(description.width()));
        source.index.find_or_insert(&words, &initial, StateId(0));
        words.push(&initial);
        let states =
            DescribedStates { description: description.clone(), words, numbered_names: OnceLock::new() };
        let tables = Tables {
            state_count: 1,
            state_names: StateNames::Described(states),
            is_growing: true,
            by_source: BySource { spans: vec![UNEXPANDED], order: Vec::new() }.into(),
            ..Tables::default()
        };
        let graph = model.graph_of(tables.into());
        Ok(Self { graph, source: Some(source), scope, limits, may_have_tau: true })
    }

    /// An explorer that has nothing left to do, since `graph` is whole.
    pub(crate) fn of_graph(graph: StateGraph, limits: &Limits) -> Self {
        let may_have_tau = graph.has(ActionKind::Internal);
        Self { graph, source: None, scope: Scope::all(), limits: limits.clone(), may_have_tau }
    }

    /// The limits that it works within.
    pub(crate) fn limits(&self) -> &Limits {
        &self.limits
    }

    /// From now on, allows as many states as any search may have by default, or more if the user does.
    pub(crate) fn allow_usual_max_states(&mut self) {
        self.limits =
            self.limits.clone().max_states(self.limits.max_states.max(Limits::default().max_states));
    }

    /// The position here of `state`, which another explorer of the same model has in its `graph`.
    pub(crate) fn copy_state(&mut self, graph: &StateGraph, state: StateId) -> StateId {
        let (Some(source), Some((_, words))) = (&mut self.source, graph.tables.described(state)) else {
            return state;
        };
        let tables = Arc::make_mut(&mut self.graph.tables);
        let (StateNames::Described(states), Some(BySource { spans, .. })) =
            (&mut tables.state_names, tables.by_source.get_mut())
        else {
            unreachable!("an explorer with a source made these tables");
        };
        let new = StateId::new(spans.len());
        let copy = source.index.find_or_insert(&states.words, words, new);
        if copy == new {
            states.words.push(words);
            spans.push(UNEXPANDED);
            tables.state_count = spans.len();
        }
        copy
    }

    /// False if no transition is a `tau` step, neither one that is known nor one that is still to be found.
    #[inline]
    pub(crate) fn may_have_tau(&self) -> bool {
        self.may_have_tau
    }

    /// What is known so far. Read the transitions only of states that were expanded.
    #[inline]
    pub fn graph(&self) -> &StateGraph {
        &self.graph
    }

    /// The graph, in which the target of steps that go wrong counts as not expanded.
    pub(super) fn into_graph(mut self) -> StateGraph {
        if let Some(state) = self.source.and_then(|source| source.error_state)
            && let Some(index) = Arc::make_mut(&mut self.graph.tables).by_source.get_mut()
        {
            index.spans[state.index()] = UNEXPANDED;
        }
        self.graph
    }

    /// The position that `action` has, or will have when it occurs. `None` if it cannot occur.
    pub(crate) fn action_id(&mut self, action: &Action) -> Option<ActionId> {
        let known = self.graph.action_id(action);
        if known.is_none()
            && let Some(source) = &mut self.source
            && self.graph.model.may_have(action)
        {
            let id = Arc::make_mut(&mut self.graph.tables).alphabet.intern(action);
            source.foreseen.insert(id);
            return Some(id);
        }
        known
    }

    /// Gives a position to each action that the model spells out in full, also if no product in the
    /// scope has it.
    pub(crate) fn add_constant_actions(&mut self) {
        let Some(source) = &self.source else { return };
        for action in source.described.description.constant_actions() {
            self.action_id(&action);
        }
    }

    /// Whether it holds so much that a caller who only walks should go on with a new explorer.
    #[inline]
    pub(crate) fn is_large(&self) -> bool {
        let tables = &self.graph.tables;
        let size =
            tables.state_count + tables.transitions.len() + tables.labels.len() * tuning::SIZE_OF_A_LABEL;
        self.source.is_some()
            && (size > tuning::LARGE_EXPLORER || tables.state_count > self.limits.max_states / 2)
    }

    /// Gives the actions the positions that they have in `old`. Nothing may have been expanded yet.
    pub(crate) fn adopt_actions(&mut self, old: &Self) {
        if let (Some(source), Some(old_source)) = (&mut self.source, &old.source) {
            source.foreseen.clone_from(&old_source.foreseen);
            Arc::make_mut(&mut self.graph.tables).alphabet.clone_from(&old.graph.tables.alphabet);
        }
    }

    /// Copies a `state` that the one product of both explorers has reached in `old`, so that a walk can go on
    /// from there. A step that goes wrong after it is still reported, with the trace from that state.
    pub(crate) fn adopt_state(&mut self, old: &Self, state: StateId) -> StateId {
        let copy = self.copy_state(&old.graph, state);
        if let Some(source) = &mut self.source {
            source.adopted.push(copy);
        }
        copy
    }

    /// The transitions that leave `state`, which is expanded if need be.
    ///
    /// # Errors
    /// If a limit is reached, or if a step went wrong on the way to `state`, as one does that takes a
    /// variable out of its range.
    #[inline]
    pub fn outgoing(&mut self, state: StateId) -> Result<impl ExactSizeIterator<Item = Transition> + Clone> {
        Ok(self.expand(state)?.outgoing(state))
    }

    /// Makes sure that the transitions from `state` are known, and fails as [`Self::outgoing`] does. A
    /// caller expands each state that a product enters, or it would miss the steps that go wrong.
    #[inline]
    pub(crate) fn expand(&mut self, state: StateId) -> Result<&StateGraph> {
        if let Some(source) = &self.source
            && (!self.graph.is_expanded(state) || source.error_state == Some(state))
        {
            self.add_transitions(state)
                .map_err(|error| error.at(Location::whole(self.graph.model.name.clone())))?;
        }
        Ok(&self.graph)
    }

    /// Fails if a product in the scope can take one of the steps found so far that go wrong.
    pub(crate) fn require_no_error(&self) -> Result<()> {
        let Some(source) = self.source.as_ref().filter(|source| !source.errors.is_empty()) else {
            return Ok(());
        };
        let mut graph = self.graph.clone();
        for start in std::iter::once(graph.initial()).chain(source.adopted.iter().copied()) {
            if start != graph.initial() {
                Arc::make_mut(&mut graph.tables).initial = start;
            }
            if let Some(error) = first_error(&graph, &source.errors, &self.scope, &self.limits)? {
                return Err(error);
            }
        }
        Ok(())
    }

    /// Makes the explorer fail with a limit once it has more than this many transitions.
    pub(super) fn stop_after(&mut self, transitions: usize) {
        if let Some(source) = &mut self.source {
            source.most_transitions = source.most_transitions.min(transitions);
            source.steps.wants_few = true;
        }
    }

    fn add_transitions(&mut self, state: StateId) -> Result<()> {
        let Some(source) = &mut self.source else { return Ok(()) };
        let has_outline = self.graph.model.outline.is_some();
        if source.error_state == Some(state) {
            // A caller's set of products may hold invalid ones, which can come here without harm.
            return self.require_no_error();
        }
        let tables = Arc::make_mut(&mut self.graph.tables);
        source.expansions += 1;
        let advice = source.described.description.advice();
        if source.expansions.is_power_of_two() {
            self.limits.advise(advice);
        }
        self.limits.tick(source.expansions)?;
        check_size(tables, source.most_transitions, &self.limits).map_err(|limit| match limit.kind() {
            ErrorKind::Limit(Limit::MaxStates) => {
                limit.with_help(format!("{advice}, or raise {}", Setting::MaxStates))
            }
            _ => limit,
        })?;
        source.add_transitions(tables, state, has_outline)
    }
}

impl Source<'_> {
    fn add_transitions(&mut self, tables: &mut Tables, state: StateId, has_outline: bool) -> Result<()> {
        self.steps.list.clear();
        self.steps.words.clear();
        if let Some((_, words)) = tables.described(state) {
            self.successors.of(words, &mut self.steps)?;
        }
        for label in std::mem::take(&mut self.steps.new_labels) {
            self.add_label(tables, label);
        }
        let (StateNames::Described(states), Some(BySource { spans, .. })) =
            (&mut tables.state_names, tables.by_source.get_mut())
        else {
            unreachable!("an explorer with a source made these tables");
        };
        let first = tables.transitions.len();
        for (label, target) in self.steps.list.drain(..) {
            let new = StateId::new(spans.len());
            let target = match target {
                Target::State(place) => {
                    let words = &self.steps.words[place];
                    let target = self.index.find_or_insert(&states.words, words, new);
                    if target == new {
                        states.words.push(words);
                    }
                    target
                }
                Target::Error(error) => {
                    self.errors.push((TransitionId::new(tables.transitions.len()), error));
                    if self.error_state.is_none() {
                        states.words.push(&states.description.initial());
                    }
                    *self.error_state.get_or_insert(new)
                }
            };
            if target == new {
                spans.push(if self.error_state == Some(new) { 0..0 } else { UNEXPANDED });
            }
            if !has_outline {
                tables.lines.push(tables.transitions.len(), self.lines[label.index()]);
            }
            tables.transitions.push(StoredTransition { source: state, label, target });
        }
        spans[state.index()] = first as u32..tables.transitions.len() as u32;
        tables.state_count = spans.len();
        Ok(())
    }

    fn add_label(&mut self, tables: &mut Tables, label: Label) {
        let written = Action::new(&label.action);
        let visible =
            self.described.hidings.iter().fold(written.clone(), |action, hiding| hiding.of(&action));
        let (action, guard) = (tables.alphabet.intern(&visible), tables.intern_guard(label.guard));
        let is_hidden = action == ActionId::TAU && visible != written;
        if self.foreseen.remove(&action) {
            tables.alphabet.actions[action.index()] = visible;
        }
        let text = (!is_hidden && label.text != StepText::default()).then(|| label.text.into());
        tables.add_label(StoredLabel { action, guard, origins: label.origins.into(), text });
        self.lines.push(label.line);
    }
}

fn check_size(tables: &Tables, most: usize, limits: &Limits) -> Result<()> {
    if tables.transitions.len() > most.min(u32::MAX as usize / 2) {
        return Err(Limit::MaxStates
            .reached()
            .with_message(format!("the model has more than {most} transitions")));
    }
    limits.check_states(tables.state_count)
}

/// The first of `errors` whose transition a product in `scope` can take, with that product's way to it
/// from the graph's start, which may be an adopted state.
fn first_error(
    graph: &StateGraph,
    errors: &[(TransitionId, Error)],
    scope: &Scope,
    limits: &Limits,
) -> Result<Option<Error>> {
    let mut space = Space::new(graph.features(), scope, graph.guards(), limits)?;
    let products = space.scope();
    let reached = graph.reachable(&mut space, products, limits)?;
    for (id, error) in errors {
        let transition = graph.transition(*id);
        let guard = space.function(graph.guard(transition))?;
        let taking = space.and(reached[transition.source.index()], guard)?;
        let Some(product) = space.pick(taking)? else { continue };

        let mut trace = graph.traces_to(&product, &[transition.source]).concat();
        trace.push(graph.action(transition.action).clone());
        let earlier = if graph.initial() == StateId(0) { "" } else { "... " };
        let mut details = format!("\n  trace:   {earlier}{}", last_steps(&trace));
        details += &format!("\n  state:   {}", graph.describe(transition.source));
        if graph.features().len() > 0 {
            details += &format!("\n  product: {product}");
        }
        return Ok(Some(error.clone().with_message(error.message().to_owned() + &details)));
    }
    Ok(None)
}
