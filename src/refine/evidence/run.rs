//! The run by which one side shows a counterexample, with as few hidden steps as will do.

use hashbrown::HashMap;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;

use super::confirm::Observer;
use super::sources::sources;
use super::variant::States;
use super::{Counterexample, Evidence, QUIESCENCE};
use crate::model::run::{Path, Route};
use crate::model::{Action, ActionId, Run, StateId};
use crate::refine::Relation;
use crate::{Limits, Result};

impl Counterexample {
    /// The same with its run and its source lines. The first side is the one that shows it.
    pub(in crate::refine) fn located(self, sides: [Observer; 2], limits: &Limits) -> Self {
        // A limit that is reached here costs the run, and not the counterexample.
        let path = self.path(sides[0], Some(sides[1]), limits).ok().flatten();
        let run = path.as_ref().map(|path| Run::new(sides[0].moves.graph, path));
        let is_endless = path.as_ref().is_some_and(|path| path.loop_start.is_some());
        let found = Self { run, livelock: is_endless && self.relation == Relation::IoFailures, ..self };
        Self { sources: sources(&found, sides, path.as_ref(), limits), ..found }
    }

    /// The actions of its run: the trace, and then the output if one comes.
    pub(super) fn visible_steps(&self) -> Vec<&Action> {
        let mut steps = self.steps();
        if self.evidence.is_at_rest() {
            steps.truncate(self.trace.len());
        }
        steps
    }

    /// Whether a run shows it just by taking the [`Self::visible_steps`], wherever it is then.
    pub(super) fn ends_anywhere(&self) -> bool {
        matches!(self.evidence, Evidence::Trace | Evidence::Output { .. }) && !self.evidence.is_at_rest()
    }

    /// Those of `states`, which `own` can be in after the visible steps, that show it. Not for a divergence.
    pub(super) fn ends_among(&self, own: Observer, states: States) -> States {
        match &self.evidence {
            Evidence::Output { .. } if self.evidence.is_at_rest() => own.quiescent(&states),
            evidence => own.keep(self.trace.len(), &self.trace, evidence, states),
        }
    }

    /// A shortest path by which `own` shows it. One that goes on for ever takes the nearest loop.
    pub(super) fn path(
        &self,
        own: Observer,
        other: Option<Observer>,
        limits: &Limits,
    ) -> Result<Option<Path>> {
        if matches!(self.evidence, Evidence::Formula(_)) {
            return self.path_to_difference(own, other, limits);
        }
        // For each step, the states that it may be taken from, unless that is all in which it is enabled.
        let (steps, mut states, mut admitted) = (self.visible_steps(), own.start(), Vec::new());
        for (at, action) in steps.iter().enumerate() {
            limits.tick(at)?;
            let is_quiescence = own.is_quiescence(action);
            states = if is_quiescence {
                own.quiescent(&states)
            } else {
                own.keep(at, &self.trace, &self.evidence, states)
            };
            admitted.push((is_quiescence || own.relation.decorates_every_state()).then(|| states.clone()));
            states = own.step(&states, action);
        }
        let (ends, endless) = if self.evidence == Evidence::Divergence {
            (States::new(), own.diverging(&states))
        } else {
            let is_livelock = |&state: &StateId| self.evidence.is_at_rest() && !own.sees(state);
            self.ends_among(own, states).into_iter().partition(|state| !is_livelock(state))
        };
        let looping = own.on_tau_cycles(&endless);
        admitted.push(Some(&ends | &looping));
        let admits = |at: usize, state| admitted[at].as_ref().is_none_or(|states| states.contains(&state));
        match own.shortest_path(&steps, &admits, limits)? {
            Some(path) if looping.contains(&path.end()) => own.with_loop(path, limits),
            path => Ok(path),
        }
    }

    /// A formula's trace ends in a step that tells two states apart. If it is `own` that lacks the step,
    /// the path ends before it.
    fn path_to_difference(
        &self,
        own: Observer,
        other: Option<Observer>,
        limits: &Limits,
    ) -> Result<Option<Path>> {
        let mut steps = self.visible_steps();
        let mut ends = None;
        if let Some((last, before)) = self.trace.split_last() {
            let (states, lacking) = (own.after(before), own.lacking(before, last));
            let other_can_lack = other.is_some_and(|other| !other.lacking(before, last).is_empty());
            if lacking == states || !lacking.is_empty() && !other_can_lack {
                steps.pop();
                ends = Some(lacking);
            }
        }
        let admits = |at, state| at < steps.len() || ends.as_ref().is_none_or(|ends| ends.contains(&state));
        own.shortest_path(&steps, &admits, limits)
    }
}

impl Observer<'_> {
    fn is_quiescence(&self, action: &Action) -> bool {
        self.relation.sees_quiescence() && action.label() == QUIESCENCE
    }

    /// The states after `trace` in which `action` cannot come next.
    fn lacking(&self, trace: &[Action], action: &Action) -> States {
        let (states, id) = (self.after(trace), self.moves.graph.action_id(action));
        let enables = |&state: &StateId| self.moves.successors(state).any(|step| Some(step.action) == id);
        let mut able = states.iter().copied().filter(enables).collect();
        if self.relation.is_weak() {
            able = self.moves.silently_reaching(&states, &able);
        }
        &states - &able
    }

    /// A shortest path from the start with these visible `steps`. `admits` is as in [`Route`].
    pub(super) fn shortest_path(
        &self,
        steps: &[&Action],
        admits: &dyn Fn(usize, StateId) -> bool,
        limits: &Limits,
    ) -> Result<Option<Path>> {
        let graph = self.moves.graph;
        let as_move = |action: &&Action| {
            if self.is_quiescence(action) { Some(None) } else { graph.action_id(action).map(Some) }
        };
        let Some(moves) = steps.iter().map(as_move).collect::<Option<Vec<_>>>() else { return Ok(None) };
        let route =
            Route { starts: &[graph.initial()], moves: &moves, is_weak: self.relation.is_weak(), admits };
        route.shortest(|state| self.moves.all_steps(state), limits)
    }

    /// Those of `states` that are on a cycle of `tau` steps among them.
    pub(super) fn on_tau_cycles(&self, states: &States) -> States {
        let mut graph = DiGraph::<StateId, ()>::new();
        let nodes: HashMap<_, _> = states.iter().map(|&state| (state, graph.add_node(state))).collect();
        for step in states.iter().flat_map(|&state| self.moves.steps(state, ActionId::TAU)) {
            if let Some(&target) = nodes.get(&step.target) {
                graph.add_edge(nodes[&step.source], target, ());
            }
        }
        let mut components = kosaraju_scc(&graph);
        components.retain(|nodes| nodes.len() > 1 || graph.contains_edge(nodes[0], nodes[0]));
        components.into_iter().flatten().map(|node| graph[node]).collect()
    }

    /// `path`, and then a shortest cycle of `tau` steps through its last state.
    pub(super) fn with_loop(&self, mut path: Path, limits: &Limits) -> Result<Option<Path>> {
        let end = path.end();
        let route = Route {
            starts: &[end],
            moves: &[Some(ActionId::TAU)],
            is_weak: true,
            admits: &|done, state| done == 0 || state == end,
        };
        let Some(cycle) = route.shortest(|state| self.moves.all_steps(state), limits)? else {
            return Ok(None);
        };
        path.loop_start = Some(path.steps.len());
        path.steps.extend(cycle.steps);
        Ok(Some(path))
    }
}
