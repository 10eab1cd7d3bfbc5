//! How a test is run: what the tester does next, and what each reaction of the system means.
//!
//! This is the only definition of that. `run` puts a real system through it, `emit` writes it out as
//! code, and `reuse` puts a model of the implementation through it, along all of its choices at once.
//!
//! A reaction is *wanted* if it is part of the test's observation, and *allowed* if the model can show it
//! after the test's steps so far. A wanted reaction lets the test go on, another allowed one makes it
//! inconclusive, and any other fails it.
//!
//! | part of a test | instructions |
//! |---|---|
//! | a plain action | offer it |
//! | an input | give it |
//! | an output, or quiescence | observe |
//! | a refusal | offer its plain actions, give its inputs, and observe if it has inputs or outputs |
//! | a ready set | ask what is enabled |
//! | the end, if the last step is an input | observe, unless the refusal did |
//!
//! Whoever runs a procedure learns the next [`Position`] only from [`Procedure::judge`], and so does not
//! depend on there being a single way through it.

mod race;
mod reaction;

use std::collections::BTreeMap;

pub(crate) use race::RACE;
pub(crate) use reaction::{Reaction, Stimulus};

use super::script::{End, Script};
use super::{Step, Test};
use crate::Result;
use crate::model::walker::{Move, ProductWalker, Reading, ReadySet, StateSet, Walker};
use crate::model::{Action, ActionId, ActionKind};

/// A test, with all that a model says about each of its steps. `S` is a set of products, or `bool` if
/// there is just one.
pub(crate) struct Procedure<S = bool> {
    /// One for each move of the trace, and then those of the ending.
    pub instructions: Vec<Instruction<S>>,
    pub moves: Vec<Move>,
    /// Where the model can be after each number of moves, from 0.
    pub states: Vec<StateSet<S>>,
}

/// One stimulus with the reactions that are wanted, and the products that allow others.
pub(crate) enum Instruction<S> {
    ExpectAcceptance {
        action: ActionId,
        may_refuse: S,
    },
    ExpectRefusal {
        action: ActionId,
        may_accept: S,
    },
    /// An input that is not taken is never a failure, since an output may have come first.
    GiveInput {
        input: ActionId,
    },
    /// The input should have no effect, which only the response can show.
    GiveIgnoredInput {
        input: ActionId,
        may_take: S,
    },
    /// The allowed responses include the wanted ones.
    ExpectResponse {
        wanted: BTreeMap<Move, S>,
        allowed: BTreeMap<Move, S>,
    },
    /// The allowed ready sets include the wanted one.
    ExpectReadySet {
        wanted: Vec<ActionId>,
        allowed: Vec<ReadySet<S>>,
    },
}

/// How far a run of a test has come. A later position is greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Position {
    instruction: usize,
    /// The system took an input that it should ignore, but that the model may also take. It may now be in
    /// other states than the test's, so what it does next cannot be held against it.
    may_have_moved: bool,
}

impl Position {
    pub const START: Self = Self { instruction: 0, may_have_moved: false };
}

/// What a reaction means for a test.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
    InputNotTaken,
    /// It would be a failure if the system had surely ignored the inputs of the refusal.
    InputNotIgnored,
}

impl<S: Copy + Eq> Procedure<S> {
    /// The procedure of `test` in `products`, to which it applies.
    pub fn new<R: Reading<Set = S>>(walker: &mut Walker<R>, test: &Test, products: S) -> Result<Self> {
        let Script { moves, end } = Script::compile(test, walker.explorer);
        let (mut instructions, mut earlier) = (Vec::new(), Vec::new());
        let mut states = walker.start(products)?;
        for (done, (step, &next)) in test.trace.iter().zip(&moves).enumerate() {
            walker.explorer.limits().tick(done)?;
            instructions.push(match next.zip(kind_of(step)) {
                Some((action, ActionKind::Plain)) => {
                    let refusing = walker.resting_without(&states, |own| own == action)?;
                    Instruction::ExpectAcceptance { action, may_refuse: walker.products(&refusing)? }
                }
                Some((input, ActionKind::Input)) => Instruction::GiveInput { input },
                _ => Instruction::ExpectResponse {
                    wanted: BTreeMap::from([(next, products)]),
                    allowed: walker.responses(&states)?,
                },
            });
            let after = walker.after(&states, next)?;
            earlier.push(std::mem::replace(&mut states, after));
        }

        let ending = match end {
            End::Open => Vec::new(),
            End::Refuses(_) => refusal(walker, &states, test.ending.actions())?,
            End::Ready(wanted) => {
                vec![Instruction::ExpectReadySet { wanted, allowed: walker.ready_sets(&states)? }]
            }
        };
        let observes = matches!(ending.last(), Some(Instruction::ExpectResponse { .. }));
        instructions.extend(ending);
        if !observes && test.trace.last().and_then(kind_of) == Some(ActionKind::Input) {
            let allowed = walker.responses(&states)?;
            instructions.push(Instruction::ExpectResponse { wanted: allowed.clone(), allowed });
        }
        earlier.push(states);
        Ok(Self { instructions, moves, states: earlier })
    }
}

