//! What can happen in one state of a network.
//!
//! One component starts a step, and every other that listens on its channel joins in with the same
//! arguments, or is absent. A sender starts a step. On an open channel, the first listener does.
//!
//! An action that `n` optional components share can thus be taken in 2^n ways. But the state of an
//! absent component matters to nobody, so it may as well *move along* as if it were there. That leaves
//! one successor for all products, under the guard that each listener is absent or enabled. The
//! model of each product stays bisimilar, because its present components do just what they did before.

use std::ops::Range;

use hashbrown::HashMap;

use super::Rule;
use super::composition::Composition;
use super::joint::{Joiner, Part};
use crate::features::{Expr, Set, Space};
use crate::model::ActionKind;
use crate::model::description::{Absent, Request, Steps, Successors};
use crate::model::fault::{Change, Fault};
use crate::{Result, tuning};

/// A rule whose condition holds, and the place of its arguments' values.
struct Offer {
    rule: usize,
    arguments: Range<usize>,
}

/// What the components offer in the current state.
#[derive(Default)]
struct Offers {
    list: Vec<Offer>,
    /// Where each component's offers start, and where the last one's end.
    starts: Vec<usize>,
    arguments: Vec<i64>,
}

/// Which products have which components.
struct Presences<'a> {
    space: Space<'a>,
    /// By component.
    sets: Vec<Set>,
}

pub(super) struct Stepper<'a> {
    offers: Offers,
    synchroniser: Synchroniser<'a>,
    /// What each change has made of a rule.
    mutants: HashMap<(usize, Change), Option<usize>>,
}

/// Combines offers into steps.
struct Synchroniser<'a> {
    composition: &'a Composition,
    /// `None` if every product has every component.
    presences: Option<Presences<'a>>,
    /// By component.
    moves_along: Vec<bool>,
    /// The parts of the step that is being put together. The first one starts it.
    parts: Vec<Part>,
    joiner: Joiner<'a>,
}

impl<'a> Stepper<'a> {
    pub fn new(composition: &'a Composition, request: Request<'a, '_>) -> Result<Self> {
        let network = &composition.network;
        let mut presences = Presences::new(composition, request)?;
        let mut moves_along = vec![false; network.components.len()];
        if let (Absent::MayMoveAlong, Some(Presences { space, sets })) = (request.absent, &mut presences) {
            let mut candidates = network.can_move_along(&composition.channels);
            for (is_candidate, &set) in candidates.iter_mut().zip(&*sets) {
                *is_candidate &= space.meet(space.scope(), set)? && space.meet(space.scope(), !set)?;
            }
            if candidates.iter().filter(|&&is_candidate| is_candidate).count()
                > tuning::FEW_OPTIONAL_LISTENERS
            {
                moves_along = candidates;
            }
        }
        let joiner = Joiner::new(composition, request.limits);
        let synchroniser = Synchroniser { composition, presences, moves_along, parts: Vec::new(), joiner };
        Ok(Self { offers: Offers::default(), synchroniser, mutants: HashMap::new() })
    }

    #[inline]
    fn add_steps(&mut self, state: &[u64], fault: Option<Fault>, steps: &mut Steps) -> Result<()> {
        self.synchroniser.joiner.enter(state);
        self.collect_offers(fault, steps)?;
        for offer in &self.offers.list {
            self.synchroniser.start(&self.offers, offer, steps)?;
        }
        Ok(())
    }

    #[inline]
    fn collect_offers(&mut self, fault: Option<Fault>, steps: &mut Steps) -> Result<()> {
        let (offers, Synchroniser { composition, joiner, .. }) = (&mut self.offers, &mut self.synchroniser);
        offers.list.clear();
        offers.starts.clear();
        offers.arguments.clear();
        for (component, leaving) in composition.leaving.iter().enumerate() {
            offers.starts.push(offers.list.len());
            for &right in &leaving[joiner.local_state(component)] {
                let rule = match fault {
                    Some(Fault { origin, change }) if composition.rule(right).origin == Some(origin) => {
                        let mutant = || composition.add_mutant_rule(right, change);
                        *self.mutants.entry((right, change)).or_insert_with(mutant)
                    }
                    _ => Some(right),
                };
                let Some(rule) = rule else { continue };
                let first = offers.arguments.len();
                match evaluate(composition.rule(rule), joiner.slots(), &mut offers.arguments) {
                    Ok(true) => offers.list.push(Offer { rule, arguments: first..offers.arguments.len() }),
                    Ok(false) => {}
                    Err(error) => joiner.add_error(&[Part::Takes(rule)], &[], rule, error, steps)?,
                }
            }
        }
        offers.starts.push(offers.list.len());
        Ok(())
    }
}

/// Whether the condition of `rule` holds. If so, adds the values of its arguments to `arguments`.
#[inline]
fn evaluate(rule: &Rule, slots: &[i64], arguments: &mut Vec<i64>) -> Result<bool> {
    if rule.condition.evaluate(slots)? == 0 {
        return Ok(false);
    }
    for (argument, _) in &rule.arguments {
        arguments.push(argument.evaluate(slots)?);
    }
    Ok(true)
}

