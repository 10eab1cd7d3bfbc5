//! Guessing how many steps a state is away from a written transition.
//!
//! The guess adds the edges that each component still has to take, by the control graph, and how far the
//! variables are from making the transition's `when` true. The second is the branch distance of
//! search-based testing. It may be too high or too low, and only decides where a search looks first.

use std::collections::VecDeque;

use hashbrown::HashMap;

use crate::model::compose::{Operator, Term};
use crate::model::control::{ControlGraph, Position};
use crate::model::{Model, OriginId};
use crate::{Result, tuning};

/// More than any real distance, and small enough to be added to and multiplied.
const FAR: u64 = 1 << 40;

pub(super) struct Estimator {
    control: ControlGraph,
    /// By place: the edges that leave it, and those that enter it.
    leaving: Vec<Vec<usize>>,
    entering: Vec<Vec<usize>>,
    /// The transition that [`Self::distance`] is about.
    goal: OriginId,
    /// For the source of each edge that the goal needs: the fewest edges to it from each place that has a way.
    distances: HashMap<usize, HashMap<usize, u64>>,
}

impl Estimator {
    pub fn new(model: &Model) -> Self {
        let control = model.control_graph();
        let mut leaving = vec![Vec::new(); control.place_count];
        let mut entering = leaving.clone();
        for (at, edge) in control.edges.iter().enumerate() {
            leaving[edge.source].push(at);
            entering[edge.target].push(at);
        }
        Self { control, leaving, entering, goal: OriginId(0), distances: HashMap::new() }
    }

    pub fn aim_at(&mut self, goal: OriginId) {
        self.goal = goal;
        let mut distances = HashMap::new();
        for &edge in self.needs().flatten() {
            let place = self.control.edges[edge].source;
            distances.entry(place).or_insert_with(|| self.distances_to(place));
        }
        self.distances = distances;
    }

    /// The guess for the goal. `None` is no guess: the goal cannot be reached from `position`.
    pub fn distance(&self, position: &Position) -> Option<u64> {
        if self.control.replying[self.goal.index()].iter().any(|place| position.places.contains(place)) {
            return Some(0);
        }
        let mut sum = 0;
        for edges in self.needs() {
            match edges.iter().filter_map(|&edge| self.distance_to_edge(edge, position)).min() {
                Some(distance) => sum += distance,
                None if self.control.is_exhaustive => return None,
                None => sum += self.control.place_count as u64,
            }
        }
        Some(sum.min(FAR))
    }

    /// Of the `wanted` transitions with the fewest edges to them, the one whose `when` is nearest to true.
    pub fn nearest(
        &self,
        position: &Position,
        mut wanted: impl FnMut(OriginId) -> Result<bool>,
    ) -> Result<Option<OriginId>> {
        let mut is_seen = vec![false; self.control.place_count];
        let mut places = position.places.clone();
        while !places.is_empty() {
            places.retain(|&place| !std::mem::replace(&mut is_seen[place], true));
            let edges =
                places.iter().flat_map(|&place| &self.leaving[place]).map(|&it| &self.control.edges[it]);
            let mut best = None;
            for edge in edges.clone() {
                let Some(origin) = edge.origin else { continue };
                if wanted(origin)? {
                    let candidate = (self.branch_distances(&edge.condition, position).to_true, origin);
                    best = Some(best.map_or(candidate, |best| candidate.min(best)));
                }
            }
            if let Some((_, origin)) = best {
                return Ok(Some(origin));
            }
            places = edges.map(|edge| edge.target).collect();
        }
        Ok(None)
    }

    fn needs(&self) -> impl Iterator<Item = &[usize]> {
        self.control.needs_of[self.goal.index()].iter().map(|&need| &self.control.needs[need][..])
    }

    fn distances_to(&self, goal: usize) -> HashMap<usize, u64> {
        let (mut distances, mut queue) = (HashMap::from([(goal, 0)]), VecDeque::from([(goal, 0)]));
        while let Some((place, distance)) = queue.pop_front() {
            for source in self.entering[place].iter().map(|&edge| self.control.edges[edge].source) {
                if distances.try_insert(source, distance + 1).is_ok() {
                    queue.push_back((source, distance + 1));
                }
            }
        }
        distances
    }

    fn distance_to_edge(&self, edge: usize, position: &Position) -> Option<u64> {
        let edge = &self.control.edges[edge];
        let distances = &self.distances[&edge.source];
        let own_condition = self.branch_distances(&edge.condition, position).to_true;
        if position.places.contains(&edge.source) {
            return Some(own_condition);
        }
        let (steps, place) =
            position.places.iter().filter_map(|it| Some((*distances.get(it)?, *it))).min()?;
        let onwards = self.leaving[place].iter().map(|&next| &self.control.edges[next]);
        let onwards = onwards.filter(|next| distances.get(&next.target).is_some_and(|&rest| rest < steps));
        let next_condition =
            onwards.map(|next| self.branch_distances(&next.condition, position).to_true).min();
        Some(steps + next_condition.unwrap_or(0).min(tuning::MOST_FOR_A_CONDITION_ON_THE_WAY) + own_condition)
    }

    fn branch_distances(&self, term: &Term, position: &Position) -> BranchDistances {
        match term {
            Term::Value(0) => BranchDistances::failing(FAR),
            Term::Value(_) => BranchDistances::holding(FAR),
            // Some products have it either way.
            Term::Guard(_) => BranchDistances::holding(0),
            Term::Choice(parts) => {
                let [test, yes, no] = parts.each_ref().map(|part| self.branch_distances(part, position));
                BranchDistances {
                    to_true: (test.to_true + yes.to_true).min(test.to_false + no.to_true).min(FAR),
                    to_false: (test.to_true + yes.to_false).min(test.to_false + no.to_false).min(FAR),
                }
            }
            Term::Binary(operator, operands) if operator.compares() => {
                let is_name =
                    |term: &Term| matches!(term, Term::Variable(at) if self.control.is_enumeration[*at]);
                match operands.each_ref().map(|operand| operand.evaluate(&position.values)) {
                    [Ok(left), Ok(right)] => {
                        let most = if operands.iter().any(is_name) { 1 } else { FAR };
                        BranchDistances::of_comparison(*operator, left, right, most)
                    }
                    _ => BranchDistances::failing(1),
                }
            }
            _ if term.evaluate(&position.values).is_ok_and(|value| value != 0) => BranchDistances::holding(1),
            _ => BranchDistances::failing(1),
        }
    }
}

/// How much the variables must change to make a condition true, and to make it false.
#[derive(Clone, Copy)]
struct BranchDistances {
    to_true: u64,
    to_false: u64,
}

impl BranchDistances {
    fn holding(to_false: u64) -> Self {
        Self { to_true: 0, to_false }
    }

    fn failing(to_true: u64) -> Self {
        Self { to_true, to_false: 0 }
    }

    fn negated(self) -> Self {
        Self { to_true: self.to_false, to_false: self.to_true }
    }

    /// Two values count as at `most` this far apart.
    fn of_comparison(operator: Operator, left: i64, right: i64, most: u64) -> Self {
        let apart = left.abs_diff(right).min(most);
        let equal = if left == right { Self::holding(1) } else { Self::failing(apart) };
        let less = |low, high| if low < high { Self::holding(apart) } else { Self::failing(apart + 1) };
        match operator {
            Operator::Less => less(left, right),
            Operator::Greater => less(right, left),
            Operator::AtLeast => less(left, right).negated(),
            Operator::AtMost => less(right, left).negated(),
            Operator::NotEqual => equal.negated(),
            _ => equal,
        }
    }
}
