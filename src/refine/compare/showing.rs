//! Whether some product of a configuration shows an observation. The walker decides that, and not the search.

use std::collections::BTreeSet;

use crate::Result;
use crate::features::Set;
use crate::model::walker::{FamilyWalker, StateSet};
use crate::model::{Action, ActionId};
use crate::refine::relation::Decoration;
use crate::refine::{Evidence, Relation};

/// What some products make of an observation.
pub(super) enum Judgement {
    /// These of them show it.
    Shown(Set),
    Forbidden(Evidence),
}

/// Follows one trace in many products.
pub(super) struct Replay<'w, 'm, 's> {
    pub walker: FamilyWalker<'w, 'm, 's>,
    pub relation: Relation,
}

impl Replay<'_, '_, '_> {
    /// Looks in `products` for `trace`, and with a `menu` for what the relation sees of a state that enables
    /// just that.
    pub fn judge(&mut self, products: Set, trace: &[Action], menu: Option<Vec<Action>>) -> Result<Judgement> {
        let ends = self.after(products, trace)?;
        let Some(menu) = menu else {
            return Ok(self.products(&ends)?.map_or(Judgement::Forbidden(Evidence::Trace), Judgement::Shown));
        };
        let graph = self.walker.graph();
        let enabled = BTreeSet::from_iter(menu.iter().filter_map(|action| graph.action_id(action)));
        let leaving = ends.states().flat_map(|state| graph.outgoing(state)).map(|step| step.action);
        let refused = Vec::from_iter(BTreeSet::from_iter(leaving).difference(&enabled).copied());

        let mut showing = self.refusing(&ends, &refused)?;
        if self.relation.decoration() == Decoration::Readies {
            for &wanted in &enabled {
                showing = self
                    .walker
                    .restrict(&showing, |walker, state| walker.enables(state, |own| own == wanted))?;
            }
        }
        if let Some(products) = self.products(&showing)? {
            return Ok(Judgement::Shown(products));
        }
        Ok(Judgement::Forbidden(match self.relation.decoration() {
            Decoration::None => Evidence::Trace,
            Decoration::Completion => Evidence::Completion,
            Decoration::Readies => Evidence::Ready(menu),
            Decoration::Refusals => {
                let needed = self.minimal_refusal(&ends, refused)?;
                Evidence::Refusal(
                    needed.into_iter().map(|id| self.walker.graph().action(id).clone()).collect(),
                )
            }
        }))
    }

    /// Where `products` can be after `trace`.
    fn after(&mut self, products: Set, trace: &[Action]) -> Result<StateSet<Set>> {
        let is_weak = self.relation.is_weak();
        let initial = self.walker.graph().initial();
        let mut states = if is_weak {
            self.walker.start(products)?
        } else {
            self.walker.gather(vec![(initial, products)])?
        };
        for action in trace {
            let Some(action) = self.walker.graph().action_id(action) else { return Ok(StateSet::default()) };
            states = if is_weak {
                self.walker.after(&states, Some(action))?
            } else {
                self.walker.step(&states, action)?
            };
        }
        Ok(states)
    }

    /// The part of `states` that refuses these sorted actions. Under a weak relation, that takes stability.
    fn refusing(&mut self, states: &StateSet<Set>, refused: &[ActionId]) -> Result<StateSet<Set>> {
        let is_refused = |action| refused.binary_search(&action).is_ok();
        if self.relation.is_weak() {
            return self.walker.refusing(states, is_refused);
        }
        self.walker.restrict(states, |walker, state| walker.lacks(state, is_refused))
    }

    /// Some of the products that can be in one of `states`, if there are any.
    fn products(&mut self, states: &StateSet<Set>) -> Result<Option<Set>> {
        for (_, products) in states.iter() {
            if !self.walker.reading.space.is_empty(products)? {
                return Ok(Some(products));
            }
        }
        Ok(None)
    }

    /// A minimal part of `refused` that still no product refuses. Most actions are not needed, so it tries
    /// to drop half of them at once, then a quarter, and so on.
    fn minimal_refusal(&mut self, ends: &StateSet<Set>, mut refused: Vec<ActionId>) -> Result<Vec<ActionId>> {
        let mut stride = refused.len().next_power_of_two();
        while stride > 0 {
            for start in (0..refused.len()).step_by(stride).rev() {
                let fewer = [&refused[..start], refused.get(start + stride..).unwrap_or_default()].concat();
                let refusing = self.refusing(ends, &fewer)?;
                if self.products(&refusing)?.is_none() {
                    refused = fewer;
                }
            }
            stride /= 2;
        }
        Ok(refused)
    }
}
