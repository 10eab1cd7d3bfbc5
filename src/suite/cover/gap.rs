//! An item that is not covered, in the user's terms.

use std::fmt;

use super::Cover;
use super::bounds::upper_bounds;
use super::items::{Item, ItemId};
use super::pacing::Pacing;
use super::survey::Survey;
use crate::features::{Expr, Product, Set, Space};
use crate::model::{OriginId, StateGraph, TransitionId};
use crate::suite::conditions::Conditions;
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
    /// The model is too large to explore whole, and no way there was found. There may be one.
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

fn show(graph: &StateGraph, origin: OriginId) -> String {
    match graph.model().written(origin) {
        Some(written) => written.show(),
        None => graph.show(graph.transition(TransitionId(origin.0))),
    }
}

impl Survey<'_> {
    pub fn gap(&self, item: ItemId, reason: Option<Obstacle>) -> Gap {
        let graph = self.graph();
        let (kind, item, origin) = match self.items.get(item) {
            Item::State(state) => ("state", format!("state {}", graph.describe(state)), None),
            Item::Transition(origin) => ("transition", show(graph, origin), Some(origin)),
            Item::Pair(first, second) => {
                let text = format!("{}, then {}", show(graph, first), show(graph, second));
                ("transition-pair", text, Some(first))
            }
            Item::Refusal(state, action) => {
                let step = graph.outgoing(state).find(|step| step.action == action);
                let text = format!("no {} in {}", graph.action(action), graph.describe(state));
                ("refusal", text, step.and_then(|step| graph.origins(step.id).next()))
            }
            Item::Absence(origin) => {
                ("refusal", format!("the absence of {}", show(graph, origin)), Some(origin))
            }
        };
        let location = origin.map(|origin| graph.location(origin));
        Gap { kind, item, location, when: None, reason, product: None }
    }

    /// One gap for all that lies beyond the explored region, if not even the items are known there.
    pub fn unknown_items(&self) -> Option<Gap> {
        let criteria = &self.items.criteria;
        if self.items.is_whole() || criteria.counts_only_written_transitions() {
            return None;
        }
        let kind = match criteria.cover {
            Cover::States => "state",
            Cover::TransitionPairs => "transition-pair",
            Cover::Transitions | Cover::Faults | Cover::Complete => "refusal",
        };
        let item = format!("each further {}", kind.replace('-', " "));
        Some(Gap {
            kind,
            item,
            location: None,
            when: None,
            reason: Some(Obstacle::NotReached),
            product: None,
        })
    }

    /// The items that no product in the scope is known to be able to cover, each with the reason.
    pub fn uncoverable(&self, space: &mut Space) -> Result<Vec<Gap>> {
        let (mut gaps, mut conditions) = (Vec::new(), Conditions::among(space.valid()));
        let mut in_all_products = None;
        for item in self.items.ids().filter(|item| self.coverable[item.index()] == Set::FALSE) {
            let Some(reason) = self.obstacle(item) else { continue };
            let mut gap = self.gap(item, Some(reason));
            if reason == Obstacle::Infeasible && space.scope() != space.valid() {
                let products = match &mut in_all_products {
                    Some(known) => known,
                    None => in_all_products.insert(self.possible_in_all_products(space)?),
                }[item.index()];
                if space.meet(products, !space.scope())? {
                    gap.reason = Some(Obstacle::OutOfScope);
                    // Of a region, it is known only that those products may cover it.
                    if self.items.is_whole() {
                        gap.when = Some(conditions.of(space, products)?);
                        gap.product = space.pick(products)?;
                    }
                }
            }
            gaps.push(gap);
        }
        Ok(gaps)
    }

    /// Why the products in the scope do not cover `item`. `None` if it is not worth a mention.
    fn obstacle(&self, item: ItemId) -> Option<Obstacle> {
        let is_uncoverable = |origin: OriginId| self.coverable[origin.index()] == Set::FALSE;
        match self.items.get(item) {
            _ if self.items.is_absent_input(item) => Some(Obstacle::Input),
            _ if self.possible[item.index()] != Set::FALSE => Some(Obstacle::NotReached),
            Item::Transition(_) => Some(Obstacle::Infeasible),
            // A region also lists states at its edge, and absences that turned out not to occur.
            _ if !self.items.is_whole() => None,
            Item::Pair(first, second) if is_uncoverable(first) || is_uncoverable(second) => None,
            Item::State(_) | Item::Pair(..) => Some(Obstacle::Infeasible),
            Item::Refusal(..) | Item::Absence(_) => Some(Obstacle::Unstable),
        }
    }

    /// For each item, the valid products that may be able to cover it, in the scope or not.
    fn possible_in_all_products(&self, space: &mut Space) -> Result<Vec<Set>> {
        if !self.items.is_whole() {
            let bounds = upper_bounds(&self.family.explorer, space, &self.items)?;
            return bounds.into_iter().map(|bound| space.and(bound, space.valid())).collect();
        }
        let reached = self.graph().reachable(space, space.valid(), self.family.explorer.limits())?;
        self.items.coverable(&self.family, space, Pacing::AtOnce, |state, _| reached[state.index()])
    }
}
