//! Dead and false-optional transitions, each with its place and its products.

use hashbrown::HashMap;

use super::inspector::Inspector;
use crate::features::{Expr, Set};
use crate::model::outline::Written;
use crate::model::{OriginId, TransitionId};
use crate::{Location, Result};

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

#[derive(Default)]
pub(super) struct Findings {
    pub dead: Vec<Finding>,
    pub false_optional: Vec<Finding>,
    /// How many transitions of the state graph some product can take.
    pub live_transitions: usize,
}

/// What the products make of one written transition.
#[derive(Clone, Copy)]
struct Usage {
    /// The products that get as far as its guard.
    reached: Set,
    /// Whether one of them passes.
    is_live: bool,
}

/// By a component and one of its states: the products that get the component there.
type LocalStates = HashMap<(usize, usize), Set>;

impl Inspector<'_, '_> {
    pub fn findings(&mut self) -> Result<Findings> {
        let (usages, live_transitions) = self.usages()?;
        let mut findings = Findings { live_transitions, ..Findings::default() };
        let is_never_offered = |usage: &Usage| usage.reached == Set::FALSE;
        let local_states =
            if usages.iter().any(is_never_offered) { self.local_states()? } else { LocalStates::new() };
        for (origin, usage) in (0..).map(OriginId::new).zip(usages) {
            if is_never_offered(&usage) {
                let waiting = self.waiting(origin, &local_states)?;
                findings
                    .dead
                    .push(Finding { blocked: waiting != Set::FALSE, ..self.finding(origin, waiting)? });
            } else if !usage.is_live {
                findings.dead.push(self.finding(origin, usage.reached)?);
            } else if let Some(guard) = self.written_guard(origin)?
                && self.space.is_subset(usage.reached, guard)?
            {
                findings.false_optional.push(self.finding(origin, usage.reached)?);
            }
        }
        Ok(findings)
    }

    /// The usage of each written transition, and the number of live transitions in the graph.
    fn usages(&mut self) -> Result<(Vec<Usage>, usize)> {
        let graph = self.graph;
        let mut usages = vec![Usage { reached: Set::FALSE, is_live: false }; graph.origin_count()];
        for origin in graph.model.chart().iter().flat_map(|chart| &chart.start) {
            usages[origin.index()] = Usage { reached: self.space.scope(), is_live: true };
        }
        let mut live_transitions = 0;
        for transition in graph.transitions() {
            self.limits.tick(transition.id.index())?;
            let reached = self.reached[transition.source.index()];
            let is_live = self.space.meet(reached, self.guards[transition.guard.index()])?;
            live_transitions += usize::from(is_live);
            for origin in graph.origins(transition.id) {
                let usage = &mut usages[origin.index()];
                usage.reached = self.space.or(usage.reached, reached)?;
                usage.is_live |= is_live;
            }
        }
        Ok((usages, live_transitions))
    }

    fn local_states(&mut self) -> Result<LocalStates> {
        let mut local_states = LocalStates::new();
        for state in self.graph.states() {
            for component_and_state in self.graph.local_states(state).into_iter().enumerate() {
                let products = local_states.entry(component_and_state).or_insert(Set::FALSE);
                *products = self.space.or(*products, self.reached[state.index()])?;
            }
        }
        Ok(local_states)
    }

    /// The products in which a component gets to the state that its written transition leaves.
    fn waiting(&mut self, origin: OriginId, local_states: &LocalStates) -> Result<Set> {
        let Some(outline) = &self.graph.model.outline else { return Ok(Set::FALSE) };
        let Some(Some(source)) = outline.sources.get(origin.index()) else { return Ok(Set::FALSE) };
        let presence = self.space.function(&outline.transitions[origin.index()].presence)?;
        self.space.and(local_states.get(source).copied().unwrap_or(Set::FALSE), presence)
    }

    /// The guard of a written transition, unless it is literally `true`.
    fn written_guard(&mut self, origin: OriginId) -> Result<Option<Set>> {
        if let Some(written) = self.graph.model.written(origin) {
            return (written.guard != Expr::True).then(|| self.space.function(&written.guard)).transpose();
        }
        let transition = self.graph.transition(TransitionId(origin.0));
        Ok((*self.graph.guard(transition) != Expr::True).then(|| self.guards[transition.guard.index()]))
    }

    fn finding(&mut self, origin: OriginId, reached: Set) -> Result<Finding> {
        let Written { source, action, target, guard, .. } = self.graph.as_written(origin).into_owned();
        let (location, reached) = (self.graph.location(origin), self.condition(reached)?);
        Ok(Finding { location, source, action, target, guard, reached, blocked: false })
    }
}
