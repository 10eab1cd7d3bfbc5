//! The transitions of a run, and the search for the fewest that follow a trace.

use std::collections::VecDeque;

use hashbrown::HashMap;

use crate::model::walker::Move;
use crate::model::{ActionId, StateId, Transition};
use crate::{Limits, Result};

/// The transitions of a run through one graph.
#[derive(Clone, Debug)]
pub(crate) struct Path {
    pub start: StateId,
    /// `None` is quiescence.
    pub steps: Vec<Option<Transition>>,
    /// The index of the step from which `steps` repeats, if it does.
    pub loop_start: Option<usize>,
}

impl Path {
    /// The state that it is in after this many steps.
    pub fn state_after(&self, steps: usize) -> StateId {
        self.steps[..steps].iter().rev().flatten().next().map_or(self.start, |step| step.target)
    }

    pub fn end(&self) -> StateId {
        self.state_after(self.steps.len())
    }
}

/// What a path is to do.
pub(crate) struct Route<'a> {
    /// It starts in one of these.
    pub starts: &'a [StateId],
    pub moves: &'a [Move],
    /// Whether `tau` steps may come before, between and after the moves.
    pub is_weak: bool,
    /// Whether the move with this index may be made in a state. After the last: whether the path may end there.
    pub admits: &'a dyn Fn(usize, StateId) -> bool,
}

/// The number of moves that were made, and the state.
type Point = (usize, StateId);

impl Route<'_> {
    /// A path with the fewest steps, among the transitions that `successors` gives.
    pub fn shortest<I: IntoIterator<Item = Transition>>(
        &self,
        mut successors: impl FnMut(StateId) -> I,
        limits: &Limits,
    ) -> Result<Option<Path>> {
        let mut queue = VecDeque::from_iter(self.starts.iter().map(|&state| (0, state)));
        let mut arrivals: HashMap<Point, _> = queue.iter().map(|&point| (point, None)).collect();
        let mut visits = 0;
        while let Some(point @ (done, state)) = queue.pop_front() {
            visits += 1;
            limits.tick(visits)?;
            let is_admitted = (self.admits)(done, state);
            if is_admitted && done == self.moves.len() {
                return Ok(Some(path_to(point, &arrivals)));
            }
            let mut reach = |next: Point, step: Option<Transition>| {
                arrivals.entry(next).or_insert_with(|| {
                    queue.push_back(next);
                    Some((point, step))
                });
            };
            let wanted = is_admitted.then(|| self.moves[done]);
            if wanted == Some(None) {
                reach((done + 1, state), None);
            }
            for step in successors(state) {
                if wanted == Some(Some(step.action)) {
                    reach((done + 1, step.target), Some(step));
                } else if self.is_weak && step.action == ActionId::TAU {
                    reach((done, step.target), Some(step));
                }
            }
        }
        Ok(None)
    }
}

/// `arrivals` has, for each point but the starts, the point before it and the step between the two.
fn path_to(mut point: Point, arrivals: &HashMap<Point, Option<(Point, Option<Transition>)>>) -> Path {
    let mut steps = Vec::new();
    while let Some((before, step)) = arrivals[&point] {
        steps.push(step);
        point = before;
    }
    steps.reverse();
    Path { start: point.1, steps, loop_start: None }
}
