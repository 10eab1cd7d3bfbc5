//! What can happen in one state of a network.
//!
//! One component starts a step, and every other that listens on its channel joins in with the same
//! arguments, or is absent. A sender starts a step. On an open channel, the first listener does.
//!
//! An action that `n` optional components share can thus be taken in 2^n ways. But the state of an
//! absent component matters to nobody, so it may as well *move along* as if it were there. That leaves
//! one successor for all products, under the guard that each listener is absent or enabled. The
//! model of each product stays bisimilar, because its present components do just what they did before.

use hashbrown::HashMap;

use super::cases::CaseSplitter;
use super::composition::Composition;
use super::joint::{Joiner, Joint, Part};
use super::offers::{Offer, Offers};
use crate::features::{Expr, Set, Space};
use crate::model::description::{Absent, Request, Steps, Successors};
use crate::model::fault::Fault;
use crate::model::{ActionKind, OriginId};
use crate::{Result, tuning};

pub(super) struct Stepper<'a> {
    offers: Offers,
    synchroniser: Synchroniser<'a>,
    /// What each fault has made of a rule.
    mutants: HashMap<(usize, Fault), Option<usize>>,
}

/// Combines offers into steps.
struct Synchroniser<'a> {
    composition: &'a Composition,
    /// By component: the products that have it.
    presences: Vec<Set>,
    /// By component.
    moves_along: Vec<bool>,
    /// The parts of the step that is being put together. The first one starts it.
    parts: Vec<Part>,
    joiner: Joiner<'a>,
}

impl<'a> Stepper<'a> {
    pub fn new(composition: &'a Composition, request: Request<'a, '_>) -> Result<Self> {
        let network = &composition.network;
        let (mut splitter, presences) = sets_of_products(composition, request)?;
        let mut moves_along = vec![false; network.components.len()];
        if let (Absent::MayMoveAlong, Some(CaseSplitter { space, .. })) = (request.absent, &mut splitter) {
            let mut candidates = network.can_move_along(&composition.channels);
            for (is_candidate, &set) in candidates.iter_mut().zip(&presences) {
                *is_candidate &= space.meet(space.scope(), set)? && space.meet(space.scope(), !set)?;
            }
            if candidates.iter().filter(|&&is_candidate| is_candidate).count()
                > tuning::FEW_OPTIONAL_LISTENERS
            {
                moves_along = candidates;
            }
        }
        let joiner = Joiner::new(composition, splitter, request.limits);
        let synchroniser = Synchroniser { composition, presences, moves_along, parts: Vec::new(), joiner };
        Ok(Self { offers: Offers::default(), synchroniser, mutants: HashMap::new() })
    }

    /// Adds the steps from the joiner's state, on the channels that are `wanted`.
    #[inline]
    fn add_steps(
        &mut self,
        fault: Option<Fault>,
        wanted: impl Fn(usize) -> bool,
        steps: &mut Steps,
    ) -> Result<()> {
        let composition = self.synchroniser.composition;
        self.offers.clear();
        for (component, leaving) in composition.leaving.iter().enumerate() {
            let leaving = &leaving[self.synchroniser.joiner.local_state(component)];
            for &right in leaving.iter().filter(|&&rule| wanted(composition.network.rules[rule].channel)) {
                let Some(rule) = fault.map_or(Some(right), |fault| self.with(fault, right)) else { continue };
                self.offers.add(rule, composition, &mut self.synchroniser.joiner, steps)?;
            }
            self.offers.end_component();
        }
        self.offers.list.iter().try_for_each(|offer| self.synchroniser.start(&self.offers, offer, steps))
    }

    /// What stands for a `rule` of the network in the model with `fault`, unless it is missing.
    fn with(&mut self, fault: Fault, rule: usize) -> Option<usize> {
        let composition = self.synchroniser.composition;
        if !composition.is_changed_by(rule, fault) {
            return Some(rule);
        }
        *self.mutants.entry((rule, fault)).or_insert_with(|| composition.add_mutant_rule(rule, fault))
    }
}