fn kind_of(step: &Step) -> Option<ActionKind> {
    step.action().map(Action::kind)
}

/// The instructions that show that a system in `states` refuses all of `actions`.
fn refusal<R: Reading>(
    walker: &mut Walker<R>,
    states: &StateSet<R::Set>,
    actions: &[Action],
) -> Result<Vec<Instruction<R::Set>>> {
    let mut refused = Vec::new();
    for action in actions.iter().filter_map(|action| walker.explorer.action_id(action)) {
        if !refused.contains(&action) {
            refused.push(action);
        }
    }
    // The order can matter, so it must not depend on what an explorer happened to find first. It is that
    // of the model if the model lists its actions, and else that of the test.
    if walker.graph().model().is_flat() {
        refused.sort_unstable();
    }
    let of_kind = |kind| {
        Vec::from_iter(refused.iter().copied().filter(|&action| walker.graph().action(action).kind() == kind))
    };
    let (plain, inputs) = (of_kind(ActionKind::Plain), of_kind(ActionKind::Input));

    let mut instructions = Vec::new();
    for &action in &plain {
        instructions
            .push(Instruction::ExpectRefusal { action, may_accept: walker.enabling(states, action)? });
    }
    for input in inputs {
        instructions.push(Instruction::GiveIgnoredInput { input, may_take: walker.enabling(states, input)? });
    }
    if plain.len() < refused.len() {
        let refusing = walker.resting_without(states, |action| refused.contains(&action))?;
        let (wanted, allowed) = (walker.responses(&refusing)?, walker.responses(states)?);
        instructions.push(Instruction::ExpectResponse { wanted, allowed });
    }
    Ok(instructions)
}

impl<S> Instruction<S> {
    pub fn stimulus(&self) -> Stimulus {
        match *self {
            Self::ExpectAcceptance { action, .. } | Self::ExpectRefusal { action, .. } => {
                Stimulus::Offer(action)
            }
            Self::GiveInput { input } | Self::GiveIgnoredInput { input, .. } => Stimulus::Input(input),
            Self::ExpectResponse { .. } => Stimulus::Observe,
            Self::ExpectReadySet { .. } => Stimulus::AskEnabled,
        }
    }
}

impl Procedure {
    /// What to do at `position`, or `None` if the test has passed there.
    pub fn instruction(&self, position: Position) -> Option<&Instruction<bool>> {
        self.instructions.get(position.instruction)
    }

    /// How many moves of the trace lie before `position`.
    pub fn moves_before(&self, position: Position) -> usize {
        position.instruction.min(self.moves.len())
    }

    /// Where the model can be at `position`.
    pub fn states_at(&self, position: Position) -> &StateSet {
        &self.states[self.moves_before(position)]
    }

    /// What it means if the system shows `reaction` to the instruction at `position`.
    pub fn judge(&self, position: Position, reaction: &Reaction) -> Judgement {
        let next = Position { instruction: position.instruction + 1, ..position };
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

    /// Whether a correct system may leave the test inconclusive: the model has a choice somewhere on the
    /// way, an input races with an output, or the system must tell what is enabled, which is optional.
    pub fn leaves_choice(&self, walker: &mut ProductWalker) -> Result<bool> {
        for (at, instruction) in self.instructions.iter().enumerate() {
            let position = Position { instruction: at, may_have_moved: false };
            let states = self.states_at(position);
            let has_choice = match *instruction {
                Instruction::GiveInput { input } => !walker.must_take(states, input)?,
                Instruction::ExpectReadySet { .. } => true,
                _ => {
                    let as_written = Judgement::Continue(Position { instruction: at + 1, ..position });
                    let reactions = walker.reactions(states, instruction.stimulus())?;
                    reactions.iter().any(|reaction| self.judge(position, reaction) != as_written)
                }
            };
            if has_choice {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
