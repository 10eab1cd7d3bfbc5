//! Walking a test: the products that show it, and the transitions that it can meet on its way.

use hashbrown::HashSet;

use super::Test;
use super::script::{End, Script};
use crate::features::{Expr, FeatureId, Product, Scope, Set, Space};
use crate::model::walker::{FamilyWalker, OneProduct, ProductWalker, Reading, StateSet, Walker};
use crate::model::{Explorer, GuardId, Model, OriginId, StateGraph, StateId};
use crate::{Limits, Result};

impl<R: Reading> Walker<'_, '_, R> {
    /// The part of `states` that shows `end`.
    pub(crate) fn showing(&mut self, states: StateSet<R::Set>, end: &End) -> Result<StateSet<R::Set>> {
        match end {
            End::Open => Ok(states),
            End::Refuses(actions) => self.refusing(&states, |action| actions.binary_search(&action).is_ok()),
            End::Ready(actions) => self.ready_for(&states, actions),
        }
    }

    /// Those of `products` that show `script`. `visit` sees each number of moves that some of them can
    /// make, from 0, and where they can be then.
    pub(crate) fn follow(
        &mut self,
        script: &Script,
        products: R::Set,
        mut visit: impl FnMut(&StateGraph, usize, &StateSet<R::Set>),
    ) -> Result<R::Set> {
        let mut states = self.start(products)?;
        visit(self.graph(), 0, &states);
        let mut visited = 0;
        for (done, &next) in script.moves.iter().enumerate() {
            visited += states.len();
            self.explorer.limits().check_states(visited)?;
            self.explorer.limits().tick(done)?;
            states = self.after(&states, next)?;
            if states.is_empty() {
                return Ok(R::NONE);
            }
            visit(self.graph(), done + 1, &states);
        }
        let ends = self.showing(states, &script.end)?;
        self.products(&ends)
    }

    /// Those of `products` that show `script`.
    pub(crate) fn condition(&mut self, script: &Script, products: R::Set) -> Result<R::Set> {
        self.follow(script, products, |_, _, _| {})
    }
}

impl FamilyWalker<'_, '_, '_> {
    /// Those of `products` to which `test` applies.
    pub(crate) fn applies(&mut self, test: &Test, products: Set) -> Result<Set> {
        let allowed = test.allowed_among(self.reading.space, products)?;
        let script = Script::compile(test, self.explorer);
        self.condition(&script, allowed)
    }
}

impl ProductWalker<'_, '_> {
    pub(crate) fn applies(&mut self, test: &Test) -> Result<bool> {
        let script = Script::compile(test, self.explorer);
        Ok(test.is_allowed(&self.reading.product) && self.condition(&script, true)?)
    }

    /// The features in the guards of the transitions that `script` can meet, in order. The explorer must
    /// be one for all products, since the transitions that this product lacks count too. If the outputs have
    /// too many orders to tell, that is the features of all guards.
    pub(crate) fn footprint(&mut self, script: &Script) -> Result<Vec<FeatureId>> {
        let mut met = Met::default();
        let orders = self.follow_every_order(script, true, |graph, done, states| {
            for state in states.states() {
                met.add(graph, script, done, state);
            }
        })?;
        let model = self.graph().model();
        Ok(if orders.is_some() { met.features(self.graph()) } else { named_by(model, model.conditions()) })
    }
}

/// The features of `model` that `conditions` name, in order.
pub(super) fn named_by<'e>(model: &Model, conditions: impl IntoIterator<Item = &'e Expr>) -> Vec<FeatureId> {
    let names = conditions.into_iter().flat_map(Expr::features);
    let mut features = Vec::from_iter(names.filter_map(|name| model.features().id(name)));
    features.sort_unstable();
    features.dedup();
    features
}

/// What a test has met that can name features.
#[derive(Default)]
struct Met {
    guards: HashSet<GuardId>,
    /// The written transitions of those steps. Where absent components move along, the guard of a step
    /// does not name their presence.
    taking_part: HashSet<OriginId>,
    /// In a model with data, the written transitions, whether or not their `when` holds.
    written: HashSet<OriginId>,
}

