//! One accepted run of one product, from the sets of states that have one (Clarke and others, 1995).
//!
//! It goes to a hull, meets each requirement in turn, and then returns. If there is no way back, it has come to a
//! later part of the hull, and starts its loop anew from there.

use super::conditions::{Conditions, STAYING};
use super::cycles::{Component, Cycles, Requirement};
use super::moves::{Layer, Move, Sets, leading_to, restricted};
use crate::symbolic::{PathFinder, Point, States, sets_disagree, step_from};
use crate::{Result, tuning};

/// A state of the automaton, and one of the system in the product.
type Pair = (usize, Point);

pub(super) struct Tracer<'t, 's, 'm> {
    conditions: &'t Conditions<'s, 'm>,
    /// The pairs of the run so far.
    pairs: Vec<Pair>,
    /// The events between them.
    events: Vec<usize>,
}

impl<'t, 's, 'm> Tracer<'t, 's, 'm> {
    /// The steps of a run, each with its event and its target, and how many come before its loop. `product` has all
    /// states of one that some hull has.
    pub fn run(
        cycles: &Cycles,
        product: &States,
        conditions: &'t Conditions<'s, 'm>,
    ) -> Result<(Vec<(usize, Point)>, usize)> {
        let system = conditions.system;
        let start = system.encoding.pick(&system.initial.and(product)?).ok_or_else(sets_disagree)?;
        let mut tracer = Self { conditions, pairs: vec![(0, start)], events: Vec::new() };
        let reachable = system.reachable.and(product)?;
        let everywhere = Sets::from_iter(cycles.moves.iter().map(|own| (own.source, reachable.clone())));
        if !tracer.go_to(&restricted(&cycles.hulls(), product)?, &cycles.moves, &everywhere, true)? {
            return Err(sets_disagree());
        }
        let component = cycles
            .components
            .iter()
            .find(|it| it.hull.contains_key(&tracer.here().0))
            .ok_or_else(sets_disagree)?;
        let first = tracer.go_round(component, &restricted(&component.hull, product)?)?;
        let loop_start = tracer.events[..first].iter().filter(|&&event| event != STAYING).count();
        let steps = tracer.events.into_iter().zip(tracer.pairs.into_iter().skip(1).map(|pair| pair.1));
        Ok((steps.filter(|step| step.0 != STAYING).collect(), loop_start))
    }

    fn here(&self) -> &Pair {
        &self.pairs[self.events.len()]
    }

    /// Adds a loop, and gives the number of the steps before it.
    fn go_round(&mut self, component: &Component, hull: &Sets) -> Result<usize> {
        loop {
            let (first, (state, point)) = (self.events.len(), self.here().clone());
            for requirement in &component.requirements {
                if (first..self.events.len()).any(|step| self.meets(step, requirement))
                    || self.meet(requirement, component, hull)?
                {
                    continue;
                }
                if !(self.go_to(&requirement.met_in(hull)?, &component.moves, hull, true)?
                    && self.meet(requirement, component, hull)?)
                {
                    return Err(sets_disagree());
                }
            }
            if self.events.len() == first && !self.step(&component.moves, hull)? {
                return Err(sets_disagree());
            }
            let back = Sets::from([(state, self.conditions.system.encoding.only(&point)?)]);
            if self.go_to(&back, &component.moves, hull, false)? {
                return Ok(first);
            }
        }
    }

    fn meets(&self, step: usize, requirement: &Requirement) -> bool {
        let ((source, point), target) = (&self.pairs[step], self.pairs[step + 1].0);
        let is_own =
            |own: &Move| (own.source, own.target) == (*source, target) && own.has(self.events[step], point);
        point.is_in(&requirement.anyway) || requirement.moves.iter().any(is_own)
    }

