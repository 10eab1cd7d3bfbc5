//! Two models, ready to be searched against each other in any products.

use std::cell::OnceCell;
use std::sync::atomic::AtomicBool;

use hashbrown::HashMap;

use super::evidence::confirm::{Observer, confirm};
use super::evidence::explain::explain;
use super::evidence::sources::sources;
use super::evidence::{QUIESCENCE, unconfirmed};
use super::search::graph::{Edge, Graph, Label};
use super::search::plain::{self, Witness};
use super::search::{Failing, Question, family};
use super::{Counterexample, Relation, Tuning};
use crate::features::Product;
use crate::features::bdd::{Bdd, Manager};
use crate::model::action::Alphabet;
use crate::model::replay::Variant;
use crate::model::{Action, GuardId, Model};
use crate::{Error, Limits, Location, Result};

/// What is asked of the two models.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Query {
    pub relation: Relation,
    /// Whether the second model is to refine the first.
    pub reversed: bool,
    /// As [`Question::only_hangs`].
    pub only_hangs: bool,
}

impl Query {
    /// Whether the first model hangs only where the second can.
    pub const HANGS: Self = Self { only_hangs: true, ..Self::of(Relation::WeakFailures) };

    /// Whether the first model refines the second.
    pub const fn of(relation: Relation) -> Self {
        Self { relation, reversed: false, only_hangs: false }
    }

    /// The positions of the refining model and of the refined one.
    pub fn sides(self) -> [usize; 2] {
        if self.reversed { [1, 0] } else { [0, 1] }
    }
}

/// One product of each model, and what is known about them.
struct Chosen {
    holds: Vec<bool>,
    graphs: [Graph<()>; 2],
    witnesses: HashMap<Query, Option<Witness>>,
}

/// Wherever guards come as one list, it has the first model's and then the second's.
pub(super) struct Pair<'a> {
    pub models: [&'a Model; 2],
    pub actions: Vec<Action>,
    labels: [Vec<Label>; 2],
    guarded: OnceCell<[Graph<u32>; 2]>,
    chosen: Option<Chosen>,
    tuning: Tuning,
    pub limits: &'a Limits,
}

/// The transitions of `model` for which `guard` gives a guard.
fn graph<G: Copy + Default + Ord>(
    model: &Model,
    labels: &[Label],
    guard: impl Fn(GuardId) -> Option<G> + Clone,
) -> Graph<G> {
    let edges = model.transitions().filter_map(move |step| {
        let guard = guard(step.guard)?;
        Some((step.source.0, Edge { label: labels[step.action.index()], target: step.target.0, guard }))
    });
    Graph::new(model.states().len(), edges)
}

