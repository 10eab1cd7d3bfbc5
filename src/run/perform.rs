//! Taking a real system through the [`Procedure`] of one test.

use super::Verdict;
use super::driver::{Driver, Event, Halt};
use super::explain::{Violation, spell, spell_event};
use super::product::ProductModel;
use crate::model::StateGraph;
use crate::model::walker::Move;
use crate::suite::procedure::{Doubt, Instruction, Judgement, Position, Procedure, Reaction, Stimulus};

impl Driver<'_> {
    /// Resets the system and runs `procedure`, which was made with `product`. `Ok` is a pass.
    pub fn perform(&mut self, procedure: &Procedure, product: &mut ProductModel) -> Result<(), Halt> {
        self.reset()?;
        if let Some(limit) = self.timeouts.test {
            self.system.finish_within(limit);
        }
        let mut position = Position::START;
        while let Some(instruction) = procedure.instruction(position) {
            let stimulus = instruction.stimulus();
            let reaction = self.apply(stimulus, product, allowed_responses(instruction))?;
            let violation = || violation(procedure, position, stimulus, &reaction);
            match (procedure.judge(position, &reaction), instruction) {
                (Judgement::Continue(next), _) => position = next,
                (Judgement::Fail, _) => return Err(self.failure(product, &violation())?),
                (Judgement::Inconclusive(Doubt::InputNotIgnored), _) => {
                    return Err(excused(self.failure(product, &violation())?));
                }
                (Judgement::Inconclusive(Doubt::InputNotTaken), &Instruction::GiveInput { input }) => {
                    return Err(self.not_taken(product.graph(), input));
                }
                (Judgement::Inconclusive(_), _) => {
                    let needed = spell_needed(procedure, position, product.graph());
                    return Err(self.also_allowed(product.graph(), needed, &reaction));
                }
            }
            if let Some(event) = event(instruction, &reaction) {
                self.events.push(event);
            }
        }
        Ok(())
    }
}

fn allowed_responses(instruction: &Instruction<bool>) -> impl Iterator<Item = Move> {
    let allowed = match instruction {
        Instruction::ExpectResponse { allowed, .. } => allowed.keys(),
        _ => Default::default(),
    };
    allowed.copied()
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

fn violation<'a>(
    procedure: &'a Procedure,
    position: Position,
    stimulus: Stimulus,
    reaction: &'a Reaction,
) -> Violation<'a> {
    let done = &procedure.moves[..procedure.moves_before(position)];
    let last_action =
        done.iter().zip(&procedure.states).rev().find_map(|(&next, before)| Some((next?, before)));
    Violation { stimulus, reaction, states: procedure.states_at(position), last_action }
}

/// What would have been a `failure`, had the system surely ignored an input.
fn excused(failure: Halt) -> Halt {
    let Halt::Verdict { deviation, .. } = failure else { return failure };
    let message = "the system did not ignore an input, and the model also lets it take that".into();
    Halt::Verdict { verdict: Verdict::Inconclusive, message, deviation }
}

/// What the test needs at `position`, in words.
fn spell_needed(procedure: &Procedure, position: Position, graph: &StateGraph) -> String {
    match (procedure.moves.get(procedure.moves_before(position)), procedure.instruction(position)) {
        (Some(&next), _) => spell(next, graph),
        (None, Some(&Instruction::ExpectRefusal { action, .. })) => {
            spell_event(Event::Refused(action), graph)
        }
        (None, _) => "a refusal".into(),
    }
}
