//! Where a counterexample takes each side, step by step, for showing it.

use std::collections::{BTreeMap, VecDeque};

use super::confirm::Observer;
use super::variant::{States, Variant};
use super::{Counterexample, Evidence, QUIESCENCE};
use crate::model::run::Path;
use crate::model::{Action, ActionId, StateId, Transition};
use crate::{Limits, Result};

/// Where one side is after some steps, and by which transitions it took the last of them.
#[derive(Clone, Debug)]
pub(crate) struct Stop {
    pub states: Vec<StateId>,
    pub transitions: Vec<Transition>,
}

/// The states that a side can be in after some steps, each with the transition by which it first came there.
type Frame = BTreeMap<StateId, Option<Transition>>;

impl Counterexample {
    /// The trace, and then the output if the counterexample ends in one.
    pub(crate) fn steps(&self) -> Vec<&Action> {
        let last = if let Evidence::Output { output, .. } = &self.evidence { Some(output) } else { None };
        self.trace.iter().chain(last).collect()
    }

    /// A stop for the start, and one for each step that a side can take. The side that `shows` the
    /// counterexample takes one run that does; the other takes all that it has.
    pub(crate) fn walk(
        &self,
        [moves, offers]: [&Variant; 2],
        shows: bool,
        limits: &Limits,
    ) -> Result<Vec<Stop>> {
        let side = Observer { moves, offers, relation: self.relation };
        if shows && let Some(path) = self.path(side, None, limits)? {
            return Ok(self.stops_along(&path));
        }
        let kept = |at: usize, frame: &Frame| {
            let states = frame.keys().copied().collect();
            if at <= self.trace.len() { side.keep(at, &self.trace, &self.evidence, states) } else { states }
        };
        let mut frames = vec![closed(side, [(moves.graph.initial(), None)].into())];
        for (at, action) in self.steps().into_iter().enumerate() {
            limits.check()?;
            let next = advance(side, &kept(at, &frames[at]), action);
            if next.is_empty() {
                break;
            }
            frames.push(next);
        }
        Ok(frames.iter().map(every_run).collect())
    }

    fn stops_along(&self, path: &Path) -> Vec<Stop> {
        let stop_in = |state| Stop { states: vec![state], transitions: Vec::new() };
        let (mut stops, mut stop) = (Vec::new(), stop_in(path.start));
        for step in &path.steps {
            if step.is_none_or(|step| step.action != ActionId::TAU || !self.relation.is_weak()) {
                let next = stop_in(stop.states[0]);
                stops.push(std::mem::replace(&mut stop, next));
            }
            if let Some(step) = *step {
                stop.states[0] = step.target;
                stop.transitions.push(step);
            }
        }
        stops.push(stop);
        if matches!(self.evidence, Evidence::Output { .. }) && self.evidence.is_at_rest() {
            stops.push(stop_in(path.end()));
        }
        stops
    }
}

fn advance(side: Observer, states: &States, action: &Action) -> Frame {
    if action.label() == QUIESCENCE && side.moves.graph.find_action(QUIESCENCE).is_none() {
        return side.quiescent(states).into_iter().map(|state| (state, None)).collect();
    }
    let mut frame = Frame::new();
    let Some(id) = side.moves.graph.action_id(action) else { return frame };
    for step in states.iter().flat_map(|&state| side.moves.steps(state, id)) {
        frame.entry(step.target).or_insert(Some(step));
    }
    closed(side, frame)
}

fn closed(side: Observer, mut frame: Frame) -> Frame {
    if !side.relation.is_weak() {
        return frame;
    }
    let mut queue = VecDeque::from_iter(frame.keys().copied());
    while let Some(state) = queue.pop_front() {
        for step in side.moves.steps(state, ActionId::TAU) {
            frame.entry(step.target).or_insert_with(|| {
                queue.push_back(step.target);
                Some(step)
            });
        }
    }
    frame
}

fn every_run(frame: &Frame) -> Stop {
    Stop { states: frame.keys().copied().collect(), transitions: frame.values().flatten().copied().collect() }
}