impl<'a> Pair<'a> {
    pub fn new(models: [&'a Model; 2], tuning: Tuning, limits: &'a Limits) -> Result<Self> {
        models.iter().try_for_each(|model| model.require_whole())?;
        let mut alphabet = Alphabet::default();
        let labels =
            models.map(|model| model.actions().iter().map(|action| alphabet.intern(action).0).collect());
        Ok(Self {
            models,
            actions: alphabet.actions,
            labels,
            guarded: OnceCell::new(),
            chosen: None,
            tuning,
            limits,
        })
    }

    /// Builds something for each side, at the same time if that pays.
    fn each<T: Send>(&self, build: impl Fn(&Model, &[Label], usize) -> T + Sync) -> [T; 2] {
        const WORTH_A_THREAD: usize = 50_000;
        let (models, labels) = (self.models, &self.labels);
        let offsets = [0, models[0].guards().len()];
        let side = |side: usize| build(models[side], &labels[side], offsets[side]);
        if models.iter().any(|model| model.transitions().len() < WORTH_A_THREAD) {
            return [side(0), side(1)];
        }
        self.limits.join(|| side(0), || side(1)).into()
    }

    /// Both models with all their transitions. An edge's guard is a position in the one list.
    pub fn guarded(&self) -> &[Graph<u32>; 2] {
        self.guarded.get_or_init(|| {
            self.each(|model, labels, offset| graph(model, labels, |guard| Some(offset as u32 + guard.0)))
        })
    }

    /// Both models with just the transitions whose guards hold.
    pub fn plain(&self, holds: &[bool]) -> [Graph<()>; 2] {
        self.each(|model, labels, offset| {
            graph(model, labels, |guard| holds[offset + guard.index()].then_some(()))
        })
    }

    pub fn question<'q, G>(&'q self, graphs: &'q [Graph<G>; 2], query: Query) -> Result<Question<'q, G>> {
        let Query { relation, only_hangs, .. } = query;
        if let Some(model) = self
            .models
            .iter()
            .find(|model| relation.sees_quiescence() && model.find_action(QUIESCENCE).is_some())
        {
            let error = Error::input(format!(
                "an action is called `{QUIESCENCE}`, which {relation} keeps for the absence of outputs"
            ));
            return Err(error
                .at(Location::whole(model.name()))
                .with_help("remove its transitions, or rename it"));
        }
        let sides = query.sides();
        Ok(Question {
            graphs: sides.map(|side| &graphs[side]),
            initial: sides.map(|side| self.models[side].initial().0),
            relation,
            actions: &self.actions,
            reflexive: false,
            only_hangs,
            failure_found: None,
            tuning: self.tuning,
            limits: self.limits,
        })
    }

    /// Why the answer is no where just these guards hold, if it is.
    fn witness_where(&mut self, holds: Vec<bool>, query: Query) -> Result<Option<Witness>> {
        let mut chosen = match self.chosen.take().filter(|chosen| chosen.holds == holds) {
            Some(chosen) => chosen,
            None => Chosen { graphs: self.plain(&holds), holds, witnesses: HashMap::new() },
        };
        if !chosen.witnesses.contains_key(&query) {
            let witness = plain::refute(self.question(&chosen.graphs, query)?)?;
            chosen.witnesses.insert(query, witness);
        }
        Ok(self.chosen.insert(chosen).witnesses[&query].clone())
    }

    /// Why the answer is no for one product of each model, if it is.
    pub fn witness(&mut self, products: [&Product; 2], query: Query) -> Result<Option<Witness>> {
        let guards = self.models.into_iter().zip(products);
        let holds =
            guards.flat_map(|(model, product)| model.guards().iter().map(|guard| product.satisfies(guard)));
        self.witness_where(holds.collect(), query)
    }

    /// Exactly those of `products` in which the answer is no.
    pub fn failing(&mut self, bdd: &mut Manager, guards: &[Bdd], products: Bdd, query: Query) -> Result<Bdd> {
        self.search(bdd, guards, products, query, None)?.complete()
    }

    /// Those of `products` in which the answer is no, as far as the limits let them be found.
    /// `failure_found` is as in [`Question`].
    pub fn search(
        &mut self,
        bdd: &mut Manager,
        guards: &[Bdd],
        products: Bdd,
        query: Query,
        failure_found: Option<&AtomicBool>,
    ) -> Result<Failing<Bdd>> {
        if products == Bdd::FALSE {
            return Ok(Failing::exactly(products));
        }
        let Some(holds) = settled(bdd, guards, products)? else {
            let question = Question { failure_found, ..self.question(self.guarded(), query)? };
            return family::failing(question, bdd, guards, products);
        };
        let fails = self.witness_where(holds, query)?.is_some();
        Ok(Failing::exactly(if fails { products } else { Bdd::FALSE }))
    }

    /// A shortest counterexample for one product of each model, if there is one.
    pub fn counterexample(
        &mut self,
        products: [&Product; 2],
        query: Query,
    ) -> Result<Option<Counterexample>> {
        let Some(witness) = self.witness(products, query)? else { return Ok(None) };
        let variants = query.sides().map(|side| Variant::new(self.models[side], products[side]));
        let observers = variants.each_ref().map(|variant| Observer::of(variant, query.relation));
        let found = explain(&witness, &self.actions, observers[1]);
        confirm(&found, observers, self.limits)?;
        Ok(Some(Counterexample {
            product: Some(products[0].clone()),
            reversed: query.reversed,
            livelock: observers[0].ends_in_livelock(&found),
            sources: sources(&found, observers),
            ..found
        }))
    }

    /// As [`Self::counterexample`], for products that are known to fail.
    pub fn refutation(&mut self, products: [&Product; 2], query: Query) -> Result<Counterexample> {
        self.counterexample(products, query)?.ok_or_else(unconfirmed)
    }
}

/// The value of each guard, if all of `products` agree on them.
fn settled(bdd: &mut Manager, guards: &[Bdd], products: Bdd) -> Result<Option<Vec<bool>>> {
    let mut values = Vec::new();
    for &guard in guards {
        let holds = bdd.meet(products, guard)?;
        if holds == bdd.meet(products, !guard)? {
            return Ok(None);
        }
        values.push(holds);
    }
    Ok(Some(values))
}
