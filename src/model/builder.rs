//! Making a model, one transition at a time.

use std::sync::Arc;

use hashbrown::HashMap;

use super::description::Description;
use super::outline::Outline;
use super::requirements::Mark;
use super::system::{Behaviour, Described};
use super::tables::{LabelId, StateNames, StoredLabel, StoredTransition, Tables};
use super::{Action, ActionId, GuardId, Model, OriginId, StateId};
use crate::features::feature_model::Feature;
use crate::features::{Expr, FeatureModel};
use crate::text::normalise;
use crate::{Result, Warning, huge_pages};

/// Makes a [`Model`] in code.
///
/// ```
/// use refam::model::ModelBuilder;
///
/// let mut builder = ModelBuilder::new("kettle", "cold");
/// builder.transition("cold", "heat", "hot", "true".parse()?);
/// builder.transition("hot", "whistle!", "cold", "Whistle".parse()?);
/// let kettle = builder.build()?;
/// assert!(kettle.features().names().eq(["Whistle"]));
/// # Ok::<(), refam::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct ModelBuilder {
    pub(super) name: Arc<str>,
    pub(crate) features: Option<Arc<FeatureModel>>,
    pub(crate) initial: StateId,
    /// Whether the file marks no start, and the reader was given one.
    pub(crate) start_was_given: bool,
    /// The names of the file's constants, which the reader can be told to set.
    pub(crate) constants: Vec<String>,
    /// Where the file names requirements, unless the written transitions of an outline say all of that.
    pub(crate) marks: Vec<Mark>,
    /// The number of states, if they are known by number and not by name.
    pub(crate) numbered: Option<usize>,
    states: HashMap<String, StateId>,
    tables: Tables,
    labels: HashMap<(ActionId, GuardId), LabelId>,
    outline: Option<Outline>,
    pub(crate) warnings: Vec<Warning>,
}

impl ModelBuilder {
    /// Starts a model that messages call `name`, and that begins in the state `initial`.
    pub fn new(name: &str, initial: &str) -> Self {
        let mut builder = Self::empty(name);
        builder.initial = builder.state(initial);
        builder
    }

    /// Sets the feature model. Without one, the guards' features are free.
    pub fn features(&mut self, features: impl Into<Arc<FeatureModel>>) -> &mut Self {
        self.features = Some(features.into());
        self
    }

    /// Adds a transition. States need no declaration, and `tau` is the internal action.
    pub fn transition(&mut self, source: &str, action: &str, target: &str, guard: Expr) -> &mut Self {
        let (source, target) = (self.state(source), self.state(target));
        let (action, guard) = (self.action(action), self.guard(guard));
        self.push(source, action, target, guard, self.transition_count() + 1);
        self
    }

    /// Declares a state final: a run may end there, and that is no deadlock.
    pub fn final_state(&mut self, state: &str) -> &mut Self {
        let state = self.state(state);
        self.mark_final(state, Expr::True);
        self
    }

    /// Makes `state` final in the products that satisfy `when`, besides those in which it already is.
    pub(crate) fn mark_final(&mut self, state: StateId, when: Expr) {
        let when = match self.tables.finals.remove(&state) {
            None => when,
            Some(before) if before == Expr::True || when == Expr::True => Expr::True,
            Some(before) => before | when,
        };
        if when != Expr::False {
            self.tables.finals.insert(state, when);
        }
    }

    /// For readers, which must set `initial` to a state that they add.
    pub(crate) fn empty(name: &str) -> Self {
        Self {
            name: name.into(),
            features: None,
            initial: StateId(0),
            start_was_given: false,
            constants: Vec::new(),
            marks: Vec::new(),
            numbered: None,
            states: HashMap::new(),
            tables: Tables::default(),
            labels: HashMap::new(),
            outline: None,
            warnings: Vec::new(),
        }
    }

    pub(crate) fn state(&mut self, name: &str) -> StateId {
        let next = StateId::new(self.states.len());
        *self.states.entry_ref(&*normalise(name)).or_insert(next)
    }

    /// The names of the states so far, by their indices.
    pub(crate) fn state_names(&self) -> Vec<Box<str>> {
        let mut names = vec![Box::<str>::default(); self.states.len()];
        for (name, state) in &self.states {
            names[state.index()] = name.as_str().into();
        }
        names
    }

    pub(crate) fn action(&mut self, label: &str) -> ActionId {
        self.tables.alphabet.intern(&Action::new(label))
    }

    pub(crate) fn guard(&mut self, guard: Expr) -> GuardId {
        self.tables.intern_guard(guard)
    }

    /// The distinct guards so far.
    pub(crate) fn guards(&self) -> &[Expr] {
        &self.tables.guards
    }

    /// The label for a transition that is about to be added.
    #[inline]
    pub(crate) fn label(&mut self, action: ActionId, guard: GuardId) -> LabelId {
        let new = || self.tables.add_label(StoredLabel::new(action, guard, Box::default()));
        *self.labels.entry((action, guard)).or_insert_with(new)
    }

