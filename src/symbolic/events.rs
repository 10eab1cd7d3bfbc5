//! An event as a relation between the states before and after it.
//!
//! The relation speaks only of the slots that the event may write, and all others keep their values. It is built
//! part by part: each part relates the values so far to those that it leaves.

use std::collections::BTreeSet;

use super::diagrams::States;
use super::encoding::Time;
use super::marks::ByMarks;
use super::relation::Relation;
use super::terms::{Changes, Evaluator, Slots};
use crate::Result;
use crate::model::commands::{Command, Event};

/// The steps of an [`Event`] in all states and products.
#[derive(Clone)]
pub(crate) struct EventSteps {
    pub relation: Relation,
    /// Where it can happen.
    pub enabled: States,
    /// Where it could, but for the guards as they are written.
    pub offered: States,
    /// Where one of its terms goes wrong, or takes a slot out of its values.
    pub wrong: States,
    /// By part and by command: where the command's condition holds, and where its guard does too.
    pub commands: Vec<Vec<CommandStates>>,
}

#[derive(Clone)]
pub(crate) struct CommandStates {
    pub offered: States,
    pub enabled: States,
}

impl EventSteps {
    pub(super) fn new(event: &Event, slots: &Slots) -> Result<Self> {
        let (diagrams, before) = (&slots.encoding.diagrams, Evaluator { slots, changes: &Changes::new() });
        let [condition, _] = before.truth(&event.condition)?;
        let (mut enabled_parts, mut offered_parts, mut wrong, mut commands) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for part in &event.parts {
            let mut own = Vec::new();
            for command in part {
                let ([holding, failing], guard) =
                    (before.truth(&command.condition)?, slots.encoding.of_guard(&command.guard)?);
                wrong.push(failing.and(&guard)?);
                own.push(CommandStates { enabled: holding.and(&guard)?, offered: holding });
            }
            let marks = || part.iter().map(|command| command.marks);
            enabled_parts.push(ByMarks::any(marks().zip(own.iter().map(|it| it.enabled.clone())))?);
            offered_parts.push(ByMarks::any(marks().zip(own.iter().map(|it| it.offered.clone())))?);
            commands.push(own);
        }
        let of_all = |parts: &[ByMarks]| ByMarks::complete(parts, event.needed, diagrams);
        let (enabled, offered) =
            (of_all(&enabled_parts)?.and(&condition)?, of_all(&offered_parts)?.and(&condition)?);

        let (written, assigned, marked) =
            (BTreeSet::new(), Changes::new(), (event.needed != 0).then(Vec::new));
        let mut composer = Composer { slots, steps: vec![condition], marked, written, assigned };
        for (part, states) in event.parts.iter().zip(&commands).filter(|_| !enabled.is_empty()) {
            wrong.push(composer.add(part, states)?.and(&enabled)?);
        }
        if let Some(marked) = composer.marked.filter(|_| !enabled.is_empty()) {
            composer.steps.push(of_all(&marked)?);
        }
        narrow(
            event,
            &enabled_parts,
            commands.iter_mut().map(|part| part.iter_mut().map(|it| &mut it.enabled)),
        )?;
        narrow(
            event,
            &offered_parts,
            commands.iter_mut().map(|part| part.iter_mut().map(|it| &mut it.offered)),
        )?;
        let steps = if enabled.is_empty() { enabled.clone() } else { diagrams.all(composer.steps)? };
        let written = Vec::from_iter(composer.written);
        Ok(Self {
            relation: Relation::new(steps, slots, &written)?,
            enabled,
            offered,
            wrong: diagrams.any(wrong)?,
            commands,
        })
    }
}

/// A written transition counts as taken where its command and its event can both happen. That is too much for a
/// command that lacks a needed mark, so its `states` are narrowed to where the other `parts` have that mark.
fn narrow<'s>(
    event: &Event,
    parts: &[ByMarks],
    states: impl Iterator<Item = impl Iterator<Item = &'s mut States>>,
) -> Result<()> {
    let mut others = Vec::new();
    for (at, (commands, states)) in event.parts.iter().zip(states).enumerate() {
        for (command, states) in commands.iter().zip(states).filter(|(it, _)| !it.origins.is_empty()) {
            let (lacking, diagrams) = (event.needed & !command.marks, states.diagrams().clone());
            if lacking != 0 {
                if others.is_empty() {
                    others = ByMarks::all_others(parts, &diagrams)?;
                }
                *states = states.and(&others[at].having(lacking, &diagrams)?)?;
            }
        }
    }
    Ok(())
}

