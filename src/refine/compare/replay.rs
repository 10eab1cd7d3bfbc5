//! Whether some product of a configuration shows an observation, apart from the search.

use std::collections::{BTreeMap, BTreeSet};

use crate::Result;
use crate::features::{Set, Space};
use crate::model::{Action, ActionId, Model, StateId};
use crate::refine::Evidence;
use crate::refine::relation::Decoration;

/// What some products make of an observation.
pub(super) enum Judgement {
    /// These of them show it.
    Shown(Set),
    Forbidden(Evidence),
}

/// For each state, the products that can be in it.
type Whereabouts = BTreeMap<StateId, Set>;

/// Follows one trace in many products.
pub(super) struct Replay<'r, 'a> {
    pub model: &'a Model,
    pub space: &'r mut Space<'a>,
    pub guards: &'r [Set],
    pub weak: bool,
}

impl Replay<'_, '_> {
    /// Looks in `products` for the observation, after `trace`, of a state that enables `menu`.
    pub fn judge(
        &mut self,
        products: Set,
        trace: &[Action],
        menu: Vec<Action>,
        decoration: Option<Decoration>,
    ) -> Result<Judgement> {
        let mut ends = self.settle([(self.model.initial(), products)].into())?;
        for action in trace {
            let moved = self.step(&ends, self.model.find_action(action.label()))?;
            ends = self.settle(moved)?;
        }
        let own: BTreeSet<_> =
            menu.iter().filter_map(|action| self.model.find_action(action.label())).collect();
        let leaving = ends.keys().flat_map(|&state| self.model.outgoing(state)).map(|step| step.action);
        let refused = Vec::from_iter(BTreeSet::from_iter(leaving).difference(&own).copied());
        let offered = Vec::from_iter(own.into_iter().filter(|_| decoration == Some(Decoration::Readies)));
        if let Some(showing) = self.showing(&ends, decoration.map(|_| &refused[..]), &offered)? {
            return Ok(Judgement::Shown(showing));
        }
        Ok(Judgement::Forbidden(match decoration {
            Some(Decoration::Completion) => Evidence::Completion,
            Some(Decoration::Readies) => Evidence::Ready(menu),
            Some(Decoration::Refusals) => {
                let needed = self.needed(&ends, refused)?;
                Evidence::Refusal(needed.into_iter().map(|id| self.model.action(id).clone()).collect())
            }
            _ => Evidence::Trace,
        }))
    }

    /// A minimal part of `refused` that still no product refuses. Most of it goes, so it goes by halves.
    fn needed(&mut self, ends: &Whereabouts, mut refused: Vec<ActionId>) -> Result<Vec<ActionId>> {
        let mut stride = refused.len().next_power_of_two();
        while stride > 0 {
            for start in (0..refused.len()).step_by(stride).rev() {
                let fewer = [&refused[..start], refused.get(start + stride..).unwrap_or_default()].concat();
                if self.showing(ends, Some(&fewer), &[])?.is_none() {
                    refused = fewer;
                }
            }
            stride /= 2;
        }
        Ok(refused)
    }

    /// Where `action` leads from `states`.
    fn step(&mut self, states: &Whereabouts, action: Option<ActionId>) -> Result<Whereabouts> {
        let mut reached = Whereabouts::new();
        for (&state, &there) in states {
            for step in self.model.outgoing(state).filter(|step| Some(step.action) == action) {
                let moving = self.space.and(there, self.guards[step.guard.index()])?;
                if moving != Set::FALSE {
                    let there = reached.entry(step.target).or_insert(Set::FALSE);
                    *there = self.space.or(*there, moving)?;
                }
            }
        }
        Ok(reached)
    }

    fn settle(&mut self, mut states: Whereabouts) -> Result<Whereabouts> {
        let mut grown = if self.weak { states.clone() } else { Whereabouts::new() };
        while !grown.is_empty() {
            let arrivals = self.step(&std::mem::take(&mut grown), Some(ActionId::TAU))?;
            for (state, arriving) in arrivals {
                let there = states.entry(state).or_insert(Set::FALSE);
                let all = self.space.or(*there, arriving)?;
                if std::mem::replace(there, all) != all {
                    grown.insert(state, arriving);
                }
            }
        }
        Ok(states)
    }

    /// Some products, if any, that can end in one of `ends`, refusing and offering these sorted actions.
    fn showing(
        &mut self,
        ends: &Whereabouts,
        refused: Option<&[ActionId]>,
        offered: &[ActionId],
    ) -> Result<Option<Set>> {
        let spoils = |id| {
            refused.is_some_and(|refused| {
                (self.weak && id == ActionId::TAU) || refused.binary_search(&id).is_ok()
            })
        };
        for (&state, &there) in ends {
            let (mut conditions, mut enabling) = (vec![there], vec![Set::FALSE; offered.len()]);
            for step in self.model.outgoing(state) {
                let guard = self.guards[step.guard.index()];
                conditions.extend(spoils(step.action).then_some(!guard));
                if let Ok(at) = offered.binary_search(&step.action) {
                    enabling[at] = self.space.or(enabling[at], guard)?;
                }
            }
            let showing = self.space.bdd.all([conditions, enabling].concat())?;
            if !self.space.is_empty(showing)? {
                return Ok(Some(showing));
            }
        }
        // Past a limit the sets are void, and may seem to reach no state at all.
        Ok(None)
    }
}
