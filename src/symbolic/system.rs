//! One model on decision diagrams: its events as relations, and the states that its products reach.

use std::sync::{Arc, OnceLock};

use super::diagrams::States;
use super::encoding::{Encoding, Time};
use super::events::EventSteps;
use super::path::{Path, PathFinder, Point, sets_disagree};
use super::relation::Relations;
use super::terms::{Changes, Evaluator, Slots};
use crate::features::{Product, Space};
use crate::model::commands::{Commands, Event, Slot};
use crate::model::compose::Term;
use crate::model::{Model, ReplayedPath};
use crate::{BigUint, Limits, Result, tuning};

pub(crate) struct System<'m> {
    pub model: &'m Model,
    pub commands: Commands,
    pub encoding: Arc<Encoding>,
    slots: Slots,
    /// The cube of the model's slots, before a step.
    pub variables: States,
    /// The initial state, in the products of the scope.
    pub initial: States,
    /// By the events of `commands`.
    pub events: Vec<EventSteps>,
    /// The states that each product of the scope reaches. No step goes wrong in them, for a product in question.
    pub reachable: States,
    reachable_count: OnceLock<BigUint>,
}

impl<'m> System<'m> {
    /// The system has reached just its initial state, until it is [explored](Self::explore).
    pub(super) fn new(
        model: &'m Model,
        commands: Commands,
        encoding: Arc<Encoding>,
        side: usize,
    ) -> Result<Self> {
        let slots = Slots::new(encoding.clone(), encoding.slot_levels[side].clone(), &commands.slots)?;
        let values = commands.slots.iter().enumerate();
        let values = values.filter_map(|(at, slot)| slots.having(at, Time::Before, slot.initial).cloned());
        let initial = encoding.diagrams.all(values)?.and(&encoding.scope)?;
        let events =
            commands.events.iter().map(|event| EventSteps::new(event, &slots)).collect::<Result<_>>()?;
        let variables = slots.variables(0..slots.len(), Time::Before)?;
        Ok(Self {
            model,
            commands,
            encoding,
            slots,
            variables,
            reachable: initial.clone(),
            reachable_count: OnceLock::new(),
            initial,
            events,
        })
    }

    /// Adds to the reachable states for about this many `steps`, and says whether it has all of them.
    pub(super) fn explore(&mut self, steps: u64) -> Result<bool> {
        let (reached, is_complete) = self.relations(|_| true).reach_for(&self.reachable, steps)?;
        self.reachable = reached;
        Ok(is_complete)
    }

    /// False if a product takes a slot beyond the values that are listed. Fails if a step really goes wrong.
    pub(super) fn stays_within_listed_values(&self, space: &mut Space) -> Result<bool> {
        for event in self.events.iter().filter(|event| !event.wrong.is_empty()) {
            if !self.encoding.meet(&self.reachable, &event.wrong, space)? {
                continue;
            }
            let wrong = self.encoding.diagrams.any(self.events.iter().map(|event| event.wrong.clone()))?;
            let products = self.products_reaching(&wrong, space)?;
            let selected = space.pick_selection(products)?.ok_or_else(sets_disagree)?;
            let features = self.model.features();
            let product = Product::new(features, |feature| selected.contains(features.name(feature)));
            let start = self.initial.and(&self.encoding.of_selection(|name| selected.contains(name))?)?;
            let path = self
                .paths(&self.relations(|_| true), &start, tuning::STEPS_FOR_A_SHORTEST_PATH)?
                .path_to(&wrong)?;
            self.replay(&path.ok_or_else(sets_disagree)?, &product)?.explorer.require_no_error()?;
            return if self.commands.slots.iter().any(|slot| slot.is_partial) {
                Ok(false)
            } else {
                Err(sets_disagree())
            };
        }
        Ok(true)
    }

    pub fn limits(&self) -> &Limits {
        self.encoding.diagrams.limits()
    }

    /// All states, reachable or not.
    pub fn everything(&self) -> States {
        self.encoding.diagrams.constant(true)
    }

    /// Where `term` is not 0, and where it goes wrong. Both also have states that cannot be reached.
    pub fn satisfying(&self, term: &Term) -> Result<[States; 2]> {
        Evaluator { slots: &self.slots, changes: &Changes::new() }.truth(term)
    }

    /// The steps of an `event` that is not among the model's, such as a faulty one.
    pub fn steps_of(&self, event: &Event) -> Result<EventSteps> {
        EventSteps::new(event, &self.slots)
    }

