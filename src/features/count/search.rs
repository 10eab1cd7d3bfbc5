//! Counting by search, with components that are counted apart and remembered (Thurley, 2006).
//!
//! No clause is learnt, so a component's count depends on nothing but the component. The count of a
//! component is the sum over both values of one variable, and each branch is the product of its components.

use std::cmp::Reverse;

use hashbrown::HashMap;
use num_bigint::BigUint;

use super::order;
use crate::features::cnf::Lit;
use crate::features::propagate::Propagator;
use crate::{Limits, Result, tuning};

/// Open variables that clauses tie to each other, and to no other open variable.
#[derive(Default)]
struct Component {
    /// In rising order.
    variables: Vec<u32>,
    /// The long clauses that have lost a literal. The variables tell what the other clauses are.
    shortened: Vec<u32>,
    /// The variable to decide.
    pivot: u32,
}

impl Component {
    /// A compact key for the cache: the gaps between its numbers, seven bits to a byte. No gap is 0, so a 0
    /// ends each list.
    fn key(&self) -> Box<[u8]> {
        let mut key = Vec::with_capacity(self.variables.len() + 2 * self.shortened.len() + 4);
        for list in [&self.variables, &self.shortened] {
            let mut last = 0;
            for &number in list {
                let mut gap = number + 1 - std::mem::replace(&mut last, number + 1);
                while gap >= 128 {
                    key.push(gap as u8 | 128);
                    gap >>= 7;
                }
                key.push(gap as u8);
            }
            key.push(0);
        }
        key.into()
    }
}

/// A component whose count is being found.
#[derive(Default)]
struct Frame {
    component: Component,
    key: Box<[u8]>,
    /// The trail's length before the decision.
    mark: usize,
    /// The count of the first branch, once the second has begun.
    first: Option<BigUint>,
    /// The product of the counts of this branch's parts so far.
    product: BigUint,
    parts: Vec<Component>,
}

struct Search {
    propagator: Propagator,
    /// By variable: its partners in binary clauses, and its long clauses.
    partners: Vec<Vec<u32>>,
    occurrences: Vec<Vec<u32>>,
    /// By variable: whether it is left out of the count, and its distance from the centre of the decomposition.
    hidden: Vec<bool>,
    depths: Vec<u32>,
    /// Rises with each component found. What is stamped with it belongs to that component.
    stamp: u64,
    variable_stamps: Vec<u64>,
    clause_stamps: Vec<u64>,
    /// By variable: the open clauses that it is in.
    frequencies: Vec<u32>,
    queue: Vec<u32>,
    cache: HashMap<Box<[u8]>, BigUint>,
    cache_bytes: usize,
}

/// The number of assignments to those `open` variables that are not `hidden` that extend to a
/// solution of `clauses`, or `None` if finding it takes more than `budget` steps.
pub(super) fn count(
    clauses: &[Vec<Lit>],
    open: &[u32],
    hidden: &[bool],
    budget: u64,
    limits: &Limits,
) -> Result<Option<BigUint>> {
    let mut numbers = vec![0; hidden.len()];
    for (&variable, number) in open.iter().zip(0..) {
        numbers[variable as usize] = number;
    }
    let renumber = |literal: &Lit| Lit::new(numbers[literal.vidx()], literal.is_neg());
    let clauses: Vec<Vec<_>> = clauses.iter().map(|clause| clause.iter().map(renumber).collect()).collect();
    let hidden = open.iter().map(|&variable| hidden[variable as usize]).collect();
    Search::new(&clauses, hidden, budget / 3).run(budget, limits)
}

impl Search {
    fn new(clauses: &[Vec<Lit>], hidden: Vec<bool>, ordering_budget: u64) -> Self {
        let variables = hidden.len();
        let mut propagator = Propagator::new(variables, clauses);
        let depths;
        (depths, propagator.steps) = order::depths(variables, clauses, ordering_budget);
        let partners = propagator.implications.chunks(2);
        let mut occurrences = vec![Vec::new(); variables];
        for (clause, id) in propagator.clauses.iter().zip(0..) {
            for literal in clause.iter() {
                occurrences[literal.vidx()].push(id);
            }
        }
        Self {
            partners: partners
                .map(|both| both.iter().flatten().map(|other| other.vidx32()).collect())
                .collect(),
            occurrences,
            hidden,
            depths,
            stamp: 0,
            variable_stamps: vec![0; variables],
            clause_stamps: vec![0; propagator.clauses.len()],
            frequencies: vec![0; variables],
            queue: Vec::new(),
            cache: HashMap::new(),
            cache_bytes: 0,
            propagator,
        }
    }

