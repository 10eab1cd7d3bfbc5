//! Settling on sets of states what a short search has left open.
//!
//! An item is covered in some set of states. The products that reach none of them cannot cover it. For the others, a
//! path to that set gives a trace. The walker follows it, which confirms it and adds its states to the region.

use hashbrown::HashMap;

use super::items::ItemId;
use super::pacing::Pacing;
use super::paths::PathFinder;
use super::search::Goal;
use crate::features::{Product, Set};
use crate::model::commands::Event;
use crate::model::compose::Phase;
use crate::model::{Action, ActionKind, StateId};
use crate::suite::script::{End, Script};
use crate::symbolic::{self, Relations, States, System, Values, sets_disagree};
use crate::{Result, tuning};

/// States in which an event shows an item: by happening, or by being refused.
#[derive(Clone)]
struct Place {
    event: usize,
    states: States,
}

impl PathFinder<'_, '_> {
    /// Rules out the products that cannot cover an item, and adds paths for the others, as far as a budget allows.
    pub(super) fn use_diagrams(&mut self) -> Result<()> {
        let limits = self.family.explorer.limits().clone();
        if self.is_done() {
            return Ok(());
        }
        let Some([system]) = System::copies(self.model, Values::AsListed, self.space, &limits)? else {
            return Ok(());
        };
        let settle = || {
            let places = self.places(&system)?;
            self.rule_out(&system, &places)?;
            self.question
                .pacing
                .and_then_any()
                .try_for_each(|pacing| self.add_paths(&system, &places, pacing))
        };
        system.encoding.attempt(tuning::STEPS_FOR_PATHS_TO_ITEMS, settle).map(drop)
    }

    fn is_done(&self) -> bool {
        self.open.iter().all(|&open| open == Set::FALSE)
    }

    /// By item. An absence that no test can see has none.
    fn places(&self, system: &System) -> Result<Vec<Vec<Place>>> {
        let items = self.items.ids().filter_map(|item| Some((Goal::of(self.items.get(item))?, item)));
        let absences = HashMap::<_, _>::from_iter(
            items.filter(|(goal, _)| goal.is_absence).map(|(goal, item)| (goal.origin, item)),
        );
        let (mut places, mut refusals) = (vec![Vec::new(); self.open.len()], HashMap::new());
        for (at, (event, steps)) in system.commands.events.iter().zip(&system.events).enumerate() {
            let can_be_seen_absent = match event.action.kind() {
                ActionKind::Internal => false,
                ActionKind::Input => self.question.criteria.ignored_inputs,
                ActionKind::Plain | ActionKind::Output => true,
            };
            for (command, own) in event.commands().zip(steps.commands.iter().flatten()) {
                for origin in &command.origins {
                    // A transition with a reply is absent where its input is, and is covered by that reply.
                    if command.phase != Phase::Input {
                        places[origin.index()]
                            .push(Place { event: at, states: own.enabled.and(&steps.enabled)? });
                    }
                    if let Some(item) = absences.get(origin).filter(|_| can_be_seen_absent)
                        && command.phase != Phase::Reply
                    {
                        if !refusals.contains_key(&event.action) {
                            let prevents = |it: &Event| it.action == event.action || is_hidden(&it.action);
                            refusals.insert(&event.action, system.refusing(&system.reachable, prevents)?);
                        }
                        let offered = own.offered.and_exists(&steps.offered, &system.encoding.features)?;
                        places[item.index()]
                            .push(Place { event: at, states: offered.and(&refusals[&event.action])? });
                    }
                }
            }
        }
        Ok(places)
    }

    fn rule_out(&mut self, system: &System, places: &[Vec<Place>]) -> Result<()> {
        for (item, places) in places.iter().enumerate() {
            // The links by which a state diagram starts belong to each first step, and to no command.
            if Goal::of(self.items.get(ItemId::new(item)))
                .is_some_and(|goal| self.model.is_start(goal.origin))
            {
                continue;
            }
            let able = system.products_reaching(&union(system, places)?, self.space)?;
            self.possible[item] = self.space.and(self.possible[item], able)?;
            let open = self.space.and(self.open[item], able)?;
            self.open[item] = if self.space.is_empty(open)? { Set::FALSE } else { open };
        }
        Ok(())
    }

