//! The state graphs whose digests are in plans of format 1.
//!
//! Such a plan names its model by a digest of all transitions, which depends on how states, actions and
//! guards are numbered. For diagrams that numbering is not today's, so it is worked out here. Any
//! other numbering would make a stored plan look stale.

use std::collections::VecDeque;

use hashbrown::{HashMap, HashSet};

use super::{DiagramKind, Explorer, Model, ModelBuilder, StateGraph, StateId, Transition};
use crate::features::{Scope, Set, Space};
use crate::{Limits, Result};

impl Model {
    /// The flat models that format 1 may have taken this one for.
    pub(crate) fn as_in_format_1(&self, limits: &Limits) -> Result<Vec<Self>> {
        if self.diagram() == Some(DiagramKind::State) && !self.is_flat() {
            return [false, true].into_iter().map(|is_eager| state_diagram(self, is_eager, limits)).collect();
        }
        let graph = self.explore_up_to(usize::MAX, &Scope::all(), limits)?.graph().clone();
        let is_activity = matches!(self.diagram(), Some(DiagramKind::Activity { .. }));
        Ok(vec![if is_activity { activities(&graph)? } else { graph.into_model() }])
    }
}

fn copy(graph: &StateGraph, step: Transition, [source, target]: [StateId; 2], builder: &mut ModelBuilder) {
    let action = builder.action(graph.action(step.action).label());
    let guard = builder.guard(graph.guard(step).clone());
    builder.push(source, action, target, guard, 0);
}

/// Each activity came whole before the next: its first steps, and then the others depth first.
fn activities(graph: &StateGraph) -> Result<Model> {
    let activity_of = |step: &Transition| graph.tables.described(step.target).map(|(_, words)| words[0]);
    let first_steps = Vec::from_iter(graph.outgoing(graph.initial()));
    let (mut builder, mut seen) = (ModelBuilder::new(graph.name(), "0"), HashSet::new());
    for first_steps in first_steps.chunk_by(|a, b| activity_of(a) == activity_of(b)) {
        let mut stack = vec![first_steps.to_vec()];
        while let Some(steps) = stack.pop() {
            for step in steps {
                let ends = [step.source, step.target].map(|state| builder.state(&state.0.to_string()));
                copy(graph, step, ends, &mut builder);
                if seen.insert(step.target) {
                    stack.push(graph.outgoing(step.target).collect());
                }
            }
        }
    }
    builder.build()
}

/// A step of a state diagram, with the outputs that follow it and the state in which it comes to rest.
struct Reaction {
    step: Transition,
    outputs: Vec<Transition>,
    rest: StateId,
}

/// The states in which the machine rests came first, breadth first. In the order that `is_eager`, the
/// target of a link that was not taken before went to the front of the queue.
fn state_diagram(model: &Model, is_eager: bool, limits: &Limits) -> Result<Model> {
    let mut explorer = Explorer::new(model, &Scope::all(), limits)?;
    let mut space = Space::new(model.features(), &Scope::all(), model.conditions(), limits)?;
    let (mut builder, start) = (ModelBuilder::new(model.name(), "0"), explorer.graph().initial());
    let (mut reactions, mut spans) = (Vec::new(), HashMap::new());
    let (mut reached, mut taken) = (HashMap::<_, _>::from([(start, Set::TRUE)]), HashSet::new());
    let (mut queue, mut queued) = (VecDeque::from([start]), HashSet::new());
    while let Some(state) = queue.pop_front() {
        queued.remove(&state);
        if !spans.contains_key(&state) {
            let first = reactions.len();
            reactions.extend(reactions_in(state, &mut explorer, &mut builder)?);
            spans.insert(state, first..reactions.len());
        }
        let graph = explorer.graph();
        for &Reaction { step, rest, .. } in &reactions[spans[&state].clone()] {
            let guard = space.function(graph.guard(step))?;
            let arriving = space.and(reached[&state], guard)?;
            let before = reached.get(&rest).copied().unwrap_or(Set::FALSE);
            if before == Set::FALSE && !space.meet(arriving, space.valid())? {
                continue;
            }
            reached.insert(rest, space.or(before, arriving)?);
            let taken_before = taken.len();
            taken.extend(graph.origins(step.id));
            if is_eager && taken.len() > taken_before {
                queue.push_front(rest);
            } else if reached[&rest] != before && queued.insert(rest) {
                queue.push_back(rest);
            }
        }
    }

    // Steps had the states between their outputs in common only if they agreed in all else.
    let (graph, mut chains) = (explorer.graph(), HashMap::new());
    for Reaction { step, outputs, rest } in reactions {
        let next_chain = chains.len();
        let chain = *chains.entry((step.action, step.guard, step.target)).or_insert(next_chain);
        let mut states = vec![builder.state(&step.source.0.to_string())];
        states.extend((0..outputs.len()).map(|at| builder.state(&format!("{chain}.{at}"))));
        states.push(builder.state(&rest.0.to_string()));
        copy(graph, step, [states[0], states[1]], &mut builder);
        if chain == next_chain {
            for (&output, ends) in outputs.iter().zip(states[1..].windows(2)) {
                copy(graph, output, [ends[0], ends[1]], &mut builder);
            }
        }
    }
    builder.build()
}

/// The steps from `state`. Their actions, their guards and their resting states get numbers in `builder`.
fn reactions_in(
    state: StateId,
    explorer: &mut Explorer,
    builder: &mut ModelBuilder,
) -> Result<Vec<Reaction>> {
    let known_labels = explorer.graph().tables.labels.len();
    let graph = explorer.expand(state)?;
    for label in &graph.tables.labels[known_labels..] {
        builder.action(graph.action(label.action).label());
        builder.guard(graph.guards()[label.guard.index()].clone());
    }
    let mut reactions = Vec::new();
    for step in Vec::from_iter(graph.outgoing(state)) {
        let (mut outputs, mut rest) = (Vec::new(), step.target);
        while explorer.graph().owes_output(rest)
            && let Some(output) = explorer.outgoing(rest)?.next()
        {
            outputs.push(output);
            rest = output.target;
        }
        builder.state(&rest.0.to_string());
        reactions.push(Reaction { step, outputs, rest });
    }
    Ok(reactions)
}
