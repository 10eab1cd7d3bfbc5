//! The engine that goes through explored states one by one, with a set of products for each.

mod digraph;
mod pairs;
mod positions;

use super::automaton::Automaton;
use super::engine::{Goal, StateSpace, Witness};
use crate::features::{Product, Scope, Set, Space};
use crate::model::compose::{CaseSplitter, Term};
use crate::model::property::Formula;
use crate::model::run::Path;
use crate::model::{Explored, Explorer, Model, StateId, Transition};
use crate::{Error, Limits, Result, tuning};
use digraph::Ways;
use pairs::Pairs;
use positions::{Bound, Positions};

pub(super) struct Search<'e, 'a> {
    positions: Positions<'e, 'a>,
    is_whole: bool,
}

impl<'e, 'a> Search<'e, 'a> {
    /// An engine for `products`, for which the model was `explored`.
    pub fn new(
        explored: &'e Explored,
        products: Set,
        splitter: &'e mut CaseSplitter<'a>,
        limits: &'e Limits,
    ) -> Result<Self> {
        let is_whole = matches!(explored, Explored::Whole(_)) && products == splitter.space.scope();
        Ok(Self { positions: Positions::new(explored, products, splitter, limits)?, is_whole })
    }

    /// Takes the steps of these `positions` once more, in the one `product`.
    fn replayed<'m>(&self, model: &'m Model, positions: &[usize], product: &Product) -> Result<Witness<'m>> {
        let graph = self.positions.explored.graph();
        let mut explorer = Explorer::of_product(model, product, self.positions.limits)?;
        explorer.allow_usual_max_states();
        let start = explorer.graph().initial();
        let mut path = Path { start, steps: Vec::new(), loop_start: None };
        for step in positions.iter().filter_map(|&position| self.positions.steps[position]) {
            let target = explorer.copy_state(graph, graph.transition(step).target);
            let own = explorer.expand(path.end())?;
            // Without an outline, each step of a graph is its own origin.
            let has_origins = own.model().outline.is_some() || own.model().is_flat();
            let is_same = |other: &Transition| {
                other.target == target
                    && own.unhidden_action(other.id) == graph.unhidden_action(step)
                    && (!has_origins || own.origins(other.id).eq(graph.origins(step)))
                    && product.satisfies(own.guard(*other))
            };
            path.steps.push(Some(own.outgoing(path.end()).find(is_same).ok_or_else(no_evidence)?));
        }
        Ok(Witness { explorer, path, is_shortest: false })
    }

    fn model(&self) -> &'e Model {
        self.positions.explored.graph().model()
    }

    /// A run of `product` that `automaton` accepts, if the explored states have one.
    fn find_lasso<'m>(
        &mut self,
        model: &'m Model,
        automaton: &Automaton,
        product: &Product,
    ) -> Result<Option<Witness<'m>>> {
        let (start, alike) = (self.positions.initial(), self.space().like(product)?);
        let mut most_nodes = tuning::NODES_NEAR_A_LOOP;
        let [stem, cycle] = loop {
            let pairs = Pairs::new(&mut self.positions, automaton, [start].into_iter(), alike, most_nodes)?;
            match pairs.lasso(alike, self.space())? {
                Some(lasso) => break lasso,
                None if pairs.is_whole => return Ok(None),
                None => most_nodes *= 16,
            }
        };
        let loop_start = stem.iter().filter(|&&position| self.positions.steps[position].is_some()).count();
        let mut witness = self.replayed(model, &[stem, cycle].concat(), product)?;
        witness.path.loop_start = Some(loop_start);
        Ok(Some(witness))
    }
}

/// A run of `product` that `automaton` accepts, if there is one among the states nearest to the start.
pub(super) fn lasso_near_start<'m>(
    model: &'m Model,
    automaton: &Automaton,
    product: &Product,
    limits: &Limits,
) -> Result<Option<Witness<'m>>> {
    let scope = Scope::listed([product.clone()]);
    let guards = automaton.literals.iter().flat_map(Formula::terms).flat_map(Term::guards);
    let named = model.conditions().iter().chain(model.final_conditions()).chain(guards);
    let mut splitter = CaseSplitter::new(Space::new(model.features(), &scope, named, limits)?);
    let explored = model.explore_up_to(tuning::STATES_NEAR_A_LOOP, &scope, limits)?;
    Search::new(&explored, splitter.space.scope(), &mut splitter, limits)?
        .find_lasso(model, automaton, product)
}

