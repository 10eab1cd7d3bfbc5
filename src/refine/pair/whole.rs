//! The whole graphs of two models, ready to be searched against each other in any products.

use std::cell::OnceCell;

use hashbrown::HashMap;

use crate::features::bdd::{Bdd, Manager};
use crate::features::circuit::Variables;
use crate::features::{Expr, Product, Space};
use crate::model::action::Alphabet;
use crate::model::{Action, GuardId, StateGraph};
use crate::refine::Tuning;
use crate::refine::evidence::Grounds;
use crate::refine::evidence::finding::Finding;
use crate::refine::query::Query;
use crate::refine::search::graph::{Edge, Graph, Label};
use crate::refine::search::plain::{self, Witness};
use crate::refine::search::{Failing, Question, Wanted, family};
use crate::refine::vocabulary::Vocabulary;
use crate::{Limits, Result, tuning};

/// Wherever guards come as one list, it has the first graph's and then the second's.
pub(in crate::refine) struct WholePair<'a> {
    pub graphs: [StateGraph; 2],
    /// The actions of both, by label.
    pub actions: Vec<Action>,
    /// For each graph, by `ActionId`.
    labels: [Vec<Label>; 2],
    guarded: OnceCell<[Graph<u32>; 2]>,
    last_products: Option<SingleProducts>,
    tuning: Tuning,
    pub limits: &'a Limits,
}

/// One product of each model, and the answers so far. Several queries often follow for the same two.
struct SingleProducts {
    /// By guard.
    holds: Vec<bool>,
    graphs: [Graph<()>; 2],
    witnesses: HashMap<Query, Option<Witness>>,
}

/// The transitions of `graph` for which `guard` gives a guard.
fn edges_of<G: Copy + Default + Ord>(
    graph: &StateGraph,
    labels: &[Label],
    guard: impl Fn(GuardId) -> Option<G> + Clone,
) -> Graph<G> {
    let edges = graph.transitions().filter_map(move |step| {
        let guard = guard(step.guard)?;
        Some((step.source.0, Edge { label: labels[step.action.index()], target: step.target.0, guard }))
    });
    Graph::new(graph.states().len(), edges)
}

impl<'a> WholePair<'a> {
    pub fn new(graphs: [StateGraph; 2], tuning: Tuning, limits: &'a Limits) -> Self {
        let mut alphabet = Alphabet::default();
        let labels = graphs
            .each_ref()
            .map(|graph| graph.actions().iter().map(|action| alphabet.intern(action).0).collect());
        let (actions, guarded) = (alphabet.actions, OnceCell::new());
        Self { graphs, actions, labels, guarded, last_products: None, tuning, limits }
    }

    /// A graph against itself.
    pub fn twice(graph: &StateGraph, tuning: Tuning, limits: &'a Limits) -> Self {
        Self::new([graph.clone(), graph.clone()], tuning, limits)
    }

    pub fn vocabularies(&self) -> [Vocabulary<'_>; 2] {
        self.graphs.each_ref().map(Vocabulary::of_graph)
    }

    pub fn guards(&self) -> impl Iterator<Item = &Expr> {
        self.graphs.iter().flat_map(StateGraph::guards)
    }

    /// Builds something for each side, at the same time if that pays. `build` is also given the position
    /// of that side's first guard.
    fn each<T: Send>(&self, build: impl Fn(&StateGraph, &[Label], usize) -> T + Sync) -> [T; 2] {
        let (graphs, labels) = (&self.graphs, &self.labels);
        let offsets = [0, graphs[0].guards().len()];
        let side = |side: usize| build(&graphs[side], &labels[side], offsets[side]);
        if graphs.iter().any(|graph| graph.transitions().len() < tuning::TRANSITIONS_WORTH_A_THREAD) {
            return [side(0), side(1)];
        }
        self.limits.join(|| side(0), || side(1)).into()
    }

    /// Both models with all their transitions. An edge's guard is a position in the one list.
    pub fn guarded(&self) -> &[Graph<u32>; 2] {
        self.guarded.get_or_init(|| {
            self.each(|graph, labels, offset| edges_of(graph, labels, |guard| Some(offset as u32 + guard.0)))
        })
    }

    /// Both models with just the transitions whose guards hold.
    pub fn plain(&self, holds: &[bool]) -> [Graph<()>; 2] {
        self.each(|graph, labels, offset| {
            edges_of(graph, labels, |guard| holds[offset + guard.index()].then_some(()))
        })
    }

    pub fn question<'q, G: Copy + Default + Ord>(
        &'q self,
        graphs: &'q [Graph<G>; 2],
        query: Query,
    ) -> Result<Question<'q, Graph<G>>> {
        query.check_actions(self.vocabularies())?;
        let initial = self.graphs.each_ref().map(|graph| graph.initial().0);
        Ok(query.question(graphs, initial, &self.actions[..], self.tuning, self.limits))
    }

    /// Why the answer is no where just these guards hold, if it is.
    fn witness_where(&mut self, holds: Vec<bool>, query: Query) -> Result<Option<Witness>> {
        let mut single = match self.last_products.take().filter(|last| last.holds == holds) {
            Some(last) => last,
            None => SingleProducts { graphs: self.plain(&holds), holds, witnesses: HashMap::new() },
        };
        if !single.witnesses.contains_key(&query) {
            let witness = plain::refute(self.question(&single.graphs, query)?)?;
            single.witnesses.insert(query, witness);
        }
        Ok(self.last_products.insert(single).witnesses[&query].clone())
    }

    /// A shortest failure for one product of each model, if there is one.
    pub fn finding(&mut self, products: [&Product; 2], query: Query) -> Result<Option<Finding>> {
        let sides = self.graphs.iter().zip(products);
        let holds =
            sides.flat_map(|(graph, product)| graph.guards().iter().map(|guard| product.satisfies(guard)));
        let Some(witness) = self.witness_where(holds.collect(), query)? else { return Ok(None) };
        let (products, grounds) = (products.map(Product::clone), Grounds::whole(self.graphs.clone()));
        Ok(Some(Finding { witness, actions: self.actions.clone(), query, products, grounds }))
    }

    /// Exactly those of `products` in which the answer is no.
    pub fn failing(&mut self, bdd: &mut Manager, guards: &[Bdd], products: Bdd, query: Query) -> Result<Bdd> {
        self.search_with(bdd, guards, products, query, Wanted::default(), None)?.complete()
    }

    /// Those of `products` in which the answer is no, as far as the limits let them be found.
    pub fn search(
        &mut self,
        space: &mut Space,
        guards: &[Bdd],
        products: Bdd,
        query: Query,
        wanted: Wanted,
    ) -> Result<Failing<Bdd>> {
        let variables = space.variables();
        self.search_with(&mut space.bdd, guards, products, query, wanted, Some(&variables))
    }

    fn search_with(
        &mut self,
        bdd: &mut Manager,
        guards: &[Bdd],
        products: Bdd,
        query: Query,
        wanted: Wanted,
        solver: Option<&Variables>,
    ) -> Result<Failing<Bdd>> {
        if products == Bdd::FALSE {
            return Ok(Failing::exactly(products));
        }
        let Some(holds) = settled(bdd, guards, products)? else {
            let question = Question { wanted, ..self.question(self.guarded(), query)? };
            return family::failing(question, bdd, guards, products, solver);
        };
        let fails = self.witness_where(holds, query)?.is_some();
        Ok(Failing::exactly(if fails { products } else { Bdd::FALSE }))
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
