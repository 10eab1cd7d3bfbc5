//! An item that is not covered, in the user's terms.

use std::fmt;

use super::items::{Item, ItemId, Items};
use crate::features::{Expr, Product, Set, Space};
use crate::model::{Model, OriginId, TransitionId};
use crate::suite::symbolic::{Spellings, Walker};
use crate::{Location, Result, Setting};

/// Why no test can cover an item.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Obstacle {
    /// No valid product can get there.
    Infeasible,
    /// Only products outside the scope can get there.
    OutOfScope,
    /// The model was explored only in part, and not as far as this.
    NotReached,
    /// It lies beyond the greatest length of a test.
    TooFar,
    /// It is the absence of an input.
    Input,
    /// It is a refusal in a state that always enables `tau`.
    Unstable,
    /// The tests that cover it apply with and without the feature alike.
    Indifferent,
}

impl fmt::Display for Obstacle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Infeasible => f.write_str("infeasible: no product can get there"),
            Self::OutOfScope => f.write_str("only products that were not chosen can get there"),
            Self::NotReached => write!(
                f,
                "not reached within the limit on exploring the model, which {} raises",
                Setting::MaxStates
            ),
            Self::TooFar => write!(f, "further away than {} allows", Setting::MaxLength),
            Self::Input => write!(
                f,
                "untestable: a system cannot refuse an input; if it ignores it, give {}",
                Setting::IgnoredInputs
            ),
            Self::Unstable => {
                f.write_str("untestable: the state may always move on by tau, so it shows no refusal")
            }
            Self::Indifferent => f.write_str("its tests apply with and without the feature alike"),
        }
    }
}

/// An item that is not covered.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Gap {
    /// `state`, `transition`, `transition-pair` or `refusal`.
    pub kind: &'static str,
    /// The item, with transitions as `.fam` would write them.
    pub item: String,
    /// Where it is written.
    pub location: Option<Location>,
    /// The products in which it is left uncovered, unless it is beyond them all.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub when: Option<Expr>,
    /// Why no test can cover it, if none can.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<Obstacle>,
    /// A product in which it could be covered, if all those are out of scope.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub product: Option<Product>,
}

impl Gap {
    /// What lies beyond the explored part of a model, where not even the items are known.
    pub(super) fn unexplored(kind: &'static str) -> Self {
        let item = format!("each further {}", kind.replace('-', " "));
        Self { kind, item, location: None, when: None, reason: Some(Obstacle::NotReached), product: None }
    }

    /// The item, and what keeps a test from covering it.
    pub(crate) fn with_obstacle(&self) -> String {
        match (&self.product, self.reason) {
            (Some(product), _) => format!("{self}  (it needs another product, such as {product})"),
            (None, Some(reason)) => format!("{self}  ({reason})"),
            (None, None) => self.to_string(),
        }
    }
}

impl fmt::Display for Gap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(location) = &self.location {
            write!(f, "{location}: ")?;
        }
        f.write_str(&self.item)
    }
}

fn show(model: &Model, origin: OriginId) -> String {
    match model.written(origin) {
        Some(written) => written.show(),
        None => model.show(model.transition(TransitionId(origin.0))),
    }
}

impl Items {
    pub fn gap(&self, model: &Model, item: ItemId, when: Option<Expr>, reason: Option<Obstacle>) -> Gap {
        let (kind, item, origin) = match self.list[item.index()] {
            Item::State(state) => ("state", format!("state {}", model.describe(state)), None),
            Item::Transition(origin) => ("transition", show(model, origin), Some(origin)),
            Item::Pair(first, second) => (
                "transition-pair",
                format!("{}, then {}", show(model, first), show(model, second)),
                Some(first),
            ),
            Item::Refusal(state, action) => {
                let step = model.outgoing(state).find(|step| step.action == action);
                let text = format!("no {} in {}", model.action(action), model.describe(state));
                ("refusal", text, step.and_then(|step| model.origins(step.id).next()))
            }
            Item::Absence(origin) => {
                ("refusal", format!("the absence of {}", show(model, origin)), Some(origin))
            }
        };
        Gap { kind, item, location: origin.map(|origin| model.location(origin)), when, reason, product: None }
    }

