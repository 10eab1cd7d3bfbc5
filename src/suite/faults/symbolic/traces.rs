//! Finding a trace to a pair that shows a fault, in one product.
//!
//! A search forwards gives some pairs, of which a few show the fault. A search backwards from those, breadth first,
//! then comes to where the test stands. Going backwards involves only the components that matter to the fault, so its
//! sets mostly stay small. If they do not, it starts again by chaining: one relation at a time, each on all that the
//! others have found. The trace may then be longer.

use super::pairs::{Pairs, passing};
use crate::model::Action;
use crate::suite::cover::pacing::Pacing;
use crate::symbolic::{Direction, States, sets_disagree};
use crate::{Result, tuning};

/// Where a trace may start, and how it may go.
pub(super) struct Start {
    /// The product, as a set.
    pub product: States,
    /// The pair that the test so far has led to, if it may go on.
    pub current: Option<States>,
    pub pacing: Pacing,
}

pub(super) struct Trace {
    /// Whether it starts in the initial pair, and not in the current one.
    pub resets: bool,
    pub actions: Vec<Action>,
}

/// The pairs within a few steps of some others.
pub(super) struct Nearby {
    pub pairs: States,
    /// The nearest of them that show the fault.
    pub failing: States,
    /// Whether further steps lead to no other pairs.
    pub is_closed: bool,
}

impl Pairs<'_, '_> {
    /// A trace for a fault that shows within a few steps: from the current pair, or else from any pair of equal states.
    /// Most faults do, and the pairs that they can reach in the end may have a far larger diagram.
    pub fn short_trace(&self, start: &Start) -> Result<Option<Trace>> {
        let apart = match &start.current {
            Some(current) if !current.meets(&self.twins.diagonal)? => Some((current.clone(), 0)),
            _ => None,
        };
        let equal = (self.equal_states(&start.product, start.pacing)?, tuning::STEPS_OF_A_BRIEF_TRY);
        for (first, budget) in apart.into_iter().chain([equal]) {
            let Nearby { failing, pairs, .. } = self.nearby(first, start.pacing, budget)?;
            if let Some(trace) = self.trace_to(failing, &pairs, start)? {
                return Ok(Some(trace));
            }
        }
        Ok(None)
    }

    /// Each state with itself, as far as tests with this `pacing` reach it in these `products`.
    pub fn equal_states(&self, products: &States, pacing: Pacing) -> Result<States> {
        self.paced_part(&self.twins.diagonal.and(products)?, pacing)
    }

    /// Those of `pairs` whose right state can be reached with this `pacing`.
    pub fn paced_part(&self, pairs: &States, pacing: Pacing) -> Result<States> {
        if pacing == Pacing::AtOnce {
            Ok(pairs.clone())
        } else {
            pairs.and(&self.twins.reached_without_races)
        }
    }

    /// Goes on from `pairs` until the fault shows: for a few steps, and then until it has spent its `budget`.
    pub fn nearby(&self, mut pairs: States, pacing: Pacing, budget: u64) -> Result<Nearby> {
        let limits = self.twins.right.limits();
        let (last_step, mut failing) = (limits.steps() + budget, pairs.diagrams().constant(false));
        let (mut depth, mut depth_of_refusal) = (0, None);
        loop {
            let failing_a_step = self.failing_a_step(&pairs, pacing)?;
            if !failing_a_step.is_empty() {
                return Ok(Nearby { pairs, failing: failing_a_step, is_closed: false });
            }
            if failing.is_empty() {
                failing = self.failing_a_refusal(&pairs, pacing)?;
                depth_of_refusal = (!failing.is_empty()).then_some(depth);
            }
            depth += 1;
            let is_far_enough = match depth_of_refusal {
                Some(first) => depth >= first + tuning::COST_OF_ENDING_IN_A_REFUSAL,
                None => depth > tuning::STEPS_UNTIL_MOST_FAULTS_SHOW && limits.steps() >= last_step,
            };
            if is_far_enough {
                return Ok(Nearby { pairs, failing, is_closed: false });
            }
            let more = pairs.or(&self.image(&pairs, pacing, Direction::Forwards)?)?;
            if more == pairs {
                return Ok(Nearby { pairs, failing, is_closed: true });
            }
            pairs = more;
        }
    }