impl Successors for Stepper<'_> {
    fn of(&mut self, state: &[u64], steps: &mut Steps) -> Result<()> {
        self.add_steps(state, None, steps)
    }

    fn with_fault(&mut self, fault: Fault, state: &[u64], steps: &mut Steps) -> Result<()> {
        self.add_steps(state, Some(fault), steps)
    }
}

impl<'a> Presences<'a> {
    fn new(composition: &Composition, request: Request<'a, '_>) -> Result<Option<Self>> {
        // A component with no rule takes part in nothing.
        let presence = |(component, leaving): (&'_ super::Component, &Vec<Vec<usize>>)| {
            if leaving.iter().all(Vec::is_empty) { Expr::True } else { component.presence.clone() }
        };
        let presences =
            Vec::from_iter(composition.network.components.iter().zip(&composition.leaving).map(presence));
        if presences.iter().all(|presence| *presence == Expr::True) {
            return Ok(None);
        }
        let mut space = Space::new(request.features, request.scope, &presences, request.limits)?;
        let sets = space.functions(&presences)?;
        Ok(Some(Self { space, sets }))
    }
}

impl Offers {
    fn arguments(&self, offer: &Offer) -> &[i64] {
        &self.arguments[offer.arguments.clone()]
    }

    /// The rules by which `component` can listen to what `first` starts.
    fn matching(
        &self,
        composition: &Composition,
        component: usize,
        first: &Offer,
    ) -> impl Iterator<Item = usize> {
        let own = self.list[self.starts[component]..self.starts[component + 1]].iter();
        let matches = move |offer: &&Offer| {
            let rule = composition.rule(offer.rule);
            rule.channel == composition.rule(first.rule).channel
                && rule.listens()
                && self.arguments(offer) == self.arguments(first)
        };
        own.filter(matches).map(|offer| offer.rule)
    }
}

impl Synchroniser<'_> {
    /// Adds the steps that `offer` starts.
    #[inline]
    fn start(&mut self, offers: &Offers, offer: &Offer, steps: &mut Steps) -> Result<()> {
        let rule = self.composition.rule(offer.rule);
        let channel = &self.composition.channels[rule.channel];
        if rule.listens() && !channel.is_open {
            return Ok(());
        }
        if rule.kind == ActionKind::Internal || channel.listeners.iter().all(|&it| it == rule.component) {
            return self.joiner.add(&[Part::Takes(offer.rule)], offers.arguments(offer), steps);
        }
        let moves_along = rule.listens()
            && self.moves_along[rule.component]
            && offers.matching(self.composition, rule.component, offer).next() == Some(offer.rule);
        let part = if moves_along { Part::TakesOrMovesAlong(offer.rule) } else { Part::Takes(offer.rule) };
        self.try_part(part, offers, offer, &channel.listeners, Set::TRUE, steps)
    }

    /// Goes on with `part`, and then with the `partners`, if some of `products` allow that. Components that
    /// exclude each other are never tried together, or `n` alternatives would make 2^n steps.
    fn try_part(
        &mut self,
        part: Part,
        offers: &Offers,
        first: &Offer,
        partners: &[usize],
        mut products: Set,
        steps: &mut Steps,
    ) -> Result<()> {
        if let Some(Presences { space, sets }) = &mut self.presences {
            let allowed = match part {
                Part::Takes(rule) => sets[self.composition.rule(rule).component],
                Part::TakesOrMovesAlong(_) => Set::TRUE,
                Part::Absent(component) => !sets[component],
            };
            if allowed != Set::TRUE {
                products = space.and(products, allowed)?;
                if !space.meet(products, space.scope())? {
                    return Ok(());
                }
            }
        }
        self.parts.push(part);
        let joined = self.join(offers, first, partners, products, steps);
        self.parts.pop();
        joined
    }

    /// Completes the step that `first` starts, in every way that the `partners` allow.
    fn join(
        &mut self,
        offers: &Offers,
        first: &Offer,
        partners: &[usize],
        products: Set,
        steps: &mut Steps,
    ) -> Result<()> {
        let network = &self.composition.network;
        let starter = self.composition.rule(first.rule);
        let Some((&partner, others)) = partners.split_first() else {
            return self.joiner.add(&self.parts, offers.arguments(first), steps);
        };
        if partner == starter.component {
            return self.join(offers, first, others, products, steps);
        }
        // A listener that comes earlier starts the step itself.
        let may_join = !starter.listens() || partner > starter.component;
        let mut has_offer = false;
        for rule in offers.matching(self.composition, partner, first) {
            let moves_along = self.moves_along[partner] && !has_offer;
            has_offer = true;
            if may_join {
                let part = if moves_along { Part::TakesOrMovesAlong(rule) } else { Part::Takes(rule) };
                self.try_part(part, offers, first, others, products, steps)?;
            }
        }
        let component = &network.components[partner];
        let may_be_absent = if self.moves_along[partner] {
            !has_offer
        } else {
            // A component that has left its initial state is certainly present.
            component.presence != Expr::True && self.joiner.local_state(partner) == component.initial
        };
        if may_be_absent {
            self.try_part(Part::Absent(partner), offers, first, others, products, steps)?;
        }
        Ok(())
    }
}