    /// Takes a step that meets `requirement`, if there is one here.
    fn meet(&mut self, requirement: &Requirement, component: &Component, hull: &Sets) -> Result<bool> {
        let is_met_anyway = self.here().1.is_in(&requirement.anyway);
        self.step(if is_met_anyway { &component.moves } else { &requirement.moves }, hull)
    }

    /// Takes a step of one of `moves` into `targets`, if there is one here.
    fn step(&mut self, moves: &[Move], targets: &Sets) -> Result<bool> {
        let (state, point) = self.here().clone();
        for own in moves.iter().filter(|own| own.source == state) {
            let Some(targets) = targets.get(&own.target) else { continue };
            let step = if point.is_in(&own.staying) {
                point.is_in(targets).then(|| (STAYING, point.clone()))
            } else {
                let is_open = |event| point.is_in(self.conditions.enabling(event)) && own.has(event, &point);
                let relations = own.relations.iter().filter(|(event, _)| is_open(*event));
                step_from(&self.conditions.system.encoding, &point, relations, targets)?
            };
            if let Some((event, point)) = step {
                self.events.push(event);
                self.pairs.push((own.target, point));
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Goes on to one of `goals` by `moves` and without leaving `within`, if there is such a way. Unless that `is_sure`,
    /// saturation decides it first, since a search for a path that is not there takes far longer.
    fn go_to(&mut self, goals: &Sets, moves: &[Move], within: &Sets, is_sure: bool) -> Result<bool> {
        let (state, point) = self.here().clone();
        if let [own] = moves
            && is_sure
            && let Some((goals, within)) = goals.get(&state).zip(within.get(&state))
        {
            return self.go_along(own, goals, &within.and(&own.sources)?.or(goals)?, u64::MAX);
        }
        let has_start = |layer: &Layer| layer.state == state && point.is_in(&layer.states);
        let (_, layers) = leading_to(goals, moves, within, has_start)?;
        let Some(mut layer) = layers.last().filter(|layer| has_start(layer)) else { return Ok(false) };
        loop {
            if let Some(own) = moves.iter().find(|own| own.is_loop() && own.source == layer.state) {
                self.go_in_stages(own, &layer.exits, &layer.states)?;
            }
            let Some((by, next)) = layer.onwards else { return Ok(true) };
            layer = &layers[next];
            if !self.step(&moves[by..=by], &Sets::from([(layer.state, layer.states.clone())]))? {
                return Err(sets_disagree());
            }
        }
    }

    /// As [`Self::go_along`], where all states `within` lead to the `goals`. A far goal, such as one to which each of
    /// many components must return, is approached one slot at a time.
    fn go_in_stages(&mut self, own: &Move, goals: &States, within: &States) -> Result<()> {
        let steps = self.conditions.system.limits().budget(tuning::STEPS_FOR_A_PART_OF_A_LASSO);
        if self.go_along(own, goals, within, steps)? {
            return Ok(());
        }
        for stage in self.conditions.system.projections(goals)? {
            if !self.here().1.is_in(&stage) && !self.go_along(own, &stage, within, u64::MAX)? {
                return Err(sets_disagree());
            }
        }
        Ok(())
    }

    /// Goes on to one of `goals` by the steps of `own`, which is a loop and can be made in all other states `within`.
    /// Says whether a search of about this many `steps` finds a way.
    fn go_along(&mut self, own: &Move, goals: &States, within: &States, steps: u64) -> Result<bool> {
        let encoding = &self.conditions.system.encoding;
        let start = encoding.only(&self.here().1)?;
        let mut finder =
            PathFinder::new(encoding, &own.relations, &start, within, tuning::STEPS_FOR_A_PART_OF_A_LASSO)?;
        if !finder.search_for(goals, encoding.diagrams.limits().steps().saturating_add(steps))? {
            return Ok(false);
        }
        for (event, point) in finder.path_to(goals)?.ok_or_else(sets_disagree)?.steps {
            self.events.push(event);
            self.pairs.push((own.target, point));
        }
        Ok(true)
    }
}
