//! Races: where it depends on the timing of a correct system whether a test passes.
//!
//! A test races in a product if it gives an input, or offers a plain action, while an output can be
//! pending. It also does if it ends in the middle of a burst, where an output that it leaves out can
//! overtake the ones that it waits for.
//!
//! Waiting cures both. After a step `quiescence` nothing is pending, and the test no longer applies to the
//! products that have more to say there.

use hashbrown::HashSet;

use crate::features::Set;
use crate::model::walker::{FamilyWalker, Move, StateSet};
use crate::model::{ActionId, StateGraph};
use crate::suite::script::{ABSENT, End, Script, is_output, is_spontaneous};
use crate::{Result, tuning};

/// The tag of a derived test that races.
pub(crate) const RACE: &str = "race";

impl FamilyWalker<'_, '_, '_> {
    /// Whether `script` races in some valid product that shows it.
    pub(crate) fn races(&mut self, script: &Script) -> Result<bool> {
        let (earlier, burst) = script.split_last_burst(self.graph());
        let (mut states, mut racing) = (self.start(self.reading.space.valid())?, Set::FALSE);
        for done in 0..=earlier.len() {
            self.explorer.limits().tick(done)?;
            if script.gives_stimulus(self.graph(), done) {
                let pending = self.giving_output(&states)?;
                racing = self.reading.space.or(racing, pending)?;
            }
            if let Some(&next) = earlier.get(done) {
                states = self.after(&states, next)?;
            }
        }
        let shown = self.going_on(states.clone(), burst, &script.end)?;
        Ok(self.reading.space.meet(racing, shown)? || !self.rest_of_burst(states, burst, shown)?.is_empty())
    }

    /// `script` with the waiting that keeps it from racing, as far as some of `products` can still show it.
    pub(crate) fn avoiding_races(&mut self, script: Script, mut products: Set) -> Result<Script> {
        if !self.races(&script)? {
            return Ok(script);
        }
        let (earlier, burst) = script.split_last_burst(self.graph());
        let shown = self.condition(&script, self.reading.space.valid())?;
        let (mut states, mut moves) = (self.start(shown)?, Vec::new());
        for done in 0..=earlier.len() {
            let next = earlier.get(done).copied();
            if script.gives_stimulus(self.graph(), done) && self.can_give_output(&states)? {
                let quiescent = self.quiescent(&states)?;
                let waiting = match next.flatten() {
                    Some(action) => self.enabling(&quiescent, action)?,
                    None => self.going_on(quiescent.clone(), &[], &script.end)?,
                };
                if self.reading.space.meet(products, waiting)? {
                    products = self.reading.space.and(products, waiting)?;
                    states = quiescent;
                    moves.push(None);
                }
            }
            if let Some(next) = next {
                states = self.after(&states, next)?;
                moves.push(next);
            }
        }
        // In a nondeterministic model, the runs that were quiescent may all have died out since.
        let still_shown = self.going_on(states.clone(), burst, &script.end)?;
        if !self.reading.space.meet(products, still_shown)? {
            return Ok(script);
        }
        moves.extend(burst);
        moves.extend(self.rest_of_burst(states, burst, products)?);
        Ok(Script { moves, end: script.end })
    }

    /// Responses that some of `products` give after a `burst` that begins in `states`, up to where no output
    /// is left that could overtake. There are none if that is so already, or if the outputs do not cease.
    fn rest_of_burst(
        &mut self,
        mut states: StateSet<Set>,
        burst: &[Move],
        mut products: Set,
    ) -> Result<Vec<Move>> {
        let mut overtaken = Set::FALSE;
        for &output in burst {
            let overtaking = self.overtaking(&states, output)?;
            overtaken = self.reading.space.or(overtaken, overtaking)?;
            states = self.after(&states, output)?;
        }
        let (mut rest, mut seen) = (Vec::new(), HashSet::new());
        'responses: while rest.len() <= tuning::LONGEST_REST_OF_A_BURST {
            let pending = self.giving_output(&states)?;
            if !self.reading.space.meet(overtaken, pending)? {
                return Ok(rest);
            }
            for (response, giving) in self.responses(&states)? {
                let later = self.after(&states, response)?;
                if self.reading.space.meet(products, giving)? && seen.insert(later.clone()) {
                    let overtaking = self.overtaking(&states, response)?;
                    overtaken = self.reading.space.or(overtaken, overtaking)?;
                    products = self.reading.space.and(products, giving)?;
                    states = later;
                    rest.push(response);
                    continue 'responses;
                }
            }
            break;
        }
        Ok(Vec::new())
    }

    /// The products that can give another output in `states`, and then still the `awaited` one.
    fn overtaking(&mut self, states: &StateSet<Set>, awaited: Move) -> Result<Set> {
        let Some(awaited) = awaited else { return Ok(Set::FALSE) };
        let mut overtaking = Set::FALSE;
        for other in self.responses(states)?.into_keys().flatten().filter(|&other| other != awaited) {
            let later = self.after(states, Some(other))?;
            let still_giving = self.enabling(&later, awaited)?;
            overtaking = self.reading.space.or(overtaking, still_giving)?;
        }
        Ok(overtaking)
    }

    fn can_give_output(&mut self, states: &StateSet<Set>) -> Result<bool> {
        let giving = self.giving_output(states)?;
        Ok(!self.reading.space.is_empty(giving)?)
    }

    /// The products that can make `moves` from `states`, and then show `end`.
    fn going_on(&mut self, mut states: StateSet<Set>, moves: &[Move], end: &End) -> Result<Set> {
        for &next in moves {
            states = self.after(&states, next)?;
        }
        let showing = self.showing(states, end)?;
        self.products(&showing)
    }
}

impl Script {
    /// The moves before the outputs with which the script ends, and those outputs.
    fn split_last_burst(&self, graph: &StateGraph) -> (&[Move], &[Move]) {
        let last =
            self.moves.iter().rev().take_while(|&&next| self.end == End::Open && is_output(graph, next));
        self.moves.split_at(self.moves.len() - last.count())
    }

    /// Whether the tester gives an input or offers a plain action after `done` moves.
    fn gives_stimulus(&self, graph: &StateGraph, done: usize) -> bool {
        let is_stimulus = |&action: &ActionId| action != ABSENT && !is_spontaneous(graph, action);
        match (self.moves.get(done), &self.end) {
            (Some(next), _) => next.as_ref().is_some_and(is_stimulus),
            (None, End::Refuses(actions)) => actions.iter().any(is_stimulus),
            (None, End::Open | End::Ready(_)) => false,
        }
    }
}