impl Met {
    fn add(&mut self, graph: &StateGraph, script: &Script, done: usize, state: StateId) {
        script.met(graph, done, state, &mut |step| {
            self.guards.insert(step.guard);
            if graph.model().outline.is_some() {
                self.taking_part.extend(graph.origins(step.id));
            }
        });
        self.written.extend(script.met_as_written(graph, done, state));
    }

    fn features(self, graph: &StateGraph) -> Vec<FeatureId> {
        let model = graph.model();
        let guards = self.guards.iter().map(|guard| &graph.guards()[guard.index()]);
        let presences = self.taking_part.iter().filter_map(|&origin| Some(&model.written(origin)?.presence));
        let names = guards.chain(presences).flat_map(|condition| condition.features());
        let names =
            names.chain(model.outline.iter().flat_map(|outline| &outline.features_in_every_footprint));
        let mut features = Vec::from_iter(names.filter_map(|name| model.features().id(name)));
        features.extend(self.written.iter().flat_map(|&origin| written_features(model, origin)));
        features.sort_unstable();
        features.dedup();
        features
    }
}

impl Script {
    /// In a model with data, the written transitions with guards that the test can meet in `state` after
    /// `done` moves, whether or not their `when` holds.
    pub(super) fn met_as_written(&self, graph: &StateGraph, done: usize, state: StateId) -> Vec<OriginId> {
        if !graph.model().has_written_steps() {
            return Vec::new();
        }
        let mut steps = graph.written_steps(state);
        match self.moves.get(done) {
            Some(next) => {
                let action = next.and_then(|id| graph.actions().get(id.index()));
                steps.retain(|step| step.is_spontaneous || action.is_some_and(|it| step.answers(it)));
            }
            None if self.end != End::Open => {}
            None => steps.retain(|step| step.is_spontaneous && self.awaits_response(graph)),
        }
        steps.iter().map(|step| step.origin).collect()
    }
}

/// The features that a written transition names, and the presence condition of its component.
pub(super) fn written_features(model: &Model, origin: OriginId) -> impl Iterator<Item = FeatureId> {
    let names = model.written(origin).into_iter().flat_map(|written| written.all_features());
    names.filter_map(|name| model.features().id(name))
}

impl Test {
    /// Whether the test is an observation of `model` in `product`, and `only_when` holds there.
    ///
    /// # Errors
    /// If a limit is reached, or a step on the test's way takes a variable out of its range.
    pub fn applies(&self, model: &Model, product: &Product, limits: &Limits) -> Result<bool> {
        let mut explorer = Explorer::new(model, &Scope::all(), limits)?;
        OneProduct::new(product).walker(&mut explorer).applies(self)
    }

    /// The features named in the guards of the transitions that the test can meet in `product`, in any order
    /// of its outputs, enabled or not and whether or not their `when` holds. They are in the order of the
    /// feature model.
    ///
    /// ```
    /// use refam::suite::{Ending, Step, Test};
    ///
    /// let text = "features Tea, Free \n initial s \n s -> s : tea [Tea] \n s -> s : pay [!Free]";
    /// let model = refam::formats::Reader::new().parse("drinks.fam", text)?;
    /// let test = Test::new([Step::new("tea")], Ending::Open);
    /// let product = model.features().product(["Tea"])?;
    /// assert_eq!(test.footprint(&model, &product, &Default::default())?, ["Tea"]);
    /// # Ok::<(), refam::Error>(())
    /// ```
    ///
    /// # Errors
    /// As [`Test::applies`].
    pub fn footprint<'m>(
        &self,
        model: &'m Model,
        product: &Product,
        limits: &Limits,
    ) -> Result<Vec<&'m str>> {
        let mut explorer = Explorer::new(model, &Scope::all(), limits)?;
        let script = Script::compile(self, &mut explorer);
        let features = OneProduct::new(product).walker(&mut explorer).footprint(&script)?;
        Ok(features.into_iter().map(|feature| &**model.features().name(feature)).collect())
    }

    /// Whether `only_when` holds in `product`.
    pub(crate) fn is_allowed(&self, product: &Product) -> bool {
        self.only_when.as_ref().is_none_or(|only| product.satisfies(only))
    }

    /// Those of `products` in which `only_when` holds.
    pub(crate) fn allowed_among(&self, space: &mut Space, products: Set) -> Result<Set> {
        let Some(only) = &self.only_when else { return Ok(products) };
        let only = space.function(only)?;
        space.and(products, only)
    }
}
