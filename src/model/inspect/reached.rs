//! Inspecting a whole state graph, from `R(s)`: for each state, the products that reach it.

use hashbrown::HashMap;

use super::findings::Usage;
use super::inspector::{Inspector, Size};
use super::{Inspection, Lines};
use crate::features::{Expr, Scope, Set, Space};
use crate::model::{OriginId, StateGraph, TransitionId};
use crate::{Limits, Result};

pub(super) struct Reached<'a> {
    pub graph: &'a StateGraph,
    /// By `GuardId`.
    pub guards: Vec<Set>,
    /// For each state, the products in the scope that reach it.
    pub products: Vec<Set>,
}

/// By a component and one of its states: the products that get the component there.
type LocalStates = HashMap<(usize, usize), Set>;

impl StateGraph {
    /// As [`Model::inspect`](crate::model::Model::inspect), for products that the graph was explored for.
    pub(crate) fn inspect(&self, scope: &Scope, limits: &Limits) -> Result<Inspection> {
        let _phase = limits.phase("inspecting");
        let conditions = self.guards().iter().chain(self.model.inspected_conditions());
        let mut space = Space::new(self.features(), scope, conditions, limits)?;
        let in_scope = space.scope();
        let products = self.reachable(&mut space, in_scope, limits)?;
        let reached = Reached { graph: self, guards: self.guard_sets(&mut space)?, products };
        let (usages, live_transitions) = reached.usages(&mut space, limits)?;
        let has_dead = usages.iter().any(|usage| !usage.is_live);
        let local_states = if has_dead { reached.local_states(&mut space)? } else { LocalStates::new() };
        let mut states = 0_usize;
        for &products in &reached.products {
            states += usize::from(!space.is_empty(products)?);
        }

        let mut inspector = Inspector::new(&self.model, Lines::of(self), &mut space, limits);
        let findings = inspector.findings(usages, |origin, _| {
            let source =
                self.model.outline.as_ref().and_then(|outline| *outline.sources.get(origin.index())?);
            Ok(source.and_then(|source| local_states.get(&source).copied()).unwrap_or(Set::FALSE))
        })?;
        let deadlocks = reached.deadlocks(&mut inspector)?;
        let size = Size { states: Some(states.into()), transitions: Some(live_transitions.into()) };
        inspector.conclude(scope, findings, deadlocks, size)
    }

    /// As [`Model::drawn_counts`](crate::model::Model::drawn_counts).
    pub(crate) fn drawn_counts(&self) -> (usize, usize) {
        self.model.drawn_counts().unwrap_or((self.states().len(), self.transitions().len()))
    }
}

impl Reached<'_> {
    /// The usage of each written transition, and the number of live transitions in the graph.
    fn usages(&self, space: &mut Space, limits: &Limits) -> Result<(Vec<Usage>, usize)> {
        let graph = self.graph;
        let unused = |origin| {
            Ok(Usage { reached: Set::FALSE, is_live: false, guard: self.written_guard(origin, space)? })
        };
        let mut usages =
            (0..graph.origin_count()).map(OriginId::new).map(unused).collect::<Result<Vec<_>>>()?;
        let mut live_transitions = 0;
        for transition in graph.transitions() {
            limits.tick(transition.id.index())?;
            let reached = self.products[transition.source.index()];
            let is_live = space.meet(reached, self.guards[transition.guard.index()])?;
            live_transitions += usize::from(is_live);
            for origin in graph.origins(transition.id) {
                let usage = &mut usages[origin.index()];
                usage.reached = space.or(usage.reached, reached)?;
                usage.is_live |= is_live;
            }
        }
        Ok((usages, live_transitions))
    }

    fn written_guard(&self, origin: OriginId, space: &mut Space) -> Result<Option<Set>> {
        if let Some(written) = self.graph.model.written(origin) {
            return (written.guard != Expr::True).then(|| space.function(&written.guard)).transpose();
        }
        let transition = self.graph.transition(TransitionId(origin.0));
        Ok((*self.graph.guard(transition) != Expr::True).then(|| self.guards[transition.guard.index()]))
    }

    fn local_states(&self, space: &mut Space) -> Result<LocalStates> {
        let mut local_states = LocalStates::new();
        for state in self.graph.states() {
            for component_and_state in self.graph.local_states(state).into_iter().enumerate() {
                let products = local_states.entry(component_and_state).or_insert(Set::FALSE);
                *products = space.or(*products, self.products[state.index()])?;
            }
        }
        Ok(local_states)
    }
}