    fn run(&mut self, budget: u64, limits: &Limits) -> Result<Option<BigUint>> {
        let (product, parts) = self.split(&Vec::from_iter(0..self.hidden.len() as u32));
        let mut frame = Frame { product, parts, ..Frame::default() };
        let (mut stack, mut stacked_bytes, mut step) = (Vec::new(), 0, 0);
        while self.propagator.steps <= budget && stacked_bytes <= tuning::COUNT_BYTES {
            step += 1;
            limits.tick(step)?;
            if frame.product != BigUint::ZERO
                && let Some(component) = frame.parts.pop()
            {
                let key = component.key();
                self.propagator.steps += 60 + key.len() as u64;
                if let Some(count) = self.cache.get(&key) {
                    frame.product *= count;
                    continue;
                }
                stacked_bytes += 5 * key.len();
                let child = Frame { component, key, mark: self.propagator.trail.len(), ..Frame::default() };
                stack.push(std::mem::replace(&mut frame, child));
                self.branch(&mut frame, true);
                continue;
            }
            // A hidden pivot means that all are hidden, and then one solution is as good as many.
            let is_witnessed =
                || self.hidden[frame.component.pivot as usize] && frame.product != BigUint::ZERO;
            if !stack.is_empty() && frame.first.is_none() && !is_witnessed() {
                frame.first = Some(std::mem::take(&mut frame.product));
                self.branch(&mut frame, false);
                continue;
            }
            let Some(parent) = stack.pop() else { return Ok(Some(frame.product)) };
            let done = std::mem::replace(&mut frame, parent);
            let count = done.product + done.first.unwrap_or_default();
            self.propagator.undo(done.mark);
            frame.product *= &count;
            stacked_bytes -= 5 * done.key.len();
            self.remember(done.key, count);
        }
        Ok(None)
    }

    fn remember(&mut self, key: Box<[u8]>, count: BigUint) {
        if self.cache_bytes > tuning::COUNT_BYTES {
            self.cache.clear();
            self.cache_bytes = 0;
        }
        self.propagator.steps += 200 + count.bits() / 16;
        self.cache_bytes += 128 + key.len() + count.bits() as usize / 8;
        self.cache.insert(key, count);
    }

    fn branch(&mut self, frame: &mut Frame, value: bool) {
        self.propagator.undo(frame.mark);
        (frame.product, frame.parts) = if self.propagator.assume(Lit::new(frame.component.pivot, !value)) {
            self.split(&frame.component.variables)
        } else {
            (BigUint::ZERO, Vec::new())
        };
    }

    /// The ways to set those of `variables` that no clause needs, and the components of the others.
    fn split(&mut self, variables: &[u32]) -> (BigUint, Vec<Component>) {
        let (before, mut parts) = (self.stamp, Vec::<Component>::new());
        self.propagator.steps += 50 + 3 * variables.len() as u64;
        let mut free = 0;
        for &variable in variables {
            if !self.propagator.is_open(variable as usize) {
                continue;
            }
            if self.variable_stamps[variable as usize] <= before {
                match self.explore(variable, before) {
                    Some(part) => parts.push(part),
                    None => {
                        free += usize::from(!self.hidden[variable as usize]);
                        continue;
                    }
                }
            }
            parts[(self.variable_stamps[variable as usize] - before - 1) as usize].variables.push(variable);
        }
        self.stamp += 1;
        // Small parts are counted first: one with no solution saves counting the others.
        parts.sort_by_key(|part| Reverse(part.variables.len()));
        (BigUint::from(1_u8) << free, parts)
    }

    /// Stamps the component of `start`, and gives it without its variables; `None` if `start` is alone.
    fn explore(&mut self, start: u32, before: u64) -> Option<Component> {
        let (stamp, mut queue) = (self.stamp + 1, std::mem::take(&mut self.queue));
        let (mut shortened, mut steps, mut next) = (Vec::new(), 0, 0);
        let mut reach = |variable: u32, queue: &mut Vec<u32>| {
            let at = variable as usize;
            if std::mem::replace(&mut self.variable_stamps[at], stamp) != stamp {
                self.frequencies[at] = 0;
                queue.push(variable);
            }
            self.frequencies[at] += 1;
        };
        queue.clear();
        reach(start, &mut queue);
        while let Some(&variable) = queue.get(next) {
            next += 1;
            let (partners, clauses) =
                (&self.partners[variable as usize], &self.occurrences[variable as usize]);
            steps += 4 + partners.len() + clauses.len();
            let open = partners.iter().filter(|&&other| self.propagator.is_open(other as usize));
            for &other in open {
                reach(other, &mut queue);
            }
            for &id in clauses {
                if std::mem::replace(&mut self.clause_stamps[id as usize], before + 1) > before {
                    continue;
                }
                let clause = &self.propagator.clauses[id as usize];
                steps += 2 + clause.len();
                if !clause.iter().any(|&literal| self.propagator.holds(literal)) {
                    let open = clause.iter().filter(|literal| self.propagator.is_open(literal.vidx()));
                    let mut length = 0;
                    for literal in open {
                        reach(literal.vidx32(), &mut queue);
                        length += 1;
                    }
                    if length < clause.len() {
                        shortened.push(id);
                    }
                }
            }
        }
        self.propagator.steps += (steps + 6 * shortened.len()) as u64;
        let pivot = queue.iter().copied().max_by_key(|&variable| self.priority(variable as usize));
        self.queue = queue;
        if self.queue.len() == 1 {
            return None;
        }
        self.stamp += 1;
        shortened.sort_unstable();
        Some(Component { variables: Vec::with_capacity(self.queue.len()), shortened, pivot: pivot? })
    }

    fn priority(&self, variable: usize) -> impl Ord {
        (!self.hidden[variable], Reverse(self.depths[variable]), self.frequencies[variable])
    }
}