    /// The relations of the `wanted` events, numbered by their positions.
    pub fn relations(&self, wanted: impl Fn(&Event) -> bool) -> Relations {
        let events =
            self.commands.events.iter().zip(&self.events).enumerate().filter(|(_, (event, _))| wanted(event));
        Relations::new(events.map(|(at, (_, steps))| (at, steps.relation.clone())), &self.encoding)
    }

    /// The states that are reached if inputs and plain actions come only in `resting` states.
    pub fn reach_with_stimuli_in(&self, resting: &States) -> Result<States> {
        let [own, stimuli] =
            [false, true].map(|it| self.relations(|event| event.action.is_refusable() == it));
        own.reach_with_stimuli(&stimuli, resting, &self.initial)
    }

    /// Where one of the `wanted` events can happen.
    pub fn enabling(&self, wanted: impl Fn(&Event) -> bool) -> Result<States> {
        let events = self.commands.events.iter().zip(&self.events).filter(|(event, _)| wanted(event));
        self.encoding.diagrams.any(events.map(|(_, steps)| steps.enabled.clone()))
    }

    /// Those of `states` in which none of the `wanted` events can happen. The union of [`Self::enabling`] may have
    /// a far larger diagram.
    pub fn refusing(&self, states: &States, wanted: impl Fn(&Event) -> bool) -> Result<States> {
        let events = self.commands.events.iter().zip(&self.events).filter(|(event, _)| wanted(event));
        states.outside(events.map(|(_, steps)| steps.enabled.clone()))
    }

    /// Finds paths from `starts`. They are shortest ones until `budget` steps are spent.
    pub fn paths<'a>(
        &'a self,
        relations: &'a Relations,
        starts: &States,
        budget: u64,
    ) -> Result<PathFinder<'a>> {
        PathFinder::new(&self.encoding, relations, starts, &self.everything(), budget)
    }

    /// Ever smaller sets that end with `states`: those that agree with one of them on the first slot of the order, on the
    /// first two, and so on.
    pub fn projections(&self, states: &States) -> Result<Vec<States>> {
        let mut slots = Vec::from_iter(0..self.slots.len());
        slots.sort_by_key(|&slot| self.slots.levels.of(slot, Time::Before).next());
        let (mut projections, mut projection) = (Vec::new(), states.clone());
        for slot in slots.into_iter().rev() {
            let wider = projection.exists(&self.slots.variables([slot], Time::Before)?)?;
            projections.push(std::mem::replace(&mut projection, wider));
        }
        projections.reverse();
        Ok(projections)
    }

    /// How many states of the model are among `states`, in any product.
    pub fn count(&self, states: &States) -> Result<BigUint> {
        states.exists(&self.encoding.features)?.count(self.bits())
    }

    /// The [count](Self::count) of the reachable states.
    pub fn reachable_count(&self) -> Result<&BigUint> {
        if let Some(count) = self.reachable_count.get() {
            return Ok(count);
        }
        let count = self.count(&self.reachable)?;
        Ok(self.reachable_count.get_or_init(|| count))
    }

    /// Whether counts are exact. Otherwise they may be too high.
    pub fn can_count(&self) -> bool {
        self.encoding.is_exact && self.commands.has_distinct_states
    }

    /// How many variables a state has.
    pub(super) fn bits(&self) -> usize {
        self.commands.slots.iter().map(Slot::bits).sum()
    }

    /// The value of each of the model's slots in `point`.
    pub fn values(&self, point: &Point) -> Vec<i64> {
        let value = |(at, slot): (usize, &Slot)| {
            let bits =
                self.slots.levels.of(at, Time::Before).map(|level| usize::from(point.0[level as usize]));
            slot.values[bits.fold(0, |code, bit| 2 * code + bit).min(slot.values.len() - 1)]
        };
        self.commands.slots.iter().enumerate().map(value).collect()
    }

    /// Takes the steps of `path` on the description, in `product`. The path starts in the initial state, and its
    /// relations are numbered as [`Self::relations`] does.
    pub fn replay(&self, path: &Path, product: &Product) -> Result<ReplayedPath<'m>> {
        let mut replay = ReplayedPath::new(self.model, &self.commands, product, self.limits())?;
        for (event, point) in &path.steps {
            replay.take(&self.commands.events[*event], &self.values(point))?;
        }
        Ok(replay)
    }
}