    /// The items that no product in the scope is known to cover, by the answer of [`Items::coverable`].
    pub fn uncoverable(&self, walker: &Walker, space: &mut Space, coverable: &[Set]) -> Result<Vec<Gap>> {
        let model = walker.model;
        let unreached = self.unreached(walker, space, coverable)?;
        let is_lost = |item: usize| coverable[item] == Set::FALSE;
        let mut elsewhere = None;
        let (mut gaps, mut spellings) = (Vec::new(), Spellings::among(space.valid()));
        for item in self.ids().filter(|item| is_lost(item.index())) {
            let reason = match self.list[item.index()] {
                Item::Pair(first, second) if is_lost(first.index()) || is_lost(second.index()) => continue,
                _ if self.inputs.binary_search(&item).is_ok() => Obstacle::Input,
                kind if kind.is_refusal() => Obstacle::Unstable,
                _ if unreached[item.index()] != Set::FALSE => Obstacle::NotReached,
                _ => Obstacle::Infeasible,
            };
            let mut gap = self.gap(model, item, None, Some(reason));
            if reason == Obstacle::Infeasible && space.scope() != space.valid() {
                let products = match &mut elsewhere {
                    Some(known) => known,
                    None => elsewhere.insert(self.coverable_by_any(walker, space)?),
                }[item.index()];
                if products != Set::FALSE {
                    gap.reason = Some(Obstacle::OutOfScope);
                    gap.when = Some(spellings.of(space, products)?);
                    gap.product = space.pick(products)?;
                }
            }
            gaps.push(gap);
        }
        Ok(gaps)
    }

    /// For each item, the valid products that can cover it, in the scope or not, or may do so in a part
    /// of the model that was not explored.
    fn coverable_by_any(&self, walker: &Walker, space: &mut Space) -> Result<Vec<Set>> {
        let reached = walker.model.reachable(space, space.valid(), &walker.limits)?;
        let mut coverable = self.coverable(walker, space, |state, _| reached[state.index()])?;
        let unreached = self.unreached_from(&reached, walker, space, &coverable)?;
        for (known, possible) in coverable.iter_mut().zip(unreached) {
            *known = space.or(*known, possible)?;
        }
        Ok(coverable)
    }

    /// For each transition that no product is known to cover, the products that may yet do so in a part
    /// of the model that was not explored. For other items, no product.
    pub fn unreached(&self, walker: &Walker, space: &mut Space, coverable: &[Set]) -> Result<Vec<Set>> {
        self.unreached_from(&self.reached, walker, space, coverable)
    }

    fn unreached_from(
        &self,
        reached: &[Set],
        walker: &Walker,
        space: &mut Space,
        coverable: &[Set],
    ) -> Result<Vec<Set>> {
        let (model, mut sets) = (walker.model, vec![Set::FALSE; self.list.len()]);
        let going_on = at_frontier(model, space, reached)?;
        for (at, item) in self.list.iter().enumerate() {
            let (&Item::Transition(origin), Set::FALSE) = (item, coverable[at]) else { continue };
            let guard = model.written(origin).map(|written| written.guard.clone() & written.presence.clone());
            let allowed =
                guard.filter(|guard| space.knows(guard)).map_or(Ok(Set::TRUE), |it| space.function(&it))?;
            if space.meet(going_on, allowed)? {
                sets[at] = space.and(going_on, allowed)?;
            }
        }
        Ok(sets)
    }
}

/// The products that get to a state whose successors were not explored.
pub(super) fn at_frontier(model: &Model, space: &mut Space, reached: &[Set]) -> Result<Set> {
    if model.is_whole() {
        return Ok(Set::FALSE);
    }
    let mut frontier = model.states().filter(|&state| model.require_explored(state).is_err());
    frontier.try_fold(Set::FALSE, |any, state| space.or(any, reached[state.index()]))
}