/// The relation of the parts so far.
struct Composer<'a> {
    slots: &'a Slots,
    /// The relation is their intersection.
    steps: Vec<States>,
    /// If the event needs marks, the relations of the parts are here instead.
    marked: Option<Vec<ByMarks>>,
    written: BTreeSet<usize>,
    /// What the next part reads of the slots that were assigned to.
    assigned: Changes,
}

impl Composer<'_> {
    /// Adds a part. Gives the states before the step in which an assignment of the part goes wrong.
    fn add(&mut self, part: &[Command], states: &[CommandStates]) -> Result<States> {
        let (slots, diagrams) = (self.slots, &self.slots.encoding.diagrams);
        let running = || part.iter().zip(states).filter(|(_, states)| !states.enabled.is_empty());
        let writes = BTreeSet::from_iter(running().flat_map(|(command, _)| command.writes()));
        let (mut steps, mut wrong) = (Vec::new(), Vec::new());
        for (command, states) in running() {
            let (effect, failing) = self.effect(command, &writes)?;
            steps.push(effect.and(&states.enabled)?);
            wrong.push(failing.and(&states.enabled)?);
        }
        let mut wrong = diagrams.any(wrong)?;
        if !wrong.is_empty() {
            let so_far = diagrams.all(self.steps.clone())?;
            wrong =
                wrong.and_exists(&so_far, &slots.variables(self.written.iter().copied(), Time::After)?)?;
        }

        let rewritten = Vec::from_iter(writes.intersection(&self.written).copied());
        if let Some(marked) = &mut self.marked {
            marked.push(ByMarks::any(running().map(|(command, _)| command.marks).zip(steps))?);
        } else if rewritten.is_empty() {
            self.steps.push(diagrams.any(steps)?);
        } else {
            let steps = diagrams.any(steps)?;
            let variables = |time| slots.variables(rewritten.iter().copied(), time);
            let composed = diagrams
                .all(std::mem::take(&mut self.steps))?
                .and_exists(&steps, &variables(Time::After)?)?;
            let renaming = slots.unchanged(rewritten.iter().copied(), [Time::After, Time::Later])?;
            self.steps.push(composed.and_exists(&renaming, &variables(Time::Later)?)?);
        }
        for (slot, _) in running().flat_map(|(command, _)| command.assignments.iter().flatten()) {
            self.assigned.insert(*slot, slots.cases(*slot, Time::After).clone());
        }
        self.written.extend(writes);
        Ok(wrong)
    }

    /// How `command` relates the values so far to new ones for all that its part `writes`; and where it goes wrong.
    fn effect(&self, command: &Command, writes: &BTreeSet<usize>) -> Result<(States, States)> {
        let (slots, diagrams) = (self.slots, &self.slots.encoding.diagrams);
        let (mut changes, mut wrong) = (self.assigned.clone(), Vec::new());
        for assignments in &command.assignments {
            let evaluator = Evaluator { slots, changes: &changes };
            let values =
                assignments.iter().map(|(_, term)| evaluator.value(term)).collect::<Result<Vec<_>>>()?;
            for (&(slot, _), value) in assignments.iter().zip(values) {
                let (fitting, others): (Vec<_>, Vec<_>) = value
                    .cases
                    .iter()
                    .cloned()
                    .partition(|case| slots.having(slot, Time::After, case.0).is_some());
                wrong.extend(others.into_iter().map(|case| case.1).chain([value.wrong]));
                changes.insert(slot, fitting.into());
            }
        }
        let (own, mut each) = (BTreeSet::from_iter(command.writes()), Vec::new());
        for &slot in writes {
            let [old, new] = if self.written.contains(&slot) {
                [Time::After, Time::Later]
            } else {
                [Time::Before, Time::After]
            };
            let having =
                |value| slots.having(slot, new, value).cloned().unwrap_or_else(|| diagrams.constant(false));
            each.push(match command.target {
                _ if !own.contains(&slot) => slots.unchanged([slot], [old, new])?,
                Some((target, value)) if target == slot => having(value),
                _ => {
                    let cases = changes[&slot].iter().map(|(value, states)| states.and(&having(*value)));
                    diagrams.any(cases.collect::<Result<Vec<_>>>()?)?
                }
            });
        }
        Ok((diagrams.all(each)?, diagrams.any(wrong)?))
    }
}
