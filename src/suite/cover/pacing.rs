//! When a test may give an input, or offer a plain action.

use crate::Result;
use crate::features::{Set, Space};
use crate::model::walker::FamilyExplorer;
use crate::model::{ActionId, ActionKind, Model, StateId, Transition};
use crate::suite::script::is_spontaneous;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Pacing {
    /// Wherever the model enables it.
    AtOnce,
    /// Only in a state that enables neither an output nor `tau`, so that it races with nothing.
    AtQuiescence,
}

impl Pacing {
    /// The pacing that avoids races in `model`. Without outputs there are none.
    pub fn race_free(model: &Model) -> Self {
        if model.mentions(ActionKind::Output) { Self::AtQuiescence } else { Self::AtOnce }
    }

    /// This pacing, and then one that allows races, unless this does.
    pub fn and_then_any(self) -> impl Iterator<Item = Self> {
        std::iter::once(self).chain((self != Self::AtOnce).then_some(Self::AtOnce))
    }

    /// The assignments in which a test may give a stimulus in `state`, which is expanded.
    pub fn allows_stimuli(self, family: &FamilyExplorer, space: &mut Space, state: StateId) -> Result<Set> {
        if self == Self::AtOnce {
            return Ok(Set::TRUE);
        }
        let mut spontaneous = family.graph().spontaneous(state);
        spontaneous.try_fold(Set::TRUE, |quiescent, step| space.minus(quiescent, family.guard(step)))
    }

    /// The assignments in which a test may give `action` in `state`, or wait for it.
    #[inline]
    pub fn allows(
        self,
        family: &FamilyExplorer,
        space: &mut Space,
        state: StateId,
        action: ActionId,
    ) -> Result<Set> {
        if self == Self::AtOnce || is_spontaneous(family.graph(), action) {
            return Ok(Set::TRUE);
        }
        self.allows_stimuli(family, space, state)
    }

    /// The assignments in which a test may take `step`.
    #[inline]
    pub fn guard(self, family: &FamilyExplorer, space: &mut Space, step: Transition) -> Result<Set> {
        let allowed = self.allows(family, space, step.source, step.action)?;
        space.and(family.guard(step), allowed)
    }
}
