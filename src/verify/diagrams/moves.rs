//! The steps of a system on which an automaton goes from one of its states to another, and what they connect.

use std::collections::{BTreeMap, VecDeque};

use super::conditions::{Class, Conditions, STAYING};
use crate::symbolic::{Direction, Point, Relations, States};
use crate::{Result, tuning};

/// A set of states of the system for some states of the automaton.
pub(super) type Sets = BTreeMap<usize, States>;

#[derive(Clone)]
pub(super) struct Move {
    pub source: usize,
    pub target: usize,
    pub classes: Vec<Class>,
    /// Its steps are those of the `relations` that start in `sources`. To keep the two apart leaves each relation
    /// as local as it was, which saturation needs.
    pub sources: States,
    pub relations: Relations,
    /// The states with no step, in which it can be made all the same.
    pub staying: States,
}

impl Move {
    pub fn new(
        [source, target]: [usize; 2],
        mut classes: Vec<Class>,
        conditions: &Conditions,
    ) -> Result<Self> {
        let system = conditions.system;
        classes.retain(|class| !class.states.is_empty() && !class.events.is_empty());
        let with_steps = || classes.iter().filter(|class| class.events != [STAYING]);
        let sources = system.encoding.diagrams.any(with_steps().map(|class| class.states.clone()))?;
        let (mut relations, mut staying) = (Vec::new(), conditions.constant(false));
        for Class { events, states } in &classes {
            for &event in events {
                match system.events.get(event) {
                    None => staying = conditions.stuck.and(states)?,
                    Some(steps) if *states == sources => relations.push((event, steps.relation.clone())),
                    Some(steps) => relations.push((event, steps.relation.starting_in(states)?)),
                }
            }
        }
        relations.sort_by_key(|(event, _)| *event);
        system.limits().spend(relations.len())?;
        Ok(Self {
            source,
            target,
            classes,
            sources,
            relations: Relations::new(relations, &system.encoding),
            staying,
        })
    }

    /// Just the steps of the `wanted` events that start in `states`.
    pub fn narrowed(
        &self,
        wanted: impl Fn(usize) -> bool,
        states: &States,
        conditions: &Conditions,
    ) -> Result<Self> {
        let narrowed = |class: &Class| {
            let events = Vec::from_iter(class.events.iter().copied().filter(|&event| wanted(event)));
            Ok(Class {
                states: if events.is_empty() {
                    conditions.constant(false)
                } else {
                    class.states.and(states)?
                },
                events,
            })
        };
        Self::new(
            [self.source, self.target],
            self.classes.iter().map(narrowed).collect::<Result<_>>()?,
            conditions,
        )
    }

    pub fn is_loop(&self) -> bool {
        self.source == self.target
    }

    /// Whether a step of `event` from `point` is one of its own.
    pub fn has(&self, event: usize, point: &Point) -> bool {
        self.classes
            .iter()
            .any(|class| class.events.binary_search(&event).is_ok() && point.is_in(&class.states))
    }

    fn image(&self, states: &States, direction: Direction) -> Result<States> {
        if self.relations.iter().nth(tuning::RELATIONS_TAKEN_SINGLY).is_some() {
            return self.relations.image(states, direction);
        }
        let images = self.relations.iter().map(|(_, relation)| relation.image(states, direction));
        states.diagrams().any(images.collect::<Result<Vec<_>>>()?)
    }

    /// Where it leads from `states`.
    pub fn after(&self, states: &States) -> Result<States> {
        self.image(&states.and(&self.sources)?, Direction::Forwards)?.or(&states.and(&self.staying)?)
    }

    /// From where it leads to `states`.
    pub fn before(&self, states: &States) -> Result<States> {
        self.image(states, Direction::Backwards)?.and(&self.sources)?.or(&states.and(&self.staying)?)
    }
}

