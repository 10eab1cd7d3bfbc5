//! Dead and false-optional transitions, each with its place and its products.

use hashbrown::HashMap;

use crate::features::{Expr, Product, Set, Space};
use crate::model::outline::Written;
use crate::model::{OriginId, StateGraph, TransitionId};
use crate::{Limits, Location, Result};

/// A dead or a false-optional transition.
#[derive(Clone, Debug, serde::Serialize)]
#[non_exhaustive]
pub struct Finding {
    /// Where it was written.
    #[serde(flatten)]
    pub location: Location,
    /// The state that it leaves.
    pub source: String,
    /// Its action.
    pub action: String,
    /// The state that it enters.
    pub target: String,
    /// Its guard, as written.
    pub guard: Expr,
    /// The products that get as far as its guard.
    #[serde(rename = "reached_when")]
    pub reached: Expr,
    /// Whether it is dead although products get to its state: its condition over data never holds
    /// there, or a component that shares its action is never ready.
    pub blocked: bool,
}

pub(super) struct Search<'a, 'b> {
    pub graph: &'a StateGraph,
    pub space: &'a mut Space<'b>,
    pub limits: &'a Limits,
    pub guards: Vec<Set>,
    pub reached: Vec<Set>,
    /// How many of the model's transitions some product can take, once [`Self::transitions`] has run.
    pub live_transitions: usize,
    conditions: HashMap<Set, Expr>,
    examples: HashMap<Set, Option<Product>>,
    /// The products that get each component to each of its states, once that has been asked.
    places: Option<HashMap<(usize, usize), Set>>,
}

impl<'a, 'b> Search<'a, 'b> {
    pub fn new(graph: &'a StateGraph, space: &'a mut Space<'b>, limits: &'a Limits) -> Result<Self> {
        let reached = graph.reachable(space, space.scope(), limits)?;
        Ok(Self {
            graph,
            guards: graph.guard_sets(space)?,
            space,
            limits,
            reached,
            live_transitions: 0,
            conditions: HashMap::new(),
            examples: HashMap::new(),
            places: None,
        })
    }

    /// How many states some product reaches.
    pub fn reachable_states(&mut self) -> Result<usize> {
        let mut count = 0;
        for &products in &self.reached {
            count += usize::from(!self.space.is_empty(products)?);
        }
        Ok(count)
    }

    /// The dead transitions, and the false-optional ones.
    pub fn transitions(&mut self) -> Result<(Vec<Finding>, Vec<Finding>)> {
        let (mut dead, mut false_optional) = (Vec::new(), Vec::new());
        for (at, (reached, is_live)) in self.uses()?.into_iter().enumerate() {
            if !is_live && reached == Set::FALSE {
                let waiting = self.waiting(at)?;
                dead.push(Finding { blocked: waiting != Set::FALSE, ..self.finding(at, waiting)? });
            } else if !is_live {
                dead.push(self.finding(at, reached)?);
            } else if let Some(guard) = self.written_guard(at)?
                && self.space.is_subset(reached, guard)?
            {
                false_optional.push(self.finding(at, reached)?);
            }
        }
        Ok((dead, false_optional))
    }

    /// For each written transition: the products that get as far as its guard, and whether one passes.
    fn uses(&mut self) -> Result<Vec<(Set, bool)>> {
        let graph = self.graph;
        let mut uses = vec![(Set::FALSE, false); graph.origin_count()];
        for origin in graph.model.chart().iter().flat_map(|chart| &chart.start) {
            uses[origin.index()] = (self.space.scope(), true);
        }
        for transition in graph.transitions() {
            self.limits.tick(transition.id.index())?;
            let reached = self.reached[transition.source.index()];
            let is_live = self.space.meet(reached, self.guards[transition.guard.index()])?;
            self.live_transitions += usize::from(is_live);
            if graph.model.outline.is_none() {
                uses[transition.id.index()] = (reached, is_live);
                continue;
            }
            for origin in graph.origins(transition.id) {
                let (before, was_live) = uses[origin.index()];
                uses[origin.index()] = (self.space.or(before, reached)?, was_live || is_live);
            }
        }
        Ok(uses)
    }

    /// The products in which a component gets to the state that its written transition leaves.
    fn waiting(&mut self, at: usize) -> Result<Set> {
        let Some(outline) = &self.graph.model.outline else { return Ok(Set::FALSE) };
        let Some(&Some(source)) = outline.sources.get(at) else { return Ok(Set::FALSE) };
        if self.places.is_none() {
            let mut places = HashMap::new();
            for state in self.graph.states() {
                for place in self.graph.local_states(state).into_iter().enumerate() {
                    let products = places.entry(place).or_insert(Set::FALSE);
                    *products = self.space.or(*products, self.reached[state.index()])?;
                }
            }
            self.places = Some(places);
        }
        let products = self.places.as_ref().and_then(|places| places.get(&source)).copied();
        let presence = self.space.function(&outline.transitions[at].presence)?;
        self.space.and(products.unwrap_or(Set::FALSE), presence)
    }

    /// The guard of a written transition, unless it is literally `true`.
    fn written_guard(&mut self, at: usize) -> Result<Option<Set>> {
        if let Some(written) = self.graph.model.written(OriginId::new(at)) {
            return (written.guard != Expr::True).then(|| self.space.function(&written.guard)).transpose();
        }
        let transition = self.graph.transition(TransitionId::new(at));
        Ok((*self.graph.guard(transition) != Expr::True).then(|| self.guards[transition.guard.index()]))
    }

    fn finding(&mut self, at: usize, reached: Set) -> Result<Finding> {
        let origin = OriginId::new(at);
        let Written { source, action, target, guard, .. } = self.graph.as_written(origin).into_owned();
        Ok(Finding {
            location: self.graph.location(origin),
            source,
            action,
            target,
            guard,
            reached: self.condition(reached)?,
            blocked: false,
        })
    }

    /// One of `products`, unless there is none.
    pub fn example(&mut self, products: Set) -> Result<Option<Product>> {
        if !self.examples.contains_key(&products) {
            self.examples.insert(products, self.space.pick(products)?);
        }
        Ok(self.examples[&products].clone())
    }

    pub fn condition(&mut self, set: Set) -> Result<Expr> {
        if !self.conditions.contains_key(&set) {
            self.conditions.insert(set, self.space.condition(set)?);
        }
        Ok(self.conditions[&set].clone())
    }
}