fn no_evidence() -> Error {
    Error::internal("a product was found to break a property, but no run of it does")
}

impl<'a> StateSpace<'a> for Search<'_, 'a> {
    fn space(&mut self) -> &mut Space<'a> {
        &mut self.positions.splitter.space
    }

    fn is_whole(&self) -> bool {
        self.is_whole
    }

    fn starting_with(&mut self, condition: &Formula) -> Result<(Set, bool)> {
        let (positions, scope) =
            (&mut self.positions.graph.span(self.positions.initial()), self.space().scope());
        let mut products = |bound| {
            let values = self.positions.values(condition, bound)?;
            self.positions.products_with(&values, positions.clone())
        };
        let (surely, perhaps) = (products(Bound::Surely)?, products(Bound::Perhaps)?);
        let is_known =
            positions.start < positions.end && self.positions.reached[self.positions.initial()] == scope;
        Ok((surely, is_known && surely == perhaps))
    }

    fn reaching(&mut self, condition: &Formula) -> Result<Set> {
        let values = self.positions.values(condition, Bound::Surely)?;
        self.positions.products_with(&values, 0..values.len())
    }

    fn accepted_by(&mut self, automaton: &Automaton) -> Result<Set> {
        let (start, limits) = (self.positions.initial(), self.positions.limits);
        let pairs = Pairs::new(&mut self.positions, automaton, [start].into_iter(), Set::TRUE, usize::MAX)?;
        Ok(pairs.accepting(self.space(), limits)?[0])
    }

    fn stranded_by(&mut self, automaton: &Automaton) -> Result<Set> {
        let (states, limits) = (0..self.positions.reached.len(), self.positions.limits);
        let pairs = Pairs::new(&mut self.positions, automaton, states, Set::TRUE, usize::MAX)?;
        let (space, mut stranded) = (&mut self.positions.splitter.space, Set::FALSE);
        for (&reached, accepting) in self.positions.reached.iter().zip(pairs.accepting(space, limits)?) {
            let own = space.minus(reached, accepting)?;
            stranded = space.or(stranded, own)?;
        }
        Ok(stranded)
    }

    fn path_to(&mut self, goal: &Goal, product: &Product) -> Result<Witness<'_>> {
        let in_state = self.positions.values(&goal.in_state, Bound::Surely)?;
        let at_step = self.positions.values(&goal.at_step, Bound::Surely)?;
        let Positions { graph, splitter, explored, limits, .. } = &self.positions;
        let has = |set| splitter.space.contains(set, product).unwrap_or_default();
        let is_own = |position: usize| has(graph.edges[position].products);
        let (mut ways, mut layer) = (Ways::from(self.positions.initial()), vec![self.positions.initial()]);
        // In a part of the graph, what is `possibly` so may be unknown in a state that is nearer.
        let mut is_shortest = matches!(explored, Explored::Whole(_)) || !goal.at_step.has_possibly();
        let mut is_layer_known = true;
        while !layer.is_empty() {
            limits.check()?;
            is_shortest &= is_layer_known;
            is_layer_known = !layer.iter().any(|&state| explored.is_at_edge(StateId::new(state)));
            let find = |values: &[Set]| {
                let mut positions =
                    layer.iter().flat_map(|&state| graph.span(state).map(move |it| (state, it)));
                positions.find(|&(_, position)| has(values[position]) && is_own(position))
            };
            if let Some((state, _)) = find(&in_state) {
                let way = ways.to(state);
                return Ok(Witness {
                    is_shortest: is_shortest || way.is_empty(),
                    ..self.replayed(self.model(), &way, product)?
                });
            }
            if let Some((state, last)) = find(&at_step) {
                let way = [ways.to(state), vec![last]].concat();
                return Ok(Witness {
                    is_shortest: is_shortest && is_layer_known,
                    ..self.replayed(self.model(), &way, product)?
                });
            }
            layer = ways.next_layer(graph, &layer, is_own);
        }
        Err(no_evidence())
    }

    fn lasso(&mut self, automaton: &Automaton, product: &Product) -> Result<Witness<'_>> {
        self.find_lasso(self.model(), automaton, product)?.ok_or_else(no_evidence)
    }
}
