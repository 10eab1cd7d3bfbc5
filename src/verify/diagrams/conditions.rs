//! The positions of a system that satisfy a condition. What a condition says of a step is the same for all steps of
//! one event, so the positions are a set of states for each class of events.

use std::collections::BTreeMap;
use std::rc::Rc;

use crate::model::commands::Event;
use crate::model::property::{Formula, StepTest};
use crate::symbolic::{Direction, States, System};
use crate::{Error, Result};

/// The steps of some events that start in some states.
#[derive(Clone)]
pub(super) struct Class {
    /// In ascending order. [`STAYING`] may be the last.
    pub events: Vec<usize>,
    pub states: States,
}

/// Stands for an event at the positions that have no step.
pub(super) const STAYING: usize = usize::MAX;

/// Its sets are right among the reachable states, and say nothing of the others.
pub(super) struct Conditions<'s, 'm> {
    pub system: &'s System<'m>,
    /// The events that can happen at all, and [`STAYING`] if some state is `stuck`.
    events: Vec<usize>,
    /// The reachable states with no step.
    pub stuck: States,
    atoms: Vec<(Formula, States)>,
    /// By a test, and then by event.
    passing: Vec<(StepTest, Rc<[bool]>)>,
}

impl<'s, 'm> Conditions<'s, 'm> {
    pub fn new(system: &'s System<'m>) -> Result<Self> {
        let stuck = system.refusing(&system.reachable, |_| true)?;
        let events = (0..system.events.len()).filter(|&event| !system.events[event].enabled.is_empty());
        let events = events.chain((!stuck.is_empty()).then_some(STAYING)).collect();
        Ok(Self { system, events, stuck, atoms: Vec::new(), passing: Vec::new() })
    }

    pub fn constant(&self, value: bool) -> States {
        self.system.encoding.diagrams.constant(value)
    }

    /// Where `event` can happen.
    pub fn enabling(&self, event: usize) -> &States {
        self.system.events.get(event).map_or(&self.stuck, |steps| &steps.enabled)
    }

    /// All events, each with the states in which its steps satisfy `condition`. No two classes have the same.
    pub fn classes(&mut self, condition: &Formula) -> Result<Vec<Class>> {
        let tests = Vec::from_iter(condition.parts().filter_map(|part| match part {
            Formula::On(test) => Some(self.passing(test)),
            _ => None,
        }));
        self.system.limits().spend(self.events.len() * (1 + tests.len()) / 4)?;
        let mut alike = BTreeMap::<_, Vec<_>>::new();
        for &event in &self.events {
            let outcomes = Vec::from_iter(tests.iter().map(|passing| passing.get(event).copied()));
            alike.entry(outcomes).or_default().push(event);
        }
        let mut classes = Vec::<Class>::new();
        for events in alike.into_values() {
            let states = self.value(condition, events[0])?;
            match classes.iter_mut().find(|class| class.states == states) {
                Some(class) => class.events.extend(events),
                None => classes.push(Class { events, states }),
            }
        }
        classes.iter_mut().for_each(|class| class.events.sort_unstable());
        Ok(classes)
    }

    /// Where the condition with these `classes` holds whichever step is taken.
    pub fn whatever_the_step(&self, classes: &[Class]) -> Result<States> {
        self.system.encoding.diagrams.all(classes.iter().map(|class| class.states.clone()))
    }

    /// Those of `states`, which are reachable, that have a position at which `condition` holds.
    pub fn with_position(&mut self, condition: &Formula, states: &States) -> Result<States> {
        let classes = self.classes(condition)?;
        let anyway = self.whatever_the_step(&classes)?;
        let mut found = states.and(&anyway)?;
        for class in classes.iter().filter(|class| class.states != anyway) {
            let own = states.and(&class.states)?;
            let refusing = own.outside(class.events.iter().map(|&event| self.enabling(event).clone()))?;
            found = found.or(&own.minus(&refusing)?)?;
        }
        Ok(found)
    }

    fn passing(&mut self, test: &StepTest) -> Rc<[bool]> {
        if let Some((_, known)) = self.passing.iter().find(|known| known.0 == *test) {
            return known.clone();
        }
        let passes = |event: &Event| match test {
            StepTest::Any => true,
            StepTest::Action(pattern) => pattern.matches(&event.unhidden),
            StepTest::Component(own) => event.commands().any(|command| command.component == Some(*own)),
        };
        let passing: Rc<[bool]> = self.system.commands.events.iter().map(passes).collect();
        self.passing.push((test.clone(), passing.clone()));
        passing
    }

    /// The products in which the steps of an event that passes `test` do so too. A component takes part in each of
    /// its events, unless it is absent.
    fn products_of(&self, test: &StepTest) -> Result<States> {
        match (test, self.system.model.network()) {
            (StepTest::Component(own), Some(network)) => {
                self.system.encoding.of_guard(&network.components[*own].presence)
            }
            _ => Ok(self.constant(true)),
        }
    }

    /// Where `condition` holds if the step is one of `event`.
    fn value(&mut self, condition: &Formula, event: usize) -> Result<States> {
        let mut operand = |at: usize| self.value(&condition.operands()[at], event);
        match condition {
            Formula::Not(_) => Ok(operand(0)?.complement()),
            Formula::And(_) => operand(0)?.and(&operand(1)?),
            Formula::Or(_) => operand(0)?.or(&operand(1)?),
            Formula::Iff(_) => operand(0)?.iff(&operand(1)?),
            Formula::On(test) => match self.passing(test).get(event) {
                Some(true) => self.products_of(test),
                _ => Ok(self.constant(false)),
            },
            _ => {
                if let Some((_, known)) = self.atoms.iter().find(|known| known.0 == *condition) {
                    return Ok(known.clone());
                }
                let states = self.atom(condition)?;
                self.atoms.push((condition.clone(), states.clone()));
                Ok(states)
            }
        }
    }

    fn atom(&mut self, atom: &Formula) -> Result<States> {
        let system = self.system;
        match atom {
            Formula::State(term) => Ok(system.satisfying(&system.commands.observing(term))?[0].clone()),
            Formula::Enabled(StepTest::Any) => Ok(self.stuck.complement()),
            Formula::Enabled(test) => {
                let passing = self.passing(test);
                let events = system.events.iter().zip(&*passing).filter(|(_, passes)| **passes);
                system
                    .encoding
                    .diagrams
                    .any(events.map(|(steps, _)| steps.enabled.clone()))?
                    .and(&self.products_of(test)?)
            }
            Formula::Ended => self.stuck.and(&system.satisfying(&system.commands.is_final)?[0]),
            Formula::Possibly(goal) => {
                let goals = self.with_position(goal, &system.reachable)?;
                system.relations(|_| true).reach(&goals, &system.reachable, Direction::Backwards)
            }
            _ => Err(Error::internal("a temporal formula was taken for a condition")),
        }
    }
}