    /// Adds paths with this `pacing` to the open items.
    fn add_paths(&mut self, system: &System, places: &[Vec<Place>], pacing: Pacing) -> Result<()> {
        if self.is_done() {
            return Ok(());
        }
        let waiting = match pacing {
            Pacing::AtOnce => system.everything(),
            Pacing::AtQuiescence => system.enabling(|event| !event.action.is_refusable())?.complement(),
        };
        let allowing = |event: usize| match system.commands.events[event].action.is_refusable() {
            true => waiting.clone(),
            false => system.everything(),
        };
        let paced = system
            .events
            .iter()
            .enumerate()
            .map(|(at, it)| Ok((at, it.relation.starting_in(&allowing(at))?)));
        let relations = Relations::new(paced.collect::<Result<Vec<_>>>()?, &system.encoding);
        let reached = match pacing {
            Pacing::AtOnce => system.reachable.clone(),
            Pacing::AtQuiescence => system.reach_with_stimuli_in(&waiting)?,
        };
        let mut finder = system.paths(&relations, &system.initial, tuning::STEPS_FOR_A_SHORTEST_PATH)?;

        for item in self.items.ids() {
            if self.open[item.index()] == Set::FALSE {
                continue;
            }
            let mut places = places[item.index()].clone();
            for place in &mut places {
                place.states = place.states.and(&allowing(place.event))?.and(&reached)?;
            }
            let mut able = system.encoding.products_with(&union(system, &places)?, self.space)?;
            for _ in 0..self.most_paths() {
                able = self.space.and(able, self.open[item.index()])?;
                let Some(product) = self.space.pick(able)? else { break };
                if !self.add_path_in(&product, item, &places, system, &mut finder)? {
                    break;
                }
            }
        }
        Ok(())
    }

    /// Adds a path by which `product` gets to one of the `places` of `item`, and says whether that covers it.
    fn add_path_in(
        &mut self,
        product: &Product,
        item: ItemId,
        places: &[Place],
        system: &System,
        finder: &mut symbolic::PathFinder,
    ) -> Result<bool> {
        let goals = union(system, places)?.and(&system.encoding.of_product(product)?)?;
        let path = finder.path_to(&goals)?.ok_or_else(sets_disagree)?;
        let place = places.iter().find(|place| path.end().is_in(&place.states)).ok_or_else(sets_disagree)?;
        let mut id = |event: usize| self.family.explorer.add_action(&system.commands.events[event].action);
        let is_absence = self.items.get(item).is_refusal();
        let events = path.steps.iter().map(|&(event, _)| event).chain((!is_absence).then_some(place.event));
        let visible = events.filter(|&event| !is_hidden(&system.commands.events[event].action));
        let moves = Vec::from_iter(visible.map(|event| Some(id(event))));
        if self.question.max_length.is_some_and(|longest| moves.len() > longest) {
            return Ok(false);
        }
        let script =
            Script { moves, end: if is_absence { End::Refuses(vec![id(place.event)]) } else { End::Open } };

        let mut ends = Vec::new();
        let showing =
            self.family.walker(self.space).follow(&script, self.question.products, |_, _, states| {
                ends = Vec::from_iter(states.iter());
            })?;
        if !self.space.contains(showing, product)? {
            return Err(sets_disagree());
        }
        if is_absence {
            self.close(item, showing)?;
        }
        for (state, products) in ends {
            self.give_owed_outputs(state, products)?;
        }
        for hit in self.items.hits(self.family, self.space, &script, showing)? {
            self.close(hit.item, hit.products)?;
        }
        Ok(!self.space.contains(self.open[item.index()], product)?)
    }

    /// Takes `products` from `state` through the outputs that a state diagram owes there, which have just one order.
    /// The last of them covers the transitions that caused them.
    fn give_owed_outputs(&mut self, mut state: StateId, products: Set) -> Result<()> {
        while self.family.graph().owes_output(state) {
            let step = self.family.graph().outgoing(state).next().ok_or_else(sets_disagree)?;
            state = step.target;
            self.family.walker(self.space).expand(state)?;
            for (item, _) in Vec::from_iter(self.items.of_step(self.family.graph(), step)) {
                self.close(item, products)?;
            }
        }
        Ok(())
    }
}

fn is_hidden(action: &Action) -> bool {
    action.kind() == ActionKind::Internal
}

fn union(system: &System, places: &[Place]) -> Result<States> {
    system.encoding.diagrams.any(places.iter().map(|place| place.states.clone()))
}