    /// A trace for any fault that shows in one of the `reachable` pairs. Failing that, it leads to a doubt, near which
    /// a search may find more.
    pub fn trace_within(&self, reachable: &States, start: &Start) -> Result<Option<Trace>> {
        let pairs = self.paced_part(&reachable.and(&start.product)?, start.pacing)?;
        let failing = self.failing(&pairs, start.pacing)?;
        let goals = if failing.is_empty() { passing(&self.doubts, &pairs)? } else { failing };
        self.trace_to(goals, &pairs, start)
    }

    /// A trace to `goals` that stays `within`. It goes on from the current pair, unless a reset is cheaper.
    fn trace_to(&self, goals: States, within: &States, start: &Start) -> Result<Option<Trace>> {
        let initial = self.initial()?.and(&start.product)?;
        let limits = self.twins.right.limits();
        let last_step = limits.steps() + limits.budget(tuning::STEPS_FOR_A_SHORTEST_KILL);
        // By the number of steps: the pairs that need no more.
        let (mut layers, mut from_initial) = (vec![goals], None);
        loop {
            let (distance, last) = (layers.len() - 1, &layers[layers.len() - 1]);
            if let Some(current) = &start.current
                && current.meets(last)?
            {
                let actions = self.descend(current, &layers[..distance], start.pacing)?;
                return Ok(Some(Trace { resets: false, actions }));
            }
            if from_initial.is_none() && initial.meets(last)? {
                from_initial = Some(distance);
            }
            let patience = if start.current.is_some() { tuning::COST_OF_A_RESET } else { 0 };
            if from_initial.is_some_and(|steps| distance >= steps + patience) {
                break;
            }
            if limits.steps() > last_step {
                if from_initial.is_some() {
                    break;
                }
                return self.chained_trace_to(layers.swap_remove(0), within, start);
            }
            let more = last.or(&self.image(last, start.pacing, Direction::Backwards)?.and(within)?)?;
            if more == *last {
                break;
            }
            layers.push(more);
        }
        let Some(distance) = from_initial else { return Ok(None) };
        Ok(Some(Trace { resets: true, actions: self.descend(&initial, &layers[..distance], start.pacing)? }))
    }

    /// As [`Self::trace_to`], from whichever of the current pair and the initial one chaining comes to first.
    fn chained_trace_to(&self, goals: States, within: &States, start: &Start) -> Result<Option<Trace>> {
        let initial = self.initial()?.and(&start.product)?;
        let (mut reached, mut layers) = (goals, Vec::new());
        loop {
            let known = layers.len();
            for own in self.moves(start.pacing) {
                for (_, relation) in own.relations.iter() {
                    let sources = own.allowed(relation.image(&reached, Direction::Backwards)?)?;
                    let more = reached.or(&sources.and(within)?)?;
                    if more != reached {
                        layers.push(std::mem::replace(&mut reached, more));
                    }
                }
            }
            for (first, resets) in start.current.iter().map(|it| (it, false)).chain([(&initial, true)]) {
                if first.meets(&reached)? {
                    return Ok(Some(Trace { resets, actions: self.descend(first, &layers, start.pacing)? }));
                }
            }
            if layers.len() == known {
                return Ok(None);
            }
        }
    }

    /// The visible actions of a way from the one pair of `first` into the first of the `layers`. Each layer holds those
    /// before it, and one step leads from its other pairs into them. So it does from `first` into the last.
    fn descend(&self, first: &States, layers: &[States], pacing: Pacing) -> Result<Vec<Action>> {
        let encoding = &self.twins.right.encoding;
        let (mut point, mut actions) = (encoding.pick(first).ok_or_else(sets_disagree)?, Vec::new());
        'steps: while let outside @ 1.. = layers.partition_point(|layer| !point.is_in(layer)) {
            let (here, layer) = (encoding.only(&point)?, &layers[outside - 1]);
            for own in self.moves(pacing) {
                let targets = own.image(&here, Direction::Forwards)?.and(layer)?;
                if let Some(next) = encoding.pick_near(&targets, &point) {
                    let number =
                        encoding.relation_between(&own.relations, &point, &next).ok_or_else(sets_disagree)?;
                    actions.extend(self.twins.action(number).cloned());
                    point = next;
                    continue 'steps;
                }
            }
            return Err(sets_disagree());
        }
        Ok(actions)
    }
}