    /// Like [`Self::label`], in a model that will have an outline.
    pub(crate) fn label_from(
        &mut self,
        origin: Option<OriginId>,
        action: ActionId,
        guard: GuardId,
    ) -> LabelId {
        self.tables.add_label(StoredLabel::new(action, guard, origin.into_iter().collect()))
    }

    /// Adds the transition that is written on `line`.
    #[inline]
    pub(crate) fn push(
        &mut self,
        source: StateId,
        action: ActionId,
        target: StateId,
        guard: GuardId,
        line: usize,
    ) {
        let label = self.label(action, guard);
        self.push_labelled(source, label, target, line);
    }

    /// Like [`Self::push`], for a reader that remembers its labels.
    #[inline]
    pub(crate) fn push_labelled(&mut self, source: StateId, label: LabelId, target: StateId, line: usize) {
        self.tables.lines.push(self.tables.transitions.len(), line);
        self.tables.transitions.push(StoredTransition { source, label, target });
    }

    pub(crate) fn reserve(&mut self, transitions: usize) {
        huge_pages::reserve(&mut self.tables.transitions, transitions);
    }

    pub(crate) fn transition_count(&self) -> usize {
        self.tables.transitions.len()
    }

    /// The source and the target of each transition so far.
    pub(crate) fn ends(&self) -> impl Iterator<Item = (StateId, StateId)> {
        self.tables.transitions.iter().map(|transition| (transition.source, transition.target))
    }

    /// Renumbers the states that are known by number, so that there are none that nothing mentions. They
    /// keep their old numbers as names. Returns how many are left.
    pub(crate) fn drop_unused_states(&mut self) -> usize {
        let mut used = Vec::from_iter(self.ends().flat_map(<[_; 2]>::from).chain([self.initial]));
        used.sort_unstable();
        used.dedup();
        let renumber =
            |state: &mut StateId| *state = StateId::new(used.partition_point(|other| other < state));
        renumber(&mut self.initial);
        for transition in &mut self.tables.transitions {
            renumber(&mut transition.source);
            renumber(&mut transition.target);
        }
        self.numbered = None;
        self.states =
            used.iter().enumerate().map(|(new, old)| (old.0.to_string(), StateId::new(new))).collect();
        used.len()
    }

    /// Says that transitions were written together with their outputs, as `outline` has them. The states
    /// after those of the outline are the ones in which an output is due.
    pub(crate) fn written_with_outputs(&mut self, outline: Outline) {
        self.tables.resting = Some(outline.state_count);
        self.outline = Some(outline);
    }

    /// Finishes the model.
    ///
    /// # Errors
    /// If a guard names a feature that the feature model lacks.
    pub fn build(mut self) -> Result<Model> {
        let mut tables = std::mem::take(&mut self.tables);
        tables.initial = self.initial;
        tables.guard_ids = HashMap::new();
        tables.state_count = self.numbered.unwrap_or(self.states.len());
        if self.numbered.is_none() {
            let mut names = vec![Box::<str>::default(); self.states.len()];
            for (name, state) in self.states.drain() {
                names[state.index()] = name.into();
            }
            tables.state_names = StateNames::Named(names);
        }
        self.finish(Behaviour::Flat(tables.into()))
    }

    /// Finishes a model whose states are not listed, but follow from `description`.
    pub(crate) fn build_described(
        self,
        description: impl Description + 'static,
        outline: Option<Outline>,
    ) -> Result<Model> {
        let described = Described {
            actions: description.actions(),
            description: Arc::new(description),
            hidings: Vec::new(),
            last_graph: Arc::default(),
        };
        Self { outline, ..self }.finish(Behaviour::Described(described))
    }

    fn finish(self, behaviour: Behaviour) -> Result<Model> {
        let mut model = Model {
            name: self.name,
            declares_features: self.features.is_some(),
            features: self.features.unwrap_or_default(),
            start_was_given: self.start_was_given,
            constants: self.constants,
            overrides: Vec::new(),
            marks: self.marks.into(),
            specification: Default::default(),
            warnings: self.warnings,
            drawn: None,
            outline: self.outline.map(Arc::new),
            behaviour,
        };
        if !model.declares_features {
            model.features = Arc::new(free_features(&model)?);
        }
        model.check_guards(&model.features)?;
        Ok(model)
    }
}

/// The features that the guards name, with no constraint.
fn free_features(model: &Model) -> Result<FeatureModel> {
    let mut free = FeatureModel::default();
    for name in model.conditions().iter().chain(model.final_conditions()).flat_map(Expr::features) {
        if free.id(name).is_none() {
            free.declare(Feature { name: name.clone(), is_abstract: false, parent: None })?;
        }
    }
    Ok(free)
}
