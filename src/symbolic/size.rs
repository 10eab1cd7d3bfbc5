//! How many transitions a system has, as its state graph would count them.
//!
//! A relation has each pair of a source and a target once, however many choices of commands connect them. So an
//! event is split until no two commands of a part can do that.

use hashbrown::HashMap;

use super::System;
use super::events::EventSteps;
use crate::distinct::once_each;
use crate::model::commands::{Command, Event};
use crate::model::compose::Term;
use crate::{BigUint, Result, tuning};

impl System<'_> {
    /// `None` if counting would cost too much. The system has this many reachable `states`.
    pub(super) fn transition_count(&self, states: &BigUint) -> Result<Option<BigUint>> {
        if states.bits() > f64::MANTISSA_DIGITS.into() {
            return Ok(None);
        }
        let last_step = self.limits().steps() + tuning::STEPS_TO_COUNT_TRANSITIONS;
        let mut open = Vec::from_iter(self.commands.events.iter().cloned().zip(self.events.iter().cloned()));
        let mut count = BigUint::ZERO;
        while let Some((event, steps)) = open.pop() {
            if self.limits().steps() > last_step {
                return Ok(None);
            }
            let Some((part, command)) = self.ambiguous_command(&event, &steps)? else {
                let pairs = self.reachable.and_exists(&steps.relation.steps, &self.encoding.features)?;
                count += pairs.count(self.bits() + steps.relation.written_bits())?;
                continue;
            };
            let (mut with, mut without) = (event.clone(), event);
            with.parts[part] = vec![without.parts[part].remove(command)];
            for event in [with, without] {
                let steps = self.steps_of(&event)?;
                open.push((event, steps));
            }
        }
        Ok(Some(count))
    }

    /// The part and the position of a command that may lead from the same state to the same one as an earlier one.
    fn ambiguous_command(&self, event: &Event, steps: &EventSteps) -> Result<Option<(usize, usize)>> {
        // By slot: how many parts write it.
        let mut writers = HashMap::<_, usize>::new();
        for slot in event.parts.iter().flat_map(|part| once_each(part.iter().flat_map(Command::writes))) {
            *writers.entry(slot).or_default() += 1;
        }
        for (part, (commands, states)) in event.parts.iter().zip(&steps.commands).enumerate() {
            let (mut sources, is_own) = (Vec::new(), |slot: &usize| writers.get(slot) == Some(&1));
            for (at, own) in states.iter().enumerate().filter(|_| commands.len() > 1) {
                let own = self.in_any_product(&own.enabled.and(&steps.enabled)?)?;
                for (earlier, other) in commands.iter().zip(&sources) {
                    let ends_elsewhere = constants(earlier)
                        .any(|a| is_own(&a.0) && constants(&commands[at]).any(|b| a.0 == b.0 && a.1 != b.1));
                    if !ends_elsewhere && own.meets(other)? {
                        return Ok(Some((part, at)));
                    }
                }
                sources.push(own);
            }
        }
        Ok(None)
    }
}

/// Slots that have a known value once `command` has run, each with that value.
fn constants(command: &Command) -> impl Iterator<Item = (usize, i64)> {
    let assigned = command.assignments.last().into_iter().flatten();
    let constant = |(slot, term): &(usize, Term)| {
        if let Term::Value(value) = term { Some((*slot, *value)) } else { None }
    };
    command.target.into_iter().chain(assigned.filter_map(constant))
}
