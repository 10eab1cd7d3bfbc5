//! Unit tests of a feature that expressions read.
//!
//! Every product may be able to take a line such as `put when n < (Large ? 4 : 2)`, so covering lines need not
//! tell any apart. This searches breadth first for the traces at whose last step the feature first matters.

use std::collections::{BTreeSet, VecDeque};

use hashbrown::HashSet;

use super::Derivation;
use super::goals::Unit;
use super::prune::Draft;
use crate::distinct::once_each;
use crate::features::Set;
use crate::model::{ActionId, ActionKind};
use crate::suite::script::{End, Script};
use crate::{Result, tuning};

impl Derivation<'_> {
    /// Adds a shortest test for each line at which the `feature` shows, once with it and once without.
    pub(super) fn add_differences(&mut self, feature: &str, drafts: &mut Vec<Draft>) -> Result<()> {
        let mut written = self.model.outline.iter().flat_map(|outline| &outline.transitions);
        let is_read = written.any(|it| it.features.iter().any(|name| **name == *feature));
        let Some(unit) = self.unit.filter(|_| is_read) else { return Ok(()) };
        for (script, products) in self.differences(unit)? {
            let script = self.rounds.avoiding_races(script, products)?;
            if !drafts.iter().any(|draft| draft.script.moves.starts_with(&script.moves)) {
                let hits = self.rounds.hits(&script, self.rounds.space.scope())?;
                drafts.push(Draft::new(script, hits));
            }
        }
        Ok(())
    }

    /// Each comes with the products that show it.
    fn differences(&mut self, unit: Unit) -> Result<Vec<(Script, Set)>> {
        let (family, space) = (&mut self.rounds.survey.family, &mut self.rounds.space);
        let (scope, longest) = (space.scope(), self.rounds.max_length.unwrap_or(usize::MAX));
        let start = family.walker(space).start(scope)?;
        // By the order in which they are reached: the set of states before each, and the step from there.
        let mut parents = vec![None];
        let (mut seen, mut queue) = (HashSet::<_>::from([start.clone()]), VecDeque::from([(0, start, 0)]));
        let (mut shown_at, mut found) = (HashSet::new(), Vec::new());
        while let Some((at, states, length)) = queue.pop_front().filter(|&(_, _, length)| length < longest) {
            if !found.is_empty() && at > tuning::SETS_OF_STATES_FOR_UNIT_TESTS {
                break;
            }
            family.explorer.limits().check_states(seen.len())?;
            family.explorer.limits().tick(at)?;
            let mut steps = Vec::from_iter(states.states().flat_map(|state| family.graph().outgoing(state)));
            // Outputs come first, so that of two traces to one set of states the one without a race is kept.
            steps.sort_by_key(|step| family.graph().action(step.action).kind() != ActionKind::Output);
            for action in once_each(steps.iter().map(|step| step.action)).filter(|&it| it != ActionId::TAU) {
                let next = family.walker(space).after(&states, Some(action))?;
                let products = family.walker(space).products(&next)?;
                if unit.depending(space, products)? == Set::FALSE {
                    if !space.is_empty(products)? && seen.insert(next.clone()) {
                        parents.push(Some((at, action)));
                        queue.push_back((parents.len() - 1, next, length + 1));
                    }
                    continue;
                }
                let own = steps.iter().filter(|step| step.action == action);
                let origins = BTreeSet::from_iter(own.flat_map(|step| family.graph().origins(step.id)));
                if shown_at.insert((origins, unit.sides(space, products)?)) {
                    let back = std::iter::successors(Some((at, action)), |&(before, _)| parents[before]);
                    let mut moves = Vec::from_iter(back.map(|(_, action)| Some(action)));
                    moves.reverse();
                    found.push((Script { moves, end: End::Open }, products));
                }
            }
        }
        Ok(found)
    }
}
