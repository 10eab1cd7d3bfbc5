//! Taking a real system through the [`Procedure`] of one test.

use super::Verdict;
use super::driver::{Driver, Event, Halt};
use super::explain::{spell, spell_event};
use super::lines::Violation;
use super::product::ProductModel;
use crate::model::StateGraph;
use crate::suite::procedure::{Doubt, Instruction, Judgement, Position, Procedure, Reaction, Stimulus};

/// How an attempt at a test ends if all that the system did is allowed.
pub(super) enum Performed {
    Passed,
    /// The system made a choice that leaves the test inconclusive. It may choose otherwise next time.
    OtherChoice(Halt),
}

impl Driver<'_> {
    /// Resets the system and runs `procedure`, which was made with `product`.
    pub fn perform(&mut self, procedure: &Procedure, product: &mut ProductModel) -> Result<Performed, Halt> {
        self.reset()?;
        if let Some(limit) = self.timeouts.test {
            self.system.finish_within(limit);
        }
        // The event that the system is answering, and the position before it.
        let (mut position, mut cause) = (Position::START, None);
        while let Some(instruction) = procedure.instruction(&position) {
            let stimulus = instruction.stimulus();
            let allowed = procedure.allowed_responses(&mut product.walker(), &position)?;
            let reaction = self.apply(stimulus, product, allowed.into_iter())?;
            let violation = || Violation {
                stimulus,
                reaction: &reaction,
                states: procedure.states_at(&position),
                cause: cause.as_ref().map(|(event, before)| (*event, procedure.states_at(before))),
            };
            let next = match procedure.judge(&mut product.walker(), &position, &reaction)? {
                Judgement::Continue(next) => next,
                Judgement::Fail => return Err(self.failure(product, &violation())?),
                Judgement::Inconclusive(doubt) => {
                    return self.inconclusive(doubt, procedure, &position, product, &violation());
                }
            };
            let event = event(instruction, &reaction);
            if matches!(event, Some(Event::Did(Some(_))))
                && (stimulus != Stimulus::Observe || cause.is_none())
            {
                cause = Some((self.events.len(), position));
            }
            self.events.extend(event);
            position = next;
        }
        Ok(Performed::Passed)
    }

    /// How the attempt ends after an `unwanted` reaction at `position`.
    fn inconclusive(
        &self,
        doubt: Doubt,
        procedure: &Procedure,
        position: &Position,
        product: &mut ProductModel,
        unwanted: &Violation,
    ) -> Result<Performed, Halt> {
        let halt = match (doubt, unwanted.reaction) {
            (Doubt::InputNotIgnored, _) => excused(self.failure(product, unwanted)?),
            (Doubt::InputNotTaken, &Reaction::Refused(input)) => {
                let halt = self.not_taken(product.graph(), input);
                if product.walker().must_take(unwanted.states, input)? {
                    return Err(halt);
                }
                halt
            }
            (Doubt::OtherStates, &Reaction::Did(output)) => self.other_states(product.graph(), output),
            _ => {
                let needed = spell_needed(procedure, position, product.graph());
                self.also_allowed(product.graph(), needed, unwanted.reaction)
            }
        };
        Ok(Performed::OtherChoice(halt))
    }
}

fn event(instruction: &Instruction<bool>, reaction: &Reaction) -> Option<Event> {
    match (instruction, reaction) {
        (&Instruction::GiveIgnoredInput { input, .. }, Reaction::Did(_)) => Some(Event::Ignored(input)),
        (&Instruction::GiveIgnoredInput { input, .. }, _) => Some(Event::NotTaken(input)),
        (_, &Reaction::Did(next)) => Some(Event::Did(next)),
        (_, &Reaction::Refused(action)) => Some(Event::Refused(action)),
        (_, Reaction::Ready(_) | Reaction::Unknown) => None,
    }
}

/// What would have been a `failure`, had the system surely ignored an input.
fn excused(failure: Halt) -> Halt {
    let Halt::Verdict { deviation, .. } = failure else { return failure };
    let message = "the system did not ignore an input, and the model also lets it take that".into();
    Halt::Verdict { verdict: Verdict::Inconclusive, message, deviation }
}

/// What the test needs at `position`, in words.
fn spell_needed(procedure: &Procedure, position: &Position, graph: &StateGraph) -> String {
    match (procedure.first_owed(position), procedure.instruction(position)) {
        (Some(next), _) => spell(next, graph),
        (None, Some(&Instruction::ExpectRefusal { action, .. })) => {
            spell_event(Event::Refused(action), graph)
        }
        (None, _) => "a refusal".into(),
    }
}
