//! What each reaction of a system means for a test, in one product.
//!
//! Another order of outputs is followed only as far as the system takes it, so a run costs no more for a
//! burst that has very many.

use hashbrown::HashSet;

use super::orders::Early;
use super::{Instruction, Procedure, Reaction};
use crate::model::walker::{Move, ProductWalker, StateSet};
use crate::suite::script::is_output;
use crate::{Limit, Result};

/// How far a run of a test has come. A later position is greater.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Position {
    instruction: usize,
    /// The system took an input that it should ignore, but that the model may also take. It may now be in
    /// other states than the test's, so what it does next cannot be held against it.
    may_have_moved: bool,
    /// `None` if the system is where the test's own order leads.
    other_order: Option<OtherOrder>,
}

/// Where the outputs of a burst have led that came in another order than the test's.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct OtherOrder {
    early: Early,
    states: StateSet,
}

impl Position {
    pub const START: Self = Self { instruction: 0, may_have_moved: false, other_order: None };

    fn next(&self) -> Self {
        Self { instruction: self.instruction + 1, may_have_moved: self.may_have_moved, other_order: None }
    }

    fn early(&self) -> &Early {
        self.other_order.as_ref().map_or(Early::NONE, |order| &order.early)
    }
}

/// What a reaction means for a test.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Judgement {
    Continue(Position),
    Inconclusive(Doubt),
    Fail,
}

/// Why a reaction neither passes nor fails a test.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Doubt {
    /// It is allowed, but not wanted.
    AlsoAllowed,
    /// It completes a burst, in an order that leaves the model in other states than the test's does.
    OtherStates,
    InputNotTaken,
    /// It would be a failure if the system had surely ignored the inputs of the refusal.
    InputNotIgnored,
}

impl Procedure {
    /// What to do at `position`, or `None` if the test has passed there.
    pub fn instruction(&self, position: &Position) -> Option<&Instruction<bool>> {
        self.instructions.get(position.instruction)
    }

    /// The first move of the trace that has not been made at `position`, if there is one.
    pub fn first_owed(&self, position: &Position) -> Option<Move> {
        self.moves.get(position.early().first_owed(position.instruction)).copied()
    }

    /// Where the model can be at `position`.
    pub fn states_at<'a>(&'a self, position: &'a Position) -> &'a StateSet {
        match &position.other_order {
            Some(order) => &order.states,
            None => &self.states[position.instruction.min(self.moves.len())],
        }
    }

    /// The responses that the model allows at `position`, if the test waits for one there.
    pub fn allowed_responses(&self, walker: &mut ProductWalker, position: &Position) -> Result<Vec<Move>> {
        Ok(match (&position.other_order, self.instruction(position)) {
            (Some(order), _) => walker.responses(&order.states)?.into_keys().collect(),
            (None, Some(Instruction::ExpectResponse { allowed, .. })) => allowed.keys().copied().collect(),
            (None, _) => Vec::new(),
        })
    }

    /// What it means if the system shows `reaction` to the instruction at `position`. The procedure must
    /// have been made with `walker`.
    pub fn judge(
        &self,
        walker: &mut ProductWalker,
        position: &Position,
        reaction: &Reaction,
    ) -> Result<Judgement> {
        match (self.moves.get(position.instruction), reaction) {
            (Some(&due), &Reaction::Did(response))
                if (response != due || position.other_order.is_some()) && is_output(walker.graph(), due) =>
            {
                self.judge_in_another_order(walker, position, response)
            }
            _ => Ok(self.judge_as_written(position, reaction)),
        }
    }

    fn judge_as_written(&self, position: &Position, reaction: &Reaction) -> Judgement {
        let next = position.next();
        let is_taken = matches!(reaction, Reaction::Did(_));
        let (is_wanted, is_allowed) = match (&self.instructions[position.instruction], reaction) {
            (Instruction::GiveInput { .. }, _) if is_taken => return Judgement::Continue(next),
            (Instruction::GiveInput { .. }, _) => return Judgement::Inconclusive(Doubt::InputNotTaken),
            (Instruction::GiveIgnoredInput { may_take, .. }, _) => {
                let may_have_moved = position.may_have_moved || is_taken && *may_take;
                return Judgement::Continue(Position { may_have_moved, ..next });
            }
            (Instruction::ExpectAcceptance { may_refuse, .. }, _) => (is_taken, *may_refuse),
            (Instruction::ExpectRefusal { may_accept, .. }, _) => (!is_taken, *may_accept),
            (Instruction::ExpectResponse { wanted, allowed }, Reaction::Did(response)) => {
                (wanted.contains_key(response), allowed.contains_key(response))
            }
            (Instruction::ExpectReadySet { wanted, allowed }, Reaction::Ready(actions)) => {
                (actions == wanted, allowed.iter().any(|ready| ready.actions.keys().eq(actions)))
            }
            (Instruction::ExpectResponse { .. } | Instruction::ExpectReadySet { .. }, _) => (false, false),
        };
        if is_wanted {
            Judgement::Continue(next)
        } else if is_allowed {
            Judgement::Inconclusive(Doubt::AlsoAllowed)
        } else if position.may_have_moved {
            Judgement::Inconclusive(Doubt::InputNotIgnored)
        } else {
            Judgement::Fail
        }
    }

    /// Judges a `response` within a burst, in the states that the outputs so far have really led to.
    fn judge_in_another_order(
        &self,
        walker: &mut ProductWalker,
        position: &Position,
        response: Move,
    ) -> Result<Judgement> {
        if !self.allowed_responses(walker, position)?.contains(&response) {
            return Ok(Judgement::Fail);
        }
        let (done, early) = (position.instruction, position.early());
        let Some(place) = response.and_then(|output| early.owed(walker.graph(), &self.moves, done, output))
        else {
            return Ok(Judgement::Inconclusive(Doubt::AlsoAllowed));
        };
        let (early, states) = (early.after(done, place), walker.after(self.states_at(position), response)?);
        let goes_on = self.moves.get(done + 1).is_some_and(|&next| is_output(walker.graph(), next));
        Ok(if early == *Early::NONE && states == self.states[done + 1] {
            Judgement::Continue(position.next())
        } else if goes_on {
            Judgement::Continue(Position {
                other_order: Some(OtherOrder { early, states }),
                ..position.next()
            })
        } else {
            Judgement::Inconclusive(Doubt::OtherStates)
        })
    }

    /// Whether a correct system is known to be able to leave the test inconclusive: the model has a choice
    /// that matters somewhere on the way, an input races with an output, or the system must tell what is
    /// enabled, which is optional.
    ///
    /// The search is depth first, so it has been through the whole test before it gives up on very many orders.
    pub fn leaves_choice(&self, walker: &mut ProductWalker) -> Result<bool> {
        let (mut stack, mut seen) = (vec![Position::START], HashSet::new());
        let mut visits_left = self.instructions.len() + Limit::Orders.most();
        while let Some(position) = stack.pop()
            && visits_left > 0
        {
            let Some(instruction) = self.instruction(&position) else { continue };
            visits_left -= 1;
            let states = self.states_at(&position);
            match *instruction {
                Instruction::GiveInput { input } if !walker.must_take(states, input)? => return Ok(true),
                Instruction::ExpectReadySet { .. } => return Ok(true),
                _ => {}
            }
            for reaction in walker.reactions(states, instruction.stimulus())? {
                match self.judge(walker, &position, &reaction)? {
                    Judgement::Continue(next) if !next.may_have_moved => {
                        if seen.insert(next.clone()) {
                            stack.push(next);
                        }
                    }
                    _ => return Ok(true),
                }
            }
        }
        Ok(false)
    }
}