impl Successors for Stepper<'_> {
    fn of(&mut self, state: &[u64], steps: &mut Steps) -> Result<()> {
        self.synchroniser.joiner.enter(state);
        self.add_steps(None, |_| true, steps)
    }

    fn by_rules(&mut self, state: &[u64], rules: &[usize], steps: &mut Steps) -> Result<()> {
        if rules.is_empty() {
            return Ok(());
        }
        let Self { offers, synchroniser, .. } = self;
        let composition = synchroniser.composition;
        synchroniser.joiner.enter(state);
        offers.clear();
        for &at in rules {
            let rule = composition.rule(at);
            if synchroniser.joiner.local_state(rule.component) == rule.source {
                offers.end_components_before(rule.component);
                offers.add(at, composition, &mut synchroniser.joiner, steps)?;
            }
        }
        offers.end_components_before(composition.leaving.len());
        offers.list.iter().try_for_each(|offer| synchroniser.start(offers, offer, steps))
    }

    fn with_fault(&mut self, fault: Fault, state: &[u64], steps: &mut Steps) -> Result<()> {
        self.synchroniser.joiner.enter(state);
        self.add_steps(Some(fault), |_| true, steps)
    }

    /// A fault can move a rule only from one channel with senders to another.
    fn with_fault_by_rules(
        &mut self,
        fault: Fault,
        state: &[u64],
        rules: &[usize],
        steps: &mut Steps,
    ) -> Result<()> {
        let composition = self.synchroniser.composition;
        let mut channels = Vec::from_iter(rules.iter().map(|&rule| composition.rule(rule).channel));
        channels.sort_unstable();
        channels.dedup();
        let is_wanted = |channel: usize| {
            !composition.channels[channel].senders.is_empty() || channels.binary_search(&channel).is_ok()
        };
        self.synchroniser.joiner.enter(state);
        self.add_steps(Some(fault), is_wanted, steps)
    }

    /// A step has just one channel. So only those change on which a changed rule is, or should be.
    fn changed_by(
        &mut self,
        fault: Fault,
        state: &[u64],
        steps: &mut Steps,
    ) -> Result<Option<Vec<OriginId>>> {
        let composition = self.synchroniser.composition;
        let (rules, mut channels) = (&composition.network.rules, Vec::new());
        for rule in composition.leaving_rules(state).filter(|&rule| composition.is_changed_by(rule, fault)) {
            for own in [Some(rule), self.with(fault, rule)]
                .into_iter()
                .flatten()
                .map(|it| composition.rule(it).channel)
            {
                if !channels.contains(&own) {
                    channels.push(own);
                }
            }
        }
        if channels.is_empty() {
            return Ok(Some(Vec::new()));
        }
        self.synchroniser.joiner.enter(state);
        self.add_steps(Some(fault), |channel| channels.contains(&channel), steps)?;
        let changed =
            composition.leaving_rules(state).filter(|&rule| channels.contains(&rules[rule].channel));
        let mut origins = Vec::from_iter(changed.filter_map(|rule| rules[rule].origin));
        origins.dedup();
        Ok(Some(origins))
    }
}

/// What works with sets of products, unless no step needs any; and for each component, the products that have it.
fn sets_of_products<'a>(
    composition: &Composition,
    request: Request<'a, '_>,
) -> Result<(Option<CaseSplitter<'a>>, Vec<Set>)> {
    // A component with no rule takes part in nothing.
    let presence = |(component, leaving): (&'_ super::Component, &Vec<Vec<usize>>)| {
        if leaving.iter().all(Vec::is_empty) { Expr::True } else { component.presence.clone() }
    };
    let presences =
        Vec::from_iter(composition.network.components.iter().zip(&composition.leaving).map(presence));
    let named = presences.iter().chain(&composition.guards_in_terms);
    if named.clone().all(|condition| *condition == Expr::True) {
        return Ok((None, vec![Set::TRUE; presences.len()]));
    }
    let mut space = Space::new(request.features, request.scope, named, request.limits)?;
    let sets = space.functions(&presences)?;
    Ok((Some(CaseSplitter::new(space)), sets))
}