/// Those of `within` from which one of `moves` leads into `within`.
pub(super) fn with_move(moves: &[Move], within: &Sets) -> Result<Sets> {
    let mut sets = Sets::new();
    for own in moves {
        if let Some((sources, targets)) = within.get(&own.source).zip(within.get(&own.target)) {
            add(&mut sets, own.source, &own.before(targets)?.and(sources)?)?;
        }
    }
    Ok(sets)
}

/// No entry of `sets` is empty.
pub(super) fn add(sets: &mut Sets, state: usize, more: &States) -> Result<()> {
    if !more.is_empty() {
        let union = sets.get(&state).map_or(Ok(more.clone()), |known| known.or(more))?;
        sets.insert(state, union);
    }
    Ok(())
}

/// The part of each of `sets` that lies in `states`.
pub(super) fn restricted(sets: &Sets, states: &States) -> Result<Sets> {
    let mut parts = Sets::new();
    sets.iter().try_for_each(|(&state, own)| add(&mut parts, state, &own.and(states)?)).map(|()| parts)
}

/// What one turn of [`leading_to`] adds.
pub(super) struct Layer {
    pub state: usize,
    /// Goals, or states from which one move leads into an earlier layer.
    pub exits: States,
    /// The positions of that move and that layer, unless they are goals.
    pub onwards: Option<(usize, usize)>,
    /// The states from which the loop of `state` leads to the exits.
    pub states: States,
}

/// Works out from where `moves` lead to `goals` without leaving `within`, until a layer `is_enough`.
pub(super) fn leading_to(
    goals: &Sets,
    moves: &[Move],
    within: &Sets,
    is_enough: impl Fn(&Layer) -> bool,
) -> Result<(Sets, Vec<Layer>)> {
    let (mut reached, mut layers) = (Sets::new(), Vec::<Layer>::new());
    let mut queue = VecDeque::from_iter(goals.iter().map(|(&state, goals)| (state, goals.clone(), None)));
    while let Some((state, exits, onwards)) = queue.pop_front() {
        let Some(allowed) = within.get(&state) else { continue };
        let exits = exits.and(allowed)?;
        let exits = reached.get(&state).map_or(Ok(exits.clone()), |known| exits.minus(known))?;
        if exits.is_empty() {
            continue;
        }
        let states = match moves.iter().find(|own| own.is_loop() && own.source == state) {
            Some(own) => {
                own.relations.reach(&exits, &allowed.and(&own.sources)?.or(&exits)?, Direction::Backwards)?
            }
            None => exits.clone(),
        };
        add(&mut reached, state, &states)?;
        layers.push(Layer { state, exits, onwards, states: states.clone() });
        if is_enough(&layers[layers.len() - 1]) {
            break;
        }
        for (at, own) in moves.iter().enumerate() {
            if own.target == state && !own.is_loop() && within.contains_key(&own.source) {
                queue.push_back((own.source, own.before(&states)?, Some((at, layers.len() - 1))));
            }
        }
    }
    Ok((reached, layers))
}

/// All that `moves` lead to from `starts`, which are among the `reachable` states.
pub(super) fn following(starts: Sets, moves: &[Move], reachable: &States) -> Result<Sets> {
    let (mut reached, mut waiting) = (Sets::new(), starts);
    while let Some((state, entries)) = waiting.pop_first() {
        let mut new = reached.get(&state).map_or(Ok(entries.clone()), |known| entries.minus(known))?;
        if new.is_empty() {
            continue;
        }
        if let Some(own) = moves.iter().find(|own| own.is_loop() && own.source == state) {
            let going_on = reachable.and(&own.sources)?;
            let inside = own.relations.reach(&new, &going_on, Direction::Forwards)?;
            new = new.or(&inside)?;
            if going_on != *reachable && new != *reachable {
                new = new.or(&own.after(&inside)?)?;
            }
        }
        add(&mut reached, state, &new)?;
        for own in moves.iter().filter(|own| own.source == state && !own.is_loop()) {
            add(&mut waiting, own.target, &own.after(&new)?)?;
        }
    }
    Ok(reached)
}
