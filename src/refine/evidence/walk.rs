//! Where a counterexample takes each side, step by step, for showing it.

use std::collections::{BTreeMap, VecDeque};

use super::confirm::Observer;
use super::variant::{States, Variant};
use super::{Counterexample, Evidence, QUIESCENCE};
use crate::model::{Action, ActionId, StateId, Transition};
use crate::{Limits, Result};

/// Where one side is after some steps, and by which transitions it took the last of them.
#[derive(Clone, Debug)]
pub(crate) struct Stop {
    pub states: Vec<StateId>,
    pub transitions: Vec<Transition>,
}

/// How a state was first reached within one step.
#[derive(Clone, Copy)]
enum Arrival {
    Stayed,
    Step(Transition),
    Silent(Transition),
}

/// The states that a side can be in after some steps.
type Frame = BTreeMap<StateId, Arrival>;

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
        let kept = |at: usize, frame: &Frame| {
            let states = frame.keys().copied().collect();
            if at <= self.trace.len() { side.keep(at, &self.trace, &self.evidence, states) } else { states }
        };
        let mut frames = vec![closed(side, [(moves.graph.initial(), Arrival::Stayed)].into())];
        for (at, action) in self.steps().into_iter().enumerate() {
            limits.check()?;
            let next = advance(side, &kept(at, &frames[at]), action);
            if next.is_empty() {
                break;
            }
            frames.push(next);
        }
        let last = frames.len() - 1;
        let mut ends = kept(last, &frames[last]);
        if self.evidence == Evidence::Divergence {
            ends = side.diverging(&ends);
        }
        Ok(match ends.first().filter(|_| shows) {
            Some(&end) => one_run(&frames, end),
            None => frames.iter().map(every_run).collect(),
        })
    }
}

fn advance(side: Observer, states: &States, action: &Action) -> Frame {
    if action.label() == QUIESCENCE && side.moves.graph.find_action(QUIESCENCE).is_none() {
        return side.quiescent(states).into_iter().map(|state| (state, Arrival::Stayed)).collect();
    }
    let mut frame = Frame::new();
    let Some(id) = side.moves.graph.action_id(action) else { return frame };
    for step in states.iter().flat_map(|&state| side.moves.steps(state, id)) {
        frame.entry(step.target).or_insert(Arrival::Step(step));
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
                Arrival::Silent(step)
            });
        }
    }
    frame
}

fn every_run(frame: &Frame) -> Stop {
    let transitions = frame.values().filter_map(|arrival| match *arrival {
        Arrival::Stayed => None,
        Arrival::Step(step) | Arrival::Silent(step) => Some(step),
    });
    Stop { states: frame.keys().copied().collect(), transitions: transitions.collect() }
}

fn one_run(frames: &[Frame], mut state: StateId) -> Vec<Stop> {
    let mut stops = Vec::new();
    for frame in frames.iter().rev() {
        let mut stop = Stop { states: vec![state], transitions: Vec::new() };
        while let Arrival::Silent(step) = frame[&state] {
            stop.transitions.push(step);
            state = step.source;
        }
        if let Arrival::Step(step) = frame[&state] {
            stop.transitions.push(step);
            state = step.source;
        }
        stop.transitions.reverse();
        stops.push(stop);
    }
    stops.reverse();
    stops
}