/// A step while it is put together.
#[derive(Clone, Copy)]
struct Draft<'o> {
    offers: &'o Offers,
    /// The offer that starts it.
    first: &'o Offer,
    /// The listeners that are still to be asked.
    partners: &'o [usize],
    /// The products that have, and lack, the components as its parts need.
    present: Set,
    /// The products in which the terms of its parts allow it.
    products: Set,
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
            let (parts, arguments) = (&[Part::Takes(offer.rule)], offers.arguments(offer));
            return self.joiner.add(Joint { parts, arguments, products: offer.products }, steps);
        }
        let moves_along = rule.listens()
            && self.moves_along[rule.component]
            && offers
                .matching(self.composition, rule.component, offer)
                .next()
                .is_some_and(|it| it.rule == offer.rule);
        let part = if moves_along { Part::TakesOrMovesAlong(offer.rule) } else { Part::Takes(offer.rule) };
        let draft = Draft {
            offers,
            first: offer,
            partners: &channel.listeners,
            present: Set::TRUE,
            products: Set::TRUE,
        };
        self.try_part(part, offer.products, draft, steps)
    }

    /// Goes on with `part`, which is `offered` in these products, if the draft leaves some of them. Components
    /// that exclude each other are never tried together, or `n` alternatives would make 2^n steps.
    fn try_part(&mut self, part: Part, offered: Set, mut draft: Draft, steps: &mut Steps) -> Result<()> {
        if let Some(splitter) = &mut self.joiner.splitter {
            let presence = |rule| self.presences[self.composition.rule(rule).component];
            let (present, offered) = match part {
                Part::Takes(rule) => (presence(rule), offered),
                Part::TakesOrMovesAlong(rule) => (Set::TRUE, splitter.space.or(offered, !presence(rule))?),
                Part::Absent(component) => (!self.presences[component], offered),
            };
            if present != Set::TRUE || offered != Set::TRUE {
                draft.present = splitter.space.and(draft.present, present)?;
                draft.products = splitter.space.and(draft.products, offered)?;
                if splitter.both(draft.present, draft.products)?.is_none() {
                    return Ok(());
                }
            }
        }
        self.parts.push(part);
        let joined = self.join(draft, steps);
        self.parts.pop();
        joined
    }

    /// Completes a step in every way that its partners allow.
    fn join(&mut self, draft: Draft, steps: &mut Steps) -> Result<()> {
        let Draft { offers, first, products, .. } = draft;
        let starter = self.composition.rule(first.rule);
        let Some((&partner, partners)) = draft.partners.split_first() else {
            return self
                .joiner
                .add(Joint { parts: &self.parts, arguments: offers.arguments(first), products }, steps);
        };
        let draft = Draft { partners, ..draft };
        if partner == starter.component {
            return self.join(draft, steps);
        }
        // A listener that comes earlier starts the step itself.
        let may_join = !starter.listens() || partner > starter.component;
        let mut has_offer = false;
        for &Offer { rule, products, .. } in offers.matching(self.composition, partner, first) {
            let moves_along = self.moves_along[partner] && !has_offer;
            has_offer = true;
            if may_join {
                let part = if moves_along { Part::TakesOrMovesAlong(rule) } else { Part::Takes(rule) };
                self.try_part(part, products, draft, steps)?;
            }
        }
        let component = &self.composition.network.components[partner];
        let may_be_absent = if self.moves_along[partner] {
            !has_offer
        } else {
            // A component that has left its initial state is certainly present.
            component.presence != Expr::True && self.joiner.local_state(partner) == component.initial
        };
        if may_be_absent {
            self.try_part(Part::Absent(partner), Set::TRUE, draft, steps)?;
        }
        Ok(())
    }
}
